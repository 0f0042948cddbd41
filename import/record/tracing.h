/* The kernel's tracing and sampling, in the order that it wants them:
 *
 *   claim -> prepare -> start -> wait, read, ... -> stop -> read the rest -> release
 *
 * One process at a time owns them, and they run on if it dies. So once tracing_claim() has been
 * called, tracing_release() must be, whatever failed. */
#ifndef IMPORT_RECORD_TRACING_H
#define IMPORT_RECORD_TRACING_H

#include "core/base/error.h"
#include "import/record/kernel.h"

struct tracing_plan {
    int buffer_records;
    struct type_filter types;
    int only_pid;                 /* or 0 for all but those that are excluded */
    uint64_t sample_period_ticks; /* 0 for no samples */
    uint64_t long_wait_ticks;     /* longer waits are sampled; 0 for none */
};

/* Start with only the kernel set. */
struct tracing {
    const struct kernel *kernel;
    bool is_claimed, has_touched_sampler, is_sampling;
};

struct kernel_threads {
    struct kernel_thread *items;
    size_t count, capacity;
};

/* The kernel lists its own threads under launchd's pid. This gives them 0. */
int kernel_thread_pid(const struct kernel_thread *thread);

/* Clears what an owner that died has left. Fails, changing nothing, for a user who is not root or
 * while another process traces. */
bool tracing_claim(struct tracing *tracing, struct error *error);

bool tracing_prepare(struct tracing *tracing, struct tracing_plan *plan, struct error *error);

/* Once it is prepared, and unless the plan has `only_pid`. */
bool tracing_exclude(struct tracing *tracing, int pid, struct error *error);

bool tracing_start(struct tracing *tracing, const struct tracing_plan *plan, struct error *error);

/* Returns early if the buffer is half full or a signal comes. */
bool tracing_wait(struct tracing *tracing, int timeout_ms, struct error *error);

/* `count` goes in as the room that there is. */
bool tracing_read(struct tracing *tracing, struct kernel_record *records, size_t *count,
                  struct error *error);

/* Replaces the list by the threads that exist now. */
bool tracing_list_threads(struct tracing *tracing, struct kernel_threads *threads,
                          struct error *error);

/* For when the kernel has switched tracing off. It discards what has not been read. */
bool tracing_resume(struct tracing *tracing, struct error *error);

/* An exec makes a new process under the old pid, which the kernel's filter has not heard of. */
bool tracing_follow_exec(struct tracing *tracing, int pid, struct error *error);

bool tracing_stop(struct tracing *tracing, struct error *error);
bool tracing_release(struct tracing *tracing, struct error *error);

#endif

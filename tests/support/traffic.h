/* An endless, seeded kdebug stream from a busy machine. Threads take turns on eight CPUs, make
 * system calls, are sampled, log signposts, and then block in a call that stays open until their
 * next turn. Start with only the first group of members set. */
#ifndef TESTS_SUPPORT_TRAFFIC_H
#define TESTS_SUPPORT_TRAFFIC_H

#include "tests/support/capture.h"

#define TRAFFIC_UUID 0xA1 /* its first byte */
#define TRAFFIC_FIRST_TID 1000
#define TRAFFIC_CPU_COUNT 8
#define TRAFFIC_THREADS_PER_PROCESS 16

struct traffic {
    int thread_count;    /* a multiple of the CPUs */
    int64_t spacing_ns;  /* between records */
    const char *program; /* or NULL: a Mach-O fixture with TRAFFIC_UUID, that every process runs */

    int64_t record_count, call_count; /* so far; a call counts once it has begun */
    struct rng rng;
    struct capture turns[TRAFFIC_CPU_COUNT]; /* what each CPU is in the middle of */
    size_t taken[TRAFFIC_CPU_COUNT];
    struct map has_run; /* by tid */
};

/* Adds records to a stream of version 2, and its header before the first. */
void traffic_add(struct traffic *traffic, int64_t record_count, struct buffer *out);
int32_t traffic_pid_of(uint64_t tid);
void traffic_clear(struct traffic *traffic);

#endif

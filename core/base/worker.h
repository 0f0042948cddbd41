/* A thread that does jobs in the order that they are handed to it.
 *
 * The caller keeps the jobs in an array of slots, which it uses in a ring. A worker that is behind
 * the caller, as one that writes is, is given each with worker_claim() and worker_submit(). One
 * that is ahead, as one that reads is, fills them for worker_take().
 *
 * A job should be a millisecond of work or more. With less, the system runs the worker in the gaps
 * of the caller's core, and never moves it to the idle one. */
#ifndef CORE_BASE_WORKER_H
#define CORE_BASE_WORKER_H

#include "core/base/thread.h"

#include <stddef.h>

/* Two cores that write to one line of the cache take it from each other each time. So put this
 * between a worker's members and its caller's, and have a job work on a copy of its slot. */
#define WORKER_GAP char gap[128]

typedef void job_runner(void *context, size_t slot);

/* It must not move. */
struct worker {
    job_runner *run;
    void *context;
    size_t slot_count;
    bool has_thread;
    pthread_t thread;
    size_t taken_count;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    size_t submitted_count, done_count;
    bool is_closing, has_checked_in;
};

/* Jobs are done as they are submitted, by the caller, until worker_start() has made a thread. */
void worker_init(struct worker *worker, size_t slot_count, job_runner *run, void *context);
void worker_start(struct worker *worker);

/* Waits until the next slot's last job is done. Until worker_submit(), it gives the same slot. */
size_t worker_claim(struct worker *worker);
void worker_submit(struct worker *worker);

/* Has the slot that was taken before filled again, or at first all, and waits for the next. */
size_t worker_take(struct worker *worker);

/* For jobs with no bound on their length, which check in now and then. That is false once the job
 * should give up, because worker_clear() is waiting for it. worker_await() waits until
 * worker_take() need not, but a check-in makes it false before then, so that progress can show. */
bool worker_check_in(struct worker *worker);
bool worker_await(struct worker *worker);

/* Waits until every job is done. */
void worker_wait(struct worker *worker);

/* Drops the jobs that have not begun. */
void worker_clear(struct worker *worker);

#endif

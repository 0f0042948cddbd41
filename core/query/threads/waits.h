/* What threads waited for: Blocked, Runnable, Preempted or Idle.
 *
 * Where a thread has state intervals, a wait is one of them. Where it has only samples, a wait is
 * all the samples with one stack and state. */
#ifndef CORE_QUERY_THREADS_WAITS_H
#define CORE_QUERY_THREADS_WAITS_H

#include "core/query/calls/frames.h"
#include "core/query/thread_time.h"
#include "core/query/threads/scheduling.h"

struct thread_wait {
    owner_id thread;
    enum state state;
    enum basis basis;
    int64_t amount; /* within the selection, in basis_unit() */
    stack_id stack; /* or 0 */

    /* Of an exact wait. */
    struct mark mark; /* the whole interval */
    string_id call;   /* the system call or fault that it sat in, or 0 */
    owner_id waker;   /* or 0 */
    struct rival rival;

    int64_t sample_count; /* of an estimated one */
};

struct wait_list {
    struct thread_wait *items;
    size_t count, capacity;
};

/* Both are longest first. */
struct waits {
    struct wait_list held_up;
    struct wait_list parked; /* with nothing to do: in a work queue's pool, or an idle run loop */
};

/* Finds at most `most` of each sort. */
bool waits_find(struct waits *waits, const struct selection *selection, struct frames *frames,
                size_t most, const struct progress *progress);
void waits_clear(struct waits *waits);

#endif

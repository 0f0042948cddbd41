/* The critical path: for each moment of a subject, the one thread that held it up.
 *
 * That is the subject's own thread, unless it was in a wait that another thread ended. Then it is
 * that other thread, and so on down the chain. The steps of a subject tile its range exactly.
 *
 * A thread with no states has only its samples to go by. Its steps are estimates, and lead to no
 * other thread.
 *
 * Where very many subjects of one thread overlap, only some get steps of their own. The rest share
 * steps, or the work would grow with the square of their number. */
#ifndef CORE_QUERY_WHY_PATH_H
#define CORE_QUERY_WHY_PATH_H

#include "core/base/arith.h"
#include "core/query/calls/frames.h"
#include "core/query/thread_time.h"
#include "core/query/threads/scheduling.h"
#include "core/query/why/subjects.h"

/* A position in `links`. The link 0 stands for no wait: it leads to the subjects' own threads. */
typedef uint32_t link_id;

/* All the waits of one thread for another in one call, at one place in the chain. */
struct path_link {
    link_id parent; /* always a smaller one */
    owner_id waiter, waker;
    string_id call; /* or 0 */
    stack_id stack; /* of the longest wait, or 0 */
    int64_t longest_ns, total_ns;

    /* The part in which the waker had the lower priority, and the last such pair. */
    int64_t inverted_ns;
    struct priority waiter_priority, waker_priority;
};

#define SHARED_STEP UINT32_MAX

struct critical_step {
    struct range range;
    uint32_t subject; /* its position, or SHARED_STEP */
    link_id link;
    owner_id thread;
    uint32_t subject_count; /* that it counts for; 1 unless it is shared */
    uint32_t repeat_count;  /* of those, how many had the same state in the step before */

    /* STATE_NONE is a gap: with BASIS_ESTIMATED no sample caught the thread running, and with
     * BASIS_NONE nothing was recorded. */
    enum state state;
    enum basis basis;
    lane_id lane; /* of the state or the first sample, with `event`; 0 for a gap */
    event_id event;

    /* Of a wait that stays on the path. Any may be 0. */
    string_id call;   /* a system call or a fault */
    string_id detail; /* its path or arguments, or why the thread was preempted */
    string_id ending; /* the trace's words for what woke the thread */
    uint32_t rival;   /* a position in `schedulings`, from 1 */

    /* Where it waited. Failing that, causes_sum() sets a stack of the function most sampled. */
    stack_id stack;
};

static inline int64_t step_total_ns(const struct critical_step *step)
{
    return saturating_multiply(range_length(step->range), step->subject_count);
}

/* Whether all that is known of it are samples that do not measure time. */
static inline bool step_is_untimed(const struct critical_step *step)
{
    return step->state == STATE_UNKNOWN && step->basis == BASIS_ESTIMATED && !step->lane;
}

struct path {
    struct subject_list subjects;
    ARRAY(struct critical_step) steps; /* by subject, and then by time */
    ARRAY(struct path_link) links;
    ARRAY(struct scheduling) schedulings;
    int64_t total_ns;
    uint32_t slowest; /* the position of the longest subject */
};

/* Fill `subjects` first; this sorts them by time. The selection serves only to find lanes. */
bool path_follow(struct path *path, const struct selection *selection,
                 const struct progress *progress);

static inline struct rival path_rival(const struct path *path, uint32_t rival)
{
    return rival ? path->schedulings.items[rival - 1].rival : (struct rival){0};
}

void path_clear(struct path *path);

#endif

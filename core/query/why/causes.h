/* A critical path summed by what held it up: a thread, its state, its call and its function.
 *
 * Steps that have no stack are pooled with the like steps of their thread and link, and a pool's
 * time is shared among the stacks that were sampled in those very steps. So the time of a thread in
 * a state is as exact as its steps, and only its division among functions is an estimate. */
#ifndef CORE_QUERY_WHY_CAUSES_H
#define CORE_QUERY_WHY_CAUSES_H

#include "core/query/calls/profile.h"
#include "core/query/why/path.h"

/* Of the values that the steps of a cause have, the one with the most time; or 0. */
struct leader {
    uint32_t value;
    int64_t total_ns;
};

struct cause {
    uint32_t number; /* from 1 */
    owner_id thread;
    enum state state; /* as in a step */
    enum basis basis;
    string_id call;      /* or 0; see cause_call() */
    frame_id call_frame; /* the innermost frame of a wait that has no `call`, or 0 */
    frame_id function;   /* see telling_frame() */
    int64_t total_ns;
    int64_t slowest_ns; /* the part of that in the slowest subject */

    struct leader link, stack, detail, ending, rival;
    uint32_t longest_step; /* a position in the path */
};

/* Some of a cause's time, at one stack and one place in the chain. */
struct cause_part {
    uint32_t cause; /* its position */
    link_id link;
    stack_id stack; /* or 0 */
    uint32_t count; /* of samples or waits */
    int64_t total_ns;
};

struct function_count {
    frame_id frame; /* see telling_frame() */
    double weight;
};

struct causes {
    ARRAY(struct cause) list; /* the greatest first */
    ARRAY(struct cause_part) parts;

    /* The default metric within the untimed steps, the greatest first. */
    ARRAY(struct function_count) counts;
};

bool causes_sum(struct causes *causes, struct path *path, const struct selection *selection,
                struct frames *frames, const struct progress *progress);

/* The function that a stack's time is charged to: the program's own innermost one that is not
 * inlined. If that is only `main`, or there is none, running is charged to the innermost of all. A
 * wait is not, since that would only repeat its call; so this may be 0. */
frame_id telling_frame(struct frames *frames, stack_id stack, enum state state);

/* What a wait sat in, or "". */
const char *cause_call(const struct cause *cause, struct frames *frames);

/* Adds the stacks of a cause, weighed by their time on the path. */
void cause_add_profile(struct profile *profile, const struct causes *causes,
                       const struct cause *cause);

void causes_clear(struct causes *causes);

#endif

/* Weighted stacks, which is what a call tree is made from: the samples of a selection, or anything
 * else that has a stack and a size. Keep it to build the tree again with other options. */
#ifndef CORE_QUERY_CALLS_PROFILE_H
#define CORE_QUERY_CALLS_PROFILE_H

#include "core/query/selection.h"

struct weighted_stack {
    stack_id stack;
    uint32_t count; /* of the samples or allocations that it sums */
    int64_t weight;
};

/* What one thread did in one state. A stack may occur more than once. */
struct strand {
    owner_id thread;
    enum state state;
    ARRAY(struct weighted_stack) stacks;
};

/* A zeroed profile is empty. */
struct profile {
    ARRAY(struct strand) strands;
    struct map strand_positions;
    bool keeps_weights_apart; /* a stack sums only equal weights, so their spread can be told */
};

/* For what has no state. `thread` may be 0. */
void profile_add(struct profile *profile, stack_id stack, owner_id thread, int64_t weight);

/* Adds the selection's samples, of every state. Their weights are in the trace's `weight_unit`. */
bool profile_add_samples(struct profile *profile, const struct selection *selection,
                         const struct progress *progress);

/* Whether some samples say what state their thread was in. */
bool profile_knows_states(const struct profile *profile);

/* Whether some samples are of threads that were not running, so that states are worth offering. */
bool profile_has_waits(const struct profile *profile);

void profile_clear(struct profile *profile);

#endif

/* The stacks and samples that involve some function. */
#ifndef CORE_QUERY_CALLS_STACK_SEARCH_H
#define CORE_QUERY_CALLS_STACK_SEARCH_H

#include "core/query/calls/profile.h"
#include "core/query/calls/stack_table.h"
#include "core/query/extra_lane.h"

/* Fills an empty profile with the stacks of `all` in which the name or the image of some function
 * contains the text. */
bool stack_search_text(struct profile *kept, const struct profile *all, struct stack_table *stacks,
                       struct text text, const struct progress *progress);

/* Adds the selection's samples that pass the test and are in one of `states`, which has a bit for
 * each enum state. */
bool stack_search_samples(struct extra_lane *lane, const struct selection *selection,
                          struct stack_test *test, unsigned states,
                          const struct progress *progress);

#endif

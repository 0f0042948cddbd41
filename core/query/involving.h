/* The stacks and samples that involve some function. */
#ifndef CORE_QUERY_INVOLVING_H
#define CORE_QUERY_INVOLVING_H

#include "core/query/extra_lane.h"
#include "core/query/profile.h"
#include "core/query/stack_table.h"

/* Fills an empty profile with the stacks of `all` in which the name or the image of some function
 * contains the text. */
bool involving_text(struct profile *kept, const struct profile *all, struct stack_table *stacks,
                    struct text text, const struct progress *progress);

/* Adds the selection's samples that pass the test and are in one of `states`, which has a bit for
 * each enum state. */
bool involving_samples(struct extra_lane *lane, const struct selection *selection,
                       struct stack_test *test, unsigned states, const struct progress *progress);

#endif

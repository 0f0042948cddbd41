/* How the two sides of a call tree differ, at any node, line or caller. */
#ifndef CORE_QUERY_COMPARE_CALL_CHANGES_H
#define CORE_QUERY_COMPARE_CALL_CHANGES_H

#include "core/query/compare/changes.h"
#include "core/query/compare/sides.h"

/* All that it takes to turn two sums into a difference. */
struct yardstick {
    struct footing footing;
    double rate_count; /* the footing's `before_count` if it were by rates */
    double errors;     /* allowed in a list of this length; 0 if the noise is unknown */
};

/* For one figure. What is measured and not sampled has no known noise. */
struct yardstick yardstick_of(const struct sides *sides, bool is_sampled);

/* The same for a list of so many, where some stray further by chance. */
struct yardstick yardstick_for_list(struct yardstick yardstick, size_t figure_count);

struct difference difference_in_total(const struct yardstick *yardstick, struct sums before,
                                      struct sums after);
struct difference difference_in_self(const struct yardstick *yardstick, struct sums before,
                                     struct sums after);

#endif

/* Weights with no clock that were taken for counts may be sums of short periods. The parts of their
 * whole then stray further than counts would, by the root of the period. So a change must also
 * stand out from those of the parts that changed least, and the fewer they are, the further. */
#ifndef CORE_QUERY_COMPARE_HIDDEN_PERIOD_H
#define CORE_QUERY_COMPARE_HIDDEN_PERIOD_H

#include "core/query/compare/figures.h"

/* A zeroed one hides nothing. */
struct hidden_period {
    double likely_period, longest_period;
    double needed_errors; /* how many of a count's standard errors make a change stand out */

    /* The quiet parts kept their weights, and not only their shares. */
    bool has_like_sides;
};

/* Of the first two recordings. */
struct hidden_period hidden_period_of(const struct comparison *comparison, figure_id whole);

/* How many times wider the noise of sampling may be, for a figure with so many rivals. */
double hidden_period_widening(struct hidden_period period, size_t rivals);

#endif

/* How much two runs of a program differ for no reason, as far as one pair of them can show it.
 *
 * A change in the code moves a few parts of a whole, or many by one factor. Where the parts all
 * move by different factors, and further than sampling explains, the runs themselves vary. */
#ifndef CORE_QUERY_COMPARE_SCATTER_H
#define CORE_QUERY_COMPARE_SCATTER_H

#include "core/query/compare/figures.h"

/* A part that is less than this share of its whole is a trifle. */
#define LEAST_NOTABLE_SHARE 0.01

/* Runs that differ by more are of different work, which is what a comparison should show. */
#define MOST_SCATTER 0.25

struct scatter {
    double of_part;  /* the standard deviation of a part's change, as a share of the part */
    double of_whole; /* likewise; less, since the parts' changes cancel */
    double freedom;
};

/* Each is of the first two recordings, and is zeroed if too few figures tell of it. `period` is
 * what the variance of sampling is multiplied by: 1, unless one is hidden. */
struct scatter scatter_of_parts(const struct comparison *comparison, figure_id whole,
                                double period);
struct scatter scatter_of_means(const struct comparison *comparison, enum figure_kind kind);

#endif

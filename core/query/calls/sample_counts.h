/* A row of a call tree with no clock is the sum of many samples. Sampling noise depends on how
 * many, so this works that out from the weights. */
#ifndef CORE_QUERY_CALLS_SAMPLE_COUNTS_H
#define CORE_QUERY_CALLS_SAMPLE_COUNTS_H

#include "core/query/calls/profile.h"

/* How far the counts of a profile can be trusted. If it is zeroed, they are right. */
struct count_doubt {
    bool lacks_counts;      /* there is no telling how many samples a stack stands for */
    int64_t longest_period; /* they may be sums of a period up to this; or 0 */
};

/* Replaces the counts of rows by those of samples, if the trace has no clock. */
struct count_doubt sample_counts_restore(struct profile *profile, struct trace *trace);

/* The same for a profile whose weights are all that is known. */
struct count_doubt sample_counts_guess(struct profile *profile, enum unit unit);

struct count_doubt count_doubt_of_both(struct count_doubt a, struct count_doubt b);

#endif

/* A row of a call tree with no clock is the sum of many samples. Sampling noise depends on how
 * many, so this works that out from the weights. */
#ifndef CORE_QUERY_CALLS_SAMPLE_COUNTS_H
#define CORE_QUERY_CALLS_SAMPLE_COUNTS_H

#include "core/query/calls/profile.h"

/* Replaces the counts of rows by those of samples, if it can. */
bool sample_counts_restore(struct profile *profile, enum unit unit);

#endif

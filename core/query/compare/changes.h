/* What differs between two recordings, or between one instance of a signpost and the others, and
 * whether chance could explain it. */
#ifndef CORE_QUERY_COMPARE_CHANGES_H
#define CORE_QUERY_COMPARE_CHANGES_H

#include "core/query/calls/calltree.h"
#include "core/query/compare/noise.h"
#include "core/query/events/signposts.h"

struct difference {
    int64_t before, after;

    /* Chance alone moves any figure of the list further than its noise about one time in twenty.
     * NOISE_UNKNOWN where there is nothing to judge that by. */
    int64_t noise;
    bool was_scant; /* `before` is 0 only because it was scaled down and rounded */
};

enum verdict {
    VERDICT_SAME,
    VERDICT_NOISE, /* within it */
    VERDICT_UNKNOWN,
    VERDICT_SLOWER, /* or larger */
    VERDICT_FASTER,
};

enum verdict difference_verdict(struct difference difference);

/* "slower", or for bytes "larger", and so on. */
const char *verdict_name(enum verdict verdict, enum unit unit);

/* Whether it is slower or faster. */
bool difference_is_real(struct difference difference);

/* From `before`; infinite if that is 0 and `after` is not. */
double difference_percent(struct difference difference);

#endif

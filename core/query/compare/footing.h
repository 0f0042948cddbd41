/* How two selections of unequal length are set against each other. More samples may mean more work
 * or only a longer recording, and how the recordings ended tells which. */
#ifndef CORE_QUERY_COMPARE_FOOTING_H
#define CORE_QUERY_COMPARE_FOOTING_H

#include "core/query/selection.h"

enum run_ending {
    ENDING_UNKNOWN,
    ENDING_EXITED, /* the target did all its work */
    ENDING_HALTED, /* by a person, a time limit or the end of a range */
};

/* How much of a program's life a selection covers. */
struct exposure {
    int64_t duration_ns;   /* 0 for a call tree with no clock, or a trace with no times */
    double instance_count; /* of the signposts or other events that it was narrowed to, or 0 */
    enum run_ending ending;
};

struct exposure exposure_of(const struct selection *selection, double instance_count);

enum per {
    PER_DEFAULT,
    PER_RUN,    /* totals */
    PER_SECOND, /* rates */
    PER_INSTANCE,
};

/* What --per calls those from PER_RUN on, and then NULL. */
extern const char *const per_words[];

struct footing {
    enum per per;        /* never the default */
    double before_count; /* divide the old side's weights by this; always positive */

    /* Neither side says how it ended. Totals are shown, but rates may be the truth: see
     * judge_sum(). */
    bool is_in_doubt;
};

/* A wish that the two cannot meet is ignored. */
struct footing footing_of(struct exposure before, struct exposure after, enum per wish);

/* How many seconds, instances or runs it covers. */
double exposure_amount(struct exposure exposure, enum per per);

/* "totals", "rates" or "per instance". */
const char *per_name(enum per per);

#endif

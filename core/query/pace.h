/* Lets a query's inner loop report progress for the price of a count. */
#ifndef CORE_QUERY_PACE_H
#define CORE_QUERY_PACE_H

#include "core/base/progress.h"

/* A step takes from a few nanoseconds to a microsecond, so reports come within milliseconds. */
#define STEPS_PER_REPORT 4096

/* What a seek in the database costs, with the decoding of a chunk. */
#define STEPS_PER_SEEK 256

/* Start with only `progress` and `stage` set. */
struct pace {
    const struct progress *progress;
    const char *stage;
    int steps;
    bool is_cancelled;
};

/* False from the moment that the work is cancelled. */
static inline bool pace_steps(struct pace *pace, int steps)
{
    if ((pace->steps += steps) >= STEPS_PER_REPORT) {
        pace->steps = 0;
        if (!pace->is_cancelled)
            pace->is_cancelled = !progress_report(pace->progress, pace->stage, FRACTION_UNKNOWN);
    }
    return !pace->is_cancelled;
}

static inline bool pace_step(struct pace *pace)
{
    return pace_steps(pace, 1);
}

#endif

/* Turns marks in time order into a lane's tracks and pyramids.
 *
 * Each function reads `marks` to its end, writes to `db` under `lane->id`, and fills in the lane's
 * `drawn_from`, `track_count` and `mark_count`. They return false if `progress` cancels. */
#ifndef CORE_SUMMARY_SUMMARIZE_H
#define CORE_SUMMARY_SUMMARIZE_H

#include "core/base/progress.h"
#include "core/summary/track.h"

struct summary_job {
    struct db *db;
    struct lane *lane;
    struct merge *marks;
    struct progress progress;
};

/* Puts each mark in the first row that is free at its start. */
bool summarize_packed(const struct summary_job *job);

/* Holds each level until the next, and the last for its own duration or else until `end_ns`.
 * Sets `low` and `high`. */
bool summarize_levels(const struct summary_job *job, int64_t end_ns);

/* Counts what is running at each moment. A sample stands for the `sample_ns` around it. */
bool summarize_load(const struct summary_job *job, int64_t sample_ns);

#endif

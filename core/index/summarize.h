/* Turns marks in time order into a lane's tracks and pyramids.
 *
 * Each function reads `marks` to its end, writes to `db` under `lane->id`, and fills in the lane's
 * `drawn_from`, `track_count` and `mark_count`. They return false if `progress` cancels. */
#ifndef CORE_INDEX_SUMMARIZE_H
#define CORE_INDEX_SUMMARIZE_H

#include "core/base/progress.h"
#include "core/index/track.h"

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

/* A longer gap is a pause in the recording, and counts as one round. A thread that was waiting most
 * likely went on doing so, but one that was running soon stops. */
#define LONGEST_WAITING_GAP_IN_ROUNDS 100
#define LONGEST_RUNNING_GAP_IN_ROUNDS 8

/* Weighs each of a thread's samples by the gap to its next, and sets the lane's `busy` to match. */
bool summarize_rounds(const struct summary_job *job, int64_t round_ns);

/* Counts what is running at each moment. A sample stands for the `sample_ns` around it. */
bool summarize_load(const struct summary_job *job, int64_t sample_ns);

#endif

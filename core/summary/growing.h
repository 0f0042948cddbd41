/* A lane's tracks and pyramids while a stream is still adding to them.
 *
 * It goes in rounds. Each takes the marks that are `fresh`, and appends them. A mark that is still
 * growing is a *tip*: it has a chunk of its own, which the caller deletes before the next round.
 * Since a tip keeps its row from others, marks are packed as if all had been known at once. */
#ifndef CORE_SUMMARY_GROWING_H
#define CORE_SUMMARY_GROWING_H

#include "core/summary/sweep.h"
#include "core/summary/track.h"

struct marks {
    struct mark *items;
    size_t count, capacity;
};

struct growing {
    struct db *db;
    lane_id lane;
    struct marks fresh; /* in any order; afterwards, what the round drew */
    struct marks given; /* room for the first of those, where they differ */
    ARRAY(struct growing_row) rows;
    int64_t mark_count; /* without the tips */
    struct sweep sweep;
    struct mark level; /* the last of a counter, once its shape says so */
};

struct growing *growing_new(struct db *db, lane_id lane);
void growing_free(struct growing *growing);

/* Appends a mark that precedes all that are fresh. */
void growing_add_earlier(struct growing *growing, const struct mark *mark);

/* A round is one of these three, which answer to those of summarize.h and fill in the lane alike.
 */
void growing_pack(struct growing *growing, struct lane *lane);
void growing_hold_levels(struct growing *growing, struct lane *lane, int64_t now_ns);
void growing_count_load(struct growing *growing, struct lane *lane, int64_t now_ns,
                        int64_t sample_ns);

/* Ends the round. Call it for every lane after all else, so that the tips' chunks come last. */
void growing_store_tips(struct growing *growing);

#endif

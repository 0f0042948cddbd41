/* A lane's tracks and pyramids while a stream is still adding to them.
 *
 * It goes in rounds. Each takes the marks that are `fresh`, and appends them. Full chunks are
 * stored, and the rest is shown in an edge. A mark that is still growing is a *tip*, and lasts one
 * round. Since a tip keeps its row from others, marks are packed as if all had been known at once.
 */
#ifndef CORE_LIVE_GROWING_H
#define CORE_LIVE_GROWING_H

#include "core/index/sweep.h"
#include "core/index/track.h"

/* A mirror that holds more than this keeps only the busy tracks. */
#define GROWING_MIRROR_BYTES (INT64_C(16) << 20)

struct marks {
    struct mark *items;
    size_t count, capacity;
};

struct growing {
    struct db *db, *mirror;
    lane_id lane;
    struct marks fresh; /* in any order; afterwards, what the round drew */
    struct marks given; /* room for the first of those, where they differ */
    ARRAY(struct growing_row) rows;
    int64_t mark_count; /* without the tips */
    struct sweep sweep;
    struct mark level; /* the last of a counter, once its shape says so */
};

/* `mirror` is a database in memory, with the tables for tracks. It holds what pages are yet to be
 * made from, since reading that back from a busy disk could stall a round for a quarter second. */
struct growing *growing_new(struct db *db, struct db *mirror, lane_id lane);
void growing_free(struct growing *growing);

/* Appends a mark that precedes all that are fresh. */
void growing_add_earlier(struct growing *growing, const struct mark *mark);

/* A round is one of these three, which answer to those of summarize.h and fill in the lane alike.
 */
void growing_pack(struct growing *growing, struct lane *lane);
void growing_hold_levels(struct growing *growing, struct lane *lane, int64_t now_ns);
void growing_count_load(struct growing *growing, struct lane *lane, int64_t now_ns,
                        int64_t sample_ns);

/* Stores the chunks that are not full, so that the database alone has all marks but the tips. */
void growing_flush(struct growing *growing);

/* Call it for every lane, in the order of their ids, after all else. */
void growing_end_round(struct growing *growing, struct edge *edge);

#endif

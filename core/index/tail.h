/* The tail of a growing database: for each track, the marks that follow its last stored chunk, and
 * for each lane, its latest figures.
 *
 * These change with every preview. In their own rows they would rewrite a page or two for each busy
 * track every time, so they are committed together, as one row. Only the process that wrote that
 * row reads it, and no saved database has one. */
#ifndef CORE_INDEX_TAIL_H
#define CORE_INDEX_TAIL_H

#include "core/base/db.h"
#include "core/index/mark.h"

/* What a row of ls_chunk would hold. */
struct tail_chunk {
    lane_id lane;
    int row;
    int64_t end_ns;
    size_t offset, length; /* of its marks */
};

/* The columns of ls_lane that every event changes. In the table they are as of `stored_round`. */
struct tail_lane {
    int64_t stored_round; /* a reader that has seen it need not read the row again */
    int64_t mark_count, event_count, busy;
    double low, high;
};

/* A zeroed tail is empty. */
struct tail {
    int64_t round;                   /* from 1 */
    ARRAY(struct tail_chunk) chunks; /* by lane, and then by row */
    struct buffer marks;
    ARRAY(struct tail_lane) lanes; /* by id */
};

/* NULL if the track has nothing there, or there is no tail. */
const struct tail_chunk *tail_find(const struct tail *tail, lane_id lane, int row);

static inline struct text tail_marks(const struct tail *tail, const struct tail_chunk *chunk)
{
    return (struct text){tail->marks.data + chunk->offset, chunk->length};
}

/* Replaces the stored tail, and empties this one for the next round. */
void tail_store(struct tail *tail, struct db *db);

/* Gives an empty tail if none is stored. */
void tail_load(struct tail *tail, struct db *db);

void tail_drop(struct db *db);
void tail_clear(struct tail *tail);

#endif

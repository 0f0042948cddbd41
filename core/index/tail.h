/* The edge of a growing database: for each track, the marks that follow its last stored chunk, and
 * for each lane, its latest figures.
 *
 * These change with every preview. Kept in the database, they would rewrite a page or two for each
 * busy track every time, which is most of what a commit writes. So they pass in memory, with the
 * commit that they belong to. */
#ifndef CORE_INDEX_TAIL_H
#define CORE_INDEX_TAIL_H

#include "core/base/db.h"
#include "core/index/mark.h"

#include <pthread.h>

/* What a row of ls_chunk would hold. */
struct edge_chunk {
    lane_id lane;
    int row;
    int64_t end_ns;
    size_t offset, length; /* of its marks */
};

/* The columns of ls_lane that every event changes. In the database they are as of `stored_round`.
 */
struct edge_lane {
    int64_t stored_round; /* a reader that has seen it need not read the row again */
    int64_t mark_count, event_count, busy;
    double low, high;
};

/* A zeroed edge is empty. */
struct edge {
    int64_t round;                   /* from 1 */
    ARRAY(struct edge_chunk) chunks; /* by lane, and then by row */
    struct buffer marks;
    ARRAY(struct edge_lane) lanes; /* by id */
};

/* NULL if the track has nothing there, or there is no edge. */
const struct edge_chunk *edge_find(const struct edge *edge, lane_id lane, int row);

static inline struct text edge_marks(const struct edge *edge, const struct edge_chunk *chunk)
{
    return (struct text){edge->marks.data + chunk->offset, chunk->length};
}

void edge_add_lane(struct edge *edge, const struct lane *lane, int64_t stored_round);

/* Gives the latest figures to a lane that the edge has, or to all rows of a copy's ls_lane. */
void edge_renew_lane(const struct edge *edge, struct lane *lane);
void edge_store_lanes(const struct edge *edge, struct db *copy);

void edge_clear(struct edge *edge);

/* Where one writer leaves edges for one reader. The three edges swap places, and none is copied. */
struct edge_relay {
    pthread_mutex_t lock;
    struct edge waiting;
    bool is_fresh;
};

void edge_relay_init(struct edge_relay *relay);
void edge_relay_clear(struct edge_relay *relay);

/* Commits, and passes on the edge if that worked. `*edge` is then empty. */
void edge_relay_commit(struct edge_relay *relay, struct db *db, struct edge *edge);

/* Makes the transaction that has begun take its snapshot, and `*edge` the one that goes with it. */
void edge_relay_receive(struct edge_relay *relay, struct db *db, struct edge *edge);

#endif

#include "core/index/tail.h"

#include "core/base/arith.h"

static int compare_chunks(const void *first, const void *second)
{
    const struct edge_chunk *a = first, *b = second;
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->row, b->row);
}

const struct edge_chunk *edge_find(const struct edge *edge, lane_id lane, int row)
{
    if (!edge || !edge->chunks.count)
        return NULL;
    const struct edge_chunk key = {lane, row};
    return bsearch(&key, edge->chunks.items, edge->chunks.count, sizeof key, compare_chunks);
}

void edge_add_lane(struct edge *edge, const struct lane *lane, int64_t stored_round)
{
    ARRAY_PUSH(&edge->lanes, (struct edge_lane){stored_round, lane->mark_count, lane->event_count,
                                                lane->busy, lane->low, lane->high});
}

void edge_renew_lane(const struct edge *edge, struct lane *lane)
{
    const struct edge_lane *latest = &edge->lanes.items[lane->id];
    lane->mark_count = latest->mark_count;
    lane->event_count = latest->event_count;
    lane->busy = latest->busy;
    lane->low = latest->low;
    lane->high = latest->high;
}

void edge_store_lanes(const struct edge *edge, struct db *copy)
{
    for (lane_id id = ROOT_LANE; id < edge->lanes.count; id++) {
        const struct edge_lane *latest = &edge->lanes.items[id];
        DB_RUN(copy,
               "UPDATE ls_lane SET (mark_count, event_count, busy, low, high) = (?,?,?,?,?)"
               " WHERE id = ?",
               int_value(latest->mark_count), int_value(latest->event_count),
               int_value(latest->busy), real_value(latest->low), real_value(latest->high),
               id_value(id));
    }
}

void edge_clear(struct edge *edge)
{
    ARRAY_CLEAR(&edge->chunks);
    buffer_clear(&edge->marks);
    ARRAY_CLEAR(&edge->lanes);
}

void edge_relay_init(struct edge_relay *relay)
{
    *relay = (struct edge_relay){0};
    pthread_mutex_init(&relay->lock, NULL);
}

void edge_relay_clear(struct edge_relay *relay)
{
    edge_clear(&relay->waiting);
    pthread_mutex_destroy(&relay->lock);
}

static void swap_with_waiting(struct edge_relay *relay, struct edge *edge)
{
    const struct edge waiting = relay->waiting;
    relay->waiting = *edge;
    *edge = waiting;
}

void edge_relay_commit(struct edge_relay *relay, struct db *db, struct edge *edge)
{
    pthread_mutex_lock(&relay->lock);
    db_commit(db);
    if (db_ok(db)) {
        swap_with_waiting(relay, edge);
        relay->is_fresh = true;
    }
    pthread_mutex_unlock(&relay->lock);
    edge->chunks.count = edge->lanes.count = 0;
    buffer_truncate(&edge->marks, 0);
}

void edge_relay_receive(struct edge_relay *relay, struct db *db, struct edge *edge)
{
    pthread_mutex_lock(&relay->lock);
    db_number(db, "PRAGMA schema_version"); /* any read will do */
    if (relay->is_fresh)
        swap_with_waiting(relay, edge);
    relay->is_fresh = false;
    pthread_mutex_unlock(&relay->lock);
}

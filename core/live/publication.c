#include "core/live/publication.h"

#include "core/base/arith.h"
#include "core/write/internal.h"

/* Most pages that a preview writes, the next writes again. They are copied from the log once. */
#define PREVIEWS_PER_CHECKPOINT 2

struct published_lane {
    struct growing *growing;
    uint64_t stored; /* the fingerprint of its row, so that only changes are written */
    int64_t stored_round;
};

static struct growing *growing_of(const struct publication *publication, lane_id id)
{
    return publication->extras.items[id].growing;
}

void publication_copy_lane(struct publication *publication, const struct lane *lane)
{
    if (lane->id == publication->lanes.count) {
        ARRAY_PUSH(&publication->lanes, *lane);
        ARRAY_PUSH(&publication->extras, (struct published_lane){growing_new(
                                             publication->db, &publication->mirror, lane->id)});
    }
    struct lane *copy = &publication->lanes.items[lane->id];
    const struct lane before = *copy;
    *copy = *lane;
    copy->track_count = before.track_count;
    copy->low = before.low;
    copy->high = before.high;
}

/* ---- Summarizing: as index.c does, but for what is fresh ---- */

static void add_leaf_tracks(const struct publication *publication, lane_id id, struct merge *merge)
{
    const struct lane *lane = &publication->lanes.items[id];
    EACH_CHILD (child, publication->lanes.items, id)
        add_leaf_tracks(publication, child, merge);
    if (lane->first_child)
        return;
    growing_flush(growing_of(publication, id));
    merge_add_tracks(merge, (struct tracks){publication->db, id, lane->track_count}, ALL_TIME);
}

/* A second subsystem gives signposts a new heading, and keys that walk it must find them all. */
static void fill_in_the_past(const struct publication *publication, lane_id group)
{
    struct merge past = {0};
    add_leaf_tracks(publication, group, &past);
    for (const struct mark *mark; (mark = merge_next(&past));)
        growing_add_earlier(growing_of(publication, group), mark);
    merge_clear(&past);
}

static void gather(const struct publication *publication, const struct lane *group,
                   struct marks *fresh)
{
    const struct lane *lanes = publication->lanes.items;
    EACH_CHILD (child, lanes, group->id) {
        if (!lane_feeds(lanes, &lanes[child], group))
            continue;
        const struct marks *drawn = &growing_of(publication, lanes[child].drawn_from)->fresh;
        ARRAY_EACH (const struct mark, mark, drawn)
            if (group->kind != LANE_LOAD || state_uses_cpu(mark->state))
                ARRAY_PUSH(fresh, *mark);
    }
}

static void grow(struct publication *publication, lane_id id)
{
    struct lane *lane = &publication->lanes.items[id];
    struct growing *growing = growing_of(publication, id);
    if (lane->kind == LANE_SIGNPOSTS && lane->first_child && !growing->rows.count)
        fill_in_the_past(publication, id);
    EACH_CHILD (child, publication->lanes.items, id)
        grow(publication, child);

    gather(publication, lane, &growing->fresh);
    if (lane->kind == LANE_LOAD)
        growing_count_load(growing, lane, publication->now_ns, publication->sample_ns);
    else if (lane->kind == LANE_COUNTER)
        growing_hold_levels(growing, lane, publication->now_ns);
    else
        growing_pack(growing, lane);
    if (!lane->drawn_from)
        lane->drawn_from = lane_stand_in(publication->lanes.items, lane);
}

static void summarize(struct publication *publication)
{
    const int64_t bytes_before = db_size_bytes(publication->db);
    ARRAY_EACH (const struct mark, mark, &publication->fresh) {
        struct marks *fresh = &growing_of(publication, mark->lane)->fresh;
        ARRAY_PUSH(fresh, *mark);
        ARRAY_PREFETCH_END(fresh);
    }
    publication->fresh.count = 0;
    grow(publication, ROOT_LANE);
    ARRAY_EACH (struct published_lane, extra, &publication->extras)
        growing_end_round(extra->growing, &publication->edge);
    publication->index_bytes += db_size_bytes(publication->db) - bytes_before;
    if (!db_ok(&publication->mirror))
        error_set(&publication->db->error, "%s", publication->mirror.error.message);
}

/* ---- Committing ---- */

/* Of all that can change, but for the figures, which go with the edge. */
static uint64_t fingerprint(const struct lane *lane)
{
    const struct {
        uint64_t links, look, tracks, title;
    } parts = {
        map_key(lane->parent, lane->first_child),
        map_key(lane->next_sibling, lane->role << 16 | lane->unit << 8 | lane->starts_folded),
        map_key(lane->drawn_from, (uint32_t)lane->track_count),
        hash_text(text_of(lane->title)),
    };
    return hash_text(KEY_OF(parts));
}

static void store_lanes(struct publication *publication)
{
    struct edge *edge = &publication->edge;
    ARRAY_EACH (const struct lane, lane, &publication->lanes) {
        struct published_lane *extra = &publication->extras.items[lane->id];
        const uint64_t now = fingerprint(lane);
        if (lane->id && extra->stored != now) {
            lane_store(publication->db, lane);
            extra->stored = now;
            extra->stored_round = edge->round;
        }
        edge_add_lane(edge, lane, extra->stored_round);
    }
}

static void commit(struct publication *publication)
{
    struct db *db = publication->db;
    edge_relay_commit(publication->relay, db, &publication->edge);
    if (publication->count % PREVIEWS_PER_CHECKPOINT == 0) {
        const int64_t log_bytes = db_empty_log(db);
        publication->log_bytes = MAX(publication->log_bytes, log_bytes);
    }
    db_script(db, "BEGIN");
    /* The final summaries are about as large as these, and pass through the log in one piece. */
    publication->disk_bytes =
        db_size_bytes(db) + MAX(publication->log_bytes, publication->index_bytes);
}

/* Pages smaller than a chunk are freed whole, where large ones would stay half empty. */
static void open_mirror(struct db *mirror)
{
    db_open(mirror, ":memory:", DB_WRITE);
    db_script(mirror, "PRAGMA page_size = 1024; PRAGMA secure_delete = OFF");
    track_create_tables(mirror);
}

void publication_run(void *context)
{
    struct publication *publication = context;
    struct db *db = publication->db;
    if (!publication->count++) {
        db_share(db);
        open_mirror(&publication->mirror);
    }
    publication->edge.round = publication->count;
    summarize(publication);
    store_lanes(publication);
    commit(publication);
    if (db_ok(db))
        publication->on_shown(publication->context);
    DB_RUN(db, "DELETE FROM ls_interval WHERE id > ?", int_value(publication->interval_count));
    DB_RUN(db, "DELETE FROM ls_signpost WHERE id > ?", int_value(publication->signpost_count));
    publication->is_pending = false;
}

void publication_clear(struct publication *publication)
{
    ARRAY_EACH (struct published_lane, extra, &publication->extras)
        growing_free(extra->growing);
    ARRAY_CLEAR(&publication->extras);
    ARRAY_CLEAR(&publication->lanes);
    ARRAY_CLEAR(&publication->fresh);
    edge_clear(&publication->edge);
    db_close(&publication->mirror);
}

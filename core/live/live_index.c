#include "core/live/live_index.h"

#include "core/base/arith.h"
#include "core/write/internal.h"

#include <math.h>

/* Most pages that a round writes, the next writes again. They are copied from the log once. */
#define ROUNDS_PER_CHECKPOINT 2

/* Each round stores the tail, so slow tracks do not stay in it until their chunks are full. */
#define ROUNDS_PER_FLUSH 64

/* Pages of all lanes end at the same moments, and are made from chunks that may have to come back
 * from the disk. So lanes take turns, and a round spends only this long on them. */
#define PAGING_NS (6 * NS_PER_MS)

#define KEPT_MARKS 8

struct live_lane {
    struct packer packer;
    struct marks fresh, drawn; /* in this round */
    uint64_t fingerprint;      /* of its row, so that only changes are written */
    int64_t stored_round;
};

void live_index_copy_lane(struct live_index *index, const struct lane *lane)
{
    if (lane->id == index->lanes.count) {
        struct live_lane *state = xcalloc(1, sizeof *state);
        state->packer = (struct packer){index->db, lane->id, packing_for(lane->kind)};
        ARRAY_PUSH(&index->lanes, *lane);
        ARRAY_PUSH(&index->states, state);
    }
    struct lane *copy = &index->lanes.items[lane->id];
    const double high = copy->high;
    *copy = *lane;
    copy->high = high;
}

/* ---- Packing ---- */

static void merge_leaves(const struct live_index *index, lane_id id, struct merge *merge)
{
    struct packer *packer = &index->states.items[id]->packer;
    EACH_CHILD (child, index->lanes.items, id)
        merge_leaves(index, child, merge);
    if (index->lanes.items[id].first_child)
        return;
    packer_flush(packer);
    merge_add_tracks(merge, (struct tracks){index->db, id, (int)packer->rows.count}, ALL_TIME);
}

/* A second subsystem gives signposts a new heading, and keys that walk it must find them all. */
static void pack_the_past(const struct live_index *index, struct packer *group)
{
    struct merge past = {0};
    merge_leaves(index, group->lane, &past);
    for (const struct mark *mark; (mark = merge_next(&past));)
        packer_add(group, mark);
    merge_clear(&past);
}

static void gather(const struct live_index *index, const struct lane *group, struct marks *fresh)
{
    const struct lane *lanes = index->lanes.items;
    EACH_CHILD (child, lanes, group->id) {
        if (!lane_feeds(lanes, &lanes[child], group))
            continue;
        const struct live_lane *feeder = index->states.items[lanes[child].drawn_from];
        ARRAY_EACH (const struct mark, mark, feeder->packer.echo ? &feeder->drawn : &feeder->fresh)
            if (group->kind != LANE_LOAD || state_uses_cpu(mark->state))
                ARRAY_PUSH(fresh, *mark);
    }
}

static void raise_load_scale(struct lane *lane, const struct marks *stretches, struct range round)
{
    double busy_ns = 0;
    ARRAY_EACH (const struct mark, stretch, stretches)
        busy_ns += (double)stretch->weight *
                   (double)MAX(mark_end(stretch) - MAX(stretch->start_ns, round.start_ns), 0);
    lane->high = fmax(lane->high, load_scale(busy_ns / (double)MAX(range_length(round), 1)));
}

static void pack_lane(struct live_index *index, lane_id id)
{
    struct lane *lane = &index->lanes.items[id];
    struct live_lane *state = index->states.items[id];
    struct packer *packer = &state->packer;
    if (lane->kind == LANE_SIGNPOSTS && lane->first_child && !packer->rows.count)
        pack_the_past(index, packer);
    EACH_CHILD (child, index->lanes.items, id)
        pack_lane(index, child);

    const struct range round = {packer->sweep.now_ns, index->now_ns};
    packer->sample_ns = index->sample_ns;
    packer->echo = lane->kind == LANE_LOAD ? &state->drawn : NULL;
    gather(index, lane, &state->fresh);
    marks_sort(&state->fresh);
    ARRAY_EACH (const struct mark, mark, &state->fresh)
        packer_add(packer, mark);
    packer_catch_up(packer, index->now_ns, lane);
    if (lane->kind == LANE_LOAD)
        raise_load_scale(lane, &state->drawn, round);
    if (!lane->drawn_from)
        lane->drawn_from = lane_stand_in(index->lanes.items, lane);
}

/* A steady lane keeps its room for the next round. */
static void empty(struct marks *marks)
{
    if (marks->capacity > 4 * marks->count + KEPT_MARKS)
        ARRAY_CLEAR(marks);
    marks->count = 0;
}

static void add_pages(struct live_index *index)
{
    const int64_t until_ns = monotonic_ns() + PAGING_NS;
    for (size_t left = index->states.count; left && monotonic_ns() < until_ns; left--)
        packer_add_pages(&index->states.items[index->next_to_page++ % index->states.count]->packer);
}

static void pack(struct live_index *index)
{
    ARRAY_EACH (const struct mark, mark, &index->fresh) {
        struct marks *fresh = &index->states.items[mark->lane]->fresh;
        ARRAY_PUSH(fresh, *mark);
        ARRAY_PREFETCH_END(fresh);
    }
    index->fresh.count = 0;
    pack_lane(index, ROOT_LANE);
    for (lane_id id = ROOT_LANE; id < index->states.count; id++) {
        struct live_lane *state = index->states.items[id];
        if ((index->tail.round + id) % ROUNDS_PER_FLUSH == 0)
            packer_flush(&state->packer);
        packer_end_round(&state->packer, &index->tail);
        empty(&state->fresh);
        empty(&state->drawn);
    }
}

/* ---- Committing ---- */

/* Of all that can change, but for the figures, which go in the tail. */
static uint64_t fingerprint(const struct lane *lane)
{
    const struct {
        uint64_t links, look, tracks, title;
    } parts = {
        map_key(lane->parent, lane->first_child),
        map_key(lane->next_sibling,
                lane->kind << 24 | lane->role << 16 | lane->unit << 8 | lane->starts_folded),
        map_key(lane->drawn_from, (uint32_t)lane->track_count),
        hash_text(text_of(lane->title)),
    };
    return hash_text(KEY_OF(parts));
}

static void store_lanes(struct live_index *index)
{
    ARRAY_EACH (const struct lane, lane, &index->lanes) {
        struct live_lane *state = index->states.items[lane->id];
        const uint64_t now = fingerprint(lane);
        if (lane->id && state->fingerprint != now) {
            lane_store(index->db, lane);
            state->fingerprint = now;
            state->stored_round = index->tail.round;
        }
        ARRAY_PUSH(&index->tail.lanes,
                   (struct tail_lane){state->stored_round, lane->mark_count, lane->event_count,
                                      lane->busy, lane->low, lane->high});
    }
}

void live_index_commit(struct live_index *index)
{
    struct db *db = index->db;
    if (!index->tail.round++)
        db_share(db);
    const int64_t bytes_before = db_size_bytes(db);
    pack(index);
    add_pages(index);
    index->index_bytes += db_size_bytes(db) - bytes_before;
    store_lanes(index);
    tail_store(&index->tail, db);
    db_commit(db);
    if (index->tail.round % ROUNDS_PER_CHECKPOINT == 0) {
        const int64_t log_bytes = db_empty_log(db);
        index->log_bytes = MAX(index->log_bytes, log_bytes);
    }
    db_script(db, "BEGIN");
    /* The final index is about as large as this one, and passes through the log in one piece. */
    index->disk_bytes = db_size_bytes(db) + MAX(index->log_bytes, index->index_bytes);
}

void live_index_clear(struct live_index *index)
{
    ARRAY_EACH (struct live_lane *, state, &index->states) {
        packer_clear(&(*state)->packer);
        ARRAY_CLEAR(&(*state)->fresh);
        ARRAY_CLEAR(&(*state)->drawn);
        free(*state);
    }
    ARRAY_CLEAR(&index->states);
    ARRAY_CLEAR(&index->lanes);
    ARRAY_CLEAR(&index->fresh);
    tail_clear(&index->tail);
}

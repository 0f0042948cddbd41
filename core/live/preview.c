#include "core/live/preview.h"

#include "core/base/arith.h"
#include "core/live/live_index.h"
#include "core/store/format.h"
#include "core/write/internal.h"

#include <stdatomic.h>

/* Lanes would never stand still if each preview ranked them afresh. So the time between rankings
 * grows with the stream's age. New names show sooner. */
#define FIRST_RANKING_NS (200 * NS_PER_MS)
#define LONGEST_RANKING_NS (10 * NS_PER_S)
#define ARRANGING_NS NS_PER_S

struct figures {
    int64_t event_count, busy;
};

struct previewed_lane {
    struct figures open;   /* the part of the lane's figures that is to be taken back */
    struct figures ranked; /* what it is ranked by */
    bool is_in_tree;       /* as of the last arranging */
};

struct preview {
    struct writer *writer;
    void (*on_shown)(void *context);
    void *context;

    ARRAY(struct previewed_lane) lanes; /* by id */
    int64_t now_ns;                     /* where the trace ends so far */
    int64_t sample_ns;
    int64_t event_count, disk_bytes;

    /* Of all lanes, since an array for each would keep missing the cache of two cores. */
    struct marks fresh;
    bool has_new_lanes; /* some of those marks' lanes are not in the tree */

    int64_t began_ns, next_ranking_ns, next_arranging_ns; /* on the machine's clock */

    /* While one is pending, the rest is the writing thread's. */
    atomic_bool is_pending;
    struct live_index index;
};

static struct previewed_lane *previewed(struct preview *preview, lane_id id)
{
    if (id >= preview->lanes.count)
        ARRAY_RESIZE(&preview->lanes, preview->writer->lanes.count);
    return &preview->lanes.items[id];
}

static void see_mark(void *context, const struct mark *mark, int64_t busy)
{
    struct preview *preview = context;
    const struct writer *writer = preview->writer;
    struct previewed_lane *lane = previewed(preview, mark->lane);
    if (writer->lanes.items[mark->lane].role != ROLE_HIDDEN) {
        struct marks *fresh = &preview->fresh;
        ARRAY_PUSH(fresh, *mark);
        ARRAY_PREFETCH_END(fresh);
        fresh->items[fresh->count - 1].is_open = writer->is_adding_open_spans;
        preview->has_new_lanes |= !lane->is_in_tree;
    }
    if (writer->is_adding_open_spans)
        lane->open =
            (struct figures){lane->open.event_count + 1, saturating_add(lane->open.busy, busy)};
    else
        preview->event_count++;
}

struct preview *preview_new(struct writer *writer, void (*on_shown)(void *context), void *context)
{
    struct preview *preview = xcalloc(1, sizeof *preview);
    *preview = (struct preview){writer, on_shown, context, .index = {&writer->db}};
    bulk_seal(writer->bulk); /* every round must show all rows */
    writer->watcher = (struct mark_watcher){see_mark, preview};
    return preview;
}

/* ---- Open spans ---- */

static void add_open_spans(struct preview *preview)
{
    struct writer *writer = preview->writer;
    struct event_tables *events = &writer->events;
    const size_t open_intervals = events->open_intervals.count;
    const size_t open_signposts = events->open_signposts.count;

    writer->is_adding_open_spans = true;
    if (writer->hooks.add_unfinished)
        writer->hooks.add_unfinished(writer->hooks.context);
    writer->extent.end_ns = preview->now_ns = MAX(preview->now_ns, writer->extent.end_ns);
    events_close_open(writer, preview->now_ns);
    writer->is_adding_open_spans = false;

    events->open_intervals.count = open_intervals;
    events->open_signposts.count = open_signposts;
}

/* The writing thread deletes their rows. */
static void take_back_open_spans(struct preview *preview)
{
    struct writer *writer = preview->writer;
    ARRAY_EACH (struct owner, owner, &writer->owners)
        owner->has_open_spans = false;
    for (lane_id id = ROOT_LANE; id < preview->lanes.count; id++) {
        struct figures *open = &preview->lanes.items[id].open;
        writer->lanes.items[id].event_count -= open->event_count;
        writer->lanes.items[id].busy -= open->busy;
        *open = (struct figures){0};
    }
}

/* ---- Arranging ---- */

static void swap_figures(struct preview *preview, lane_id count)
{
    for (lane_id id = ROOT_LANE; id < count; id++) {
        struct lane *lane = &preview->writer->lanes.items[id];
        struct figures *other = &previewed(preview, id)->ranked;
        const struct figures own = {lane->event_count, lane->busy};
        lane->event_count = other->event_count;
        lane->busy = other->busy;
        *other = own;
    }
}

static void arrange(struct preview *preview, bool ranks_anew)
{
    struct writer *writer = preview->writer;
    const lane_id count = (lane_id)writer->lanes.count;
    for (lane_id id = ROOT_LANE; id < count; id++) {
        struct lane *lane = &writer->lanes.items[id];
        if (lane->first_child)
            lane->event_count = lane->busy = 0; /* it may be about to lose its children */
        struct figures *ranked = &previewed(preview, id)->ranked;
        if (ranks_anew || !ranked->event_count || !lane->event_count)
            *ranked = (struct figures){lane->event_count, lane->busy};
    }
    swap_figures(preview, count);
    lanes_arrange(writer);
    swap_figures(preview, count);
    for (lane_id id = ROOT_LANE; id < count; id++)
        previewed(preview, id)->is_in_tree = writer->lanes.items[id].parent != 0;
}

static void arrange_if_due(struct preview *preview)
{
    struct writer *writer = preview->writer;
    const int64_t now_ns = monotonic_ns();
    const bool ranks_anew = now_ns >= preview->next_ranking_ns;
    if (ranks_anew || now_ns >= preview->next_arranging_ns || preview->has_new_lanes) {
        arrange(preview, ranks_anew);
        preview->has_new_lanes = false;
        preview->next_arranging_ns = now_ns + ARRANGING_NS;
        preview->sample_ns = events_sample_ns(writer);
    }
    if (ranks_anew) {
        stacks_rank_functions(writer);
        preview->next_ranking_ns =
            now_ns + CLAMP((now_ns - preview->began_ns) / 2, FIRST_RANKING_NS, LONGEST_RANKING_NS);
    }
    lanes_sum_up(writer);
}

/* ---- The whole ---- */

static void commit(void *context)
{
    struct preview *preview = context;
    struct db *db = preview->index.db;
    live_index_commit(&preview->index);
    if (db_ok(db))
        preview->on_shown(preview->context);
    DB_RUN(db, "DELETE FROM ls_interval WHERE id > ?", int_value(OPEN_ROW_OFFSET));
    DB_RUN(db, "DELETE FROM ls_signpost WHERE id > ?", int_value(OPEN_ROW_OFFSET));
    preview->is_pending = false;
}

static void hand_over(struct preview *preview)
{
    struct live_index *index = &preview->index;
    ARRAY_EACH (const struct lane, lane, &preview->writer->lanes)
        live_index_copy_lane(index, lane);
    const struct marks emptied = index->fresh;
    index->fresh = preview->fresh;
    preview->fresh = emptied;
    index->now_ns = preview->now_ns;
    index->sample_ns = preview->sample_ns;
    preview->disk_bytes = index->disk_bytes + db_size_bytes(&preview->writer->sort.db);
    preview->is_pending = true;
    bulk_run(preview->writer->bulk, commit, preview);
}

bool preview_show(struct preview *preview)
{
    struct writer *writer = preview->writer;
    if (!writer->has_hooks)
        return false;
    if (preview->is_pending)
        bulk_sync(writer->bulk);
    if (writer->hooks.catch_up)
        writer->hooks.catch_up(writer->hooks.context);
    const struct range settled = writer->extent;
    add_open_spans(preview);
    if (preview->lanes.count) {
        if (!preview->began_ns)
            preview->began_ns = monotonic_ns();
        stacks_flush(writer);
        arrange_if_due(preview);
        writer_store_outline(writer, writer_extent(writer, 0));
        hand_over(preview);
        take_back_open_spans(preview);
    }
    writer->extent = settled;
    return preview->lanes.count > 0;
}

bool preview_is_pending(const struct preview *preview)
{
    return preview->is_pending;
}

struct preview_report preview_report(const struct preview *preview)
{
    const struct writer *writer = preview->writer;
    return (struct preview_report){preview->event_count, writer->hooks.held_back_ns,
                                   preview->disk_bytes, writer->wants_rereading,
                                   writer->late_count};
}

void preview_note_silence(const struct preview *preview)
{
    const struct stream_hooks *hooks = &preview->writer->hooks;
    if (hooks->hear_silence)
        hooks->hear_silence(hooks->context);
}

void preview_free(struct preview *preview)
{
    struct writer *writer = preview->writer;
    bulk_sync(writer->bulk);
    if (preview->index.tail.round) {
        tail_drop(&writer->db);
        db_script(&writer->db, "DELETE FROM ls_chunk; DELETE FROM ls_page");
    }
    writer->watcher = (struct mark_watcher){0};
    writer->has_hooks = false;
    ARRAY_CLEAR(&preview->fresh);
    ARRAY_CLEAR(&preview->lanes);
    live_index_clear(&preview->index);
    free(preview);
}

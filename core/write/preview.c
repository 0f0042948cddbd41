#include "core/write/preview.h"

#include "core/base/arith.h"
#include "core/summary/growing.h"
#include "core/write/internal.h"

/* Lanes are ranked by figures that are renewed ever more seldom, or they would never stand still.
 * New names show sooner. */
#define FIRST_RANKING_NS (200 * NS_PER_MS)
#define LONGEST_RANKING_NS (10 * NS_PER_S)
#define ARRANGING_NS NS_PER_S

/* Nearly every thread of a machine waits in some call, and its state says which. */
#define FEW_THREADS 500

/* Most pages that a preview writes, the next writes again. They are copied from the log once. */
#define PREVIEWS_PER_CHECKPOINT 3

struct figures {
    int64_t event_count, busy;
};

struct previewed_lane {
    struct growing *growing;
    struct figures tips;   /* the part of the lane's figures that is to be taken back */
    struct figures ranked; /* what it is ranked by */
    bool is_in_tree;       /* as of the last arranging */
};

/* What there was before the tips. */
struct settled {
    struct range extent;
    uint32_t interval_count, signpost_count;
    int64_t last_chunk;
};

/* For the bulk's thread, which commits while the importer goes on. */
struct publication {
    struct db *db;
    struct settled settled;
    void (*on_shown)(void *context);
    void *context;
    int64_t count;
    int64_t log_bytes; /* the most so far */
};

struct preview {
    struct stream_hooks hooks;
    ARRAY(struct previewed_lane) lanes; /* by id */
    int64_t now_ns;                     /* where the trace ends so far */
    int64_t sample_ns;
    int64_t event_count;

    int64_t began_ns, next_ranking_ns, next_arranging_ns; /* on the machine's clock */
    int64_t index_bytes;
    struct publication publication;
};

void writer_set_stream_hooks(struct writer *writer, struct stream_hooks hooks)
{
    if (!writer->options.is_watched)
        return;
    if (!writer->preview)
        writer->preview = xcalloc(1, sizeof *writer->preview);
    writer->preview->hooks = hooks;
}

void writer_note_silence(struct writer *writer)
{
    const struct preview *preview = writer->preview;
    if (preview && preview->hooks.hear_silence)
        preview->hooks.hear_silence(preview->hooks.context);
}

static struct previewed_lane *previewed(struct writer *writer, lane_id id)
{
    struct preview *preview = writer->preview;
    if (id >= preview->lanes.count)
        ARRAY_RESIZE(&preview->lanes, writer->lanes.count);
    struct previewed_lane *lane = &preview->lanes.items[id];
    if (!lane->growing)
        lane->growing = growing_new(&writer->db, id);
    return lane;
}

bool preview_leaves_out(const struct writer *writer, const struct interval_kind *kind,
                        owner_id owner)
{
    return kind->placement == PLACE_IN_THREAD && writer->owners.count > FEW_THREADS &&
           writer->owners.items[owner].process != writer->main_process;
}

void preview_add(struct writer *writer, const struct mark *mark, int64_t busy)
{
    struct previewed_lane *lane = previewed(writer, mark->lane);
    struct mark fresh = *mark;
    fresh.is_tip = writer->is_adding_tips;
    if (writer->lanes.items[mark->lane].role != ROLE_HIDDEN)
        ARRAY_PUSH(&lane->growing->fresh, fresh);
    if (fresh.is_tip)
        lane->tips =
            (struct figures){lane->tips.event_count + 1, saturating_add(lane->tips.busy, busy)};
    else
        writer->preview->event_count++;
}

/* ---- Tips ---- */

static struct settled add_tips(struct writer *writer)
{
    struct preview *preview = writer->preview;
    struct event_tables *events = &writer->events;
    const struct settled settled = {writer->extent, bulk_row_count(events->intervals),
                                    bulk_row_count(events->signposts)};
    const size_t open_intervals = events->open_intervals.count;
    const size_t open_signposts = events->open_signposts.count;

    writer->is_adding_tips = true;
    if (preview->hooks.add_unfinished)
        preview->hooks.add_unfinished(preview->hooks.context);
    writer->extent.end_ns = preview->now_ns = MAX(preview->now_ns, writer->extent.end_ns);
    events_close_open(writer, preview->now_ns);
    writer->is_adding_tips = false;

    events->open_intervals.count = open_intervals;
    events->open_signposts.count = open_signposts;
    return settled;
}

/* Their rows are deleted by publish(). */
static void take_back_tips(struct writer *writer, const struct settled *settled)
{
    bulk_rewind(writer->events.intervals, settled->interval_count);
    bulk_rewind(writer->events.signposts, settled->signpost_count);
    writer->extent = settled->extent;
    ARRAY_EACH (struct owner, owner, &writer->owners)
        owner->has_tips = false;
    for (lane_id id = ROOT_LANE; id < writer->preview->lanes.count; id++) {
        struct figures *tips = &writer->preview->lanes.items[id].tips;
        writer->lanes.items[id].event_count -= tips->event_count;
        writer->lanes.items[id].busy -= tips->busy;
        *tips = (struct figures){0};
    }
}

/* ---- Arranging ---- */

static bool has_new_lanes(const struct preview *preview)
{
    ARRAY_EACH (const struct previewed_lane, lane, &preview->lanes)
        if (!lane->is_in_tree && lane->growing && lane->growing->fresh.count)
            return true;
    return false;
}

static void swap_figures(struct writer *writer, lane_id count)
{
    for (lane_id id = ROOT_LANE; id < count; id++) {
        struct lane *lane = &writer->lanes.items[id];
        struct figures *other = &previewed(writer, id)->ranked;
        const struct figures own = {lane->event_count, lane->busy};
        lane->event_count = other->event_count;
        lane->busy = other->busy;
        *other = own;
    }
}

static void arrange(struct writer *writer, bool ranks_anew)
{
    const lane_id count = (lane_id)writer->lanes.count;
    for (lane_id id = ROOT_LANE; id < count; id++) {
        struct lane *lane = &writer->lanes.items[id];
        if (lane->first_child)
            lane->event_count = lane->busy = 0; /* it may be about to lose its children */
        struct figures *ranked = &previewed(writer, id)->ranked;
        if (ranks_anew || !ranked->event_count || !lane->event_count)
            *ranked = (struct figures){lane->event_count, lane->busy};
    }
    swap_figures(writer, count);
    lanes_arrange(writer);
    swap_figures(writer, count);
    ARRAY_EACH (struct previewed_lane, lane, &writer->preview->lanes)
        lane->is_in_tree = false;
}

static void arrange_if_due(struct writer *writer)
{
    struct preview *preview = writer->preview;
    const int64_t now_ns = monotonic_ns();
    const bool ranks_anew = now_ns >= preview->next_ranking_ns;
    if (ranks_anew || now_ns >= preview->next_arranging_ns || has_new_lanes(preview)) {
        arrange(writer, ranks_anew);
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

/* ---- Summarizing: as index.c does, but for what is fresh ---- */

static void add_leaf_tracks(struct writer *writer, const struct lane *lane, struct merge *merge)
{
    EACH_CHILD (child, writer->lanes.items, lane->id)
        add_leaf_tracks(writer, &writer->lanes.items[child], merge);
    if (!lane->first_child)
        merge_add_tracks(merge, (struct tracks){&writer->db, lane->id, lane->track_count},
                         ALL_TIME);
}

/* A second subsystem gives signposts a new heading, and keys that walk it must find them all. */
static void fill_in_the_past(struct writer *writer, const struct lane *group)
{
    struct growing *growing = previewed(writer, group->id)->growing;
    struct merge past = {0};
    add_leaf_tracks(writer, group, &past);
    for (const struct mark *mark; (mark = merge_next(&past));)
        growing_add_earlier(growing, mark);
    merge_clear(&past);
}

static void gather(struct writer *writer, const struct lane *group, struct marks *fresh)
{
    const struct lane *lanes = writer->lanes.items;
    EACH_CHILD (child, lanes, group->id) {
        if (!lane_feeds(lanes, &lanes[child], group))
            continue;
        const struct marks *drawn = &previewed(writer, lanes[child].drawn_from)->growing->fresh;
        ARRAY_EACH (const struct mark, mark, drawn)
            if (group->kind != LANE_LOAD || state_uses_cpu(mark->state))
                ARRAY_PUSH(fresh, *mark);
    }
}

static void grow(struct writer *writer, lane_id id)
{
    const struct preview *preview = writer->preview;
    struct lane *lane = &writer->lanes.items[id];
    struct growing *growing = previewed(writer, id)->growing;
    previewed(writer, id)->is_in_tree = true;
    if (lane->kind == LANE_SIGNPOSTS && lane->first_child && !growing->rows.count)
        fill_in_the_past(writer, lane);
    EACH_CHILD (child, writer->lanes.items, id)
        grow(writer, child);

    gather(writer, lane, &growing->fresh);
    if (lane->kind == LANE_LOAD)
        growing_count_load(growing, lane, preview->now_ns, preview->sample_ns);
    else if (lane->kind == LANE_COUNTER)
        growing_hold_levels(growing, lane, preview->now_ns);
    else
        growing_pack(growing, lane);
    if (!lane->drawn_from)
        lane->drawn_from = lane_stand_in(writer->lanes.items, lane);
}

/* Returns the id of the last chunk that is no tip. */
static int64_t summarize(struct writer *writer)
{
    const int64_t bytes_before = db_size_bytes(&writer->db);
    grow(writer, ROOT_LANE);
    const int64_t last_chunk = db_number(&writer->db, "SELECT max(id) FROM ls_chunk");
    ARRAY_EACH (struct previewed_lane, lane, &writer->preview->lanes)
        if (lane->growing)
            growing_store_tips(lane->growing);
    writer->preview->index_bytes += db_size_bytes(&writer->db) - bytes_before;
    return last_chunk;
}

/* ---- The whole ---- */

static void publish(void *context)
{
    struct publication *publication = context;
    const struct settled *settled = &publication->settled;
    struct db *db = publication->db;
    db_commit(db);
    if (++publication->count % PREVIEWS_PER_CHECKPOINT == 0) {
        const int64_t log_bytes = db_empty_log(db);
        publication->log_bytes = MAX(publication->log_bytes, log_bytes);
    }
    db_script(db, "BEGIN");
    if (db_ok(db))
        publication->on_shown(publication->context);
    DB_RUN(db, "DELETE FROM ls_chunk WHERE id > ?", int_value(settled->last_chunk));
    DB_RUN(db, "DELETE FROM ls_interval WHERE id > ?", int_value(settled->interval_count));
    DB_RUN(db, "DELETE FROM ls_signpost WHERE id > ?", int_value(settled->signpost_count));
}

bool writer_preview(struct writer *writer, struct preview_report *report,
                    void (*on_shown)(void *context), void *context)
{
    struct preview *preview = writer->preview;
    if (!preview)
        return false;
    if (preview->hooks.catch_up)
        preview->hooks.catch_up(preview->hooks.context);
    struct settled settled = add_tips(writer);
    if (!preview->lanes.count) {
        writer->extent = settled.extent;
        return false;
    }
    stacks_flush(writer);
    if (!preview->began_ns) {
        preview->began_ns = monotonic_ns();
        bulk_sync(writer->bulk);
        db_share(&writer->db);
    }
    arrange_if_due(writer);
    bulk_sync(writer->bulk);
    settled.last_chunk = summarize(writer);

    /* The final summaries are about as large as these, and pass through the log in one piece. */
    struct publication *publication = &preview->publication;
    *report =
        (struct preview_report){preview->event_count, preview->hooks.held_back_ns,
                                db_size_bytes(&writer->db) + db_size_bytes(&writer->spool.db) +
                                    MAX(publication->log_bytes, preview->index_bytes)};
    writer_store_outline(writer, writer_extent(writer, 0));
    *publication = (struct publication){
        &writer->db, settled, on_shown, context, publication->count, publication->log_bytes};
    bulk_run(writer->bulk, publish, publication);
    take_back_tips(writer, &settled);
    return true;
}

void preview_discard(struct writer *writer)
{
    if (!writer->preview)
        return;
    bulk_sync(writer->bulk);
    preview_free(writer->preview);
    writer->preview = NULL;
    db_script(&writer->db, "DELETE FROM ls_chunk; DELETE FROM ls_page");
    ARRAY_EACH (struct lane, lane, &writer->lanes) {
        lane->drawn_from = 0;
        lane->track_count = 0;
        lane->mark_count = 0;
        lane->low = lane->high = 0;
    }
}

void preview_free(struct preview *preview)
{
    if (!preview)
        return;
    ARRAY_EACH (struct previewed_lane, lane, &preview->lanes)
        growing_free(lane->growing);
    ARRAY_CLEAR(&preview->lanes);
    free(preview);
}

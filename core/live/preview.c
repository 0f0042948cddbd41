#include "core/live/preview.h"

#include "core/base/arith.h"
#include "core/live/publication.h"
#include "core/write/internal.h"

/* Lanes are ranked by figures that are renewed ever more seldom, or they would never stand still.
 * New names show sooner. */
#define FIRST_RANKING_NS (200 * NS_PER_MS)
#define LONGEST_RANKING_NS (10 * NS_PER_S)
#define ARRANGING_NS NS_PER_S

/* Nearly every thread of a machine waits in some call, and its state says which. */
#define FEW_THREADS 500

struct figures {
    int64_t event_count, busy;
};

struct previewed_lane {
    struct figures tips;   /* the part of the lane's figures that is to be taken back */
    struct figures ranked; /* what it is ranked by */
    bool is_in_tree;       /* as of the last arranging */
};

/* What there was before the tips. */
struct settled {
    struct range extent;
    uint32_t interval_count, signpost_count;
};

struct preview {
    struct stream_hooks hooks;
    ARRAY(struct previewed_lane) lanes; /* by id */
    int64_t now_ns;                     /* where the trace ends so far */
    int64_t sample_ns;
    int64_t event_count;

    /* Of all lanes, since an array for each would keep missing the cache of two cores. */
    struct marks fresh;
    bool has_new_lanes; /* some of those marks' lanes are not in the tree */

    int64_t began_ns, next_ranking_ns, next_arranging_ns; /* on the machine's clock */

    struct publication publication;
};

void writer_set_stream_hooks(struct writer *writer, struct stream_hooks hooks)
{
    if (!writer->options.relay)
        return;
    if (!writer->preview) {
        writer->preview = xcalloc(1, sizeof *writer->preview);
        writer->preview->publication.db = &writer->db;
        writer->preview->publication.relay = writer->options.relay;
    }
    writer->preview->hooks = hooks;
}

void writer_ask_to_reread(struct writer *writer, int64_t late_count)
{
    writer->rereading = (struct rereading){true, writer->rereading.late_count + late_count};
}

struct rereading writer_rereading(const struct writer *writer)
{
    return writer->rereading;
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
    return &preview->lanes.items[id];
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
    if (writer->lanes.items[mark->lane].role != ROLE_HIDDEN) {
        struct marks *fresh = &writer->preview->fresh;
        ARRAY_PUSH(fresh, *mark);
        ARRAY_PREFETCH_END(fresh);
        fresh->items[fresh->count - 1].is_tip = writer->is_adding_tips;
        writer->preview->has_new_lanes |= !lane->is_in_tree;
    }
    if (writer->is_adding_tips)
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

/* Their rows are deleted by the publication. */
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
    for (lane_id id = ROOT_LANE; id < count; id++)
        previewed(writer, id)->is_in_tree = writer->lanes.items[id].parent != 0;
}

static void arrange_if_due(struct writer *writer)
{
    struct preview *preview = writer->preview;
    const int64_t now_ns = monotonic_ns();
    const bool ranks_anew = now_ns >= preview->next_ranking_ns;
    if (ranks_anew || now_ns >= preview->next_arranging_ns || preview->has_new_lanes) {
        arrange(writer, ranks_anew);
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

static void hand_over(struct writer *writer, const struct settled *settled)
{
    struct preview *preview = writer->preview;
    struct publication *publication = &preview->publication;
    ARRAY_EACH (const struct lane, lane, &writer->lanes)
        publication_copy_lane(publication, lane);
    const struct marks emptied = publication->fresh;
    publication->fresh = preview->fresh;
    preview->fresh = emptied;
    publication->now_ns = preview->now_ns;
    publication->sample_ns = preview->sample_ns;
    publication->interval_count = settled->interval_count;
    publication->signpost_count = settled->signpost_count;
    publication->is_pending = true;
    bulk_run(writer->bulk, publication_run, publication);
}

bool writer_is_previewing(const struct writer *writer)
{
    return writer->preview && writer->preview->publication.is_pending;
}

bool writer_preview(struct writer *writer, struct preview_report *report,
                    void (*on_shown)(void *context), void *context)
{
    struct preview *preview = writer->preview;
    if (!preview)
        return false;
    if (writer_is_previewing(writer))
        bulk_sync(writer->bulk);
    if (preview->hooks.catch_up)
        preview->hooks.catch_up(preview->hooks.context);
    const struct settled settled = add_tips(writer);
    if (!preview->lanes.count) {
        writer->extent = settled.extent;
        return false;
    }
    if (!preview->began_ns)
        preview->began_ns = monotonic_ns();
    *report =
        (struct preview_report){preview->event_count, preview->hooks.held_back_ns,
                                preview->publication.disk_bytes + db_size_bytes(&writer->sort.db)};
    stacks_flush(writer);
    arrange_if_due(writer);
    writer_store_outline(writer, writer_extent(writer, 0));
    preview->publication.on_shown = on_shown;
    preview->publication.context = context;
    hand_over(writer, &settled);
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
}

void preview_free(struct preview *preview)
{
    if (!preview)
        return;
    ARRAY_CLEAR(&preview->fresh);
    ARRAY_CLEAR(&preview->lanes);
    publication_clear(&preview->publication);
    free(preview);
}

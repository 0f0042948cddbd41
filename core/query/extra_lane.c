#include "core/query/extra_lane.h"

#include "core/index/packer.h"
#include "core/index/summarizer.h"

/* The sort holds just this lane, under an id of its own. */
#define SORTED_LANE 1

void extra_lane_begin(struct extra_lane *extra, struct trace *trace)
{
    *extra = (struct extra_lane){.trace = trace};
    mark_sort_init(&extra->sort, MARK_SORT_DEFAULT_LIMIT);
    if (!trace->scratch.handle && db_open(&trace->scratch, NULL, DB_SCRATCH))
        track_create_tables(&trace->scratch);
}

void extra_lane_add(struct extra_lane *extra, const struct mark *mark)
{
    if (mark->start_ns < 0 || mark->start_ns > TIME_LIMIT_NS || mark->duration_ns < 0 ||
        mark->duration_ns > TIME_LIMIT_NS - mark->start_ns)
        return;
    mark_sort_add(&extra->sort, SORTED_LANE, mark);
    extra->mark_count++;
}

lane_id extra_lane_finish(struct extra_lane *extra, enum lane_kind kind, const char *title,
                          struct progress progress)
{
    struct trace *trace = extra->trace;
    trace_spare_lanes(trace);
    struct lane lane = {.id = trace_lane_limit(trace),
                        .parent = ROOT_LANE,
                        .kind = kind,
                        .role = ROLE_PLAIN,
                        .unit = kind == LANE_COUNTER ? UNIT_BYTES : UNIT_COUNT,
                        .event_count = extra->mark_count,
                        .next_sibling = trace_lane(trace, ROOT_LANE)->first_child};
    struct merge marks = {0};
    mark_sort_read(&extra->sort, SORTED_LANE, &marks);
    struct packer packer = {&trace->scratch, lane.id, packing_for(lane.kind)};
    struct summarizer summarizer;
    summarizer_init(&summarizer, &trace->scratch);
    const bool is_done =
        packer_pack_all(&packer, &marks, trace->extent.end_ns - 1, &lane, &progress);
    merge_clear(&marks);
    summarizer_finish(&summarizer);
    if (mark_sort_failure(&extra->sort))
        error_set(&trace->scratch.error, "%s", mark_sort_failure(&extra->sort));
    extra_lane_discard(extra);
    if (!is_done || !lane.drawn_from) {
        track_drop_lane(&trace->scratch, lane.id);
        return 0;
    }
    lane_table_add(trace->lanes, lane, title);
    lane_table_get(trace->lanes, ROOT_LANE)->first_child = lane.id;
    return lane.id;
}

void extra_lane_discard(struct extra_lane *extra)
{
    mark_sort_clear(&extra->sort);
}

void extra_lane_remove(struct trace *trace, lane_id id)
{
    if (id < trace->stored_lane_limit || !trace_lane(trace, id)->parent)
        return;
    struct lane *lane = lane_table_get(trace->lanes, id);
    lane_id *link = &lane_table_get(trace->lanes, ROOT_LANE)->first_child;
    while (*link != id)
        link = &lane_table_get(trace->lanes, *link)->next_sibling;
    *link = lane->next_sibling;
    lane->parent = lane->next_sibling = lane->drawn_from = 0;
    track_drop_lane(&trace->scratch, id);
}

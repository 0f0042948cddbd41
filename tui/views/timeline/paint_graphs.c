/* Lanes that are drawn as heights: CPU load, counters, and how dense events are. */
#include "tui/views/timeline/internal.h"

#include <math.h>

const struct tally *painter_read(const struct painter *painter, lane_id lane, int row,
                                 bool and_rest)
{
    struct timeline *timeline = painter->timeline;
    const struct tracks tracks = trace_tracks(painter->trace, lane);
    timeline->tallies.count = 0;
    ARRAY_RESIZE(&timeline->tallies, (size_t)painter->cells.count);
    if (and_rest)
        pyramid_read_rows(tracks, row, painter->cells, timeline->tallies.items);
    else
        pyramid_read(tracks, row, painter->cells, timeline->tallies.items);
    return timeline->tallies.items;
}

/* Anything at all gets one eighth, so that nothing vanishes. The last eighth is never used, which
 * keeps a full lane apart from the one above. */
int eighths_of(double share, int rows)
{
    return share > 0 ? (int)fmax(1, round(fmin(share, 1) * (8 * rows - 1))) : 0;
}

static void paint_column(struct area graph, int x, int eighths, enum style style)
{
    for (int y = graph.height - 1; y >= 0 && eighths > 0; y--, eighths -= 8)
        area_put(graph, x, y, block_glyph(eighths), style);
}

void paint_load(const struct painter *painter, lane_id lane, struct area graph)
{
    const struct tally *tallies = painter_read(painter, lane, 0, false);
    const double cpus = fmax(trace_drawn_lane(painter->trace, lane)->high, 1);
    for (int x = 0; x < painter->cells.count; x++) {
        const double load = (double)tally_cpu(&tallies[x]) / (double)painter->cells.cell_ns;
        paint_column(graph, x, eighths_of(load / cpus, graph.height), STYLE_LOAD);
    }
}

/* Counts run from one to thousands in one view, so the scale is logarithmic. */
void paint_density(const struct painter *painter, lane_id lane, struct area graph)
{
    const struct tally *tallies = painter_read(painter, lane, 0, true);
    const enum lane_kind kind = trace_drawn_lane(painter->trace, lane)->kind;
    int64_t most = 8;
    for (int x = 0; x < painter->cells.count; x++)
        most = MAX(most, tallies[x].starts);
    for (int x = 0; x < painter->cells.count; x++) {
        const struct tally *tally = &tallies[x];
        const enum style style = kind == LANE_MATCHES ? STYLE_WARNING
                                 : tally->top.tint != TINT_AUTO
                                     ? (enum style)(STYLE_HUE + hue_for(tally->top.tint, 0))
                                     : STYLE_DIM;
        const double share = log1p((double)tally->starts) / log1p((double)most);
        if (tally->is_occupied)
            paint_column(graph, x, MAX(eighths_of(share, graph.height), 1), style);
    }
}

/* An open group says only where there is something, since its children follow and say what. */
static void paint_presence(const struct painter *painter, lane_id lane, struct area graph)
{
    const struct tally *tallies = painter_read(painter, lane, 0, true);
    for (int x = 0; x < painter->cells.count; x++)
        if (tallies[x].is_occupied)
            area_put(graph, x, 0, U'·', STYLE_DIM);
}

struct scale {
    double low, high;
};

static double share_of(double level, struct scale scale)
{
    return scale.high > scale.low ? (level - scale.low) / (scale.high - scale.low) : 0;
}

/* The three lanes of live bytes share the scale of their sum, so that they can be compared. */
static struct scale scale_of(const struct painter *painter, lane_id id, const struct tally *tallies)
{
    const struct trace *trace = painter->trace;
    const struct lane *lane = trace_drawn_lane(trace, id);
    if (painter->timeline->settings.items[id].scales_to_view) {
        struct scale visible = {INFINITY, -INFINITY};
        for (int x = 0; x < painter->cells.count; x++)
            if (tallies[x].is_occupied)
                visible = (struct scale){fmin(visible.low, tallies[x].low),
                                         fmax(visible.high, tallies[x].top.level)};
        if (visible.low < visible.high)
            return visible;
    }
    const lane_id total = trace_child_with_role(trace, lane->parent, ROLE_MEMORY_TOTAL);
    const struct lane *largest =
        total && lane->role != ROLE_PLAIN ? trace_lane(trace, total) : lane;
    /* Percentages share a scale too, or an idle process would look as busy as any other. */
    return (struct scale){fmin(largest->low, 0),
                          fmax(largest->high, lane->unit == UNIT_PERCENT ? 100 : 0)};
}

/* A cell has two colours, and one in which both parts end would need a third for what is above. It
 * gives up whichever is less, that or its heap. Both amounts are in eighths, from the cell's foot.
 */
static void paint_stacked_cell(struct area graph, int x, int y, int heap, int total)
{
    const bool is_plain = graph.grid->palette == PALETTE_NONE;
    if (heap >= total || (is_plain && 2 * heap > total))
        area_put(graph, x, y, block_glyph(total), STYLE_HEAP);
    else if (is_plain)
        area_put(graph, x, y, total > 4 ? U'▒' : U'░', STYLE_VM);
    else if (heap > 8 - total)
        area_put(graph, x, y, block_glyph(heap), STYLE_HEAP_UNDER_VM);
    else
        area_put(graph, x, y, block_glyph(total), STYLE_VM);
}

/* The heap, with the rest of the sum above it. The sum's tallies are in the scratch. */
static void paint_stacked(const struct painter *painter, lane_id heap_lane, struct scale scale,
                          struct area graph)
{
    int *totals = xcalloc((size_t)painter->cells.count, sizeof *totals);
    const struct tally *tallies = painter->timeline->tallies.items;
    for (int x = 0; x < painter->cells.count; x++)
        totals[x] = tallies[x].is_occupied
                        ? eighths_of(share_of(tallies[x].top.level, scale), graph.height)
                        : 0;
    tallies = painter_read(painter, heap_lane, 0, false);
    for (int x = 0; x < painter->cells.count; x++) {
        int heap = eighths_of(share_of(tallies[x].top.level, scale), graph.height);
        for (int y = graph.height - 1, total = totals[x]; y >= 0 && total > 0;
             y--, total -= 8, heap -= 8)
            paint_stacked_cell(graph, x, y, CLAMP(heap, 0, 8), MIN(total, 8));
    }
    free(totals);
}

/* Each tick gives the level at the middle of its row, and the last the bottom of the scale. */
static void paint_axis(struct scale scale, enum unit unit, struct area gutter)
{
    const int rows = gutter.height;
    for (int y = rows - 1; y > 0; y -= 2) {
        const bool is_last = y == rows - 1;
        const double share = is_last ? 0 : (rows - y - 0.5) / rows;
        const struct label level =
            format_quantity(scale.low + (scale.high - scale.low) * share, unit);
        area_text_right(gutter, y,
                        text_of(label_printf("%s %s", level.text, is_last ? "┘" : "┤").text),
                        STYLE_DIM);
    }
}

void paint_counter(const struct painter *painter, lane_id id, struct area graph, struct area gutter)
{
    const struct trace *trace = painter->trace;
    const struct lane *lane = trace_drawn_lane(trace, id);
    const struct tally *tallies = painter_read(painter, id, 0, false);
    const struct scale scale = scale_of(painter, id, tallies);
    const lane_id heap = lane->role == ROLE_MEMORY_TOTAL && graph.height > 1
                             ? trace_child_with_role(trace, lane->parent, ROLE_MEMORY_HEAP)
                             : 0;
    const enum style style = lane->role == ROLE_MEMORY_HEAP         ? STYLE_HEAP
                             : lane->role == ROLE_MEMORY_VM || heap ? STYLE_VM
                                                                    : STYLE_COUNTER;
    for (int x = 0; x < painter->cells.count; x++) {
        const int eighths = eighths_of(share_of(tallies[x].top.level, scale), graph.height);
        if (tallies[x].is_occupied && eighths)
            paint_column(graph, x, eighths, style);
        else if (tallies[x].is_occupied) /* measured, and at the bottom of the scale */
            area_put(graph, x, graph.height - 1, '_', STYLE_DIM);
    }
    if (heap)
        paint_stacked(painter, heap, scale, graph);
    paint_axis(scale, lane->unit, gutter);
}

int64_t paint_lane(const struct painter *painter, const struct lane_line *line, struct area graph,
                   struct area gutter)
{
    const struct trace *trace = painter->trace;
    const struct lane *lane = trace_lane(trace, line->lane);
    const enum lane_kind kind = trace_drawn_lane(trace, lane->id)->kind;
    if (lane->kind == LANE_THREAD)
        return paint_thread(painter, lane->id, graph, gutter);
    if (kind == LANE_STATES && !line->is_open) /* a process, none of whose threads ran */
        paint_thread(painter, trace_drawn_lane(trace, lane->id)->parent, area_row(graph, 0),
                     gutter);
    else if (lane->id == painter->timeline->path)
        paint_path(painter, lane->id, graph);
    else if (kind == LANE_LOAD)
        paint_load(painter, lane->id, graph);
    else if (kind == LANE_COUNTER && line->is_open)
        return 0; /* the counter that it would borrow is on the next line */
    else if (is_drawer(trace, lane) || (line->is_open && kind != LANE_LOGS))
        paint_presence(painter, lane->id, graph);
    else if (kind == LANE_COUNTER)
        paint_counter(painter, lane->id, graph, gutter);
    else if (kind == LANE_MATCHES || line->is_open)
        paint_density(painter, lane->id, graph);
    else
        return paint_spans(painter, lane->id, graph);
    return 0;
}

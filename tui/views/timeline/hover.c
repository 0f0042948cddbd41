/* What each lane holds at the cursor: the lane in focus first and in full, then a line for each of
 * the others on screen. */
#include "tui/views/timeline/hover.h"

#include "core/query/overview.h"

struct buffer *hover_next_part(struct hover *hover, const char *label, enum style style)
{
    struct sheet *sheet = hover->sheet;
    const char *lane_label = hover->label;
    hover->label = NULL;
    if (lane_label)
        return sheet_add(sheet, lane_label, hover->depth == ONE_LINE ? STYLE_DIM : STYLE_BOLD,
                         STYLE_PLAIN);
    if (hover->depth != ONE_LINE)
        return sheet_add(sheet, label_printf("  %s", label).text, STYLE_DIM, style);
    struct buffer *text = &sheet->lines.items[sheet->lines.count - 1].text;
    buffer_add_string(text, "   ");
    return text;
}

static void write_counter(struct hover *hover, const struct lane *lane, bool is_borrowed)
{
    struct trace *trace = hover->trace;
    const struct tally tally = tally_at_cursor(hover->app, lane->id, 0);
    if (!tally.is_occupied)
        return;
    struct buffer *text = hover_next_part(hover, "", STYLE_PLAIN);
    const lane_id heap = trace_child_with_role(trace, lane->parent, ROLE_MEMORY_HEAP);
    const lane_id total = trace_child_with_role(trace, lane->parent, ROLE_MEMORY_TOTAL);
    const bool is_live_bytes = lane->role >= ROLE_MEMORY_TOTAL && lane->role <= ROLE_MEMORY_VM;
    if (is_live_bytes && heap && total) {
        /* All three at the instant of the sum's peak, so that they add up. */
        struct mark sum = tally_at_cursor(hover->app, total, 0).top, part = {0};
        mark_covering(trace_tracks(trace, heap),
                      MAX(sum.start_ns, cursor_cell(hover->app).start_ns), &part);
        buffer_printf(text, "%s = heap %s + anonymous VM %s", format_bytes(sum.level).text,
                      format_bytes(part.level).text, format_bytes(sum.level - part.level).text);
        const struct text level =
            hover->depth == ONE_LINE ? NO_TEXT : text_of(overview_property(trace, "Allocations"));
        if (level.length)
            buffer_add(hover_next_part(hover, "recorded", STYLE_DIM), level);
        return;
    }
    if (is_borrowed)
        buffer_printf(text, "%s ", lane->title);
    if (tally.low < tally.top.level)
        buffer_printf(text, "%s to ", format_quantity(tally.low, lane->unit).text);
    buffer_add_string(text, format_quantity(tally.top.level, lane->unit).text);
    if (hover->depth != ONE_LINE)
        buffer_printf(hover_next_part(hover, "whole run", STYLE_DIM), "%s to %s  (%s)",
                      format_quantity(lane->low, lane->unit).text,
                      format_quantity(lane->high, lane->unit).text,
                      lane->name ? trace_string(trace, lane->name) : lane->title);
}

static void write_load(struct hover *hover, lane_id lane)
{
    const struct tally tally = tally_at_cursor(hover->app, lane, 0);
    const double load = (double)tally_cpu(&tally) / (double)hover->app->place.viewport.cell_ns;
    if (load > 0)
        buffer_printf(hover_next_part(hover, "", STYLE_PLAIN), "%s%.0f%% of one CPU",
                      trace_lane(hover->trace, lane)->unit == UNIT_NS ? "" : "about ", 100 * load);
}

static void write_matches(struct hover *hover, lane_id lane)
{
    const struct tally tally = tally_at_cursor(hover->app, lane, -1);
    const struct lane *origin = trace_lane(hover->trace, tally.top.lane);
    if (!tally.is_occupied)
        return;
    if (!is_kind_of_samples(origin->kind)) {
        hover_event(hover, &tally.top, tally.starts - 1, false);
        return;
    }
    buffer_printf(hover_next_part(hover, "", STYLE_PLAIN), "%s on %s",
                  format_counted(tally.starts, "sample").text,
                  trace_lane(hover->trace, origin->parent)->title);
    hover_stack(hover, tally.top.label);
}

static int innermost_row(struct app *app, lane_id lane)
{
    int row = trace_tracks(app_trace(app), lane).count - 1;
    while (row > 0 && !tally_at_cursor(app, lane, row).is_occupied)
        row--;
    return row;
}

static void write_lane(struct app *app, struct sheet *sheet, lane_id id, enum depth depth)
{
    const struct timeline *timeline = timeline_of(app);
    const struct lane *lane = trace_lane(app_trace(app), id);
    const struct lane *drawn = trace_drawn_lane(app_trace(app), id);
    struct hover hover = {app, app_trace(app), sheet, depth, lane->title};
    if (is_thread_of_slices(app_trace(app), id) && !drawn->next_sibling)
        hover_events(&hover, id,
                     id == timeline->hovered_lane ? timeline->hovered_row : innermost_row(app, id));
    else if (lane->kind == LANE_THREAD)
        hover_thread(&hover, id);
    else if (drawn->kind == LANE_LOAD)
        write_load(&hover, id);
    else if (drawn->kind == LANE_COUNTER)
        write_counter(&hover, drawn, drawn != lane);
    else if (drawn->kind == LANE_MATCHES)
        write_matches(&hover, id);
    else
        hover_events(&hover, id, id == timeline->hovered_lane ? timeline->hovered_row : -1);
    if (hover.label && depth != ONE_LINE)
        buffer_add_string(sheet_add(sheet, lane->title, STYLE_BOLD, STYLE_DIM), "nothing here");
}

/* A line that would only repeat what another says. */
static bool is_redundant(const struct trace *trace, const struct lane_line *line)
{
    const struct lane *lane = trace_lane(trace, line->lane);
    const bool is_part_of_sum = (lane->role == ROLE_MEMORY_HEAP || lane->role == ROLE_MEMORY_VM) &&
                                trace_child_with_role(trace, lane->parent, ROLE_MEMORY_TOTAL);
    return is_part_of_sum || line->is_open || is_drawer(trace, lane);
}

struct frame_choice hovered_frame(struct app *app)
{
    const struct timeline *timeline = timeline_of(app);
    struct sheet sheet = {0};
    if (timeline->lines.count)
        write_lane(app, &sheet, timeline->hovered_lane ? timeline->hovered_lane : app->place.lane,
                   SOME_LINES);
    const struct frame_choice choice = {.stack = sheet.stack};
    sheet_clear(&sheet);
    return choice;
}

void write_hover(struct app *app, struct sheet *sheet, bool is_in_full)
{
    const struct timeline *timeline = timeline_of(app);
    const lane_id focus = timeline->hovered_lane ? timeline->hovered_lane : app->place.lane;
    if (!timeline->lines.count)
        return;
    write_lane(app, sheet, focus, is_in_full ? ALL_LINES : SOME_LINES);
    ARRAY_EACH (const struct lane_line, line, &timeline->lines) {
        if (!is_in_full && sheet->lines.count >= (size_t)timeline->details.height)
            break;
        if (line->lane != focus && (line->area.height || is_in_full) &&
            !is_redundant(app_trace(app), line))
            write_lane(app, sheet, line->lane, ONE_LINE);
    }
}

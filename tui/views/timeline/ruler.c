/* The two rows above the lanes: the whole trace in small, and the times of what is shown. */
#include "tui/views/timeline/internal.h"

/* Labels longer than this keep only the digits that change. */
#define MAX_WHOLE_LABEL 10

void draw_overview(struct app *app, struct area row)
{
    struct timeline *timeline = timeline_of(app);
    const struct range extent = app_trace(app)->extent;
    const struct area gutter = area_part(row, 0, 0, timeline->gutter_width - 1, 1);
    const struct area strip = area_part(row, timeline->gutter_width, 0, row.width, 1);
    const struct painter painter = {app_trace(app), &app->document->frames, &app->place, timeline,
                                    viewport_fit(extent, strip.width, extent)};
    timeline->overview = strip;
    timeline->overview_cells = painter.cells;

    area_text(gutter, 1, 0, TEXT("Trace"), STYLE_DIM);
    area_text_right(gutter, 0, text_of(format_duration(range_length(extent) - 1).text), STYLE_DIM);
    const enum lane_kind kind = trace_drawn_lane(app_trace(app), ROOT_LANE)->kind;
    if (kind == LANE_LOAD)
        paint_load(&painter, ROOT_LANE, strip);
    else if (kind == LANE_COUNTER)
        paint_counter(&painter, ROOT_LANE, strip, gutter);
    else
        paint_density(&painter, ROOT_LANE, strip);
    area_restyle(strip, STYLE_DIM);
    if (viewport_shows_all(app->place.viewport, extent))
        return;

    const struct range shown = cells_range(app->place.viewport);
    const int first = viewport_column(painter.cells, shown.start_ns);
    const int last = viewport_column(painter.cells, shown.end_ns - 1);
    area_restyle(area_part(strip, first, 0, last - first + 1, 1), STYLE_ACCENT);
    area_put(row, timeline->gutter_width + first - 1, 0, '[', STYLE_ACCENT);
    area_put(strip, MIN(last + 1, strip.width - 1), 0, ']', STYLE_ACCENT);
}

static struct label tick_label(int64_t time_ns, int64_t tick_ns, bool is_first)
{
    if (tick_ns >= NS_PER_S)
        return label_printf("%s s", format_count(time_ns / NS_PER_S).text);
    const struct label whole = format_time(time_ns, tick_ns);
    const size_t length = strlen(whole.text) - strlen(" s");
    if (is_first)
        return whole;
    if (length <= MAX_WHOLE_LABEL)
        return label_printf("%.*s", (int)length, whole.text);
    return label_printf("…%.7s", whole.text + length - strlen("000 000"));
}

/* The part of the ruler that the range covers; empty if there is none. */
static struct area range_area(struct app *app, struct area ruler)
{
    const struct timeline *timeline = timeline_of(app);
    const struct range range =
        timeline->is_selecting ? range_being_selected(app) : app->place.range;
    const int first = viewport_column(app->place.viewport, range.start_ns);
    const int last = viewport_column(app->place.viewport, range.end_ns - 1);
    return area_part(ruler, first, 0, last - first + 1,
                     timeline->is_selecting || app->place.has_range);
}

void draw_ruler(struct app *app, struct area row)
{
    const struct timeline *timeline = timeline_of(app);
    const struct cells view = app->place.viewport;
    const struct range shown = cells_range(view);
    const struct area gutter = area_part(row, 0, 0, timeline->gutter_width - 1, 1);
    const struct area ruler = area_part(row, timeline->gutter_width, 0, row.width, 1);
    area_text(gutter, 1, 0, TEXT("Column"), STYLE_DIM);
    area_text_right(gutter, 0, text_of(format_duration(view.cell_ns).text), STYLE_DIM);

    area_fill(range_area(app, ruler), U'━', STYLE_ACCENT);
    const int64_t tick_ns = viewport_tick_ns(view, view.cell_ns < NS_PER_MS / 10  ? 14
                                                   : view.cell_ns < NS_PER_S / 10 ? 11
                                                                                  : 8);
    const int64_t end_ns = MIN(shown.end_ns, app_trace(app)->extent.end_ns);
    const int cursor_x = timeline->has_cursor ? viewport_column(view, app->place.cursor_ns) : -1;
    int free_x = 0;
    for (int64_t time_ns = (shown.start_ns + tick_ns - 1) / tick_ns * tick_ns; time_ns < end_ns;
         time_ns += tick_ns) {
        const int x = viewport_column(view, time_ns);
        const struct label label = tick_label(time_ns, tick_ns, !free_x);
        if (x < free_x)
            continue;
        area_put(ruler, x, 0, U'╷', STYLE_DIM);
        /* Half a label, with the cursor over the rest, would be a wrong time. */
        const int end_x = x + 1 + shown_width(text_of(label.text));
        if (end_x <= ruler.width && (cursor_x <= x || cursor_x >= end_x))
            free_x = area_text(ruler, x + 1, 0, text_of(label.text), STYLE_DIM) + 1;
    }
    area_restyle(range_area(app, ruler), STYLE_ACCENT);
    area_put(ruler, cursor_x, 0, U'▼', STYLE_CURSOR);
}

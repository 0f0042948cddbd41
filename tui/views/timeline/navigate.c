/* Moving the cursor, the viewport and the range. */
#include "tui/views/timeline/internal.h"

/* A zoomed-to range leaves a tenth of its length free on each side. */
#define MARGIN_DIVISOR 10

struct range cursor_cell(const struct app *app)
{
    const int64_t cell_ns = app->place.viewport.cell_ns;
    const int64_t start_ns = app->place.cursor_ns - app->place.cursor_ns % cell_ns;
    return (struct range){start_ns, start_ns + cell_ns};
}

struct tally tally_at_cursor(struct app *app, lane_id lane, int row)
{
    const struct range cell = cursor_cell(app);
    const struct cells cells = {cell.start_ns, range_length(cell), 1};
    struct tally tally = {0};
    if (row < 0)
        pyramid_read_rows(trace_tracks(app_trace(app), lane), 0, cells, &tally);
    else
        pyramid_read(trace_tracks(app_trace(app), lane), row, cells, &tally);
    return tally;
}

void move_cursor_to(struct app *app, int64_t time_ns)
{
    struct place *place = &app->place;
    const struct range extent = app_trace(app)->extent;
    place->cursor_ns = CLAMP(time_ns, extent.start_ns, extent.end_ns - 1);
    place->has_item = false;
    place->finding_number = 0;
    place->following = FOLLOWS_NOTHING;
    place->viewport =
        viewport_reveal(place->viewport, place->cursor_ns, place->viewport.count / 3, extent);
    timeline_of(app)->has_cursor = true;
    timeline_of(app)->is_cursor_exact = false;
    timeline_of(app)->hovered_lane = 0;
}

/* At the edge the view scrolls with the cursor, instead of jumping. */
void move_cursor(struct app *app, int columns)
{
    struct place *place = &app->place;
    const int column = viewport_column(place->viewport, place->cursor_ns) + columns;
    const int64_t time_ns =
        viewport_cell(place->viewport, column).start_ns + place->viewport.cell_ns / 2;
    if (column < 0 || column >= place->viewport.count)
        place->viewport = viewport_pan(place->viewport, columns, app_trace(app)->extent);
    move_cursor_to(app, time_ns);
}

/* The cursor keeps its column, unless it marks an event that is still in view. */
void pan(struct app *app, int eighths)
{
    struct place *place = &app->place;
    const struct cells before = place->viewport;
    place->following = FOLLOWS_NOTHING;
    place->viewport =
        viewport_pan(before, (int64_t)eighths * MAX(before.count / 8, 1), app_trace(app)->extent);
    const int column = viewport_column(place->viewport, place->cursor_ns);
    if (!place->has_item || column < 0 || column >= before.count)
        move_cursor_to(app, place->cursor_ns + place->viewport.start_ns - before.start_ns);
}

/* A cell is soon many screens wide, so aim at what is in it, or the user would zoom past that. */
static void aim_cursor(struct app *app)
{
    const struct timeline *timeline = timeline_of(app);
    const lane_id lane = timeline->hovered_lane ? timeline->hovered_lane : app->place.lane;
    const struct tally tally = tally_at_cursor(app, lane, -1);
    const struct range cell = cursor_cell(app);
    const struct range at_cursor = {app->place.cursor_ns, app->place.cursor_ns + 1};
    if (tally.is_occupied && !mark_touches(&tally.top, at_cursor) && tally.top.shape != MARK_LEVEL)
        app->place.cursor_ns =
            CLAMP(tally.top.start_ns + tally.top.duration_ns / 2, cell.start_ns, cell.end_ns - 1);
}

void zoom(struct app *app, int steps_in)
{
    struct place *place = &app->place;
    struct timeline *timeline = timeline_of(app);
    const struct range extent = app_trace(app)->extent;
    if (timeline->hovered_lane)
        place->following = FOLLOWS_NOTHING; /* it is about what the pointer is on */
    if (steps_in > 0 && !place->has_item && !timeline->is_cursor_exact && !place->following)
        aim_cursor(app);
    place->viewport = viewport_zoom(place->viewport, steps_in, place->cursor_ns, extent);
    timeline->has_cursor = true;
    if (place->following) {
        const bool is_widest = steps_in < 0 && viewport_shows_all(place->viewport, extent);
        place->following = is_widest ? FOLLOWS_ALL : FOLLOWS_NEWEST;
    }
    timeline_follow(app, FOLLOW_ON);
}

void zoom_to_all(struct app *app, int unused)
{
    (void)unused;
    const struct range extent = app_trace(app)->extent;
    if (!viewport_shows_all(app->place.viewport, extent))
        app_remember(app);
    app->place.viewport = viewport_fit(extent, app->place.viewport.count, extent);
    if (app->place.following)
        app->place.following = FOLLOWS_ALL;
}

static void fit(struct app *app, struct range range)
{
    struct place *place = &app->place;
    place->following = FOLLOWS_NOTHING;
    const int64_t margin_ns = range_length(range) / MARGIN_DIVISOR;
    place->viewport =
        viewport_fit((struct range){range.start_ns - margin_ns, range.end_ns + margin_ns},
                     place->viewport.count, app_trace(app)->extent);
    if (place->cursor_ns < range.start_ns || place->cursor_ns >= range.end_ns)
        move_cursor_to(app, range.start_ns);
    timeline_of(app)->has_cursor = true;
}

void take_range(struct app *app, struct range range, string_id name)
{
    struct place *place = &app->place;
    const struct range extent = app_trace(app)->extent;
    range.start_ns = CLAMP(range.start_ns, extent.start_ns, extent.end_ns - 1);
    range.end_ns = CLAMP(range.end_ns, range.start_ns + 1, extent.end_ns);
    place->has_range = true;
    place->range = range;
    place->range_name = name;
    timeline_of(app)->is_selecting = false;
    fit(app, range);
}

void zoom_to_range(struct app *app, int unused)
{
    if (timeline_of(app)->is_selecting)
        toggle_range(app, unused);
    if (!app->place.has_range) {
        app_say(app, STYLE_DIM, "There is no range: v selects one, and Enter takes an event's");
        return;
    }
    app_remember(app);
    fit(app, app->place.range);
}

struct range range_being_selected(struct app *app)
{
    const int64_t anchor_ns = timeline_of(app)->anchor_ns, cell_ns = app->place.viewport.cell_ns;
    const struct range cell = cursor_cell(app);
    const int64_t anchor_cell_ns = anchor_ns - anchor_ns % cell_ns;
    return (struct range){
        MAX(MIN(anchor_cell_ns, cell.start_ns), app_trace(app)->extent.start_ns),
        MIN(MAX(anchor_cell_ns + cell_ns, cell.end_ns), app_trace(app)->extent.end_ns)};
}

void toggle_range(struct app *app, int unused)
{
    (void)unused;
    struct timeline *timeline = timeline_of(app);
    struct place *place = &app->place;
    place->following = FOLLOWS_NOTHING;
    if (timeline->is_selecting) {
        app_remember(app);
        place->range = range_being_selected(app);
        place->has_range = true;
        place->range_name = 0;
    }
    timeline->is_selecting = !timeline->is_selecting;
    timeline->anchor_ns = place->cursor_ns;
    timeline->has_cursor = true;
}

static void switch_here(struct app *app)
{
    app_remember(app);
    app->place.view = VIEW_TIMELINE;
    app->place.finding_number = 0;
    timeline_of(app)->is_in_details = false;
    timeline_of(app)->walk_scope = 0;
}

void timeline_show_time(struct app *app, int64_t time_ns, lane_id lane)
{
    switch_here(app);
    move_cursor_to(app, time_ns);
    timeline_of(app)->is_cursor_exact = true;
    if (lane)
        layout_select(app, lane);
}

void timeline_show_range(struct app *app, struct range range)
{
    switch_here(app);
    take_range(app, range, 0);
}

void timeline_show_event(struct app *app, const struct mark *mark)
{
    switch_here(app);
    select_event(app, mark);
    if (mark->duration_ns)
        take_range_of(app, mark);
}

void timeline_select_lane(struct app *app, lane_id lane)
{
    if (lane)
        layout_select(app, lane);
}

void timeline_show_path(struct app *app, struct extra_lane *pieces, struct range range)
{
    struct timeline *timeline = timeline_of(app);
    extra_lane_remove(app_trace(app), timeline->path);
    if (!timeline_show_lane(app, pieces, true, LANE_MATCHES, "Critical path",
                            "No piece of this path was recorded"))
        return;
    timeline->path = timeline->matches;
    take_range(app, range, 0);
    app_say(app, STYLE_PLAIN, "Its pieces are lit in the threads' lanes; n steps, D removes it");
}

bool timeline_show_lane(struct app *app, struct extra_lane *extra, bool is_complete,
                        enum lane_kind kind, const char *title, const char *if_empty)
{
    struct timeline *timeline = timeline_of(app);
    if (!is_complete || !extra->mark_count) {
        extra_lane_discard(extra);
        app_say(app, STYLE_DIM, "%s", is_complete ? if_empty : "Cancelled");
        return false;
    }
    const lane_id lane = extra_lane_finish(extra, kind, title, app_progress(app));
    if (!lane)
        return false;
    switch_here(app);
    if (kind == LANE_MATCHES) {
        extra_lane_remove(app_trace(app), timeline->matches);
        timeline->matches = lane;
    }
    timeline->first_extra_lane = app_trace(app)->stored_lane_limit;
    lane_setting(app, lane)->is_pinned = true;
    layout_select(app, lane);
    return true;
}

/* The pointer hovers, clicks, drags a range and zooms. Each has a key that does the same. */
#include "tui/views/timeline/internal.h"

#define WHEEL_ROWS 3

static const struct lane_line *line_under(const struct timeline *timeline,
                                          const struct user_input *input)
{
    ARRAY_EACH (const struct lane_line, line, &timeline->lines)
        if (area_contains(line->area, input->x, input->y))
            return line;
    return NULL;
}

static void hover(struct app *app, const struct lane_line *line, const struct user_input *input)
{
    struct timeline *timeline = timeline_of(app);
    const struct cells view = app->place.viewport;
    const int column = CLAMP(input->x - timeline->graphs.x, 0, view.count - 1);
    const enum following following = app->place.following;
    if (!timeline->has_cursor || column != viewport_column(view, app->place.cursor_ns))
        move_cursor_to(app, viewport_cell(view, column).start_ns + view.cell_ns / 2);
    app->place.following = input->key == MOUSE_MOVE ? following : FOLLOWS_NOTHING;
    timeline->hovered_lane = line ? line->lane : 0;
    if (line)
        timeline->hovered_row = (input->y - line->area.y) /
                                rows_per_track(app_trace(app), line->lane, line->area.height);
}

static void click_lane(struct app *app, const struct lane_line *line, bool is_on_title)
{
    struct timeline *timeline = timeline_of(app);
    struct place *place = &app->place;
    const struct lane *lane = trace_lane(app_trace(app), line->lane);
    place->lane = lane->id;
    timeline->walk_scope = 0;
    if (is_on_title) {
        place->has_item = false;
        lane_setting(app, lane->id)->is_folded ^= lane_can_fold(lane);
        return;
    }
    const bool has_rows = lane->kind == LANE_SIGNPOSTS || lane->kind == LANE_INTERVALS ||
                          is_thread_of_slices(app_trace(app), lane->id);
    struct tally tally = tally_at_cursor(app, lane->id, has_rows ? timeline->hovered_row : -1);
    if (!tally.is_occupied)
        tally = tally_at_cursor(app, lane->id, -1);
    /* A second click on an event enters it. */
    const bool is_again = place->has_item && mark_is_same_event(&place->item, &tally.top);
    place->has_item =
        tally.is_occupied && trace_lane(app_trace(app), tally.top.lane)->kind != LANE_LOAD;
    place->item = tally.top;
    if (is_again)
        enter_event(app, 0);
}

static void jump_from_overview(struct app *app, int column)
{
    const struct timeline *timeline = timeline_of(app);
    const struct cells view = app->place.viewport;
    const int64_t time_ns = viewport_cell(timeline->overview_cells, column).start_ns;
    const int64_t columns = (time_ns - view.start_ns) / view.cell_ns - view.count / 2;
    app->place.viewport = viewport_pan(view, columns, app_trace(app)->extent);
    move_cursor_to(app, time_ns);
}

static void press(struct app *app, const struct lane_line *line, const struct user_input *input,
                  bool is_on_time)
{
    struct timeline *timeline = timeline_of(app);
    if (area_contains(timeline->details, input->x, input->y)) {
        timeline->is_in_details = !timeline->is_in_details;
        timeline->was_entered_by_mouse = true;
    }
    if (is_on_time)
        hover(app, line, input);
    else if (line)
        click_lane(app, line, true);
    timeline->is_pressed = is_on_time;
    timeline->is_selecting = false;
    timeline->pressed_ns = app->place.cursor_ns;
}

static void drag(struct app *app, const struct lane_line *line, const struct user_input *input)
{
    struct timeline *timeline = timeline_of(app);
    hover(app, line, input);
    timeline->is_selecting |= app->place.cursor_ns != timeline->pressed_ns;
    timeline->anchor_ns = timeline->pressed_ns;
}

static void turn_wheel(struct app *app, const struct user_input *input, bool is_on_time)
{
    struct timeline *timeline = timeline_of(app);
    const int step = input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_LEFT ? -1 : 1;
    if (input->key == MOUSE_WHEEL_LEFT || input->key == MOUSE_WHEEL_RIGHT) {
        pan(app, step);
    } else if (is_on_time) {
        hover(app, line_under(timeline, input), input);
        zoom(app, -step);
    } else if (area_contains(timeline->details, input->x, input->y)) {
        timeline->was_entered_by_mouse |= !timeline->is_in_details;
        timeline->is_in_details = true;
        timeline->sheet.scroll += step * WHEEL_ROWS;
    } else {
        change_lane(app, step);
    }
}

void timeline_mouse(struct app *app, const struct user_input *input)
{
    struct timeline *timeline = timeline_of(app);
    const struct lane_line *line = line_under(timeline, input);
    struct area with_ruler = timeline->graphs;
    with_ruler.y--;
    with_ruler.height++;
    const bool is_on_time = area_contains(with_ruler, input->x, input->y);
    const bool is_held = input->key == MOUSE_PRESS || input->key == MOUSE_DRAG;

    if (app->place.finding_number && input->key == MOUSE_MOVE)
        return;
    if (summary_is_shown(app) && area_contains(timeline->details, input->x, input->y)) {
        summary_mouse(app, input);
    } else if (is_held && !timeline->is_pressed &&
               area_contains(timeline->overview, input->x, input->y)) {
        jump_from_overview(app, input->x - timeline->overview.x);
    } else if (input->key == MOUSE_PRESS &&
               area_contains(timeline->bookmarks, input->x, input->y)) {
        click_bookmark(app, input->x - timeline->bookmarks.x);
    } else if (input->key == MOUSE_PRESS) {
        press(app, line, input, is_on_time);
    } else if (input->key == MOUSE_DRAG && timeline->is_pressed) {
        drag(app, line, input);
    } else if (input->key == MOUSE_RELEASE) {
        if (timeline->is_pressed && timeline->is_selecting)
            toggle_range(app, 0);
        else if (timeline->is_pressed && line)
            click_lane(app, line, false);
        timeline->is_pressed = false;
    } else if (input->key >= MOUSE_WHEEL_UP) {
        turn_wheel(app, input, is_on_time);
    } else if (is_on_time) {
        timeline->is_in_details &= !timeline->was_entered_by_mouse;
        if (!timeline->is_in_details)
            hover(app, line, input);
    }
}

/* Which lanes get a line, and how tall each is. */
#include "tui/views/timeline/internal.h"

#define PACKED_ROWS_AT_FIRST 3
#define SLICE_ROWS_AT_FIRST 8
#define MIN_STACK_ROWS 5
#define MAX_STACK_ROWS 32

struct lane_setting *lane_setting(struct app *app, lane_id id)
{
    struct timeline *timeline = timeline_of(app);
    const struct trace *trace = app_trace(app);
    if (timeline->settings.count < trace_lane_limit(trace))
        ARRAY_RESIZE(&timeline->settings, trace_lane_limit(trace));
    const struct lane *lane = trace_lane(trace, id);
    struct lane_setting *setting = &timeline->settings.items[lane->id];
    if (setting->started_folded != lane->starts_folded)
        setting->is_folded = setting->started_folded = lane->starts_folded;
    return setting;
}

bool lane_can_fold(const struct lane *lane)
{
    return lane->first_child && lane->kind != LANE_THREAD;
}

bool is_drawer(const struct trace *trace, const struct lane *lane)
{
    const bool holds_counters = trace_drawn_lane(trace, lane->id)->kind == LANE_COUNTER;
    return lane->role == ROLE_OTHER_TABLES || lane->role == ROLE_PLUMBING ||
           (lane->role == ROLE_OTHER_PROCESSES && holds_counters) ||
           (lane->kind == LANE_GROUP && lane->role == ROLE_PLAIN);
}

bool is_thread_of_slices(const struct trace *trace, lane_id lane)
{
    return trace_lane(trace, lane)->kind == LANE_THREAD &&
           trace_drawn_lane(trace, lane)->kind == LANE_INTERVALS;
}

static bool passes_filter(const struct timeline *timeline, const struct lane *lane)
{
    return text_contains(text_of(lane->title), buffer_text(&timeline->filter));
}

/* While filtering, a lane that does not match is kept only as the way to one that does. Returns
 * whether it added a line. */
static bool add_lines(struct app *app, lane_id id, int depth, bool is_filtered)
{
    struct timeline *timeline = timeline_of(app);
    const struct lane *lane = trace_lane(app_trace(app), id);
    if (lane->role == ROLE_HIDDEN)
        return false;
    is_filtered = is_filtered && !passes_filter(timeline, lane);
    const bool is_open = lane_can_fold(lane) && (is_filtered || !lane_setting(app, id)->is_folded);
    const size_t position = timeline->lines.count;
    /* A pinned lane has its line at the top, but its children stay here. */
    if (!lane_setting(app, id)->is_pinned)
        ARRAY_PUSH(&timeline->lines,
                   (struct lane_line){.lane = id, .depth = depth, .is_open = is_open});

    bool has_child = false;
    if (is_open)
        EACH_CHILD_LANE (child, app_trace(app), id)
            has_child |= add_lines(app, child, depth + 1, is_filtered);
    if (is_filtered && !has_child)
        timeline->lines.count = position;
    return timeline->lines.count > position;
}

/* The height that a line starts with, and the most that it can use well. */
static void natural_heights(const struct trace *trace, const struct lane_line *line, int *least,
                            int *most)
{
    const struct lane *lane = trace_lane(trace, line->lane);
    const struct lane *drawn = trace_drawn_lane(trace, line->lane);
    *least = *most = 1;
    if (drawn->kind == LANE_LOAD) {
        *most =
            lane->role == ROLE_MAIN_PROCESS || (lane->role == ROLE_CPUS && !line->is_open) ? 2 : 1;
    } else if (is_thread_of_slices(trace, lane->id)) {
        const bool is_first = trace_lane(trace, lane->parent)->first_child == lane->id;
        *least =
            CLAMP(drawn->track_count, 1, is_first ? SLICE_ROWS_AT_FIRST : PACKED_ROWS_AT_FIRST);
        *most = CLAMP(drawn->track_count, 1, MAX_STACK_ROWS);
    } else if (line->is_open || lane->kind == LANE_THREAD || is_drawer(trace, lane)) {
        return;
    } else if (drawn->kind == LANE_COUNTER) {
        *most = lane->role == ROLE_MEMORY_TOTAL ? 10 : lane->role == ROLE_PLAIN ? 2 : 4;
    } else if (drawn->kind == LANE_SIGNPOSTS || drawn->kind == LANE_INTERVALS) {
        const bool is_foremost = lane->role == ROLE_PLAIN && lane->kind == LANE_SIGNPOSTS;
        *least = is_foremost ? CLAMP(drawn->track_count, 1, PACKED_ROWS_AT_FIRST) : 1;
        *most = CLAMP(drawn->track_count, 1,
                      lane->kind == LANE_SIGNPOSTS ? 6
                      : lane->role == ROLE_STATUS  ? 1
                                                   : 2);
    }
}

/* Only a thread that did much of the work is worth a chart of its stacks. */
static bool deserves_stacks(struct app *app, const struct lane_line *line)
{
    const struct lane *lane = trace_lane(app_trace(app), line->lane);
    return lane->kind == LANE_THREAD &&
           trace_child_of_kind(app_trace(app), lane->id, LANE_SAMPLES) &&
           lane->busy > trace_lane(app_trace(app), lane->parent)->busy / 8 &&
           !lane_setting(app, lane->id)->height;
}

/* A chart of a row or two is only noise, so a thread gets enough or nothing. */
static int give_rows_to_stacks(struct app *app, int room)
{
    struct timeline *timeline = timeline_of(app);
    int chart_count = 0;
    ARRAY_EACH (const struct lane_line, line, &timeline->lines)
        chart_count += deserves_stacks(app, line);
    const int rows = CLAMP(room / MAX(chart_count, 1), MIN_STACK_ROWS, MAX_STACK_ROWS);
    ARRAY_EACH (struct lane_line, line, &timeline->lines) {
        if (room >= rows && deserves_stacks(app, line)) {
            line->height += rows;
            room -= rows;
        }
    }
    return room;
}

static int give_rows_to_calls(struct app *app, int room)
{
    ARRAY_EACH (struct lane_line, line, &timeline_of(app)->lines) {
        const struct lane *lane = trace_lane(app_trace(app), line->lane);
        if (lane->kind == LANE_THREAD && line->height == 1 &&
            !lane_setting(app, lane->id)->height &&
            trace_child_of_kind(app_trace(app), lane->id, LANE_INTERVALS) &&
            !is_thread_of_slices(app_trace(app), lane->id) && room-- > 0)
            line->height++;
    }
    return room;
}

/* No row stays empty while events lie under others. */
static void give_rows_to_spans(struct app *app, int room)
{
    for (int before = 0; room > 0 && room != before;) {
        before = room;
        ARRAY_EACH (struct lane_line, line, &timeline_of(app)->lines) {
            const struct lane *lane = trace_lane(app_trace(app), line->lane);
            const struct lane *drawn = trace_drawn_lane(app_trace(app), line->lane);
            const bool has_spans =
                (drawn->kind == LANE_INTERVALS || drawn->kind == LANE_SIGNPOSTS) &&
                !line->is_open && !is_drawer(app_trace(app), lane);
            if (has_spans && line->height < drawn->track_count &&
                !lane_setting(app, lane->id)->height && room-- > 0)
                line->height++;
        }
    }
}

/* Rows that are left over go round the lines, one at a time, to those that can use them. */
static void give_heights(struct app *app, int room)
{
    struct timeline *timeline = timeline_of(app);
    int least, most;
    ARRAY_EACH (struct lane_line, line, &timeline->lines) {
        natural_heights(app_trace(app), line, &least, &most);
        const int chosen = lane_setting(app, line->lane)->height;
        line->height = chosen ? chosen : least;
        room -= line->height;
    }
    for (int before = 0; room > 0 && room != before;) {
        before = room;
        ARRAY_EACH (struct lane_line, line, &timeline->lines) {
            natural_heights(app_trace(app), line, &least, &most);
            if (room > 0 && line->height < most && !lane_setting(app, line->lane)->height) {
                line->height++;
                room--;
            }
        }
    }
    give_rows_to_spans(app, give_rows_to_calls(app, give_rows_to_stacks(app, room)));
}

static const struct lane_line *line_of(const struct timeline *timeline, lane_id lane)
{
    ARRAY_EACH (const struct lane_line, line, &timeline->lines)
        if (line->lane == lane)
            return line;
    return NULL;
}

void layout_lines(struct app *app, int room)
{
    struct timeline *timeline = timeline_of(app);
    const struct trace *trace = app_trace(app);
    timeline->lines.count = 0;
    if (!trace->has_clock)
        return; /* no lane is drawn, so no key should reach one */
    for (lane_id id = ROOT_LANE; id < timeline->settings.count; id++)
        if (timeline->settings.items[id].is_pinned && trace_lane(trace, id)->parent)
            ARRAY_PUSH(&timeline->lines, (struct lane_line){.lane = id, .is_pinned = true});
    timeline->pinned_count = timeline->lines.count;
    EACH_CHILD_LANE (id, trace, ROOT_LANE)
        add_lines(app, id, 0, timeline->filter.length > 0);
    give_heights(app, room);

    lane_id shown = app->place.lane;
    while (shown && !line_of(timeline, shown))
        shown = trace_lane(trace, shown)->parent;
    /* Failing that, the first that is no mere heading: with a filter, that is the first match. */
    for (size_t i = 0; !shown && i < timeline->lines.count; i++)
        if (passes_filter(timeline, trace_lane(trace, timeline->lines.items[i].lane)))
            shown = timeline->lines.items[i].lane;
    if (timeline->lines.count)
        app->place.lane = shown ? shown : timeline->lines.items[0].lane;
}

static int rows_needed(struct app *app)
{
    int rows = 0;
    layout_lines(app, 0);
    ARRAY_EACH (const struct lane_line, line, &timeline_of(app)->lines)
        rows += line->height + (deserves_stacks(app, line) ? MIN_STACK_ROWS : 0);
    return rows;
}

void layout_fill(struct app *app, int room)
{
    const struct trace *trace = app_trace(app);
    const lane_id signposts = trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS);
    const lane_id apples = trace_child_with_role(trace, signposts, ROLE_APPLE_SIGNPOSTS);
    const lane_id candidates[] = {
        trace_child_with_role(trace, apples, ROLE_APPLE_SIGNPOSTS) ? apples : 0,
        trace_child_with_role(trace, ROOT_LANE, ROLE_CPUS),
        trace_child_with_role(trace, ROOT_LANE, ROLE_LOGS),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        lane_setting(app, candidates[i])->is_folded = false;
        lane_setting(app, candidates[i])->is_folded = rows_needed(app) > room;
    }
    EACH_CHILD_LANE (id, trace, ROOT_LANE) {
        if (trace_lane(trace, id)->role == ROLE_GROUPED && trace_lane(trace, id)->starts_folded) {
            lane_setting(app, id)->is_folded = false;
            lane_setting(app, id)->is_folded = rows_needed(app) > room;
        }
    }
}

size_t layout_selected(struct app *app)
{
    const struct timeline *timeline = timeline_of(app);
    const struct lane_line *line = line_of(timeline, app->place.lane);
    return line ? (size_t)(line - timeline->lines.items) : 0;
}

static int place_lines(struct timeline *timeline, size_t first, size_t end, struct area area)
{
    int y = 0;
    for (size_t i = first; i < end && y < area.height; i++) {
        struct lane_line *line = &timeline->lines.items[i];
        line->area = area_part(area, 0, y, area.width, line->height);
        y += line->area.height;
    }
    return y;
}

/* The earliest line that can be at the top while `last` is still whole on screen. */
static size_t earliest_top(const struct timeline *timeline, size_t last, int room)
{
    size_t top = last;
    for (room -= timeline->lines.items[top].height;
         top > timeline->pinned_count && timeline->lines.items[top - 1].height <= room;)
        room -= timeline->lines.items[--top].height;
    return top;
}

void layout_place(struct app *app, struct area area)
{
    struct timeline *timeline = timeline_of(app);
    const size_t count = timeline->lines.count, pinned = timeline->pinned_count;
    const int pinned_room = pinned < count ? area.height * 2 / 3 : area.height;
    const int used =
        place_lines(timeline, 0, pinned, area_part(area, 0, 0, area.width, pinned_room));
    if (pinned == count)
        return;
    area = area_part(area, 0, used, area.width, area.height);

    size_t top =
        CLAMP(timeline->first_scrolled, pinned, earliest_top(timeline, count - 1, area.height));
    const size_t selected = layout_selected(app);
    if (selected >= pinned)
        top = CLAMP(top, earliest_top(timeline, selected, area.height), selected);
    timeline->first_scrolled = top;
    place_lines(timeline, top, count, area);
}

void layout_select(struct app *app, lane_id id)
{
    struct timeline *timeline = timeline_of(app);
    const struct trace *trace = app_trace(app);
    const struct lane *lane = trace_lane(trace, id);
    if (trace_lane(trace, lane->parent)->kind == LANE_THREAD) {
        const struct lane_line *line = line_of(timeline, lane->parent);
        if (lane->kind == LANE_INTERVALS && (!line || line->height == 1))
            lane_setting(app, lane->parent)->height = 3;
        lane = trace_lane(trace, lane->parent);
    }
    if (!lane->parent || lane->role == ROLE_HIDDEN)
        return;
    /* A folded group of the same kind shows its children's events itself. */
    for (lane_id up = lane->parent; up > ROOT_LANE; up = trace_lane(trace, up)->parent)
        if (trace_lane(trace, up)->kind != lane->kind)
            lane_setting(app, up)->is_folded = false;
    bool passes = false;
    for (const struct lane *up = lane; up->id > ROOT_LANE; up = trace_lane(trace, up->parent))
        passes |= passes_filter(timeline, up) || lane_setting(app, up->id)->is_pinned;
    if (!passes)
        buffer_truncate(&timeline->filter, 0);
    app->place.lane = lane->id;
    timeline->hovered_lane = 0;
    layout_lines(app, timeline->graphs.height);
}

/* The timeline as a view: its table of keys, and the small actions on lanes. */
#include "core/query/findings/opening.h"
#include "core/query/overview.h"
#include "tui/views/timeline/internal.h"

#define FAR_LINES 1000000
#define LONG_STEP_COLUMNS 10

/* The lane that the user most likely came for: the thread that a report blames, the
 * main thread, or else what there is. */
static lane_id first_selection(struct trace *trace)
{
    const bool has_blamed = trace->traits & TRAIT_BLAMES_THREAD;
    for (lane_id id = ROOT_LANE; has_blamed && id < trace->stored_lane_limit; id++)
        if (trace_lane(trace, id)->kind == LANE_THREAD &&
            strcmp(trace_lane(trace, id)->title, overview_property(trace, PROPERTY_BLAMED)) == 0)
            return id;
    const lane_id process = trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS);
    const lane_id thread = trace_child_of_kind(trace, process, LANE_THREAD);
    const lane_id signposts = trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS);
    const lane_id memory = trace_child_with_role(trace, ROOT_LANE, ROLE_MEMORY);
    return thread ? thread : signposts ? signposts : trace_lane(trace, memory)->first_child;
}

static void *new_state(struct app *app)
{
    struct timeline *timeline = xcalloc(1, sizeof *timeline);
    struct trace *trace = app_trace(app);
    struct place *place = &app->place;
    const struct range range = opening_range(trace);
    place->lane = timeline->first_selected = first_selection(trace);
    place->viewport = viewport_fit(range, place->viewport.count, trace->extent);
    place->cursor_ns = range.start_ns + range_length(range) / 2;
    return timeline;
}

static void free_state(void *state)
{
    struct timeline *timeline = state;
    ARRAY_CLEAR(&timeline->settings);
    ARRAY_CLEAR(&timeline->lines);
    ARRAY_CLEAR(&timeline->tallies);
    buffer_clear(&timeline->filter);
    sheet_clear(&timeline->sheet);
    findings_clear(&timeline->summary.findings);
    free(timeline);
}

static void refresh(struct app *app)
{
    struct timeline *timeline = timeline_of(app);
    timeline->summary.is_current = false;
    /* The stream has taken the ids of the lanes made on demand, and they are gone. */
    if (timeline->first_extra_lane &&
        timeline->first_extra_lane != app_trace(app)->stored_lane_limit) {
        timeline->settings.count = MIN(timeline->settings.count, timeline->first_extra_lane);
        timeline->matches = timeline->path = timeline->walk_scope = timeline->first_extra_lane = 0;
    }
    /* Lanes are still appearing, so until the user picks one, the best may change. */
    if (app->place.lane == timeline->first_selected && app->place.view == VIEW_TIMELINE &&
        !timeline->has_cursor)
        app->place.lane = timeline->first_selected = first_selection(app_trace(app));
}

/* Keys can come faster than frames, so the lines are listed afresh for each. */
static const struct lane_line *selected_line(struct app *app)
{
    struct timeline *timeline = timeline_of(app);
    timeline->hovered_lane = 0;
    layout_lines(app, timeline->graphs.height);
    return timeline->lines.count ? &timeline->lines.items[layout_selected(app)] : NULL;
}

void change_lane(struct app *app, int lines)
{
    struct timeline *timeline = timeline_of(app);
    if (!selected_line(app))
        return;
    const int position =
        CLAMP((int)layout_selected(app) + lines, 0, (int)timeline->lines.count - 1);
    app->place.lane = timeline->lines.items[position].lane;
    app->place.has_item = false;
    timeline->walk_scope = 0;
}

static void change_page(struct app *app, int pages)
{
    change_lane(app, pages * MAX(timeline_of(app)->graphs.height - 1, 1));
}

/* On a lane with nothing to fold, this folds the group around it. */
static void toggle_fold(struct app *app, int unused)
{
    (void)unused;
    const struct lane_line *line = selected_line(app);
    if (!line)
        return;
    const struct lane *lane = trace_lane(app_trace(app), line->lane);
    if (!lane_can_fold(lane) && lane->parent != ROOT_LANE && !line->is_pinned)
        app->place.lane = lane->parent;
    lane_setting(app, app->place.lane)->is_folded ^= true;
    timeline_of(app)->walk_scope = 0;
}

static void toggle_pin(struct app *app, int unused)
{
    (void)unused;
    if (selected_line(app))
        lane_setting(app, app->place.lane)->is_pinned ^= true;
}

static void remove_lane(struct app *app, int unused)
{
    (void)unused;
    struct timeline *timeline = timeline_of(app);
    if (app->place.lane < app_trace(app)->stored_lane_limit) {
        app_say(app, STYLE_DIM, "Only lanes that a search or another view added can be removed");
        return;
    }
    extra_lane_remove(app_trace(app), app->place.lane);
    if (timeline->matches == app->place.lane)
        timeline->matches = 0;
    timeline->walk_scope = 0;
}

/* Steps grow with the height, so that a few presses reach a whole flame chart. */
static void change_height(struct app *app, int direction)
{
    const struct lane_line *line = selected_line(app);
    if (!line)
        return;
    const int height = line->height + direction * (1 + line->height / 4);
    const int most = CLAMP(timeline_of(app)->graphs.height, 1, MAX_LANE_HEIGHT);
    lane_setting(app, line->lane)->height = CLAMP(height, 1, most);
}

static void toggle_scale(struct app *app, int unused)
{
    (void)unused;
    if (trace_drawn_lane(app_trace(app), app->place.lane)->kind != LANE_COUNTER) {
        app_say(app, STYLE_DIM, "Only a counter has a scale to change");
        return;
    }
    struct lane_setting *setting = lane_setting(app, app->place.lane);
    setting->scales_to_view ^= true;
    app_say(app, STYLE_PLAIN, "The scale runs from %s",
            setting->scales_to_view ? "the least to the greatest value in view"
                                    : "zero to the run's peak");
}

static void toggle_letters(struct app *app, int unused)
{
    (void)unused;
    timeline_of(app)->shows_letters ^= true;
}

static void toggle_details(struct app *app, int unused)
{
    if (summary_is_shown(app)) {
        summary_toggle(app, unused);
        return;
    }
    timeline_of(app)->is_in_details ^= true;
    timeline_of(app)->was_entered_by_mouse = false;
}

static void scroll_details(struct app *app, int rows)
{
    struct sheet *sheet = &timeline_of(app)->sheet;
    sheet->scroll = CLAMP(sheet->scroll + rows, 0, FAR_LINES);
}

static void page_details(struct app *app, int pages)
{
    scroll_details(app, pages * timeline_of(app)->details.height);
}

static bool has_lanes(struct app *app)
{
    return app_trace(app)->has_clock && timeline_of(app)->lines.count;
}

static bool has_time(struct app *app)
{
    return has_lanes(app) && range_length(app_trace(app)->extent) > 1;
}

static bool has_signposts(struct app *app)
{
    return trace_child_with_role(app_trace(app), ROOT_LANE, ROLE_SIGNPOSTS);
}

static bool has_lengths(struct app *app)
{
    const struct trace *trace = app_trace(app);
    return trace_has_lanes_of_kind(trace, LANE_STATES) ||
           trace_has_lengths_of_kind(trace, LANE_INTERVALS) ||
           trace_has_lengths_of_kind(trace, LANE_SIGNPOSTS);
}

static bool has_several_lanes(struct app *app)
{
    return has_lanes(app) && timeline_of(app)->lines.count > 1;
}

static bool has_groups(struct app *app)
{
    ARRAY_EACH (const struct lane_line, line, &timeline_of(app)->lines)
        if (lane_can_fold(trace_lane(app_trace(app), line->lane)))
            return true;
    return false;
}

static const struct action detail_actions[] = {
    {.help = "In the detail pane"},
    {"j <Down>", NULL, "Scroll down", scroll_details, 1, "j/k scroll"},
    {"k <Up>", NULL, "Scroll up", scroll_details, -1},
    {"<PgDn>", NULL, "Scroll down a page", page_details, 1},
    {"<PgUp>", NULL, "Scroll up a page", page_details, -1},
    {"g <Home>", NULL, "Go to the top", scroll_details, -FAR_LINES},
    {"G <End>", NULL, "Go to the bottom", scroll_details, FAR_LINES},
    {"<Tab>", NULL, "Go back to the lanes", toggle_details, .hint = "Tab lanes"},
    {0},
};

static const struct action actions[] = {
    {.help = "Time"},
    {"w + =", "zoom-in", "Zoom in around the cursor", zoom, 1, "w/s zoom", has_time},
    {"s -", "zoom-out", "Zoom out", zoom, -1},
    {"a", "pan-left", "Pan left", pan, -1, "a/d pan", has_time},
    {"d", "pan-right", "Pan right", pan, 1},
    {"h <Left>", "cursor-left", "Move the cursor left", move_cursor, -1},
    {"l <Right>", "cursor-right", "Move the cursor right", move_cursor, 1},
    {"H", "leap-left", "Move the cursor ten columns left", move_cursor, -LONG_STEP_COLUMNS},
    {"L", "leap-right", "Move the cursor ten columns right", move_cursor, LONG_STEP_COLUMNS},
    {"0", "zoom-all", "Show the whole trace", zoom_to_all},
    {"f", "fit-range", "Zoom to the range", zoom_to_range},

    {.help = "Events"},
    {"]", "next-signpost", "Select the next signpost; on a signpost lane, within it", step_signpost,
     FORWARD, "]/[ signpost", has_signposts},
    {"[", "previous-signpost", "Select the previous signpost", step_signpost, BACKWARD},
    {"<Enter>", "enter", "Zoom to the event, and make it the range", enter_event,
     .hint = "Enter zoom in", has_time},
    {")", "shorter", "Select the longest event of a kind, then the next shorter", step_by_length,
     FORWARD, ") longest", has_lengths},
    {"(", "longer", "Select the next longer", step_by_length, BACKWARD},
    {"}", "next-instance", "Select the next instance of the same event", step_same, FORWARD},
    {"{", "previous-instance", "Select the previous instance", step_same, BACKWARD},
    {".", "next-event", "Select the next event in this lane", step_in_lane, FORWARD},
    {",", "previous-event", "Select the previous event in this lane", step_in_lane, BACKWARD},
    {"v", "select", "Start or finish a range", toggle_range, .hint = "v select", has_time},
    {"n", "next-match", "Go to the next match of the search", step_match, FORWARD, "/ search",
     has_lanes},
    {"N", "previous-match", "Go to the previous match", step_match, BACKWARD},
    {"o", "origin", "Go to the thread that woke this one", go_to_waker},
    {"<Tab>", "details", "Enter the detail pane, for whole stacks and every column", toggle_details,
     .hint = "Tab details"},
    {"i", "summary", "List the findings of the summary, to go to one", summary_toggle,
     .hint = "i summary"},

    {.help = "Lanes"},
    {"j <Down>", "lane-down", "Select the lane below", change_lane, 1, "j/k lane",
     has_several_lanes},
    {"k <Up>", "lane-up", "Select the lane above", change_lane, -1},
    {"<PgDn>", "page-down", "Go down a page of lanes", change_page, 1},
    {"<PgUp>", "page-up", "Go up a page of lanes", change_page, -1},
    {"g <Home>", "first-lane", "Select the first lane", change_lane, -FAR_LINES},
    {"G <End>", "last-lane", "Select the last lane", change_lane, FAR_LINES},
    {"<Space>", "fold", "Fold or unfold the group", toggle_fold, .hint = "Space fold", has_groups},
    {">", "taller", "Make the lane taller: more rows, messages, system calls, stacks",
     change_height, 1, ">/< height", has_lanes},
    {"<", "shorter-lane", "Make the lane shorter", change_height, -1},
    {"p", "pin", "Pin the lane to the top, or unpin it", toggle_pin, .hint = "p pin",
     has_several_lanes},
    {"D", "remove-lane", "Remove a lane that a search or another view added", remove_lane},
    {"A", "scale", "Scale a counter to the values in view, or to the whole run", toggle_scale},
    {"t", "letters", "Show each cell's dominant state as a letter, at any zoom", toggle_letters},
    {0},
};

static const char *const legend[] = {
    "R▇▇▇  r░░░  B───",
    "Running, runnable, blocked",
    "P▒▒▒  I▒▒▒  i···",
    "Preempted, interrupted, idle",
    "▁▂▃▄▅▆▇",
    "Further out: the share of time on a CPU",
    "▎ ▌ ░ ▓",
    "Intervals too brief for a name: one, or many",
    "◆ • ▷",
    "A point, a log line, a signpost that never ended",
    "◆ ├──┤",
    "Above the ruler: a bookmark of a moment, and of a range",
    NULL,
};

static const struct action *mode_actions(struct app *app)
{
    if (app->place.finding_number)
        return summary_actions;
    return timeline_of(app)->is_in_details ? detail_actions : NULL;
}

static bool back(struct app *app)
{
    struct timeline *timeline = timeline_of(app);
    const bool was_in_mode =
        timeline->is_selecting || timeline->is_in_details || app->place.finding_number;
    app->place.finding_number = 0;
    timeline->is_selecting = timeline->is_in_details = false;
    timeline->hovered_lane = 0;
    if (!was_in_mode)
        timeline->walk_scope = 0; /* the step back may lead to another lane */
    if (was_in_mode || app->history.count || !timeline->filter.length)
        return was_in_mode;
    buffer_truncate(&timeline->filter, 0);
    return true;
}

static void filter(struct app *app, struct text text)
{
    struct timeline *timeline = timeline_of(app);
    buffer_set(&timeline->filter, text);
    timeline->walk_scope = timeline->hovered_lane = 0;
    if (text.length)
        app->place.lane = 0; /* the layout then selects the first match */
}

static void copy(struct app *app, struct buffer *out)
{
    if (summary_is_shown(app)) {
        summary_print(app, out);
        return;
    }
    struct sheet sheet = {0};
    write_hover(app, &sheet, true);
    sheet_print(&sheet, out);
    sheet_clear(&sheet);
}

static struct frame_choice chosen_frame(struct app *app)
{
    const struct finding *finding = summary_selection(app);
    if (finding)
        return (struct frame_choice){finding->frame};
    /* Until the cursor shows, what lies under it has not been chosen. */
    return timeline_of(app)->has_cursor ? hovered_frame(app) : (struct frame_choice){0};
}

static void go_to(struct app *app, struct range range)
{
    if (range_length(range))
        timeline_show_range(app, range);
    else
        timeline_show_time(app, range.start_ns, 0);
}

/* A cursor that has left the range points at something else. */
static struct range pointed_time(struct app *app)
{
    const struct place *place = &app->place;
    const struct range cell = cursor_cell(app);
    if (timeline_of(app)->is_selecting)
        toggle_range(app, 0);
    const bool is_in_range = place->has_range && cell.end_ns > place->range.start_ns &&
                             cell.start_ns < place->range.end_ns;
    return is_in_range ? place->range : (struct range){place->cursor_ns, place->cursor_ns};
}

const struct view timeline_view = {
    .name = "Timeline",
    .actions = actions,
    .legend = legend,
    .new_state = new_state,
    .free_state = free_state,
    .refresh = refresh,
    .draw = timeline_draw,
    .work = summary_work,
    .mouse = timeline_mouse,
    .mode_actions = mode_actions,
    .back = back,
    .search = timeline_search,
    .filter = filter,
    .chosen_frame = chosen_frame,
    .copy = copy,
    .go_to = go_to,
    .follow = timeline_follow,
    .choose = timeline_choose,
    .pointed_time = pointed_time,
    .spell = timeline_spell,
};

/* Going from event to event: signposts, the longest, matches, and back along wake-ups. */
#include "core/query/events/search.h"
#include "core/query/threads/scheduling.h"
#include "tui/views/timeline/internal.h"

/* Enter on a point has no length to fit, so it zooms in by this many steps. */
#define STEPS_TOWARD_POINT 3

static bool is_the_range(const struct place *place, const struct mark *mark)
{
    return place->has_range && ranges_are_equal(place->range, mark_range(mark));
}

void take_range_of(struct app *app, const struct mark *mark)
{
    const enum lane_kind kind = trace_lane(app_trace(app), mark->lane)->kind;
    const bool is_named = kind == LANE_SIGNPOSTS || kind == LANE_INTERVALS || kind == LANE_STATES;
    take_range(app, mark_range(mark), is_named ? mark->label : 0);
}

void select_event(struct app *app, const struct mark *mark)
{
    move_cursor_to(app, mark->start_ns);
    app->place.has_item = true;
    app->place.item = *mark;
    layout_select(app, mark->lane);
}

/* A user who has zoomed into one event and steps on wants to see the next in the same way. */
static void step_to(struct app *app, const struct mark *mark)
{
    const bool follows = app->place.has_item && is_the_range(&app->place, &app->place.item);
    const lane_id lane = app->place.lane;
    const bool stays_in_lane = trace_lane(app_trace(app), lane)->kind == LANE_LOAD ||
                               trace_lane(app_trace(app), lane)->kind == LANE_GROUP;
    select_event(app, mark);
    if (stays_in_lane && trace_drawn_lane(app_trace(app), lane)->id == mark->lane)
        app->place.lane = lane;
    if (follows && mark->duration_ns)
        take_range_of(app, mark);
}

static struct mark starting_point(struct app *app, lane_id scope)
{
    const struct place *place = &app->place;
    const bool is_in_scope = trace_lane(app_trace(app), scope)->kind == LANE_MATCHES ||
                             trace_lane_is_within(app_trace(app), place->item.lane, scope) ||
                             trace_drawn_lane(app_trace(app), scope)->id == place->item.lane;
    if (place->has_item && is_in_scope)
        return place->item;
    return mark_at_time(timeline_of(app)->has_cursor ? place->cursor_ns : 0);
}

static bool step_in_time(struct app *app, lane_id scope, int direction, bool keeps_label,
                         const char *noun)
{
    const struct walk walk = {trace_tracks(app_trace(app), scope), direction, keeps_label};
    struct mark mark = starting_point(app, scope);
    if (!walk_by_time(&walk, &mark)) {
        app_say(app, STYLE_DIM, "No %s %s", direction == FORWARD ? "later" : "earlier", noun);
        return false;
    }
    step_to(app, &mark);
    return true;
}

/* The selected signpost lane, or else all signposts. Stepping moves the selection from lane to
 * lane, and that must not narrow the scope. */
static lane_id signpost_scope(struct app *app)
{
    struct timeline *timeline = timeline_of(app);
    const struct lane *lane = trace_lane(app_trace(app), app->place.lane);
    if (trace_lane(app_trace(app), timeline->walk_scope)->kind != LANE_SIGNPOSTS)
        timeline->walk_scope =
            lane->kind == LANE_SIGNPOSTS
                ? lane->id
                : trace_child_with_role(app_trace(app), ROOT_LANE, ROLE_SIGNPOSTS);
    if (!timeline->walk_scope)
        app_say(app, STYLE_DIM,
                "This trace has no signposts; . and , step through a lane's events");
    return timeline->walk_scope;
}

void step_signpost(struct app *app, int direction)
{
    const lane_id scope = signpost_scope(app);
    if (scope)
        step_in_time(app, scope, direction, false, "signpost");
}

void step_same(struct app *app, int direction)
{
    if (app->place.has_item)
        step_in_time(app, app->place.item.lane, direction, true, "instance");
    else
        app_say(app, STYLE_DIM, "Select an event first, with ] or .");
}

void step_in_lane(struct app *app, int direction)
{
    struct timeline *timeline = timeline_of(app);
    const struct place *place = &app->place;
    const bool is_in_part = place->has_item &&
                            trace_lane(app_trace(app), place->lane)->kind == LANE_THREAD &&
                            trace_lane(app_trace(app), place->item.lane)->parent == place->lane;
    if (!timeline->walk_scope)
        timeline->walk_scope = is_in_part ? place->item.lane : place->lane;
    step_in_time(app, timeline->walk_scope, direction, false, "event in this lane");
}

/* A selected lane of intervals; else the signposts; else the hangs; else whatever is selected,
 * since a thread's longest states are its longest waits. */
static lane_id length_scope(struct app *app)
{
    const struct trace *trace = app_trace(app);
    const lane_id walked = timeline_of(app)->walk_scope;
    const lane_id lane = walked ? walked : app->place.lane;
    const lane_id hangs = trace_child_with_role(trace, ROOT_LANE, ROLE_HANGS);
    if (trace_lane(trace, lane)->kind == LANE_INTERVALS)
        return lane;
    if (trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS))
        return signpost_scope(app);
    return hangs ? hangs : lane;
}

/* Of the lanes of a kind within another, the one whose events took most time in all; or 0. */
static lane_id heaviest_lane(const struct trace *trace, lane_id within, enum lane_kind kind)
{
    const struct lane *heaviest = trace_lane(trace, 0);
    EACH_LANE (lane, trace)
        if (within && lane->kind == kind && !lane->first_child && lane->busy > heaviest->busy &&
            lane->role != ROLE_HIDDEN && trace_lane_is_within(trace, lane->id, within))
            heaviest = lane;
    return heaviest->id;
}

/* Where the scope's own events have no lengths, the nearest intervals stand in. */
static lane_id lane_to_rank(const struct trace *trace, lane_id scope)
{
    const enum lane_kind kind = trace_drawn_lane(trace, scope)->kind;
    if ((kind == LANE_INTERVALS || kind == LANE_SIGNPOSTS || kind == LANE_CPU ||
         kind == LANE_MATCHES || trace_child_of_kind(trace, scope, LANE_STATES)) &&
        !is_thread_of_slices(trace, scope))
        return scope;
    const lane_id nearest[] = {scope, trace_child_with_role(trace, ROOT_LANE, ROLE_FEATURED),
                               ROOT_LANE};
    for (size_t i = 0; i < COUNT_OF(nearest); i++)
        if (heaviest_lane(trace, nearest[i], LANE_INTERVALS))
            return heaviest_lane(trace, nearest[i], LANE_INTERVALS);
    return scope;
}

/* As the first key, it starts from the signpost that the summary leads with. */
void step_by_length(struct app *app, int direction)
{
    struct timeline *timeline = timeline_of(app);
    struct trace *trace = app_trace(app);
    /* A nudge of the mouse drops the selection, and should not start the walk over. */
    const bool goes_on = app->place.has_item
                             ? mark_is_same_event(&app->place.item, &timeline->ranked)
                             : timeline->hovered_lane && timeline->ranked.lane;
    const bool is_first_key = !timeline->has_cursor && app->place.lane == timeline->first_selected;
    const lane_id heaviest = is_first_key ? heaviest_lane(trace, ROOT_LANE, LANE_SIGNPOSTS) : 0;
    if (!goes_on || !timeline->walk_scope) {
        timeline->walk_scope = length_scope(app);
        timeline->ranked_scope = lane_to_rank(trace, timeline->walk_scope);
    }
    struct mark mark = goes_on                                        ? timeline->ranked
                       : direction == BACKWARD && app->place.has_item ? app->place.item
                                                                      : mark_at_time(0);
    if (!walk_kind_by_length(trace, heaviest ? heaviest : timeline->ranked_scope, direction,
                             &mark)) {
        app_say(app, STYLE_DIM, "Nothing here %s",
                !mark.lane && direction == FORWARD ? "has a length"
                : direction == FORWARD             ? "is shorter"
                                                   : "is longer");
        return;
    }
    timeline->ranked = mark;
    step_to(app, &mark);
}

/* Samples that match come in runs, and each run is one stop. */
static void skip_run_of_samples(struct app *app, const struct walk *walk, struct mark *mark)
{
    const int64_t gap_ns = MAX(3 * app_trace(app)->sample_ns, app->place.viewport.cell_ns);
    for (int64_t cell = 0; cell < app->place.viewport.count; cell++) {
        const int64_t edge_ns = mark->start_ns + (walk->direction == FORWARD ? 1 : -gap_ns);
        const struct range next = {edge_ns, edge_ns + gap_ns};
        if (!pyramid_sum(walk->tracks, next).starts)
            return;
        *mark = mark_at_time(walk->direction == FORWARD ? next.end_ns : MAX(next.start_ns, 0));
    }
}

void step_match(struct app *app, int direction)
{
    const lane_id matches = timeline_of(app)->matches;
    if (!matches) {
        app_say(app, STYLE_DIM, "Search with / first");
        return;
    }
    const struct walk walk = {trace_tracks(app_trace(app), matches), direction};
    struct mark mark = starting_point(app, matches);
    if (is_kind_of_samples(trace_lane(app_trace(app), mark.lane)->kind))
        skip_run_of_samples(app, &walk, &mark);
    if (!walk_by_time(&walk, &mark)) {
        mark = mark_at_time(direction == FORWARD ? 0 : app_trace(app)->extent.end_ns);
        walk_by_time(&walk, &mark);
        app_say(app, STYLE_DIM, "Went round to the %s match",
                direction == FORWARD ? "first" : "last");
    }
    timeline_of(app)->walk_scope = 0;
    step_to(app, &mark);
}

void timeline_search(struct app *app, struct text text)
{
    struct timeline *timeline = timeline_of(app);
    if (!text.length) {
        extra_lane_remove(app_trace(app), timeline->matches);
        timeline->matches = 0;
        return;
    }
    struct extra_lane matches;
    extra_lane_begin(&matches, app_trace(app));
    const bool is_done = search_events(app_trace(app), text, app_progress(app), &matches);
    char *title = string_printf("/%.*s", TEXT_ARGS(text));
    if (timeline_show_lane(app, &matches, is_done, LANE_MATCHES, title, "")) {
        step_match(app, FORWARD);
        app_say(app, STYLE_PLAIN, "%s; n and N step through them",
                format_counted(matches.mark_count, "event").text);
    } else if (is_done && !matches.mark_count) {
        app_say(app, STYLE_WARNING, "No name, message or symbol holds \"%s\"; & finds lanes",
                title + 1);
    }
    free(title);
}

/* The outermost event at the cursor that is not already the range, so that Enter goes inward. */
static bool event_to_enter(struct app *app, struct mark *mark)
{
    const struct place *place = &app->place;
    if (place->has_item && !is_the_range(place, &place->item)) {
        *mark = place->item;
        return true;
    }
    bool is_found = false;
    for (int row = 0; !is_found && row < trace_tracks(app_trace(app), place->lane).count; row++) {
        const struct tally tally = tally_at_cursor(app, place->lane, row);
        const bool holds_range = place->has_range && tally.top.start_ns <= place->range.start_ns &&
                                 mark_end(&tally.top) >= place->range.end_ns;
        is_found = tally.is_occupied && !holds_range;
        *mark = tally.top;
    }
    const enum lane_kind kind = trace_lane(app_trace(app), mark->lane)->kind;
    return is_found && kind != LANE_LOAD && kind != LANE_COUNTER;
}

void enter_event(struct app *app, int unused)
{
    struct mark mark = {0};
    if (timeline_of(app)->is_selecting) {
        const struct range range = range_being_selected(app);
        app_remember(app);
        take_range(app, range, 0);
        return;
    }
    (void)unused;
    app_remember(app);
    const bool has_event = event_to_enter(app, &mark);
    if (has_event) {
        app->place.has_item = true;
        app->place.item = mark;
    }
    if (has_event && mark.duration_ns) {
        take_range_of(app, &mark);
        return;
    }
    if (has_event)
        app->place.cursor_ns = mark.start_ns;
    zoom(app, STEPS_TOWARD_POINT);
}

static void go_to_rival(struct app *app, lane_id thread, const struct mark *state, owner_id rival)
{
    struct trace *trace = app_trace(app);
    const lane_id lane = trace_thread_lane(trace, rival);
    timeline_show_time(app, state->start_ns, lane);
    app_say(app, STYLE_PLAIN, "%s took the CPU from %s here; Esc goes back",
            trace_lane(trace, lane)->title, trace_lane(trace, thread)->title);
}

/* From a signpost or a hang, the wait is that of its thread. */
void go_to_waker(struct app *app, int unused)
{
    (void)unused;
    struct trace *trace = app_trace(app);
    const struct place *place = &app->place;
    lane_id thread = place->lane;
    int64_t time_ns = place->cursor_ns;
    if (trace_lane(trace, thread)->kind != LANE_THREAD && place->has_item) {
        thread = trace_thread_lane(trace, event_of_mark(trace, &place->item).owner);
        time_ns = place->item.start_ns + place->item.duration_ns / 2;
    }
    const lane_id states = trace_child_of_kind(trace, thread, LANE_STATES);
    const struct tally shown = tally_at_cursor(app, states, -1);
    struct mark state = shown.top;
    struct wakeup wakeup;
    const bool is_exact = place->has_item || shown.starts <= 1;
    const bool has_state =
        is_exact ? mark_covering(trace_tracks(trace, states), time_ns, &state) : shown.is_occupied;
    const owner_id rival = has_state ? rival_of_state(trace, &state).thread : 0;
    if (!states) {
        app_say(app, STYLE_DIM, "Select a thread that has states, as those of a System Trace do");
    } else if (rival && trace_thread_lane(trace, rival)) {
        go_to_rival(app, thread, &state, rival);
    } else if (!has_state || !find_wakeup(trace, &state, &wakeup)) {
        app_say(app, STYLE_DIM, "The trace does not say what woke this thread");
    } else if (!trace_thread_lane(trace, wakeup.waker)) {
        app_say(app, STYLE_PLAIN, "The chain ends here: %s",
                wakeup.note ? trace_string(trace, wakeup.note) : "its waker has no lane");
    } else {
        const lane_id waker = trace_thread_lane(trace, wakeup.waker);
        /* Just before the wake-up, when the waker was certainly still running. */
        timeline_show_time(app, wakeup.time_ns - 1, waker);
        const lane_id its_states = trace_child_of_kind(trace, waker, LANE_STATES);
        app->place.has_item =
            mark_covering(trace_tracks(trace, its_states), place->cursor_ns, &app->place.item);
        app_say(app, STYLE_PLAIN, "%s %s %s here; o goes on, and Esc goes back",
                trace_lane(trace, waker)->title, trace->has_sampled_states ? "holds up" : "woke",
                trace_lane(trace, thread)->title);
    }
}

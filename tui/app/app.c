#include "tui/app/app.h"

#include "core/base/arith.h"
#include "core/query/extra_lane.h"

/* Until the timeline is first drawn and knows its width. */
#define PROVISIONAL_COLUMNS 100

static void go_to_start(struct app *app)
{
    const struct trace *trace = app_trace(app);
    app->place = (struct place){
        .view = trace->has_clock ? VIEW_TIMELINE : VIEW_TREE,
        .viewport = viewport_fit(trace->extent, PROVISIONAL_COLUMNS, trace->extent),
        .cursor_ns = trace->extent.start_ns + range_length(trace->extent) / 2,
    };
    app_state(app, VIEW_TIMELINE);
    trail_restart(app);
}

void app_forget_view(struct app *app, enum view_id view)
{
    if (app->view_states[view])
        views[view]->free_state(app->view_states[view]);
    app->view_states[view] = NULL;
}

static void forget_views(struct app *app)
{
    for (enum view_id view = 0; view < VIEW_LIMIT; view++)
        app_forget_view(app, view);
    ARRAY_CLEAR(&app->history);
}

static void replace_trace(struct app *app, struct trace *trace)
{
    const struct baseline baseline = baseline_kept_for(app, trace);
    forget_views(app);
    document_replace_trace(app->document, trace);
    go_to_start(app);
    app->place.baseline = baseline;
}

void app_start_over(struct app *app)
{
    struct trace *trace = app_trace(app);
    for (enum view_id view = 0; view < VIEW_LIMIT; view++)
        app_forget_view(app, view);
    for (lane_id id = trace->stored_lane_limit; id < trace_lane_limit(trace); id++)
        extra_lane_remove(trace, id);
    trace_drop_extra_lanes(trace);
    go_to_start(app);
    app_draw_unseen(app);
}

void app_init(struct app *app, struct document *document)
{
    *app = (struct app){.document = document};
    go_to_start(app);
}

struct trace *app_finish(struct app *app)
{
    prompt_clear(&app->prompt);
    overlay_close(&app->overlay);
    buffer_clear(&app->message);
    forget_views(app);
    baselines_clear(&app->baselines);
    trail_restart(app);
    grid_clear(&app->unseen);
    ARRAY_EACH (char *, name, &app->chosen_names)
        free(*name);
    ARRAY_CLEAR(&app->chosen_names);
    return document_release(app->document);
}

void app_load_run(struct app *app, int run)
{
    if (run == trace_loaded_run(app_trace(app))->number)
        return;
    if (!load_can_repeat(&app->document->request)) {
        app_say(app, STYLE_ERROR, "Only this run is here: open the original trace with --run %d",
                run);
        return;
    }
    if (!bookmarking_allows_leaving(app))
        return;
    struct load_request request = app->document->request;
    request.run = run;
    request.progress = app_progress(app);
    struct error error = {0};
    struct trace *trace = load_trace(app->document->loader, &request, &error);
    if (!trace) {
        app_say(app, STYLE_ERROR, "%s", error.message);
        return;
    }
    replace_trace(app, trace);
    bookmarks_clear(&app->document->bookmarks);
    bookmarking_begin(app);
    trail_jump(app);
}

void app_renew_trace(struct app *app, struct trace *trace)
{
    /* Its clock may start elsewhere, but its last event is the same. */
    const int64_t shift_ns = trace->extent.end_ns - app_trace(app)->extent.end_ns;
    const struct place old = app->place;
    const struct range shown = cells_range(old.viewport), extent = trace->extent;
    overlay_close(&app->overlay);
    replace_trace(app, trace);
    bookmarks_shift(&app->document->bookmarks, shift_ns);

    struct place *place = &app->place;
    place->view = old.view;
    place->cursor_ns = CLAMP(old.cursor_ns + shift_ns, extent.start_ns, extent.end_ns - 1);
    place->range = (struct range){MAX(old.range.start_ns + shift_ns, extent.start_ns),
                                  old.range.end_ns + shift_ns};
    place->has_range = old.has_range && range_length(place->range) > 0;
    const struct range kept = {MAX(shown.start_ns + shift_ns, extent.start_ns),
                               MIN(shown.end_ns + shift_ns, extent.end_ns)};
    if (range_length(kept) > 0)
        place->viewport = viewport_fit(kept, old.viewport.count, extent);
}

bool app_work(struct app *app)
{
    const struct view *view = views[app->place.view];
    return view->work && view->work(app);
}

void *app_state(struct app *app, enum view_id view)
{
    if (!app->view_states[view])
        app->view_states[view] = views[view]->new_state(app);
    return app->view_states[view];
}

struct range app_range(const struct app *app)
{
    const struct range shown = cells_range(app->place.viewport),
                       extent = document_extent(app->document);
    if (app->place.has_range)
        return app->place.range;
    return (struct range){MAX(shown.start_ns, extent.start_ns), MIN(shown.end_ns, extent.end_ns)};
}

bool app_range_is_item(const struct app *app)
{
    const struct place *place = &app->place;
    return place->has_range && place->has_item &&
           ranges_are_equal(place->range, mark_range(&place->item));
}

void app_describe_range(struct app *app, struct buffer *out)
{
    const struct place *place = &app->place;
    const struct range range = app_range(app);
    const int64_t length_ns = range_length(range);
    if (!app_trace(app)->has_clock) {
        buffer_add_string(out, "the whole profile");
        return;
    }
    if (length_ns == range_length(document_extent(app->document))) {
        const bool is_whole =
            !app_trace(app)->is_growing && length_ns == range_length(app_trace(app)->extent);
        buffer_printf(out, is_whole ? "the whole trace, %s" : "the first %s",
                      format_duration(length_ns).text);
        return;
    }
    if (place->has_range && place->range_name)
        buffer_printf(out, "%s, ", trace_string(app_trace(app), place->range_name));
    buffer_printf(out, "%s + %s", format_time(range.start_ns, length_ns / 10).text,
                  format_duration(length_ns).text);
}

void app_remember(struct app *app)
{
    if (app->history.count == MAX_HISTORY)
        memmove(app->history.items, app->history.items + 1,
                --app->history.count * sizeof *app->history.items);
    ARRAY_PUSH(&app->history, app->place);
}

void app_show_view(struct app *app, enum view_id view)
{
    if (view != app->place.view)
        app_remember(app);
    app->place.view = view;
}

void app_say(struct app *app, enum style style, const char *format, ...)
{
    buffer_truncate(&app->message, 0);
    app->message_style = style;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&app->message, format, arguments);
    va_end(arguments);
}

static bool keep_working(void *context, const char *stage, double fraction)
{
    struct app *app = context;
    const struct host *host = &app->host;
    app->is_cancelled |=
        host->keep_working && !host->keep_working(host->context, stage, fraction, false);
    return !app->is_cancelled;
}

static bool keep_working_until_key(void *context, const char *stage, double fraction)
{
    const struct host *host = context;
    return !host->keep_working || host->keep_working(host->context, stage, fraction, true);
}

struct progress app_progress(struct app *app)
{
    app->is_cancelled = false;
    return (struct progress){keep_working, app};
}

struct progress app_yielding_progress(struct app *app)
{
    return (struct progress){keep_working_until_key, &app->host};
}

/* A list that the user has started on must not change under them. The timeline decides for itself.
 */
static void hold_still(struct app *app)
{
    if (app->place.view != VIEW_TIMELINE)
        app->place.following = FOLLOWS_NOTHING;
}

static void handle_mouse(struct app *app, const struct user_input *input)
{
    const bool is_press = input->key == MOUSE_PRESS;
    for (enum view_id view = 0; is_press && view < TABBED_VIEW_LIMIT; view++) {
        if (area_contains(app->tabs[view], input->x, input->y)) {
            app_show_view(app, view);
            return;
        }
    }
    if (is_press && area_contains(app->warnings_badge, input->x, input->y))
        overlay_open(app, OVERLAY_WARNINGS);
    else if (views[app->place.view]->mouse)
        views[app->place.view]->mouse(app, input);
    if (input->key != MOUSE_MOVE && input->key != MOUSE_RELEASE)
        hold_still(app);
}

const struct action *app_view_actions(struct app *app)
{
    const struct view *view = views[app->place.view];
    const struct action *mode = view->mode_actions ? view->mode_actions(app) : NULL;
    return mode ? mode : view->actions;
}

static void handle_key(struct app *app, uint32_t key)
{
    const struct action *action = action_for_key(app_view_actions(app), key);
    if (!action)
        action = action_for_key(views[app->place.view]->actions, key);
    if (action)
        hold_still(app);
    else
        action = action_for_key(app_actions, key);
    if (action)
        action->run(app, action->argument);
}

static void handle(struct app *app, const struct user_input *input)
{
    const bool is_deliberate = input->key != MOUSE_MOVE && input->key != MOUSE_RELEASE;
    if (is_deliberate)
        buffer_truncate(&app->message, 0);
    if (is_deliberate && input->key != 'q' && app->prompt.kind != PROMPT_COMMAND &&
        input->key != ':')
        app->document->live.has_warned_of_quitting = false;
    if (app->prompt.kind != PROMPT_NONE)
        prompt_handle(app, input);
    else if (app->overlay.kind != OVERLAY_NONE)
        overlay_handle(app, input);
    else if (input_is_mouse(input))
        handle_mouse(app, input);
    else
        handle_key(app, input->key);
    baseline_follow(app);
}

void app_handle(struct app *app, const struct user_input *input)
{
    if (input->key != INPUT_RESIZE)
        trail_follow(app, input, handle);
}

void app_press(struct app *app, struct text keys)
{
    const struct host host = app->host;
    const struct progress progress = app_progress(app);
    app->host.edit = NULL;
    app->detour = (struct error){0};
    while (keys.length && !app->wants_to_quit &&
           progress_report(&progress, "Going there", FRACTION_UNKNOWN)) {
        const struct user_input input = input_next(&keys);
        app_handle(app, &input);
        if (app->prompt.kind != PROMPT_COMMAND)
            app_draw_unseen(app);
    }
    app->host = host;
}

#include "tui/app/sharing.h"

#include "core/base/utf8.h"
#include "core/query/overview.h"
#include "core/state/state.h"
#include "core/state/typed_range.h"
#include "tui/app/opening.h"
#include "tui/screen/terminal.h"

/* ---- The report ---- */

static void add_fact(struct buffer *out, const char *label, struct buffer *fact)
{
    buffer_printf(out, "%-9s", label);
    utf8_add_printable(out, buffer_text(fact));
    buffer_add_char(out, '\n');
    buffer_truncate(fact, 0);
}

static void add_recording(struct buffer *out, const char *label, const struct trace *trace)
{
    const struct run_info *run = trace_loaded_run(trace);
    struct buffer fact = {0};
    buffer_printf(&fact, "%s, run %d", trace->title, run->number);
    if (run->target)
        buffer_printf(&fact, ", of %s", run->target);
    if (run->start_unix_ns != NO_TIME)
        buffer_printf(&fact, ", recorded %s", format_date(run->start_unix_ns).text);
    add_fact(out, label, &fact);
    for (size_t i = 0; i < trace->warning_count; i++) {
        buffer_add_string(&fact, trace->warnings.items[i].detail);
        add_fact(out, "Warning:", &fact);
    }
    buffer_clear(&fact);
}

static void add_facts(struct app *app, struct buffer *out)
{
    const struct trace *trace = app_trace(app);
    add_recording(out, "Trace:", trace);
    if (baseline_recording(app))
        add_recording(out, "Against:", app->place.baseline.trace);

    struct buffer fact = {0};
    app_describe_range(app, &fact);
    if (trace->has_clock) {
        buffer_add_string(&fact, " (");
        typed_range_write(&fact, app_range(app));
        buffer_add_char(&fact, ')');
    }
    add_fact(out, "Range:", &fact);

    buffer_add_string(&fact, views[app->place.view]->name);
    if (app->place.lane && trace->has_clock)
        buffer_printf(&fact, ", with the lane %s selected",
                      trace_lane(trace, app->place.lane)->title);
    if (trace->metric != trace->default_metric)
        buffer_printf(&fact, ", weighing %s", trace_metric(trace, trace->metric)->name);
    add_fact(out, "View:", &fact);
    if (app->place.baseline.trace) {
        baseline_describe(app, &fact);
        add_fact(out, "Sides:", &fact);
    }

    struct route route = trail_route(app);
    if (opening_write_command(app, &route, false, &fact))
        buffer_printf(out, "%-9s%s\n", "Command:", fact.data);
    route_clear(&route);
    buffer_clear(&fact);
}

/* The view's own words say what its options are. */
static void add_screen(struct app *app, struct buffer *out)
{
    app_draw_unseen(app);
    for (int y = 1; y < app->height - 1; y++) {
        const size_t start = out->length;
        grid_add_row(&app->unseen, y, out);
        if (out->length > start || !text_ends_with(buffer_text(out), "\n\n"))
            buffer_add_char(out, '\n');
    }
}

void sharing_write_report(struct app *app, struct buffer *out)
{
    struct buffer details = {0};
    if (views[app->place.view]->copy)
        views[app->place.view]->copy(app, &details);
    add_facts(app, out);
    buffer_add_char(out, '\n');
    add_screen(app, out);
    if (!text_ends_with(buffer_text(out), "\n\n"))
        buffer_add_char(out, '\n');
    buffer_add(out, buffer_text(&details));
    buffer_clear(&details);
}

/* ---- The clipboard ---- */

static void send_text(struct app *app, const struct buffer *text)
{
    if (app->host.copy)
        app->host.copy(app->host.context, buffer_text(text));
}

/* Keeps whole lines, since half a row could read as another number. Returns how many it left out.
 */
static int64_t fit_clipboard(struct buffer *text)
{
    if (text->length <= MAX_COPY_BYTES)
        return 0;
    size_t length = MAX_COPY_BYTES - sizeof(struct label);
    while (length && text->data[length - 1] != '\n')
        length--;
    int64_t count = text->data[text->length - 1] != '\n';
    for (size_t i = length; i < text->length; i++)
        count += text->data[i] == '\n';
    buffer_truncate(text, length);
    buffer_printf(text, "(%s left out)\n", format_counted(count, "more line").text);
    return count;
}

void sharing_copy_report(struct app *app, int unused)
{
    (void)unused;
    struct buffer text = {0};
    sharing_write_report(app, &text);
    const int64_t left_count = fit_clipboard(&text);
    send_text(app, &text);
    if (left_count)
        app_say(app, STYLE_WARNING, "Sent all but %s to the clipboard; :write FILE has those too",
                format_counted(left_count, "line").text);
    else
        app_say(app, STYLE_PLAIN,
                "Sent %s to the clipboard; if it does not arrive, use :write FILE",
                format_counted((int64_t)text.length, "byte").text);
    buffer_clear(&text);
    trail_leave_out(app);
}

void sharing_copy_command(struct app *app, int unused)
{
    (void)unused;
    struct route route = trail_route(app);
    struct buffer command = {0};
    if (!opening_write_command(app, &route, true, &command)) {
        app_say(app, STYLE_WARNING, "This stream is in no file yet; :save FILE, and then Y");
    } else {
        send_text(app, &command);
        if (route.is_exact)
            app_say(app, STYLE_PLAIN, "Copied: %s", command.data);
        else
            app_say(app, STYLE_WARNING,
                    "Copied the end of a long way here; earlier options may be missing");
    }
    buffer_clear(&command);
    route_clear(&route);
    trail_leave_out(app);
}

/* ---- Visits ---- */

bool sharing_end_visit(struct app *app, struct error *error)
{
    const struct fingerprint fingerprint = app->document->of_visits;
    if (!fingerprint.of_events || !app->trail.has_moved)
        return true;
    struct route route = trail_route(app);
    struct buffer keys = {0};
    if (app_trace(app)->runs.count > 1 && load_can_repeat(&app->document->request))
        input_spell_command(&keys, "run",
                            label_printf("%d", trace_loaded_run(app_trace(app))->number).text);
    input_spell_command(&keys, "at", route.spot.data);
    buffer_add(&keys, buffer_text(&route.keys));
    const bool is_kept = state_keep_visit(fingerprint, keys.data, error);
    buffer_clear(&keys);
    route_clear(&route);
    return is_kept;
}

bool sharing_offers_return(struct app *app)
{
    return app->document->last_visit && !app->trail.has_moved;
}

/* If the keys begin by loading a run, this does so and takes those. The rest mean nothing without.
 */
static bool return_to_run(struct app *app, struct text *keys)
{
    if (!text_starts_with(*keys, ":run "))
        return true;
    const int run = (int)strtol(keys->data + strlen(":run "), NULL, 10);
    while (keys->length && input_next(keys).key != INPUT_ENTER)
        continue;
    app_load_run(app, run);
    return run == trace_loaded_run(app_trace(app))->number;
}

void sharing_return(struct app *app, int unused)
{
    (void)unused;
    char *visit = app->document->last_visit ? xstrdup(app->document->last_visit) : NULL;
    struct text keys = text_of(visit);
    if (!visit) {
        app_say(app, STYLE_DIM, "No earlier visit to this recording is known");
    } else if (return_to_run(app, &keys)) {
        app_remember(app);
        app_start_over(app);
        app_press(app, keys);
        if (error_is_set(&app->detour))
            app_say(app, STYLE_WARNING, "Not quite where the last visit ended: %s",
                    app->detour.message);
        else if (!app->is_cancelled)
            app_say(app, STYLE_PLAIN, "This is where the last visit ended");
    }
    free(visit);
    trail_leave_out(app);
}

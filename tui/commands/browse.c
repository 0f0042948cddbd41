#include "tui/commands/browse.h"

#include "core/query/metrics.h"
#include "core/state/typed_range.h"
#include "tui/app/opening.h"
#include "tui/app/session.h"
#include "tui/app/sharing.h"
#include "tui/commands/browse_baseline.h"
#include "tui/commands/inspect.h"
#include "tui/screen/signals.h"

#include <poll.h>
#include <unistd.h>

#define AWAIT_STEP_MS 100

static enum exit_status refuse_without_terminal(struct invocation *invocation)
{
    /* A file that cannot be opened is the more useful complaint. A stream might never end. */
    const struct error no_terminal = invocation->error;
    invocation->error = (struct error){0};
    if (!stream_suits(&invocation->request))
        trace_close(command_load(invocation, &invocation->request, NULL));
    error_set(&invocation->error, "%s", no_terminal.message);
    return EXIT_FAILED;
}

static struct document *document_for(const struct invocation *invocation, struct trace *trace)
{
    trace_choose_metric(trace, option_value(&invocation->arguments, OPTION_METRIC));
    struct document *document = document_new(trace, invocation->loader, &invocation->request);
    document->frames.hides_inlined = option_is_given(&invocation->arguments, OPTION_NO_INLINE);
    document->source_folders = option_values(&invocation->arguments, OPTION_SOURCES);
    return document;
}

static void begin_app(struct app *app, const struct invocation *invocation, struct trace *trace)
{
    app_init(app, document_for(invocation, trace));
    app->arguments = &invocation->arguments;
    bookmarking_begin(app);
}

/* A stream's clock may shift until it ends, so its bookmarks can be filed only then. After a hangup
 * nobody is waiting, but otherwise a signal gives up. */
static void keep_stream_bookmarks(struct invocation *invocation, struct app *app)
{
    struct bookmarks *bookmarks = &app->document->bookmarks;
    struct stream *stream = app->document->live.stream;
    if (!bookmarks->unkept.count)
        return;
    const struct progress progress = command_progress(invocation);
    const bool was_signalled = signals_ending();
    live_rest(app->document);
    stream_stop(stream);
    while (stream_status(stream).phase < STREAM_DONE && (was_signalled || !signals_ending())) {
        progress_report(&progress, "Keeping the bookmarks", stream_status(stream).fraction);
        poll(&(struct pollfd){stream_descriptor(stream), POLLIN, 0}, 1, AWAIT_STEP_MS);
    }
    command_hide_progress(invocation);
    live_catch_up(app);
    struct error error = {0};
    bookmarks_sync(bookmarks, app_trace(app), &error);
    ARRAY_EACH (const struct bookmark_change, change, &bookmarks->unkept) {
        struct buffer time = {0};
        typed_range_write(&time, change->range);
        print_line(invocation->err,
                   "lanescope: the change to the bookmark %s at %s is not kept: %s", change->name,
                   time.data, error_is_set(&error) ? error.message : "cancelled");
        buffer_clear(&time);
    }
}

/* Takes the trace. `stream` is its own, or NULL. */
static enum exit_status show(struct invocation *invocation, struct trace *trace,
                             struct stream *stream)
{
    const struct load_request *request = &invocation->request;
    const bool shuns_color = option_is_given(&invocation->arguments, OPTION_NO_COLOR) ||
                             text_of(getenv("NO_COLOR")).length;
    const struct terminal_options options = {
        .uses_color = option_is_given(&invocation->arguments, OPTION_COLOR) || !shuns_color,
        .uses_mouse = !option_is_given(&invocation->arguments, OPTION_NO_MOUSE),
        .forces_unicode = option_is_given(&invocation->arguments, OPTION_UNICODE),
    };
    struct app app;
    begin_app(&app, invocation, trace);
    if (trace->is_growing)
        live_begin(&app, stream, !load_can_repeat(request));
    struct error error = {0};
    if (browse_open_baseline(invocation, &app) &&
        session_run(&app, &options, option_is_given(&invocation->arguments, OPTION_ASCII),
                    &invocation->error) &&
        !sharing_end_visit(&app, &error))
        print_line(invocation->err, "lanescope: cannot keep the place for the next visit: %s",
                   error.message);
    if (app_trace(&app)->is_growing && !app.document->live.is_only_copy)
        keep_stream_bookmarks(invocation, &app);
    return command_finish(invocation, app_finish(&app));
}

static bool read_disk_cap(struct invocation *invocation, int64_t *bytes)
{
    const char *size = option_value(&invocation->arguments, OPTION_MAX_DISK);
    *bytes = DEFAULT_DISK_CAP_BYTES;
    return !size || (parse_size(text_of(size), bytes) && *bytes > 0) ||
           FAIL(&invocation->error, "--max-disk takes a size such as 500M or 8G, not '%s'", size);
}

/* Before the first byte nothing is written, since ssh may be asking for a password. */
static struct trace *await_trace(struct invocation *invocation, struct stream *stream)
{
    const struct progress progress = command_progress(invocation);
    struct stream_status status = stream_status(stream);
    while (!status.has_preview && status.phase < STREAM_DONE && !signals_ending()) {
        if (status.phase != STREAM_WAITING || invocation->request.feed.follows)
            progress_report(&progress,
                            status.stage.text[0] ? status.stage.text : "Waiting for events",
                            status.fraction);
        poll(&(struct pollfd){stream_descriptor(stream), POLLIN, 0}, 1, AWAIT_STEP_MS);
        status = stream_status(stream);
    }
    command_hide_progress(invocation);
    if (status.has_preview || status.phase == STREAM_DONE)
        return stream_open(stream, &invocation->error);
    error_set(&invocation->error, "%s",
              status.phase == STREAM_FAILED ? status.error.message : "cancelled");
    return NULL;
}

static enum exit_status browse_stream(struct invocation *invocation, int64_t disk_cap_bytes)
{
    struct stream *stream =
        stream_start(invocation->loader, &invocation->request, disk_cap_bytes, &invocation->error);
    struct trace *trace = stream ? await_trace(invocation, stream) : NULL;
    if (trace && !trace->is_growing)
        command_print_warnings(invocation, trace);
    const enum exit_status status = trace ? show(invocation, trace, stream) : EXIT_FAILED;
    stream_free(stream);
    return status;
}

static struct trace *load_weighed(struct invocation *invocation)
{
    const char *metric = option_value(&invocation->arguments, OPTION_METRIC);
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (trace && metric && !metrics_find(trace, metric, &invocation->error)) {
        error_prefix(&invocation->error, trace->title);
        trace_close(trace);
        return NULL;
    }
    return trace;
}

static enum exit_status browse(struct invocation *invocation)
{
    struct load_request *request = &invocation->request;
    int64_t disk_cap_bytes;
    if (!read_disk_cap(invocation, &disk_cap_bytes) || !browse_check_baseline(invocation) ||
        !opening_check(&invocation->arguments, &invocation->error))
        return EXIT_USAGE;
    request->feed.follows = option_is_given(&invocation->arguments, OPTION_FOLLOW);
    if (request->feed.follows && request->inputs.count > 1)
        return USAGE_ERROR(invocation, "--follow takes one file");
    /* What such an option names may come last, so a pipe is read to its end first. */
    const bool names_place = options_given(&invocation->arguments, OPTION_LIST(PLACE_OPTIONS));
    const bool is_live = option_is_given(&invocation->arguments, OPTION_LIVE);
    if (names_place && (request->feed.follows || is_live))
        return USAGE_ERROR(invocation,
                           "--%s opens before the events have come, so no option can name a time, "
                           "a thread or a function",
                           is_live ? "live" : "follow");
    if (!terminal_is_there(&invocation->error))
        return refuse_without_terminal(invocation);
    if ((stream_suits(request) && !names_place) || is_live)
        return browse_stream(invocation, disk_cap_bytes);
    struct trace *trace = load_weighed(invocation);
    return trace ? show(invocation, trace, NULL) : EXIT_FAILED;
}

enum exit_status browse_descriptor(struct invocation *invocation, int descriptor, const char *title)
{
    static const char *const inputs[] = {"-"};
    invocation->request.inputs = (struct path_list){inputs, 1};
    invocation->request.title = title;
    dup2(descriptor, STDIN_FILENO);
    close(descriptor);
    const enum exit_status status = browse(invocation);
    close(STDIN_FILENO); /* in case it was never read */
    return status;
}

static enum exit_status run_demo(struct invocation *invocation)
{
    if (option_is_given(&invocation->arguments, OPTION_OUTPUT) &&
        option_is_given(&invocation->arguments, OPTION_LIVE))
        return USAGE_ERROR(invocation, "--live shows the demo and -o saves it; give one of them");
    return option_is_given(&invocation->arguments, OPTION_OUTPUT) ? save_database(invocation)
                                                                  : browse(invocation);
}

static bool goes_on(void *context, const char *stage, double fraction, bool yields)
{
    (void)context, (void)stage, (void)fraction, (void)yields;
    return !signals_ending();
}

static enum exit_status render(struct invocation *invocation)
{
    const char *size = option_value(&invocation->arguments, OPTION_SIZE);
    int width, height;
    if (!app_parse_size(size ? size : "120x40", &width, &height))
        return USAGE_ERROR(invocation, "--size takes COLSxROWS, each from 1 to %d, such as 120x40",
                           MAX_SCREEN_SIDE);
    if (!browse_check_baseline(invocation) ||
        !opening_check(&invocation->arguments, &invocation->error))
        return EXIT_USAGE;
    struct trace *trace = load_weighed(invocation);
    if (!trace)
        return EXIT_FAILED;

    struct grid grid = {.is_ascii = option_is_given(&invocation->arguments, OPTION_ASCII),
                        .palette = option_is_given(&invocation->arguments, OPTION_COLOR)
                                       ? PALETTE_256
                                       : PALETTE_NONE};
    struct app app;
    begin_app(&app, invocation, trace);
    app.host.keep_working = goes_on;
    app.width = width;
    app.height = height;
    if (browse_open_baseline(invocation, &app) && opening_go(&app, &invocation->error)) {
        app_draw(&app, &grid, width, height);
        grid_print(&grid, invocation->out);
    }
    grid_clear(&grid);
    return command_finish(invocation, app_finish(&app));
}

const struct command browse_command = {
    .synopsis = "FILE...",
    .summary = "browse a trace; a pipe, or with --follow a growing file, as it arrives",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_METRIC, SCREEN_OPTIONS, OPENING_OPTIONS,
                           BASELINE_OPTIONS, OPTION_FOLLOW, OPTION_MAX_DISK),
    .run = browse,
};

const struct command demo_command = {
    .name = "demo",
    .synopsis = "[--live | -o OUT.db]",
    .summary = "browse, or save, a synthetic recording that shows every kind of lane",
    .options = OPTION_LIST(SCREEN_OPTIONS, OPENING_OPTIONS, BASELINE_OPTIONS, OPTION_METRIC,
                           OUTPUT_OPTIONS, OPTION_LIVE),
    .takes_no_files = true,
    .run = run_demo,
};

const struct command render_command = {
    .name = "render",
    .synopsis = "[--size 120x40] [--keys KEYS] [--ascii] [--color] FILE...",
    .summary = "print the screen as it is after KEYS, with no terminal",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_METRIC, OPTION_ASCII, OPTION_COLOR, OPTION_SIZE,
                           OPENING_OPTIONS, BASELINE_OPTIONS, OPTION_SOURCES, OPTION_NO_INLINE),
    .run = render,
};

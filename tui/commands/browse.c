#include "tui/commands/browse.h"

#include "core/query/metrics.h"
#include "tui/app/session.h"
#include "tui/commands/browse_baseline.h"
#include "tui/commands/inspect.h"
#include "tui/screen/signals.h"

#include <poll.h>
#include <unistd.h>

#define MAX_RENDER_SIDE 2000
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
    app_init(&app, document_for(invocation, trace));
    if (trace->is_growing)
        live_begin(&app, stream, !load_can_repeat(request));
    if (browse_open_baseline(invocation, &app))
        session_run(&app, &options, option_is_given(&invocation->arguments, OPTION_ASCII),
                    &invocation->error);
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
    if (!read_disk_cap(invocation, &disk_cap_bytes) || !browse_check_baseline(invocation))
        return EXIT_USAGE;
    request->feed.follows = option_is_given(&invocation->arguments, OPTION_FOLLOW);
    if (request->feed.follows && request->inputs.count > 1)
        return USAGE_ERROR(invocation, "--follow takes one file");
    if (!terminal_is_there(&invocation->error))
        return refuse_without_terminal(invocation);
    if (stream_suits(request) || option_is_given(&invocation->arguments, OPTION_LIVE))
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

static bool read_size(const char *size, int *width, int *height)
{
    const size_t cross = strcspn(size, "x");
    uint64_t columns, rows;
    if (!text_to_uint((struct text){size, cross}, &columns) ||
        !text_to_uint(text_skip(text_of(size), cross + 1), &rows) || !columns || !rows ||
        columns > MAX_RENDER_SIDE || rows > MAX_RENDER_SIDE)
        return false;
    *width = (int)columns;
    *height = (int)rows;
    return true;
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
    if (!read_size(size ? size : "120x40", &width, &height))
        return USAGE_ERROR(invocation, "--size takes COLSxROWS, each from 1 to %d, such as 120x40",
                           MAX_RENDER_SIDE);
    if (!browse_check_baseline(invocation))
        return EXIT_USAGE;
    struct trace *trace = load_weighed(invocation);
    if (!trace)
        return EXIT_FAILED;

    struct grid grid = {.is_ascii = option_is_given(&invocation->arguments, OPTION_ASCII),
                        .palette = option_is_given(&invocation->arguments, OPTION_COLOR)
                                       ? PALETTE_256
                                       : PALETTE_NONE};
    struct app app;
    app_init(&app, document_for(invocation, trace));
    if (!browse_open_baseline(invocation, &app))
        return command_finish(invocation, app_finish(&app));
    app.host.keep_working = goes_on;
    app_draw(&app, &grid, width, height);
    struct text keys = text_of(option_value(&invocation->arguments, OPTION_KEYS));
    while (keys.length && !app.wants_to_quit && !signals_ending()) {
        const struct user_input input = input_next(&keys);
        app_handle(&app, &input);
        app_draw(&app, &grid, width, height);
    }
    grid_print(&grid, invocation->out);
    grid_clear(&grid);
    return command_finish(invocation, app_finish(&app));
}

const struct command browse_command = {
    .synopsis = "FILE...",
    .summary = "browse a trace; a pipe, or with --follow a growing file, as it arrives",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_METRIC, SCREEN_OPTIONS, BASELINE_OPTIONS,
                           OPTION_FOLLOW, OPTION_MAX_DISK),
    .run = browse,
};

const struct command demo_command = {
    .name = "demo",
    .synopsis = "[--live | -o OUT.db]",
    .summary = "browse, or save, a synthetic recording that shows every kind of lane",
    .options = OPTION_LIST(SCREEN_OPTIONS, BASELINE_OPTIONS, OUTPUT_OPTIONS, OPTION_LIVE),
    .takes_no_files = true,
    .run = run_demo,
};

const struct command render_command = {
    .name = "render",
    .synopsis = "[--size 120x40] [--keys KEYS] [--ascii] [--color] FILE...",
    .summary = "print the screen as it is after KEYS, with no terminal",
    .options = OPTION_LIST(LOADING_OPTIONS, OPTION_METRIC, OPTION_ASCII, OPTION_COLOR, OPTION_SIZE,
                           OPTION_KEYS, OPTION_SOURCES, OPTION_NO_INLINE, BASELINE_OPTIONS),
    .run = render,
};

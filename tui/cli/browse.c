#include "tui/cli/browse.h"

#include "tui/cli/inspect.h"
#include "tui/session.h"
#include "tui/signals.h"

#include <unistd.h>

#define MAX_RENDER_SIDE 2000

static bool is_given(const struct invocation *invocation, enum option option)
{
    return option_value(&invocation->arguments, option) != NULL;
}

static enum exit_status browse(struct invocation *invocation)
{
    if (!terminal_is_there(&invocation->error)) {
        /* A file that cannot be opened is the more useful complaint. */
        const struct error no_terminal = invocation->error;
        invocation->error = (struct error){0};
        trace_close(command_load(invocation, &invocation->request, NULL));
        error_set(&invocation->error, "%s", no_terminal.message);
        return EXIT_FAILED;
    }
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (!trace)
        return EXIT_FAILED;
    const bool shuns_color =
        is_given(invocation, OPTION_NO_COLOR) || text_of(getenv("NO_COLOR")).length;
    const struct terminal_options options = {
        .uses_color = is_given(invocation, OPTION_COLOR) || !shuns_color,
        .uses_mouse = !is_given(invocation, OPTION_NO_MOUSE),
        .forces_unicode = is_given(invocation, OPTION_UNICODE),
    };
    struct app app;
    app_init(&app, trace, invocation->loader, &invocation->request);
    session_run(&app, &options, is_given(invocation, OPTION_ASCII), &invocation->error);
    return command_finish(invocation, app_finish(&app));
}

enum exit_status browse_descriptor(struct invocation *invocation, int descriptor, const char *title)
{
    (void)title;
    const struct label path = label_printf("/dev/fd/%d", descriptor);
    invocation->request.inputs = (struct path_list){(const char *const[]){path.text}, 1};
    const enum exit_status status = browse(invocation);
    close(descriptor);
    return status;
}

static enum exit_status run_demo(struct invocation *invocation)
{
    return is_given(invocation, OPTION_OUTPUT) ? save_database(invocation) : browse(invocation);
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
    struct trace *trace = command_load(invocation, &invocation->request, NULL);
    if (!trace)
        return EXIT_FAILED;

    struct grid grid = {.is_ascii = is_given(invocation, OPTION_ASCII),
                        .palette = is_given(invocation, OPTION_COLOR) ? PALETTE_256 : PALETTE_NONE};
    struct app app;
    app_init(&app, trace, invocation->loader, &invocation->request);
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
    .summary = "browse a trace",
    .options = LOADING_OPTIONS | SCREEN_OPTIONS,
    .run = browse,
};

const struct command demo_command = {
    .name = "demo",
    .synopsis = "[-o OUT.db]",
    .summary = "browse, or save, a synthetic recording that shows every kind of lane",
    .options = SCREEN_OPTIONS | OPTION_BIT(OUTPUT),
    .takes_no_files = true,
    .run = run_demo,
};

const struct command render_command = {
    .name = "render",
    .synopsis = "[--size 120x40] [--keys KEYS] [--ascii] [--color] FILE...",
    .summary = "print the screen as it is after KEYS, with no terminal",
    .options = LOADING_OPTIONS | OPTION_BIT(ASCII) | OPTION_BIT(COLOR) | OPTION_BIT(SIZE) |
               OPTION_BIT(KEYS),
    .run = render,
};

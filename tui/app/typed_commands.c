#include "tui/app/typed_commands.h"

#include "tui/app/app.h"

static void go_to(struct app *app, struct text operand)
{
    char *start = text_copy(operand);
    char *dots = strstr(start, "..");
    if (dots)
        *dots = '\0';
    struct range range;
    const struct range extent = app_trace(app)->extent;
    if (!parse_time(text_of(start), &range.start_ns) ||
        (dots && !(parse_time(text_of(dots + 2), &range.end_ns) && range_length(range) > 0)))
        app_say(app, STYLE_ERROR, "Give a time such as 1.5s, or a range such as 1.2s..1250ms");
    else if (range.start_ns >= extent.end_ns)
        app_say(app, STYLE_ERROR, "The trace ends at %s",
                format_time(extent.end_ns, NS_PER_MS).text);
    else
        views[VIEW_TIMELINE]->go_to(app,
                                    dots ? range : (struct range){range.start_ns, range.start_ns});
    free(start);
}

static void load_run(struct app *app, struct text operand)
{
    int number;
    if (text_to_positive(operand, &number))
        app_load_run(app, number);
    else
        app_say(app, STYLE_ERROR, "Give the number of a run; @ lists them");
}

static void run_sql(struct app *app, struct text query)
{
    views[VIEW_SQL]->submit(app, query);
}

/* No shell has seen it, so ~ is still there. The caller frees the result. */
static char *typed_path(struct text operand)
{
    const char *home = text_starts_with(operand, "~/") ? getenv("HOME") : NULL;
    return home ? string_printf("%s%.*s", home, TEXT_ARGS(text_skip(operand, 1)))
                : text_copy(operand);
}

static void compare_with_file(struct app *app, struct text operand)
{
    char *path = typed_path(operand);
    baseline_open(app, path, LAST_RUN);
    free(path);
}

static bool print_details(void *context, FILE *file)
{
    struct app *app = context;
    struct buffer text = {0};
    if (views[app->place.view]->copy)
        views[app->place.view]->copy(app, &text);
    fputs(buffer_string(&text), file);
    buffer_clear(&text);
    return true;
}

static void write_details(struct app *app, struct text operand)
{
    /* Not to a pipe, which could hold up the screen, nor to the screen itself. */
    static const struct output_kind kind = {.mode = 0666, .needs_file = true};
    char *path = typed_path(operand);
    struct error error = {0};
    if (output_print((struct output_request){path, REPLACE_NOTHING}, &kind, print_details, app,
                     &error))
        app_say(app, STYLE_PLAIN, "Wrote %s", path);
    else
        app_say(app, STYLE_ERROR, "Not written: %s", error.message);
    free(path);
}

static void save(struct app *app, struct text operand)
{
    char *path = typed_path(operand);
    struct load_request request = app->document->request;
    request.progress = app_progress(app);
    struct error error = {0};
    app->document->live.has_warned_of_quitting = false;
    const bool is_again = text_is(text_of(app->document->saved_path), path);
    const struct output_request saving = {path, is_again ? REPLACE_SAME_KIND : REPLACE_NOTHING};
    if (!load_save_open(&request, app_trace(app), saving, &error)) {
        app_say(app, STYLE_ERROR, "Not saved: %s", error.message);
        free(path);
        return;
    }
    app_say(app, STYLE_PLAIN,
            app_trace(app)->is_growing ? "Saved %s, as far as it has come" : "Saved %s", path);
    app->document->live.is_saved = true;
    free(app->document->saved_path);
    app->document->saved_path = path;
}

const struct typed_command typed_commands[] = {
    {"baseline", "FILE", "Compare with another recording", compare_with_file},
    {"goto", "TIME[..TIME]", "Go to a time such as 1.5s, or select a range", go_to},
    {"run", "N", "Load another run", load_run},
    {"save", "FILE", "Save the database as a new file", save},
    {"sql", "QUERY", "Run a query; :start_ns and :end_ns are the range", run_sql},
    {"write", "FILE", "Write what y would copy to a new file", write_details},
    {0},
};

void typed_command_run(struct app *app, struct text line)
{
    const char *space = memchr(line.data, ' ', line.length);
    const struct text name = {line.data, space ? (size_t)(space - line.data) : line.length};
    const struct text operand = text_trim(text_skip(line, name.length));
    for (const struct typed_command *command = typed_commands; command->name; command++) {
        if (!text_is(name, command->name))
            continue;
        if (operand.length)
            command->run(app, operand);
        else
            app_say(app, STYLE_ERROR, "Usage: :%s %s", command->name, command->operand);
        return;
    }
    const struct action *action = action_named(views[app->place.view]->actions, name);
    if (!action)
        action =
            text_is(name, "q") ? action_for_key(app_actions, 'q') : action_named(app_actions, name);
    if (action)
        action->run(app, action->argument);
    else
        app_say(app, STYLE_ERROR, "There is no command %.*s; ? lists them", TEXT_ARGS(name));
}

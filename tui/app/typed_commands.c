#include "tui/app/typed_commands.h"

#include "tui/app/app.h"
#include "tui/app/sharing.h"
#include "tui/app/spot.h"

static void go_to(struct app *app, struct text operand)
{
    struct range range = {0};
    struct error error = {0};
    const struct range extent = app_trace(app)->extent;
    if (!app_trace(app)->has_clock)
        error_set(&error, "This profile has no clock, so there is no time to go to");
    else if (!typed_range_read(operand, &app->document->bookmarks, &range, &error) ||
             (range_length(range) <= 0 && text_contains(operand, TEXT(".."))))
        error_set(&error, "Give a time such as 1.5s, or a range such as 1.2s..1250ms");
    else if (range.start_ns >= extent.end_ns)
        error_set(&error, "The trace ends at %s", format_time(extent.end_ns, NS_PER_MS).text);
    if (error_is_set(&error))
        app_say(app, STYLE_ERROR, "%s", error.message);
    else
        views[VIEW_TIMELINE]->go_to(app, range);
    trail_jump(app);
}

static void go_to_spot(struct app *app, struct text words)
{
    struct error error = {0};
    if (!spot_go(app, words, &error)) {
        app_say(app, STYLE_ERROR, "%s", error.message);
        error_set(&app->detour, "%s", error.message);
    }
    trail_jump(app);
}

static void choose(struct app *app, enum choice choice, struct text operand)
{
    const struct view *view = views[choice < CHOOSE_KIND ? VIEW_TIMELINE : VIEW_TREE];
    const enum view_id from = app->place.view;
    char *name = text_copy(operand);
    ARRAY_PUSH(&app->chosen_names, name);
    struct error error = {0};
    if (view->choose(app, choice, name, &error))
        return;
    app_say(app, STYLE_ERROR, "%s", error_is_set(&error) ? error.message : "Cancelled");
    /* As an option, it would keep the screen from opening. */
    if (app->place.view == from)
        trail_leave_out(app);
    else
        trail_jump(app);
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
    if (text_contains(query, TEXT("bookmarks")))
        bookmarks_show_to_sql(&app->document->bookmarks, app_trace(app));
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
    trail_jump(app);
}

static bool print_details(void *context, FILE *file)
{
    struct buffer text = {0};
    sharing_write_report(context, &text);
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
    trail_leave_out(app);
}

static bool add_bookmarks(void *bookmarks, const char *path, struct error *error)
{
    return bookmarks_save(bookmarks, path, error);
}

static void save(struct app *app, struct text operand)
{
    trail_leave_out(app);
    /* What cannot be written to the store is in the list all the same. */
    const bool has_all = bookmarking_sync(app) || app->document->bookmarks.unkept.count;
    char *path = typed_path(operand);
    struct load_request request = app->document->request;
    request.progress = app_progress(app);
    request.last_touch.run = add_bookmarks;
    request.last_touch.context = &app->document->bookmarks;
    struct error error = {0};
    app->document->live.has_warned_of_quitting = false;
    const bool is_again = text_is(text_of(app->document->saved_path), path);
    const struct output_request saving = {path, is_again ? REPLACE_SAME_KIND : REPLACE_NOTHING};
    if (!load_save_open(&request, app_trace(app), saving, &error)) {
        app_say(app, STYLE_ERROR, "Not saved: %s", error.message);
        free(path);
        return;
    }
    const size_t count = app->document->bookmarks.all.count;
    app_say(app, has_all ? STYLE_PLAIN : STYLE_WARNING, "Saved %s%s%s%s%s", path,
            count ? " with " : "", count ? format_counted((int64_t)count, "bookmark").text : "",
            app_trace(app)->is_growing ? ", as far as it has come" : "",
            has_all ? "" : "; the kept bookmarks cannot be read");
    app->bookmarking.has_unsaved = false;
    app->document->live.is_saved = true;
    free(app->document->saved_path);
    app->document->saved_path = path;
}

const struct typed_command typed_commands[] = {
    {"baseline", "FILE", "Compare with another recording", compare_with_file},
    {"goto", "TIME[..TIME]", "Go to a time such as 1.5s or @bookmark, or select a range", go_to},
    {"at", "PLACE", "Go to a place, as Y writes it", go_to_spot},
    {"signpost", "NAME", "Go to the longest instance of a signpost in the range",
     .choice = CHOOSE_SIGNPOST},
    {"during", "KIND[:NAME]", "Go to the longest of these events in the range",
     .choice = CHOOSE_EVENTS},
    {"thread", "NAME|TID", "Select the lane of a thread", .choice = CHOOSE_THREAD},
    {"process", "NAME|PID", "Select the lane of a process", .choice = CHOOSE_PROCESS},
    {"kind", "KIND", "Make the call tree of these events", .choice = CHOOSE_KIND},
    {"focus", "FUNCTION", "Focus the call tree on a function", .choice = CHOOSE_FOCUS},
    {"charge", "NAME", "Charge a function or an image to its callers", .choice = CHOOSE_CHARGE},
    {"prune", "NAME", "Prune the stacks that hold a function or an image", .choice = CHOOSE_PRUNE},
    {"run", "N", "Load another run", load_run},
    {"save", "FILE", "Save the database, with the bookmarks, as a new file", save},
    {"sql", "QUERY", "Run a query; :start_ns and :end_ns are the range", run_sql},
    {"write", "FILE", "Write what y would copy to a new file", write_details},
    {0},
};

void typed_command_run(struct app *app, struct text line)
{
    struct text rest = line;
    const struct text name = text_take_until(&rest, ' '), operand = text_trim(rest);
    const struct typed_command *command = typed_commands;
    while (command->name && !text_is(name, command->name))
        command++;
    const struct action *action = action_named(views[app->place.view]->actions, name);
    if (!action)
        action =
            text_is(name, "q") ? action_for_key(app_actions, 'q') : action_named(app_actions, name);

    /* Where an action has a command's name, it does the same to what is selected. */
    if (command->run && operand.length)
        command->run(app, operand);
    else if (command->name && operand.length)
        choose(app, command->choice, operand);
    else if (action && !command->run)
        action->run(app, action->argument);
    else if (command->name)
        app_say(app, STYLE_ERROR, "Usage: :%s %s", command->name, command->operand);
    else
        app_say(app, STYLE_ERROR, "There is no command %.*s; ? lists them", TEXT_ARGS(name));
}

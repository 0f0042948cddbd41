#include "tui/app/opening.h"

#include "core/base/shell.h"
#include "core/base/utf8.h"
#include "tui/app/spot.h"

/* These are words of a spot too, by the same names. */
static const enum option spot_options[] = {
    OPTION_BASELINE, OPTION_BASELINE_RUN, OPTION_BASELINE_RANGE, OPTION_RANGE,
    OPTION_VIEW,     OPTION_METRIC,       OPTION_NO_INLINE};

/* In the order in which they are applied. One with no key is the command of the same name. */
static const struct tree_option {
    enum option option;
    char key;
} tree_options[] = {
    {OPTION_KIND},
    {OPTION_BY_COUNT, '#'},
    {OPTION_TOP_FUNCTIONS, 'T'},
    {OPTION_INVERT, 'i'},
    {OPTION_BY_THREAD, 't'},
    {OPTION_ALL_STATES, 'a'},
    {OPTION_BY_STATE, 'S'},
    {OPTION_HIDE_SYSTEM, 'H'},
    {OPTION_FLATTEN, 'r'},
    {OPTION_FOLD_RECURSION, 'R'},
    {OPTION_BY_IMAGE, 'A'},
    {OPTION_CHARGE},
    {OPTION_PRUNE},
    {OPTION_FOCUS},
    {OPTION_HEAVIEST, 'e'},
};

static bool shows_tree(enum view_id view)
{
    return view == VIEW_TREE || view == VIEW_FLAME;
}

/* ---- From options to the screen ---- */

bool opening_check(const struct arguments *arguments, struct error *error)
{
    static const enum option single[] = {OPTION_SIGNPOST, OPTION_DURING, OPTION_THREAD,
                                         OPTION_PROCESS};
    const char *view = option_value(arguments, OPTION_VIEW);
    if (option_is_given(arguments, OPTION_AT) &&
        options_given(arguments, OPTION_LIST(OPTION_PER, OPTION_BASELINE_SIGNPOST)))
        return FAIL(error, "--at says how to compare; leave out --per and --baseline-signpost");
    if (view && view_named(view) == VIEW_LIMIT)
        return FAIL(error,
                    "--view takes timeline, tree, flame, events, threads, memory, why, source, "
                    "callers or sql, not '%s'",
                    view);
    for (size_t i = 0; i < COUNT_OF(single); i++)
        if (option_values(arguments, single[i]).count > 1)
            return FAIL(error, "the screen opens on one --%s", option_specs[single[i]].name);
    struct range range;
    return option_read_range(arguments, NULL, &range, error);
}

/* Fails with what the screen would have said. */
static bool press(struct app *app, const char *keys, struct error *error)
{
    app_press(app, text_of(keys));
    return !app->message.length || app->message_style != STYLE_ERROR ||
           FAIL(error, "%s", app->message.data);
}

static bool type_command(struct app *app, const char *name, const char *operand,
                         struct error *error)
{
    struct buffer keys = {0};
    input_spell_command(&keys, name, operand);
    const bool is_done = press(app, keys.data, error);
    buffer_clear(&keys);
    return is_done;
}

static bool type_option(struct app *app, enum option option, struct error *error)
{
    const struct path_list values = option_values(app->arguments, option);
    const char *name = option_specs[option].name;
    for (size_t i = 0; i < values.count; i++)
        if (!(text_trim(text_of(values.items[i])).length
                  ? type_command(app, name, values.items[i], error)
                  : FAIL(error, "--%s needs its %s", name, option_specs[option].value_name)))
            return false;
    return true;
}

static bool go_to_spot(struct app *app, struct error *error)
{
    struct buffer words = {0};
    buffer_add_string(&words, option_value(app->arguments, OPTION_AT));
    for (size_t i = 0; i < COUNT_OF(spot_options); i++) {
        const struct option_spec *spec = &option_specs[spot_options[i]];
        const char *value = option_value(app->arguments, spot_options[i]);
        if (value)
            spot_add_word(&words, spec->name, spec->value_name ? text_of(value) : NO_TEXT);
    }
    const bool is_there = type_command(app, "at", buffer_string(&words), error);
    buffer_clear(&words);
    return is_there;
}

static bool go_to_time(struct app *app, struct error *error)
{
    const char *range = option_value(app->arguments, OPTION_RANGE);
    if (option_is_given(app->arguments, OPTION_AT)
            ? !go_to_spot(app, error)
            : range && !type_command(app, "goto", range, error))
        return false;
    return type_option(app, OPTION_DURING, error) && type_option(app, OPTION_SIGNPOST, error);
}

static bool show_view(struct app *app, enum view_id view, struct error *error)
{
    if (view == app->place.view)
        return true;
    if (view == VIEW_SQL)
        return type_command(app, "sql", "SELECT * FROM runs", error);
    const char *key = view == VIEW_SOURCE ? "u" : view == VIEW_CALLERS ? "B" : NULL;
    return press(app, key ? key : label_printf("%d", view + 1).text, error) &&
           (app->place.view == view ||
            FAIL(error, "--view %s needs a function, and the range has none of the program's",
                 option_value(app->arguments, OPTION_VIEW)));
}

static bool has_tree_options(const struct arguments *arguments)
{
    for (size_t i = 0; i < COUNT_OF(tree_options); i++)
        if (option_is_given(arguments, tree_options[i].option))
            return true;
    return false;
}

static bool shape_tree(struct app *app, struct error *error)
{
    if (options_given(app->arguments, OPTION_LIST(OPTION_THREAD, OPTION_PROCESS)))
        app_press(app, TEXT("L"));
    for (size_t i = 0; i < COUNT_OF(tree_options); i++) {
        const struct tree_option *row = &tree_options[i];
        if (option_is_given(app->arguments, row->option) &&
            !(row->key ? press(app, (char[]){row->key, '\0'}, error)
                       : type_option(app, row->option, error)))
            return false;
    }
    return true;
}

static bool go_to_view(struct app *app, enum view_id usual, struct error *error)
{
    const char *name = option_value(app->arguments, OPTION_VIEW);
    const bool has_options = has_tree_options(app->arguments);
    const enum view_id view = name ? view_named(name) : has_options ? VIEW_TREE : usual;
    const bool is_of_function =
        (view == VIEW_SOURCE || view == VIEW_CALLERS) &&
        options_given(app->arguments, OPTION_LIST(OPTION_THREAD, OPTION_PROCESS));
    if ((has_options || shows_tree(view) || is_of_function) &&
        !(show_view(app, shows_tree(view) ? view : VIEW_TREE, error) && shape_tree(app, error)))
        return false;
    return show_view(app, view, error);
}

bool opening_go(struct app *app, struct error *error)
{
    if (!app->arguments || !options_given(app->arguments, OPTION_LIST(OPENING_OPTIONS)))
        return true;
    /* A comparison opens on a view of its own, but times and threads are chosen on the timeline. */
    const enum view_id first_view = app->place.view;
    if (app_trace(app)->has_clock &&
        options_given(app->arguments, OPTION_LIST(PLACE_OPTIONS, OPTION_VIEW)))
        app->place.view = VIEW_TIMELINE;
    app_draw_unseen(app);
    if (!go_to_time(app, error) || !type_option(app, OPTION_PROCESS, error) ||
        !type_option(app, OPTION_THREAD, error) ||
        !go_to_view(app, option_is_given(app->arguments, OPTION_AT) ? app->place.view : first_view,
                    error)) {
        error_prefix(error, app_trace(app)->title);
        return false;
    }
    app_press(app, text_of(option_value(app->arguments, OPTION_KEYS)));
    return !error_is_set(&app->detour) || FAIL(error, "--keys: %s", app->detour.message);
}

/* ---- From the screen to options ---- */

struct command_line {
    struct buffer *out;
    bool works_anywhere;
};

static void add_option(struct command_line *line, enum option option, const char *value)
{
    buffer_printf(line->out, " --%s", option_specs[option].name);
    if (option_specs[option].value_name)
        shell_add_word(line->out, value);
}

/* A bare name could pass for an option or a command. */
static void add_path(struct command_line *line, const char *path)
{
    const bool is_plain = path[0] != '-' && strpbrk(path, "./");
    char *whole = line->works_anywhere ? shell_absolute_path(path)
                                       : string_printf("%s%s", is_plain ? "" : "./", path);
    shell_add_word(line->out, whole);
    free(whole);
}

static void pass_on(struct command_line *line, const struct arguments *arguments,
                    const enum option *list)
{
    for (; *list != OPTION_LIMIT; list++) {
        const struct path_list values = option_values(arguments, *list);
        for (size_t i = 0; i < values.count; i++) {
            buffer_printf(line->out, " --%s", option_specs[*list].name);
            if (*list == OPTION_TIMEBASE)
                shell_add_word(line->out, values.items[i]);
            else
                add_path(line, values.items[i]);
        }
    }
}

static bool add_inputs(struct command_line *line, const struct app *app)
{
    const struct document *document = app->document;
    const struct path_list inputs = document->request.inputs;
    const bool is_saved_input = inputs.count == 1 && load_is_database(inputs.items[0]);
    const bool is_in_files = is_saved_input || load_can_repeat(&document->request);
    if (!is_in_files && !document->saved_path)
        return false;
    buffer_add_string(line->out, inputs.count ? "lanescope" : "lanescope demo");
    if (!is_in_files)
        add_path(line, document->saved_path);
    for (size_t i = 0; is_in_files && i < inputs.count; i++)
        add_path(line, inputs.items[i]);
    /* The last run of today need not be tomorrow's. */
    if (inputs.count && document->trace->runs.count > 1)
        buffer_printf(line->out, " --run %d", trace_loaded_run(document->trace)->number);
    if (app->arguments && is_in_files)
        pass_on(line, app->arguments,
                OPTION_LIST(OPTION_SYMBOLS, OPTION_PACKAGE, OPTION_CODES, OPTION_TIMEBASE));
    if (app->arguments)
        pass_on(line, app->arguments, OPTION_LIST(OPTION_SOURCES));
    if (document->request.skips_cache)
        add_option(line, OPTION_NO_CACHE, NULL);
    return true;
}

/* If the keys begin with the option's, it takes their place. */
static bool lift_option(struct command_line *line, const struct tree_option *row, struct text *keys)
{
    const struct label start = row->key ? label_printf("%c", row->key)
                                        : label_printf(":%s ", option_specs[row->option].name);
    if (!text_starts_with(*keys, start.text))
        return false;
    *keys = text_skip(*keys, strlen(start.text));
    struct buffer value = {0};
    for (uint32_t key; !row->key && keys->length && (key = input_next(keys).key) != INPUT_ENTER;)
        utf8_add(&value, key);
    add_option(line, row->option, buffer_string(&value));
    buffer_clear(&value);
    return true;
}

static void add_route(struct command_line *line, const struct route *route)
{
    struct buffer spot = {0}, value = {0};
    struct text keys = buffer_text(&route->keys);
    enum view_id view = VIEW_TIMELINE;
    buffer_add(&spot, buffer_text(&route->spot));
    for (size_t i = 0; i < COUNT_OF(spot_options); i++) {
        buffer_truncate(&value, 0);
        if (spot_take_word(&spot, option_specs[spot_options[i]].name, &value))
            add_option(line, spot_options[i], buffer_string(&value));
        if (spot_options[i] == OPTION_VIEW && value.length)
            view = view_named(value.data);
    }
    for (size_t i = 0; shows_tree(view) && i < COUNT_OF(tree_options); i++)
        while (lift_option(line, &tree_options[i], &keys) && !tree_options[i].key)
            continue;
    add_option(line, OPTION_AT, buffer_string(&spot));
    if (keys.length)
        add_option(line, OPTION_KEYS, keys.data);
    buffer_clear(&spot);
    buffer_clear(&value);
}

bool opening_write_command(struct app *app, const struct route *route, bool works_anywhere,
                           struct buffer *out)
{
    struct command_line line = {out, works_anywhere};
    const bool has_file = add_inputs(&line, app);
    if (has_file)
        add_route(&line, route);
    return has_file;
}

#include "tests/manual/manual.h"

#include "import/import.h"
#include "tui/app/app.h"

#define WIDTH 160
#define HEIGHT 50

/* The table that is in force after some keys. */
static const struct action *actions_after(struct trace *trace, enum view_id view, struct text keys)
{
    struct app app;
    struct grid grid = {0};
    app_init(&app, document_new(trace, &import_loader, &(struct load_request){0}));
    app_show_view(&app, view);
    for (app_draw(&app, &grid, WIDTH, HEIGHT); keys.length; app_draw(&app, &grid, WIDTH, HEIGHT)) {
        const struct user_input input = input_next(&keys);
        app_handle(&app, &input);
    }
    const struct action *actions = app.place.view == view ? app_view_actions(&app) : NULL;
    grid_clear(&grid);
    app_finish(&app);
    return actions;
}

static bool last_view_has(const struct key_tables *tables, const struct action *actions)
{
    const struct key_table *table = &tables->items[tables->count - 1];
    while (table->is_mode && table->actions != actions)
        table--;
    return table->actions == actions;
}

/* Modes are found as a user finds them: by trying each key of the view, and again in each mode. */
static void find_modes(struct key_tables *tables, struct trace *trace, enum view_id view,
                       const char *earlier_keys)
{
    for (const struct action *action = views[view]->actions; action->help; action++) {
        const char *spellings = action->keys;
        if (!spellings)
            continue;
        const struct text key = next_word(&spellings);
        const struct label keys = label_printf("%s%.*s", earlier_keys, TEXT_ARGS(key));
        const struct action *mode = actions_after(trace, view, text_of(keys.text));
        if (mode && !last_view_has(tables, mode)) {
            ARRAY_PUSH(tables, (struct key_table){mode->help, mode, .is_mode = true});
            find_modes(tables, trace, view, keys.text);
        }
    }
}

static struct key_tables search_views(void)
{
    struct key_tables tables = {0};
    struct trace *demo = load_trace(&import_loader, &(struct load_request){0}, &(struct error){0});
    assert_non_null(demo);
    ARRAY_PUSH(&tables, (struct key_table){"Everywhere", app_actions});
    for (enum view_id view = 0; view < VIEW_LIMIT; view++) {
        ARRAY_PUSH(&tables, (struct key_table){views[view]->name, views[view]->actions});
        /* The timeline has details only once its cursor has moved. */
        find_modes(&tables, demo, view,
                   view == VIEW_SQL        ? ":sql SELECT 1<Enter>"
                   : view == VIEW_TIMELINE ? "l"
                                           : "");
        assert_true(!views[view]->mode_actions || tables.items[tables.count - 1].is_mode);
    }
    ARRAY_PUSH(&tables, (struct key_table){"Help, warnings and runs",
                                           overlay_actions(&(struct overlay){.kind = OVERLAY_RUNS}),
                                           .takes_every_key = true});
    trace_close(demo);
    return tables;
}

const struct key_tables *find_key_tables(void)
{
    static struct key_tables tables;
    if (!tables.count)
        tables = search_views();
    return &tables;
}

bool is_for_loading(enum option option)
{
    return option_list_has(OPTION_LIST(LOADING_OPTIONS), option);
}

bool takes_loading_options(const struct command *command)
{
    for (enum option option = 0; option < OPTION_LIMIT; option++)
        if (is_for_loading(option) && !option_list_has(command->options, option))
            return false;
    return true;
}

bool is_listed_with(const struct command *command, enum option option)
{
    return option_list_has(command->options, option) &&
           !(is_for_loading(option) && takes_loading_options(command));
}

void add_escaped(struct buffer *page, const char *text, const char *special, const char *escape)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_string(page, escape);
        buffer_add_char(page, *text);
    }
}

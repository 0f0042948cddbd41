/* The result of `:sql`. It is kept as it came, whatever the range does later, until `R`. */
#include "tui/views/sql/view.h"

#include "core/base/arith.h"
#include "core/query/sql.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/table.h"

#include <strings.h>

/* A result is cut at whichever of these it reaches first. */
#define MAX_ROWS 100000
#define MAX_RESULT_BYTES ((size_t)64 << 20)

#define MAX_CELL_BYTES 65536
#define TEXT_CUT_WIDTH 40

struct sql {
    struct pane_holder holder;
    struct table_pane table;
    char *query;
    ARRAY(char *) titles;
    struct error error;
    bool is_cut_short, has_cut_cells;
};

static struct sql *sql_of(struct app *app)
{
    return app_state(app, VIEW_SQL);
}

static void forget_titles(struct sql *sql)
{
    list_set_columns(&sql->table.pane.list, NULL, 0);
    ARRAY_EACH (char *, title, &sql->titles)
        free(*title);
    ARRAY_CLEAR(&sql->titles);
}

static void take_columns(void *context, const char *const *names, size_t count)
{
    struct sql *sql = context;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&sql->titles, xstrdup(names[i] && names[i][0] ? names[i] : "?"));
        list_add_column(&sql->table.pane.list,
                        (struct list_column){sql->titles.items[i], .is_number = true});
    }
}

static void take_value(struct sql *sql, size_t position, struct value value)
{
    struct table_pane *table = &sql->table;
    struct buffer digits = {0};
    if (value.type == VALUE_INTEGER || value.type == VALUE_REAL) {
        const bool is_real = value.type == VALUE_REAL;
        if (is_real)
            buffer_add_real(&digits, value.real);
        else
            buffer_add_int(&digits, value.integer);
        table_add_number(table, is_real ? value.real : (double)value.integer,
                         label_printf("%s", digits.data), STYLE_PLAIN);
    } else if (value.type == VALUE_BLOB) {
        buffer_printf(&digits, "(blob of %s)",
                      format_counted((int64_t)value.text.length, "byte").text);
        table_add_text(table, buffer_text(&digits), STYLE_DIM);
    } else if (value.type == VALUE_TEXT) {
        sql->has_cut_cells |= value.text.length > MAX_CELL_BYTES;
        value.text.length = MIN(value.text.length, MAX_CELL_BYTES);
        table_add_text(table, value.text, STYLE_PLAIN);
    } else {
        table_add_blank(table);
    }
    if (value.type == VALUE_TEXT || value.type == VALUE_BLOB) {
        table->pane.list.columns.items[position].is_number = false;
        table->pane.list.columns.items[position].cut_width = TEXT_CUT_WIDTH;
    }
    buffer_clear(&digits);
}

static bool take_row(void *context, const struct value *values, size_t count)
{
    struct sql *sql = context;
    struct table_pane *table = &sql->table;
    const size_t bytes = table->texts.length + table->cells.count * sizeof *table->cells.items;
    sql->is_cut_short = table->identities.count == MAX_ROWS || bytes > MAX_RESULT_BYTES;
    if (sql->is_cut_short)
        return false;
    table_begin_row(table, table->identities.count + 1);
    for (size_t i = 0; i < count; i++)
        take_value(sql, i, values[i]);
    return true;
}

/* A failure is a result too, or each draw would run the query again. */
static bool fill(struct table_pane *table, const struct progress *progress)
{
    struct pane *pane = &table->pane;
    struct sql *sql = sql_of(pane->app);
    forget_titles(sql);
    sql->error = (struct error){0};
    sql->is_cut_short = sql->has_cut_cells = false;
    pane->list.is_sorted = pane->keeps_selection = false;
    pane->list.sort_column = 0;
    const struct sql_request request = {sql->query ? sql->query : "", table->range, *progress};
    const struct result_sink sink = {take_columns, take_row, sql};
    const bool is_done = sql_run(app_trace(pane->app), &request, &sink, &sql->error);

    if (!is_done || sql->is_cut_short)
        buffer_add_string(&pane->caveat, is_done ? "only the first; `lanescope sql` prints all"
                                                 : "before it stopped");
    else if (sql->has_cut_cells)
        buffer_printf(&pane->caveat, "texts cut at %s", format_bytes(MAX_CELL_BYTES).text);
    if (strstr(request.sql, ":start_ns") || strstr(request.sql, ":end_ns")) {
        buffer_add_string(&pane->scope, "for ");
        app_describe_range(pane->app, &pane->scope);
    } else {
        buffer_add_string(&pane->scope, " ");
    }
    buffer_add_string(&pane->note, "The query gave no rows.");
    return true;
}

/* The selected row's number in the column of that name, if it has one that is not negative. */
static bool read_number(const struct sql *sql, const char *name, int64_t *number)
{
    size_t column = 0;
    while (column < sql->titles.count && strcasecmp(sql->titles.items[column], name) != 0)
        column++;
    if (column == sql->titles.count)
        return false;
    const size_t row = table_selected(&sql->table);
    const struct table_cell *cell = table_cell(&sql->table, row, column);
    if (!cell->is_number || !(cell->number >= 0 && cell->number < 0x1p63))
        return false;
    /* A double cannot hold every integer, but its text does. */
    uint64_t digits;
    const bool is_whole = text_to_uint(table_text(&sql->table, row, column), &digits);
    *number = is_whole ? (int64_t)digits : (int64_t)cell->number;
    return true;
}

static void enter(struct pane *pane)
{
    struct app *app = pane->app;
    const struct sql *sql = sql_of(app);
    const struct range extent = app_trace(app)->extent;
    int64_t start_ns, duration_ns = 0, end_ns, tid = NO_TID, pid = NO_PID;
    if (!read_number(sql, "start_ns", &start_ns) && !read_number(sql, "time_ns", &start_ns)) {
        app_say(app, STYLE_DIM, "This row has no time: select a column named start_ns or time_ns");
        return;
    }
    if (!read_number(sql, "duration_ns", &duration_ns) && read_number(sql, "end_ns", &end_ns))
        duration_ns = MAX(end_ns - start_ns, 0);
    if (start_ns >= extent.end_ns || saturating_add(start_ns, duration_ns) < extent.start_ns) {
        app_say(app, STYLE_WARNING, "That time lies outside the trace");
        return;
    }
    read_number(sql, "tid", &tid);
    read_number(sql, "pid", &pid);
    const lane_id lane = sql_thread_lane(app_trace(app), pid, tid);
    if (duration_ns) {
        timeline_show_range(app, (struct range){start_ns, saturating_add(start_ns, duration_ns)});
        timeline_show_time(app, MAX(start_ns, extent.start_ns), lane);
        app->history.count--; /* both are one step for Esc */
    } else {
        timeline_show_time(app, start_ns, lane);
    }
}

static struct pane *focused(struct app *app)
{
    return &sql_of(app)->table.pane;
}

static void *new_state(struct app *app)
{
    static const struct pane_type type = {"row", table_prepare, table_find, enter,
                                          table_write_details};
    struct sql *sql = xcalloc(1, sizeof *sql);
    sql->holder.focused = focused;
    table_init(&sql->table, &type, app, fill);
    sql->table.ignores_range = true;
    return sql;
}

static void free_state(void *state)
{
    struct sql *sql = state;
    forget_titles(sql);
    table_clear(&sql->table);
    free(sql->query);
    free(sql);
}

static void run(struct app *app, int unused)
{
    (void)unused;
    struct table_pane *table = &sql_of(app)->table;
    table->is_filled = table->pane.is_in_details = false;
    pane_has_selection(&table->pane);
}

static void submit(struct app *app, struct text query)
{
    struct sql *sql = sql_of(app);
    free(sql->query);
    sql->query = text_copy(query);
    buffer_truncate(&sql->table.pane.filter, 0);
    app_show_view(app, VIEW_SQL);
    run(app, 0);
}

static void edit(struct app *app, int unused)
{
    (void)unused;
    prompt_open(app, PROMPT_COMMAND);
    buffer_printf(&app->prompt.before, "sql %s", sql_of(app)->query ? sql_of(app)->query : "");
}

static void draw_failure(const struct sql *sql, struct area area)
{
    struct sheet sheet = {0};
    buffer_add_string(sheet_add(&sheet, "", STYLE_PLAIN, STYLE_PLAIN), sql->query);
    sheet_add(&sheet, "", STYLE_PLAIN, STYLE_PLAIN);
    buffer_add_string(sheet_add(&sheet, "", STYLE_PLAIN, STYLE_ERROR), sql->error.message);
    sheet_add(&sheet, "", STYLE_PLAIN, STYLE_PLAIN);
    buffer_add_string(sheet_add(&sheet, "", STYLE_PLAIN, STYLE_DIM), "e edits the query.");
    sheet_draw(&sheet, area_part(area, 1, 0, area.width - 2, area.height), 0, true);
    sheet_clear(&sheet);
}

static void draw(struct app *app, struct area area)
{
    struct sql *sql = sql_of(app);
    const bool has_failed = error_is_set(&sql->error);
    if (has_failed && !sql->table.identities.count) {
        draw_failure(sql, area);
        return;
    }
    area_text(area, 1, 0, text_of(has_failed ? sql->error.message : sql->query),
              has_failed ? STYLE_ERROR : STYLE_ACCENT);
    pane_draw(&sql->table.pane, area_part(area, 0, 1, area.width, area.height));
}

static const struct action actions[] = {
    {.help = "SQL"},
    {"<Enter>", "show",
     "Show the row's start_ns or time_ns on the timeline, with duration_ns and tid", pane_act,
     PANE_ENTER, "Enter show"},
    {"e", "edit", "Edit the query", edit, .hint = "e edit"},
    {"R", "again", "Run the query again, for the range as it is now", run},
    {"<Tab>", "details", "Enter the details, for every column in full", pane_act, PANE_DETAILS,
     "Tab details"},
    PANE_ACTIONS,
    {0},
};

static const char *const legend[] = {PANE_LEGEND, NULL};

const struct view sql_view = {
    .name = "SQL",
    .actions = actions,
    .legend = legend,
    .new_state = new_state,
    .free_state = free_state,
    .draw = draw,
    .mouse = pane_mouse,
    .mode_actions = pane_mode_actions,
    .back = pane_back,
    .search = pane_search,
    .filter = pane_filter,
    .submit = submit,
    .copy = pane_copy,
};

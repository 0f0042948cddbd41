/* The result of `:sql`. It is kept as it came, whatever the range does later, until `R`. */
#include "core/base/arith.h"
#include "core/query/sql.h"
#include "tui/views/timeline/timeline.h"
#include "tui/widgets/pane.h"

#include <strings.h>

/* A result is cut at whichever of these it reaches first. */
#define MAX_ROWS 100000
#define MAX_RESULT_BYTES ((size_t)64 << 20)

#define MAX_CELL_BYTES 65536
#define TEXT_CUT_WIDTH 40

struct sql_column {
    char *title;
    bool has_text;
};

struct sql {
    struct pane pane;
    char *query;
    ARRAY(struct sql_column) columns;
    ARRAY(struct value) values; /* row after row; texts are their own, and blobs only a length */
    size_t text_bytes;
    struct error error;
    bool is_cut_short, has_cut_cells;
};

static struct sql *sql_of(struct app *app)
{
    return app_state(app, VIEW_SQL);
}

static void clear(struct pane *pane)
{
    struct sql *sql = (struct sql *)pane;
    ARRAY_EACH (struct sql_column, column, &sql->columns)
        free(column->title);
    ARRAY_EACH (struct value, value, &sql->values)
        if (value->type == VALUE_TEXT)
            free((void *)value->text.data);
    ARRAY_CLEAR(&sql->columns);
    ARRAY_CLEAR(&sql->values);
    sql->text_bytes = 0;
}

static void take_columns(void *context, const char *const *names, size_t count)
{
    struct sql *sql = context;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&sql->columns,
                   (struct sql_column){xstrdup(names[i] && names[i][0] ? names[i] : "?")});
}

static bool take_row(void *context, const struct value *values, size_t count)
{
    struct sql *sql = context;
    sql->is_cut_short = sql->values.count == MAX_ROWS * count ||
                        sql->text_bytes + sql->values.count * sizeof *values > MAX_RESULT_BYTES;
    for (size_t i = 0; !sql->is_cut_short && i < count; i++) {
        struct value value = values[i];
        sql->columns.items[i].has_text |= value.type == VALUE_TEXT || value.type == VALUE_BLOB;
        if (value.type == VALUE_TEXT) {
            sql->has_cut_cells |= value.text.length > MAX_CELL_BYTES;
            value.text.length = MIN(value.text.length, MAX_CELL_BYTES);
            value.text.data = text_copy(value.text);
            sql->text_bytes += value.text.length;
        }
        ARRAY_PUSH(&sql->values, value);
    }
    return !sql->is_cut_short;
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct sql *sql = context;
    const struct value *value = item;
    ARRAY_EACH (const struct sql_column, column, &sql->columns) {
        struct row_cell cell = {column->has_text ? AS_TEXT : AS_NUMBER, *value++};
        const bool is_blob = cell.value.type == VALUE_BLOB;
        if (is_blob)
            cell.label = label_printf("(blob of %s)",
                                      format_counted((int64_t)cell.value.text.length, "byte").text);
        ROW_ADD(row, cell, NULL, column->title, .style = is_blob ? STYLE_DIM : STYLE_PLAIN,
                .cut_width = column->has_text ? TEXT_CUT_WIDTH : 0);
    }
}

/* A failure is a result too, or each draw would run the query again. */
static bool query(struct pane *pane, const struct progress *progress)
{
    struct sql *sql = (struct sql *)pane;
    clear(pane);
    sql->error = (struct error){0};
    sql->is_cut_short = sql->has_cut_cells = false;
    pane->list.is_sorted = pane->keeps_selection = false;
    pane->list.sort_column = pane->list.first_column = 0;
    const struct sql_request request = {sql->query ? sql->query : "", pane->range, *progress};
    const struct result_sink sink = {take_columns, take_row, sql};
    const bool is_done = sql_run(app_trace(pane->app), &request, &sink, &sql->error);
    const size_t width = MAX(sql->columns.count, 1);
    pane->rows = (struct rows){describe, sql, sql->values.items, width * sizeof(struct value),
                               sql->values.count / width};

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

/* A row's number in the column of that name, if it has one that is not negative. */
static bool read_number(const struct sql *sql, const struct value *row, const char *name,
                        int64_t *number)
{
    size_t column = 0;
    while (column < sql->columns.count && strcasecmp(sql->columns.items[column].title, name) != 0)
        column++;
    const struct value value = column < sql->columns.count ? row[column] : NULL_VALUE;
    if (value.type == VALUE_INTEGER && value.integer >= 0)
        *number = value.integer;
    else if (value.type == VALUE_REAL && value.real >= 0 && value.real < 0x1p63)
        *number = (int64_t)value.real;
    else
        return false;
    return true;
}

static void enter(struct pane *pane, const void *item)
{
    struct app *app = pane->app;
    const struct sql *sql = sql_of(app);
    const struct range extent = app_trace(app)->extent;
    int64_t start_ns, duration_ns = 0, end_ns, tid = NO_TID, pid = NO_PID;
    if (!read_number(sql, item, "start_ns", &start_ns) &&
        !read_number(sql, item, "time_ns", &start_ns)) {
        app_say(app, STYLE_DIM, "This row has no time: select a column named start_ns or time_ns");
        return;
    }
    if (!read_number(sql, item, "duration_ns", &duration_ns) &&
        read_number(sql, item, "end_ns", &end_ns))
        duration_ns = MAX(end_ns - start_ns, 0);
    if (start_ns >= extent.end_ns || saturating_add(start_ns, duration_ns) < extent.start_ns) {
        app_say(app, STYLE_WARNING, "That time lies outside the trace");
        return;
    }
    read_number(sql, item, "tid", &tid);
    read_number(sql, item, "pid", &pid);
    const lane_id lane = sql_thread_lane(app_trace(app), pid, tid);
    if (duration_ns) {
        timeline_show_range(app, (struct range){start_ns, saturating_add(start_ns, duration_ns)});
        timeline_show_time(app, MAX(start_ns, extent.start_ns), lane);
        app->history.count--; /* both are one step for Esc */
    } else {
        timeline_show_time(app, start_ns, lane);
    }
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    struct row row = {ON_SCREEN};
    describe(&row, pane, item);
    ARRAY_EACH (const struct row_entry, entry, &row.entries)
        if (entry->text.length)
            buffer_add(sheet_add_detail(sheet, entry->column.title), buffer_text(&entry->text));
    row_clear(&row);
}

static struct pane *focused(struct app *app)
{
    return &sql_of(app)->pane;
}

static void *new_state(struct app *app)
{
    static const struct pane_type type = {"row",         sizeof(struct sql),   query, clear, enter,
                                          write_details, .ignores_range = true};
    return pane_new(&type, app);
}

static void free_state(void *state)
{
    free(((struct sql *)state)->query);
    pane_free(state);
}

static void run(struct app *app, int unused)
{
    (void)unused;
    focused(app)->is_in_details = false;
    pane_reload(focused(app));
    pane_selection(focused(app));
}

static void submit(struct app *app, struct text text)
{
    struct sql *sql = sql_of(app);
    free(sql->query);
    sql->query = text_copy(text);
    buffer_truncate(&sql->pane.filter, 0);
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
    if (has_failed && !sql->pane.rows.count) {
        draw_failure(sql, area);
        return;
    }
    area_text(area, 1, 0, text_of(has_failed ? sql->error.message : sql->query),
              has_failed ? STYLE_ERROR : STYLE_ACCENT);
    pane_draw(&sql->pane, area_part(area, 0, 1, area.width, area.height));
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
    .focused_pane = focused,
    .mode_actions = pane_mode_actions,
    .back = pane_back,
    .search = pane_search,
    .filter = pane_filter,
    .submit = submit,
    .copy = pane_copy,
};

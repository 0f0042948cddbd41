#include "tui/widgets/table.h"

#include "core/base/arith.h"
#include "core/query/pace.h"

#include <strings.h>

#define STEPS_PER_ROW 8

const struct table_cell *table_cell(const struct table_pane *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->pane.list.columns.count + column];
}

struct text table_text(const struct table_pane *table, size_t row, size_t column)
{
    const struct table_cell *cell = table_cell(table, row, column);
    const size_t start = cell == table->cells.items ? 0 : cell[-1].end;
    return (struct text){buffer_string(&table->texts) + start, cell->end - start};
}

static enum style describe(void *context, size_t position, size_t column, struct buffer *out)
{
    const struct table_pane *table = context;
    buffer_add(out, table_text(table, table->order.items[position], column));
    return table_cell(table, table->order.items[position], column)->style;
}

void table_init(struct table_pane *table, const struct pane_type *type, struct app *app,
                bool (*fill)(struct table_pane *table, const struct progress *progress))
{
    *table = (struct table_pane){.fill = fill};
    pane_init(&table->pane, type, app);
    table->pane.list.describe = describe;
}

static void remove_rows(struct table_pane *table)
{
    ARRAY_CLEAR(&table->identities);
    ARRAY_CLEAR(&table->cells);
    ARRAY_CLEAR(&table->order);
    buffer_clear(&table->texts);
    list_set_count(&table->pane.list, 0);
}

void table_clear(struct table_pane *table)
{
    remove_rows(table);
    pane_clear(&table->pane);
}

void table_set_columns(struct table_pane *table, const struct list_column *columns, size_t count,
                       size_t length_column)
{
    struct list *list = &table->pane.list;
    list_set_columns(list, columns, count);
    list->is_sorted = list->is_descending = table->has_lengths = true;
    list->sort_column = table->length_column = length_column;
}

void table_begin_row(struct table_pane *table, uint64_t identity)
{
    ARRAY_PUSH(&table->identities, identity);
}

void table_add_text(struct table_pane *table, struct text text, enum style style)
{
    buffer_add(&table->texts, text);
    ARRAY_PUSH(&table->cells, (struct table_cell){table->texts.length, .style = style});
}

void table_add_number(struct table_pane *table, double number, struct label text, enum style style)
{
    buffer_add_string(&table->texts, text.text);
    ARRAY_PUSH(&table->cells, (struct table_cell){table->texts.length, number, true, style});
}

void table_add_blank(struct table_pane *table)
{
    table_add_text(table, TEXT(""), STYLE_PLAIN);
}

void table_add_amount(struct table_pane *table, int64_t amount, enum unit unit, enum style style)
{
    if (amount)
        table_add_number(table, (double)amount, format_quantity((double)amount, unit), style);
    else
        table_add_blank(table);
}

static bool row_matches(const struct table_pane *table, size_t row,
                        const struct row_filter *pattern)
{
    word_set found = 0;
    for (size_t column = 0; pattern->word_count && column < table->pane.list.columns.count;
         column++)
        found |= row_filter_words_in(pattern, table_text(table, row, column));
    const double length =
        table->has_lengths ? table_cell(table, row, table->length_column)->number : 0;
    return row_filter_accepts(pattern, found, (int64_t)MIN(length, (double)TIME_LIMIT_NS));
}

struct sort_key {
    const struct table_cell *cell;
    struct text text;
    uint32_t row;
    int direction;
};

/* Numbers come before text, and blanks last whichever way it is sorted. */
static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    if (!a->text.length != !b->text.length)
        return a->text.length ? -1 : 1;
    int order = COMPARE(b->cell->is_number, a->cell->is_number);
    if (!order && a->cell->is_number) {
        order = COMPARE(a->cell->number, b->cell->number);
    } else if (!order) {
        order = strncasecmp(a->text.data, b->text.data, MIN(a->text.length, b->text.length));
        order = order ? order : COMPARE(a->text.length, b->text.length);
    }
    return order ? order * a->direction : COMPARE(a->row, b->row);
}

static void note_selection(struct table_pane *table)
{
    if (table->pane.list.count)
        table->selected_identity = table->identities.items[table_selected(table)];
}

static void restore_selection(struct table_pane *table)
{
    list_select(&table->pane.list, 0);
    for (size_t i = 0; table->pane.keeps_selection && i < table->order.count; i++)
        if (table->selected_identity &&
            table->identities.items[table->order.items[i]] == table->selected_identity)
            list_select(&table->pane.list, i);
}

void table_select(struct table_pane *table, uint64_t identity)
{
    table->selected_identity = identity;
    table->pane.keeps_selection = true;
    table->pane.is_arranged = false;
    list_set_count(&table->pane.list, 0);
}

static bool arrange(struct table_pane *table, const struct progress *progress)
{
    struct list *list = &table->pane.list;
    const struct row_filter filter =
        row_filter_read(buffer_text(&table->pane.filter), table->has_lengths);
    struct pace pace = {progress, "Filtering"};
    ARRAY(struct sort_key) keys = {0};
    for (uint32_t row = 0; row < table->identities.count && pace_steps(&pace, STEPS_PER_ROW); row++)
        if (row_matches(table, row, &filter))
            ARRAY_PUSH(&keys, (struct sort_key){table_cell(table, row, list->sort_column),
                                                table_text(table, row, list->sort_column), row,
                                                list->is_descending ? -1 : 1});
    if (!pace.is_cancelled) {
        if (list->is_sorted)
            ARRAY_SORT(&keys, compare_keys);
        note_selection(table);
        table->order.count = 0;
        ARRAY_EACH (const struct sort_key, key, &keys)
            ARRAY_PUSH(&table->order, key->row);
        list_set_count(list, keys.count);
        restore_selection(table);
    }
    ARRAY_CLEAR(&keys);
    return !pace.is_cancelled;
}

static bool refill(struct table_pane *table, const struct progress *progress)
{
    struct pane *pane = &table->pane;
    note_selection(table);
    remove_rows(table);
    buffer_truncate(&pane->scope, 0);
    buffer_truncate(&pane->caveat, 0);
    buffer_truncate(&pane->remark, 0);
    buffer_truncate(&pane->note, 0);
    list_forget_widths(&pane->list);
    pane->is_arranged = false;
    pane->keeps_selection = true;
    table->range = app_range(pane->app);
    table->edition = pane->app->document->live.edition;
    table->is_filled = table->fill(table, progress);
    pane->unfiltered_count = table->identities.count;
    return table->is_filled;
}

bool table_prepare(struct pane *pane, const struct progress *progress)
{
    struct table_pane *table = (struct table_pane *)pane;
    const bool has_moved = !ranges_are_equal(app_range(pane->app), table->range) ||
                           table->edition != pane->app->document->live.edition;
    if ((!table->is_filled || (has_moved && !table->ignores_range)) && !refill(table, progress))
        return false;
    if (!pane->is_arranged)
        pane->is_arranged = arrange(table, progress);
    return pane->is_arranged;
}

static bool shown_row_matches(const struct list *list, size_t position,
                              const struct row_filter *pattern)
{
    const struct table_pane *table = list->context;
    return row_matches(table, table->order.items[position], pattern);
}

bool table_find(struct pane *pane, struct text pattern, int direction,
                const struct progress *progress)
{
    const struct table_pane *table = (struct table_pane *)pane;
    const struct row_filter wanted = row_filter_read(pattern, table->has_lengths);
    return list_find(&pane->list, shown_row_matches, &wanted, direction, progress);
}

void table_write_details(struct pane *pane, struct sheet *sheet)
{
    const struct table_pane *table = (struct table_pane *)pane;
    for (size_t column = 0; column < pane->list.columns.count; column++) {
        const char *title = pane->list.columns.items[column].title;
        const struct text text = table_text(table, table_selected(table), column);
        if (title[0] && text.length)
            buffer_add(sheet_add(sheet, title, STYLE_DIM, STYLE_PLAIN), text);
    }
}

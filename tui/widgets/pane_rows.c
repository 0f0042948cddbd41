/* Keeps a pane's rows up to date: asks its query, filters, sorts and searches. */
#include "tui/widgets/pane.h"

#include "core/base/arith.h"
#include "core/query/pace.h"

#include <strings.h>

#define STEPS_PER_ROW 64

static uint64_t identity_at(const struct pane *pane, size_t position)
{
    const struct rows *shown = &pane->list.rows;
    return pane->type->identify ? pane->type->identify(rows_item(shown, position))
                                : shown->order[position] + UINT64_C(1);
}

void pane_rearrange(struct pane *pane, bool keeps_selection)
{
    if (pane->is_arranged && pane->list.rows.count)
        pane->selected_identity = identity_at(pane, pane->list.selected);
    pane->keeps_selection = keeps_selection;
    pane->is_arranged = false;
}

void pane_select(struct pane *pane, uint64_t identity)
{
    pane_rearrange(pane, true);
    pane->selected_identity = identity;
}

void pane_reload(struct pane *pane)
{
    pane_rearrange(pane, true);
    pane->rows = (struct rows){0};
    list_show(&pane->list, pane->rows);
    list_forget_widths(&pane->list);
    pane->has_answer = false;
}

/* How the rows are tested, and room to describe one. */
struct row_test {
    struct row_filter filter;
    size_t main_column; /* or NO_COLUMN */
    bool has_lengths;
    struct row row;
};

static struct row_test row_test_for(const struct pane *pane, const struct buffer *words)
{
    struct row_test test = {.main_column = NO_COLUMN, .row = {ON_SCREEN}};
    if (pane->rows.count)
        rows_read(&pane->rows, 0, &test.row);
    for (size_t i = 0; i < test.row.count; i++) {
        if (test.row.entries.items[i].column.is_main) {
            test.main_column = i;
            test.has_lengths = test.row.entries.items[i].cell.unit != UNIT_BYTES;
        }
    }
    test.filter = row_filter_read(buffer_text(words), test.has_lengths);
    return test;
}

/* Leaves the row described. */
static bool row_passes(struct row_test *test, const struct pane *pane, size_t position)
{
    rows_read(&pane->rows, position, &test->row);
    const struct row_entry *entries = test->row.entries.items;
    word_set found = 0;
    for (size_t i = 0; i < (pane->type->matches_first_column_only ? 1 : test->row.count); i++)
        found |= row_filter_words_in(&test->filter, buffer_text(&entries[i].text));
    const int64_t length = test->has_lengths ? entries[test->main_column].cell.value.integer : 0;
    return row_filter_accepts(&test->filter, found, length);
}

struct sort_key {
    uint32_t position;
    int direction;
    bool is_blank;
    double number;
    char *text; /* NULL for a number */
};

static struct sort_key sort_key_of(const struct list *list, const struct row *row,
                                   uint32_t position)
{
    const struct row_entry *entry = &row->entries.items[list->sort_column];
    const struct value value = entry->cell.value;
    struct sort_key key = {position, list->is_descending ? -1 : 1, !entry->text.length};
    if (value.type == VALUE_INTEGER || value.type == VALUE_REAL)
        key.number = value.type == VALUE_REAL ? value.real : (double)value.integer;
    else
        key.text = text_copy(buffer_text(&entry->text));
    return key;
}

/* Numbers come before text, and blanks last whichever way it is sorted. */
static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left, *b = right;
    if (a->is_blank != b->is_blank)
        return a->is_blank ? 1 : -1;
    int order = COMPARE(a->text != NULL, b->text != NULL);
    if (!order)
        order = a->text ? strcasecmp(a->text, b->text) : COMPARE(a->number, b->number);
    return order ? order * a->direction : COMPARE(a->position, b->position);
}

static bool arrange(struct pane *pane, struct rows *shown, const struct progress *progress)
{
    struct list *list = &pane->list;
    struct row_test test = row_test_for(pane, &pane->filter);
    if (!list->is_sorted && !pane->has_fixed_order && test.main_column != NO_COLUMN) {
        list->is_sorted = list->is_descending = true;
        list->sort_column = test.main_column;
    }
    const bool sorts = list->is_sorted && !pane->has_fixed_order;
    struct pace pace = {progress, "Filtering"};
    ARRAY(struct sort_key) keys = {0};
    for (uint32_t i = (uint32_t)pane->pinned_count; i < shown->count && !pace.is_cancelled; i++)
        if ((!sorts && !pane->filter.length) ||
            (pace_steps(&pace, STEPS_PER_ROW) && row_passes(&test, pane, i)))
            ARRAY_PUSH(&keys, sorts ? sort_key_of(list, &test.row, i) : (struct sort_key){i});
    if (!pace.is_cancelled) {
        if (sorts)
            ARRAY_SORT(&keys, compare_keys);
        ARRAY_RESIZE(&pane->order, pane->pinned_count);
        for (uint32_t i = 0; i < pane->pinned_count; i++)
            pane->order.items[i] = i;
        ARRAY_EACH (const struct sort_key, key, &keys)
            ARRAY_PUSH(&pane->order, key->position);
        shown->order = pane->order.items;
        shown->count = pane->order.count;
    }
    ARRAY_EACH (struct sort_key, key, &keys)
        free(key->text);
    ARRAY_CLEAR(&keys);
    row_clear(&test.row);
    return !pace.is_cancelled;
}

static bool ask(struct pane *pane, const struct progress *progress)
{
    buffer_truncate(&pane->scope, 0);
    buffer_truncate(&pane->caveat, 0);
    buffer_truncate(&pane->remark, 0);
    buffer_truncate(&pane->note, 0);
    pane->range = app_range(pane->app);
    pane->edition = pane->app->document->live.edition;
    return pane->has_answer = pane->type->query(pane, progress);
}

bool pane_prepare(struct pane *pane, const struct progress *progress)
{
    const bool has_moved = !ranges_are_equal(app_range(pane->app), pane->range) ||
                           pane->edition != pane->app->document->live.edition;
    if (has_moved && !pane->type->ignores_range)
        pane_reload(pane);
    if (!pane->has_answer && !ask(pane, progress))
        return false;
    if (pane->is_arranged)
        return true;
    struct rows shown = pane->rows;
    if (!(pane->type->arrange ? pane->type->arrange : arrange)(pane, &shown, progress))
        return false;
    list_show(&pane->list, shown);
    list_select(&pane->list, pane->filter.length ? pane->pinned_count : 0);
    for (size_t i = 0; pane->keeps_selection && pane->selected_identity && i < shown.count; i++) {
        if (identity_at(pane, i) == pane->selected_identity) {
            list_select(&pane->list, i);
            break;
        }
    }
    return pane->is_arranged = true;
}

const void *pane_selection(struct pane *pane)
{
    const struct progress progress = app_progress(pane->app);
    return pane_prepare(pane, &progress) ? list_selection(&pane->list) : NULL;
}

bool pane_find(struct pane *pane, int direction, const struct progress *progress)
{
    if (pane->type->find)
        return pane->type->find(pane, direction, progress);
    const struct rows *shown = &pane->list.rows;
    struct row_test test = row_test_for(pane, &pane->search);
    struct pace pace = {progress, "Searching"};
    size_t position = pane->list.selected;
    bool is_found = false;
    for (size_t i = 0; !is_found && i < shown->count && pace_steps(&pace, STEPS_PER_ROW); i++) {
        position = (position + (direction > 0 ? 1 : shown->count - 1)) % shown->count;
        is_found = row_passes(&test, pane, shown->order[position]);
    }
    if (is_found)
        list_select(&pane->list, position);
    row_clear(&test.row);
    return is_found;
}

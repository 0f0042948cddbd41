/* A table that scrolls: a row of titles, rows that are asked for only when shown, and a selection.
 *
 * A view gives it rows with list_show(), then calls list_draw() to draw, list_move() from
 * LIST_ACTIONS, and list_mouse(). None of these needs a draw before it. */
#ifndef TUI_WIDGETS_LIST_H
#define TUI_WIDGETS_LIST_H

#include "tui/app/view.h"
#include "tui/cli/row.h"

#define NO_COLUMN SIZE_MAX

/* A column is as wide as the widest cell seen so far, so that it does not jitter. */
struct list_column {
    const char *title;
    bool is_number, is_optional;
    int cut_width, drop_order;
    int seen_width, x, width; /* `width` is 0 if it is left out */
};

/* A zeroed list is empty. */
struct list {
    struct rows rows;
    size_t selected; /* less than their count, unless that is 0 */

    /* Only marked in the titles: the view does the sorting. */
    bool is_sorted, is_descending;
    size_t sort_column;

    bool scrolls_sideways; /* the view has keys to bring in the columns that were dropped */
    bool is_unfocused;     /* one of several lists, and not the one that has the keys */

    ARRAY(struct list_column) columns;
    size_t top, first_column;
    bool is_measured;
    struct area titles, body; /* as last drawn */
};

/* Both keep the selection in bounds. The next draw scrolls to it. */
void list_show(struct list *list, struct rows rows);
void list_select(struct list *list, size_t row);

/* The selected row's item, or NULL. */
static inline const void *list_selection(const struct list *list)
{
    return list->rows.count ? rows_item(&list->rows, list->selected) : NULL;
}

/* For when all the rows have changed. */
void list_forget_widths(struct list *list);

void list_clear(struct list *list);

/* Finds which optional columns have text. Drawing does this too. */
void list_measure(struct list *list);

/* The first row of the area takes the titles. */
void list_draw(struct list *list, struct area area);

enum list_motion {
    LIST_DOWN,
    LIST_UP,
    LIST_PAGE_DOWN,
    LIST_PAGE_UP,
    LIST_FIRST,
    LIST_LAST,
    LIST_LEFT, /* these two scroll through columns that do not fit */
    LIST_RIGHT,
};

void list_move(struct list *list, enum list_motion motion);

/* Rows for a view's table of actions. `move` is its function that passes a motion to list_move().
 */
/* clang-format off */
#define LIST_ACTIONS(move)                                                  \
    {"j <Down>", "down", "Select the row below", move, LIST_DOWN},          \
    {"k <Up>", "up", "Select the row above", move, LIST_UP},                \
    {"<PgDn>", "page-down", "Go down a page", move, LIST_PAGE_DOWN},        \
    {"<PgUp>", "page-up", "Go up a page", move, LIST_PAGE_UP},              \
    {"g <Home>", "first", "Select the first row", move, LIST_FIRST},        \
    {"G <End>", "last", "Select the last row", move, LIST_LAST}
/* clang-format on */

/* What is left for the view to do once the list has followed the mouse. */
struct list_click {
    enum {
        CLICK_NOTHING,
        CLICK_SELECTED, /* another row */
        CLICK_AGAIN,    /* the selected row, which should do what Enter does */
        CLICK_TITLE,    /* which should sort */
    } kind;
    size_t column;
};

/* Ignores what happens outside the list. */
struct list_click list_mouse(struct list *list, const struct user_input *input);

/* Sorts by a column, numbers greatest first; by the same one again, the other way. */
void list_sort_by(struct list *list, size_t column);

/* Scrolls sideways, if that is what it takes to show a column. */
void list_reveal_column(struct list *list, size_t column);

/* The column after or before the sorted one, among those that have a title and some text. */
size_t list_next_column(const struct list *list, int direction);

/* The titles and some rows with tabs between the cells, for the clipboard. */
void list_print(const struct list *list, size_t first_row, size_t count, struct buffer *out);

#endif

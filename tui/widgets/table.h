/* A pane with few enough rows to hold all their text. Its owner only has to fill it. */
#ifndef TUI_WIDGETS_TABLE_H
#define TUI_WIDGETS_TABLE_H

#include "tui/widgets/pane.h"

struct table_cell {
    size_t end; /* of its text, which begins where that of the cell before ends */
    double number;
    bool is_number;
    enum style style;
};

struct table_pane {
    struct pane pane;

    /* Adds the rows, and sets the pane's note and scope. False if it was cancelled. */
    bool (*fill)(struct table_pane *table, const struct progress *progress);
    bool is_filled; /* clear it to have the table filled again */
    bool ignores_range;
    bool has_lengths; /* in `length_column`, for filters such as >1ms */
    size_t length_column;

    struct range range;
    int64_t edition;            /* see live.h */
    ARRAY(uint64_t) identities; /* by row */
    ARRAY(struct table_cell) cells;
    struct buffer texts;
    ARRAY(uint32_t) order; /* the rows that are shown */
    uint64_t selected_identity;
};

/* The type's `prepare` and `find` are these two, or call them. */
bool table_prepare(struct pane *pane, const struct progress *progress);
bool table_find(struct pane *pane, struct text pattern, int direction,
                const struct progress *progress);

/* For its `write_details`: each cell of the selected row, in full. */
void table_write_details(struct pane *pane, struct sheet *sheet);

void table_init(struct table_pane *table, const struct pane_type *type, struct app *app,
                bool (*fill)(struct table_pane *table, const struct progress *progress));
void table_clear(struct table_pane *table);

/* The rows are sorted by the column of lengths, longest first. */
void table_set_columns(struct table_pane *table, const struct list_column *columns, size_t count,
                       size_t length_column);

/* Now, or as soon as the table is filled. */
void table_select(struct table_pane *table, uint64_t identity);

/* A cell for each column must follow. The row with the same identity stays selected when the table
 * is filled again; 0 is none. */
void table_begin_row(struct table_pane *table, uint64_t identity);
void table_add_text(struct table_pane *table, struct text text, enum style style);
void table_add_number(struct table_pane *table, double number, struct label text, enum style style);
void table_add_blank(struct table_pane *table);

/* Blank if it is 0. */
void table_add_amount(struct table_pane *table, int64_t amount, enum unit unit, enum style style);

/* These take and give rows as numbered in the order that they were added. */
const struct table_cell *table_cell(const struct table_pane *table, size_t row, size_t column);
struct text table_text(const struct table_pane *table, size_t row, size_t column);

static inline size_t table_selected(const struct table_pane *table)
{
    return table->order.items[table->pane.list.selected];
}

#endif

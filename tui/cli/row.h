/* The one description of a list's columns, for the screen, printed tables, TSV, CSV and JSON.
 *
 * A query gives an array of items. A function describes one item as a row, column by column:
 *
 *     static void describe_job(struct row *row, void *context, const void *item)
 *     {
 *         const struct job *job = item;
 *         ROW_ADD(row, text_cell(job->name), "name", "Job", .cut_width = 20);
 *         ROW_ADD(row, duration_cell(job->total_ns), "total_ns", "Total", .is_main = true);
 *     }
 *
 * Then ROWS(describe_job, NULL, &jobs) is all that a pane or a report needs. The function must add
 * the same columns for every item, and accept a zeroed one, which gives an empty list its header.
 */
#ifndef TUI_CLI_ROW_H
#define TUI_CLI_ROW_H

#include "core/base/alloc.h"
#include "core/base/units.h"
#include "core/base/value.h"
#include "tui/screen/grid.h"

enum medium {
    ON_SCREEN = 1,
    IN_PRINT,    /* a table for people */
    FOR_SCRIPTS, /* plain values under stable names */
};

struct column {
    const char *field; /* for scripts, or NULL to leave it out there; both are borrowed */
    const char *title; /* for people; likewise */
    enum medium only;  /* or 0, if the title serves both the screen and print */
    bool is_optional;  /* people do not see it while every cell is empty */
    bool is_stack;     /* "inner < outer < ...", which is abridged in print */

    /* The rest is for the screen. */
    bool is_main;     /* it sorts the list at first, and unless it is bytes, >1ms filters by it */
    bool keeps_style; /* in the selected row too: a bar in reverse video reads as a hole */
    enum style style;
    int cut_width;  /* text may be cut to this for want of room; 0 never cuts */
    int drop_order; /* if they still do not fit, the highest goes first; 0 never does */

    /* For what is not plain text, such as a bar, in `paint_width` columns or more. */
    int paint_width;
    void (*paint)(void *context, const void *item, struct area cell);
};

/* How people see a value. All but text is set to the right. */
enum cell_format {
    AS_TEXT,
    AS_NUMBER,   /* 4711 */
    AS_COUNT,    /* 4,711 */
    AS_WEIGHT,   /* 31.4 ms, or 4,711 where a title says what is counted; in print 0 is a dash */
    AS_QUANTITY, /* the same, but always with its unit: 4,711 samples */
    AS_PERCENT,
};

struct row_cell {
    enum cell_format format;
    struct value value; /* what scripts get, and what sorts the list */
    enum unit unit;
    struct label label;  /* unless it is empty, people see it in place of the value */
    const char *counted; /* for a quantity to name in place of its unit, or NULL */
    bool is_estimate;
    bool is_change;     /* it has a sign even if it is positive */
    bool is_empty_text; /* for scripts it is "", where other cells with no text are null */
};

/* NULL and "" are alike. */
static inline struct row_cell text_cell(const char *string)
{
    return (struct row_cell){AS_TEXT, string_value(string)};
}

static inline struct row_cell number_cell(struct value value)
{
    return (struct row_cell){AS_NUMBER, value};
}

static inline struct row_cell count_cell(int64_t count)
{
    return (struct row_cell){AS_COUNT, int_value(count)};
}

static inline struct row_cell weight_cell(int64_t weight, enum unit unit)
{
    return (struct row_cell){AS_WEIGHT, int_value(weight), unit};
}

static inline struct row_cell quantity_cell(int64_t quantity, enum unit unit)
{
    return (struct row_cell){AS_QUANTITY, int_value(quantity), unit};
}

static inline struct row_cell duration_cell(int64_t ns)
{
    return quantity_cell(ns, UNIT_NS);
}

static inline struct row_cell time_cell(int64_t time_ns, int64_t resolution_ns)
{
    return (struct row_cell){AS_NUMBER, int_value(time_ns), UNIT_NS,
                             format_time(time_ns, resolution_ns)};
}

/* Give it unrounded, or people would see it rounded twice. */
static inline struct row_cell percent_cell(double percent)
{
    return (struct row_cell){AS_PERCENT, real_value(percent), UNIT_PERCENT};
}

/* Otherwise the cell is empty, and null for scripts. */
static inline struct row_cell cell_if(bool is_known, struct row_cell cell)
{
    return is_known ? cell : (struct row_cell){cell.format, NULL_VALUE, cell.unit};
}

struct label format_weight(int64_t weight, enum unit unit);
struct label format_short_weight(int64_t weight, enum unit unit); /* a count as 12.3 M */

/* A count, weight or quantity, with its sign or the mark of an estimate. */
struct label format_amount(const struct row_cell *cell, enum medium medium);

struct row_entry {
    struct column column;
    struct row_cell cell;
    struct buffer text;
};

/* Start with only `medium` set. It holds only the columns that the medium has. */
struct row {
    enum medium medium;
    size_t count;
    ARRAY(struct row_entry) entries; /* there may be spare ones, kept for their buffers */
};

/* Returns the cell's text, to which more may be added until the next column is. */
struct buffer *row_add(struct row *row, struct row_cell cell, const struct column *column);
#define ROW_ADD(row, cell, ...) row_add(row, cell, &(struct column){__VA_ARGS__})

/* For a text that is put together. */
#define ROW_ADD_TEXT(row, ...) ROW_ADD(row, text_cell(NULL), __VA_ARGS__)

/* What the row's medium prints for a column. */
struct value row_value(const struct row *row, size_t column);

void row_clear(struct row *row);

typedef void row_describer(struct row *row, void *context, const void *item);

/* It borrows the items. */
struct rows {
    row_describer *describe;
    void *context;
    const void *items;
    size_t item_size, count;
    const uint32_t *order; /* the position of each row's item, or NULL if they are in order */
};

#define ROWS(describe, context, array) \
    ((struct rows){describe, context, (array)->items, sizeof *(array)->items, (array)->count})

static inline const void *rows_item(const struct rows *rows, size_t position)
{
    return (const char *)rows->items +
           rows->item_size * (rows->order ? rows->order[position] : position);
}

/* Replaces what the row held. */
void rows_read(const struct rows *rows, size_t position, struct row *row);

#endif

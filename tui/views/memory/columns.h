/* The tables of the Memory view and of the `memory` report. */
#ifndef TUI_VIEWS_MEMORY_COLUMNS_H
#define TUI_VIEWS_MEMORY_COLUMNS_H

#include "core/query/calls/frames.h"
#include "core/query/memory/leaks.h"
#include "tui/cli/row.h"

/* A question, and the answer in one of the four forms. */
struct memory_table {
    struct frames *frames;
    struct memory_filter filter;
    const size_t *sort_column; /* on screen, for the bars */

    struct memory_generations generations;
    struct memory_categories categories;
    struct memory_blocks blocks;
    struct leaks leaks;
};

struct rows generation_rows(struct memory_table *table);
struct rows category_rows(struct memory_table *table);
struct rows block_rows(struct memory_table *table);
struct rows leak_rows(struct memory_table *table);
void memory_table_clear(struct memory_table *table);

/* Where the blocks' sizes and times are on screen. */
enum {
    BLOCK_SIZE_COLUMN,
    BLOCK_CREATED_COLUMN,
};

#endif

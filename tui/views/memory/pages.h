/* The three tables of the Memory view. A generation leads to its categories, and a category to its
 * blocks. Each is asked for when it is first shown, and again when the question changes. */
#ifndef TUI_VIEWS_MEMORY_PAGES_H
#define TUI_VIEWS_MEMORY_PAGES_H

#include "core/base/arith.h"
#include "core/query/memory/memory.h"
#include "tui/app/app.h"
#include "tui/widgets/list.h"

#define MAX_LISTED_BLOCKS 100000

enum page_kind {
    PAGE_GENERATIONS,
    PAGE_CATEGORIES,
    PAGE_BLOCKS,
    PAGE_LIMIT,
};

/* What a row of any page has. */
struct page_row {
    size_t position;  /* in the page's result */
    const char *name; /* of a category */
    int64_t sort_key;
};

struct memory_page {
    struct list list;
    ARRAY(struct page_row) rows;
    struct buffer filter;
    struct memory_answer answer;
    bool is_asked, is_arranged;
};

struct memory_pages {
    struct trace *trace;
    struct frames *frames;
    enum allocation_level level;
    enum memory_scope scope;
    enum lifespan lifespan;
    bool lists_generations;
    char *generation_name, *category; /* those that were entered, or NULL */
    struct range generation;
    enum block_order block_order;

    struct range range; /* that the answers are for */
    struct memory_page pages[PAGE_LIMIT];
    struct memory_generations generations;
    struct memory_categories categories;
    struct memory_blocks blocks;
};

void memory_pages_init(struct memory_pages *pages, struct frames *frames);
void memory_pages_clear(struct memory_pages *pages);

enum page_kind memory_pages_current(const struct memory_pages *pages);

/* Drops the answers of a page and of those that it leads to. */
void memory_pages_forget(struct memory_pages *pages, enum page_kind first);

/* The question that the current page answers. It borrows the category. */
struct memory_filter memory_pages_filter(const struct memory_pages *pages);

/* Brings the current page up to date, and returns it; NULL if that was interrupted. */
struct memory_page *memory_pages_refresh(struct memory_pages *pages, struct range range,
                                         struct progress progress);

/* A row_test for the list of the current page. */
bool page_row_matches(const struct list *list, size_t row, const struct row_filter *pattern);

/* The position of the selected row in the result of a page that has rows. */
static inline size_t page_selection(const struct memory_page *page)
{
    return page->rows.items[page->list.selected].position;
}

/* ---- columns.c ---- */

/* Gives a page the columns that suit its answer. */
void memory_columns_set(struct memory_pages *pages, enum page_kind kind);

/* What a category is sorted by in a column of figures. */
int64_t memory_column_figure(const struct memory_figures *figures, size_t column);

/* The column of categories that a lifespan is about. */
size_t memory_column_of_lifespan(enum lifespan lifespan);

#endif

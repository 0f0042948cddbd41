#include "tui/memory/pages.h"

void memory_pages_init(struct memory_pages *pages, struct frames *frames)
{
    *pages = (struct memory_pages){frames->trace, frames, memory_level(frames->trace)};
    pages->pages[PAGE_CATEGORIES].list.is_sorted = true;
    pages->pages[PAGE_CATEGORIES].list.is_descending = true;
    pages->pages[PAGE_CATEGORIES].list.sort_column = memory_column_of_lifespan(LIFESPAN_PERSISTENT);
}

void memory_pages_clear(struct memory_pages *pages)
{
    for (struct page *page = pages->pages; page < pages->pages + PAGE_LIMIT; page++) {
        list_clear(&page->list);
        ARRAY_CLEAR(&page->rows);
        buffer_clear(&page->filter);
    }
    memory_generations_clear(&pages->generations);
    memory_categories_clear(&pages->categories);
    memory_blocks_clear(&pages->blocks);
    free(pages->generation_name);
    free(pages->category);
}

enum page_kind memory_pages_current(const struct memory_pages *pages)
{
    if (pages->category)
        return PAGE_BLOCKS;
    return pages->lists_generations && !pages->generation_name ? PAGE_GENERATIONS : PAGE_CATEGORIES;
}

void memory_pages_forget(struct memory_pages *pages, enum page_kind first)
{
    for (enum page_kind kind = first; kind < PAGE_LIMIT; kind++)
        pages->pages[kind].is_asked = false;
}

struct memory_filter memory_pages_filter(const struct memory_pages *pages)
{
    return (struct memory_filter){pages->range, pages->scope, pages->lifespan, pages->category,
                                  pages->generation_name ? pages->generation : (struct range){0}};
}

static struct memory_answer ask(struct memory_pages *pages, enum page_kind kind,
                                const struct progress *progress)
{
    const struct memory_filter filter = memory_pages_filter(pages);
    if (kind == PAGE_GENERATIONS)
        return memory_generations(pages->trace, &filter, progress, &pages->generations);
    if (kind == PAGE_CATEGORIES)
        return memory_categories(pages->trace, &filter, progress, &pages->categories);
    return memory_blocks(pages->trace, &filter, pages->block_order, MAX_LISTED_BLOCKS, progress,
                         &pages->blocks);
}

static int compare_rows(const void *left, const void *right)
{
    const struct page_row *a = left, *b = right;
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key)
                                      : strcmp(a->name, b->name);
}

static int compare_rows_backward(const void *left, const void *right)
{
    return compare_rows(right, left);
}

/* The sums stay on top, whatever the order and the filter. */
static void arrange_categories(const struct memory_categories *categories, struct page *page)
{
    for (size_t i = 0; i < categories->rows.count; i++) {
        const struct memory_category *row = &categories->rows.items[i];
        if (i < categories->sum_count ||
            text_contains(text_of(row->name), buffer_text(&page->filter)))
            ARRAY_PUSH(&page->rows, (struct page_row){i, row->name,
                                                      memory_column_figure(
                                                          &row->figures, page->list.sort_column)});
    }
    const size_t count = page->rows.count - categories->sum_count;
    if (count)
        qsort(page->rows.items + categories->sum_count, count, sizeof *page->rows.items,
              page->list.is_descending ? compare_rows_backward : compare_rows);
}

/* By what their rows say. */
static void arrange_others(size_t count, struct page *page)
{
    size_t kept = 0;
    ARRAY_RESIZE(&page->rows, count);
    for (size_t i = 0; i < count; i++) {
        page->rows.items[kept].position = i;
        kept += !page->filter.length ||
                list_row_contains(&page->list, kept, buffer_text(&page->filter));
    }
    page->rows.count = kept;
}

struct page *memory_pages_refresh(struct memory_pages *pages, struct range range,
                                  struct progress progress)
{
    if (range.start_ns != pages->range.start_ns || range.end_ns != pages->range.end_ns)
        memory_pages_forget(pages, 0);
    pages->range = range;
    const enum page_kind kind = memory_pages_current(pages);
    struct page *page = &pages->pages[kind];
    if (!page->is_asked) {
        page->answer = ask(pages, kind, &progress);
        page->is_asked = page->answer.status != MEMORY_CANCELLED;
        page->is_arranged = false;
        memory_columns_set(pages, kind);
    }
    if (!page->is_arranged) {
        page->rows.count = 0;
        if (kind == PAGE_CATEGORIES)
            arrange_categories(&pages->categories, page);
        else
            arrange_others(kind == PAGE_BLOCKS ? pages->blocks.rows.count
                                               : pages->generations.rows.count,
                           page);
        list_set_count(&page->list, page->rows.count);
        page->is_arranged = true;
    }
    return page->is_asked ? page : NULL;
}

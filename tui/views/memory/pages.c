#include "tui/views/memory/pages.h"

void memory_pages_init(struct memory_pages *pages, struct frames *frames)
{
    *pages = (struct memory_pages){frames->trace, frames, memory_level(frames->trace)};
    pages->pages[PAGE_CATEGORIES].list.is_sorted = true;
    pages->pages[PAGE_CATEGORIES].list.is_descending = true;
    pages->pages[PAGE_CATEGORIES].list.sort_column = memory_column_of_lifespan(LIFESPAN_PERSISTENT);
}

void memory_pages_clear(struct memory_pages *pages)
{
    for (struct memory_page *page = pages->pages; page < pages->pages + PAGE_LIMIT; page++) {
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

/* A category goes by its name alone, or "Malloc 48" would find a 48 among the figures. */
bool page_row_matches(const struct list *list, size_t row, const struct row_filter *pattern)
{
    const struct memory_pages *pages = list->context;
    const char *name = pages->pages[memory_pages_current(pages)].rows.items[row].name;
    return name ? row_filter_accepts(pattern, row_filter_words_in(pattern, text_of(name)), 0)
                : list_row_matches(list, row, pattern);
}

static struct page_row row_at(const struct memory_pages *pages, enum page_kind kind,
                              size_t position)
{
    if (kind != PAGE_CATEGORIES)
        return (struct page_row){position};
    const struct memory_category *category = &pages->categories.rows.items[position];
    return (struct page_row){
        position, category->name,
        memory_column_figure(&category->figures, pages->pages[kind].list.sort_column)};
}

/* Only categories are sorted here. Their sums stay on top, whatever the order and the filter. */
static void arrange(struct memory_pages *pages, enum page_kind kind)
{
    const size_t counts[PAGE_LIMIT] = {
        [PAGE_GENERATIONS] = pages->generations.rows.count,
        [PAGE_CATEGORIES] = pages->categories.rows.count,
        [PAGE_BLOCKS] = pages->blocks.rows.count,
    };
    const size_t sum_count = kind == PAGE_CATEGORIES ? pages->categories.sum_count : 0;
    struct memory_page *page = &pages->pages[kind];
    const struct row_filter filter = row_filter_read(buffer_text(&page->filter), false);
    page->rows.count = 0;
    for (size_t i = 0; i < counts[kind]; i++) {
        ARRAY_PUSH(&page->rows, row_at(pages, kind, i));
        if (i >= sum_count && !page_row_matches(&page->list, page->rows.count - 1, &filter))
            page->rows.count--;
    }
    if (kind == PAGE_CATEGORIES && page->rows.count > sum_count)
        qsort(page->rows.items + sum_count, page->rows.count - sum_count, sizeof *page->rows.items,
              page->list.is_descending ? compare_rows_backward : compare_rows);
    list_set_count(&page->list, page->rows.count);
    page->is_arranged = true;
}

struct memory_page *memory_pages_refresh(struct memory_pages *pages, struct range range,
                                         struct progress progress)
{
    if (range.start_ns != pages->range.start_ns || range.end_ns != pages->range.end_ns)
        memory_pages_forget(pages, 0);
    pages->range = range;
    const enum page_kind kind = memory_pages_current(pages);
    struct memory_page *page = &pages->pages[kind];
    if (!page->is_asked) {
        page->answer = ask(pages, kind, &progress);
        page->is_asked = page->answer.status != MEMORY_CANCELLED;
        page->is_arranged = false;
        memory_columns_set(pages, kind);
    }
    if (!page->is_arranged)
        arrange(pages, kind);
    return page->is_asked ? page : NULL;
}

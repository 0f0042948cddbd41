#include "core/query/memory/during.h"

#include "core/query/memory/scan.h"

/* Every part has the same sums first, so they stay first. `names` numbers the rows of `whole`. */
static void add_categories(struct memory_categories *whole, struct interner *names,
                           const struct memory_categories *part)
{
    whole->sum_count = part->sum_count;
    whole->is_net |= part->is_net;
    ARRAY_EACH (const struct memory_category, row, &part->rows) {
        bool is_new;
        const uint32_t number = interner_add(names, text_of(row->name), &is_new);
        if (is_new)
            ARRAY_PUSH(&whole->rows, (struct memory_category){xstrdup(row->name), row->kind});
        for (enum lifespan lifespan = 0; lifespan < LIFESPAN_LIMIT; lifespan++)
            memory_amount_add(&whole->rows.items[number - 1].figures.of[lifespan],
                              row->figures.of[lifespan]);
    }
}

static int compare_by(const struct memory_category *a, const struct memory_category *b,
                      enum lifespan lifespan)
{
    int order = COMPARE(b->figures.of[lifespan].bytes, a->figures.of[lifespan].bytes);
    if (!order)
        order = COMPARE(b->figures.of[LIFESPAN_ALL].bytes, a->figures.of[LIFESPAN_ALL].bytes);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_persistent(const void *left, const void *right)
{
    return compare_by(left, right, LIFESPAN_PERSISTENT);
}

static int compare_transient(const void *left, const void *right)
{
    return compare_by(left, right, LIFESPAN_TRANSIENT);
}

struct memory_answer memory_categories_during(struct trace *trace,
                                              const struct memory_filter *filter,
                                              const struct range_set *time,
                                              const struct progress *progress,
                                              struct memory_categories *result)
{
    struct memory_filter each = *filter;
    struct memory_categories part = {0};
    struct memory_answer answer = {0};
    struct interner names = {0};
    memory_categories_clear(result);
    /* A category that one range left out for its lifespan would still count in the totals. */
    if (time->count > 1 &&
        (filter->lifespan == LIFESPAN_PERSISTENT || memory_level(trace) == LEVEL_EVENTS))
        each.lifespan = LIFESPAN_ALL;
    for (size_t i = 0; i < time->count && answer.status == MEMORY_ANSWERED; i++) {
        each.range = time->items[i];
        answer = memory_categories(trace, &each, progress, &part);
        add_categories(result, &names, &part);
    }
    memory_categories_clear(&part);
    interner_clear(&names);
    if (answer.status != MEMORY_ANSWERED)
        memory_categories_clear(result);

    size_t kept = result->sum_count;
    for (size_t i = kept; i < result->rows.count; i++) {
        const struct memory_category row = result->rows.items[i];
        const struct memory_amount wanted = row.figures.of[filter->lifespan];
        if (each.lifespan == filter->lifespan || wanted.count || wanted.bytes)
            result->rows.items[kept++] = row;
        else
            free(row.name);
    }
    result->rows.count = kept;
    if (kept > result->sum_count)
        qsort(result->rows.items + result->sum_count, kept - result->sum_count,
              sizeof *result->rows.items,
              filter->lifespan == LIFESPAN_TRANSIENT ? compare_transient : compare_persistent);
    return answer;
}

struct memory_answer memory_blocks_during(struct trace *trace, const struct memory_filter *filter,
                                          const struct range_set *time, size_t most,
                                          const struct progress *progress,
                                          struct memory_blocks *result)
{
    struct memory_filter each = *filter;
    struct memory_blocks part = {0};
    struct memory_answer answer = {0};
    memory_blocks_clear(result);
    for (size_t i = 0; i < time->count && answer.status == MEMORY_ANSWERED; i++) {
        each.range = time->items[i];
        answer = memory_blocks(trace, &each, BLOCKS_LARGEST_FIRST, most, progress, &part);
        memory_amount_add(&result->matched, part.matched);
        ARRAY_EACH (const struct allocation, block, &part.rows)
            ARRAY_PUSH(&result->rows, *block);
    }
    memory_blocks_clear(&part);
    if (answer.status != MEMORY_ANSWERED)
        memory_blocks_clear(result);
    ARRAY_SORT(&result->rows, memory_compare_sizes);
    result->rows.count = MIN(result->rows.count, most);
    return answer;
}

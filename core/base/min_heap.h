/* A binary heap of numbers that stand for the caller's things, for merging sorted sources.
 *
 * It is all inline, so that the compiler can inline the order too. */
#ifndef CORE_BASE_MIN_HEAP_H
#define CORE_BASE_MIN_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Fill it with ARRAY_PUSH(), and then call min_heap_arrange(). The first item precedes all others.
 */
struct min_heap {
    uint32_t *items;
    size_t count, capacity;
};

typedef bool min_heap_order(const void *context, uint32_t earlier, uint32_t later);

static inline void min_heap_sift_down(struct min_heap *heap, size_t parent,
                                      min_heap_order *precedes, const void *context)
{
    uint32_t *items = heap->items;
    for (size_t child; (child = 2 * parent + 1) < heap->count; parent = child) {
        if (child + 1 < heap->count && precedes(context, items[child + 1], items[child]))
            child++;
        if (!precedes(context, items[child], items[parent]))
            return;
        const uint32_t later = items[parent];
        items[parent] = items[child];
        items[child] = later;
    }
}

static inline void min_heap_arrange(struct min_heap *heap, min_heap_order *precedes,
                                    const void *context)
{
    for (size_t i = heap->count / 2; i-- > 0;)
        min_heap_sift_down(heap, i, precedes, context);
}

/* After the first source has moved on. One that has no more is removed. */
static inline void min_heap_update_first(struct min_heap *heap, bool has_more,
                                         min_heap_order *precedes, const void *context)
{
    if (!has_more)
        heap->items[0] = heap->items[--heap->count];
    min_heap_sift_down(heap, 0, precedes, context);
}

#endif

/* Keeps an ARRAY of any type as a binary heap, whose first item precedes all others.
 *
 * It is all inline, so that the compiler knows the items' size and can inline their order. */
#ifndef CORE_BASE_MIN_HEAP_H
#define CORE_BASE_MIN_HEAP_H

#include "core/base/alloc.h"

#include <stdbool.h>
#include <string.h>

typedef bool min_heap_order(const void *earlier, const void *later);

/* `item` points to one that lies outside the heap. */
#define MIN_HEAP_PUSH(heap, item, precedes)                                              \
    (ARRAY_RESERVE(heap, (heap)->count + 1),                                             \
     min_heap_raise((char *)(heap)->items, (heap)->count++, item, sizeof *(heap)->items, \
                    precedes))

#define MIN_HEAP_REPLACE_FIRST(heap, item, precedes) \
    min_heap_sink((char *)(heap)->items, (heap)->count, item, sizeof *(heap)->items, precedes)

#define MIN_HEAP_POP(heap, precedes)                                                           \
    (--(heap)->count                                                                           \
         ? MIN_HEAP_REPLACE_FIRST(heap, (const void *)&(heap)->items[(heap)->count], precedes) \
         : (void)0)

static inline void min_heap_raise(char *items, size_t hole, const void *item, size_t size,
                                  min_heap_order *precedes)
{
    for (; hole && precedes(item, items + (hole - 1) / 2 * size); hole = (hole - 1) / 2)
        memcpy(items + hole * size, items + (hole - 1) / 2 * size, size);
    memcpy(items + hole * size, item, size);
}

static inline void min_heap_sink(char *items, size_t count, const void *item, size_t size,
                                 min_heap_order *precedes)
{
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        if (child + 1 < count && precedes(items + (child + 1) * size, items + child * size))
            child++;
        if (!precedes(items + child * size, item))
            break;
        memcpy(items + hole * size, items + child * size, size);
    }
    memcpy(items + hole * size, item, size);
}

#endif

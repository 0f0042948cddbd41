/* Finds an address among things that are sorted by where they start. */
#ifndef IMPORT_COMMON_SORTED_H
#define IMPORT_COMMON_SORTED_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How many items of an ARRAY have their `member`, a uint64_t, at or below the address. */
#define COUNT_UP_TO(array, member, address)                                                      \
    ((array)->count                                                                              \
         ? count_up_to(&(array)->items->member, sizeof *(array)->items, (array)->count, address) \
         : 0)

static inline size_t count_up_to(const uint64_t *first, size_t stride_bytes, size_t count,
                                 uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        uint64_t start;
        memcpy(&start, (const char *)first + middle * stride_bytes, sizeof start);
        if (start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif

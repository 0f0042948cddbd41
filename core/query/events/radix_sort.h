/* Sorts millions of rows in tens of milliseconds, once each has an unsigned key. */
#ifndef CORE_QUERY_EVENTS_RADIX_SORT_H
#define CORE_QUERY_EVENTS_RADIX_SORT_H

#include "core/base/alloc.h"
#include "core/query/pace.h"

#include <stdint.h>

struct positions {
    uint32_t *items;
    size_t count, capacity;
};

/* Orders the positions by `keys[position]`. It is stable, and after a cancel they are in no order.
 */
void radix_sort(struct positions *positions, const uint64_t *keys, struct pace *pace);

#endif

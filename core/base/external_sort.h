/* A stable sort in bounded memory: sorted runs go to a temporary file, and are merged.
 *
 * Items are all of one size, and each may bring a payload of any length. */
#ifndef CORE_BASE_EXTERNAL_SORT_H
#define CORE_BASE_EXTERNAL_SORT_H

#include "core/base/alloc.h"
#include "core/base/spill_file.h"

struct order_key {
    int64_t major;
    uint64_t minor; /* orders those whose `major` is equal */
};

struct sort_places {
    struct sort_place *items;
    size_t count, capacity;
};

/* Add, then take until none is left. It is then empty, and can be used again. */
struct external_sort {
    size_t item_bytes;
    size_t run_bytes; /* how much is sorted in memory at once */
    int64_t count;

    struct buffer records;     /* of the run being gathered */
    struct sort_places places; /* in `records`; or while merging, a heap of the runs' heads */
    struct sort_places spare_places;
    ARRAY(struct sorted_run) runs;
    struct spill_file file;
    bool is_merging;
};

/* If the file fails, items are lost and `error` is set. */
void external_sort_init(struct external_sort *sort, size_t item_bytes, struct error *error);

void external_sort_add(struct external_sort *sort, struct order_key key, const void *item,
                       struct text payload);

/* The payload, which need not be asked for, is valid until the next call. */
bool external_sort_take(struct external_sort *sort, void *item, struct text *payload);

void external_sort_clear(struct external_sort *sort);

#endif

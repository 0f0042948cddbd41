/* An array of bytes of any length, in bounded memory. It starts as all zeros.
 *
 * Each page has one place in a cache, and goes to a temporary file when another needs it. */
#ifndef IMPORT_COMMON_SPILL_ARRAY_H
#define IMPORT_COMMON_SPILL_ARRAY_H

#include "core/base/spill_file.h"

#define SPILL_PAGE_BYTES 4096

struct page_slot {
    uint64_t page_plus_one; /* 0 if the slot is unused */
    bool is_changed;
};

struct spill_array {
    char *cache;
    struct page_slot *slots;
    size_t slot_mask;
    size_t full_cache_bytes;
    uint64_t length; /* of what was appended */
    struct spill_file file;
};

/* `cache_bytes` is a power of two. If the file fails, `error` is set and lost bytes read as zeros.
 */
void spill_array_init(struct spill_array *array, size_t cache_bytes, struct error *error);
void spill_array_clear(struct spill_array *array);

void spill_array_load(struct spill_array *array, uint64_t page);

/* The bytes from `offset` to the end of its page, valid until the next call. */
static inline void *spill_array_at(struct spill_array *array, uint64_t offset, bool will_change)
{
    const uint64_t page = offset / SPILL_PAGE_BYTES;
    if (array->slots[page & array->slot_mask].page_plus_one != page + 1)
        spill_array_load(array, page);
    const size_t slot = page & array->slot_mask;
    if (will_change)
        array->slots[slot].is_changed = true;
    return array->cache + slot * SPILL_PAGE_BYTES + offset % SPILL_PAGE_BYTES;
}

/* Asks for the place that the offset has in the cache, whether or not its page is there. */
static inline void spill_array_prefetch(const struct spill_array *array, uint64_t offset)
{
    __builtin_prefetch(array->cache + (offset & ((array->slot_mask + 1) * SPILL_PAGE_BYTES - 1)));
}

void spill_array_read(struct spill_array *array, uint64_t offset, void *into, size_t count);

/* Returns the offset at which the bytes begin. */
uint64_t spill_array_append(struct spill_array *array, struct text bytes);

/* A record is bytes that know their length. Reading one adds it to `into`, and returns the offset
 * of what follows it. */
uint64_t spill_array_append_record(struct spill_array *array, struct text bytes);
uint64_t spill_array_read_record(struct spill_array *array, uint64_t offset, struct buffer *into);

#endif

/* An array of bytes of any length, in bounded memory. It starts as all zeros.
 *
 * Any value in an export may be referred to at any later point, so all must be kept, yet few ever
 * are. Each page has one place in a cache, and goes to a temporary file when another needs it. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_PAGES_H
#define IMPORT_INSTRUMENTS_XCTRACE_PAGES_H

#include "core/base/text.h"

#define PAGE_BYTES 4096

struct page_slot {
    uint64_t page_plus_one; /* 0 if the slot is unused */
    bool is_changed;
};

struct pages {
    char *cache;
    struct page_slot *slots;
    size_t slot_mask;
    size_t full_cache_bytes;
    uint64_t length;     /* of what was appended */
    uint64_t file_bytes; /* 0 until there is a file */
    int descriptor;
    struct error *error;
};

/* `cache_bytes` is a power of two. If the file fails, `error` is set and lost bytes read as zeros.
 */
void pages_init(struct pages *pages, size_t cache_bytes, struct error *error);
void pages_clear(struct pages *pages);

void pages_load(struct pages *pages, uint64_t page);

/* The bytes from `offset` to the end of its page, valid until the next call. */
static inline char *pages_at(struct pages *pages, uint64_t offset, bool will_change)
{
    const uint64_t page = offset / PAGE_BYTES;
    if (pages->slots[page & pages->slot_mask].page_plus_one != page + 1)
        pages_load(pages, page);
    const size_t slot = page & pages->slot_mask;
    if (will_change)
        pages->slots[slot].is_changed = true;
    return pages->cache + slot * PAGE_BYTES + offset % PAGE_BYTES;
}

void pages_read(struct pages *pages, uint64_t offset, void *into, size_t count);

/* Returns the offset at which the bytes begin. */
uint64_t pages_append(struct pages *pages, struct text bytes);

/* A record is bytes that know their length. Reading one adds it to `into`, and returns the offset
 * of what follows it. */
uint64_t pages_append_record(struct pages *pages, struct text bytes);
uint64_t pages_read_record(struct pages *pages, uint64_t offset, struct buffer *into);

#endif

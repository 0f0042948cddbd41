#include "import/instruments/xctrace/pages.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/hash.h"
#include "core/base/spill_file.h"

#include <errno.h>
#include <unistd.h>

/* Most exports are small, and a large cache is slow to set up and to give back. */
#define FIRST_CACHE_BYTES ((size_t)16 * PAGE_BYTES)

static void allocate_cache(struct pages *pages, size_t cache_bytes)
{
    const size_t slot_count = cache_bytes / PAGE_BYTES;
    /* The system lends the cache's memory only as it is touched. */
    pages->cache = xrealloc(NULL, slot_count, PAGE_BYTES);
    pages->slots = xcalloc(slot_count, sizeof *pages->slots);
    pages->slot_mask = slot_count - 1;
    prefer_large_pages(pages->cache, cache_bytes);
}

void pages_init(struct pages *pages, size_t cache_bytes, struct error *error)
{
    *pages = (struct pages){.full_cache_bytes = cache_bytes, .descriptor = -1, .error = error};
    allocate_cache(pages, MIN(cache_bytes, FIRST_CACHE_BYTES));
}

/* Pages that had different places in the small cache have different ones in the full. */
static void grow_cache(struct pages *pages)
{
    const struct pages small = *pages;
    allocate_cache(pages, pages->full_cache_bytes);
    for (size_t from = 0; from <= small.slot_mask; from++) {
        if (!small.slots[from].is_changed)
            continue;
        const size_t to = (small.slots[from].page_plus_one - 1) & pages->slot_mask;
        pages->slots[to] = small.slots[from];
        memcpy(pages->cache + to * PAGE_BYTES, small.cache + from * PAGE_BYTES, PAGE_BYTES);
    }
    free(small.cache);
    free(small.slots);
}

void pages_clear(struct pages *pages)
{
    if (pages->descriptor >= 0)
        close(pages->descriptor);
    free(pages->cache);
    free(pages->slots);
}

static bool has_file(struct pages *pages)
{
    if (pages->descriptor < 0)
        pages->descriptor = spill_open();
    return pages->descriptor >= 0 || spill_fail(pages->error, errno);
}

static void save(struct pages *pages, uint64_t page, const char *bytes)
{
    if (error_is_set(pages->error) || !has_file(pages))
        return;
    errno = ENOSPC; /* what a short write means */
    if (pwrite(pages->descriptor, bytes, PAGE_BYTES, (off_t)(page * PAGE_BYTES)) == PAGE_BYTES)
        pages->file_bytes = MAX(pages->file_bytes, (page + 1) * PAGE_BYTES);
    else
        spill_fail(pages->error, errno);
}

void pages_load(struct pages *pages, uint64_t page)
{
    if (pages->slots[page & pages->slot_mask].is_changed &&
        (pages->slot_mask + 1) * PAGE_BYTES < pages->full_cache_bytes)
        grow_cache(pages);
    struct page_slot *slot = &pages->slots[page & pages->slot_mask];
    char *bytes = pages->cache + (page & pages->slot_mask) * PAGE_BYTES;
    if (slot->is_changed)
        save(pages, slot->page_plus_one - 1, bytes);
    *slot = (struct page_slot){.page_plus_one = page + 1};
    if (page * PAGE_BYTES < pages->file_bytes && !error_is_set(pages->error)) {
        if (pread(pages->descriptor, bytes, PAGE_BYTES, (off_t)(page * PAGE_BYTES)) == PAGE_BYTES)
            return;
        spill_fail(pages->error, errno);
    }
    memset(bytes, 0, PAGE_BYTES);
}

static size_t part_in_page(uint64_t offset, size_t count)
{
    return MIN(count, PAGE_BYTES - (size_t)(offset % PAGE_BYTES));
}

void pages_read(struct pages *pages, uint64_t offset, void *into, size_t count)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = part_in_page(offset + done, count - done);
        memcpy((char *)into + done, pages_at(pages, offset + done, false), part);
    }
}

uint64_t pages_append(struct pages *pages, struct text bytes)
{
    const uint64_t offset = pages->length;
    for (size_t done = 0, part; done < bytes.length; done += part) {
        part = part_in_page(offset + done, bytes.length - done);
        memcpy(pages_at(pages, offset + done, true), bytes.data + done, part);
    }
    pages->length += bytes.length;
    return offset;
}

uint64_t pages_append_record(struct pages *pages, struct text bytes)
{
    const uint32_t length = (uint32_t)bytes.length;
    const uint64_t offset = pages_append(pages, KEY_OF(length));
    pages_append(pages, bytes);
    return offset;
}

uint64_t pages_read_record(struct pages *pages, uint64_t offset, struct buffer *into)
{
    uint32_t length;
    pages_read(pages, offset, &length, sizeof length);
    if (error_is_set(pages->error))
        length = 0;
    pages_read(pages, offset + sizeof length, buffer_reserve(into, length), length);
    buffer_advance(into, length);
    return offset + sizeof length + length;
}

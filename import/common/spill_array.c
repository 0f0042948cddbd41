#include "import/common/spill_array.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/hash.h"

/* Most arrays are small, and a large cache is slow to set up and to give back. */
#define FIRST_CACHE_BYTES ((size_t)16 * SPILL_PAGE_BYTES)

static void allocate_cache(struct spill_array *array, size_t cache_bytes)
{
    const size_t slot_count = cache_bytes / SPILL_PAGE_BYTES;
    /* The system lends the cache's memory only as it is touched. */
    array->cache = xrealloc(NULL, slot_count, SPILL_PAGE_BYTES);
    array->slots = xcalloc(slot_count, sizeof *array->slots);
    array->slot_mask = slot_count - 1;
    prefer_large_pages(array->cache, cache_bytes);
}

void spill_array_init(struct spill_array *array, size_t cache_bytes, struct error *error)
{
    *array = (struct spill_array){.full_cache_bytes = cache_bytes, .file = {error}};
    allocate_cache(array, MIN(cache_bytes, FIRST_CACHE_BYTES));
}

/* Pages that had different places in the small cache have different ones in the full. */
static void grow_cache(struct spill_array *array)
{
    const struct spill_array small = *array;
    allocate_cache(array, array->full_cache_bytes);
    for (size_t from = 0; from <= small.slot_mask; from++) {
        if (!small.slots[from].is_changed)
            continue;
        const size_t to = (small.slots[from].page_plus_one - 1) & array->slot_mask;
        array->slots[to] = small.slots[from];
        memcpy(array->cache + to * SPILL_PAGE_BYTES, small.cache + from * SPILL_PAGE_BYTES,
               SPILL_PAGE_BYTES);
    }
    free(small.cache);
    free(small.slots);
}

void spill_array_clear(struct spill_array *array)
{
    spill_close(&array->file);
    free(array->cache);
    free(array->slots);
}

void spill_array_load(struct spill_array *array, uint64_t page)
{
    if (array->slots[page & array->slot_mask].is_changed &&
        (array->slot_mask + 1) * SPILL_PAGE_BYTES < array->full_cache_bytes)
        grow_cache(array);
    struct page_slot *slot = &array->slots[page & array->slot_mask];
    char *bytes = array->cache + (page & array->slot_mask) * SPILL_PAGE_BYTES;
    if (slot->is_changed)
        spill_write(&array->file, (slot->page_plus_one - 1) * SPILL_PAGE_BYTES,
                    (struct text){bytes, SPILL_PAGE_BYTES});
    *slot = (struct page_slot){.page_plus_one = page + 1};
    if (page * SPILL_PAGE_BYTES >= array->file.length ||
        !spill_read(&array->file, page * SPILL_PAGE_BYTES, bytes, SPILL_PAGE_BYTES))
        memset(bytes, 0, SPILL_PAGE_BYTES);
}

static size_t part_in_page(uint64_t offset, size_t count)
{
    return MIN(count, SPILL_PAGE_BYTES - (size_t)(offset % SPILL_PAGE_BYTES));
}

void spill_array_read(struct spill_array *array, uint64_t offset, void *into, size_t count)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = part_in_page(offset + done, count - done);
        memcpy((char *)into + done, spill_array_at(array, offset + done, false), part);
    }
}

uint64_t spill_array_append(struct spill_array *array, struct text bytes)
{
    const uint64_t offset = array->length;
    for (size_t done = 0, part; done < bytes.length; done += part) {
        part = part_in_page(offset + done, bytes.length - done);
        memcpy(spill_array_at(array, offset + done, true), bytes.data + done, part);
    }
    array->length += bytes.length;
    return offset;
}

uint64_t spill_array_append_record(struct spill_array *array, struct text bytes)
{
    const uint32_t length = (uint32_t)bytes.length;
    const uint64_t offset = spill_array_append(array, KEY_OF(length));
    spill_array_append(array, bytes);
    return offset;
}

uint64_t spill_array_read_record(struct spill_array *array, uint64_t offset, struct buffer *into)
{
    uint32_t length;
    spill_array_read(array, offset, &length, sizeof length);
    if (error_is_set(array->file.error))
        length = 0;
    spill_array_read(array, offset + sizeof length, buffer_reserve(into, length), length);
    buffer_advance(into, length);
    return offset + sizeof length + length;
}

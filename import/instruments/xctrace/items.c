#include "import/instruments/xctrace/items.h"

#define ID_CACHE_BYTES ((size_t)64 << 20)
#define HEAP_CACHE_BYTES ((size_t)32 << 20)

void items_init(struct items *items, struct error *error)
{
    *items = (struct items){0};
    spill_array_init(&items->by_id, ID_CACHE_BYTES, error);
    spill_array_init(&items->heap, HEAP_CACHE_BYTES, error);
}

void items_clear(struct items *items)
{
    spill_array_clear(&items->by_id);
    spill_array_clear(&items->heap);
    map_clear(&items->far_ids);
    ARRAY_CLEAR(&items->far_items);
}

void items_define(struct items *items, uint64_t id, struct item item)
{
    uint64_t packed = item.role | item.type << ROLE_BITS;
    if (item.number >> (64 - NUMBER_SHIFT))
        packed |= IS_IN_HEAP | spill_array_append(&items->heap, KEY_OF(item.number))
                                   << NUMBER_SHIFT;
    else
        packed |= item.number << NUMBER_SHIFT;

    items->defined_count++;
    const uint32_t position = items_far_position(items, id);
    if (position) {
        items->far_items.items[position - 1] = packed;
    } else if (items_is_near(items, id)) {
        memcpy(spill_array_at(&items->by_id, id * sizeof packed, true), &packed, sizeof packed);
    } else {
        ARRAY_PUSH(&items->far_items, packed);
        map_put(&items->far_ids, id, (uint32_t)items->far_items.count);
    }
}

/* Few texts mention a thread, so the low bit of the number says whether one follows the record. */
uint64_t items_keep(struct items *items, struct text bytes, owner_id owner)
{
    const uint64_t offset = spill_array_append_record(&items->heap, bytes);
    if (owner)
        spill_array_append(&items->heap, KEY_OF(owner));
    return offset << 1 | (owner != 0);
}

owner_id items_get(struct items *items, struct item item, struct buffer *into)
{
    buffer_truncate(into, 0);
    const uint64_t end = spill_array_read_record(&items->heap, item.number >> 1, into);
    owner_id owner = 0;
    if (item.number & 1)
        spill_array_read(&items->heap, end, &owner, sizeof owner);
    return error_is_set(items->heap.file.error) ? 0 : owner;
}

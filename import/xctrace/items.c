#include "import/xctrace/items.h"

#define ID_CACHE_BYTES ((size_t)64 << 20)
#define HEAP_CACHE_BYTES ((size_t)32 << 20)

/* Ids count up from 1, with gaps only where someone has cut rows out. */
#define NEAR_IDS_AT_FIRST (UINT64_C(1) << 20)
#define NEAR_IDS_PER_DEFINITION 8

/* A packed item has, from the low bits up, its role, its type, a flag, and its number. With the
 * flag, the number is in the heap and this is its offset. */
enum {
    ROLE_BITS = 4,
    TYPE_BITS = 5,
    IS_IN_HEAP = 1 << (ROLE_BITS + TYPE_BITS),
    NUMBER_SHIFT = ROLE_BITS + TYPE_BITS + 1,
};

void items_init(struct items *items, struct error *error)
{
    *items = (struct items){0};
    pages_init(&items->by_id, ID_CACHE_BYTES, error);
    pages_init(&items->heap, HEAP_CACHE_BYTES, error);
}

void items_clear(struct items *items)
{
    pages_clear(&items->by_id);
    pages_clear(&items->heap);
    map_clear(&items->far_ids);
    ARRAY_CLEAR(&items->far_items);
}

static bool is_near(const struct items *items, uint64_t id)
{
    return id < NEAR_IDS_AT_FIRST + items->defined_count * NEAR_IDS_PER_DEFINITION;
}

static uint32_t far_position(const struct items *items, uint64_t id)
{
    return items->far_ids.count ? map_get(&items->far_ids, id) : 0;
}

void items_define(struct items *items, uint64_t id, struct item item)
{
    uint64_t packed = item.role | item.type << ROLE_BITS;
    if (item.number >> (64 - NUMBER_SHIFT))
        packed |= IS_IN_HEAP | pages_append(&items->heap, KEY_OF(item.number)) << NUMBER_SHIFT;
    else
        packed |= item.number << NUMBER_SHIFT;

    items->defined_count++;
    const uint32_t position = far_position(items, id);
    if (position) {
        items->far_items.items[position - 1] = packed;
    } else if (is_near(items, id)) {
        memcpy(pages_at(&items->by_id, id * sizeof packed, true), &packed, sizeof packed);
    } else {
        ARRAY_PUSH(&items->far_items, packed);
        map_put(&items->far_ids, id, (uint32_t)items->far_items.count);
    }
}

struct item items_find(struct items *items, uint64_t id)
{
    uint64_t packed = 0;
    const uint32_t position = far_position(items, id);
    if (position)
        packed = items->far_items.items[position - 1];
    else if (is_near(items, id))
        memcpy(&packed, pages_at(&items->by_id, id * sizeof packed, false), sizeof packed);

    uint64_t number = packed >> NUMBER_SHIFT;
    if (packed & IS_IN_HEAP)
        pages_read(&items->heap, packed >> NUMBER_SHIFT, &number, sizeof number);
    return (struct item){(enum item_role)(packed % (1 << ROLE_BITS)),
                         (enum cell_type)((packed >> ROLE_BITS) % (1 << TYPE_BITS)), number};
}

/* Few texts mention a thread, so the low bit of the number says whether one follows the record. */
uint64_t items_keep(struct items *items, struct text bytes, owner_id owner)
{
    const uint64_t offset = pages_append_record(&items->heap, bytes);
    if (owner)
        pages_append(&items->heap, KEY_OF(owner));
    return offset << 1 | (owner != 0);
}

owner_id items_recall(struct items *items, struct item item, struct buffer *into)
{
    buffer_truncate(into, 0);
    const uint64_t end = pages_read_record(&items->heap, item.number >> 1, into);
    owner_id owner = 0;
    if (item.number & 1)
        pages_read(&items->heap, end, &owner, sizeof owner);
    return error_is_set(items->heap.error) ? 0 : owner;
}

struct cell items_cell(struct items *items, struct item item, struct buffer *scratch)
{
    switch (item.type) {
    case CELL_NULL:
        return (struct cell){.type = CELL_NULL};
    case CELL_TEXT: {
        const owner_id owner = items_recall(items, item, scratch);
        return (struct cell){CELL_TEXT, owner, .text = buffer_text(scratch)};
    }
    case CELL_THREAD:
    case CELL_PROCESS:
        return (struct cell){item.type, (owner_id)item.number};
    case CELL_STACK:
        return (struct cell){CELL_STACK, .stack = (stack_id)item.number};
    default:
        return (struct cell){item.type, .number = item.number};
    }
}

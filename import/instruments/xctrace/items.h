/* What is kept of each element that has an id, so that a later `ref` can stand for it.
 * Any may be referred to at any later point, so all must be kept, yet few ever are. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_ITEMS_H
#define IMPORT_INSTRUMENTS_XCTRACE_ITEMS_H

#include "core/base/hash.h"
#include "import/common/spill_array.h"
#include "import/instruments/tables/cell.h"

/* What an element is to the one around it. */
enum item_role {
    ITEM_UNDEFINED,
    ITEM_VALUE,
    ITEM_PID,
    ITEM_TID,
    ITEM_PC,
    ITEM_ADDRESSES, /* the number is where they are, as for a text */
    ITEM_FRAME,
    ITEM_BINARY,
    ITEM_SOURCE, /* where its path is, as for a text, which has the line in place of an owner */
};

struct item {
    enum item_role role;
    enum cell_type type; /* as a cell of a row */
    uint64_t number;     /* or an owner, a stack, the bits of a real, or where a text is */
};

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

struct items {
    struct spill_array by_id; /* eight bytes each */
    struct spill_array heap;  /* texts, and numbers too wide for those eight */
    uint64_t defined_count;
    struct map far_ids; /* those that would leave a great gap -> position in `far_items`, from 1 */
    ARRAY(uint64_t) far_items;
};

void items_init(struct items *items, struct error *error);
void items_clear(struct items *items);

/* A later definition replaces an earlier one. */
void items_define(struct items *items, uint64_t id, struct item item);

static inline bool items_is_near(const struct items *items, uint64_t id)
{
    return id < NEAR_IDS_AT_FIRST + items->defined_count * NEAR_IDS_PER_DEFINITION;
}

static inline uint32_t items_far_position(const struct items *items, uint64_t id)
{
    return items->far_ids.count ? map_get(&items->far_ids, id) : 0;
}

static inline void items_prefetch(const struct items *items, uint64_t id)
{
    spill_array_prefetch(&items->by_id, id * sizeof(uint64_t));
}

/* Inline, since it is most of the work of reading an export. */
static inline struct item items_find(struct items *items, uint64_t id)
{
    uint64_t packed = 0;
    const uint32_t position = items_far_position(items, id);
    if (position)
        packed = items->far_items.items[position - 1];
    else if (items_is_near(items, id))
        memcpy(&packed, spill_array_at(&items->by_id, id * sizeof packed, false), sizeof packed);

    uint64_t number = packed >> NUMBER_SHIFT;
    if (packed & IS_IN_HEAP)
        spill_array_read(&items->heap, packed >> NUMBER_SHIFT, &number, sizeof number);
    return (struct item){(enum item_role)(packed % (1 << ROLE_BITS)),
                         (enum cell_type)((packed >> ROLE_BITS) % (1 << TYPE_BITS)), number};
}

/* Keeps bytes, with the thread that they mention, and returns the number for their item. */
uint64_t items_keep(struct items *items, struct text bytes, owner_id owner);

/* Replaces the content of `into` with what was kept, and returns its thread. */
owner_id items_get(struct items *items, struct item item, struct buffer *into);

/* The text of a cell goes to `scratch`. */
static inline void items_to_cell(struct items *items, struct item item, struct buffer *scratch,
                                 struct cell *cell)
{
    *cell = (struct cell){item.type, .number = item.number};
    if (item.type == CELL_TEXT) {
        cell->owner = items_get(items, item, scratch);
        cell->text = buffer_text(scratch);
    } else if (item.type == CELL_STACK) {
        cell->stack = (stack_id)item.number;
    } else if (item.type == CELL_THREAD || item.type == CELL_PROCESS) {
        cell->owner = (owner_id)item.number;
    }
}

#endif

/* What is kept of each element that has an id, so that a later `ref` can stand for it. */
#ifndef IMPORT_XCTRACE_ITEMS_H
#define IMPORT_XCTRACE_ITEMS_H

#include "core/base/hash.h"
#include "import/tables/cell.h"
#include "import/xctrace/pages.h"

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

struct items {
    struct pages by_id; /* eight bytes each */
    struct pages heap;  /* texts, and numbers too wide for those eight */
    uint64_t defined_count;
    struct map far_ids; /* those that would leave a great gap -> position in `far_items`, from 1 */
    ARRAY(uint64_t) far_items;
};

void items_init(struct items *items, struct error *error);
void items_clear(struct items *items);

/* A later definition replaces an earlier one. */
void items_define(struct items *items, uint64_t id, struct item item);
struct item items_find(struct items *items, uint64_t id);

/* Keeps bytes, with the thread that they mention, and returns the number for their item. */
uint64_t items_keep(struct items *items, struct text bytes, owner_id owner);

/* Replaces the content of `into` with what was kept, and returns its thread. */
owner_id items_recall(struct items *items, struct item item, struct buffer *into);

/* The text of a cell goes to `scratch`. */
struct cell items_cell(struct items *items, struct item item, struct buffer *scratch);

#endif

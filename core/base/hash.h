/* Two hash tables that only grow. A zeroed one is empty. */
#ifndef CORE_BASE_HASH_H
#define CORE_BASE_HASH_H

#include "core/base/alloc.h"
#include "core/base/text.h"

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

uint64_t hash_text(struct text text);

/* The hash of a sequence, from that of all but its last number. */
static inline uint64_t hash_combine(uint64_t hash, uint64_t number)
{
    hash = (hash * GOLDEN_RATIO ^ number) * GOLDEN_RATIO + 1;
    return hash ^ hash >> 32;
}

/* Asks the system for large pages, if the block is big. In a table that is read at random, finding
 * the page otherwise costs as much as reading it. */
void prefer_large_pages(void *block, size_t bytes);

/* From 64-bit keys to 32-bit values, where the value 0 means absent. */
struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

uint32_t map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, uint32_t value);
void map_clear(struct map *map);

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return high * (UINT64_C(1) << 32) + low;
}

/* For a map that holds positions in an ARRAY, from 1: that of the key's item. The last argument is
 * evaluated and pushed only if the key is new. */
#define MAP_POSITION(map, key, array, ...)                        \
    __extension__({                                               \
        const uint64_t sought_key = (key);                        \
        uint32_t found_position = map_get(map, sought_key);       \
        if (!found_position || found_position > (array)->count) { \
            ARRAY_PUSH(array, __VA_ARGS__);                       \
            found_position = (uint32_t)(array)->count;            \
            map_put(map, sought_key, found_position);             \
        }                                                         \
        found_position;                                           \
    })

/* The same, but it points to the item. */
#define MAP_ITEM(map, key, array, ...)                                             \
    __extension__({                                                                \
        const uint32_t item_position = MAP_POSITION(map, key, array, __VA_ARGS__); \
        &(array)->items[item_position - 1];                                        \
    })

/* Numbers distinct byte strings 1, 2, 3 and so on, and keeps a copy of each. */
struct interner {
    struct map by_hash;
    struct buffer bytes;
    ARRAY(size_t) ends;
};

uint32_t interner_add(struct interner *interner, struct text key, bool *is_new);

/* The key's number, or 0. */
uint32_t interner_find(const struct interner *interner, struct text key);

/* Valid until the next addition. Number 0 gives no text. */
static inline struct text interner_key(const struct interner *interner, uint32_t number)
{
    if (!number || number > interner->ends.count)
        return NO_TEXT;
    const size_t start = number > 1 ? interner->ends.items[number - 2] : 0;
    return (struct text){interner->bytes.data + start, interner->ends.items[number - 1] - start};
}

void interner_clear(struct interner *interner);

/* An object with no padding, as a key. */
#define KEY_OF(object) ((struct text){(const char *)&(object), sizeof(object)})

#endif

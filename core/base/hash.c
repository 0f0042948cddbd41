#include "core/base/hash.h"

#include "core/base/bytes.h"

#include <assert.h>
#include <sys/mman.h>

#define LARGE_PAGE_BYTES ((size_t)2 << 20)

/* The key is split so that a slot takes 12 bytes and not 16: a map can hold millions of stacks. */
struct map_slot {
    uint32_t key_high, key_low;
    uint32_t value;
};

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * GOLDEN_RATIO;
    return bits ^ bits >> 29;
}

uint64_t hash_text(struct text text)
{
    uint64_t hash = mix(text.length + 1);
    size_t done = 0;
    for (; done + 8 <= text.length; done += 8)
        hash = mix(hash ^ load_le64(text.data + done));
    /* The last bytes, by loads that may overlap. */
    const size_t left = text.length - done;
    const char *rest = left ? text.data + done : NULL;
    uint64_t tail = 0;
    if (left >= 4)
        tail = map_key(load_le32(rest), load_le32(rest + left - 4));
    else if (left)
        tail = (uint8_t)rest[0] + (uint8_t)rest[left / 2] * 0x100U +
               (uint8_t)rest[left - 1] * 0x10000U;
    return mix(mix(hash ^ tail));
}

void prefer_large_pages(void *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t lead = (0 - (uintptr_t)block) % LARGE_PAGE_BYTES;
    if (bytes >= lead + LARGE_PAGE_BYTES)
        madvise((char *)block + lead, (bytes - lead) & ~(LARGE_PAGE_BYTES - 1), MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

/* The key's slot, or the empty one where it belongs. The high bits of the hash choose it, so keys
 * keep their order as the table grows, and are moved in one sweep through memory. */
static inline struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    const int shift = 64 - __builtin_ctzll(map->capacity);
    for (uint64_t position = mix(key) * GOLDEN_RATIO >> shift;; position++) {
        struct map_slot *slot = &map->slots[position & (map->capacity - 1)];
        if (!slot->value || map_key(slot->key_high, slot->key_low) == key)
            return slot;
    }
}

static void grow(struct map *map)
{
    const struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    prefer_large_pages(map->slots, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *find_slot(map, map_key(old.slots[i].key_high, old.slots[i].key_low)) = old.slots[i];
    free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? find_slot(map, key)->value : 0;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    assert(value);
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct map_slot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){(uint32_t)(key >> 32), (uint32_t)key, value};
}

void map_clear(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

/* Keys whose hashes collide take the following hashes; `*hash` ends as the first free one. */
static uint32_t probe(const struct interner *interner, struct text key, uint64_t *hash)
{
    for (*hash = hash_text(key);; ++*hash) {
        const uint32_t number = map_get(&interner->by_hash, *hash);
        if (!number || text_equal(interner_key(interner, number), key))
            return number;
    }
}

uint32_t interner_find(const struct interner *interner, struct text key)
{
    uint64_t hash;
    return probe(interner, key, &hash);
}

uint32_t interner_add(struct interner *interner, struct text key, bool *is_new)
{
    uint64_t hash;
    uint32_t number = probe(interner, key, &hash);
    if (is_new)
        *is_new = !number;
    if (!number) {
        buffer_add(&interner->bytes, key);
        ARRAY_PUSH(&interner->ends, interner->bytes.length);
        number = (uint32_t)interner->ends.count;
        map_put(&interner->by_hash, hash, number);
    }
    return number;
}

void interner_clear(struct interner *interner)
{
    map_clear(&interner->by_hash);
    buffer_clear(&interner->bytes);
    ARRAY_CLEAR(&interner->ends);
}

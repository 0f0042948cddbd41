#include "import/instruments/xctrace/repeats.h"

#define FINGERPRINT_CACHE_BYTES ((size_t)1 << 20)

/* Where the fingerprints of a schema's latest table lie. */
struct unread_rows {
    uint64_t start, end;
};

struct row_count {
    uint32_t loaded;
    uint32_t table, repeated; /* how many of those that table has repeated */
};

void repeats_init(struct repeats *repeats, struct error *error)
{
    *repeats = (struct repeats){0};
    pages_init(&repeats->fingerprints, FINGERPRINT_CACHE_BYTES, error);
}

void repeats_clear(struct repeats *repeats)
{
    pages_clear(&repeats->fingerprints);
    interner_clear(&repeats->schemas);
    ARRAY_CLEAR(&repeats->unread);
    map_clear(&repeats->known);
    ARRAY_CLEAR(&repeats->counts);
}

static void learn(struct repeats *repeats, uint64_t fingerprint)
{
    uint32_t position = map_get(&repeats->known, fingerprint);
    if (!position) {
        ARRAY_PUSH(&repeats->counts, (struct row_count){0});
        position = (uint32_t)repeats->counts.count;
        map_put(&repeats->known, fingerprint, position);
    }
    repeats->counts.items[position - 1].loaded++;
}

void repeats_begin_table(struct repeats *repeats, const char *schema)
{
    bool is_new;
    repeats->table++;
    repeats->schema = interner_add(&repeats->schemas, text_of(schema), &is_new);
    repeats->has_earlier_table = !is_new;
    ARRAY_RESIZE(&repeats->unread, repeats->schemas.ends.count);
    struct unread_rows *rows = &repeats->unread.items[repeats->schema - 1];
    for (uint64_t fingerprint; rows->start < rows->end; rows->start += sizeof fingerprint) {
        pages_read(&repeats->fingerprints, rows->start, &fingerprint, sizeof fingerprint);
        learn(repeats, fingerprint);
    }
    rows->start = rows->end = repeats->fingerprints.length;
}

bool repeats_admit(struct repeats *repeats, uint64_t fingerprint)
{
    fingerprint = hash_combine(fingerprint, repeats->schema);
    const uint32_t position =
        repeats->has_earlier_table ? map_get(&repeats->known, fingerprint) : 0;
    if (position) {
        struct row_count *count = &repeats->counts.items[position - 1];
        if (count->table != repeats->table)
            *count = (struct row_count){count->loaded, repeats->table, 0};
        if (count->repeated++ < count->loaded)
            return false;
    }
    pages_append(&repeats->fingerprints, KEY_OF(fingerprint));
    repeats->unread.items[repeats->schema - 1].end = repeats->fingerprints.length;
    return true;
}

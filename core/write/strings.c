/* Gives trace text its ids, and makes it valid UTF-8 of bounded length on the way. */
#include "core/base/utf8.h"
#include "core/write/internal.h"

#define RECENT_TEXT_BYTES (4 << 20)
#define RECENT_TEXT_COUNT 50000

void strings_init(struct writer *writer)
{
    writer->strings.table = bulk_large_table(writer->bulk, "ls_string");
    for (enum state state = STATE_RUNNING; state < STATE_LIMIT; state++)
        writer_name(writer, text_of(state_name(state)));
}

static string_id store(struct writer *writer, struct text text)
{
    struct string_pool *pool = &writer->strings;
    if (text.length > MAX_TEXT_BYTES) {
        writer_warn(writer, "text-too-long", "text was cut to the limit of %d bytes",
                    MAX_TEXT_BYTES);
        text.length = MAX_TEXT_BYTES;
    }
    if (!utf8_is_clean(text)) {
        writer_report(writer, SEVERITY_NOTE, "text-not-utf8", 1,
                      "NULs and bytes that are not UTF-8 became U+FFFD");
        buffer_truncate(&pool->cleaned, 0);
        utf8_add_clean(&pool->cleaned, text);
        text = buffer_text(&pool->cleaned);
    }
    return BULK_ADD(pool->table, NEXT_ID, text_value(text));
}

string_id writer_name(struct writer *writer, struct text text)
{
    if (!text.data)
        return 0;
    struct string_pool *pool = &writer->strings;
    bool is_new;
    const uint32_t number = interner_add(&pool->names, text, &is_new);
    if (is_new) {
        const string_id id = store(writer, text);
        ARRAY_PUSH(&pool->id_of_name, id);
        map_put(&pool->name_of_id, id, number);
    }
    return pool->id_of_name.items[number - 1];
}

string_id writer_text(struct writer *writer, struct text text)
{
    if (!text.data)
        return 0;
    struct string_pool *pool = &writer->strings;
    if (pool->recent.bytes.length > RECENT_TEXT_BYTES ||
        pool->id_of_recent.count > RECENT_TEXT_COUNT) {
        interner_clear(&pool->recent);
        pool->id_of_recent.count = 0;
    }
    bool is_new;
    const uint32_t number = interner_add(&pool->recent, text, &is_new);
    if (is_new)
        ARRAY_PUSH(&pool->id_of_recent, store(writer, text));
    return pool->id_of_recent.items[number - 1];
}

struct text writer_name_text(const struct writer *writer, string_id name)
{
    return interner_key(&writer->strings.names, map_get(&writer->strings.name_of_id, name));
}

void strings_clear(struct writer *writer)
{
    struct string_pool *pool = &writer->strings;
    interner_clear(&pool->names);
    ARRAY_CLEAR(&pool->id_of_name);
    map_clear(&pool->name_of_id);
    interner_clear(&pool->recent);
    ARRAY_CLEAR(&pool->id_of_recent);
    buffer_clear(&pool->cleaned);
}

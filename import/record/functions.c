#include "import/record/functions.h"

#include "import/record/companion.h"

static bool is_first_time(struct map *told, const struct loaded_image *image, uint32_t offset)
{
    const uint64_t key = map_key(image->build, offset);
    if (map_get(told, key))
        return false;
    map_put(told, key, true);
    return true;
}

static void add_message(uint32_t event, const struct loaded_image *image, uint64_t number,
                        struct text bytes, struct buffer *replies)
{
    struct recorder_message message = {event, {0, 0, number}, bytes};
    memcpy(message.numbers, image->uuid, UUID_BYTES);
    companion_add_message(replies, &message);
}

static const struct symbol_table *read_file(struct function_finder *finder,
                                            const struct loaded_image *image, struct text path)
{
    char *given = text_copy(path), *resolved = realpath(given, NULL);
    const struct symbol_table *table =
        symbol_files_table(&finder->files, &(struct image){text_of(resolved), image->uuid});
    free(resolved);
    free(given);
    return table;
}

/* It may be nameless. */
static const struct table_symbol *function_at(const struct symbol_table *table, uint64_t offset)
{
    const size_t count = symbol_table_count_to(table, offset);
    const struct table_symbol *last = count ? &table->symbols.items[count - 1] : NULL;
    return last && (last->rank == SYMBOL_NAMELESS || offset < last->end) ? last : NULL;
}

/* Mach-O's name for the C function `main` is `_main`. */
static struct text name_of(struct function_finder *finder, const struct cached_image *cached,
                           const struct symbol_table *table, const struct table_symbol *function)
{
    if (function->rank == SYMBOL_NAMELESS)
        return NO_TEXT;
    if (cached)
        cached_image_read_name(cached, function, &finder->name);
    const struct text name =
        cached ? buffer_text(&finder->name) : text_of(table->strings.data + function->name);
    return text_skip(name, name.length > 1 && name.data[0] == '_');
}

void functions_tell(struct function_finder *finder, struct loaded_image *image, struct text path,
                    uint64_t address, struct buffer *replies)
{
    const uint32_t offset = (uint32_t)(address - image->address);
    if (!image->build)
        image->build = interner_add(&finder->uuids, KEY_OF(image->uuid), NULL);
    if (!is_first_time(&finder->told_instructions, image, offset))
        return;
    struct cached_image *cached = shared_caches_find_image(&finder->caches, image->uuid);
    if (cached && offset >= cached->code_bytes) {
        add_message(EVENT_INSTRUCTION, image, map_key(offset, OUTSIDE_IMAGE), NO_TEXT, replies);
        return;
    }
    const struct symbol_table *table =
        cached ? cached_image_symbols(cached) : read_file(finder, image, path);
    const struct table_symbol *function = function_at(table, offset);
    if (!function)
        return;
    const uint32_t start = (uint32_t)function->offset;
    if (is_first_time(&finder->told_functions, image, start))
        add_message(EVENT_FUNCTION, image, start, name_of(finder, cached, table, function),
                    replies);
    add_message(EVENT_INSTRUCTION, image, map_key(offset, start), NO_TEXT, replies);
}

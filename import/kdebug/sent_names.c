#include "import/kdebug/sent_names.h"

#define FIRST_FUNCTION (IN_NO_IMAGE + 1)

static void add_function(struct sent_names *names, uint64_t key, struct text symbol)
{
    if (map_get(&names->function_at, key))
        return;
    map_put(&names->function_at, key, (uint32_t)names->symbol_of_function.count + FIRST_FUNCTION);
    ARRAY_PUSH(&names->symbol_of_function,
               symbol.length ? interner_add(&names->symbols, symbol, NULL) : 0);
}

bool sent_names_add(struct sent_names *names, const struct recorder_message *message)
{
    const uint32_t build = interner_add(
        &names->uuids, (struct text){(const char *)message->numbers, UUID_BYTES}, NULL);
    const uint32_t start = (uint32_t)message->numbers[2];
    if (message->event == EVENT_FUNCTION) {
        add_function(names, map_key(build, start), message->bytes);
        return true;
    }
    const uint64_t key = map_key(build, (uint32_t)(message->numbers[2] >> 32));
    const bool was_missed = map_get(&names->function_of_instruction, key) == IN_NO_FUNCTION;
    const uint32_t function =
        start == OUTSIDE_IMAGE ? IN_NO_IMAGE : map_get(&names->function_at, map_key(build, start));
    if (function)
        map_put(&names->function_of_instruction, key, function);
    return !function || !was_missed;
}

uint32_t sent_names_find(struct sent_names *names, struct loaded_image *image, uint64_t address)
{
    if (!image->has_uuid)
        return IN_NO_FUNCTION;
    if (!image->build)
        image->build = interner_add(&names->uuids, KEY_OF(image->uuid), NULL);
    const uint64_t key = map_key(image->build, (uint32_t)(address - image->address));
    const uint32_t function = map_get(&names->function_of_instruction, key);
    if (!function)
        map_put(&names->function_of_instruction, key, IN_NO_FUNCTION);
    return function ? function : IN_NO_FUNCTION;
}

struct text sent_names_symbol(const struct sent_names *names, uint32_t function)
{
    if (function < FIRST_FUNCTION)
        return NO_TEXT;
    return interner_key(&names->symbols,
                        names->symbol_of_function.items[function - FIRST_FUNCTION]);
}

void sent_names_clear(struct sent_names *names)
{
    interner_clear(&names->uuids);
    interner_clear(&names->symbols);
    map_clear(&names->function_at);
    map_clear(&names->function_of_instruction);
    ARRAY_CLEAR(&names->symbol_of_function);
}

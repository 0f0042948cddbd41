#include "import/kdebug/codes.h"

#include "data/embedded.h"
#include "import/kdebug/record.h"

#include <ctype.h>

#define MAX_NAME_BYTES 256
#define CODE_STEP 4

/* Takes the text up to the next of the separators, and then that separator. */
static struct text take_until(struct text *rest, const char *separators)
{
    struct text taken = {rest->data, 0};
    while (taken.length < rest->length && !strchr(separators, rest->data[taken.length]))
        taken.length++;
    *rest = text_skip(*rest, taken.length + (taken.length < rest->length));
    return taken;
}

static struct text take_word(struct text *line)
{
    *line = text_trim(*line);
    return take_until(line, " \t");
}

static bool parse_id(struct text word, uint32_t *id)
{
    if (text_starts_with(word, "0x") || text_starts_with(word, "0X"))
        word = text_skip(word, 2);
    *id = 0;
    for (size_t i = 0; i < word.length; i++) {
        const int digit = tolower((unsigned char)word.data[i]);
        if (!isxdigit(digit) || *id >> 28)
            return false;
        *id = *id << 4 | (uint32_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return word.length > 0;
}

/* In Apple's tables, what follows the name is a remark. In ours, it names the following codes. */
static size_t add_lines(struct codes *codes, struct text table, bool has_runs)
{
    size_t count = 0;
    while (table.length) {
        struct text line = take_until(&table, "\r\n");
        uint32_t id;
        if (!parse_id(take_word(&line), &id))
            continue;
        do {
            const struct text name = take_word(&line);
            if (!name.length || name.length > MAX_NAME_BYTES)
                break;
            map_put(&codes->name_of_event, debugid_event(id),
                    interner_add(&codes->names, name, NULL));
            id += CODE_STEP;
            count++;
        } while (has_runs);
    }
    return count;
}

size_t codes_add(struct codes *codes, struct text table)
{
    return add_lines(codes, table, false);
}

void codes_add_builtin(struct codes *codes)
{
    add_lines(codes, text_of(embedded_kdebug_codes), true);
}

struct text codes_name(const struct codes *codes, uint32_t event)
{
    return interner_key(&codes->names, map_get(&codes->name_of_event, event));
}

void codes_clear(struct codes *codes)
{
    map_clear(&codes->name_of_event);
    interner_clear(&codes->names);
}

#include "import/kdebug/codes.h"

#include "data/embedded.h"
#include "import/common/io/lines.h"
#include "import/common/numbers.h"
#include "import/common/slices.h"
#include "import/kdebug/record.h"

#define MAX_NAME_BYTES 256
#define CODE_STEP 4

static bool parse_id(struct text word, uint32_t *id)
{
    const bool has_prefix = text_starts_with(word, "0x") || text_starts_with(word, "0X");
    uint64_t number = 0;
    const bool is_id =
        parse_hex(text_skip(word, has_prefix ? 2 : 0), &number) && number <= UINT32_MAX;
    *id = (uint32_t)number;
    return is_id;
}

/* In Apple's tables, what follows the name is a remark. In ours, it names the following codes. */
static size_t add_lines(struct codes *codes, struct text table, bool has_runs)
{
    size_t count = 0;
    for (struct text line; lines_take(&table, &line);) {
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

#include "core/query/suggestions.h"

#include "core/base/arith.h"

#include <ctype.h>

#define NAMES_SUGGESTED 5

/* Of a name, only this much is compared or suggested. */
#define MAX_NAME_BYTES 120

/* Levenshtein's, ignoring case. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t row[MAX_NAME_BYTES + 1];
    a.length = MIN(a.length, MAX_NAME_BYTES);
    b.length = MIN(b.length, MAX_NAME_BYTES);
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.length; j++) {
            const size_t replaced =
                diagonal + (tolower((uint8_t)a.data[i]) != tolower((uint8_t)b.data[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.length];
}

void suggestions_add(struct suggestions *suggestions, const char *name)
{
    const struct text text = text_of(name), wanted = text_of(suggestions->wanted);
    if (!text.length)
        return;
    ARRAY_EACH (const struct suggestion, other, &suggestions->nearest)
        if (strcmp(other->name, name) == 0)
            return;
    const size_t distance = text_contains(text, wanted) ? 0 : 1 + edit_distance(text, wanted);
    ARRAY_PUSH(&suggestions->nearest, (struct suggestion){0});
    struct suggestion *nearest = suggestions->nearest.items;
    size_t position = suggestions->nearest.count - 1;
    for (; position && nearest[position - 1].distance > distance; position--)
        nearest[position] = nearest[position - 1];
    nearest[position] = (struct suggestion){xstrdup(name), distance};
    if (suggestions->nearest.count > NAMES_SUGGESTED)
        free(nearest[--suggestions->nearest.count].name);
}

bool suggestions_finish(struct suggestions *suggestions, bool is_found, const char *noun,
                        struct error *error)
{
    struct buffer list = {0};
    ARRAY_EACH (struct suggestion, suggestion, &suggestions->nearest) {
        buffer_printf(&list, "%s'%.*s'", list.length ? ", " : "; the nearest: ", MAX_NAME_BYTES,
                      suggestion->name);
        free(suggestion->name);
    }
    if (!is_found)
        error_set(error, "no %s is named '%.*s'%s", noun, MAX_NAME_BYTES, suggestions->wanted,
                  list.length ? list.data : ", and none has a name");
    buffer_clear(&list);
    ARRAY_CLEAR(&suggestions->nearest);
    return is_found;
}

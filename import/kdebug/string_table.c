#include "import/kdebug/string_table.h"

struct live_string {
    struct opening opening;
    size_t length;
    char text[];
};

void string_table_set(struct string_table *table, uint64_t id, struct text text,
                      struct writer *writer)
{
    free(openings_take(&table->by_id, id, NULL, NULL));
    if (!text.length)
        return;
    if (openings_are_full(&table->by_id)) {
        free(openings_take_any(&table->by_id));
        writer_warn(writer, "kdebug-too-many-strings",
                    "more than %d strings were in use at once, so some were forgotten",
                    MAX_OPENINGS);
    }
    struct live_string *string = xcalloc(1, sizeof *string + text.length);
    string->length = text.length;
    memcpy(string->text, text.data, text.length);
    openings_add(&table->by_id, id, &string->opening);
}

struct text string_table_get(const struct string_table *table, uint64_t id)
{
    const struct live_string *string = openings_find(&table->by_id, id);
    return string ? (struct text){string->text, string->length} : NO_TEXT;
}

void string_table_clear(struct string_table *table)
{
    openings_clear(&table->by_id);
}

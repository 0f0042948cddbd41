#include "import/kdebug/string_table.h"

/* A string is open from when its id is set until that is cleared. */
struct live_string {
    size_t length;
    char text[];
};

void string_table_set(struct string_table *table, uint64_t id, struct text text,
                      struct writer *writer)
{
    struct live_string *string = open_spans_find(&table->by_id, ONLY_KEY(id), NULL, NULL, NULL);
    if (string)
        open_spans_remove(&table->by_id, string);
    if (!text.length)
        return;
    if (table->by_id.count == MAX_OPEN_SPANS) {
        open_spans_remove(&table->by_id, open_spans_first(&table->by_id));
        writer_warn(writer, "kdebug-too-many-strings",
                    "more than %d strings were in use at once, so some were forgotten",
                    MAX_OPEN_SPANS);
    }
    string = open_spans_add(&table->by_id, ONLY_KEY(id), sizeof *string + text.length);
    string->length = text.length;
    memcpy(string->text, text.data, text.length);
}

struct text string_table_get(const struct string_table *table, uint64_t id)
{
    const struct live_string *string =
        open_spans_find(&table->by_id, ONLY_KEY(id), NULL, NULL, NULL);
    return string ? (struct text){string->text, string->length} : NO_TEXT;
}

void string_table_clear(struct string_table *table)
{
    open_spans_clear(&table->by_id);
}

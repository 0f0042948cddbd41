/* The text that each kdebug string id has now.
 *
 * dyld clears an id before the interval that names it ends, and then uses it again. So whoever
 * needs a text looks it up, and copies it, at the record that names it. A zeroed table is empty. */
#ifndef IMPORT_KDEBUG_STRING_TABLE_H
#define IMPORT_KDEBUG_STRING_TABLE_H

#include "import/common/open_spans.h"

struct string_table {
    struct open_spans by_id;
};

/* An empty text clears the id. */
void string_table_set(struct string_table *table, uint64_t id, struct text text,
                      struct writer *writer);

/* Valid until the id is next set. No text if it has none. */
struct text string_table_get(const struct string_table *table, uint64_t id);

void string_table_clear(struct string_table *table);

#endif

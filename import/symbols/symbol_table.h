/* The symbols of one Mach-O image, by offset from its load address. */
#ifndef IMPORT_SYMBOLS_SYMBOL_TABLE_H
#define IMPORT_SYMBOLS_SYMBOL_TABLE_H

#include "import/symbols/macho.h"

/* A zeroed table has no symbols. */
struct symbol_table {
    ARRAY(struct table_symbol) symbols;
    struct buffer strings;
};

/* Clear the table whether or not this succeeds. */
bool symbol_table_read(struct symbol_table *table, const char *path,
                       const struct macho_image *image, struct error *error);

/* The name of the symbol that holds the offset, as stored, or NULL. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t offset);

void symbol_table_clear(struct symbol_table *table);

#endif

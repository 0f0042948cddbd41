/* The symbols of one object, by offset from its load address. */
#ifndef IMPORT_SYMBOLS_BINARY_SYMBOL_TABLE_H
#define IMPORT_SYMBOLS_BINARY_SYMBOL_TABLE_H

#include "import/symbols/binary/object.h"

/* Of symbols at one offset, one that has a size stands, and then the highest. */
enum symbol_rank {
    SYMBOL_NAMELESS,
    SYMBOL_LOCAL,
    SYMBOL_WEAK,
    SYMBOL_EXTERNAL,
};

struct table_symbol {
    uint64_t offset;
    uint64_t end;   /* at the latest: the next symbol may come first */
    uint32_t name;  /* in the strings */
    uint32_t order; /* the later stands, of two that are otherwise alike */
    uint8_t rank;   /* enum symbol_rank */
    bool has_size;
};

/* A zeroed table has no symbols. */
struct symbol_table {
    ARRAY(struct table_symbol) symbols; /* by offset; the last at each stands */
    struct buffer strings;
};

/* Clear the table whether or not this succeeds. */
bool symbol_table_read(struct symbol_table *table, const char *path, const struct object *object,
                       struct error *error);

/* How many symbols begin at or before the offset. */
size_t symbol_table_count_to(const struct symbol_table *table, uint64_t offset);

/* The name of the symbol that holds the offset, as stored, or NULL. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t offset);

void symbol_table_clear(struct symbol_table *table);

#endif

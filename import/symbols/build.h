/* The files of one build of an image, such as a program and its dSYM. */
#ifndef IMPORT_SYMBOLS_BUILD_H
#define IMPORT_SYMBOLS_BUILD_H

#include "import/symbols/binary/symbol_table.h"
#include "import/symbols/survey.h"

struct build {
    struct symbol_file *files; /* the one with most symbols first */
    size_t count;
    struct symbol_table table; /* of the first that could be read */
    const struct symbol_file *table_file;
};

/* Adds the readable form of a name in the build's table. */
void build_add_readable(const struct build *build, struct text raw_symbol, struct buffer *symbol);

/* Whether any symbol that begins where the one at this position does is of that function. */
bool build_has_alias(const struct build *build, size_t position, struct text symbol);

#endif

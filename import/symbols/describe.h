/* Gives frames what a build says of their places: names from its symbols, and files, lines and
 * inlined calls from its DWARF. */
#ifndef IMPORT_SYMBOLS_DESCRIBE_H
#define IMPORT_SYMBOLS_DESCRIBE_H

#include "import/symbols/places.h"

/* Reads the first table of symbols that can be read, and warns of those before it. */
void describe_read_table(struct frame_namer *namer, struct build *build);

/* Reports what it added, and what could not be read. Returns how many frames changed. */
size_t describe_places(struct frame_namer *namer, struct build *build,
                       const struct frame_places *places);

#endif

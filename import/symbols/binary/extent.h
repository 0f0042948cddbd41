/* Parts of a file, read by their place. */
#ifndef IMPORT_SYMBOLS_BINARY_EXTENT_H
#define IMPORT_SYMBOLS_BINARY_EXTENT_H

#include "import/common/io/source.h"

struct extent {
    uint64_t offset, size_bytes;
};

/* Opens a regular file, and gives its whole extent. Anything else has none and is not opened, since
 * a pipe may wait for ever and a device may act on being opened. Returns -1 for that too, but with
 * no error. */
int extent_open(const char *path, struct extent *whole, struct error *error);

/* `part` counts from the start of `whole`. False if it does not lie within. */
bool extent_locate(struct extent whole, struct extent part, struct extent *found);

/* Replaces the buffer's content. */
bool extent_read(int descriptor, struct extent extent, struct buffer *into, struct error *error);

/* Borrows the descriptor. */
struct source *extent_source(int descriptor, struct extent extent);

#endif

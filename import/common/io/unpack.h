/* libarchive, reading from a source. */
#ifndef IMPORT_COMMON_IO_UNPACK_H
#define IMPORT_COMMON_IO_UNPACK_H

#include "import/common/io/source.h"

#include <archive.h>

#define UNPACK_BLOCK_BYTES 65536

/* Start with `source` set, and `reader` made and told its formats. It must stay where it is. */
struct unpacker {
    struct source *source; /* borrowed */
    struct archive *reader;
    char block[UNPACK_BLOCK_BYTES];
};

bool unpacker_open(struct unpacker *unpacker);

/* Says that the input is cut short or damaged, and returns false. */
bool unpacker_fail(const struct unpacker *unpacker, const char *what, struct error *error);

#endif

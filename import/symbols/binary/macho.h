/* Mach-O, thin or universal. The layouts are those of <mach-o/loader.h> and <mach-o/fat.h>. */
#ifndef IMPORT_SYMBOLS_BINARY_MACHO_H
#define IMPORT_SYMBOLS_BINARY_MACHO_H

#include "import/symbols/binary/object.h"

/* A Java class has the same magic as a universal file, and then a version from 45 up. */
#define MACHO_MAX_ARCHITECTURES 32

#define MACHO_HEAD_BYTES (8 + 32 * MACHO_MAX_ARCHITECTURES)
#define MACHO_NAME_BYTES 16

bool macho_has_magic(struct text head);

/* `head` is the file's first MACHO_HEAD_BYTES. Adds nothing for a file of another kind. */
bool macho_add_objects(int descriptor, struct extent file, struct text head,
                       struct objects *objects, struct error *error);

/* Reads the header and the commands of a thin file, and leaves its extents unchecked. The caller
 * clears `sections`, whether or not this succeeds. */
bool macho_read_head(struct text head, struct object *object);

/* False unless these bytes begin a thin file, and reach as far as its UUID. */
bool macho_peek_uuid(struct text head, uint8_t uuid[UUID_BYTES]);

static inline size_t macho_symbol_bytes(const struct object *object)
{
    return object->is_64_bit ? 16 : 12;
}

#endif

/* ELF programs, libraries and separate debug files. The layouts are those of <elf.h>. */
#ifndef IMPORT_SYMBOLS_BINARY_ELF_H
#define IMPORT_SYMBOLS_BINARY_ELF_H

#include "import/symbols/binary/object.h"

static inline bool elf_has_magic(struct text head)
{
    return text_starts_with(head, "\177ELF");
}

/* `head` is the start of the file, with its whole header. Adds nothing for one that cannot be run,
 * such as a core dump. */
bool elf_add_object(int descriptor, struct extent file, struct text head, struct objects *objects,
                    struct error *error);

static inline size_t elf_symbol_bytes(const struct object *object)
{
    return object->is_64_bit ? 24 : 16;
}

#endif

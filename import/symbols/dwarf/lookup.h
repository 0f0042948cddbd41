/* From addresses to their chains: the real function, and those inlined there, each with its file
 * and line. This is all that the rest of the program sees of DWARF, through child.h. */
#ifndef IMPORT_SYMBOLS_DWARF_LOOKUP_H
#define IMPORT_SYMBOLS_DWARF_LOOKUP_H

#include "core/base/hash.h"
#include "import/symbols/binary/object.h"

/* The first three are numbers of texts. Each field is 0 if it is not known. The line is within the
 * function: where the next one was inlined, or for the last, that of the instruction. */
struct debug_call {
    uint32_t raw_name;
    uint32_t scoped_name; /* to show in its place */
    uint32_t file;
    uint32_t line;
};

struct debug_chain {
    size_t index;                   /* of its offset */
    const struct debug_call *calls; /* the real function first; each of the others has a name */
    size_t count;                   /* from 1 to MAX_INLINE_DEPTH + 1 */
    const struct interner *texts;   /* the same for all chains, and only ever added to */
};

struct debug_lookup {
    const char *path;
    const struct object *object;
    const uint64_t *offsets; /* from the load address, rising */
    size_t count;

    /* Called once for each offset that the DWARF covers, in any order. */
    void (*add_chain)(void *context, const struct debug_chain *chain);

    /* Optional. Is told how large the DWARF is once it has been inflated. */
    void (*see_size)(void *context, uint64_t size_bytes);
    void *context;
};

/* Fails if any of the DWARF that was needed cannot be read, having given what the rest says. */
bool debug_look_up(const struct debug_lookup *lookup, struct error *error);

#endif

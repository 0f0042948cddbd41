/* libdwarf over the sections of one object, with a sticky failure.
 *
 * The library is given the sections and never the file. Its own readers would lack universal files
 * and zstd in Debian's release, and would go looking for other files. Its interface changed after
 * that release, in ways that only library.c need know. */
#ifndef IMPORT_SYMBOLS_DWARF_LIBRARY_H
#define IMPORT_SYMBOLS_DWARF_LIBRARY_H

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "import/symbols/binary/object.h"

#if __has_include(<libdwarf.h>)
#include <dwarf.h>
#include <libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif

struct debug_file {
    const struct object *object;
    struct text sections[DEBUG_SECTION_COUNT];
    uint64_t size_bytes; /* of them all */
    struct debug_storage *storage;
    Dwarf_Debug library;
    Dwarf_Error failure;   /* where each call of the library leaves its error */
    struct error error;    /* the first since it was last cleared */
    struct interner texts; /* the names and paths that have been found */
};

/* Call debug_file_close() whether or not this succeeds. Sections are mapped, so a file that shrinks
 * raises SIGBUS; see child.h. */
bool debug_file_open(struct debug_file *file, const char *path, const struct object *object);
void debug_file_close(struct debug_file *file);

/* Whether a call of the library gave something. Notes its error, if it failed. */
bool debug_found(struct debug_file *file, int result);

static inline bool debug_ok(const struct debug_file *file)
{
    return !error_is_set(&file->error);
}

/* What follows the length that begins a unit or a table, as far as that says. It also tells how
 * wide the offsets are. */
struct bytes debug_take_unit(struct bytes in, bool *is_64_bit);

/* Its number in `texts`, or 0 for an empty one. */
uint32_t debug_keep_text(struct debug_file *file, struct text text);

#endif

/* Where in a unit its functions, inlined calls, namespaces and classes are, and how they nest.
 *
 * libdwarf finds an entry's sibling by decoding all that lies below it, again at each level, which
 * was two thirds of the time that naming took. Nor can it find a parent. So the entries are stepped
 * over here, once, and the library is asked only about the few that matter. */
#ifndef IMPORT_SYMBOLS_DWARF_OUTLINE_H
#define IMPORT_SYMBOLS_DWARF_OUTLINE_H

#include "import/symbols/dwarf/library.h"

#define MAX_ENTRY_DEPTH 1024

struct outline_entry {
    uint64_t offset;
    uint32_t parent; /* the position, from 1, of the nearest one that holds it; or 0 */
    Dwarf_Half tag;
    bool has_code;
};

struct unit_outline {
    struct outline_entry *items; /* by rising offset */
    size_t count, capacity;
};

struct unit_layout {
    uint64_t abbreviations_offset, version, address_bytes, offset_bytes;
};

/* How entries are laid out. Units may share that, so the last one is kept. A zeroed one is empty.
 */
struct abbreviations {
    struct unit_layout layout;
    struct map positions; /* by code, from 1 */
    ARRAY(struct abbreviation) list;
    ARRAY(struct skip_step) steps;
};

/* Replaces the outline with that of the unit that holds `entry`. */
void outline_read(struct unit_outline *outline, struct debug_file *file, Dwarf_Die entry,
                  struct abbreviations *abbreviations);

void abbreviations_clear(struct abbreviations *abbreviations);

#endif

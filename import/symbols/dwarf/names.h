/* The name of the function that an entry is a copy of. */
#ifndef IMPORT_SYMBOLS_DWARF_NAMES_H
#define IMPORT_SYMBOLS_DWARF_NAMES_H

#include "import/symbols/dwarf/entries.h"
#include "import/symbols/dwarf/outline.h"

/* Texts of the file, or 0. */
struct debug_name {
    uint32_t raw;    /* the linker's name, or else the source's */
    uint32_t scoped; /* the source's with its namespaces and classes, if C++ has no other */
};

/* A zeroed one is empty. Each map is by an entry's offset, and gives a position from 1. */
struct debug_names {
    struct map name_positions;
    ARRAY(struct debug_name) names;
    struct map outline_positions;
    ARRAY(struct unit_outline) outlines; /* of the units whose scopes were needed */
    struct abbreviations abbreviations;
};

struct debug_name debug_names_find(struct debug_names *names, struct debug_file *file,
                                   Dwarf_Die entry, bool is_inlined);

void debug_names_clear(struct debug_names *names);

#endif

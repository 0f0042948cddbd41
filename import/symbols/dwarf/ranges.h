/* The code that an entry covers. */
#ifndef IMPORT_SYMBOLS_DWARF_RANGES_H
#define IMPORT_SYMBOLS_DWARF_RANGES_H

#include "import/symbols/dwarf/entries.h"

/* What one run of the compiler wrote, and how its entries are to be read. */
struct debug_unit {
    struct debug_file *file;
    Dwarf_Die root;
    Dwarf_Half version, address_bytes, offset_bytes;
    uint64_t base_address, rnglists_base;
};

/* Of addresses as linked. */
struct code_range {
    uint64_t start, end;
};

struct code_ranges {
    struct code_range *items;
    size_t count, capacity;
};

/* Replaces the list's content. */
void entry_ranges(const struct debug_unit *unit, Dwarf_Die entry, struct code_ranges *ranges);

/* A linker that drops a function leaves its DWARF, at an address near 0. If the function was long,
 * that reaches into the real code. */
static inline bool was_linked(const struct debug_file *file, uint64_t start_address)
{
    return object_has_code_at(file->object, start_address - file->object->load_address);
}

/* Whether the address lies past all the code. Some linkers put what they drop at the very top. */
bool is_past_code(const struct debug_file *file, uint64_t address);

/* Notes damage if code is said to begin where no linker would put it, kept or dropped. */
void check_code_start(struct debug_file *file, uint64_t address);

#endif

/* Debugging entries and their attributes. Each function gives NULL, 0 or false for
 * what is not there, and also once the file has failed. Free entries with dwarf_dealloc_die(). */
#ifndef IMPORT_SYMBOLS_DWARF_ENTRIES_H
#define IMPORT_SYMBOLS_DWARF_ENTRIES_H

#include "import/symbols/dwarf/library.h"

Dwarf_Die entry_at(struct debug_file *file, uint64_t offset);

/* A constant, an address, an index or an offset in a section, as its form tells. */
struct entry_value {
    Dwarf_Half form; /* 0 if there is no such attribute */
    bool is_address;
    uint64_t number;
};

struct entry_value entry_value(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name);

/* These two pass over what dwz has moved to a file that several programs share. */
const char *entry_string(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name);
uint64_t entry_reference(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name);

#endif

/* Reads DWARF in a child process. libdwarf can crash on a hostile file, loop, or take any amount of
 * memory, and it cannot be interrupted. In a child, each of those costs only the names that were
 * still to come. It also lets the parent write one chain while the next is being found. */
#ifndef IMPORT_SYMBOLS_DWARF_CHILD_H
#define IMPORT_SYMBOLS_DWARF_CHILD_H

#include "core/base/progress.h"
#include "import/symbols/dwarf/lookup.h"

/* As debug_look_up(). The fraction that it reports is of the offsets. */
bool debug_look_up_in_child(const struct debug_lookup *lookup, const struct progress *progress,
                            struct error *error);

#endif

/* Whether two tools mean one function by their names for it. perf leaves out parameters,
 * Instruments leaves out types, DWARF may leave out scopes, and a compiler adds suffixes to its
 * clones. So only the function's own name is compared, which is enough where the address says the
 * rest. */
#ifndef CORE_LOAD_SAME_FUNCTION_H
#define CORE_LOAD_SAME_FUNCTION_H

#include "core/base/text.h"

/* Both are readable names, or else names that could not be demangled. */
bool is_same_function(struct text a, struct text b);

#endif

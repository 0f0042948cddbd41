/* Linker names as people read them: C++, Rust and Swift. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_DEMANGLE_H
#define IMPORT_SYMBOLS_DEMANGLE_DEMANGLE_H

#include "core/base/text.h"

/* Back references let a short name stand for an enormous one, so both ends have a limit. */
#define MAX_MANGLED_BYTES 8192
#define MAX_DEMANGLED_BYTES 16384

/* Adds the readable form of a name, which may or may not have Mach-O's leading underscore. False,
 * with nothing added, if it is not mangled, cannot be read or goes past a limit. */
bool demangle(struct text name, struct buffer *out);

#endif

/* The schemes behind demangle(). Each fills an empty buffer, and may leave rubbish there when it
 * fails. Each takes the name without its leading underscores. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_SCHEMES_H
#define IMPORT_SYMBOLS_DEMANGLE_SCHEMES_H

#include "import/symbols/demangle/demangle.h"

/* Of any recursion, in calls. */
#define MAX_DEMANGLE_DEPTH 256

/* Nodes visited in printing one name. Some print nothing, so the output's limit is not enough. */
#define MAX_DEMANGLE_STEPS 100000

bool demangle_cxx(struct text name, struct buffer *out);
bool demangle_rust_legacy(struct text name, struct buffer *out);
bool demangle_rust_v0(struct text name, struct buffer *out);
bool demangle_swift(struct text name, struct buffer *out);

/* A legacy Rust name that a C++ demangler has been over: `a::_$LT$T$GT$::h0123456789abcdef`.
 * This one takes the name whole. */
bool demangle_rust_path(struct text name, struct buffer *out);

#endif

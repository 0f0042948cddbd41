/* The C++ runtime's demangler, made safe for names that may come from anyone. */
#ifndef IMPORT_SYMBOLS_DEMANGLE_CXX_RUNTIME_H
#define IMPORT_SYMBOLS_DEMANGLE_CXX_RUNTIME_H

#include "core/base/text.h"

/* `name` begins with `_Z`. The spelling is that of whichever runtime is linked. GNU's declines
 * names of more than about 1,000 bytes, and syntax newer than itself. */
bool cxx_runtime_demangle(const char *name, struct buffer *out);

#endif

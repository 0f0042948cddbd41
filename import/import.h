/* All that the rest of the program sees of import/. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "core/load/load.h"

extern const struct loader import_loader;

/* The loader's `import`: describes all inputs of a request to the writer. */
bool import_all(const struct load_request *request, struct writer *writer, struct error *error);

#endif

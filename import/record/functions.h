/* Finds the function at an offset of an image, and tells of each offset and function once. */
#ifndef IMPORT_RECORD_FUNCTIONS_H
#define IMPORT_RECORD_FUNCTIONS_H

#include "import/kdebug/images.h"
#include "import/symbols/shared_cache.h"
#include "import/symbols/symbol_files.h"

/* A zeroed one knows no cache. */
struct function_finder {
    struct shared_caches caches;
    struct symbol_files files;
    struct interner uuids;
    struct map told_instructions, told_functions; /* by build and offset */
    struct buffer name;
};

/* Adds a companion's messages, unless nothing is known. Symbols come from a shared cache, the file
 * at `path` or a dSYM beside it, whichever has the image's UUID. */
void functions_tell(struct function_finder *finder, struct loaded_image *image, struct text path,
                    uint64_t address, struct buffer *replies);

#endif

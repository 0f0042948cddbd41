/* The symbols of --symbols, for an importer that must know where functions end. Nothing is read
 * until it is asked for, and what cannot be read is told of when frames are named. */
#ifndef IMPORT_SYMBOLS_SYMBOL_FILES_H
#define IMPORT_SYMBOLS_SYMBOL_FILES_H

#include "core/base/hash.h"
#include "core/load/load.h"

/* Start with `paths` set. */
struct symbol_files {
    struct path_list paths;
    bool is_surveyed;
    struct interner uuids;
    ARRAY(struct listed_image) images; /* by the UUID's number, less one */
};

/* The symbol that holds an offset, or NULL. One symbol always has one address. */
const char *symbol_files_find(struct symbol_files *files, const uint8_t *uuid, uint64_t offset);

void symbol_files_clear(struct symbol_files *files);

#endif

/* The symbols that will name the frames, for an importer that must know where functions end.
 * Nothing is read until it is asked for, and what cannot be read is told of when frames are named.
 */
#ifndef IMPORT_SYMBOLS_SYMBOL_FILES_H
#define IMPORT_SYMBOLS_SYMBOL_FILES_H

#include "import/symbols/nearby.h"
#include "import/symbols/survey.h"

/* Start with `paths` and `nearby.inputs` set. */
struct symbol_files {
    struct path_list paths;
    struct nearby nearby;
    struct survey survey;
    size_t given_count, found_count; /* of the paths that have been surveyed */
    struct interner uuids;
    ARRAY(struct symbol_table) tables; /* by the UUID's number, less one */
};

/* Empty if no file has the image's UUID. Valid until another is asked for. */
const struct symbol_table *symbol_files_table(struct symbol_files *files,
                                              const struct image *image);

/* The symbol that holds an offset, or NULL. One symbol always has one address. The image must have
 * a UUID. */
const char *symbol_files_find(struct symbol_files *files, const struct image *image,
                              uint64_t offset);

void symbol_files_clear(struct symbol_files *files);

#endif

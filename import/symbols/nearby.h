/* Finds the symbols that are used unasked: beside a trace, at or beside the paths that it recorded,
 * and where Linux files them by build id.
 *
 * This runs each time that a trace is opened, to see whether the cache still holds. So it lists the
 * trace's folder once and no folder below that but a dSYM's, and it reads only headers. */
#ifndef IMPORT_SYMBOLS_NEARBY_H
#define IMPORT_SYMBOLS_NEARBY_H

#include "core/base/hash.h"
#include "core/load/load.h"

/* Of the files beside a trace that are not named after an image. */
#define MAX_OTHER_DEBUG_FILES 200
#define MAX_OTHER_ZIPS 8

/* Start with `inputs` set. */
struct nearby {
    struct path_list inputs;
    bool is_listed;
    ARRAY(struct listed_folder) folders;
    ARRAY(struct other_file) others;
    struct interner wanted; /* UUIDs */
    struct interner found_keys;

    /* Files that have a wanted UUID or are damaged, and zips, which are not opened here. */
    struct found_paths found;
};

/* Adds to `found`. */
void nearby_find(struct nearby *nearby, const struct image *image);

void nearby_clear(struct nearby *nearby);

/* The loader's `find_symbols`. It also finds the debug files of the programs that were given. */
void nearby_find_all(const struct load_request *request, const struct image_paths *images,
                     struct found_paths *found);

#endif

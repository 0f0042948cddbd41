/* The images of a trace with their whole paths, by which their symbols may be found. A database
 * holds no such paths, since it may be shared. */
#ifndef CORE_LOAD_IMAGE_PATHS_H
#define CORE_LOAD_IMAGE_PATHS_H

#include "core/base/db.h"
#include "core/write/writer.h"

/* Symbols are not looked for, unasked, for any more than these. */
#define MAX_LISTED_IMAGES 10000

/* A zeroed one is empty. The bytes hold no pointer, so they can be kept in a file. */
struct image_paths {
    struct buffer bytes;
    size_t count;
};

void image_paths_add(struct image_paths *list, const struct image *image);

/* Adds those of a database that have a UUID, whose paths are mere names. With `lack_lines`, only
 * those that have frames and no line in any. */
void image_paths_add_stored(struct image_paths *list, struct db *db, bool lack_lines);

/* Start with `*position` 0. The path is terminated. */
bool image_paths_next(const struct image_paths *list, size_t *position, struct image *image);

void image_paths_clear(struct image_paths *list);

#endif

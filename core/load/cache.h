/* Imported databases, kept under $XDG_CACHE_HOME/lanescope so that opening twice is free. */
#ifndef CORE_LOAD_CACHE_H
#define CORE_LOAD_CACHE_H

#include "core/base/temp_file.h"
#include "core/load/load.h"

/* Where the request's database is or would be, for the caller to free. NULL if an input has no
 * lasting identity, or if there is no private folder to write in. */
char *cache_entry_path(const struct load_request *request);

/* A trace with images has no entry at that path, since its names depend on the files that are found
 * for them. Its images are kept in a file of their own, so that those can be looked for again, and
 * its entry is at a path that their identity is part of. That is NULL if the identity is 0. */
void cache_read_images(const char *key_path, struct image_paths *images);
void cache_write_images(const char *key_path, const struct image_paths *images);
char *cache_named_path(const char *key_path, const struct image_paths *images, uint64_t identity);

/* Changes whenever any of the files does. 0 if one has no lasting identity. */
uint64_t cache_identity(struct path_list paths);

/* Whether the entry is there. If so, it counts as just used. */
bool cache_use(const char *entry_path);

/* Sends a finished file to disk and renames it as the entry, so that no crash leaves half of one.
 * Returns a lease on it; or NULL, if the file stays where it is. Removes the least recently used of
 * the entries that nobody has open, until the cache fits its limit. */
FILE *cache_publish(const struct temp_file *temp, const char *entry_path);

#endif

/* Imported databases, kept under $XDG_CACHE_HOME/lanescope so that opening twice is free. */
#ifndef CORE_CACHE_H
#define CORE_CACHE_H

#include "core/load.h"

/* Where the request's database is or would be, for the caller to free. NULL if an input has no
 * lasting identity, or if there is no private folder to write in. */
char *cache_entry_path(const struct load_request *request);

/* Counts an entry as just used. */
void cache_touch(const char *entry_path);

/* Removes the least recently used entries, other than this one, until the cache fits its limit. */
void cache_trim(const char *entry_path);

#endif

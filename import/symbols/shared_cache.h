/* dyld's shared caches, which hold the only copy of macOS's own libraries. */
#ifndef IMPORT_SYMBOLS_SHARED_CACHE_H
#define IMPORT_SYMBOLS_SHARED_CACHE_H

#include "core/base/hash.h"
#include "import/symbols/binary/symbol_table.h"

struct cached_image {
    uint8_t uuid[UUID_BYTES];
    uint64_t address, code_bytes; /* before the cache is slid */
    uint32_t path_offset;
    const struct shared_cache *cache;

    /* Once cached_image_symbols() has been called. */
    bool is_read;
    struct symbol_table table; /* without its strings */
    struct extent strings;
    const char *strings_path;
};

/* A zeroed set is empty. What it holds stays where it is. */
struct shared_caches {
    ARRAY(struct shared_cache *) caches;
    struct interner image_uuids;
    ARRAY(struct cached_image *) images; /* by the UUID's number, less one */
};

/* Adds a cache by its main file, or all that a folder has. What is damaged or no cache is left out,
 * and so is one that is there already. */
void shared_caches_add(struct shared_caches *caches, const char *path);
void shared_caches_add_folder(struct shared_caches *caches, const char *folder);

/* These three give NULL if there is none. */
const struct shared_cache *shared_caches_find(const struct shared_caches *caches,
                                              const uint8_t *uuid);
struct cached_image *shared_caches_find_image(const struct shared_caches *caches,
                                              const uint8_t *uuid);
const struct cached_image *shared_cache_image_at(const struct shared_cache *cache,
                                                 uint64_t address);

/* Empty unless the image's own header has its UUID, and says where each function begins. */
const struct symbol_table *cached_image_symbols(struct cached_image *image);

/* Each replaces the buffer's content. A name that the cache's builder took out is empty. */
void cached_image_read_name(const struct cached_image *image, const struct table_symbol *symbol,
                            struct buffer *name);
void cached_image_read_path(const struct cached_image *image, struct buffer *path);

void shared_caches_clear(struct shared_caches *caches);

#endif

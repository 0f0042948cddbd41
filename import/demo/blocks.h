/* The demo's memory: blocks from a few places in the program, and all that follows from them. */
#ifndef IMPORT_DEMO_BLOCKS_H
#define IMPORT_DEMO_BLOCKS_H

#include "core/base/alloc.h"
#include "core/write/allocations.h"
#include "import/demo/stage.h"

/* Each has a category, a kind and a stack. */
enum demo_site {
    SITE_PAGE_CACHE,
    SITE_WINDOW,
    SITE_CELL,
    SITE_FILE_NAME,
    SITE_STRIP,
    SITE_SCRATCH,
    SITE_THUMBNAIL,
    SITE_THUMBNAIL_LAYER,
    DEMO_SITE_LIMIT,
};

/* A zeroed set is empty. */
struct demo_blocks {
    ARRAY(struct demo_block) all;
    int generation_count;
    int64_t marked_ns;
};

/* In any order. A lifetime that ends at NO_TIME is never freed. */
void demo_allocate(struct demo_blocks *blocks, enum demo_site site, int64_t bytes,
                   struct range lifetime);

/* In time order. */
void demo_mark_generation(struct demo_blocks *blocks, struct writer *writer, int64_t time_ns);

/* The curves of live bytes. */
void demo_graph_blocks(const struct demo_blocks *blocks, struct stage *stage);

/* The blocks themselves, and their statistics. */
void demo_write_blocks(struct demo_blocks *blocks, struct writer *writer);

#endif

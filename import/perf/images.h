/* What the text tells of the files that were mapped, for naming frames later. It has a build id
 * only in the records of `perf record --buildid-mmap` and `perf script --show-mmap-events`:
 *
 *     PID/TID: [0xSTART(0xLENGTH) @ 0xFILE_OFFSET <BUILD_ID>]: r-xp PATH
 *
 * Without the first option, a device and an inode stand in its place. */
#ifndef IMPORT_PERF_IMAGES_H
#define IMPORT_PERF_IMAGES_H

#include "core/base/hash.h"
#include "import/perf/syntax.h"

/* A zeroed one is empty. */
struct perf_images {
    struct interner paths;
    ARRAY(struct mapped_file) files; /* one for each of `paths` */
    struct map path_of_place;        /* by a frame's address and its offset in its symbol */
};

/* Takes what follows PERF_RECORD_MMAP or PERF_RECORD_MMAP2. */
void perf_images_add_mapping(struct perf_images *images, struct text record);

/* Sets the frame's image, and what is known of its place there. */
void perf_images_place(struct perf_images *images, struct writer *writer,
                       const struct perf_frame *read, struct frame *frame);

/* Likewise for a real function that perf marked as inlined, and so printed with no image. It sets
 * nothing unless an earlier frame at that place, or else the mappings, leave only one. */
void perf_images_recover(struct perf_images *images, struct writer *writer,
                         const struct perf_frame *read, struct frame *frame);

void perf_images_clear(struct perf_images *images);

#endif

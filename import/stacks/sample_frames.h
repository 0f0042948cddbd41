/* The frames of a `sample` report, and the list of binary images that ends it. */
#ifndef IMPORT_STACKS_SAMPLE_FRAMES_H
#define IMPORT_STACKS_SAMPLE_FRAMES_H

#include "core/base/hash.h"
#include "core/write/writer.h"

/* A zeroed one is empty. */
struct binary_images {
    struct interner names;
    ARRAY(struct binary_image) list; /* in the order of `names` */
};

/* Takes "0x100000000 - 0x100003fff +demo (1.0) <UUID> /path/demo", and passes over other lines. */
void binary_images_add(struct binary_images *images, struct text line);
void binary_images_clear(struct binary_images *images);

/* From what follows a count:
 *
 *     work  (in demo) + 8,12,...  [0x100001108,0x10000110c,...]  work.c:12
 *     ???  (in demo)  load address 0x100000000 + 0x1108  [0x100001108]
 */
frame_id sample_frame(struct writer *writer, struct binary_images *images, struct text label,
                      bool has_callees);

#endif

/* The images of each process, by load address. The importer and the recorder's namer both find a
 * frame's image through this, so that they agree. */
#ifndef IMPORT_KDEBUG_IMAGES_H
#define IMPORT_KDEBUG_IMAGES_H

#include "core/base/hash.h"
#include "core/base/units.h"
#include "core/model/model.h"

#define MAX_IMAGES_IN_PROCESS 16384

struct loaded_image {
    uint64_t address;
    string_id path;
    bool has_uuid;
    uint8_t uuid[UUID_BYTES];

    /* The caller's, once a frame needs them. */
    image_id id;
    uint32_t build; /* the same for the same UUID */
};

/* A zeroed one is empty. */
struct process_images {
    struct map list_of_pid; /* -> position in `lists`, from 1 */
    ARRAY(struct image_list) lists;
};

/* False if the process has too many. */
bool images_add(struct process_images *images, int64_t pid, const struct loaded_image *image);
void images_remove(struct process_images *images, int64_t pid, uint64_t address);
void images_inherit(struct process_images *images, int64_t pid, int64_t parent_pid);
void images_remove_all(struct process_images *images, int64_t pid);

/* The last image that starts at or before the address, if that is near enough to hold it; or NULL.
 * Valid until the next change. */
struct loaded_image *images_find(struct process_images *images, int64_t pid, uint64_t address);
void images_clear(struct process_images *images);

/* The link register that ends a user stack on arm64 is still signed. The signature begins at bit 39
 * on a phone, and at bit 47 on a Mac; the two innermost frames tell which this is. */
static inline uint64_t strip_signature(uint64_t link, uint64_t leaf, uint64_t next)
{
    return link & UINT64_MAX >> ((leaf | next) >> 39 ? 17 : 25);
}

#endif

/* A signature lists the images of a process, and where their segments were loaded. */
#ifndef IMPORT_INSTRUMENTS_METADATA_SIGNATURE_H
#define IMPORT_INSTRUMENTS_METADATA_SIGNATURE_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

/* A segment of code. Its texts point into the signature. */
struct loaded_segment {
    uint64_t address, size_bytes;
    struct text name;
    uint64_t image_address; /* of the image's __TEXT */
    struct image image;
};

/* A zeroed one is empty. */
struct address_space {
    ARRAY(struct loaded_segment) segments;
    bool is_sorted;
    struct text cache_uuid; /* of dyld's shared cache, if a signature named one */
    uint64_t cache_address;
};

/* Adds `slide` to each address. False if the signature is damaged; what came before is kept. */
bool address_space_add(struct address_space *space, struct text signature, uint64_t slide);

const struct loaded_segment *address_space_find(struct address_space *space, uint64_t address);
void address_space_clear(struct address_space *space);

#endif

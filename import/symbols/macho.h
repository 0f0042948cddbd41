/* The little of Mach-O that naming an address takes. The layouts are those of <mach-o/loader.h>
 * and <mach-o/fat.h>. A dSYM holds an ordinary Mach-O file with the symbols and none of the code.
 *
 * Files can be gigabytes and most of a folder's match nothing, so listing a file reads only its
 * headers. Images are little-endian, 32 or 64 bits. */
#ifndef IMPORT_SYMBOLS_MACHO_H
#define IMPORT_SYMBOLS_MACHO_H

#include "core/base/alloc.h"
#include "core/base/units.h"

/* Within the file, and known to lie inside the image. */
struct macho_extent {
    uint64_t offset, size_bytes;
};

/* From the address that the image is loaded at. */
struct macho_section {
    uint64_t offset, size_bytes;
};

/* A thin file, or one architecture of a universal one. */
struct macho_image {
    uint8_t uuid[UUID_BYTES];
    bool has_uuid;
    bool is_64_bit;
    bool marks_thumb; /* in the low bit of an address */
    uint64_t text_address;
    ARRAY(struct macho_section) sections; /* by number, less one */
    struct macho_extent symbols, strings, function_starts;
};

struct macho_images {
    struct macho_image *items;
    size_t count, capacity;
};

static inline size_t macho_symbol_bytes(const struct macho_image *image)
{
    return image->is_64_bit ? 16 : 12;
}

/* Adds the file's images, of which a file of another kind has none. Fails if the file cannot be
 * read or is damaged, having added the images that are sound. */
bool macho_list_images(const char *path, struct macho_images *images, struct error *error);

/* Replaces the buffer's content. */
bool macho_read_extent(const char *path, struct macho_extent extent, struct buffer *into,
                       struct error *error);

void macho_images_clear(struct macho_images *images);

#endif

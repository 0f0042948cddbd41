/* After dyld_cache_format.h of dyld-1378. No real cache has been read.
 *
 * A cache is a main file and, since macOS 12, subcaches beside it. Each begins with a header, which
 * ends where its mappings begin, and so tells by its length which fields it has.
 *
 *   Mapping   u64 address, size, file offset; 8 more bytes
 *   Image     UUID, u64 address, u32 size of its code, u32 offset of its path in the main file
 *   Subcache  UUID, u64 distance; in later versions, 32 bytes of the suffix of its name
 *
 * An image is ordinary Mach-O, but the offsets of its tables count within whichever file holds its
 * __LINKEDIT, and all images have one table of strings. */
#include "import/symbols/shared_cache.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "import/common/sorted.h"
#include "import/symbols/binary/macho.h"

#include <dirent.h>
#include <unistd.h>

enum {
    HEADER_MAPPINGS = 16, /* u32 offset, count */
    HEADER_UUID = 88,
    HEADER_IMAGES = 136,    /* u64 offset, count */
    HEADER_SUBCACHES = 392, /* u32 offset, count */
    HEADER_SUBTYPE = 456,   /* came with the suffixes */
    HEADER_BYTES = 464,
};

#define MAPPING_BYTES 32
#define IMAGE_BYTES 32
#define SUFFIX_BYTES 32

#define MAX_MAPPINGS 64
#define MAX_SUBCACHES 1024
#define MAX_CACHED_IMAGES 65536
#define MAX_HEAD_BYTES 65536 /* of an image */
#define MAX_STRING_BYTES 16384

struct cache_mapping {
    uint64_t address;
    struct extent extent;
    const char *path;
};

struct shared_cache {
    uint8_t uuid[UUID_BYTES];
    ARRAY(char *) paths; /* the main file first */
    ARRAY(struct cache_mapping) mappings;
    ARRAY(struct cached_image) images; /* by address */
};

/* As much of the extent as the file has. */
static struct text read_part(const char *path, struct extent part, struct buffer *into)
{
    struct extent file;
    const int descriptor = extent_open(path, &file, &(struct error){0});
    buffer_truncate(into, 0);
    if (descriptor >= 0 && part.offset < file.size_bytes) {
        part.size_bytes = MIN(part.size_bytes, file.size_bytes - part.offset);
        extent_read(descriptor, part, into, &(struct error){0});
    }
    if (descriptor >= 0)
        close(descriptor);
    return buffer_text(into);
}

/* One that has no end is made empty. */
static void read_string(const char *path, struct extent room, struct buffer *into)
{
    room.size_bytes = MIN(room.size_bytes, MAX_STRING_BYTES);
    const struct text bytes = read_part(path, room, into);
    const size_t length = strnlen(bytes.data, bytes.length);
    buffer_truncate(into, length < bytes.length ? length : 0);
}

/* ---- Caches ---- */

/* No text unless it is one. */
static struct text read_header(const char *path, struct buffer *into)
{
    struct text header = read_part(path, (struct extent){0, HEADER_BYTES}, into);
    struct bytes in = bytes_at(header, HEADER_MAPPINGS);
    const size_t length = bytes_le32(&in);
    header.length = MIN(header.length, length);
    return text_starts_with(header, "dyld_v1") && header.length >= HEADER_IMAGES + 16 ? header
                                                                                      : NO_TEXT;
}

static void add_file(struct shared_cache *cache, const char *path, struct text header)
{
    struct buffer list = {0};
    const uint64_t offset = load_le32(header.data + HEADER_MAPPINGS);
    const uint64_t count = MIN(load_le32(header.data + HEADER_MAPPINGS + 4), MAX_MAPPINGS);
    char *kept_path = xstrdup(path);
    ARRAY_PUSH(&cache->paths, kept_path);
    read_part(path, (struct extent){offset, count * MAPPING_BYTES}, &list);
    for (size_t at = 0; at + MAPPING_BYTES <= list.length; at += MAPPING_BYTES) {
        const char *entry = list.data + at;
        const struct extent extent = {load_le64(entry + 16), load_le64(entry + 8)};
        ARRAY_PUSH(&cache->mappings, (struct cache_mapping){load_le64(entry), extent, kept_path});
    }
    buffer_clear(&list);
}

static void add_subcaches(struct shared_cache *cache, const char *path, struct text header)
{
    struct bytes in = bytes_at(header, HEADER_SUBCACHES);
    const uint64_t offset = bytes_le32(&in), count = bytes_le32(&in);
    const size_t suffix_bytes = header.length > HEADER_SUBTYPE ? SUFFIX_BYTES : 0;
    const size_t entry_bytes = UUID_BYTES + 8 + suffix_bytes;
    struct buffer list = {0}, other = {0};
    in = bytes_of(
        read_part(path, (struct extent){offset, MIN(count, MAX_SUBCACHES) * entry_bytes}, &list));
    for (int number = 1; in.left >= entry_bytes; number++) {
        const struct text uuid = bytes_take(&in, UUID_BYTES);
        bytes_le64(&in);
        const struct text suffix = bytes_padded_string(&in, suffix_bytes);
        char *other_path = suffix_bytes ? string_printf("%s%.*s", path, TEXT_ARGS(suffix))
                                        : string_printf("%s.%d", path, number);
        const struct text other_header = read_header(other_path, &other);
        if (other_header.data &&
            memcmp(other_header.data + HEADER_UUID, uuid.data, UUID_BYTES) == 0)
            add_file(cache, other_path, other_header);
        free(other_path);
    }
    buffer_clear(&list);
    buffer_clear(&other);
}

static int compare_images(const void *left, const void *right)
{
    const struct cached_image *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

static void add_images(struct shared_cache *cache, const char *path, struct text header)
{
    struct buffer list = {0};
    const uint64_t offset = load_le64(header.data + HEADER_IMAGES);
    const uint64_t count = MIN(load_le64(header.data + HEADER_IMAGES + 8), MAX_CACHED_IMAGES);
    read_part(path, (struct extent){offset, count * IMAGE_BYTES}, &list);
    for (size_t at = 0; at + IMAGE_BYTES <= list.length; at += IMAGE_BYTES) {
        const char *entry = list.data + at;
        struct cached_image image = {.address = load_le64(entry + 16),
                                     .code_bytes = load_le32(entry + 24),
                                     .path_offset = load_le32(entry + 28),
                                     .cache = cache};
        memcpy(image.uuid, entry, UUID_BYTES);
        ARRAY_PUSH(&cache->images, image);
    }
    ARRAY_SORT(&cache->images, compare_images);
    buffer_clear(&list);
}

void shared_caches_add(struct shared_caches *caches, const char *path)
{
    struct buffer bytes = {0};
    const struct text header = read_header(path, &bytes);
    if (header.data && !shared_caches_find(caches, (const uint8_t *)header.data + HEADER_UUID)) {
        struct shared_cache *cache = xcalloc(1, sizeof *cache);
        memcpy(cache->uuid, header.data + HEADER_UUID, UUID_BYTES);
        add_file(cache, path, header);
        add_subcaches(cache, path, header);
        add_images(cache, path, header);
        ARRAY_PUSH(&caches->caches, cache);
        ARRAY_EACH (struct cached_image, image, &cache->images)
            if (interner_add(&caches->image_uuids, KEY_OF(image->uuid), NULL) >
                caches->images.count)
                ARRAY_PUSH(&caches->images, image);
    }
    buffer_clear(&bytes);
}

void shared_caches_add_folder(struct shared_caches *caches, const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!text_starts_with(text_of(entry->d_name), "dyld_shared_cache_") ||
            strchr(entry->d_name, '.'))
            continue;
        char *path = string_printf("%s/%s", folder, entry->d_name);
        shared_caches_add(caches, path);
        free(path);
    }
    if (listing)
        closedir(listing);
}

const struct shared_cache *shared_caches_find(const struct shared_caches *caches,
                                              const uint8_t *uuid)
{
    for (size_t i = 0; i < caches->caches.count; i++)
        if (memcmp(caches->caches.items[i]->uuid, uuid, UUID_BYTES) == 0)
            return caches->caches.items[i];
    return NULL;
}

struct cached_image *shared_caches_find_image(const struct shared_caches *caches,
                                              const uint8_t *uuid)
{
    const uint32_t number =
        interner_find(&caches->image_uuids, (struct text){(const char *)uuid, UUID_BYTES});
    return number ? caches->images.items[number - 1] : NULL;
}

const struct cached_image *shared_cache_image_at(const struct shared_cache *cache, uint64_t address)
{
    const size_t count = COUNT_UP_TO(&cache->images, address, address);
    const struct cached_image *image = count ? &cache->images.items[count - 1] : NULL;
    return image && address - image->address < image->code_bytes ? image : NULL;
}

void shared_caches_clear(struct shared_caches *caches)
{
    for (size_t i = 0; i < caches->caches.count; i++) {
        struct shared_cache *cache = caches->caches.items[i];
        ARRAY_EACH (char *, path, &cache->paths)
            free(*path);
        ARRAY_EACH (struct cached_image, image, &cache->images)
            symbol_table_clear(&image->table);
        ARRAY_CLEAR(&cache->paths);
        ARRAY_CLEAR(&cache->mappings);
        ARRAY_CLEAR(&cache->images);
        free(cache);
    }
    ARRAY_CLEAR(&caches->caches);
    interner_clear(&caches->image_uuids);
    ARRAY_CLEAR(&caches->images);
}

/* ---- Images ---- */

/* The path of the file that holds an address, or NULL. */
static const char *locate(const struct shared_cache *cache, uint64_t address, uint64_t *offset)
{
    ARRAY_EACH (const struct cache_mapping, mapping, &cache->mappings) {
        *offset = mapping->extent.offset + (address - mapping->address);
        if (address - mapping->address < mapping->extent.size_bytes)
            return mapping->path;
    }
    return NULL;
}

static bool is_sound(const struct cached_image *image, const struct object *object)
{
    return object->has_uuid && memcmp(object->uuid, image->uuid, UUID_BYTES) == 0 &&
           object->load_address == image->address && object->function_starts.size_bytes;
}

const struct symbol_table *cached_image_symbols(struct cached_image *image)
{
    if (image->is_read)
        return &image->table;
    image->is_read = true;
    struct buffer head = {0};
    struct object object = {0};
    uint64_t offset;
    const char *path = locate(image->cache, image->address, &offset);
    if (path &&
        macho_read_head(read_part(path, (struct extent){offset, MAX_HEAD_BYTES}, &head), &object) &&
        is_sound(image, &object)) {
        object.shares_strings = true;
        image->strings = object.strings;
        image->strings_path = locate(image->cache, object.tables_address, &offset);
        if (!image->strings_path || offset != object.tables_offset ||
            !symbol_table_read(&image->table, image->strings_path, &object, &(struct error){0}))
            symbol_table_clear(&image->table);
    }
    ARRAY_CLEAR(&object.sections);
    buffer_clear(&head);
    return &image->table;
}

void cached_image_read_name(const struct cached_image *image, const struct table_symbol *symbol,
                            struct buffer *name)
{
    const struct extent rest = {image->strings.offset + symbol->name,
                                image->strings.size_bytes - symbol->name};
    read_string(image->strings_path, rest, name);
    if (text_is(buffer_text(name), "<redacted>"))
        buffer_truncate(name, 0);
}

void cached_image_read_path(const struct cached_image *image, struct buffer *path)
{
    read_string(image->cache->paths.items[0], (struct extent){image->path_offset, MAX_STRING_BYTES},
                path);
}

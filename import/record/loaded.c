/* A process's regions do not show into its shared cache, and not every process has the same one at
 * the same place. A stackshot tells: it is a run of items, each with u32 type, u32 size and u64
 * flags before its bytes (xnu's kcdata.h and kern_stackshot.c). The system's cache comes first, and
 * then the process's own if that is another. */
#include "import/record/loaded.h"

#include "core/base/bytes.h"
#include "import/symbols/binary/object.h"

#include <sys/stat.h>

#define MAX_REGIONS 100000

enum {
    ITEM_PROCESS = 0x905,      /* u64 serial, flags */
    ITEM_SHARED_CACHE = 0x908, /* u64 slide, UUID */
};

#define PROCESS_LACKS_CACHE 0x20800000 /* it has none, or the kernel could not tell */
#define PROCESS_HAS_OTHER_CACHE 0x80000000

static void list_images(struct loaded_code *code, const struct kernel *kernel)
{
    struct kernel_region region;
    uint64_t address = 0;
    const char *previous = "";
    for (int i = 0;
         i < MAX_REGIONS && !kernel->region(kernel->context, code->pid, address, &region); i++) {
        address = region.address + region.size_bytes;
        region.path[REGION_PATH_BYTES - 1] = '\0';
        /* An image begins with its code, which may have been split into several regions. */
        if (!region.is_executable || !*region.path || strcmp(region.path, previous) == 0)
            continue;
        char *path = xstrdup(region.path);
        ARRAY_PUSH(&code->images,
                   (struct mapped_image){region.address, region.file_offset, region.inode, path});
        previous = path;
    }
}

static void find_cache(struct loaded_code *code, struct text stackshot)
{
    uint64_t flags = PROCESS_LACKS_CACHE;
    int cache_count = 0;
    for (struct bytes in = bytes_of(stackshot); in.left;) {
        const uint32_t type = bytes_le32(&in), size = bytes_le32(&in);
        bytes_le64(&in);
        const struct text item = bytes_take(&in, size);
        if (type == ITEM_PROCESS && item.length >= 16) {
            flags = load_le64(item.data + 8);
        } else if (type == ITEM_SHARED_CACHE && item.length >= 8 + UUID_BYTES) {
            code->cache_slide = load_le64(item.data);
            memcpy(code->cache_uuid, item.data + 8, UUID_BYTES);
            cache_count++;
        }
    }
    code->has_cache =
        !(flags & PROCESS_LACKS_CACHE) && cache_count > (flags & PROCESS_HAS_OTHER_CACHE ? 1 : 0);
}

void loaded_code_list(struct loaded_code *code, const struct kernel *kernel, int pid)
{
    struct buffer stackshot = {0};
    *code = (struct loaded_code){pid};
    list_images(code, kernel);
    if (!kernel->stackshot(kernel->context, pid, &stackshot))
        find_cache(code, buffer_text(&stackshot));
    buffer_clear(&stackshot);
}

/* Of a universal file, the architecture that is mapped has the next symbols after its code. */
bool mapped_image_read_uuid(const struct mapped_image *mapped, uint8_t uuid[UUID_BYTES])
{
    struct objects images = {0};
    const struct object *nearest = NULL;
    struct stat status;
    objects_list(mapped->path, &images, &(struct error){0});
    ARRAY_EACH (const struct object, image, &images)
        if (image->symbols.offset >= mapped->file_offset &&
            (!nearest || image->symbols.offset < nearest->symbols.offset))
            nearest = image;
    const bool has_uuid = nearest && nearest->format == OBJECT_MACHO && nearest->has_uuid &&
                          stat(mapped->path, &status) == 0 && status.st_ino == mapped->inode;
    if (has_uuid)
        memcpy(uuid, nearest->uuid, UUID_BYTES);
    objects_clear(&images);
    return has_uuid;
}

void loaded_code_clear(struct loaded_code *code)
{
    ARRAY_EACH (struct mapped_image, image, &code->images)
        free(image->path);
    ARRAY_CLEAR(&code->images);
}

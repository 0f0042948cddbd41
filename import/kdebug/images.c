#include "import/kdebug/images.h"

#include "import/common/sorted.h"

/* dyld gives no sizes. An address further than this from an image is taken to be in none. */
#define MAX_IMAGE_BYTES (UINT64_C(256) << 20)

struct image_list {
    struct loaded_image *items;
    size_t count, capacity;
};

static struct image_list *list_of(const struct process_images *images, int64_t pid)
{
    const uint32_t position = map_get(&images->list_of_pid, (uint64_t)pid);
    return position ? &images->lists.items[position - 1] : NULL;
}

static size_t images_up_to(const struct image_list *list, uint64_t address)
{
    return list ? COUNT_UP_TO(list, address, address) : 0;
}

struct loaded_image *images_find(struct process_images *images, int64_t pid, uint64_t address)
{
    struct image_list *list = list_of(images, pid);
    const size_t count = images_up_to(list, address);
    struct loaded_image *image = count ? &list->items[count - 1] : NULL;
    return image && address - image->address < MAX_IMAGE_BYTES ? image : NULL;
}

/* One source may know the path, and another the UUID. */
static void merge(struct loaded_image *known, const struct loaded_image *news)
{
    const struct loaded_image old = *known;
    if (!news->has_uuid && old.has_uuid && (!news->path || !old.path || news->path == old.path)) {
        known->path = old.path ? old.path : news->path;
        known->id = 0;
        return;
    }
    *known = *news;
    if (!news->path && !old.has_uuid)
        known->path = old.path;
}

bool images_add(struct process_images *images, int64_t pid, const struct loaded_image *image)
{
    struct image_list *list =
        MAP_ITEM(&images->list_of_pid, (uint64_t)pid, &images->lists, (struct image_list){0});
    const size_t place = images_up_to(list, image->address);
    if (place && list->items[place - 1].address == image->address) {
        merge(&list->items[place - 1], image);
    } else if (list->count < MAX_IMAGES_IN_PROCESS) {
        ARRAY_RESERVE(list, list->count + 1);
        memmove(list->items + place + 1, list->items + place,
                (list->count++ - place) * sizeof *image);
        list->items[place] = *image;
    } else {
        return false;
    }
    return true;
}

void images_remove(struct process_images *images, int64_t pid, uint64_t address)
{
    struct image_list *list = list_of(images, pid);
    const size_t next = images_up_to(list, address);
    if (next && list->items[next - 1].address == address)
        memmove(list->items + next - 1, list->items + next,
                (list->count-- - next) * sizeof *list->items);
}

void images_inherit(struct process_images *images, int64_t pid, int64_t parent_pid)
{
    images_remove_all(images, pid);
    for (size_t i = 0; i < images_up_to(list_of(images, parent_pid), UINT64_MAX); i++)
        images_add(images, pid, &list_of(images, parent_pid)->items[i]);
}

void images_remove_all(struct process_images *images, int64_t pid)
{
    struct image_list *list = list_of(images, pid);
    if (list)
        ARRAY_CLEAR(list);
}

void images_clear(struct process_images *images)
{
    ARRAY_EACH (struct image_list, list, &images->lists)
        ARRAY_CLEAR(list);
    ARRAY_CLEAR(&images->lists);
    map_clear(&images->list_of_pid);
}

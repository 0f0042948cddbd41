/* The images that dyld has announced in each process, by load address. */
#include "import/common/sorted.h"
#include "import/kdebug/machine.h"

#define MAX_IMAGES_IN_PROCESS 16384

struct image_list {
    struct loaded_image *items;
    size_t count, capacity;
};

static struct image_list *list_of(const struct machine *machine, int64_t pid)
{
    const uint32_t position = map_get(&machine->images_of_pid, (uint64_t)pid);
    return position ? &machine->image_lists.items[position - 1] : NULL;
}

static size_t images_up_to(const struct image_list *list, uint64_t address)
{
    return list ? COUNT_UP_TO(list, address, address) : 0;
}

struct loaded_image *images_before(struct machine *machine, int64_t pid, uint64_t address)
{
    struct image_list *list = list_of(machine, pid);
    const size_t count = images_up_to(list, address);
    return count ? &list->items[count - 1] : NULL;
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

void images_add(struct machine *machine, int64_t pid, const struct loaded_image *image)
{
    if (!list_of(machine, pid)) {
        ARRAY_PUSH(&machine->image_lists, (struct image_list){0});
        map_put(&machine->images_of_pid, (uint64_t)pid, (uint32_t)machine->image_lists.count);
    }
    struct image_list *list = list_of(machine, pid);
    const size_t place = images_up_to(list, image->address);
    if (place && list->items[place - 1].address == image->address) {
        merge(&list->items[place - 1], image);
    } else if (list->count < MAX_IMAGES_IN_PROCESS) {
        ARRAY_RESERVE(list, list->count + 1);
        memmove(list->items + place + 1, list->items + place,
                (list->count++ - place) * sizeof *image);
        list->items[place] = *image;
    } else {
        writer_warn(machine->writer, "kdebug-too-many-images",
                    "images past the first %d of a process are known by address alone",
                    MAX_IMAGES_IN_PROCESS);
    }
}

void images_remove(struct machine *machine, int64_t pid, uint64_t address)
{
    struct image_list *list = list_of(machine, pid);
    const size_t next = images_up_to(list, address);
    if (next && list->items[next - 1].address == address)
        memmove(list->items + next - 1, list->items + next,
                (list->count-- - next) * sizeof *list->items);
}

void images_inherit(struct machine *machine, int64_t pid, int64_t parent_pid)
{
    images_remove_all(machine, pid);
    for (size_t i = 0; i < images_up_to(list_of(machine, parent_pid), UINT64_MAX); i++)
        images_add(machine, pid, &list_of(machine, parent_pid)->items[i]);
}

void images_remove_all(struct machine *machine, int64_t pid)
{
    struct image_list *list = list_of(machine, pid);
    if (list)
        ARRAY_CLEAR(list);
}

void images_clear(struct machine *machine)
{
    ARRAY_EACH (struct image_list, list, &machine->image_lists)
        ARRAY_CLEAR(list);
    ARRAY_CLEAR(&machine->image_lists);
    map_clear(&machine->images_of_pid);
}

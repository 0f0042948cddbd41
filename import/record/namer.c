/* If it ever follows a process otherwise than the importer does, that costs names and makes no
 * wrong one, since its answers speak of UUIDs. Its memory ends with its process. */
#include "import/record/namer.h"

#include "import/kdebug/record.h"
#include "import/record/companion.h"
#include "import/record/functions.h"

#include <stdio.h>

enum {
    EVENT_NEW_THREAD = 0x07000004,
    EVENT_EXEC = 0x07000008,
    EVENT_STRING = 0x07010000,
    EVENT_IMAGE_MAPPED = 0x1F050000,
    EVENT_IMAGE_PATH = 0x1F050004,
    EVENT_IMAGE_UNMAPPED = 0x1F050014,
    EVENT_SHARED_CACHE = 0x1F050028,
    EVENT_SAMPLED_THREAD = 0x25010004,
    EVENT_USER_FRAMES = 0x25020010,
    EVENT_USER_HEADER = 0x25020018,
};

struct named_thread {
    int64_t pid;
    uint64_t string_id;
    struct buffer string;      /* the latest, which is the path of the image that follows it */
    struct loaded_image image; /* between its two records */

    /* Of the stack that is being logged. */
    uint64_t frame_count, next_frame;
    uint64_t innermost[2];
};

struct namer {
    struct function_finder finder;
    struct process_images images;
    struct interner paths;
    struct map thread_of_tid; /* -> position in `threads`, from 1 */
    ARRAY(struct named_thread) threads;
    struct map serial_of_pid;

    /* The shared cache of a target that was running already, until its next exec. */
    const struct shared_cache *cache;
    const struct loaded_code *loaded;

    struct buffer replies, scratch;
};

bool namer_wants(uint32_t debugid)
{
    switch (debugid_event(debugid)) {
    case EVENT_NEW_THREAD:
    case EVENT_EXEC:
    case EVENT_LISTED_THREAD:
    case EVENT_STRING:
    case EVENT_IMAGE_MAPPED:
    case EVENT_IMAGE_PATH:
    case EVENT_IMAGE_UNMAPPED:
    case EVENT_SHARED_CACHE:
    case EVENT_SAMPLED_THREAD:
    case EVENT_USER_FRAMES:
    case EVENT_USER_HEADER:
        return true;
    default:
        return false;
    }
}

/* Valid until the next call. */
static struct named_thread *thread_of(struct namer *namer, uint64_t tid)
{
    return MAP_ITEM(&namer->thread_of_tid, tid, &namer->threads, (struct named_thread){NO_PID});
}

/* ---- Images ---- */

static void add_found_image(struct namer *namer, struct loaded_image image, struct text path)
{
    const int pid = namer->loaded->pid;
    struct buffer bytes = {0};
    image.path = interner_add(&namer->paths, path, NULL);
    images_add(&namer->images, pid, &image);
    buffer_add(&bytes, KEY_OF(image.uuid));
    buffer_add(&bytes, path);
    companion_add_message(&namer->replies,
                          &(struct recorder_message){EVENT_FOUND_IMAGE,
                                                     {(uint64_t)pid, image.address, image.has_uuid},
                                                     buffer_text(&bytes)});
    buffer_clear(&bytes);
}

static void add_loaded_code(struct namer *namer)
{
    const struct loaded_code *loaded = namer->loaded;
    ARRAY_EACH (const struct mapped_image, mapped, &loaded->images) {
        struct loaded_image image = {mapped->address};
        image.has_uuid = mapped_image_read_uuid(mapped, image.uuid);
        add_found_image(namer, image, text_of(mapped->path));
    }
    if (loaded->has_cache)
        namer->cache = shared_caches_find(&namer->finder.caches, loaded->cache_uuid);
    if (loaded->pid && !namer->cache)
        companion_add_message(
            &namer->replies,
            &(struct recorder_message){
                EVENT_TROUBLE, .bytes = TEXT("the process's shared cache was not found, so frames "
                                             "in macOS's libraries have no image or name")});
}

/* A cache has thousands of images, so only those that are sampled are told of. */
static void find_in_cache(struct namer *namer, uint64_t address)
{
    const uint64_t slide = namer->loaded->cache_slide;
    const struct cached_image *cached = shared_cache_image_at(namer->cache, address - slide);
    const struct loaded_image *known = images_find(&namer->images, namer->loaded->pid, address);
    if (!cached || (known && known->address >= cached->address + slide))
        return;
    struct loaded_image image = {cached->address + slide, .has_uuid = true};
    memcpy(image.uuid, cached->uuid, UUID_BYTES);
    cached_image_read_path(cached, &namer->scratch);
    add_found_image(namer, image, buffer_text(&namer->scratch));
}

static void add_string(struct named_thread *thread, const struct kernel_record *record)
{
    const size_t first = record->debugid & FUNCTION_START ? 2 : 0;
    const char *piece = (const char *)(record->args + first);
    if (first) {
        thread->string_id = record->args[1];
        buffer_truncate(&thread->string, 0);
    }
    if (thread->string.length < REGION_PATH_BYTES)
        buffer_add(&thread->string,
                   (struct text){piece, strnlen(piece, (ARGUMENT_COUNT - first) * 8)});
}

static void add_announced_image(struct namer *namer, struct named_thread *thread, uint64_t path_id)
{
    if (path_id == thread->string_id && thread->string.length)
        thread->image.path = interner_add(&namer->paths, buffer_text(&thread->string), NULL);
    if (thread->image.has_uuid)
        images_add(&namer->images, thread->pid, &thread->image);
    thread->image = (struct loaded_image){0};
}

/* dyld announces nothing after a fork. */
static void add_thread(struct namer *namer, const struct kernel_record *record)
{
    const int64_t pid = (int64_t)record->args[1], parent_pid = thread_of(namer, record->tid)->pid;
    const uint32_t serial = (uint32_t)record->args[3];
    const uint32_t known = map_get(&namer->serial_of_pid, (uint64_t)pid);
    const bool is_for_exec = record->args[2];
    if (!is_for_exec && pid != parent_pid && (!known || (known != UINT32_MAX && known != serial)))
        images_inherit(&namer->images, pid, parent_pid);
    map_put(&namer->serial_of_pid, (uint64_t)pid, is_for_exec || !serial ? UINT32_MAX : serial);
    thread_of(namer, record->args[0])->pid = pid;
}

static void meet_thread(struct namer *namer, uint64_t tid, uint64_t pid)
{
    thread_of(namer, tid)->pid = (int64_t)pid;
    if (!map_get(&namer->serial_of_pid, pid))
        map_put(&namer->serial_of_pid, pid, UINT32_MAX);
}

/* ---- Stacks ---- */

static void name_address(struct namer *namer, int64_t pid, uint64_t address)
{
    if (namer->cache && pid == namer->loaded->pid)
        find_in_cache(namer, address);
    struct loaded_image *image = images_find(&namer->images, pid, address);
    if (image && image->has_uuid)
        functions_tell(&namer->finder, image, interner_key(&namer->paths, image->path), address,
                       &namer->replies);
}

/* All but the leaf are return addresses, and the last is the link register. */
static void name_frames(struct namer *namer, struct named_thread *thread, const uint64_t *words)
{
    for (size_t i = 0; i < ARGUMENT_COUNT && thread->next_frame < thread->frame_count; i++) {
        const uint64_t position = thread->next_frame++;
        uint64_t address = words[i];
        if (position && thread->next_frame == thread->frame_count)
            address = strip_signature(address, thread->innermost[0], thread->innermost[1]);
        else if (position < COUNT_OF(thread->innermost))
            thread->innermost[position] = address;
        name_address(namer, thread->pid, address - (position > 0));
    }
}

static void see_record(struct namer *namer, const struct kernel_record *record)
{
    struct named_thread *thread = thread_of(namer, record->tid);
    const uint64_t *args = record->args;
    switch (debugid_event(record->debugid)) {
    case EVENT_NEW_THREAD:
        add_thread(namer, record);
        break;
    case EVENT_EXEC:
        meet_thread(namer, record->tid, args[0]);
        images_remove_all(&namer->images, (int64_t)args[0]);
        if (args[0] == (uint64_t)namer->loaded->pid)
            namer->cache = NULL;
        break;
    case EVENT_LISTED_THREAD:
        meet_thread(namer, record->tid, args[0]);
        break;
    case EVENT_SAMPLED_THREAD:
        meet_thread(namer, args[1], args[0]);
        break;
    case EVENT_STRING:
        add_string(thread, record);
        break;
    case EVENT_IMAGE_MAPPED:
        thread->image = (struct loaded_image){args[2], .has_uuid = true};
        memcpy(thread->image.uuid, args, UUID_BYTES);
        break;
    case EVENT_IMAGE_PATH:
        add_announced_image(namer, thread, args[1]);
        break;
    case EVENT_IMAGE_UNMAPPED:
        images_remove(&namer->images, thread->pid, args[2]);
        break;
    case EVENT_SHARED_CACHE: /* a simulator's is in no usual folder */
        shared_caches_add(&namer->finder.caches, buffer_string(&thread->string));
        break;
    case EVENT_USER_HEADER:
        thread->frame_count = args[1];
        thread->next_frame = thread->innermost[1] = 0;
        break;
    case EVENT_USER_FRAMES:
        name_frames(namer, thread, args);
        break;
    default:
        break;
    }
}

void namer_serve(int socket, const void *context)
{
    const struct namer_options *options = context;
    struct namer namer = {.loaded = &options->loaded};
    for (const char *const *folder = options->cache_folders; folder && *folder; folder++)
        shared_caches_add_folder(&namer.finder.caches, *folder);
    ARRAY_EACH (const struct kernel_thread, thread, options->threads)
        meet_thread(&namer, thread->tid, (uint64_t)kernel_thread_pid(thread));
    add_loaded_code(&namer);

    FILE *in = fdopen(socket, "r");
    for (struct kernel_record record; in && fread(&record, sizeof record, 1, in) == 1;) {
        see_record(&namer, &record);
        if (record.debugid != EVENT_HEARTBEAT)
            continue;
        companion_add_message(&namer.replies, &(struct recorder_message){EVENT_HEARTBEAT});
        if (!companion_reply(socket, &namer.replies))
            break;
    }
}

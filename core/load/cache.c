#include "core/load/cache.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "core/base/lease.h"
#include "core/base/private_folder.h"
#include "data/embedded.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_LIMIT_MB 4096

/* The coarsest dates that a file system keeps. */
#define DATE_STEP_S 2

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* Where dates are whole seconds, a file that has just changed could change again unnoticed. */
static bool is_unsettled(const struct stat *status)
{
    return status->st_ctim.tv_nsec == 0 && llabs(time(NULL) - status->st_ctime) <= DATE_STEP_S;
}

/* Folds a file's identity into a sum that does not depend on the order of listing. The change time
 * catches an edit that puts the old date back. */
static bool add_identity(void *sum, const char *path, const struct stat *status,
                         struct error *error)
{
    (void)error;
    const int64_t identity[] = {
        (int64_t)status->st_dev, (int64_t)status->st_ino,           status->st_size,
        status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,           status->st_ctim.tv_sec,
        status->st_ctim.tv_nsec, (int64_t)hash_text(text_of(path)),
    };
    *(uint64_t *)sum += hash_text(KEY_OF(identity));
    return !is_unsettled(status);
}

uint64_t cache_identity(struct path_list paths)
{
    uint64_t sum = 0;
    struct error ignored = {0};
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 ||
            !add_identity(&sum, "", &status, &ignored) ||
            !(S_ISDIR(status.st_mode) ? file_tree_walk(path, add_identity, &sum, &ignored)
                                      : S_ISREG(status.st_mode)))
            return 0;
    }
    return sum;
}

static bool add_paths(struct buffer *key, struct path_list paths)
{
    buffer_printf(key, " %zu", paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        const uint64_t identity = cache_identity((struct path_list){&paths.items[i], 1});
        if (!identity)
            return false;
        buffer_printf(key, " %" PRIx64 " %.*s", identity,
                      TEXT_ARGS(text_basename(text_of(paths.items[i]))));
    }
    return true;
}

static char *private_folder(void)
{
    char *folder = private_folder_path("XDG_CACHE_HOME", ".cache");
    if (folder && private_folder_make(folder, &(struct error){0}))
        return folder;
    free(folder);
    return NULL;
}

char *cache_entry_path(const struct load_request *request)
{
    struct buffer key = {0};
    buffer_printf(&key, "%s %d", embedded_importer_version, request->run);
    bool has_identity = request->inputs.count && add_paths(&key, request->inputs) &&
                        add_paths(&key, request->symbols);
    for (const struct import_option *option = request->options.items; option->name; option++) {
        if (!option->values.count)
            continue;
        buffer_printf(&key, " --%s", option->name);
        if (option->names_files)
            has_identity &= add_paths(&key, option->values);
        for (size_t i = 0; !option->names_files && i < option->values.count; i++)
            buffer_printf(&key, " %s", option->values.items[i]);
    }
    char *folder = has_identity ? private_folder() : NULL;
    char *path =
        folder ? string_printf("%s/%016" PRIx64 ".db", folder, hash_text(buffer_text(&key))) : NULL;
    free(folder);
    buffer_clear(&key);
    return path;
}

/* Entries are KEY.db or KEY-IDENTITY.db. */
static struct text key_of(const char *entry_path)
{
    const char *name = text_basename(text_of(entry_path)).data;
    return (struct text){entry_path, (size_t)(name - entry_path) + strcspn(name, "-.")};
}

static char *images_path(const char *entry_path)
{
    return string_printf("%.*s.images", TEXT_ARGS(key_of(entry_path)));
}

/* A list that is not whole has another identity, and so leads to no entry. */
void cache_read_images(const char *key_path, struct image_paths *images)
{
    char *path = images_path(key_path);
    FILE *file = fopen(path, "rb");
    for (size_t count = 1; file && count; buffer_advance(&images->bytes, count))
        count = fread(buffer_reserve(&images->bytes, BUFSIZ), 1, BUFSIZ, file);
    if (file)
        fclose(file);
    free(path);
}

void cache_write_images(const char *key_path, const struct image_paths *images)
{
    char *path = images_path(key_path);
    const int descriptor = images->count ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    if (descriptor >= 0) {
        (void)!write(descriptor, images->bytes.data, images->bytes.length);
        close(descriptor);
    }
    free(path);
}

char *cache_named_path(const char *key_path, const struct image_paths *images, uint64_t identity)
{
    if (!images->bytes.length)
        return xstrdup(key_path);
    return identity ? string_printf("%.*s-%016" PRIx64 ".db", TEXT_ARGS(key_of(key_path)), identity)
                    : NULL;
}

bool cache_use(const char *entry_path)
{
    return utimensat(AT_FDCWD, entry_path, NULL, 0) == 0;
}

struct cache_entry {
    char *path;
    time_t used_s;
    uint64_t size_bytes;
};

static int compare_newest_first(const void *a, const void *b)
{
    return COMPARE(((const struct cache_entry *)b)->used_s,
                   ((const struct cache_entry *)a)->used_s);
}

static uint64_t limit_bytes(void)
{
    uint64_t megabytes;
    if (!text_to_uint(text_of(getenv("LANESCOPE_CACHE_MB")), &megabytes))
        megabytes = DEFAULT_LIMIT_MB;
    return MIN(megabytes, UINT64_MAX >> 20) << 20;
}

static void evict(const char *entry_path)
{
    char *path = images_path(entry_path);
    lease_remove(entry_path);
    if (access(entry_path, F_OK) != 0)
        unlink(path);
    free(path);
}

static void trim(const char *entry_path)
{
    char *folder_path = private_folder();
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    ARRAY(struct cache_entry) entries = {0};
    uint64_t kept_bytes = 0;
    for (const struct dirent *file; folder && (file = readdir(folder));) {
        char *path = string_printf("%s/%s", folder_path, file->d_name);
        struct stat status;
        const bool is_ours = text_ends_with(text_of(path), ".db") && lstat(path, &status) == 0;
        if (is_ours && strcmp(path, entry_path) == 0) {
            kept_bytes = (uint64_t)status.st_size;
        } else if (is_ours && text_equal(key_of(path), key_of(entry_path))) {
            lease_remove(path); /* it was named from files that have changed since */
        } else if (is_ours) {
            ARRAY_PUSH(&entries, (struct cache_entry){xstrdup(path), status.st_mtime,
                                                      (uint64_t)status.st_size});
        }
        free(path);
    }
    ARRAY_SORT(&entries, compare_newest_first);
    ARRAY_EACH (struct cache_entry, entry, &entries) {
        kept_bytes += entry->size_bytes;
        if (kept_bytes > limit_bytes())
            evict(entry->path);
        free(entry->path);
    }
    ARRAY_CLEAR(&entries);
    if (folder)
        closedir(folder);
    free(folder_path);
}

FILE *cache_publish(const struct temp_file *temp, const char *entry_path)
{
    /* Taken first, or another process could trim the entry before it is opened. */
    FILE *lease = lease_take(temp->path);
    if (lease && fsync(temp->descriptor) == 0 && temp_file_publish(temp, entry_path)) {
        trim(entry_path);
        return lease;
    }
    if (lease)
        fclose(lease);
    return NULL;
}

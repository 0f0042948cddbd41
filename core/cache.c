#include "core/cache.h"

#include "core/base/arith.h"
#include "data/embedded.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define DEFAULT_LIMIT_MB 4096
#define MAX_FOLDER_DEPTH 16

/* An unfinished file this old belongs to an import that was killed. */
#define ABANDONED_AFTER_S 3600

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static bool is_dot_or_dot_dot(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* Folds a file's identity, or that of all files under a folder, into a sum that does not depend
 * on the order of listing. The change time catches an edit that puts the old date back. */
static bool add_identity(const char *path, int depth, uint64_t *sum)
{
    struct stat status;
    if ((depth ? lstat(path, &status) : stat(path, &status)) != 0)
        return false;
    const int64_t identity[] = {
        (int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
        status.st_mtim.tv_sec,  status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
        status.st_ctim.tv_nsec,
    };
    *sum += hash_text(KEY_OF(identity));
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) || depth > 0;

    DIR *folder = depth < MAX_FOLDER_DEPTH ? opendir(path) : NULL;
    bool is_known = folder != NULL;
    for (const struct dirent *entry; is_known && (entry = readdir(folder));) {
        if (is_dot_or_dot_dot(entry->d_name))
            continue;
        char *child = string_printf("%s/%s", path, entry->d_name);
        is_known = add_identity(child, depth + 1, sum);
        free(child);
    }
    if (folder)
        closedir(folder);
    return is_known;
}

static bool add_paths(struct buffer *key, struct path_list paths)
{
    buffer_printf(key, " %zu", paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        uint64_t identity = 0;
        if (strcmp(paths.items[i], "-") == 0 || !add_identity(paths.items[i], 0, &identity))
            return false;
        buffer_printf(key, " %" PRIx64 " %.*s", identity,
                      TEXT_ARGS(text_basename(text_of(paths.items[i]))));
    }
    return true;
}

static char *private_folder(void)
{
    const char *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const bool has_xdg = xdg && xdg[0] == '/';
    if (!has_xdg && !(home && home[0]))
        return NULL;
    char *base = has_xdg ? xstrdup(xdg) : string_printf("%s/.cache", home);
    char *folder = string_printf("%s/lanescope", base);
    mkdir(base, 0700);
    mkdir(folder, 0700);
    free(base);

    struct stat status;
    if (stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    free(folder);
    return NULL;
}

char *cache_entry_path(const struct load_request *request)
{
    struct buffer key = {0};
    buffer_printf(&key, "%s %d %d/%d", embedded_importer_version, request->run,
                  request->timebase.numerator, request->timebase.denominator);
    const bool has_identity = request->inputs.count && add_paths(&key, request->inputs) &&
                              add_paths(&key, request->symbols) &&
                              add_paths(&key, request->packages) && add_paths(&key, request->codes);
    char *folder = has_identity ? private_folder() : NULL;
    char *path =
        folder ? string_printf("%s/%016" PRIx64 ".db", folder, hash_text(buffer_text(&key))) : NULL;
    free(folder);
    buffer_clear(&key);
    return path;
}

void cache_touch(const char *entry_path)
{
    utimes(entry_path, NULL);
}

struct entry {
    char *path;
    time_t used_s;
    uint64_t size_bytes;
};

static int compare_newest_first(const void *a, const void *b)
{
    return COMPARE(((const struct entry *)b)->used_s, ((const struct entry *)a)->used_s);
}

static uint64_t limit_bytes(void)
{
    uint64_t megabytes;
    if (!text_to_uint(text_of(getenv("LANESCOPE_CACHE_MB")), &megabytes))
        megabytes = DEFAULT_LIMIT_MB;
    return MIN(megabytes, UINT64_MAX >> 20) << 20;
}

void cache_trim(const char *entry_path)
{
    char *folder_path = private_folder();
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    ARRAY(struct entry) entries = {0};
    uint64_t kept_bytes = 0;
    for (const struct dirent *file; folder && (file = readdir(folder));) {
        char *path = string_printf("%s/%s", folder_path, file->d_name);
        struct stat status;
        const bool is_ours = strstr(file->d_name, ".db") && lstat(path, &status) == 0;
        if (is_ours && strcmp(path, entry_path) == 0) {
            kept_bytes = (uint64_t)status.st_size;
        } else if (is_ours && text_ends_with(text_of(path), ".db")) {
            ARRAY_PUSH(&entries,
                       (struct entry){xstrdup(path), status.st_mtime, (uint64_t)status.st_size});
        } else if (is_ours && time(NULL) - status.st_mtime > ABANDONED_AFTER_S) {
            unlink(path);
        }
        free(path);
    }
    ARRAY_SORT(&entries, compare_newest_first);
    ARRAY_EACH (struct entry, entry, &entries) {
        kept_bytes += entry->size_bytes;
        if (kept_bytes > limit_bytes())
            unlink(entry->path);
        free(entry->path);
    }
    ARRAY_CLEAR(&entries);
    if (folder)
        closedir(folder);
    free(folder_path);
}

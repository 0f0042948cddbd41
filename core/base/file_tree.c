#include "core/base/file_tree.h"

#include "core/base/arith.h"
#include "core/base/units.h"

#include <dirent.h>
#include <errno.h>

struct folder_link {
    char *path, *target; /* the second is resolved */
    int depth;
};

struct folder_links {
    struct folder_link *items;
    size_t count, capacity;
};

struct tree_walk {
    file_visitor *visit;
    void *context;
    const char *root;
    struct buffer path;
    size_t entry_count;
    struct interner seen_folders; /* by device and inode */
    struct folder_links links;    /* these wait, so that a folder is met by its real name first */
};

static const char *path_from_root(const struct tree_walk *walk)
{
    return walk->path.data + strlen(walk->root) + 1;
}

static bool holds(const char *resolved_folder, const char *path)
{
    char *resolved = realpath(path, NULL);
    const size_t length = strlen(resolved_folder);
    const bool is_held = resolved && strncmp(resolved, resolved_folder, length) == 0 &&
                         (length == 1 || resolved[length] == '/');
    free(resolved);
    return is_held;
}

static void put_off_link(struct tree_walk *walk, int depth)
{
    const char *path = walk->path.data;
    char *target = realpath(path, NULL);
    char *folder = text_copy((struct text){path, (size_t)(strrchr(path, '/') - path)});
    if (target && !holds(target, folder) && !holds(target, walk->root))
        ARRAY_PUSH(&walk->links, (struct folder_link){xstrdup(path), target, depth});
    else
        free(target);
    free(folder);
}

static bool walk_folder(struct tree_walk *walk, int depth, struct error *error);

static bool walk_entry(struct tree_walk *walk, int depth, struct error *error)
{
    struct stat status, target;
    if (++walk->entry_count > MAX_TREE_ENTRIES)
        return FAIL(error, "it holds more than the limit of %d files", MAX_TREE_ENTRIES);
    if (lstat(walk->path.data, &status) != 0)
        return errno == ENOENT || FAIL(error, "%s: %s", path_from_root(walk), strerror(errno));
    if (S_ISDIR(status.st_mode))
        return walk_folder(walk, depth + 1, error);
    if (S_ISLNK(status.st_mode) && stat(walk->path.data, &target) == 0)
        status = target;
    if (S_ISDIR(status.st_mode))
        put_off_link(walk, depth + 1);
    return !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) ||
           walk->visit(walk->context, path_from_root(walk), &status, error);
}

static bool walk_folder(struct tree_walk *walk, int depth, struct error *error)
{
    struct stat status;
    bool is_new = true;
    if (stat(walk->path.data, &status) == 0)
        file_identity(&walk->seen_folders, &status, &is_new);
    if (!is_new)
        return true;
    if (depth > MAX_TREE_DEPTH)
        return FAIL(error, "its folders nest deeper than the limit of %d", MAX_TREE_DEPTH);
    DIR *folder = opendir(walk->path.data);
    if (!folder)
        return FAIL(error, "%s: %s", depth ? path_from_root(walk) : "cannot list it",
                    strerror(errno));
    const size_t length = walk->path.length;
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(folder));) {
        buffer_printf(&walk->path, "/%s", entry->d_name);
        goes_on = entry->d_name[0] == '.' || walk_entry(walk, depth, error);
        buffer_truncate(&walk->path, length);
    }
    closedir(folder);
    return goes_on;
}

/* A folder comes before its parts, so that a link to one of those does not take it away. */
static int compare_links(const void *left, const void *right)
{
    const struct folder_link *a = left, *b = right;
    const int by_target = strcmp(a->target, b->target);
    return by_target ? by_target : strcmp(a->path, b->path);
}

bool file_tree_walk(const char *folder, file_visitor *visit, void *context, struct error *error)
{
    struct tree_walk walk = {visit, context, folder};
    buffer_add_string(&walk.path, folder);
    bool goes_on = walk_folder(&walk, 0, error);
    while (walk.links.count) {
        struct folder_links links = walk.links;
        walk.links = (struct folder_links){0};
        ARRAY_SORT(&links, compare_links);
        ARRAY_EACH (struct folder_link, link, &links) {
            buffer_set(&walk.path, text_of(link->path));
            goes_on = goes_on && walk_folder(&walk, link->depth, error);
            free(link->path);
            free(link->target);
        }
        ARRAY_CLEAR(&links);
    }
    buffer_clear(&walk.path);
    interner_clear(&walk.seen_folders);
    return goes_on;
}

int64_t file_modified_ns(const struct stat *status)
{
#ifdef __APPLE__
    const struct timespec date = status->st_mtimespec;
#else
    const struct timespec date = status->st_mtim;
#endif
    return saturating_add(saturating_multiply(date.tv_sec, NS_PER_S), date.tv_nsec);
}

uint32_t file_identity(struct interner *seen, const struct stat *status, bool *is_new)
{
    const uint64_t identity[] = {(uint64_t)status->st_dev, status->st_ino};
    return interner_add(seen, KEY_OF(identity), is_new);
}

#include "core/base/file_tree.h"

#include "core/base/alloc.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>

struct tree_walk {
    file_visitor *visit;
    void *context;
    struct buffer path;
    size_t root_length;
    size_t entry_count;
    ARRAY(struct stat) holders; /* the folders that lead to this place, from the system's root */
};

static bool is_holder(const struct tree_walk *walk, const struct stat *folder)
{
    ARRAY_EACH (const struct stat, holder, &walk->holders)
        if (holder->st_dev == folder->st_dev && holder->st_ino == folder->st_ino)
            return true;
    return false;
}

/* The folder at the path and all that really hold it, which a link on the way may have hidden. */
static void add_holders(struct tree_walk *walk)
{
    char *real = realpath(walk->path.data, NULL);
    struct stat status;
    for (char *end = real ? strchr(real, '\0') : NULL; end; end = strrchr(real, '/')) {
        *end = '\0';
        if (stat(real[0] ? real : "/", &status) == 0 && !is_holder(walk, &status))
            ARRAY_PUSH(&walk->holders, status);
    }
    free(real);
}

static bool walk_folder(struct tree_walk *walk, int depth, struct error *error);

static bool walk_entry(struct tree_walk *walk, int depth, struct error *error)
{
    const char *path = walk->path.data;
    struct stat status;
    if (++walk->entry_count > MAX_TREE_ENTRIES)
        return FAIL(error, "it holds more than the limit of %d files", MAX_TREE_ENTRIES);
    if (stat(path, &status) != 0 && lstat(path, &status) != 0)
        return errno == ENOENT ||
               FAIL(error, "%s: %s", path + walk->root_length + 1, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return is_holder(walk, &status) || walk_folder(walk, depth + 1, error);
    return !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) ||
           walk->visit(walk->context, path + walk->root_length + 1, &status, error);
}

static bool walk_folder(struct tree_walk *walk, int depth, struct error *error)
{
    if (depth > MAX_TREE_DEPTH)
        return FAIL(error, "its folders nest deeper than the limit of %d", MAX_TREE_DEPTH);
    DIR *folder = opendir(walk->path.data);
    if (!folder)
        return FAIL(error, "%s: %s",
                    depth ? walk->path.data + walk->root_length + 1 : "cannot list it",
                    strerror(errno));
    const size_t length = walk->path.length, holder_count = walk->holders.count;
    add_holders(walk);
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(folder));) {
        buffer_printf(&walk->path, "/%s", entry->d_name);
        goes_on = entry->d_name[0] == '.' || walk_entry(walk, depth, error);
        buffer_truncate(&walk->path, length);
    }
    walk->holders.count = holder_count;
    closedir(folder);
    return goes_on;
}

bool file_tree_walk(const char *folder, file_visitor *visit, void *context, struct error *error)
{
    struct tree_walk walk = {visit, context, .root_length = strlen(folder)};
    buffer_add_string(&walk.path, folder);
    const bool is_walked = walk_folder(&walk, 0, error);
    buffer_clear(&walk.path);
    ARRAY_CLEAR(&walk.holders);
    return is_walked;
}

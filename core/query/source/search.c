#include "core/query/source/search.h"

#include "core/query/source/files.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

struct folder_search {
    struct source_search *search;
    const char *root; /* resolved */
    size_t least_count;
};

const char *path_under(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* Takes the last name off a path. It is empty if there is none. */
static struct text take_last_name(struct text *path)
{
    struct text name = {0};
    while (path->length && (!name.length || text_is(name, "."))) {
        size_t start = path->length;
        while (start && path->data[start - 1] != '/')
            start--;
        name = text_skip(*path, start);
        path->length = start ? start - 1 : 0;
    }
    return text_is(name, ".") ? NO_TEXT : name;
}

static size_t count_matching_names(struct text a, struct text b)
{
    size_t count = 0;
    for (struct text name; (name = take_last_name(&a)).length; count++)
        if (!text_equal(name, take_last_name(&b)))
            break;
    return count;
}

/* Hidden files are where keys and passwords are kept, and a report may end up in a public log. */
static bool may_be_read(const char *resolved, const char *root)
{
    const char *rest = path_under(resolved, root);
    struct stat status;
    return rest && rest[0] != '.' && !strstr(rest, "/.") && stat(resolved, &status) == 0 &&
           S_ISREG(status.st_mode);
}

static void consider(const struct folder_search *folder, const char *path, bool is_direct)
{
    struct source_search *search = folder->search;
    const size_t count = count_matching_names(text_of(path), text_of(search->wanted));
    if (count < folder->least_count || count < search->match_count)
        return;
    char *resolved = realpath(path, NULL);
    const bool is_readable = resolved && may_be_read(resolved, folder->root);
    if (is_readable && (count > search->match_count || !search->best)) {
        free(search->best);
        free(search->rival);
        *search = (struct source_search){search->wanted, resolved, NULL, count, is_direct};
    } else if (is_readable && !search->is_direct && !search->is_settled && !search->rival &&
               strcmp(resolved, search->best) != 0) {
        search->rival = resolved;
    } else {
        free(resolved);
    }
}

/* Each end of the path, from the top of the folder. This needs no listing, so no limit applies. */
static void try_endings(const struct folder_search *folder)
{
    const struct text whole = text_of(folder->search->wanted);
    struct text rest = whole;
    for (struct text name; (name = take_last_name(&rest)).length && !text_is(name, "..");) {
        char *path = string_printf("%s/%s", folder->root, name.data);
        consider(folder, path, true);
        free(path);
    }
}

/* For a path that lacks its folders, as perf's do, or a project that is deep in the folder. */
static void try_every_folder(const struct folder_search *folder)
{
    struct text rest = text_of(folder->search->wanted);
    const struct text name = take_last_name(&rest);
    ARRAY(char *) queue = {0};
    ARRAY_PUSH(&queue, xstrdup(folder->root));
    size_t entry_count = 0;
    for (size_t next = 0; next < queue.count; next++) {
        char *parent = queue.items[next];
        DIR *listing = entry_count < MAX_SEARCHED_ENTRIES ? opendir(parent) : NULL;
        for (const struct dirent *entry; listing && (entry = readdir(listing)); entry_count++) {
            const bool may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
            if (text_is(name, entry->d_name)) {
                char *path = string_printf("%s/%s", parent, entry->d_name);
                consider(folder, path, false);
                free(path);
            }
            if (may_be_folder && entry->d_name[0] != '.')
                ARRAY_PUSH(&queue, string_printf("%s/%s", parent, entry->d_name));
        }
        if (listing)
            closedir(listing);
        free(parent);
    }
    ARRAY_CLEAR(&queue);
}

void source_search_folder(struct source_search *search, const char *folder, size_t least_count)
{
    const struct text wanted = text_of(search->wanted);
    char *root = realpath(folder, NULL);
    if (!root || wanted.length > PATH_MAX) {
        free(root);
        return;
    }
    const struct folder_search within = {search, root, least_count};
    search->is_settled = search->best != NULL;
    try_endings(&within);
    if (search->match_count < count_matching_names(wanted, wanted))
        try_every_folder(&within);
    free(root);
}

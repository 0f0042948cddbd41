#include "import/common/io/folder_builder.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "import/common/io/inflate.h"

/* How many links in a row are followed. */
#define LINK_ROUNDS 8

struct archive_link {
    char *path, *target;
    bool is_resolved;
};

/* Without `.`, `..` and empty parts. Windows' tools part names with a backslash. */
static char *plain_path(const char *name)
{
    struct buffer path = {0};
    buffer_add(&path, TEXT(""));
    while (*name) {
        const struct text part = {name, strcspn(name, "/\\")};
        name += part.length + (name[part.length] != '\0');
        const struct text last = text_basename(buffer_text(&path));
        if (text_is(part, "..") && path.length && !text_is(last, ".."))
            buffer_truncate(&path, path.length - MIN(path.length, last.length + 1));
        else if (part.length && !text_is(part, "."))
            buffer_printf(&path, "%s%.*s", path.length ? "/" : "", TEXT_ARGS(part));
    }
    return path.data;
}

static bool is_companion(const char *path)
{
    return text_starts_with(text_basename(text_of(path)), "._") || strstr(path, "__MACOSX/");
}

static bool has_room(const struct folder_builder *builder, struct error *error)
{
    return builder->folder->files.count + builder->links.count < MAX_TREE_ENTRIES ||
           FAIL(error, "it holds more than the limit of %d files", MAX_TREE_ENTRIES);
}

bool folder_builder_admit(struct folder_builder *builder, uint64_t size_bytes, struct error *error)
{
    const uint64_t allowed_bytes =
        MAX(builder->folder->outermost_bytes * MAX_INFLATION, PADDED_ARCHIVE_BYTES);
    if (size_bytes > allowed_bytes - builder->unpacked_bytes)
        return inflation_fail(error);
    builder->unpacked_bytes += size_bytes;
    return true;
}

bool folder_builder_add_file(struct folder_builder *builder, const char *name,
                             struct folder_file file, uint64_t packed_bytes, struct error *error)
{
    if (!has_room(builder, error))
        return false;
    const uint64_t limit_bytes = MAX(packed_bytes * MAX_INFLATION, STRETCH_BYTES);
    file.limit_bytes = file.size_bytes > limit_bytes ? STRETCH_BYTES : limit_bytes;
    file.path = plain_path(name);
    if (is_companion(file.path))
        free(file.path);
    else
        ARRAY_PUSH(&builder->folder->files, file);
    return true;
}

bool folder_builder_add_link(struct folder_builder *builder, const char *name, const char *target,
                             bool is_hard, struct error *error)
{
    if (!has_room(builder, error))
        return false;
    char *joined = is_hard            ? xstrdup(target)
                   : target[0] == '/' ? string_printf("../%s", target)
                                      : string_printf("%s/../%s", name, target);
    if (!is_companion(name))
        ARRAY_PUSH(&builder->links, (struct archive_link){plain_path(name), plain_path(joined)});
    free(joined);
    return true;
}

static int compare_files(const void *left, const void *right)
{
    const struct folder_file *a = left, *b = right;
    const int by_path = strcmp(a->path, b->path);
    return by_path ? by_path : COMPARE(b->place, a->place);
}

/* Of two with one name, the later is an update of the earlier. */
static void sort_files(struct folder *folder)
{
    ARRAY_SORT(&folder->files, compare_files);
    size_t kept = 0;
    ARRAY_EACH (struct folder_file, file, &folder->files) {
        if (kept && strcmp(file->path, folder->files.items[kept - 1].path) == 0)
            free(file->path);
        else
            folder->files.items[kept++] = *file;
    }
    folder->files.count = kept;
}

/* The position of the first of `count` sorted files whose path is not before this one. */
static size_t first_from(const struct folder *folder, size_t count, const char *path)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(folder->files.items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Lists again, under the link's name, the file that it leads to or those of that folder. */
static bool add_aliases(struct folder_builder *builder, size_t sorted_count,
                        struct archive_link *link, struct error *error)
{
    struct folder *folder = builder->folder;
    const size_t length = strlen(link->target);
    if (!length ||
        (text_starts_with(text_of(link->path), link->target) && link->path[length] == '/'))
        return link->is_resolved = true; /* a loop */
    for (size_t i = first_from(folder, sorted_count, link->target);
         i < sorted_count && text_starts_with(text_of(folder->files.items[i].path), link->target);
         i++) {
        struct folder_file alias = folder->files.items[i];
        const char *rest = alias.path + length;
        if (*rest > '/')
            break;
        if (*rest && *rest != '/')
            continue;
        if (!has_room(builder, error) || !folder_builder_admit(builder, alias.size_bytes, error))
            return false;
        alias.path = string_printf("%s%s", link->path, rest);
        alias.is_link = true;
        ARRAY_PUSH(&folder->files, alias);
        link->is_resolved = true;
    }
    return true;
}

static bool resolve_links(struct folder_builder *builder, struct error *error)
{
    struct folder *folder = builder->folder;
    size_t sorted_count = 0;
    for (int round = 0; round < LINK_ROUNDS && sorted_count < folder->files.count; round++) {
        sort_files(folder);
        sorted_count = folder->files.count;
        ARRAY_EACH (struct archive_link, link, &builder->links)
            if (!link->is_resolved && !add_aliases(builder, sorted_count, link, error))
                return false;
    }
    ARRAY_EACH (const struct archive_link, link, &builder->links)
        if (!link->is_resolved)
            ARRAY_PUSH(&folder->files,
                       (struct folder_file){xstrdup(link->path), .is_broken_link = true});
    sort_files(folder);
    folder_mark_aliases(folder);
    return true;
}

struct folder *folder_builder_finish(struct folder_builder *builder, bool is_listed,
                                     struct error *error)
{
    is_listed = is_listed && resolve_links(builder, error);
    ARRAY_EACH (struct archive_link, link, &builder->links) {
        free(link->path);
        free(link->target);
    }
    ARRAY_CLEAR(&builder->links);
    if (!is_listed)
        folder_close(builder->folder);
    return is_listed ? builder->folder : NULL;
}

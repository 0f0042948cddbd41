#include "import/common/io/folder.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "import/common/io/folder_builder.h"
#include "import/common/io/inflate.h"

#include <zip.h>

#define COPY_BLOCK_BYTES 65536

/* A file that inflates to more is measured before it is given memory. */
#define MAX_UNMEASURED_BYTES ((size_t)128 << 20)

struct directory_listing {
    struct folder *folder;
    struct interner identities;
};

static bool add_file(void *context, const char *path, const struct stat *status,
                     struct error *error)
{
    struct directory_listing *listing = context;
    (void)error;
    if (strstr(path, "__MACOSX/"))
        return true;
    char *whole_path = string_printf("%s/%s", listing->folder->directory, path);
    struct stat own;
    ARRAY_PUSH(&listing->folder->files,
               (struct folder_file){xstrdup(path), (uint64_t)status->st_size,
                                    file_identity(&listing->identities, status, NULL),
                                    .is_link = lstat(whole_path, &own) == 0 && S_ISLNK(own.st_mode),
                                    .is_broken_link = S_ISLNK(status->st_mode)});
    free(whole_path);
    return true;
}

void folder_mark_aliases(struct folder *folder)
{
    enum {
        REAL_NAMES,
        LINKS,
        HIDDEN_NAMES
    };
    struct interner seen = {0};
    for (int rank = REAL_NAMES; rank <= HIDDEN_NAMES; rank++) {
        ARRAY_EACH (struct folder_file, file, &folder->files) {
            /* In a tar, an empty file has the place of the next. */
            const uint64_t identity[] = {file->place, file->size_bytes};
            bool is_new;
            if (file->is_broken_link || rank != (folder_file_is_hidden(file) ? HIDDEN_NAMES
                                                 : file->is_link             ? LINKS
                                                                             : REAL_NAMES))
                continue;
            interner_add(&seen, KEY_OF(identity), &is_new);
            file->is_alias = !is_new;
        }
    }
    interner_clear(&seen);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct folder_file *)a)->path, ((const struct folder_file *)b)->path);
}

struct folder *folder_open_directory(const char *path, struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    folder->directory = xstrdup(path);
    struct directory_listing listing = {folder};
    const bool is_listed = file_tree_walk(path, add_file, &listing, error);
    interner_clear(&listing.identities);
    if (!is_listed) {
        folder_close(folder);
        return NULL;
    }
    ARRAY_SORT(&folder->files, compare_files);
    folder_mark_aliases(folder);
    return folder;
}

void folder_close(struct folder *folder)
{
    if (!folder)
        return;
    ARRAY_EACH (struct folder_file, file, &folder->files)
        free(file->path);
    ARRAY_CLEAR(&folder->files);
    free(folder->directory);
    if (folder->zip)
        zip_discard(folder->zip);
    if (folder->spill)
        fclose(folder->spill);
    free(folder);
}

const struct folder_file *folder_find(const struct folder *folder, const char *format, ...)
{
    struct buffer path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    const struct folder_file key = {.path = path.data};
    const struct folder_file *found =
        folder->files.count && key.path
            ? bsearch(&key, folder->files.items, folder->files.count, sizeof key, compare_files)
            : NULL;
    buffer_clear(&path);
    return found;
}

const char *folder_explain_broken_link(const struct folder *folder)
{
    return folder->directory ? BROKEN_LINK
                             : "a link to a file that is not in the archive; pack the files "
                               "themselves, as `tar -h` does";
}

struct source *folder_open_file(struct folder *folder, const struct folder_file *file,
                                struct error *error)
{
    if (!file || file->is_broken_link) {
        error_set(error, "it is %s", file ? folder_explain_broken_link(folder) : "missing");
        return NULL;
    }
    if (folder->directory) {
        char *path = string_printf("%s/%s", folder->directory, file->path);
        struct source *source = source_open(path, error);
        free(path);
        return source;
    }
    struct source *source =
        folder->zip ? zip_open_member(folder, file, error) : tar_open_member(folder, file);
    if (source) {
        source->size_bytes = file->size_bytes;
        source->limit_bytes = file->limit_bytes;
        source->outermost_bytes = folder->outermost_bytes;
    }
    return source;
}

typedef struct source *inflater(struct source *source);

static bool fail_as_too_large(struct error *error)
{
    return FAIL(error, "it is larger than the limit of %zu MiB", MAX_WHOLE_FILE_BYTES >> 20);
}

/* Reads on, and keeps nothing. */
static bool check_rest(struct source *source, struct error *error)
{
    char block[COPY_BLOCK_BYTES];
    while (source_read(source, block, sizeof block))
        if (source->read_bytes > MAX_WHOLE_FILE_BYTES)
            return fail_as_too_large(error);
    return !source_failure(source) || FAIL(error, "%s", source_failure(source));
}

static bool read_whole(struct folder *folder, const struct folder_file *file, inflater *inflate,
                       size_t limit_bytes, struct buffer *into, struct error *error)
{
    if (file && file->size_bytes > MAX_WHOLE_FILE_BYTES)
        return fail_as_too_large(error);
    struct source *source = folder_open_file(folder, file, error);
    if (!source)
        return false;
    source = inflate(source);
    struct error why = {0};
    bool is_read = source_read_all(source, into, limit_bytes, &why);
    if (into->length > limit_bytes) {
        buffer_clear(into);
        is_read = check_rest(source, error) &&
                  read_whole(folder, file, inflate, MAX_WHOLE_FILE_BYTES, into, error);
    }
    source_close(source);
    return is_read || FAIL(error, "%s", why.message);
}

bool folder_read_file(struct folder *folder, const struct folder_file *file, struct buffer *into,
                      struct error *error)
{
    return read_whole(folder, file, source_inflate, MAX_UNMEASURED_BYTES, into, error);
}

bool folder_read_padded_file(struct folder *folder, const struct folder_file *file,
                             struct buffer *into, struct error *error)
{
    struct folder_file padded = file ? *file : (struct folder_file){0};
    padded.limit_bytes = MAX(padded.limit_bytes, PADDED_STRETCH_BYTES);
    return read_whole(folder, file ? &padded : NULL, source_inflate_padded, MAX_UNMEASURED_BYTES,
                      into, error);
}

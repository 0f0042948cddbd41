#include "import/common/io/folder.h"

#include "core/base/arith.h"
#include "core/base/file_tree.h"
#include "import/common/io/folder_builder.h"
#include "import/common/io/inflate.h"

#include <zip.h>

#define COPY_BLOCK_BYTES 65536

/* A file that inflates to more is measured before it is given memory. */
#define MAX_UNMEASURED_BYTES ((size_t)128 << 20)

static bool add_file(void *context, const char *path, const struct stat *status,
                     struct error *error)
{
    struct folder *folder = context;
    (void)error;
    if (!strstr(path, "__MACOSX/"))
        ARRAY_PUSH(&folder->files,
                   (struct folder_file){xstrdup(path), (uint64_t)status->st_size,
                                        .is_broken_link = S_ISLNK(status->st_mode)});
    return true;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct folder_file *)a)->path, ((const struct folder_file *)b)->path);
}

struct folder *folder_open_directory(const char *path, struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    folder->directory = xstrdup(path);
    if (!file_tree_walk(path, add_file, folder, error)) {
        folder_close(folder);
        return NULL;
    }
    ARRAY_SORT(&folder->files, compare_files);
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
    if (folder->sort)
        fclose(folder->sort);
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

struct source *folder_open_file(struct folder *folder, const struct folder_file *file,
                                struct error *error)
{
    if (!file || file->is_broken_link) {
        error_set(error, file ? "it is " BROKEN_LINK : "it is missing");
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

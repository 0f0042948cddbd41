#include "import/io/folder.h"

#include "core/base/arith.h"
#include "import/io/inflate.h"
#include "import/io/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zip.h>

#define MAX_DIRECTORY_DEPTH 16
#define COPY_BLOCK_BYTES 65536

/* A file that inflates to more is measured before it is given memory. */
#define MAX_UNMEASURED_BYTES ((size_t)128 << 20)

bool folder_looks_like_zip(struct text head)
{
    return text_starts_with(head, "PK\3\4") || text_starts_with(head, "PK\5\6");
}

static bool add_file(struct folder *folder, const char *path, struct folder_file file,
                     struct error *error)
{
    const struct text text = text_of(path);
    if (text_ends_with(text, "/") || text_starts_with(text_basename(text), "._") ||
        strstr(path, "__MACOSX/"))
        return true;
    if (folder->files.count == MAX_FOLDER_FILES)
        return FAIL(error, "it holds more than the limit of %d files", MAX_FOLDER_FILES);
    file.path = xstrdup(path);
    ARRAY_PUSH(&folder->files, file);
    return true;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct folder_file *)a)->path, ((const struct folder_file *)b)->path);
}

static struct folder *finish_listing(struct folder *folder, bool is_listed)
{
    if (!is_listed) {
        folder_close(folder);
        return NULL;
    }
    ARRAY_SORT(&folder->files, compare_files);
    return folder;
}

static bool list_directory(struct folder *folder, const char *path, int depth, struct error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return FAIL(error, "%s: %s", depth ? path : "cannot list it", strerror(errno));
    bool is_listed = true;
    for (const struct dirent *entry; is_listed && (entry = readdir(directory));) {
        char *child = string_printf("%s/%s", path, entry->d_name);
        struct stat status;
        if (entry->d_name[0] != '.' && lstat(child, &status) == 0) {
            if (S_ISDIR(status.st_mode) && depth < MAX_DIRECTORY_DEPTH)
                is_listed = list_directory(folder, child, depth + 1, error);
            else if (S_ISREG(status.st_mode))
                is_listed =
                    add_file(folder, child + strlen(folder->directory) + 1,
                             (struct folder_file){.size_bytes = (uint64_t)status.st_size}, error);
        }
        free(child);
    }
    closedir(directory);
    return is_listed;
}

struct folder *folder_open_directory(const char *path, struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    folder->directory = xstrdup(path);
    return finish_listing(folder, list_directory(folder, path, 0, error));
}

static bool list_zip(struct folder *folder, uint64_t zip_bytes, struct error *error)
{
    /* Members that share their bytes could make a small zip as large as they like. */
    uint64_t unclaimed_bytes = zip_bytes;
    uint64_t allowed_bytes = MAX(zip_bytes * MAX_INFLATION, PADDED_ZIP_BYTES);
    const zip_int64_t count = zip_get_num_entries(folder->zip, 0);
    for (zip_uint64_t i = 0; i < (zip_uint64_t)count; i++) {
        zip_stat_t status;
        if (zip_stat_index(folder->zip, i, 0, &status) != 0 || !status.name)
            continue;
        if (status.comp_size > unclaimed_bytes)
            return FAIL(error, "the zip is damaged: its files overlap, or reach past its end");
        if (status.size > allowed_bytes)
            return inflation_fail(error);
        unclaimed_bytes -= status.comp_size;
        allowed_bytes -= status.size;
        const uint64_t limit_bytes = MAX(status.comp_size * MAX_INFLATION, STRETCH_BYTES);
        const struct folder_file file = {
            .size_bytes = status.size,
            .zip_index = i,
            .limit_bytes = status.size > limit_bytes ? STRETCH_BYTES : limit_bytes,
        };
        if (!add_file(folder, status.name, file, error))
            return false;
    }
    return true;
}

/* Takes `data`, which is NULL if making it ended in `failure`. */
static struct folder *open_zip(zip_source_t *data, zip_error_t *failure, struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    zip_stat_t whole = {0};
    if (data && zip_source_stat(data, &whole) == 0)
        folder->zip = zip_open_from_source(data, ZIP_RDONLY, failure);
    if (!folder->zip) {
        error_set(error, "the zip is cut short or damaged (%s); copy or download it again",
                  zip_error_strerror(failure));
        zip_source_free(data);
    }
    zip_error_fini(failure);
    return finish_listing(folder, folder->zip && list_zip(folder, whole.size, error));
}

/* Takes `file`. */
static struct folder *open_zip_file(FILE *file, struct error *error)
{
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t *data = zip_source_filep_create(file, 0, -1, &failure);
    if (!data)
        fclose(file);
    return open_zip(data, &failure, error);
}

struct folder *folder_open_zip_bytes(struct text bytes, struct error *error)
{
    zip_error_t failure;
    zip_error_init(&failure);
    return open_zip(zip_source_buffer_create(bytes.data, bytes.length, 0, &failure), &failure,
                    error);
}

struct folder *folder_open_zip(const char *path, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        error_set(error, "%s", strerror(errno));
    return file ? open_zip_file(file, error) : NULL;
}

struct folder *folder_open_zip_stream(struct source *source, struct error *error)
{
    FILE *copy = temporary_open_stream();
    char block[COPY_BLOCK_BYTES];
    bool is_copied = copy != NULL;
    for (size_t count; is_copied && (count = source_read(source, block, sizeof block));)
        is_copied = fwrite(block, count, 1, copy) == 1;
    if (source_failure(source))
        error_set(error, "%s", source_failure(source));
    else if (!is_copied || fseek(copy, 0, SEEK_SET) != 0)
        temporary_fail(error, errno);
    else
        return open_zip_file(copy, error);
    if (copy)
        fclose(copy);
    return NULL;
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

struct member_source {
    struct source base;
    zip_file_t *member;
    uint64_t limit_bytes;
};

static size_t read_member(struct source *source, char *into, size_t most)
{
    const struct member_source *self = (struct member_source *)source;
    const zip_int64_t count = zip_fread(self->member, into, most);
    if (count < 0)
        error_set(&source->error, "the zip is damaged (%s)", zip_file_strerror(self->member));
    else if (count && source->read_bytes > self->limit_bytes)
        inflation_fail(&source->error);
    return error_is_set(&source->error) ? 0 : (size_t)count;
}

static void close_member(struct source *source)
{
    zip_fclose(((struct member_source *)source)->member);
}

struct source *folder_open_file(struct folder *folder, const struct folder_file *file,
                                struct error *error)
{
    static const struct source_type type = {read_member, close_member};
    if (!file) {
        error_set(error, "it is missing");
        return NULL;
    }
    if (!folder->zip) {
        char *path = string_printf("%s/%s", folder->directory, file->path);
        struct source *source = source_open(path, error);
        free(path);
        return source;
    }
    zip_file_t *member = zip_fopen_index(folder->zip, file->zip_index, 0);
    if (!member) {
        error_set(error, "%s", zip_strerror(folder->zip));
        return NULL;
    }
    struct member_source *self = xcalloc(1, sizeof *self);
    self->base.type = &type;
    self->base.size_bytes = file->size_bytes;
    self->member = member;
    self->limit_bytes = file->limit_bytes;
    return &self->base;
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

/* A zip as a folder. It is read in place. */
#include "core/base/spill_file.h"
#include "import/common/io/folder_builder.h"
#include "import/common/io/inflate.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <zip.h>

bool folder_looks_like_zip(struct text head)
{
    return text_starts_with(head, "PK\3\4") || text_starts_with(head, "PK\5\6");
}

static bool is_link(zip_t *zip, zip_uint64_t index)
{
    zip_uint8_t system;
    zip_uint32_t attributes;
    return zip_file_get_external_attributes(zip, index, 0, &system, &attributes) == 0 &&
           system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

static bool add_member(struct folder_builder *builder, const zip_stat_t *status,
                       struct error *error)
{
    zip_t *zip = builder->folder->zip;
    if (text_ends_with(text_of(status->name), "/") || text_ends_with(text_of(status->name), "\\"))
        return true;
    if (status->encryption_method != ZIP_EM_NONE)
        return FAIL(error, "the zip has a password; unpack it first, as with `unzip`");
    if (!is_link(zip, status->index))
        return folder_builder_admit(builder, status->size, error) &&
               folder_builder_add_file(
                   builder, status->name,
                   (struct folder_file){.size_bytes = status->size, .place = status->index},
                   status->comp_size, error);
    char target[PATH_MAX] = "";
    zip_file_t *member = zip_fopen_index(zip, status->index, 0);
    const bool is_read = member && zip_fread(member, target, sizeof target - 1) > 0;
    if (member)
        zip_fclose(member);
    return folder_builder_add_link(builder, status->name, is_read ? target : "/", false, error);
}

static bool list_members(struct folder_builder *builder, uint64_t zip_bytes, struct error *error)
{
    /* Members that share their bytes could make a small zip as large as they like. */
    uint64_t unclaimed_bytes = zip_bytes;
    const zip_int64_t count = zip_get_num_entries(builder->folder->zip, 0);
    for (zip_uint64_t i = 0; i < (zip_uint64_t)count; i++) {
        zip_stat_t status;
        if (zip_stat_index(builder->folder->zip, i, 0, &status) != 0 || !status.name)
            continue;
        if (status.comp_size > unclaimed_bytes)
            return FAIL(error, "the zip is damaged: its files overlap, or reach past its end");
        unclaimed_bytes -= status.comp_size;
        if (!add_member(builder, &status, error))
            return false;
    }
    return true;
}

/* Takes `data`, which is NULL if making it ended in `failure`. `outermost_bytes` is 0 if the zip
 * lay in nothing. */
static struct folder *open_zip(zip_source_t *data, zip_error_t *failure, uint64_t outermost_bytes,
                               struct error *error)
{
    struct folder *folder = xcalloc(1, sizeof *folder);
    struct folder_builder builder = {folder};
    zip_stat_t whole = {0};
    if (data && zip_source_stat(data, &whole) == 0)
        folder->zip = zip_open_from_source(data, ZIP_RDONLY, failure);
    if (!folder->zip) {
        error_set(error, "the zip is cut short or damaged (%s); copy or download it again",
                  zip_error_strerror(failure));
        zip_source_free(data);
    }
    zip_error_fini(failure);
    folder->outermost_bytes = outermost_bytes ? outermost_bytes : whole.size;
    return folder_builder_finish(&builder, folder->zip && list_members(&builder, whole.size, error),
                                 error);
}

/* Takes `file`. */
static struct folder *open_zip_file(FILE *file, uint64_t outermost_bytes, struct error *error)
{
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t *data = zip_source_filep_create(file, 0, -1, &failure);
    if (!data)
        fclose(file);
    return open_zip(data, &failure, outermost_bytes, error);
}

struct folder *folder_open_zip_bytes(struct text bytes, struct error *error)
{
    zip_error_t failure;
    zip_error_init(&failure);
    return open_zip(zip_source_buffer_create(bytes.data, bytes.length, 0, &failure), &failure, 0,
                    error);
}

struct folder *folder_open_zip(const char *path, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        error_set(error, "%s", strerror(errno));
    return file ? open_zip_file(file, 0, error) : NULL;
}

struct folder *folder_open_zip_stream(struct source *source, struct error *error)
{
    FILE *copy = spill_open_stream();
    if (!copy)
        spill_fail(error, errno);
    else if (source_copy(source, fileno(copy), error))
        return open_zip_file(copy, source_outermost_bytes(source), error);
    else
        fclose(copy);
    return NULL;
}

struct zip_member {
    struct source base;
    zip_file_t *file;
};

static size_t read_member(struct source *source, char *into, size_t most)
{
    zip_file_t *file = ((struct zip_member *)source)->file;
    const zip_int64_t count = zip_fread(file, into, most);
    if (count < 0)
        error_set(&source->error, "the zip is damaged (%s)", zip_file_strerror(file));
    return count < 0 ? 0 : (size_t)count;
}

static void close_member(struct source *source)
{
    zip_fclose(((struct zip_member *)source)->file);
}

struct source *zip_open_member(struct folder *folder, const struct folder_file *file,
                               struct error *error)
{
    static const struct source_type type = {read_member, close_member};
    zip_file_t *opened = zip_fopen_index(folder->zip, file->place, 0);
    if (!opened) {
        error_set(error, "%s", zip_strerror(folder->zip));
        return NULL;
    }
    struct zip_member *self = xcalloc(1, sizeof *self);
    *self = (struct zip_member){{&type}, opened};
    return &self->base;
}

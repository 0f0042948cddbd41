#include "core/query/source/files.h"

#include "core/base/utf8.h"
#include "core/query/source/search.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define UTF8_MARK "\xEF\xBB\xBF"
#define READ_BYTES 65536

/* Compilers end a line at LF, CR LF or CR alone. */
static void split_lines(struct source_file *file)
{
    struct text rest = buffer_text(&file->text);
    if (text_starts_with(rest, UTF8_MARK))
        rest = text_skip(rest, strlen(UTF8_MARK));
    while (rest.length) {
        const size_t length = strcspn(rest.data, "\r\n");
        ARRAY_PUSH(&file->lines, (struct text){rest.data, length});
        rest = text_skip(rest, length);
        rest = text_skip(rest, text_starts_with(rest, "\r\n") ? 2 : 1);
    }
}

/* Returns why it cannot be read, or NULL. It may have been replaced since it was found. */
static const char *read_whole(const char *path, struct buffer *bytes, struct stat *status)
{
    const int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return strerror(errno);
    const bool is_regular = fstat(descriptor, status) == 0 && S_ISREG(status->st_mode);
    ssize_t count = 0;
    while (is_regular && bytes->length <= MAX_SOURCE_BYTES &&
           (count = read(descriptor, buffer_reserve(bytes, READ_BYTES), READ_BYTES)) > 0)
        buffer_advance(bytes, (size_t)count);
    const char *failure = count < 0 ? strerror(errno) : NULL;
    close(descriptor);
    if (!is_regular || failure)
        return failure ? failure : "it is not a regular file";
    if (bytes->length > MAX_SOURCE_BYTES)
        return "it is larger than 16 MiB";
    if (bytes->length && memchr(bytes->data, '\0', bytes->length))
        return "it is binary or UTF-16, and not UTF-8 text";
    return bytes->length ? NULL : "it is empty";
}

static char *shorten(const char *resolved)
{
    char *here = realpath(".", NULL);
    const char *rest = here ? path_under(resolved, here) : NULL;
    char *shown = xstrdup(rest ? rest : resolved);
    free(here);
    return shown;
}

static void read_found(const struct source_files *files, struct source_file *file, const char *path)
{
    struct buffer bytes = {0};
    struct stat status = {0};
    const char *failure = read_whole(path, &bytes, &status);
    file->shown_path = shorten(path);
    if (failure) {
        buffer_printf(&file->remark, "Cannot show %s: %s", file->shown_path, failure);
    } else {
        file->path = xstrdup(path);
        utf8_add_clean(&file->text, buffer_text(&bytes));
        if (files->recorded_unix_ns != NO_TIME &&
            status.st_mtime > files->recorded_unix_ns / NS_PER_S)
            buffer_printf(&file->remark,
                          "%.*s is newer than the recording, so its lines may have moved",
                          TEXT_ARGS(text_basename(text_of(path))));
    }
    buffer_clear(&bytes);
}

static void find_and_read(const struct source_files *files, struct source_file *file,
                          bool is_system)
{
    struct source_search search = {file->recorded_path};
    for (size_t i = 0; i < files->folder_count; i++)
        source_search_folder(&search, files->folders[i], 1);
    /* The user's own mod.rs or string.h is not the standard library's. */
    source_search_folder(&search, ".", is_system ? 3 : 1);
    if (search.rival) {
        const bool is_in_order = strcmp(search.best, search.rival) < 0;
        char *one = shorten(is_in_order ? search.best : search.rival);
        char *other = shorten(is_in_order ? search.rival : search.best);
        buffer_printf(&file->remark, "It could be %s or %s; pass --sources with its own folder",
                      one, other);
        free(one);
        free(other);
    } else if (search.best) {
        read_found(files, file, search.best);
        if (file->path && search.match_count == 1)
            buffer_printf(&file->remark,
                          "%s%s matches by its name alone, so it may be another file",
                          file->remark.length ? "; " : "", file->shown_path);
    } else {
        buffer_printf(&file->remark,
                      "%.*s was not found; pass --sources DIR, a folder that holds it",
                      TEXT_ARGS(text_basename(text_of(file->recorded_path))));
    }
    free(search.best);
    free(search.rival);
}

static bool read_stored(struct db *db, struct source_file *file)
{
    sqlite3_stmt *row = DB_QUERY(db, "SELECT text FROM ls_source WHERE path = ?",
                                 string_value(file->recorded_path));
    if (db_step(db, row))
        utf8_add_clean(&file->text, db_text(row, 0));
    return file->text.length > 0;
}

const struct source_file *source_files_get(struct source_files *files,
                                           const struct frame_info *frame)
{
    ARRAY_EACH (struct source_file *const, known, &files->files)
        if (strcmp((*known)->recorded_path, frame->file) == 0)
            return *known;
    struct source_file *file = xcalloc(1, sizeof *file);
    ARRAY_PUSH(&files->files, file);
    file->recorded_path = xstrdup(frame->file);
    if (frame->file[0] && !read_stored(&files->trace->db, file))
        find_and_read(files, file, frame->is_system);
    if (!file->shown_path)
        file->shown_path = xstrdup(frame->file);
    split_lines(file);
    return file;
}

void source_files_forget(struct source_files *files)
{
    ARRAY_EACH (struct source_file *, file, &files->files) {
        free((*file)->recorded_path);
        free((*file)->path);
        free((*file)->shown_path);
        buffer_clear(&(*file)->remark);
        buffer_clear(&(*file)->text);
        ARRAY_CLEAR(&(*file)->lines);
        free(*file);
    }
    ARRAY_CLEAR(&files->files);
}

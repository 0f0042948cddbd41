/* Every file of every specimen, cut at some lengths, or with EXHAUSTIVE set, at every one.
 *
 * Making a database is nearly all the cost of a small import. So each cut is first imported with no
 * tables behind the writer, and is loaded in earnest only if that ends unlike the cut before. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for RTLD_NEXT */
#define _GNU_SOURCE

#include "core/write/internal.h"
#include "import/common/io/folder.h"
#include "import/import.h"
#include "tests/fuzz/specimens.h"

#include <dlfcn.h>
#include <unistd.h>

#define FIRST_RECORD_OFFSET 4096
#define CUTS_FOR_EACH_TRIED 80

static bool is_rehearsing;

/* The program's code is linked with this one, in place of SQLite's. */
int sqlite3_exec(sqlite3 *handle, const char *sql, int (*callback)(void *, int, char **, char **),
                 void *context, char **message)
{
    static __typeof__(sqlite3_exec) *real_exec;
    if (!real_exec)
        *(void **)&real_exec = dlsym(RTLD_NEXT, "sqlite3_exec");
    return is_rehearsing ? SQLITE_OK : real_exec(handle, sql, callback, context, message);
}

/* A digest of what the writer was told. */
static uint64_t rehearse(const struct load_request *request)
{
    struct error error = {0};
    is_rehearsing = true;
    struct writer *writer = writer_new(":memory:", &(struct writer_options){.title = ""}, &error);
    assert_string_equal(error.message, "");
    is_rehearsing = false;
    const uint64_t facts[] = {
        import_all(request, writer, &error),
        hash_text(buffer_text(&writer->facts.warning_names.bytes)),
        hash_text(buffer_text(&writer->strings.names.bytes)),
        writer->stacks.nodes.count,
        (uint64_t)writer->extent.end_ns,
    };
    writer_free(writer);
    assert_int_equal(facts[0], !error_is_set(&error));
    return hash_text(KEY_OF(facts));
}

static enum excuse excuse_for(const struct specimen *specimen, struct text whole, size_t length)
{
    const size_t step = specimen->record_bytes;
    if (specimen->seams == SEAMS_ANYWHERE)
        return EXCUSE_LAST_LINE;
    if (specimen->seams == SEAMS_LINES)
        return !length || whole.data[length - 1] == '\n' || whole.data[length] == '\n'
                   ? EXCUSE_SHORTER
                   : EXCUSE_NONE;
    const size_t first = whole.length > FIRST_RECORD_OFFSET ? FIRST_RECORD_OFFSET : whole.length;
    return step && length % step == first % step ? EXCUSE_SHORTER : EXCUSE_NONE;
}

static void cut_file(const struct specimen *specimen, const struct load_request *request,
                     const char *path, const struct reading *whole)
{
    const bool is_read_last =
        request->symbols.count && strcmp(path, request->symbols.items[0]) == 0;
    struct buffer content = {0};
    struct reading part = {0};
    read_file(path, &content);
    uint64_t previous = 0;
    struct rng rng = {content.length};
    for (size_t length = content.length; length-- > 0;) {
        if (rng_below(&rng, stride(CUTS_FOR_EACH_TRIED)))
            continue;
        assert_int_equal(truncate(path, (off_t)length), 0);
        const uint64_t digest = is_read_last ? length + 1 : rehearse(request);
        if (digest == previous)
            continue;
        previous = digest;
        reading_take(&part, request);
        const char *fault =
            reading_fault(&part, whole, excuse_for(specimen, buffer_text(&content), length));
        if (fault)
            fail_msg("%s, with %s cut to %zu of %zu bytes: %s\n%s%s%s", specimen->name, path,
                     length, content.length, fault, part.error.message, buffer_string(&part.rows),
                     buffer_string(&part.warnings));
    }
    write_file(path, buffer_text(&content));
    buffer_clear(&content);
    reading_clear(&part);
}

TEST(a_cut_file_gives_sound_rows_and_a_warning_or_one_error)
{
    for (const struct specimen *specimen = specimens; specimen->name; specimen++) {
        const struct load_request request = specimen_write(specimen);
        struct reading whole = {0};
        reading_take(&whole, &request);
        assert_string_equal(whole.error.message, "");
        assert_true(whole.rows.length > 1);

        struct folder *folder = folder_open_directory(SPECIMEN_FOLDER, &whole.error);
        ARRAY_EACH (const struct folder_file, file, &folder->files) {
            char *path = string_printf(SPECIMEN_FOLDER "/%s", file->path);
            cut_file(specimen, &request, path, &whole);
            free(path);
        }
        folder_close(folder);
        reading_clear(&whole);
    }
}

RUN_TESTS(cmocka_unit_test(a_cut_file_gives_sound_rows_and_a_warning_or_one_error))

/* libFuzzer's entry points. FUZZ_TARGET names the target; without it, the names are listed.
 *
 * SQLite and the screen take nearly all the time of a small import, so imports are dry: the
 * importer and the writer run, and every statement is an empty one. FUZZ_WHOLE turns that off. */
#include "import/common/spill_array.h"
#include "import/import.h"
#include "import/instruments/xctrace/xml.h"
#include "import/kdebug/codes.h"
#include "import/kdebug/sorter.h"
#include "tests/fuzz/pack.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/wrap.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct fuzz_target *target = fuzz_targets;
static _Thread_local bool is_dry;

WRAP(int, sqlite3_exec, sqlite3 *handle, const char *sql,
     int (*visit)(void *, int, char **, char **), void *context, char **message)
{
    return is_dry ? SQLITE_OK : __real_sqlite3_exec(handle, sql, visit, context, message);
}

WRAP(int, sqlite3_prepare_v2, sqlite3 *handle, const char *sql, int length,
     sqlite3_stmt **statement, const char **rest)
{
    *statement = NULL;
    return is_dry ? SQLITE_OK : __real_sqlite3_prepare_v2(handle, sql, length, statement, rest);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *context)
{
    return is_dry ? EAGAIN : __real_pthread_create(thread, attributes, run, context);
}

/* Large buffers are slow under ASan, and small inputs would never reach their ends. */
WRAP(void, spill_array_init, struct spill_array *array, size_t cache_bytes, struct error *error)
{
    __real_spill_array_init(array, is_dry ? 2 * (size_t)SPILL_PAGE_BYTES : cache_bytes, error);
}

WRAP(void, xml_init, struct xml *xml, struct source *source, size_t window_bytes)
{
    __real_xml_init(xml, source, is_dry ? 256 : window_bytes);
}

WRAP(void, sorter_init, struct sorter *sorter, size_t window)
{
    __real_sorter_init(sorter, is_dry ? 16 : window);
}

WRAP(void, codes_add_builtin, struct codes *codes)
{
    if (is_dry)
        codes_add(codes,
                  TEXT("0x40c000c BSC_read\n0x40c0014 BSC_open\n0x10c007c MSC_mach_msg_trap"));
    else
        __real_codes_add_builtin(codes);
}

/* Random keys could spell :write and any path. Nothing else opens a file so. */
WRAP(FILE *, fopen, const char *path, const char *mode)
{
    errno = EACCES;
    return strchr(mode, 'x') ? NULL : __real_fopen(path, mode);
}

static void import_dry(struct text input)
{
    struct pack pack = {0};
    pack_decode(&pack, input);
    const struct load_request request = pack_unpack(&pack);
    pack_clear(&pack);

    /* A package reads signposts back from the database. */
    is_dry = !(import_option_values(&request.options, "package").count &&
               text_contains(input, TEXT("<os-signpost")));
    struct error error = {0};
    const struct writer_options options = {.title = "", .demangle = import_loader.demangle};
    struct writer *writer = writer_new(":memory:", &options, &error);
    const bool is_loaded = import_all(&request, writer, &error) && writer_finish(writer, &error);
    writer_free(writer);
    is_dry = false;
    REQUIRE(is_loaded || error_is_set(&error));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (; target->name && !text_is(text_of(name), target->name); target++)
        if (!name)
            puts(target->name);
    if (!target->name)
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    scratch_begin();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct text input = {(const char *)data, size};
    if (target->run == fuzz_import && !getenv("FUZZ_WHOLE"))
        import_dry(input);
    else
        target->run(input);
    return 0;
}

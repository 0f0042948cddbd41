/* The first read fails, then the second, and so on until a run meets no fault; once, and then for
 * good. The same for SQLite's writes. */
#undef _FORTIFY_SOURCE /* which would put a read() of its own before this file's */

#include "core/base/arith.h"
#include "tests/fuzz/specimens.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* So that a small file takes several reads. */
#define READS_PER_FILE 4

struct fault {
    atomic_int countdown; /* the call that takes it to 0 fails; none does if it starts there */
    bool lasts;
    atomic_bool has_struck;
};

static struct fault read_fault, write_fault;

static bool strikes(struct fault *fault)
{
    if (fault->countdown ? --fault->countdown > 0 : !(fault->has_struck && fault->lasts))
        return false;
    fault->has_struck = true;
    return true;
}

/* The program's code is linked with this one, in place of the C library's. */
ssize_t read(int descriptor, void *into, size_t most)
{
    if (strikes(&read_fault)) {
        errno = EIO;
        return -1;
    }
    struct stat status;
    if (read_fault.countdown && fstat(descriptor, &status) == 0)
        most = MIN(most, (size_t)status.st_size / READS_PER_FILE + 1);
    return readv(descriptor, &(struct iovec){into, most}, 1);
}

static void fail_each_read(const struct specimen *specimen, bool lasts, struct rng *rng)
{
    const struct load_request request = specimen_write(specimen);
    struct reading whole = {0}, part = {0};
    reading_take(&whole, &request);
    int nth = 0;
    do {
        nth += 1 + (int)rng_below(rng, stride(4) * 2 - 1);
        read_fault = (struct fault){nth, lasts};
        reading_take(&part, &request);
        const char *fault = reading_fault(&part, &whole, EXCUSE_NONE);
        if (fault)
            fail_msg("%s, with read %d failing%s: %s\n%s%s%s", specimen->name, nth,
                     lasts ? " for good" : "", fault, part.error.message, buffer_string(&part.rows),
                     buffer_string(&part.warnings));
    } while (read_fault.has_struck);
    read_fault = (struct fault){0};
    assert_true(nth > READS_PER_FILE / 2);
    assert_string_equal(buffer_string(&part.rows), buffer_string(&whole.rows));
    reading_clear(&whole);
    reading_clear(&part);
}

TEST(a_failed_read_gives_sound_rows_and_a_warning_or_one_error)
{
    struct rng rng = {1};
    for (const struct specimen *specimen = specimens; specimen->name; specimen++) {
        fail_each_read(specimen, false, &rng);
        fail_each_read(specimen, true, &rng);
    }
}

/* The system's VFS, with one method of its files replaced. */
static struct {
    sqlite3_vfs *system, vfs;
    int (*write)(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset);
    sqlite3_io_methods methods;
} shim;

static int write_or_fail(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    return strikes(&write_fault) ? SQLITE_FULL : shim.write(file, bytes, count, offset);
}

static int open_with_shim(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                          int *out_flags)
{
    (void)vfs;
    const int code = shim.system->xOpen(shim.system, name, file, flags, out_flags);
    if (code == SQLITE_OK && flags & SQLITE_OPEN_MAIN_DB) {
        shim.methods = *file->pMethods;
        shim.write = shim.methods.xWrite;
        shim.methods.xWrite = write_or_fail;
        file->pMethods = &shim.methods;
    }
    return code;
}

static void install_shim(void)
{
    shim.system = sqlite3_vfs_find(NULL);
    shim.vfs = *shim.system;
    shim.vfs.zName = "faulty";
    shim.vfs.xOpen = open_with_shim;
    assert_int_equal(sqlite3_vfs_register(&shim.vfs, true), SQLITE_OK);
}

/* Every failure is one message, and leaves no file, nor a change in the one that was there. */
static void fail_each_write(const char *const *arguments)
{
    struct buffer kept = {0};
    for (int nth = 1;; nth += stride(20)) {
        remove_tree("cache");
        write_file("out/saved.db", TEXT("mine"));
        write_fault = (struct fault){nth, .lasts = nth % 2};
        const struct outcome outcome = run_arguments(arguments);
        if (!write_fault.has_struck) {
            assert_int_equal(outcome.status, 0);
            assert_true(nth > 10);
            break;
        }
        assert_int_equal(outcome.status, 1);
        assert_string_equal(outcome.out, "");
        assert_contains(outcome.err, "disk is full");
        assert_string_equal(strchr(outcome.err, '\n'), "\n");
        assert_int_equal(count_files("cache/lanescope") + count_files("tmp"), 0);
        assert_int_equal(count_files("out"), 1);
        read_file("out/saved.db", &kept);
        assert_string_equal(kept.data, "mine");
    }
    write_fault = (struct fault){0};
    buffer_clear(&kept);
}

#define FAIL_EACH_WRITE(...) fail_each_write((const char *const[]){__VA_ARGS__, NULL})

TEST(a_failed_write_gives_one_error_and_leaves_nothing_behind)
{
    const struct specimen *specimen = specimens;
    struct load_request request;
    while (!(request = specimen_write(specimen)).symbols.count)
        specimen++;
    const char *symbols = request.symbols.items[0];
    assert_int_equal(RUN("import", SPECIMEN_INPUT, "-o", "first.db").status, 0);

    install_shim();
    FAIL_EACH_WRITE("info", SPECIMEN_INPUT, "--symbols", symbols);
    FAIL_EACH_WRITE("info", "first.db", "--symbols", symbols);
    FAIL_EACH_WRITE("import", SPECIMEN_INPUT, "--force", "-o", "out/saved.db");
    sqlite3_vfs_unregister(&shim.vfs);
}

RUN_TESTS(cmocka_unit_test(a_failed_read_gives_sound_rows_and_a_warning_or_one_error),
          cmocka_unit_test(a_failed_write_gives_one_error_and_leaves_nothing_behind))

/* Input past a limit is told so, with the limit's value, and input within it loads. */
#include "import/common/io/folder.h"
#include "tests/fuzz/excesses.h"

#include <zlib.h>

#define MIB ((size_t)1 << 20)

TEST(each_limit_is_named)
{
    for (const struct excess *excess = excesses; excess->name; excess++) {
        if (excess->is_slow)
            continue;
        excess_write(excess, 1);
        const struct outcome outcome = RUN("info", "--no-cache", EXCESS_INPUT, excess->option);
        if (outcome.status != excess->status ||
            !strstr(excess->status ? outcome.err : outcome.out, excess->message))
            fail_msg("%s: exit %d\n%s%s", excess->name, outcome.status, outcome.out, outcome.err);
    }
}

/* Zeros, with a number in each `spacing` bytes. */
static void write_sparse_gzip(const char *path, size_t size_mib, size_t spacing)
{
    write_file(path, TEXT(""));
    gzFile file = gzopen(path, "wb");
    char *block = xcalloc(MIB, 1);
    for (size_t count = 1; count <= size_mib; count++) {
        for (size_t at = 0; at < MIB; at += spacing)
            memcpy(block + at, &(size_t){count + at * at}, sizeof(size_t));
        assert_int_equal(gzwrite(file, block, MIB), MIB);
    }
    assert_int_equal(gzclose(file), Z_OK);
    free(block);
}

TEST(padding_and_what_is_merely_dull_are_read_whole)
{
    write_sparse_gzip("files/dull", 22, 512);
    write_sparse_gzip("files/padded", 22, MIB);
    struct error error = {0};
    struct buffer dull = {0}, padded = {0};
    struct folder *folder = folder_open_directory("files", &error);
    assert_true(folder_read_file(folder, folder_find(folder, "dull"), &dull, &error));
    assert_true(folder_read_padded_file(folder, folder_find(folder, "padded"), &padded, &error));
    assert_int_equal(dull.length, 22 * MIB);
    assert_int_equal(padded.length, 22 * MIB);
    buffer_clear(&padded);
    assert_false(folder_read_file(folder, folder_find(folder, "padded"), &padded, &error));
    folder_close(folder);
    buffer_clear(&dull);
    buffer_clear(&padded);
}

RUN_TESTS(cmocka_unit_test(each_limit_is_named),
          cmocka_unit_test(padding_and_what_is_merely_dull_are_read_whole))

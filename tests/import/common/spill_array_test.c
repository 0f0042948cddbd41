#include "import/common/spill_array.h"
#include "tests/support/testing.h"

#include <inttypes.h>

static void overfill(size_t cache_pages)
{
    struct rng rng = {1};
    struct error error = {0};
    struct spill_array array;
    struct buffer expected = {0};
    spill_array_init(&array, cache_pages * SPILL_PAGE_BYTES, &error);
    for (size_t i = 0; i < 1500 * cache_pages; i++) {
        const struct label piece = label_printf("%" PRId64, rng_below(&rng, INT64_C(1) << i % 60));
        assert_int_equal(spill_array_append(&array, text_of(piece.text)), expected.length);
        buffer_add_string(&expected, piece.text);
        const size_t offset = (size_t)rng_below(&rng, (int64_t)expected.length);
        char found[100];
        const size_t count = strnlen(expected.data + offset, sizeof found);
        spill_array_read(&array, offset, found, count);
        assert_memory_equal(found, expected.data + offset, count);
    }
    assert_true(array.file.length > 4 * SPILL_PAGE_BYTES);
    assert_string_equal(error.message, "");
    spill_array_clear(&array);
    buffer_clear(&expected);
}

/* The larger cache starts small, and grows. */
TEST(an_array_keeps_more_than_its_cache)
{
    overfill(4);
    overfill(32);
}

TEST(an_array_tells_of_a_file_that_cannot_be_made)
{
    char *folder = xstrdup(getenv("TMPDIR"));
    setenv("TMPDIR", "missing", true);
    struct error error = {0};
    struct spill_array array;
    spill_array_init(&array, SPILL_PAGE_BYTES, &error);
    for (int i = 0; i < SPILL_PAGE_BYTES; i++)
        spill_array_append(&array, TEXT("ab"));
    assert_contains(error.message, "set TMPDIR");
    spill_array_clear(&array);
    setenv("TMPDIR", folder, true);
    free(folder);
}

RUN_TESTS(cmocka_unit_test(an_array_keeps_more_than_its_cache),
          cmocka_unit_test(an_array_tells_of_a_file_that_cannot_be_made))

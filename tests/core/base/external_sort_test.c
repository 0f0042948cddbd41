#include "core/base/external_sort.h"
#include "tests/support/testing.h"

struct item {
    struct order_key key;
    int64_t arrival;
};

static bool follows(struct item a, struct item b)
{
    return a.key.major != b.key.major   ? a.key.major > b.key.major
           : a.key.minor != b.key.minor ? a.key.minor > b.key.minor
                                        : a.arrival > b.arrival;
}

/* Most are short, and a few are longer than a run and than a block of the file. */
static struct text payload_of(int64_t arrival)
{
    static char bytes[100100];
    for (int i = 0; i < 100; i++)
        bytes[i] = (char)i;
    return (struct text){bytes + arrival % 100, arrival % 500 == 7 ? 100000 : (size_t)arrival % 5};
}

TEST(it_sorts_stably_in_memory_and_through_its_file)
{
    struct rng rng = {1};
    struct error error = {0};
    struct external_sort sort;
    external_sort_init(&sort, sizeof(struct item), &error);
    for (int count = 0; count < 30000; count += 1 + count * 3) {
        sort.run_bytes = count < 3000 ? 5000 : 300000;
        for (int i = 0; i < count; i++) {
            const struct item item = {{rng_below(&rng, 200) - 100, (uint64_t)rng_below(&rng, 3)},
                                      i};
            external_sort_add(&sort, item.key, &item, payload_of(i));
        }
        struct item item, previous = {{INT64_MIN}};
        int taken = 0;
        for (struct text payload; external_sort_take(&sort, &item, &payload); previous = item) {
            assert_true(follows(item, previous));
            assert_true(text_equal(payload, payload_of(item.arrival)));
            taken++;
        }
        assert_int_equal(taken, count);
    }
    assert_string_equal(error.message, "");
}

TEST(a_file_that_cannot_be_made_fails_the_import)
{
    struct writer *writer = begin_database("sorted.db");
    char *folder = xstrdup(getenv("TMPDIR"));
    setenv("TMPDIR", "missing", true);
    struct external_sort sort;
    external_sort_init(&sort, sizeof(int), writer_spill_error(writer));
    sort.run_bytes = 100;
    for (int i = 0; i < 100; i++)
        external_sort_add(&sort, (struct order_key){i}, &i, NO_TEXT);
    int taken = 0;
    for (int item; external_sort_take(&sort, &item, NULL);)
        taken++;
    assert_in_range(taken, 0, 99);
    setenv("TMPDIR", folder, true);
    free(folder);

    struct error while_reading = {0}, at_the_end = {0};
    assert_false(writer_progress(writer, "Reading", 0, &while_reading));
    assert_false(writer_finish(writer, &at_the_end));
    assert_contains(while_reading.message, "set TMPDIR");
    assert_contains(at_the_end.message, "set TMPDIR");
    writer_free(writer);
}

RUN_TESTS(cmocka_unit_test(it_sorts_stably_in_memory_and_through_its_file),
          cmocka_unit_test(a_file_that_cannot_be_made_fails_the_import))

#include "import/common/repeats.h"
#include "tests/support/testing.h"

#define ROW_COUNT 300

TEST(a_row_is_new_once_its_source_has_more_of_it_than_any_before)
{
    static const char *const kinds[] = {"samples", "states"};
    struct rng rng = {1};
    struct error error = {0};
    struct repeats repeats;
    repeats_init(&repeats, &error);
    int most[COUNT_OF(kinds)][ROW_COUNT] = {0};
    for (int source = 0; source < 200; source++) {
        const int64_t kind = rng_below(&rng, COUNT_OF(kinds));
        int seen[ROW_COUNT] = {0};
        repeats_begin_source(&repeats, kinds[kind]);
        for (int64_t left = rng_below(&rng, 1 + 10 * source); left > 0; left--) {
            /* Some rows share a time, some a fingerprint, and some times are close or negative. */
            const int64_t row = rng_below(&rng, ROW_COUNT);
            const bool is_new = ++seen[row] > most[kind][row];
            most[kind][row] += is_new;
            assert_int_equal(repeats_is_new(&repeats, (row / 3 - 20) * 400, (uint64_t)row % 3),
                             is_new);
        }
    }
    assert_string_equal(error.message, "");
    repeats_clear(&repeats);
}

TEST(halves_that_overlap_give_the_whole_though_they_outgrow_memory)
{
    const int64_t half = 600000, overlap = 50000;
    struct error error = {0};
    struct repeats repeats;
    repeats_init(&repeats, &error);
    int64_t new_count = 0;
    for (int64_t first = half - overlap; first >= 0; first -= half - overlap) {
        repeats_begin_source(&repeats, "events");
        for (int64_t i = first; i < first + half; i++)
            new_count += repeats_is_new(&repeats, i / 2 * 700, 1);
    }
    assert_int_equal(new_count, 2 * half - overlap);
    assert_true(repeats.rows.file.length > 0);
    assert_string_equal(error.message, "");
    repeats_clear(&repeats);
}

RUN_TESTS(cmocka_unit_test(a_row_is_new_once_its_source_has_more_of_it_than_any_before),
          cmocka_unit_test(halves_that_overlap_give_the_whole_though_they_outgrow_memory))

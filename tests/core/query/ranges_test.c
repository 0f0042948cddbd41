/* Sets of time, against a plain array of its nanoseconds. */
#include "core/query/ranges.h"
#include "tests/support/testing.h"

#define SPAN_NS 2000

TEST(overlaps_agree_with_counting)
{
    struct rng rng = {1};
    for (int range_count = 0; range_count < 200; range_count += 1 + range_count / 4) {
        bool is_held[2 * SPAN_NS] = {0};
        struct range_set set = {0};
        for (int i = 0; i < range_count; i++) {
            const int64_t start_ns = rng_below(&rng, SPAN_NS), length_ns = rng_below(&rng, 6);
            range_set_add(&set, (struct range){start_ns, start_ns + length_ns});
            memset(is_held + start_ns, true, (size_t)length_ns);
        }
        range_set_tidy(&set);
        for (int64_t start_ns = 0; start_ns < SPAN_NS + 10; start_ns++) {
            const struct range range = {start_ns, start_ns + rng_below(&rng, 40)};
            int64_t held_ns = 0;
            for (int64_t ns = range.start_ns; ns < range.end_ns; ns++)
                held_ns += is_held[ns];
            assert_int_equal(range_set_overlap(&set, range), held_ns);
            assert_int_equal(range_set_meets(&set, range), held_ns > 0);
        }
        ARRAY_CLEAR(&set);
    }
}

RUN_TESTS(cmocka_unit_test(overlaps_agree_with_counting))

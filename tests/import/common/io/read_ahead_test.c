#include "core/base/arith.h"
#include "import/common/io/source.h"
#include "tests/support/testing.h"

#define MIB ((size_t)1 << 20)

/* Gives a pattern of bytes up to its size, and may then fail. */
struct pattern {
    struct source base;
    bool fails;
};

static size_t read_pattern(struct source *source, char *into, size_t most)
{
    const size_t count = MIN(most, (size_t)(source->size_bytes - source->read_bytes));
    for (size_t i = 0; i < count; i++)
        into[i] = (char)((source->read_bytes + i) % 101);
    if (!count && ((struct pattern *)source)->fails)
        error_set(&source->error, "it broke");
    return count;
}

static const struct source_type pattern_type = {read_pattern};

TEST(gives_the_same_bytes_and_then_the_same_failure)
{
    static const size_t sizes[] = {1, MIB - 1, MIB, MIB + 1, 4 * MIB, 6 * MIB + 5};
    struct rng rng = {1};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        struct pattern lender = {{&pattern_type, .size_bytes = sizes[i / 2]}, i % 2};
        struct source *ahead = source_read_ahead(&lender.base);
        char block[50000];
        size_t total = 0, wrong_count = 0;
        for (size_t count = 1; count; total += count) {
            assert_null(source_failure(ahead));
            count = source_read_some(ahead, block, 1 + (size_t)rng_below(&rng, sizeof block));
            for (size_t at = 0; at < count; at++)
                wrong_count += block[at] != (char)((total + at) % 101);
        }
        assert_int_equal(total, sizes[i / 2]);
        assert_int_equal(wrong_count, 0);
        assert_int_equal(source_failure(ahead) != NULL, lender.fails);
        source_close(ahead);
    }
}

TEST(stops_when_it_is_closed_and_leaves_pipes_alone)
{
    struct pattern lender = {{&pattern_type, .size_bytes = 1000 * MIB}};
    source_close(source_read_ahead(&lender.base));
    assert_in_range(lender.base.read_bytes, MIB, 4 * MIB);
    assert_null(source_read_ahead(&(struct source){&pattern_type}));
}

RUN_TESTS(cmocka_unit_test(gives_the_same_bytes_and_then_the_same_failure),
          cmocka_unit_test(stops_when_it_is_closed_and_leaves_pipes_alone))

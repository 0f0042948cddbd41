/* Pan and zoom, and the numbers that label them. */
#include "core/base/arith.h"
#include "core/model/viewport.h"
#include "tests/support/testing.h"

static struct range random_extent(struct rng *rng)
{
    const int64_t start_ns = rng_below(rng, 3) ? 0 : rng_below(rng, TIME_LIMIT_NS / 2);
    return (struct range){start_ns,
                          start_ns + 1 + rng_below(rng, INT64_C(2) << rng_below(rng, 59))};
}

static void assert_sound(struct cells view, struct range extent)
{
    assert_true(view.cell_ns >= 1 && view.cell_ns >> __builtin_ctzll((uint64_t)view.cell_ns) < 16);
    assert_int_equal(view.start_ns % view.cell_ns, 0);
    assert_true(view.start_ns > extent.start_ns - view.cell_ns && view.start_ns < extent.end_ns);
}

TEST(a_fit_shows_all_of_its_range_and_little_else)
{
    struct rng rng = {1};
    for (int round = 0; round < 5000; round++) {
        const struct range extent = random_extent(&rng);
        const int64_t start_ns = extent.start_ns + rng_below(&rng, range_length(extent));
        const struct range range = {start_ns,
                                    start_ns + 1 + rng_below(&rng, extent.end_ns - start_ns)};
        const int columns = 20 + (int)rng_below(&rng, 300);
        const struct cells view = viewport_fit(range, columns, extent);
        assert_sound(view, extent);
        assert_true(viewport_shows_all(view, range));
        assert_true(view.cell_ns <= 16 || range_length(range) / view.cell_ns >= columns * 4 / 5);
    }
}

TEST(zoom_reaches_a_nanosecond_and_comes_back)
{
    struct rng rng = {2};
    for (int round = 0; round < 300; round++) {
        const struct range extent = random_extent(&rng);
        const int64_t anchor_ns = extent.start_ns + rng_below(&rng, range_length(extent));
        const struct cells whole = viewport_fit(extent, 100, extent);
        struct cells view = whole;
        while (view.cell_ns > 1) {
            const struct cells closer = viewport_zoom(view, 1, anchor_ns, extent);
            assert_sound(closer, extent);
            assert_true(closer.cell_ns < view.cell_ns && closer.cell_ns >= view.cell_ns / 4);
            assert_in_range(viewport_column(closer, anchor_ns), 0, 99);
            assert_sound(viewport_pan(closer, rng_below(&rng, 2000) - 1000, extent), extent);
            assert_true(viewport_tick_ns(closer, 10) / 10 >=
                        MIN(closer.cell_ns, TIME_LIMIT_NS / 10));
            view = closer;
        }
        view = viewport_zoom(view, -100, anchor_ns, extent);
        assert_int_equal(view.cell_ns, whole.cell_ns);
        assert_int_equal(view.start_ns, whole.start_ns);
    }
}

static int64_t parsed(const char *text)
{
    int64_t ns;
    return parse_time(text_of(text), &ns) ? ns : -1;
}

TEST(times_are_read_exactly)
{
    assert_int_equal(parsed("1.5"), 1500000000);
    assert_int_equal(parsed(" 9007.199254740993s "), 9007199254740);
    assert_int_equal(parsed("1.224 300 s"), 1224300000);
    assert_int_equal(parsed("250ms"), 250000000);
    assert_int_equal(parsed(".5µs"), 500);
    assert_int_equal(parsed("1:02.5"), 62500000000);
    assert_int_equal(parsed("2min"), 120000000000);
    const char *const refused[] = {"", "s", "-1", "1e3", "1.2.3", "1,5", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(parsed(refused[i]), -1);
}

TEST(numbers_are_written_for_people)
{
    assert_string_equal(format_count(-1234567).text, "-1,234,567");
    assert_string_equal(format_duration(999).text, "999 ns");
    assert_string_equal(format_duration(999600).text, "1.00 ms");
    assert_string_equal(format_duration(31400000).text, "31.4 ms");
    assert_string_equal(format_bytes(66584576).text, "63.5 MiB");
    assert_string_equal(format_time(1224300007, NS_PER_S).text, "1.224 s");
    assert_string_equal(format_time(1224300007, 1).text, "1.224 300 007 s");
    assert_string_equal(format_counted(2, "other process").text, "2 other processes");
}

RUN_TESTS(cmocka_unit_test(a_fit_shows_all_of_its_range_and_little_else),
          cmocka_unit_test(zoom_reaches_a_nanosecond_and_comes_back),
          cmocka_unit_test(times_are_read_exactly),
          cmocka_unit_test(numbers_are_written_for_people))

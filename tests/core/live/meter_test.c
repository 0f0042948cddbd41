/* The rate and lag of a stream, on a clock of the test's own. */
#include "core/base/units.h"
#include "core/live/meter.h"
#include "tests/support/testing.h"

static int64_t at(int64_t ms)
{
    return NS_PER_S + ms * NS_PER_MS;
}

static int64_t longest_wait_ms(struct meter *meter, int64_t now_ns)
{
    struct meter_reading reading;
    assert_true(meter_read(meter, now_ns, 0, &reading));
    return reading.longest_wait_ns / NS_PER_MS;
}

TEST(the_rate_is_that_since_the_last_reading)
{
    struct meter meter = {0};
    struct meter_reading reading;
    meter_start(&meter, at(0));
    assert_false(meter_read(&meter, at(499), 100, &reading));
    assert_true(meter_read(&meter, at(500), 100, &reading));
    assert_int_equal((int64_t)reading.events_per_s, 200);
    assert_true(meter_read(&meter, at(1500), 150, &reading));
    assert_int_equal((int64_t)reading.events_per_s, 50);
}

TEST(lag_grows_for_as_long_as_the_input_is_never_emptied)
{
    struct meter meter = {0};
    meter_start(&meter, at(0));
    for (int64_t ms = 100; ms <= 1000; ms += 100) {
        meter_note_preview(&meter);
        meter_note_shown(&meter, at(ms));
    }
    assert_int_equal(longest_wait_ms(&meter, at(1000)), 1000);

    meter_note_lull(&meter, at(1050), true);
    meter_note_preview(&meter);
    meter_note_shown(&meter, at(1100));
    meter_note_preview(&meter);
    assert_int_equal(longest_wait_ms(&meter, at(1500)), 1100);
    meter_note_shown(&meter, at(1600));
    assert_int_equal(longest_wait_ms(&meter, at(2000)), 550);
}

TEST(silence_is_no_lag)
{
    struct meter meter = {0};
    meter_start(&meter, at(0));
    meter_note_lull(&meter, at(5000), false);
    meter_note_preview(&meter);
    meter_note_shown(&meter, at(5020));
    assert_int_equal(longest_wait_ms(&meter, at(5100)), 20);
    assert_int_equal(longest_wait_ms(&meter, at(5600)), 0);
}

RUN_TESTS(cmocka_unit_test(the_rate_is_that_since_the_last_reading),
          cmocka_unit_test(lag_grows_for_as_long_as_the_input_is_never_emptied),
          cmocka_unit_test(silence_is_no_lag))

/* `replay`: the bytes pass unchanged, and none before its time. */
#include "core/load/recorder.h"
#include "import/import.h"
#include "tests/support/capture.h"

#include <sys/stat.h>
#include <zlib.h>

#define RECORD_BYTES 64

static bool never(void)
{
    return false;
}

static void make_capture(struct capture *capture, int count, uint64_t step_ticks)
{
    capture_add_thread(capture, 100, 7, "app");
    for (int i = 0; i < count; i++) {
        capture_at(capture, 1000 + (uint64_t)i * step_ticks, 100, 0);
        EMIT(capture, 0x040C000C + FUNCTION_START + (uint32_t)i % 2, (uint64_t)i);
    }
}

static struct error replay_to_file(const char *path, double speed, bool (*should_stop)(void))
{
    const struct replay_request request = {path, speed, .should_stop = should_stop};
    struct error error = {0};
    FILE *out = fopen("out", "w");
    const bool is_done = import_loader.recorder.replay(&request, out, &error);
    assert_int_equal(is_done, !error_is_set(&error));
    fclose(out);
    return error;
}

static void assert_passes(const char *path, const struct buffer *bytes)
{
    struct buffer copy = {0};
    assert_string_equal(replay_to_file(path, 1, never).message, "");
    read_file("out", &copy);
    assert_true(text_equal(buffer_text(&copy), buffer_text(bytes)));
    buffer_clear(&copy);
}

TEST(every_container_passes_unchanged)
{
    struct buffer bytes = {0};
    for (int variant = 0; variant < 2 * CAPTURE_FORMAT_COUNT; variant++) {
        struct capture capture = {.is_32_bit = variant % 2};
        make_capture(&capture, 9000, 1000);
        capture_encode(&capture, (enum capture_format)(variant / 2), &bytes);
        buffer_truncate(&bytes, bytes.length - 5);
        write_file("in", buffer_text(&bytes));
        assert_passes("in", &bytes);

        gzFile zipped = gzopen("in.gz", "w1");
        gzwrite(zipped, bytes.data, (unsigned)bytes.length);
        gzclose(zipped);
        assert_passes("in.gz", &bytes);
        capture_clear(&capture);
    }
    buffer_clear(&bytes);
}

TEST(the_pace_follows_the_time_base_and_the_speed)
{
    struct capture capture = {.is_apple_silicon = true};
    make_capture(&capture, 11, 2400000); /* a second in all */
    capture_save(&capture, "in");
    const int64_t start_ns = monotonic_ns();
    assert_string_equal(replay_to_file("in", 10, never).message, "");
    assert_true(monotonic_ns() - start_ns >= 100 * NS_PER_MS);
}

static bool has_output_a_record(void)
{
    struct stat status;
    return stat("out", &status) == 0 && status.st_size > 4096;
}

TEST(what_is_due_goes_out_before_a_pause)
{
    struct capture capture = {0};
    make_capture(&capture, 3, 50 * NS_PER_S);
    capture_save(&capture, "in");
    assert_string_equal(replay_to_file("in", 1, has_output_a_record).message, "");
    struct stat status;
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_size, 4096 + RECORD_BYTES);
}

TEST(a_damaged_tick_takes_no_time)
{
    struct capture capture = {0};
    struct buffer bytes = {0};
    make_capture(&capture, 10, 1000);
    capture.records.items[0].tick = UINT64_MAX;
    capture.records.items[4].tick = UINT64_C(1) << 62;
    capture_encode(&capture, CAPTURE_V2, &bytes);
    capture_save(&capture, "in");
    assert_passes("in", &bytes);
    buffer_clear(&bytes);
}

TEST(mistakes_are_told)
{
    write_file("prose", TEXT("This is no capture.\n"));
    const struct outcome prose = RUN("replay", "prose");
    assert_int_equal(prose.status, 1);
    assert_string_equal(prose.out, "");
    assert_contains(prose.err, "prose: this is not a known format");
    assert_contains(RUN("replay", "missing").err, "missing: No such file");
    assert_int_equal(RUN("replay").status, 2);
    static const char *const speeds[] = {"0", "-1", "nan", "inf", "2x", ""};
    for (size_t i = 0; i < COUNT_OF(speeds); i++)
        assert_int_equal(RUN("replay", "--speed", speeds[i], "prose").status, 2);
}

RUN_TESTS(cmocka_unit_test(every_container_passes_unchanged),
          cmocka_unit_test(the_pace_follows_the_time_base_and_the_speed),
          cmocka_unit_test(what_is_due_goes_out_before_a_pause),
          cmocka_unit_test(a_damaged_tick_takes_no_time), cmocka_unit_test(mistakes_are_told))

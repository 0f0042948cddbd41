/* Bad input gets one clear error, or sound rows and a warning. */
#include "import/common/io/folder.h"
#include "import/instruments/metadata/plist.h"
#include "tests/support/bundle_fixture.h"

#include <unistd.h>

#define STORES "app.trace/corespace/run1/core/stores/"
#define APP FIXTURE_IMAGE_ADDRESS

static void write_bundle(enum era era)
{
    struct bundle_fixture f = {"app.trace", era, 1};
    remove_tree(f.path);
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t stack = fixture_backtrace(&f, FIXTURE_PID, NUMBERS(APP + 0x1110, APP + 0x1010));
    const uint64_t message =
        fixture_narrative(&f, NUMBERS(fixture_type(&f, "NarrativeText"), fixture_string(&f, "hi")));
    fixture_store(
        &f, "time-profile",
        "time:SampleTimestamp/T thread:Thread/C weight:TimeSampleWeight/8 stack:Backtrace",
        NUMBERS(1, thread, 1000, stack, 2, thread, 1000, stack, 3, thread, 1000, stack));
    fixture_store(&f, "os-log", "time:RecordedEventTimestamp/T message:OSLogMetadata",
                  NUMBERS(5, message));
    fixture_end_run(&f);
    fixture_form(&f);
}

static void assert_refused(const char *path, const char *reason)
{
    const size_t cached = count_files("cache/lanescope");
    const struct outcome outcome = RUN("info", path);
    assert_int_equal(outcome.status, 1);
    assert_string_equal(outcome.out, "");
    assert_contains(outcome.err, path);
    assert_contains(outcome.err, reason);
    assert_ptr_equal(strchr(outcome.err, '\n'), outcome.err + strlen(outcome.err) - 1);
    assert_int_equal(count_files("cache/lanescope"), cached);
    assert_int_equal(count_files("tmp"), 0);
}

TEST(what_is_no_trace_gets_one_message)
{
    write_file("empty", TEXT(""));
    write_file("notes.txt", TEXT("Dear diary"));
    write_file("photos/cat.jpg", TEXT("meow"));
    write_file("template.trace/form.template", TEXT("x"));
    assert_refused("missing.trace", "No such file");
    assert_refused("empty", "is empty");
    assert_refused("notes.txt", "not a known format");
    assert_refused("photos", "holds no trace");
    assert_refused("template.trace", "no runs");

    write_bundle(XCODE_16);
    zip_folder("app.trace", "cut.zip");
    assert_int_equal(truncate("cut.zip", 900), 0);
    assert_refused("cut.zip", "cut short");
}

TEST(a_damaged_store_costs_only_its_own_rows)
{
    write_bundle(XCODE_16);
    write_file(STORES "indexed-store-1/bulkstore", TEXT("rubbish"));
    assert_string_equal(SQL("SELECT count(*) FROM samples", "app.trace"), "3");
    assert_contains(RUN("info", "app.trace").err, "the table os-log is damaged");
    assert_contains(RUN("render", "--keys=!", "app.trace").out, "the table os-log is damaged");

    write_bundle(XCODE_16);
    write_file(STORES "indexed-store-0/schema.xml", TEXT("<schema"));
    assert_string_equal(SQL("SELECT message FROM logs", "app.trace"), "hi");
    assert_contains(SQL("SELECT name FROM warnings", "app.trace"), "store-damaged:indexed-store-0");
}

TEST(a_table_that_cannot_be_read_stands_for_no_other)
{
    struct bundle_fixture f = {"twin.trace", XCODE_16, 1};
    fixture_store(&f, "time-profile", "time:SampleTimestamp/T", NUMBERS(1));
    fixture_store(&f, "time-sample", "time:SampleTimestamp/T", NUMBERS(2));
    fixture_end_run(&f);
    assert_string_equal(SQL("SELECT time_ns FROM samples", "twin.trace"), "1");
    write_file("twin.trace/corespace/run1/core/stores/indexed-store-0/bulkstore", TEXT(""));
    assert_string_equal(SQL("SELECT time_ns FROM samples", "twin.trace"), "2");
}

TEST(lost_symbols_and_second_bundles_are_not_passed_over)
{
    write_bundle(XCODE_16);
    zip_folder("app.trace", "again.zip");
    assert_contains(RUN("info", "app.trace", "again.zip").err, "each is a whole recording");
    write_file("table.xml", TEXT("<trace-query-result/>"));
    assert_contains(RUN("info", "table.xml", "app.trace").err, "table.xml and app.trace cannot");
    assert_int_equal(RUN("info", "app.trace", "./app.trace").status, 0);
    remove_tree("app.trace/symbols");
    assert_string_equal(SQL("SELECT name FROM warnings", "app.trace"), "symbols-absent");
}

TEST(a_cut_store_keeps_its_whole_rows_and_says_so)
{
    const off_t row_bytes = 9 + 8 + 4;
    write_bundle(XCODE_8);
    assert_int_equal(truncate(STORES "indexed-store-0/bulkstore", 4096 + 2 * row_bytes + 5), 0);
    assert_string_equal(SQL("SELECT time_ns FROM samples", "app.trace"), "1\n2");
    assert_contains(SQL("SELECT detail FROM warnings", "app.trace"), "2 of its rows were read");
    assert_int_equal(truncate(STORES "indexed-store-0/bulkstore", 4000), 0);
    assert_contains(SQL("SELECT detail FROM warnings", "app.trace"), "ends within its header");
}

TEST(without_a_form_stacks_stay_numeric)
{
    write_bundle(XCODE_16);
    assert_int_equal(unlink("app.trace/form.template"), 0);
    assert_string_equal(
        SQL("SELECT symbol, address FROM stack_frames WHERE depth = 0", "app.trace"),
        "|4294971664");
    assert_string_equal(SQL("SELECT name FROM warnings", "app.trace"), "form-template-missing");
}

TEST(a_run_with_no_events_says_so)
{
    struct bundle_fixture f = {"idle.trace", XCODE_16, 1};
    fixture_store(&f, "time-profile", "time:SampleTimestamp/T", (const uint64_t[]){0}, 0);
    fixture_end_run(&f);
    fixture_form(&f);
    assert_contains(RUN("render", "--keys=jw]v<Enter> p>/x<Enter><Tab>y", "idle.trace").out,
                    "This run has no events");
    assert_contains(RUN("info", "idle.trace").out, "this run has no events");
}

TEST(references_to_nothing_and_to_themselves_are_counted)
{
    struct bundle_fixture f = {"loop.trace", XCODE_16, 1};
    const uint64_t nested = fixture_type(&f, "NarrativeEntry");
    const uint64_t loop =
        fixture_narrative(&f, NUMBERS(nested, 0, nested, 0, nested, 0, nested, 0));
    fixture_store(&f, "os-log", "time:RecordedEventTimestamp/T thread:Thread message:OSLogMetadata",
                  NUMBERS(5, 4000, loop, UINT64_MAX - 1, NULL_CELL, NULL_CELL));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT count(*) FROM logs", "loop.trace"), "1");
    assert_string_equal(SQL("SELECT name FROM warnings ORDER BY 1", "loop.trace"),
                        "dangling-reference\nimpossible-time\nmessage-too-complex");
}

/* Each of 40 arrays names the next one twice, which makes 2^40 nodes of 200 bytes. */
TEST(a_property_list_that_would_explode_is_refused)
{
    const int levels = 40;
    struct buffer bomb = {0};
    buffer_add_string(&bomb, "bplist00");
    for (int level = 1; level <= levels; level++)
        buffer_printf(&bomb, "\xA2%c%c", level, level);
    buffer_add_char(&bomb, 0x09);
    const size_t table = bomb.length;
    for (int level = 0; level <= levels; level++)
        buffer_add_char(&bomb, (char)(8 + 3 * level));
    const uint8_t trailer[32] = {[6] = 1, [7] = 1, [15] = levels + 1, [31] = (uint8_t)table};
    buffer_add(&bomb, KEY_OF(trailer));

    struct error error = {0};
    assert_null(plist_parse(buffer_text(&bomb), &error));
    assert_contains(error.message, "expands past the limit");
    buffer_clear(&bomb);
}

/* Uncompressed files, so that the damage reaches the parsers and not just zlib. */
TEST(no_damage_to_any_file_crashes)
{
    struct rng rng = {2024};
    struct error error = {0};
    struct buffer original = {0}, damaged = {0};
    for (enum era era = XCODE_8; era <= XCODE_16; era++) {
        write_bundle(era);
        struct folder *folder = folder_open_directory("app.trace", &error);
        ARRAY_EACH (const struct folder_file, file, &folder->files) {
            char *path = string_printf("app.trace/%s", file->path);
            buffer_truncate(&original, 0);
            assert_true(folder_read_file(folder, file, &original, &error));
            for (int round = 0; round < rounds(8) && original.length; round++) {
                buffer_truncate(&damaged, 0);
                buffer_add(&damaged, buffer_text(&original));
                const int64_t span = original.length > 4096 ? 400 : (int64_t)original.length;
                for (int i = 0; i < 3; i++)
                    damaged.data[damaged.length - 1 - (size_t)rng_below(&rng, span)] =
                        (char)rng_below(&rng, 256);
                if (round % 4 == 0)
                    buffer_truncate(&damaged, (size_t)rng_below(&rng, (int64_t)damaged.length));
                write_file(path, buffer_text(&damaged));
                assert_int_equal(RUN("render", "--no-cache", "--keys=.<Tab>", "app.trace").status,
                                 0);
            }
            write_file(path, buffer_text(&original));
            free(path);
        }
        folder_close(folder);
    }
    buffer_clear(&original);
    buffer_clear(&damaged);
}

RUN_TESTS(cmocka_unit_test(what_is_no_trace_gets_one_message),
          cmocka_unit_test(a_damaged_store_costs_only_its_own_rows),
          cmocka_unit_test(a_table_that_cannot_be_read_stands_for_no_other),
          cmocka_unit_test(lost_symbols_and_second_bundles_are_not_passed_over),
          cmocka_unit_test(a_cut_store_keeps_its_whole_rows_and_says_so),
          cmocka_unit_test(without_a_form_stacks_stay_numeric),
          cmocka_unit_test(a_run_with_no_events_says_so),
          cmocka_unit_test(references_to_nothing_and_to_themselves_are_counted),
          cmocka_unit_test(a_property_list_that_would_explode_is_refused),
          cmocka_unit_test(no_damage_to_any_file_crashes))

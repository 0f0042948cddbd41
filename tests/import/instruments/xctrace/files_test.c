/* Exports as people save them, cut them short, and open several at once. */
#include "core/base/utf8.h"
#include "tests/support/exports.h"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>
#include <zlib.h>

#define SAMPLES "SELECT time_ns, weight, symbol FROM samples JOIN stack_frames USING (stack_id)"

// clang-format off
#define PROFILE_NODE NODE(TIME_PROFILE \
    SAMPLE(1, MAIN_THREAD, STACK_OF("é😀")) SAMPLE(2, SAME_THREAD, STACK_OF("g")))
#define PROFILE EXPORT(PROFILE_NODE)
#define PROFILE_ROWS "1|1000|é😀\n2|1000|g"

#define RAW_SAMPLES_NODE NODE(SCHEMA("time-sample", COLUMN("time", "sample-time") \
    COLUMN("thread-state", "thread-state") COLUMN("cp-user-callstack", "kperf-bt")) \
    ROW(VALUE("sample-time", "9") VALUE("thread-state", "Blocked") \
        "<kperf-bt>" VALUE("text-address", "16") "</kperf-bt>"))

#define EDGE_SCHEMA SCHEMA("os-signpost", COLUMN("time", "event-time") COLUMN("thread", "thread") \
    COLUMN("event-type", "event-type") COLUMN("name", "signpost-name") \
    COLUMN("message", "os-log-metadata"))
#define EDGE(time, type) ROW(VALUE("event-time", #time) MAIN_THREAD VALUE("event-type", type) \
    VALUE("signpost-name", "load") "<os-log-metadata fmt=\"bytes= 4,096\">" \
    VALUE("narrative-text", "bytes=") VALUE("uint64", "4096") "</os-log-metadata>")

#define TOC \
    "<?xml version=\"1.0\"?>\n<trace-toc><run number=\"3\"><info><target>" \
    "<device platform=\"macOS\" model=\"Mac mini\" os-version=\"26.4\"/>" \
    "<process name=\"demo\" pid=\"501\" arguments=\"--token hush\"/>" \
    "<environment><item key=\"TOKEN\" value=\"hush\"/></environment></target><summary>" \
    "<start-date>2026-01-02T03:04:05.678+01:00</start-date><duration>1.250000</duration>" \
    "<template-name>Time Profiler</template-name></summary></info>" \
    "<data><table schema=\"kdebug\"/><table schema=\"time-profile\"/><table schema=\"kdebug\"/>" \
    "<table schema=\"x'; reboot '\"/></data>" \
    "<tracks><track name=\"Leaks\"><details><detail name=\"Leaks\"/></details></track></tracks>" \
    "</run></trace-toc>"
// clang-format on

static const char *samples_in(struct text content)
{
    write_file("saved", content);
    return SQL(SAMPLES, "--no-cache", "saved");
}

static void add_unit(struct buffer *out, uint32_t unit, bool is_big_endian)
{
    buffer_add_char(out, (char)(is_big_endian ? unit >> 8 : unit));
    buffer_add_char(out, (char)(is_big_endian ? unit : unit >> 8));
}

TEST(reads_utf16_of_either_order)
{
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        struct buffer saved = {0};
        for (struct text rest = TEXT("\xEF\xBB\xBF" PROFILE); rest.length;) {
            const uint32_t code = utf8_next(&rest);
            if (code > 0xFFFF)
                add_unit(&saved, 0xD800 + ((code - 0x10000) >> 10), is_big_endian);
            add_unit(&saved, code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code, is_big_endian);
        }
        assert_string_equal(samples_in(buffer_text(&saved)), PROFILE_ROWS);
        buffer_clear(&saved);
    }
}

TEST(reads_past_marks_chatter_comments_and_indentation)
{
    assert_string_equal(samples_in(TEXT("\xEF\xBB\xBF" PROFILE)), PROFILE_ROWS);
    assert_string_equal(samples_in(TEXT("x = <NSError 'oops\n<row> 50% <\r" PROFILE "Done <ok>\n")),
                        PROFILE_ROWS);
    struct buffer saved = {0};
    for (const char *c = PROFILE; *c; c++) {
        buffer_add_char(&saved, *c);
        if (*c == '>' && c[1] == '<')
            buffer_add_string(&saved, "\r\n\t<!-- <row> -->\r\n  ");
    }
    assert_string_equal(samples_in(buffer_text(&saved)), PROFILE_ROWS);
    assert_string_equal(SQL("SELECT count(*) FROM warnings", "saved"), "0");
    buffer_clear(&saved);
}

TEST(reads_zlib_and_gzip_from_stdin)
{
    Bytef packed[sizeof PROFILE];
    uLongf length = sizeof packed;
    assert_int_equal(compress(packed, &length, (const Bytef *)PROFILE, strlen(PROFILE)), Z_OK);
    assert_string_equal(samples_in((struct text){(char *)packed, length}), PROFILE_ROWS);

    gzFile file = gzopen("saved.gz", "wb");
    gzputs(file, EXPORT(RAW_SAMPLES_NODE) PROFILE TOC);
    gzclose(file);
    const int own_stdin = dup(STDIN_FILENO), redirected = open("saved.gz", O_RDONLY);
    dup2(redirected, STDIN_FILENO);
    assert_string_equal(SQL("SELECT count(*), target FROM samples, runs WHERE is_loaded", "-"),
                        "2|demo");
    dup2(own_stdin, STDIN_FILENO);
    close(own_stdin);
    close(redirected);
}

TEST(loads_each_fact_once_in_any_order)
{
    WRITE("profile.xml", PROFILE);
    WRITE("raw.xml", EXPORT(RAW_SAMPLES_NODE));
    WRITE("both.xml", EXPORT(RAW_SAMPLES_NODE PROFILE_NODE));
    write_file("cut.xml", (struct text){PROFILE, strlen(PROFILE) - 50});
    const char *const others[] = {"profile.xml", "raw.xml", "both.xml", "cut.xml"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_string_equal(SQL(SAMPLES, "profile.xml", others[i]), PROFILE_ROWS);
        assert_string_equal(SQL(SAMPLES, others[i], "profile.xml"), PROFILE_ROWS);
    }
    assert_string_equal(SQL(SAMPLES, "both.xml"), PROFILE_ROWS);
    assert_string_equal(SQL("SELECT name FROM warnings", "both.xml"), "tables-skipped");
}

TEST(shows_a_raw_table_that_nothing_stands_for)
{
    WRITE("raw.xml", EXPORT(RAW_SAMPLES_NODE));
    WRITE("empty.xml", EXPORT(NODE(TIME_PROFILE)));
    const char *query = "SELECT time_ns, state, address FROM samples NATURAL JOIN stack_frames";
    assert_string_equal(SQL(query, "empty.xml", "raw.xml"), "9|Blocked|16");
    WRITE("kdebug.xml", EXPORT(NODE(SCHEMA("kdebug", COLUMN("time", "event-time"))
                                        ROW(VALUE("event-time", "4")))));
    assert_string_equal(SQL("SELECT kind, start_ns FROM intervals", "kdebug.xml"), "kdebug|4");
    assert_string_equal(SQL("SELECT count(*) FROM intervals", "kdebug.xml", "raw.xml"), "0");
}

TEST(counts_signposts_once_but_keeps_twins)
{
    WRITE("a.xml", EXPORT(NODE(EDGE_SCHEMA EDGE(30, "End") EDGE(10, "Begin"))
                              NODE(EDGE(10, "Begin") EDGE(5, "Event") EDGE(5, "Event"))));
    WRITE("b.xml", EXPORT(NODE(EDGE_SCHEMA EDGE(5, "Event") EDGE(30, "End"))));
    assert_string_equal(
        SQL("SELECT start_ns, duration_ns, message FROM signposts", "a.xml", "b.xml"),
        "5||bytes=4096\n5||bytes=4096\n10|20|bytes=4096");
}

TEST(forgets_ids_between_files)
{
    WRITE("profile.xml", PROFILE);
    WRITE("orphan.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(3, SAME_THREAD, STACK_OF("h")))));
    assert_string_equal(SQL("SELECT name FROM warnings", "profile.xml", "orphan.xml"),
                        "unknown-reference");
}

TEST(opens_a_folder_or_a_zip_as_one_recording)
{
    const char *const paths[] = {"run/a.xml", "run/deep/profile", "run/notes.txt", "run/toc.xml"};
    WRITE(paths[0], EXPORT(RAW_SAMPLES_NODE));
    WRITE(paths[1], PROFILE);
    WRITE(paths[2], "The contents are in the <trace-toc> file.");
    WRITE(paths[3], TOC);
    zip_t *zip = zip_open("run.zip", ZIP_CREATE, NULL);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        zip_file_add(zip, paths[i], zip_source_file(zip, paths[i], 0, 0), 0);
    assert_int_equal(zip_close(zip), 0);

    const char *const inputs[] = {"run", "run.zip"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_string_equal(SQL(SAMPLES, inputs[i]), PROFILE_ROWS);
        assert_string_equal(SQL("SELECT * FROM runs", inputs[i]),
                            "3|1|demo|1767319445678000000|1250000000|ns");
        assert_string_equal(SQL("SELECT name FROM warnings ORDER BY 1", inputs[i]),
                            "file-not-export\ntables-skipped");
    }
    assert_string_equal(
        SQL("SELECT * FROM properties", "run/deep/profile", "run/toc.xml"),
        "Recorded with|Instruments\nTemplate|Time Profiler\nDevice|Mac mini\nSystem|macOS 26.4");
}

TEST(says_how_to_export_what_a_lone_toc_lists)
{
    WRITE("toc.xml", TOC);
    const struct outcome outcome = RUN("info", "toc.xml");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "holds no events");
    assert_contains(
        outcome.out,
        "xcrun xctrace export --input recording.trace --output time-profile.xml --xpath "
        "'/trace-toc/run[@number=\"3\"]/data/table[@schema=\"time-profile\"]'\n");
    assert_contains(outcome.out,
                    "/tracks/track[@name=\"Leaks\"]/details/detail[@name=\"Leaks\"]'\n");
    assert_contains(outcome.out, "/data/table[4]'\n");
    assert_lacks(outcome.out, "reboot");
    assert_lacks(outcome.out, "hush");
}

TEST(loads_one_run)
{
    WRITE("1.xml", PROFILE);
    WRITE("2.xml", EXPORT(NODE_OF_RUN(2, TIME_PROFILE SAMPLE(7, MAIN_THREAD, STACK_OF("h")))));
    assert_string_equal(SQL(SAMPLES, "1.xml", "2.xml"), "7|1000|h");
    assert_string_equal(SQL(SAMPLES, "2.xml", "1.xml"), "7|1000|h");
    assert_string_equal(SQL(SAMPLES, "--run=1", "2.xml", "1.xml"), PROFILE_ROWS);
    assert_string_equal(SQL("SELECT run, is_loaded, name FROM runs, warnings", "1.xml", "2.xml"),
                        "1|0|runs-left-out\n2|1|runs-left-out");
    WRITE("both.xml", EXPORT(PROFILE_NODE NODE_OF_RUN(2, SAMPLE(7, SAME_THREAD, STACK_OF("h")))));
    assert_string_equal(SQL(SAMPLES, "both.xml"), "7|1000|h");
    const struct outcome outcome = RUN("info", "--run=1", "2.xml");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "there is no run 1; the exports are of run 2");
}

TEST(explains_an_export_that_matched_nothing)
{
    WRITE("nothing.xml", EXPORT(""));
    WRITE("profile.xml", PROFILE);
    const struct outcome outcome = RUN("info", "nothing.xml");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "nothing.xml: the export holds no table");
    assert_string_equal(SQL("SELECT name FROM warnings", "nothing.xml", "profile.xml"),
                        "export-empty");
}

TEST(keeps_the_finished_rows_wherever_it_is_cut)
{
    const char *const whole = PROFILE;
    const size_t first_end = (size_t)(strstr(whole, "</row>") - whole) + strlen("</row>");
    const size_t second_end =
        (size_t)(strstr(whole + first_end, "</row>") - whole) + strlen("</row>");
    for (size_t length = first_end - 20; length < strlen(whole) - 1; length += (size_t)stride(20)) {
        write_file("cut.xml", (struct text){whole, length});
        assert_string_equal(
            SQL("SELECT (SELECT count(*) FROM samples), name FROM warnings", "--no-cache",
                "cut.xml"),
            label_printf("%d|export-cut-short", (length >= first_end) + (length >= second_end))
                .text);
    }
}

TEST(survives_random_damage)
{
    static const char sample[] = EXPORT(PROFILE_NODE RAW_SAMPLES_NODE);
    static const char bytes[] = "<>/\"'&=!?-[0139 \0\xFF";
    struct rng rng = {5};
    for (int round = 0; round < 200; round += stride(20)) {
        struct buffer damaged = {0};
        buffer_add_string(&damaged, sample);
        buffer_add_string(&damaged, TOC);
        for (int64_t count = 1 + rng_below(&rng, 6); count > 0; count--)
            damaged.data[rng_below(&rng, (int64_t)damaged.length)] =
                bytes[rng_below(&rng, sizeof bytes)];
        write_file("damaged.xml", buffer_text(&damaged));
        const struct outcome outcome = RUN("info", "--no-cache", "damaged.xml");
        assert_true(outcome.status == 0 || (outcome.status == 1 && *outcome.err));
        buffer_clear(&damaged);
    }
}

RUN_TESTS(cmocka_unit_test(reads_utf16_of_either_order),
          cmocka_unit_test(reads_past_marks_chatter_comments_and_indentation),
          cmocka_unit_test(reads_zlib_and_gzip_from_stdin),
          cmocka_unit_test(loads_each_fact_once_in_any_order),
          cmocka_unit_test(shows_a_raw_table_that_nothing_stands_for),
          cmocka_unit_test(counts_signposts_once_but_keeps_twins),
          cmocka_unit_test(forgets_ids_between_files),
          cmocka_unit_test(opens_a_folder_or_a_zip_as_one_recording),
          cmocka_unit_test(says_how_to_export_what_a_lone_toc_lists),
          cmocka_unit_test(loads_one_run),
          cmocka_unit_test(explains_an_export_that_matched_nothing),
          cmocka_unit_test(keeps_the_finished_rows_wherever_it_is_cut),
          cmocka_unit_test(survives_random_damage))

/* Several inputs make one recording, or are refused. */
#include "core/base/arith.h"
#include "tests/support/capture.h"
#include "tests/support/exports.h"

#include <unistd.h>

#define EVENT_COUNT 60
#define MAX_PARTS 8
#define ROUND_COUNT 8

#define TABLES                                                                                     \
    "SELECT 'sample', time_ns, tid, weight, (SELECT group_concat(symbol) FROM stack_frames f"      \
    "  WHERE f.stack_id = s.stack_id) FROM samples s UNION ALL"                                    \
    " SELECT kind || name || is_open, start_ns, tid, duration_ns, detail FROM intervals UNION ALL" \
    " SELECT name || is_open, start_ns, tid, duration_ns, message FROM signposts UNION ALL"        \
    " SELECT 'log', time_ns, tid, level, message FROM logs UNION ALL"                              \
    " SELECT name, time_ns, 0, value, 0 FROM counters UNION ALL"                                   \
    " SELECT 'run', 0, 0, duration_ns, 0 FROM runs UNION ALL"                                      \
    " SELECT name, 0, 0, count, 0 FROM warnings WHERE severity <> 'note' ORDER BY 1, 2, 3, 4, 5"

/* Each adds the events from `first` up to `end` of one recording, as a file of their own. */
typedef void part_writer(struct buffer *out, int first, int end);

static void perf_part(struct buffer *out, int first, int end)
{
    for (int i = first; i < end; i++) {
        const int tid = 7 + i / 3 % 2, next = 15 - tid;
        buffer_printf(out, "t%d 7/%d [000] 100.%06d: ", tid, tid, 500 * i);
        if (i % 3 == 2)
            buffer_printf(out, "sched:sched_switch: t%d:%d [120] S ==> t%d:%d [120]\n", tid, tid,
                          next, next);
        else
            buffer_add_string(out, "500000 cpu-clock:\n");
        buffer_printf(out, "\t          401000 f%d+0x1 (/opt/demo)\n\n", i % 5);
    }
}

static void chrome_part(struct buffer *out, int first, int end)
{
    for (int i = first; i < end; i++)
        buffer_printf(out,
                      "%s{\"ph\":\"%c\",\"name\":\"n\",\"id\":1,\"pid\":1,\"tid\":1,\"ts\":%d,"
                      "\"args\":{\"i\":%d}}\n",
                      i == first ? "[" : ",", "BbXCeE"[i % 6], 9000 + 10 * i, i);
    buffer_add_string(out, "]\n");
}

static void log_part(struct buffer *out, int first, int end)
{
    for (int i = first; i < end; i++)
        buffer_printf(out,
                      "{\"eventType\":\"%s\",\"signpostType\":\"%s\",\"signpostName\":\"n\","
                      "\"processID\":1,\"threadID\":2,\"eventMessage\":\"m%d\","
                      "\"timestamp\":\"2026-01-02 03:04:05.%06d+0000\"}\n",
                      i % 4 % 3 ? "logEvent" : "signpostEvent", i % 4 ? "end" : "begin", i,
                      100 + i / 2 * 7); /* so that pairs share a time */
}

static void kdebug_part(struct buffer *out, int first, int end)
{
    struct capture capture = {.is_apple_silicon = true};
    capture_add_thread(&capture, 11, 500, "demo");
    capture_add_thread(&capture, 12, 500, "demo");
    for (int i = first; i < end; i++) {
        capture_at(&capture, 24000 + 100 * (uint64_t)i, 11 + (uint64_t)i % 2, i % 2);
        EMIT(&capture, 0x040C000C | (i % 4 < 2 ? FUNCTION_START : FUNCTION_END), 0, (uint64_t)i);
    }
    capture_encode(&capture, CAPTURE_V2, out);
    capture_clear(&capture);
}

static void export_part(struct buffer *out, int first, int end)
{
    buffer_add_string(out, "<trace-query-result><node>" TIME_PROFILE);
    for (int i = first; i < end; i++)
        buffer_printf(out,
                      ROW(VALUE("sample-time", "%d") "%s" VALUE("weight", "1000") STACK_OF("f%d")),
                      1000 * i, i == first ? MAIN_THREAD : SAME_THREAD, i % 5);
    buffer_add_string(out, "</node></trace-query-result>\n");
}

static void write_part(const char *path, part_writer *write, int first, int end)
{
    struct buffer text = {0};
    write(&text, first, end);
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

struct slice {
    int first, end;
};

/* They cover the recording, a few of them overlap, and they are shuffled. */
static size_t cut_at_random(struct rng *rng, struct slice slices[MAX_PARTS])
{
    size_t count = 0;
    for (int first = 0; first < EVENT_COUNT; first = slices[count++].end) {
        const int end = count == 4 ? EVENT_COUNT : first + 1 + (int)rng_below(rng, 30);
        slices[count] = (struct slice){first, MIN(end, EVENT_COUNT)};
    }
    for (int64_t extra = rng_below(rng, 4); extra > 0; extra--, count++) {
        slices[count] = slices[rng_below(rng, (int64_t)count)];
        if (rng_below(rng, 2))
            slices[count].first /= 2;
    }
    for (size_t i = count; i > 1; i--) {
        const int64_t other = rng_below(rng, (int64_t)i);
        const struct slice last = slices[i - 1];
        slices[i - 1] = slices[other];
        slices[other] = last;
    }
    return count;
}

static const char *tables_of_pipe(struct text text)
{
    int ends[2];
    const int original = dup(STDIN_FILENO);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text.data, text.length), text.length);
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    const char *rows = SQL(TABLES, "-");
    dup2(original, STDIN_FILENO);
    close(original);
    close(ends[0]);
    return rows;
}

static void check_parts(part_writer *write, bool may_run_together, const char *row)
{
    static const char *const names[MAX_PARTS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    write_part("whole", write, 0, EVENT_COUNT);
    char *whole = xstrdup(SQL(TABLES, "whole"));
    assert_contains(whole, row);
    struct rng rng = {16};
    for (int round = 0; round < rounds(ROUND_COUNT); round++) {
        struct slice slices[MAX_PARTS];
        const char *arguments[4 + MAX_PARTS + 1] = {"sql", "--format=tsv", "--no-cache", TABLES};
        struct buffer together = {0};
        for (size_t i = 0, count = cut_at_random(&rng, slices); i < count; i++) {
            write_part(arguments[4 + i] = names[i], write, slices[i].first, slices[i].end);
            if (may_run_together)
                write(&together, slices[i].first, slices[i].end);
        }
        assert_string_equal(query_rows(arguments), whole);
        if (may_run_together) {
            write_file("together", buffer_text(&together));
            assert_string_equal(SQL(TABLES, "--no-cache", "together"), whole);
            assert_string_equal(tables_of_pipe(buffer_text(&together)), whole);
        }
        buffer_clear(&together);
    }
    free(whole);
}

TEST(parts_in_any_order_give_the_whole)
{
    check_parts(perf_part, true, "thread-stateBlocked0|1000000|7|1500000");
    check_parts(chrome_part, false, "slicen0|0|1|50000");
    check_parts(log_part, false, "n0|0|2|7000|m0");
    check_parts(kdebug_part, false, "read0|0|11|8333");
    check_parts(export_part, true, "sample|59000|4097|1000|f4");
}

static void check_refusal(const char *first, const char *second, const char *reason)
{
    for (int i = 0; i < 2; i++) {
        const struct outcome outcome =
            RUN("info", "--no-cache", i ? first : second, i ? second : first);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, first);
        assert_contains(outcome.err, second);
        assert_contains(outcome.err, reason);
        assert_contains(outcome.err, "lanescope diff");
    }
}

#define PERF(seconds) "demo 7 [000] " seconds ": 1000 cpu-clock: 401000 f+0x1 (/opt/demo)\n"
#define TIE(unix_seconds) "# reference time: x = " unix_seconds " (TOD) = 100.0 (monotonic)\n"
#define SLICE(ts) "{\"ph\":\"X\",\"name\":\"n\",\"pid\":1,\"tid\":1,\"dur\":5,\"ts\":" ts "}"
#define LOG(time) "{\"eventType\":\"logEvent\",\"timestamp\":\"2023-11-14 " time "+0000\"}\n"
#define DATED_TOC(date)                                                                       \
    "<trace-toc><run number=\"1\"><info><summary><start-date>" date "</start-date></summary>" \
    "</info></run></trace-toc>\n"
#define TIME_INFO(date)                                                                 \
    EXPORT(NODE(SCHEMA("time-info", COLUMN("update-time", "sample-time")                \
                                        COLUMN("trace-start-time", "time-since-epoch")) \
                    ROW(VALUE("sample-time", "0") VALUE("time-since-epoch", date))))
#define THREAD_OF(pid)                                                        \
    "<thread fmt=\"t\"><tid>9</tid><process fmt=\"demo (" pid ")\"><pid>" pid \
    "</pid></process></thread>"

TEST(dates_line_up_different_clocks)
{
    WRITE("dated.perf", TIE("1700000000.0") PERF("101.0"));
    WRITE("bare.perf", PERF("100.5"));
    WRITE("epoch.json", "[" SLICE("1700000002000000") "]");
    WRITE("clang.json", "{\"traceEvents\":[" SLICE("7") "],\"beginningOfTime\":1700000003000000}");
    WRITE("log.json", LOG("22:13:24.0"));
    assert_string_equal(SQL("SELECT name, offset_ns, basis, start_unix_ns FROM inputs, runs",
                            "log.json", "clang.json", "dated.perf", "epoch.json", "bare.perf"),
                        "log.json|3500000000|its date|1700000000500000000\n"
                        "clang.json|2500007000|its date|1700000000500000000\n"
                        "dated.perf|500000000|its date|1700000000500000000\n"
                        "epoch.json|1500000000|its date|1700000000500000000\n"
                        "bare.perf|0|its date|1700000000500000000");
    assert_string_equal(SQL("SELECT start_ns FROM intervals UNION SELECT time_ns FROM logs UNION"
                            " SELECT time_ns FROM samples",
                            "clang.json", "log.json", "dated.perf"),
                        "0\n2000007000\n3000000000");
    assert_contains(RUN("info", "dated.perf", "bare.perf").out, "at 500 ms, by a shared clock");
}

TEST(a_run_of_instruments_keeps_its_start)
{
    WRITE("toc.xml", DATED_TOC("2023-11-14T22:13:20Z"));
    WRITE("around.json", LOG("22:13:19.0") LOG("22:13:22.0"));
    assert_string_equal(
        SQL("SELECT time_ns, count FROM logs, warnings WHERE name = 'before-the-run'",
            "around.json", "toc.xml"),
        "2000000000|1");
    WRITE("before.json", LOG("22:13:19.0"));
    check_refusal("toc.xml", "before.json", "ends before");
}

TEST(what_is_not_one_recording_is_refused)
{
    WRITE("alpha.perf", "# hostname : alpha\n" TIE("1700000000.0") PERF("101.0"));
    WRITE("beta.perf", "# hostname : beta\n" PERF("101.0"));
    WRITE("rebooted.perf", TIE("1700000900.0") PERF("101.0"));
    WRITE("zero.json", "[" SLICE("0") "]");
    WRITE("later.json", "[" SLICE("1800000000000000") "]");
    WRITE("stacks.folded", "main;f 3\nmain;g 4\n");
    WRITE("again.json", "[{\"ph\":\"X\",\"name\":\"n\",\"pid\":1,\"tid\":1,\"dur\":6,\"ts\":0}]");
    check_refusal("zero.json", "again.json", "its own start");
    check_refusal("alpha.perf", "beta.perf", "host beta");
    check_refusal("alpha.perf", "rebooted.perf", "different dates");
    check_refusal("alpha.perf", "zero.json", "has no date");
    check_refusal("later.json", "zero.json", "has no date");
    check_refusal("alpha.perf", "later.json", "more than a day");
    check_refusal("alpha.perf", "stacks.folded", "no clock");
    assert_int_equal(RUN("export", "--to=chrome", "-o", "own.json", "alpha.perf").status, 0);
    check_refusal("alpha.perf", "own.json", "may repeat");
    WRITE("longer.perf", PERF("5.0") PERF("5.1"));
    WRITE("shorter.perf", PERF("9.0") PERF("9.05"));
    assert_int_equal(RUN("export", "--to=chrome", "-o", "longer.json", "longer.perf").status, 0);
    assert_int_equal(RUN("export", "--to=chrome", "-o", "shorter.json", "shorter.perf").status, 0);
    check_refusal("longer.json", "shorter.json", "a run of");
    WRITE("outer.perf", "# cmdline : perf record a\n" PERF("101.0") PERF("101.2"));
    WRITE("inner.perf", "# cmdline : perf record b\n" PERF("101.1") PERF("101.3"));
    check_refusal("outer.perf", "inner.perf", "the same thread at the same time");
    WRITE("relative.perf", PERF("0.000000") PERF("0.1"));
    check_refusal("relative.perf", "outer.perf", "its own start");
}

TEST(exports_of_different_recordings_are_refused)
{
    WRITE("one.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(10, THREAD_OF("501"), NONE)
                                     SAMPLE(30, THREAD_OF("501"), NONE))));
    WRITE("attached.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(11, THREAD_OF("501"), NONE)
                                          SAMPLE(31, THREAD_OF("501"), NONE))));
    WRITE("other.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(10, THREAD_OF("502"), NONE))));
    WRITE("calls.xml",
          EXPORT(NODE(SCHEMA("calls", COLUMN("time", "start-time") COLUMN("thread", "thread"))
                          ROW(VALUE("start-time", "5") THREAD_OF("502")))));
    WRITE("monday.xml", TIME_INFO("1700000000000000000"));
    WRITE("friday.xml", TIME_INFO("1700400000000000000"));
    check_refusal("monday.xml", "friday.xml", "different dates");
    check_refusal("one.xml", "other.xml", "no process in common");
    check_refusal("one.xml", "attached.xml", "different samples");
    WRITE("threaded.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(5, THREAD_OF("502"), NONE) SAMPLE(
                              11, THREAD_OF("501"), NONE) SAMPLE(31, THREAD_OF("501"), NONE))));
    check_refusal("one.xml", "threaded.xml", "different samples");
    WRITE("both.xml", EXPORT(NODE(TIME_PROFILE SAMPLE(50, THREAD_OF("502"), NONE)
                                      SAMPLE(60, THREAD_OF("501"), NONE))));
    assert_int_equal(RUN("info", "one.xml", "other.xml", "both.xml").status, 0);
    check_refusal("one.xml", "calls.xml", "different launches");
    assert_int_equal(RUN("info", "other.xml", "calls.xml").status, 0);
}

TEST(a_call_tree_given_twice_counts_once)
{
    WRITE("x.folded", "main;f 3\nmain;g 4\n");
    WRITE("copy.folded", "main;f 3\nmain;g 4\n");
    WRITE("y.folded", "main;f 3\nmain;h 1\n");
    assert_string_equal(
        SQL("SELECT sum(weight) FROM samples", "x.folded", "y.folded", "copy.folded", "x.folded"),
        "11");
}

TEST(states_do_not_bridge_a_pause_in_recording)
{
    write_part("early.perf", perf_part, 0, 12);
    write_part("late.perf", perf_part, 1200, 1212);
    assert_string_equal(SQL("SELECT max(duration_ns), max(start_ns) > 6e8 FROM intervals",
                            "late.perf", "early.perf"),
                        "1500000|1");
    write_part("early.kdebug", kdebug_part, 0, 2);
    write_part("late.kdebug", kdebug_part, 100002, 100004);
    assert_string_equal(
        SQL("SELECT max(duration_ns) < 1e6 FROM intervals", "late.kdebug", "early.kdebug"), "1");
}

TEST(two_printings_of_one_perf_recording_give_the_richer_in_either_order)
{
    const char *query = "SELECT time_ns, weight FROM samples";
    WRITE("fine.perf",
          "a 7 5.000001900: 500 cpu-clock: 40 f (/a)\na 7 5.000003200: 500 cpu-clock: 40 f (/a)\n");
    WRITE("coarse.perf",
          "a 7 5.000001: cpu-clock: 40 f (/a)\na 7 5.000003: cpu-clock: 40 f (/a)\n");
    assert_string_equal(SQL(query, "fine.perf", "coarse.perf"), "900|500\n2200|500");
    assert_string_equal(SQL(query, "coarse.perf", "fine.perf"), "900|500\n2200|500");
}

TEST(an_event_that_was_opened_twice_counts_its_work_once)
{
#define DESCRIBED(ids) \
    "# event : name = cpu-clock, , id = { " ids " }, type = 1, { sample_period } = 1\n"
    WRITE("doubled.perf", DESCRIBED("1") DESCRIBED("2") "a 7 5.000001: 500 cpu-clock: 40 f (/a)\n"
                                                        "a 7 5.000002: 500 cpu-clock: 40 f (/a)\n");
    assert_string_equal(SQL("SELECT sum(weight) FROM samples", "doubled.perf"), "500");
}

RUN_TESTS(cmocka_unit_test(parts_in_any_order_give_the_whole),
          cmocka_unit_test(dates_line_up_different_clocks),
          cmocka_unit_test(a_run_of_instruments_keeps_its_start),
          cmocka_unit_test(what_is_not_one_recording_is_refused),
          cmocka_unit_test(exports_of_different_recordings_are_refused),
          cmocka_unit_test(a_call_tree_given_twice_counts_once),
          cmocka_unit_test(states_do_not_bridge_a_pause_in_recording),
          cmocka_unit_test(two_printings_of_one_perf_recording_give_the_richer_in_either_order),
          cmocka_unit_test(an_event_that_was_opened_twice_counts_its_work_once))

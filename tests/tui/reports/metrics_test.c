/* Several metrics and kinds of core, from the inputs to every report, checked against plain SQL. */
#include "tests/support/bundle_fixture.h"
#include "tests/support/exports.h"
#include "tests/support/keyed_fixture.h"

#include <inttypes.h>

#define METRICS "SELECT * FROM metrics ORDER BY 1"
#define SUMS "SELECT metric, sum(weight) FROM sample_weights GROUP BY 1 ORDER BY 1"

static const struct {
    const char *printed, *metric;
} events[] = {
    {"cpu_core/cycles/P", "cycles:P"}, {"cpu_atom/cycles/P", "cycles:P"},
    {"cache-misses", "cache-misses"},  {"cpu-clock", "cpu-clock"},
    {"cpu-clock:u", "cpu-clock:u"},
};

/* Adds up each event's periods in `sums`. Thread 9 has only cache misses. */
static void write_recording(const char *path, uint64_t seed, int64_t sums[COUNT_OF(events)])
{
    struct rng rng = {seed};
    struct buffer text = {0};
    for (int i = 0; i < 300; i++) {
        const int64_t event = i ? rng_below(&rng, COUNT_OF(events)) : 0;
        const int64_t period = 1 + rng_below(&rng, 100000), leaf = rng_below(&rng, 5);
        const int64_t tid = 7 + rng_below(&rng, event == 2 ? 3 : 2);
        sums[event] += period;
        buffer_printf(&text,
                      "t%" PRId64 " 7/%" PRId64 " [000] 100.%03d000: %" PRId64 " %s:\n"
                      "\t40%" PRId64 "000 f%" PRId64 "+0x1 (/opt/app)\n"
                      "\t409000 main+0x2 (/opt/app)\n\n",
                      tid, tid, i, period, events[event].printed, leaf, leaf);
    }
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

static const char *two_counters(void)
{
    write_recording("perf.txt", 1, (int64_t[COUNT_OF(events)]){0});
    return "perf.txt";
}

/* Each line that a query gives must be among what a command printed. */
static void assert_has_rows(const char *printed, const char *file, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void assert_has_rows(const char *printed, const char *file, const char *format, ...)
{
    char *actual = xstrdup(printed);
    struct buffer query = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&query, format, arguments);
    va_end(arguments);
    char *rows = xstrdup(SQL(query.data, file));
    assert_true(rows[0]);
    for (char *rest = rows, *row; (row = strtok_r(rest, "\n", &rest));)
        assert_contains(actual, row);
    free(rows);
    free(actual);
    buffer_clear(&query);
}

#define LEAVES_OF_METRIC                                      \
    " FROM sample_weights JOIN stack_frames USING (stack_id)" \
    " WHERE depth = 0 AND metric = '%s' AND time_ns >= 50000000 GROUP BY symbol"

TEST(every_report_weighs_the_metric_that_is_named)
{
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(3); seed++) {
        int64_t sums[COUNT_OF(events)] = {0};
        const struct label path = label_printf("perf-%" PRIu64 ".txt", seed);
        const char *file = path.text;
        write_recording(file, seed, sums);
        assert_string_equal(SQL(METRICS, file), "cache-misses|events|0\ncpu-clock|ns|0\n"
                                                "cpu-clock:u|ns|0\ncycles:P|cycles|1");
        sums[1] += sums[0];
        for (size_t i = 1; i < COUNT_OF(events); i++) {
            const char *metric = events[i].metric;
            assert_contains(SQL(SUMS, file), label_printf("%s|%" PRId64, metric, sums[i]).text);
#define WEIGHED(...) RUN(__VA_ARGS__, "--range=50ms..", "--metric", metric, file).out
            assert_has_rows(WEIGHED("top", "--format=csv"), file,
                            "SELECT symbol || ',app,' || sum(weight) || ','" LEAVES_OF_METRIC,
                            metric);
            assert_has_rows(WEIGHED("tree", "--format=csv"), file,
                            "SELECT symbol || ',app,' || sum(weight) || ','" LEAVES_OF_METRIC,
                            metric);
            assert_has_rows(WEIGHED("export", "--to=folded"), file,
                            "SELECT 'main;' || symbol || ' ' || sum(weight)" LEAVES_OF_METRIC,
                            metric);

            write_file("out.json",
                       text_of(RUN("export", "--to=chrome", "--metric", metric, file).out));
            assert_string_equal(SQL(SUMS, "--no-cache", "out.json"),
                                label_printf("%s|%" PRId64, metric, sums[i]).text);
        }
    }
}

TEST(top_shows_several_metrics_side_by_side)
{
    WRITE("sides.txt",
          "a 1 1.0: 900 cycles:\n\t10 slow (/a)\n\na 1 1.1: 30 misses:\n\t20 cold (/a)\n\n"
          "a 1 1.2: 10 misses:\n\t10 slow (/a)\n\n");
    const char *rows = RUN("top", "--metric=all", "--format=csv", "sides.txt").out;
    assert_contains(rows, ",total_percent:cycles,self:misses,");
    assert_contains(rows, ",900,100,900,100,10,25,10,25");
    assert_contains(rows, ",0,0,0,0,30,75,30,75");
    assert_contains(RUN("top", "--metric=misses", "--metric=cycles", "sides.txt").out,
                    "self weights, out of 40 misses; 900 cycles");
    assert_int_equal(RUN("top", "--metric=all", "--focus=slow", "sides.txt").status, 0);
    assert_contains(RUN("top", "--metric=cycles", "--metric=x", "sides.txt").err, "no metric 'x'");
}

/* Thread 1 has states, and thread 2 only samples. CPU 2 is of no known kind. */
static void write_cores(const char *path, uint64_t seed)
{
    struct rng rng = {seed};
    struct writer *writer = begin_database(path);
    writer_set_cpu_kind(writer, 0, CPU_EFFICIENCY);
    writer_set_cpu_kind(writer, 1, CPU_PERFORMANCE);
    writer_set_weight_unit(writer, UNIT_NS);
    const struct interval_kind states = {writer_name(writer, TEXT("thread-state")), 0,
                                         PLACE_THREAD_STATE};
    const struct interval_kind cpus = {writer_name(writer, TEXT("cpu-state")), 0, PLACE_CPU};
    for (int64_t time_ns = 0; time_ns < 200000; time_ns += 1000) {
        const struct interval state = {time_ns,
                                       1 + rng_below(&rng, 1000),
                                       .name = time_ns % 7000 ? STATE_RUNNING : STATE_BLOCKED,
                                       .owner = writer_thread(writer, 1, 1),
                                       .cpu = (int32_t)rng_below(&rng, 3),
                                       .cpu_state = STATE_RUNNING};
        writer_add_interval(writer, &states, &state);
        writer_add_interval(writer, &cpus, &state);
        writer_add_sample(writer,
                          &(struct sample){time_ns, writer_thread(writer, 1, 2),
                                           (int32_t)rng_below(&rng, 3), STATE_RUNNING, 1000});
    }
    trace_close(finish_database(writer, path));
}

TEST(each_threads_running_time_is_parted_by_kind_of_core)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const struct label path = label_printf("cores-%" PRIu64 ".db", seed);
        write_cores(path.text, seed);
        assert_has_rows(
            RUN("threads", "--format=csv", "--range=50100ns..", path.text).out, path.text, "%s",
            "SELECT ',' || round(100.0 * total(iif(kind = 'performance', ns, 0)) / sum(ns), 2) || "
            "','"
            " || round(100.0 * total(iif(kind = 'efficiency', ns, 0)) / sum(ns), 2) FROM ("
            " SELECT tid, cpu, weight AS ns FROM samples WHERE time_ns >= 50100 UNION ALL"
            " SELECT tid, cpu, max(0, start_ns + duration_ns - max(start_ns, 50100)) FROM intervals"
            " WHERE kind = 'thread-state' AND name = 'Running') JOIN cpus USING (cpu) GROUP BY "
            "tid");
        assert_contains(RUN("render", "--keys=5", path.text).out, "E cores");
        assert_contains(RUN("render", "--keys=&core<Enter>", path.text).out, "CPU 1 (P core)");
    }
}

TEST(a_name_may_be_short_and_an_unknown_one_lists_the_others)
{
    const char *file = two_counters();
    assert_contains(RUN("top", "--metric=Cycles", file).out, " cycles:P in ");
    assert_contains(RUN("top", "--metric=cpu-clock", file).out, " of cpu-clock in ");
    assert_contains(RUN("info", file).out, "metrics:\n  cycles:P");
    static const char *const commands[] = {"top", "tree", "threads", "render"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct outcome outcome = RUN(commands[i], "--metric=branches", file);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, "no metric 'branches'; it has cycles:P, ");
    }
    assert_int_equal(RUN("tree", "--metric=cycles", "--metric=cpu-clock", file).status, 2);
}

TEST(the_key_changes_the_metric_of_the_views)
{
    WRITE("two.txt", "app 7/7 1.0: 900 cycles:\n\t10 slow (/app)\n\n"
                     "other 7/8 1.1: 35 cache-misses:\n\t20 cold (/app)\n\n"
                     "app 7/7 1.2: 900 cycles:\n\t10 slow (/app)\n\n");
    assert_contains(RUN("render", "--keys=2", "two.txt").out, "1,800 cycles");
    assert_contains(RUN("render", "--keys=2M", "two.txt").out, "35 cache-misses");
    assert_lacks(RUN("render", "--keys=3M", "two.txt").out, "slow");
    assert_contains(RUN("render", "--keys=5M", "two.txt").out, "35 cache-misses");
    assert_contains(RUN("render", "--keys=2MM", "two.txt").out, "1,800 cycles");
    assert_contains(RUN("render", "--keys=3", "--metric=cache-misses", "two.txt").out, "cold");

    const char *line = strstr(RUN("render", "two.txt").out, " other ");
    assert_non_null(memchr(line, 'R', strcspn(line, "\n")));
}

TEST(diff_compares_like_with_like)
{
    WRITE("a.txt",
          "a 1 1.0: 10 cache-misses:\n\t10 f (/a)\n\na 1 1.1: 20 branches:\n\t10 f (/a)\n\n");
    WRITE("b.txt",
          "a 1 1.0: 70 branches:\n\t10 f (/a)\n\na 1 1.1: 30 cache-misses:\n\t10 f (/a)\n\n");
    WRITE("c.txt", "a 1 1.0: 70 page-faults:\n\t10 f (/a)\n\n");
    assert_contains(RUN("diff", "--format=csv", "a.txt", "b.txt").out, ",10,30,");
    assert_contains(RUN("diff", "--format=csv", "--metric=branches", "a.txt", "b.txt").out,
                    ",20,70,");
    assert_contains(RUN("diff", "a.txt", "b.txt").out, "New: b.txt, 100 ms, by cache-misses");
    assert_contains(RUN("diff", "a.txt", "c.txt").err,
                    "in cache-misses and those of c.txt in page-faults");
}

TEST(samples_without_a_period_are_not_added_to_those_with_one)
{
    WRITE("mixed.txt", "a 1 1.0: 500 cycles:\na 1 1.1: cycles:\n");
    assert_string_equal(SQL(SUMS, "mixed.txt"), "cycles|500\nsamples of cycles|1");
}

// clang-format off
#define COUNTERS(weight) NODE(SCHEMA("counters-profile", COLUMN("time", "sample-time") \
    COLUMN("core", "core") COLUMN("weight", "any") COLUMN("counters-array", "pmc-events")) \
    ROW(VALUE("sample-time", "1") "<core fmt=\"CPU 0 (E Core)\">0</core>" VALUE(weight, "1000") \
        VALUE("pmc-events", "40 7")) \
    ROW(VALUE("sample-time", "2") "<core fmt=\"CPU 4 (Performance)\">4</core>" VALUE(weight, "1000") \
        VALUE("pmc-events", "2 0")) \
    ROW(VALUE("sample-time", "3") "<core fmt=\"CPU 5 ((null) Core)\">5</core>" VALUE(weight, "1000") NONE))
#define TOC(attributes) "<?xml version=\"1.0\"?><trace-toc><run number=\"1\"><data>" \
    "<table schema=\"counters-profile\" " attributes "/></data></run></trace-toc>"

TEST(an_exports_counters_are_named_by_its_table_of_contents)
{
    WRITE("pmi.xml", EXPORT(COUNTERS("pmc-event")));
    WRITE("toc.xml", TOC("pmc-events=\"&quot;L1 MISS&quot; &quot;LOADS&quot;\" pmi-event=\"&quot;LOADS&quot;\""));
    assert_string_equal(SQL(SUMS, "pmi.xml"), "counter-1|42\ncounter-2|7\nevents|3000");
    assert_string_equal(SQL(SUMS, "pmi.xml", "toc.xml"), "L1 MISS|42\nLOADS|3000\nLOADS (counter 2)|7");
    assert_string_equal(SQL("SELECT sum(weight) FROM samples", "toc.xml", "pmi.xml"), "3000");
    WRITE("other.xml", TOC("pmc-events=\"&quot;ONE&quot;\""));
    assert_string_equal(SQL(SUMS, "pmi.xml", "other.xml"), "counter-1|42\ncounter-2|7\nevents|3000");

    write_file("cores.json", text_of(RUN("export", "--to=chrome", "pmi.xml").out));
    assert_string_equal(SQL("SELECT * FROM cpus", "pmi.xml"), "0|efficiency\n4|performance\n5|");
    assert_string_equal(SQL("SELECT * FROM cpus", "cores.json"), "0|efficiency\n4|performance\n5|");
}

TEST(profilers_side_by_side_count_time_once)
{
    WRITE("three.xml", EXPORT(COUNTERS("weight") NODE(TIME_PROFILE SAMPLE(1, MAIN_THREAD, NONE))
        NODE(PROFILE_SCHEMA("cpu-profile", "cycle-weight")
             ROW(VALUE("sample-time", "1") NONE VALUE("cycle-weight", "77") NONE))));
    assert_string_equal(SQL(SUMS, "three.xml"), "counter-1|42\ncounter-2|7\ncycles|77\ntime|1000");
    assert_string_equal(SQL("SELECT name FROM metrics WHERE is_default", "three.xml"), "time");
}
// clang-format on

static void write_spec(const char *path, bool has_several)
{
    struct keyed_fixture spec;
    struct buffer bytes = {0};
    keyed_fixture_init(&spec);
    plist_t counted = has_several ? KEYED_ARRAY(&spec, plist_new_string("A"), plist_new_string("B"))
                                  : plist_new_string("A");
    plist_t options = KEYED_DICTIONARY(&spec, plist_new_string("pmc-events"), counted,
                                       plist_new_string("pmi-event"), plist_new_string("Cycles"));
    KEYED_FINISH(&spec, &bytes, "root", KEYED_OBJECT(&spec, "attributes", options));
    write_file(path, buffer_text(&bytes));
    buffer_clear(&bytes);
}

TEST(a_bundle_names_its_counters_and_its_cores)
{
    struct bundle_fixture f = {"c.trace", XCODE_16, 1};
    for (size_t count = 1; count <= 2; count++) {
        const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
        const uint64_t counts = fixture_array(&f, (const uint64_t[]){30, 4}, count);
        fixture_store(&f, "counters-profile",
                      "time:SampleTimestamp/T thread:Thread/C weight:PMCEvent/8 "
                      "counters-array:CoreProfilePMCEventsArray",
                      NUMBERS(1000, thread, 500, counts, 2000, thread, 500, counts));
        fixture_end_run(&f);
    }
    fixture_form(&f);
    write_spec("c.trace/corespace/run1/core/stores/indexed-store-0/spec.plist", false);
    write_spec("c.trace/corespace/run2/core/stores/indexed-store-0/spec.plist", true);
    assert_string_equal(SQL(SUMS, "--run=1", "c.trace"), "A|60\nCycles|1000");
    assert_string_equal(SQL(SUMS, "--run=2", "c.trace"), "A|60\nB|8\nCycles|1000");
    assert_contains(RUN("top", "c.trace").out, "1,000 Cycles in 2 samples");
    assert_string_equal(SQL("SELECT * FROM cpus", "c.trace"), "6|efficiency\n7|performance");
}

RUN_TESTS(cmocka_unit_test(top_shows_several_metrics_side_by_side),
          cmocka_unit_test(each_threads_running_time_is_parted_by_kind_of_core),
          cmocka_unit_test(every_report_weighs_the_metric_that_is_named),
          cmocka_unit_test(a_name_may_be_short_and_an_unknown_one_lists_the_others),
          cmocka_unit_test(the_key_changes_the_metric_of_the_views),
          cmocka_unit_test(diff_compares_like_with_like),
          cmocka_unit_test(samples_without_a_period_are_not_added_to_those_with_one),
          cmocka_unit_test(an_exports_counters_are_named_by_its_table_of_contents),
          cmocka_unit_test(profilers_side_by_side_count_time_once),
          cmocka_unit_test(a_bundle_names_its_counters_and_its_cores))

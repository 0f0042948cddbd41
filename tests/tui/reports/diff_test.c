/* `diff` as a gate. Its rates of error are simulated in tests/core/query/compare/judge_test.c. */
#include "tests/support/sketch.h"

#define ROWS(...) query_rows((const char *const[]){"diff", __VA_ARGS__, "--format=tsv", NULL})
#define GATE(...) RUN("diff", "--fail-over=10", __VA_ARGS__)

#define EXITED "Target app exited"
#define STOPPED "Time limit reached"

static void check(struct outcome outcome, int status, const char *said)
{
    assert_contains(status == 0 || status == 3 ? outcome.out : outcome.err, said);
    assert_int_equal(outcome.status, status);
}

/* Instances of about one length, 100 ms apart, and then some that never end. */
static void write_loads(const char *path, int count, int length_ms, int open_count, int rest_ms)
{
    struct writer *writer = sketch_begin(path);
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    int64_t start_ns = 0;
    for (int i = 0; i < count + open_count; i++) {
        start_ns = 100 * MS * i;
        const int64_t end_ns = i < count ? start_ns + length_ms * MS + i % 2 : NO_TIME;
        sketch_signpost(writer, thread, "c", "load", (struct range){start_ns, end_ns});
    }
    sketch_state(writer, thread, STATE_RUNNING, (struct range){0, start_ns + rest_ms * MS}, 0);
    trace_close(finish_database(writer, path));
}

static void write_loop(const char *path, const char *ending, int parse_ms, int draw_ms)
{
    struct writer *writer = sketch_begin(path);
    writer_set_property(writer, PROPERTY_END_REASON, text_of(ending));
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    sketch_samples(writer, thread, STATE_RUNNING, 0, parse_ms, "main;parse");
    sketch_samples(writer, thread, STATE_RUNNING, parse_ms * MS, draw_ms, "main;draw");
    trace_close(finish_database(writer, path));
}

TEST(one_instance_is_unknown_until_there_are_several_recordings)
{
    const char *const paths[] = {"a1", "a2", "a3", "b1", "b2", "b3"};
    const int lengths_ms[] = {40, 41, 42, 80, 81, 82};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        write_loads(paths[i], 1, lengths_ms[i], 0, 90);
    check(GATE("a1", "b1"), 0, "?  unknown  load");
    check(GATE("a1", "b1"), 0, "Repeat the work under its signpost");
    assert_contains(GATE("a1", "b1", "--format=json").err, "the verdict is unknown");
    check(GATE("a1", "a2", "a3", "vs", "b1", "b2", "b3"), 3, "41.0 ms  81.0 ms");
    check(GATE("a1", "b2", "a3", "vs", "b1", "a2", "b3"), 0, "noise");
    check(GATE("a1", "a1", "vs", "b1"), 2, "given twice");
    check(GATE("a1", "a2", "b1"), 2, "OLD... vs NEW...");
    check(GATE("a1", "a2", "vs"), 2, "OLD... vs NEW...");
    check(GATE("--run=1,x", "--run=2", "a1"), 2, "not '1,x'");
}

TEST(an_instance_that_newly_never_ends_fails)
{
    write_loads("ends", 10, 20, 0, 50);
    write_loads("hangs", 3, 20, 7, 50);
    write_loads("last", 9, 20, 1, 50);
    write_loads("stopped", 9, 20, 1, 15);
    write_loads("twice", 6, 20, 14, 50);
    check(GATE("ends", "hangs"), 3, "never end");
    assert_contains(ROWS("ends", "hangs"), "signpost|unended|load||app|c|count|0|7|7|");
    check(GATE("ends", "last"), 3, "never end");
    assert_lacks(GATE("ends", "stopped").out, "never end");
    write_loads("slow", 10, 40, 0, 50);
    assert_lacks(GATE("slow", "last").out, "never end");
    check(GATE("slow", "hangs"), 3, "never end");
    check(GATE("hangs", "twice"), 0, "same");
    check(GATE("hangs", "ends"), 0, "faster");
}

TEST(the_ending_tells_more_work_from_a_longer_recording)
{
    write_loop("short-exited", EXITED, 600, 400);
    write_loop("long-exited", EXITED, 1200, 800);
    write_loop("short-stopped", STOPPED, 600, 400);
    write_loop("long-stopped", STOPPED, 1200, 800);
    write_loop("short", NULL, 600, 400);
    write_loop("long", NULL, 1200, 800);
    write_loop("slower", NULL, 1200, 400);
    check(GATE("short-exited", "long-exited"), 3,
          "New: long-exited, 2.00 s until its target exited");
    check(GATE("short-stopped", "long-stopped"), 0, "as rates: the old are scaled by 2.");
    check(GATE("short-stopped", "long-stopped", "--per=run"), 3, "as totals");
    check(GATE("short-exited", "long-exited", "--per=second"), 0, "noise    All samples");
    check(GATE("short", "long"), 0, "A longer recording would explain it");
    check(GATE("short", "long", "--per=run"), 3, "slower !  parse");
    check(GATE("short", "slower"), 3, "slower !  parse");
    check(GATE("short", "slower", "--format=markdown"), 3, "\n\nFailed: 2 figures grew");
    check(GATE("short", "long", "--format=markdown"), 0, "\n\nPassed: ");
    check(GATE("short-exited", "long-stopped"), 1, "long-stopped was stopped");
    check(GATE("short", "long", "--per=instance"), 2, "needs --signpost");
    check(GATE("short", "long", "--per=week"), 2, "run, second or instance");
}

TEST(incomplete_and_unlike_data_is_refused)
{
    write_loop("loop", EXITED, 600, 400);
    write_loads("loads", 10, 20, 0, 50);
    check(GATE("loop", "loads", "--anyway"), 1, "in common");
    const struct text whole = text_of(RUN("export", "--to=chrome", "loop").out);
    write_file("whole.json", whole);
    write_file("cut.json", (struct text){whole.data, whole.length / 2});
    check(GATE("whole.json", "cut.json"), 1, "it is incomplete (json-");
    check(GATE("cut.json", "whole.json"), 1, "it is incomplete (json-");
    check(GATE("whole.json", "cut.json", "--anyway"), 0, "All samples");
    check(RUN("top", "cut.json", "--fail-if=total > 0.9s"), 1, "cannot show that a budget is kept");
    check(RUN("top", "cut.json", "--fail-if=total > 0.9s", "--anyway"), 0, "500 ms");
    check(RUN("top", "cut.json", "--fail-if=total > 0.1s"), 3, "500 ms");
    check(RUN("sql", "SELECT 1 AS n", "cut.json", "--fail-if=n > 1"), 1, "cannot show that");
    check(RUN("sql", "SELECT 1 AS n", "cut.json", "--fail-if=n > 1", "--anyway"), 0, "1");
    write_file("lossy.folded", TEXT("main;a 5\nmain;b 99999999999999999999\n"));
    check(GATE("lossy.folded", "lossy.folded"), 1, "it is incomplete");

    struct writer *mixed = sketch_begin("mixed");
    sketch_samples(mixed, sketch_thread(mixed, 1, 1, "t"), STATE_RUNNING, 0, 5, "main");
    writer_report(mixed, SEVERITY_NOTE, "rows-missing", 1, "a trifle");
    writer_report(mixed, SEVERITY_LOSS, "rows-missing", 1, "most");
    writer_report(mixed, SEVERITY_NOTE, "rows-missing", 1, "another trifle");
    trace_close(finish_database(mixed, "mixed"));
    assert_string_equal(SQL("SELECT * FROM warnings", "mixed"), "rows-missing|3|most|warning|1");

    struct writer *writer = sketch_begin("both");
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 1000, "main;parse");
    sketch_signpost(writer, thread, "c", "load", (struct range){0, 20 * MS});
    trace_close(finish_database(writer, "both"));
    check(GATE("both", "loads"), 1, "loads: it has no samples");
    check(GATE("loop", "loads"), 1, "loads: it has no samples");
    check(GATE("both", "loop"), 1, "loop: it has no signposts");
    assert_contains(RUN("diff", "loop", "both").err, "only the new trace has signposts");
}

TEST(our_own_folded_nanoseconds_are_not_samples)
{
    write_loop("a", NULL, 60, 41);
    write_loop("b", NULL, 75, 37);
    write_file("a.folded", text_of(RUN("export", "--to=folded", "a").out));
    write_file("b.folded", text_of(RUN("export", "--to=folded", "b").out));
    check(GATE("a.folded", "b.folded", "--per=run"), 0, "No function changed");
    check(GATE("a.folded", "b.folded", "--per=second"), 1, "has no rates");
    write_file("c.folded", TEXT("main;parse 60123457\nmain;draw 41000003\n"));
    check(GATE("a.folded", "c.folded"), 0, "unknown  All samples");
}

/* Rows of an interval table, 10 s apart. */
static void write_table(const char *path, const char *schema, const char *column, const char *name,
                        int count, int length_ms)
{
    struct buffer xml = {0};
    buffer_printf(
        &xml,
        "<?xml version=\"1.0\"?>\n<trace-query-result><node><schema name=\"%s\">"
        "<col><mnemonic>start</mnemonic><engineering-type>start-time</engineering-type></col>"
        "<col><mnemonic>duration</mnemonic><engineering-type>duration</engineering-type></col>"
        "<col><mnemonic>%s</mnemonic><engineering-type>string</engineering-type></col>"
        "</schema>",
        schema, column);
    for (int i = 0; i < count; i++)
        buffer_printf(&xml,
                      "<row><start-time>%d0000000000</start-time><duration>%d000000</duration>"
                      "<string>%s</string></row>",
                      i + 1, length_ms + i % 3, name);
    buffer_add_string(&xml, "</node></trace-query-result>");
    write_file(path, buffer_text(&xml));
    buffer_clear(&xml);
}

TEST(hangs_are_compared)
{
    write_table("few.xml", "potential-hangs", "hang-type", "Hang", 5, 300);
    write_table("long.xml", "potential-hangs", "hang-type", "Hang", 5, 900);
    write_table("many.xml", "potential-hangs", "hang-type", "Hang", 50, 300);
    write_table("none.xml", "potential-hangs", "hang-type", "Hang", 0, 0);
    check(GATE("none.xml", "none.xml"), 0, "same     Hangs  (count)");
    check(GATE("none.xml", "many.xml"), 3, "slower !  Hangs  (count)");
    check(GATE("many.xml", "none.xml"), 0, "faster   Hangs  (count)");
    check(GATE("few.xml", "few.xml"), 0, "same     Hangs  (count)");
    check(GATE("few.xml", "long.xml"), 3, "slower !  Hangs  (mean)");
    check(GATE("few.xml", "many.xml", "--per=run"), 3, "slower !  Hangs  (count)");
    check(GATE("few.xml", "long.xml", "--kind=potential-hangs"), 3, "Event, by mean length");
}

TEST(launches_need_several_recordings)
{
    const char *const paths[] = {"l1", "l2", "l3", "m1", "m2", "m3"};
    for (int i = 0; i < 6; i++)
        write_table(paths[i], "life-cycle-period", "period", "Launching - Initial Frame Rendering",
                    1, (i < 3 ? 200 : 300) + i);
    check(GATE("l1", "m1"), 0, "unknown  Launch  (total)");
    check(GATE("l1", "l2", "l3", "vs", "m1", "m2", "m3"), 3, "slower !  Launching - Initial");
}

static void write_statistics(const char *path, int count)
{
    char *xml = string_printf(
        "<?xml version=\"1.0\"?>\n<trace-query-result><node xpath='//trace-toc[1]/run[1]/tracks[1]/"
        "track[1]/details[1]/detail[1]'><row category=\"Malloc 64 Bytes\" persistent-bytes=\"%d\" "
        "count-persistent=\"%d\" total-bytes=\"%d\" transient-bytes=\"0\" count-events=\"%d\" "
        "count-transient=\"0\" count-total=\"%d\"/></node></trace-query-result>",
        64 * count, count, 64 * count, count, count);
    write_file(path, text_of(xml));
    free(xml);
}

TEST(memory_is_compared_by_category)
{
    write_statistics("lean.xml", 1000);
    write_statistics("alike.xml", 1020);
    write_statistics("fat.xml", 2000);
    check(GATE("lean.xml", "alike.xml"), 0, "Category, by persistent bytes");
    check(GATE("lean.xml", "fat.xml", "--per=run"), 3, "larger !  Malloc 64 Bytes");
    assert_contains(ROWS("lean.xml", "fat.xml"),
                    "memory|allocated|Malloc 64 Bytes||||bytes|64000|128000|");
}

static void write_counter(const char *path, int weight)
{
    struct buffer text = {0};
    for (int i = 0; i < 200; i++)
        buffer_printf(&text, "a 1 1.%03d: %d counter-1:\n\t10 f (/a)\n\n", i,
                      i == 100 ? weight : 1000);
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

TEST(one_heavy_sample_of_an_unnamed_counter_is_noise)
{
    write_counter("even.txt", 1000);
    write_counter("spike.txt", 500000);
    const struct outcome outcome = GATE("even.txt", "spike.txt", "--metric=counter-1");
    assert_contains(outcome.err, "does not say which event it counts");
    check(outcome, 0, "noise    All samples");
    check(GATE("even.txt", "spike.txt"), 0, "Old: even.txt, 199 ms, by ");
}

RUN_TESTS(cmocka_unit_test(one_instance_is_unknown_until_there_are_several_recordings),
          cmocka_unit_test(an_instance_that_newly_never_ends_fails),
          cmocka_unit_test(the_ending_tells_more_work_from_a_longer_recording),
          cmocka_unit_test(incomplete_and_unlike_data_is_refused),
          cmocka_unit_test(our_own_folded_nanoseconds_are_not_samples),
          cmocka_unit_test(hangs_are_compared), cmocka_unit_test(launches_need_several_recordings),
          cmocka_unit_test(memory_is_compared_by_category),
          cmocka_unit_test(one_heavy_sample_of_an_unnamed_counter_is_noise))

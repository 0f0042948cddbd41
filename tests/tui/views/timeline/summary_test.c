/* The findings, in the `summary` report and on the first screen. */
#include "core/query/findings/findings.h"
#include "tests/support/sketch.h"

#define PATH "sketch.db"
#define FIGURES(...) query_rows((const char *const[]){"summary", "--format=tsv", __VA_ARGS__, NULL})

static const char *screen_after(const char *keys)
{
    return RUN("render", "--size=80x24", "--keys", keys, PATH).out;
}

static void add_event(struct writer *writer, const char *kind, enum placement placement,
                      owner_id owner, const char *name, const char *detail, struct range range)
{
    const string_id title = writer_name(writer, text_of(kind));
    writer_add_interval(
        writer, &(struct interval_kind){title, title, placement},
        &(struct interval){range.start_ns, range_length(range), .cpu = NO_CPU, .owner = owner,
                           .name = writer_name(writer, text_of(name)),
                           .detail = detail ? writer_name(writer, text_of(detail)) : 0});
}

static struct range ms(int64_t start, int64_t end)
{
    return (struct range){start * MS, end * MS};
}

static void finish(struct writer *writer)
{
    trace_close(finish_database(writer, PATH));
}

static void write_stalls(void)
{
    struct writer *writer = sketch_begin(PATH);
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    add_event(writer, "potential-hangs", PLACE_HANGS, thread, "Microhang", NULL, ms(0, 300));
    add_event(writer, "potential-hangs", PLACE_HANGS, thread, "Hang", NULL, ms(400, 1100));
    add_event(writer, "potential-hangs", PLACE_HANGS, thread, "Microhang", NULL, ms(1740, 2000));
    add_event(writer, "hitches", PLACE_HANGS, 0, "Hitch", NULL, ms(1200, 1250));
    finish(writer);
}

TEST(hangs_and_hitches_are_summed)
{
    write_stalls();
    const char *rows = FIGURES(PATH);
    assert_contains(rows, "hangs|count|3|");
    assert_contains(rows, "hangs|total|1260000000|ns");
    assert_contains(rows, "hangs|longest|700000000|ns|400000000|700000000|Hang");
    assert_contains(rows, "hangs|severity_total|560000000|ns|0|300000000|Microhang");
    assert_contains(rows, "hitches|rate|25");
    assert_contains(FIGURES("--range=1.3s..", PATH), "hangs|total|260000000|");
    assert_contains(FIGURES("--range=1.3s..", PATH), "hitches|count|0|");
}

TEST(a_finding_is_entered_and_esc_returns_to_it)
{
    write_stalls();
    assert_contains(screen_after(""), "3, 1.26 s in all; longest 700 ms");
    assert_contains(screen_after("i"), ">Hangs");
    assert_contains(screen_after("<Tab><Enter>"), "range: Hang, 0.400 s + 700 ms");
    assert_contains(screen_after("ijj<Enter>"), "range: Microhang");
    assert_contains(screen_after("ijj<Enter><Esc>"), " 3 of ");
    assert_lacks(screen_after("li<Esc>"), "Summary");
}

TEST(a_launch_ends_with_its_first_frame)
{
    struct writer *writer = sketch_begin(PATH);
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    add_event(writer, "life-cycle-period", PLACE_STATUS, thread, "Initializing - A", NULL,
              ms(10, 30));
    add_event(writer, "life-cycle-period", PLACE_STATUS, thread, "Launching - B", NULL,
              ms(50, 110));
    add_event(writer, "life-cycle-period", PLACE_STATUS, thread, "Foreground", NULL, ms(110, 900));
    add_event(writer, "dyld", PLACE_IN_THREAD, thread, "static initializer", "/a", ms(12, 22));
    add_event(writer, "dyld", PLACE_IN_THREAD, thread, "static initializer", "/b", ms(14, 18));
    finish(writer);
    const char *rows = FIGURES(PATH);
    assert_contains(rows, "launch|total|100000000|");
    assert_contains(rows, "launch|phase|60000000|");
    assert_contains(rows, "launch|between_phases|20000000|");
    assert_contains(rows, "launch|dyld_phase|10000000|");
    assert_contains(rows, "launch|dyld_image|4000000|ns|14000000|4000000|/b");
    assert_lacks(rows, "Foreground");
}

TEST(signposts_lead_by_total_and_not_by_the_longest)
{
    struct writer *writer = sketch_begin(PATH);
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    for (int64_t i = 0; i < 20; i++)
        sketch_signpost(writer, thread, "UI", "commit", ms(100 * i, 100 * i + (i == 7 ? 90 : 20)));
    sketch_signpost(writer, thread, "UI", "scroll", ms(2000, 2300));
    sketch_signpost(writer, thread, "UI", "commit", (struct range){2100 * MS, NO_TIME});
    finish(writer);
    const char *rows = FIGURES(PATH);
    assert_contains(rows, "signposts|count|20|");
    assert_contains(rows, "signposts|total|470000000|ns|700000000|90000000|app:UI:commit");
    assert_contains(rows, "signposts|unended|1|count|2100000000|");
    assert_contains(rows, "signposts|outlier|90000000|");
    assert_contains(screen_after(")<Enter>"), "range: commit");
    assert_contains(screen_after("l)<Enter>"), "range: scroll");
}

static void write_work(int sample_count)
{
    struct writer *writer = sketch_begin(PATH);
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 2 * sample_count, "main;loop;sys`malloc");
    sketch_samples(writer, thread, STATE_RUNNING, 0, sample_count, "main;loop;sys`free");
    sketch_samples(writer, thread, STATE_RUNNING, 0, sample_count, "main;draw");
    sketch_samples(writer, thread, STATE_BLOCKED, 0, 50, "main;sys`CFRunLoopRun;sys`mach_msg");
    sketch_samples(writer, thread, STATE_BLOCKED, 0, 7, "main;load;sys`read");
    finish(writer);
}

TEST(own_code_is_charged_with_what_it_calls_and_parking_is_no_wait)
{
    write_work(10);
    const char *report = RUN("summary", PATH).out;
    assert_contains(report, "75.0%  loop");
    assert_contains(report, "50.0%  malloc");
    assert_contains(report, "7.00 ms  Blocked in read, from load");
    assert_lacks(report, "mach_msg");
    assert_contains(screen_after("i<Enter>"), "callee  ├─ malloc");
    assert_lacks(screen_after(""), "signpost");
    assert_lacks(screen_after(""), ") longest");
    assert_lacks(screen_after("6"), "sort");
}

static bool refuse(void *context, const char *stage, double fraction)
{
    (void)context;
    (void)stage;
    (void)fraction;
    return false;
}

TEST(a_cancel_leaves_out_only_what_needs_a_scan)
{
    write_work(5000);
    struct trace *trace = trace_open(PATH, &(struct error){0});
    struct frames frames = {trace};
    struct stack_table stacks = {&frames};
    struct selection selection;
    struct findings findings = {0};
    selection_init(&selection, trace, ALL_TIME);
    assert_false(findings_find(&findings, &selection, &stacks, &(struct progress){refuse}));
    assert_null(findings_first(&findings, TOPIC_CPU, "own_code"));
    assert_non_null(findings_first(&findings, TOPIC_CPU, "function"));
    assert_true(findings_find(&findings, &selection, &stacks, &(struct progress){0}));
    assert_string_equal(findings_first(&findings, TOPIC_CPU, "own_code")->detail, "loop");
    findings_clear(&findings);
    selection_clear(&selection);
    stack_table_clear(&stacks);
    frames_clear(&frames);
    trace_close(trace);
}

TEST(the_first_frame_of_a_large_trace_does_not_wait_for_a_scan)
{
    write_work(25000);
    assert_contains(screen_after(""), "i finds more");
    assert_contains(screen_after(""), "50.0%  malloc");
    assert_contains(screen_after("i"), "75.0%  loop");
}

TEST(events_in_one_column_are_opened_on_and_ranked_across_lanes)
{
    struct writer *writer = sketch_begin(PATH);
    const owner_id first = sketch_thread(writer, 1, 1, "Main Thread");
    const owner_id second = sketch_thread(writer, 1, 2, "worker");
    add_event(writer, "call", PLACE_IN_THREAD, first, "brief", NULL, ms(1, 4));
    add_event(writer, "call", PLACE_IN_THREAD, second, "long", NULL, ms(2, 9));
    add_event(writer, "noise", PLACE_GENERIC, 0, "late", NULL, ms(40000, 40001));
    finish(writer);
    assert_contains(screen_after(""), "[brief");
    assert_lacks(screen_after("0"), "[brief");
    assert_contains(screen_after(")<Enter>"), "range: long");
    assert_contains(screen_after("))<Enter>"), "range: brief");
}

RUN_TESTS(cmocka_unit_test(hangs_and_hitches_are_summed),
          cmocka_unit_test(a_finding_is_entered_and_esc_returns_to_it),
          cmocka_unit_test(a_launch_ends_with_its_first_frame),
          cmocka_unit_test(signposts_lead_by_total_and_not_by_the_longest),
          cmocka_unit_test(own_code_is_charged_with_what_it_calls_and_parking_is_no_wait),
          cmocka_unit_test(a_cancel_leaves_out_only_what_needs_a_scan),
          cmocka_unit_test(the_first_frame_of_a_large_trace_does_not_wait_for_a_scan),
          cmocka_unit_test(events_in_one_column_are_opened_on_and_ranked_across_lanes))

/* The reports as a user runs them. */
#include "tests/support/sketch.h"

#define ROWS(...) query_rows((const char *const[]){__VA_ARGS__, "--format=tsv", NULL})

static struct range ms(int64_t start, int64_t end)
{
    return (struct range){start * MS, end * MS};
}

/* `ui` works, waits for a lock that `helper` frees, and works on. `sampled` has no states. */
static void write_story(void)
{
    struct writer *writer = sketch_begin("story.db");
    const owner_id ui = sketch_thread(writer, 1, 11, "ui");
    const owner_id helper = sketch_thread(writer, 1, 12, "helper");
    const owner_id sampled = sketch_thread(writer, 2, 21, "sampled");
    sketch_state(writer, ui, STATE_RUNNING, ms(0, 10), 0);
    sketch_state(writer, ui, STATE_BLOCKED, ms(10, 40), 0);
    sketch_state(writer, ui, STATE_RUNNABLE, ms(40, 41), helper);
    sketch_state(writer, ui, STATE_RUNNING, ms(41, 100), 0);
    sketch_system_call(writer, ui, "psynch_mutexwait", ms(9, 42), "main;sys`lock");
    sketch_samples(writer, ui, STATE_RUNNING, 0, 10, "main;=load");
    sketch_samples(writer, ui, STATE_RUNNING, 41 * MS, 59, "main;draw;sys`fill");
    sketch_state(writer, helper, STATE_RUNNING, ms(0, 40), 0);
    sketch_state(writer, helper, STATE_BLOCKED, ms(40, 100), 0);
    sketch_system_call(writer, helper, "workq_kernreturn", ms(40, 100), "");
    sketch_samples(writer, sampled, STATE_RUNNING, 0, 4, "main");
    sketch_samples(writer, sampled, STATE_BLOCKED, 10 * MS, 6, "main;sys`read");
    sketch_samples(writer, sampled, STATE_BLOCKED, 16 * MS, 50,
                   "main;sys`__CFRunLoopServiceMachPort;sys`mach_msg;sys`mach_msg2_trap");
    sketch_signpost(writer, ui, "c", "frame", ms(5, 45));
    sketch_signpost(writer, ui, "c", "frame", ms(30, 50));
    sketch_signpost(writer, ui, "c", "frame", ms(90, 93));
    sketch_signpost(writer, ui, "c", "frame", (struct range){60 * MS, NO_TIME});
    sketch_signpost(writer, helper, "d", "frame", ms(0, 2));
    trace_close(finish_database(writer, "story.db"));
}

static void check_fails(struct outcome outcome, int status, const char *message)
{
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, status);
}

TEST(top_and_tree)
{
    write_story();
    assert_string_equal(RUN("tree", "story.db", "--thread", "ui").out,
                        "story.db: 69.0 ms in 69 samples of running threads\n\n"
                        "  Total       %     Self  Function\n"
                        "69.0 ms  100.0%        -  main  (App)\n"
                        "59.0 ms   85.5%        -  ├ draw  (App)\n"
                        "59.0 ms   85.5%  59.0 ms  │ fill  (sys)\n"
                        "10.0 ms   14.5%  10.0 ms  └ =load  (App)\n");
    assert_lacks(RUN("tree", "story.db", "--heaviest").out, "load");
    assert_lacks(RUN("tree", "story.db", "--depth=2").out, "fill");
    assert_contains(RUN("tree", "story.db", "--by-state").out, "Blocked");
    assert_contains(RUN("top", "story.db", "--format=csv").out, "\n'=load,App,10000000,");
    assert_contains(RUN("top", "story.db", "--format=json", "--hide-system").out,
                    "[\n{\"function\":\"draw\",\"image\":\"App\",\"self\":59000000,");
    assert_string_equal(ROWS("top", "story.db", "--focus=draw", "--by-total", "--limit=1"),
                        "draw|App|0|0|59000000|100|ns|0|59|||0");
    assert_contains(RUN("top", "story.db", "--process=App2", "--range=10ms..").err, "--all-states");
}

TEST(threads_count_overlapping_instances_once)
{
    write_story();
    assert_contains(RUN("threads", "story.db", "--signpost", "c:frame").out,
                    "ui took 17.0 ms of CPU to perform c:frame, in 48.0 ms of wall time (exact)");
    assert_string_equal(ROWS("threads", "story.db", "--signpost=frame", "--thread=0xc"),
                        "helper|12|App1|1|exact|ns|37000000|0|13000000|0|0|0|0|0|2000000");
    assert_contains(ROWS("threads", "story.db", "--signpost=frame", "--own-thread"),
                    "helper|12|App1|1|exact|ns|2000000|0|0|");
    assert_contains(RUN("threads", "story.db").out, "estimated  ~4.00 ms");
}

TEST(waits_name_their_call_and_waker)
{
    write_story();
    assert_string_equal(
        ROWS("threads", "story.db", "--waits", "--range=12ms.."),
        "ui|11|1|Blocked|0|exact|ns|28000000|10000000|30000000||psynch_mutexwait|helper|12|"
        "lock < main||\n"
        "sampled|21|2|Blocked|0|estimated|ns|4000000|||4||||read < main||\n"
        "ui|11|1|Runnable|0|exact|ns|1000000|40000000|1000000||psynch_mutexwait|helper|12|"
        "lock < main||\n"
        "helper|12|1|Blocked|1|exact|ns|60000000|40000000|60000000||workq_kernreturn|||||\n"
        "sampled|21|2|Blocked|1|estimated|ns|50000000|||50||||"
        "mach_msg2_trap < mach_msg < __CFRunLoopServiceMachPort < main||");
}

TEST(signposts_keep_open_ones_out)
{
    write_story();
    assert_string_equal(
        ROWS("signposts", "story.db", "--signpost=app:c:frame"),
        "app|c|frame|3|0|1|63000000|3000000|20000000|40000000|40000000|5000000|17000000|ns|exact");
    assert_contains(ROWS("signposts", "story.db", "--range=..4ms"), "app|d|frame|1|");
    assert_lacks(ROWS("signposts", "story.db", "--thread=ui"), "app|d|");
}

TEST(mistakes_are_explained)
{
    write_story();
    check_fails(RUN("top", "story.db", "--thread=helpr"), 1, "the nearest: 'helper'");
    check_fails(RUN("top", "story.db", "--process=app2"), 1, "the nearest: 'App2'");
    check_fails(RUN("tree", "story.db", "--signpost=Frames"), 1, "the nearest: 'frame'");
    check_fails(RUN("tree", "story.db", "--focus=drew"), 1, "the nearest: 'draw'");
    check_fails(RUN("top", "story.db", "--signpost=d:frame", "--range=50ms.."), 1, "no instance");
    check_fails(RUN("top", "story.db", "--range=5..6"), 1, "after the last event");
    check_fails(RUN("top", "story.db", "--range=2s..1s"), 2, "must end after");
    check_fails(RUN("top", "story.db", "--range=soon"), 2, "1.2s..1.5s");
    check_fails(RUN("top", "story.db", "--own-thread"), 2, "needs --signpost");
    check_fails(RUN("diff", "story.db"), 2, "--run OLD --run NEW");
    check_fails(RUN("diff", "story.db", "story.db", "--fail-over=much"), 2, "percentage");

    struct writer *writer = sketch_begin("bare.db");
    sketch_system_call(writer, sketch_thread(writer, 1, 1, "t"), "read", ms(0, 1), "");
    trace_close(finish_database(writer, "bare.db"));
    check_fails(RUN("top", "bare.db", "--kind=samples"), 1, "has no samples");
    check_fails(RUN("top", "story.db", "--by-count"), 1, "name them with --kind");
    check_fails(RUN("threads", "bare.db"), 1, "has no thread states");
    check_fails(RUN("signposts", "bare.db"), 1, "has no signposts");
    check_fails(RUN("diff", "bare.db", "story.db"), 1, "bare.db: it has no samples");
}

/* Ten jobs, each some milliseconds of one function, and of which the last may do more. */
static void write_jobs(const char *path, const char *stack, int length_ms, int extra_ms)
{
    struct writer *writer = sketch_begin(path);
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    for (int i = 0; i < 10; i++) {
        const int start = i * 1000, end = start + length_ms + i % 3, extra = i == 9 ? extra_ms : 0;
        sketch_samples(writer, thread, STATE_RUNNING, start * MS, end - start, stack);
        sketch_samples(writer, thread, STATE_RUNNING, end * MS, extra, "main;retry");
        sketch_signpost(writer, thread, "c", "job", ms(start, end + extra));
    }
    trace_close(finish_database(writer, path));
}

TEST(diff_tells_change_from_noise)
{
    write_jobs("old.db", "main;parse", 50, 0);
    write_jobs("slow.db", "main;parse", 75, 0);
    write_jobs("alike.db", "main;parse", 51, 0);
    write_jobs("renamed.db", "main;scan", 50, 0);
    check_fails(RUN("diff", "old.db", "slow.db", "--fail-over=10"), 3, "more than 10%");
    assert_int_equal(RUN("diff", "old.db", "slow.db", "--fail-over=60%").status, 0);
    assert_int_equal(RUN("diff", "slow.db", "old.db", "--fail-over=0").status, 0);
    assert_int_equal(RUN("diff", "old.db", "alike.db", "--fail-over=0").status, 0);
    assert_int_equal(RUN("diff", "old.db", "renamed.db", "--fail-over=0").status, 0);
    assert_contains(RUN("diff", "old.db", "alike.db").out, "No function changed");
    const char *rows = ROWS("diff", "old.db", "slow.db");
    assert_contains(rows, "function|self|parse|App|||ns|509000000|759000000|250000000|49.12|");
    assert_contains(rows, "signpost|mean|job||app|c|ns|50900000|75900000|25000000|49.12|");
}

TEST(the_slowest_instance_shows_what_it_did_more)
{
    write_jobs("jobs.db", "main;parse", 50, 80);
    const struct outcome outcome = RUN("signposts", "jobs.db", "--slowest");
    assert_contains(outcome.out, "the slowest job, at 9.000 000 s, took 130 ms");
    assert_contains(outcome.out, "slower   retry");
    assert_lacks(outcome.out, "parse");
    assert_contains(ROWS("signposts", "jobs.db", "--slowest"), "parse|App|||ns|51000000|50000000|");
}

TEST(flattening_folds_direct_recursion_only)
{
    struct writer *writer = sketch_begin("deep.db");
    sketch_samples(writer, sketch_thread(writer, 1, 1, "t"), STATE_RUNNING, 0, 1, "a;a;sys`b;a");
    trace_close(finish_database(writer, "deep.db"));
    assert_contains(ROWS("tree", "deep.db", "--flatten"), "3|2|2|function|a|");
    assert_lacks(ROWS("tree", "deep.db", "--flatten"), "4|3|3|");
    assert_lacks(ROWS("tree", "deep.db", "--flatten", "--hide-system"), "2|1|1|");
}

TEST(comparisons_and_stacks_show_the_source)
{
    struct writer *writer = sketch_begin("lines.db");
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    const struct frame frame = {TEXT("parse"), .file = TEXT("/src/Parser.swift"), .line = 12};
    struct sample sample = {0,      thread,
                            NO_CPU, STATE_RUNNING,
                            MS,     writer_stack_push(writer, 0, writer_frame(writer, &frame))};
    for (; sample.time_ns < 100 * MS; sample.time_ns += MS)
        writer_add_sample(writer, &sample);
    sketch_signpost(writer, thread, "c", "job", ms(0, 90));
    sketch_signpost(writer, thread, "c", "job", ms(95, 100));
    trace_close(finish_database(writer, "lines.db"));
    assert_contains(RUN("top", "lines.db").out, "parse  Parser.swift:12");
    assert_contains(RUN("signposts", "lines.db", "--slowest").out, "parse  Parser.swift:12");
    assert_contains(RUN("render", "--size=120x30", "--keys=4ac", "lines.db").out,
                    "Parser.swift:12");
    assert_contains(RUN("render", "--size=120x30", "--keys=G4<Tab>", "lines.db").out,
                    "Parser.swift:12");
}

/* As Sampler records it: no states. One thread is named for its function, and one has no symbols.
 */
static void write_bare(void)
{
    struct writer *writer = sketch_begin("bare.db");
    const owner_id proxy = sketch_thread(
        writer, 1, 1, "void* std::__1::__thread_proxy<std::__1::tuple<std::__1::thread>>(void*)");
    sketch_samples(writer, proxy, STATE_NONE, 0, 1700, "main;Apply");
    sketch_samples(writer, proxy, STATE_NONE, 1700 * MS, 1, "main;rare");
    struct frame frame = {.address = 0x1234};
    const stack_id stack = writer_stack_push(writer, 0, writer_frame(writer, &frame));
    struct sample sample = {0,    sketch_thread(writer, 1, 2, "b"), NO_CPU, STATE_NONE, 400 * MS,
                            stack};
    writer_add_sample(writer, &sample);
    trace_close(finish_database(writer, "bare.db"));
}

TEST(tables_claim_no_more_than_the_trace_knows)
{
    write_bare();
    const char *top = RUN("top", "bare.db").out;
    assert_contains(top, "in 1,702 samples\n");
    assert_contains(top, "Apply  (App)");
    assert_contains(top, "1.00 ms   0.0%"); /* 0.048%, which two roundings make 0.1% */
    assert_contains(top, "19.0% is in code without symbols");
    assert_lacks(RUN("top", "bare.db", "--thread=1").out, "without symbols");
    assert_contains(ROWS("top", "bare.db"), "rare|App|1000000|0.05|");

    assert_lacks(RUN("threads", "bare.db").out, "tuple");
    assert_contains(ROWS("threads", "bare.db"), "tuple");
    assert_contains(RUN("threads", "bare.db", "--range=1.2ms..1.3ms").err, "no state or sample");
    write_story();
    assert_lacks(RUN("threads", "story.db", "--thread=sampled").out, "Woken by");
    assert_lacks(RUN("threads", "story.db", "--thread=helper").out, "Stack");
}

/* Samples of 1 ms that came `gap_ms` apart. One thread always waits, and one runs half the time. */
static void write_rounds(int64_t gap_ms, bool has_states)
{
    struct writer *writer = sketch_begin("rounds.db");
    const owner_id waiter = sketch_thread(writer, 1, 1, "waiter");
    const owner_id worker = sketch_thread(writer, 1, 2, "worker");
    if (!has_states)
        writer_set_wall_time(writer);
    for (int64_t round = 0; round < 100; round++) {
        const enum state waits = has_states ? STATE_BLOCKED : STATE_NONE;
        const enum state works = has_states && round < 50 ? STATE_RUNNING : waits;
        sketch_samples(writer, waiter, waits, round * gap_ms * MS, 1, "main;wait");
        sketch_samples(writer, worker, works, round * gap_ms * MS, 1, round < 50 ? "work" : "rest");
    }
    trace_close(finish_database(writer, "rounds.db"));
}

TEST(times_follow_the_real_spacing_where_waiting_threads_are_sampled)
{
    write_rounds(4, true);
    const struct outcome outcome = RUN("threads", "rounds.db");
    assert_contains(outcome.out, "~200 ms  ~200 ms");
    assert_contains(outcome.out, "-  ~400 ms");
    assert_contains(outcome.err, "samples of 1.00 ms came 4.00 ms apart");
    assert_contains(RUN("top", "rounds.db").out, "200 ms in 50 samples");
    assert_contains(RUN("info", "rounds.db").out, "CPU 200 ms");
    assert_contains(RUN("render", "--keys=5", "rounds.db").out, "samples 4.00 ms apart");
    assert_string_equal(SQL("SELECT sum(weight) FROM samples", "rounds.db"), "200000000");

    write_rounds(1, true);
    assert_string_equal(RUN("threads", "rounds.db").err, "");
}

TEST(samples_of_all_threads_without_states_are_not_called_running)
{
    write_rounds(4, false);
    assert_contains(RUN("threads", "rounds.db").out, "Running or waiting");
    assert_contains(RUN("threads", "--format=json", "rounds.db").out, "\"running\":null");
    assert_contains(RUN("threads", "--format=json", "rounds.db").out, "\"unknown\":400000000");
}

RUN_TESTS(cmocka_unit_test(comparisons_and_stacks_show_the_source),
          cmocka_unit_test(flattening_folds_direct_recursion_only),
          cmocka_unit_test(tables_claim_no_more_than_the_trace_knows),
          cmocka_unit_test(top_and_tree),
          cmocka_unit_test(threads_count_overlapping_instances_once),
          cmocka_unit_test(waits_name_their_call_and_waker),
          cmocka_unit_test(signposts_keep_open_ones_out), cmocka_unit_test(mistakes_are_explained),
          cmocka_unit_test(diff_tells_change_from_noise),
          cmocka_unit_test(the_slowest_instance_shows_what_it_did_more),
          cmocka_unit_test(times_follow_the_real_spacing_where_waiting_threads_are_sampled),
          cmocka_unit_test(samples_of_all_threads_without_states_are_not_called_running))

/* `why`, --during and the Why view, as a user sees them. */
#include "tests/support/sketch.h"

#define IN_MS(start, end) ((struct range){(start)*MS, (end)*MS})

static void add_interval(struct writer *writer, const char *kind, enum placement placement,
                         owner_id owner, const char *name, struct range range, const char *fields)
{
    writer_add_interval(writer,
                        &(struct interval_kind){writer_name(writer, text_of(kind)), 0, placement},
                        &(struct interval){.start_ns = range.start_ns,
                                           .duration_ns = range_length(range),
                                           .name = writer_name(writer, text_of(name)),
                                           .fields = writer_text(writer, text_of(fields)),
                                           .owner = owner,
                                           .cpu = NO_CPU});
}

static void add_state(struct writer *writer, owner_id thread, const char *state, struct range range,
                      const char *fields)
{
    add_interval(writer, "thread-state", PLACE_THREAD_STATE, thread, state, range, fields);
}

/* In a hang, ui waits for a lock of holder, which is preempted, and asks another process. */
static const char *write_chain(void)
{
    remove("chain.db");
    struct writer *writer = sketch_begin("chain.db");
    const owner_id ui = sketch_thread(writer, 1, 10, "ui"),
                   holder = sketch_thread(writer, 1, 11, "holder");
    const owner_id server = sketch_thread(writer, 2, 20, "server"),
                   hog = sketch_thread(writer, 1, 12, "hog");
    writer_set_target(writer, 1);
    writer_set_main_thread(writer, ui);
    sketch_state(writer, ui, STATE_RUNNING, IN_MS(0, 10), 0);
    add_state(writer, ui, "Blocked", IN_MS(10, 100), "{\"priority\":47}");
    sketch_system_call(writer, ui, "psynch_mutexwait", IN_MS(10, 101), "main;draw;sys`lock");
    sketch_state(writer, ui, STATE_RUNNABLE, IN_MS(100, 101), holder);
    sketch_state(writer, ui, STATE_RUNNING, IN_MS(101, 110), 0);
    sketch_state(writer, ui, STATE_RUNNING, IN_MS(120, 200), 0);

    add_state(writer, holder, "Preempted", IN_MS(0, 25),
              "{\"preempted-by-thread\":12,\"preempted-by-priority\":81}");
    sketch_state(writer, holder, STATE_BLOCKED, IN_MS(25, 95), 0);
    sketch_system_call(writer, holder, "recv", IN_MS(25, 96), "work;sys`recv");
    sketch_state(writer, holder, STATE_RUNNABLE, IN_MS(95, 96), server);
    add_state(writer, holder, "Running", IN_MS(96, 101), "{\"priority\":4}");

    sketch_state(writer, server, STATE_RUNNING, IN_MS(0, 94), 0);
    sketch_state(writer, server, STATE_INTERRUPTED, (struct range){94 * MS, 94 * MS + 10}, 0);
    sketch_state(writer, server, STATE_RUNNING, (struct range){94 * MS + 10, 150 * MS}, 0);
    sketch_samples(writer, server, STATE_RUNNING, 0, 25, "serve;earlier");
    sketch_samples(writer, server, STATE_RUNNING, 25 * MS, 63, "serve;query;sys`memcpy");
    sketch_samples(writer, server, STATE_RUNNING, 88 * MS, 7, "serve;reply");
    sketch_state(writer, hog, STATE_RUNNING, IN_MS(0, 200), 0);

    add_interval(writer, "potential-hangs", PLACE_HANGS, ui, "Hang", IN_MS(10, 101), NULL);
    const owner_id process = writer_process(writer, 1);
    add_interval(writer, "hitches", PLACE_HANGS, process, "0x1", IN_MS(0, 4), NULL);
    add_interval(writer, "life-cycle-period", PLACE_STATUS, process, "Initializing - A",
                 IN_MS(0, 2), NULL);
    add_interval(writer, "life-cycle-period", PLACE_STATUS, process, "Launching - B", IN_MS(3, 8),
                 NULL);
    add_interval(writer, "life-cycle-period", PLACE_STATUS, process, "Foreground", IN_MS(8, 200),
                 NULL);
    writer_add_signpost(writer, &(struct signpost){30 * MS, 69 * MS,
                                                   .name = writer_name(writer, TEXT("job")),
                                                   .owner = hog, .end_owner = holder});
    trace_close(finish_database(writer, "chain.db"));
    return "chain.db";
}

static const char *screen(const char *path, const char *size, const char *keys)
{
    const struct outcome outcome = RUN("render", "--size", size, "--keys", keys, path);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

TEST(a_hang_is_followed_across_processes)
{
    const char *path = write_chain();
    const char *text = RUN("why", "--during", "hangs", path).out;
    assert_contains(text,
                    "The hang took 91.0 ms: 99% waiting for a mutex held by holder, which was "
                    "mostly waiting in recv for server of App2, which was in query.");
    assert_contains(
        text, "ui waited 90.0 ms for a thread of lower priority: holder had 4 against its 47.");
    assert_contains(text, "by hog (priority 81)");

    /* Only the samples within the steps count, with the one that fell in the interrupt. */
    text = RUN("why", "--during", "hangs", "--format=csv", path).out;
    assert_contains(text, "thread,tid,pid,state,call,function,on_path_ns,percent,basis,");
    assert_contains(text, "server,20,2,Running,,query,62999991,69.23,estimated,");
    assert_contains(text, "server,20,2,Running,,reply,6999999,");
    assert_contains(text, "holder,11,1,Preempted,,,15000000,16.48,exact,");
    assert_lacks(text, "earlier");
    assert_lacks(text, "\nhog");
}

TEST(a_gap_is_a_step)
{
    const char *text =
        RUN("why", "--range", "105ms..125ms", "--steps", "--format=csv", write_chain()).out;
    assert_contains(text, "ui,10,1,Running,,,5000000,25,exact,105000000,");
    assert_contains(text, "ui,10,1,Not recorded,,,10000000,50,,110000000,");
}

TEST(a_signpost_is_followed_back_from_where_it_ended)
{
    const char *path = write_chain();
    const char *text = RUN("why", "--signpost", "job", path).out;
    assert_contains(text, "job took 69.0 ms: 94% waiting in recv for server");
    assert_contains(text, "It began on hog, and is followed back from its end on holder.");
    assert_contains(RUN("why", "--signpost", "job", "--thread", "hog", path).out,
                    "hog spent 69.0 ms: 100% running.");
}

TEST(during_selects_for_every_report)
{
    const char *path = write_chain();
    assert_contains(RUN("why", "--during", "launch", path).out,
                    "The launch took 8.00 ms: 100% running.");
    assert_contains(RUN("why", "--during", "hitches", path).out,
                    "The hitch took 4.00 ms: 100% running.");
    assert_contains(RUN("why", "--during", "hangs", "--during", "potential-hangs:Hang", path).out,
                    "The hang took 91.0 ms");
    assert_contains(RUN("top", "--during", "syscall:recv", path).out, "memcpy");
    assert_lacks(RUN("top", "--during", "syscall:recv", path).out, "earlier");
    assert_contains(RUN("threads", "--during", "hangs", path).out,
                    "during hangs, 1 event covering 91.0 ms");
    assert_contains(RUN("top", "--during", "hngs", path).err, "the nearest: 'hangs'");
    assert_contains(RUN("top", "--during", "hangs:Micro", path).err, "has no instance");
    assert_int_equal(RUN("why", "--during", "hangs", "--signpost", "job", path).status, 2);
}

TEST(samples_alone_give_an_estimate)
{
    struct writer *writer = sketch_begin("sampled.db");
    const owner_id ui = sketch_thread(writer, 1, 10, "ui");
    sketch_samples(writer, ui, STATE_RUNNING, MS / 2, 20, "main;parse");
    sketch_samples(writer, ui, STATE_BLOCKED, 20 * MS + MS / 2, 50, "main;load;sys`__read");
    sketch_samples(writer, sketch_thread(writer, 1, 11, "other"), STATE_RUNNING, 0, 100, "spin");
    sketch_signpost(writer, ui, "io", "open", IN_MS(0, 100));
    for (int64_t i = 0; i < 40; i++)
        sketch_signpost(writer, ui, "io", "brief",
                        (struct range){i * MS / 3, i * MS / 3 + MS / 10});
    trace_close(finish_database(writer, "sampled.db"));

    const char *text = RUN("why", "--signpost", "open", "sampled.db").out;
    assert_contains(text, "open took 100 ms: about 50% blocked in read, called from load.");
    assert_contains(text, "Estimated from samples");
    assert_contains(text, "not known to be a cause: other (100 ms).");
    assert_contains(text, "To follow waits to their cause, record with");
    text = RUN("why", "--signpost", "open", "--format=csv", "sampled.db").out;
    assert_contains(text, "ui,10,1,Not running,,,30000000,30,estimated");
    assert_contains(text, "ui,10,1,Running,,parse,20000000,20,estimated");
    assert_contains(RUN("why", "--signpost", "brief", "sampled.db").out, "about 100% running");
}

#define LEAVES(time, state)                                                          \
    "app 1/1 [000] " time                                                            \
    ": sched:sched_switch: prev_comm=app prev_pid=1 prev_prio=110 prev_state=" state \
    " ==> next_comm=busy next_pid=2 next_prio=120\n\n"
#define RETURNS(time)                                                            \
    "busy 2/2 [000] " time                                                       \
    ": sched:sched_switch: prev_comm=busy prev_pid=2 prev_prio=120 prev_state=R" \
    " ==> next_comm=app next_pid=1 next_prio=110\n\n"
#define WAKES(time, stack)                                                                        \
    "busy 2/2 [000] " time ": sched:sched_waking: comm=app pid=1 prio=110 target_cpu=000\n" stack \
    "\n"
#define IN_KERNEL(symbol) "\tffffffff81000e46 " symbol " ([kernel.kallsyms])\n"

TEST(perf_tells_timers_from_threads)
{
    /* clang-format off */
    write_file("perf.txt", TEXT(
        LEAVES("1.000000", "S") WAKES("1.010500", IN_KERNEL("hrtimer_wakeup")) RETURNS("1.011000")
        LEAVES("1.012000", "S") WAKES("1.032050", IN_KERNEL("futex_wake")) RETURNS("1.033000")
        LEAVES("1.034000", "S") WAKES("1.039050", "") RETURNS("1.040000")
        LEAVES("1.041000", "S") WAKES("1.044500", "") RETURNS("1.045000")
        LEAVES("1.046000", "R") RETURNS("1.048000")));
    /* clang-format on */
    assert_string_equal(
        SQL("SELECT waker_tid, detail FROM intervals WHERE name = 'Runnable' ORDER BY start_ns",
            "perf.txt"),
        "|made runnable by an interrupt\n2|\n|probably made runnable by a timer\n2|");
    const char *text = RUN("why", "--thread", "1", "perf.txt").out;
    assert_contains(text, "The chain is not certain");
    assert_contains(text, "had 120 against its 110, where less is more urgent.");
    assert_contains(text, "busy (priority 120)");
}

#define SWITCH(task, time, from, state, to, next)                                                  \
    task " [000] " time ": sched:sched_switch: prev_comm=" from " prev_prio=120 prev_state=" state \
         " ==> next_comm=" to " next_pid=" next " next_prio=120\n"
#define APP_LEAVES(time, state, to, next) SWITCH("app 1/1", time, "app prev_pid=1", state, to, next)
#define SAMPLE(time, event, function) \
    "app 1/1 [000] " time ": " event ":\n\t401" function " (/app)\n\n"

TEST(samples_that_count_events_claim_no_time)
{
    /* clang-format off */
    write_file("faults.txt", TEXT(
        SAMPLE("1.000000", "3 page-faults", "000 touch") SAMPLE("1.100000", "1 page-faults", "100 load")
        SAMPLE("1.200000", "0 page-faults", "100 load")));
    write_file("cycles.txt", TEXT(
        SAMPLE("1.000000", "3000 cycles", "000 f") SAMPLE("1.100000", "3000 cycles", "000 f")));
    write_file("switched.txt", TEXT(
        RETURNS("1.000000") SAMPLE("1.001000", "1 page-faults", "000 touch") LEAVES("1.100000", "S")));
    /* clang-format on */
    const char *text = RUN("why", "faults.txt").out;
    assert_contains(text, "200 ms: how much of that was running is not known.");
    assert_contains(text, "page-faults. Of that metric, 75.0% is in touch, 25.0% in load.");
    assert_contains(text, "-e cpu-clock");
    assert_contains(RUN("why", "--format=csv", "cycles.txt").out, ",1,1,Unknown,,,100000000,100,");
    assert_contains(RUN("why", "--thread", "1", "switched.txt").out, "100 ms: 100% running.");
}

TEST(a_preemption_names_who_held_the_cpu)
{
    /* clang-format off */
    write_file("held.txt", TEXT(
        APP_LEAVES("0.999000", "R", "x", "2") "\n"
        SWITCH("x 1/2", "0.999001", "x prev_pid=2", "S", "app", "1") "\n"
        APP_LEAVES("1.000000", "R", "x", "2") "\n"
        SWITCH("x 1/2", "1.000100", "x prev_pid=2", "S", "y", "3") "\n"
        SWITCH("y 1/3", "1.100000", "y prev_pid=3", "S", "app", "1") "\n"));
    /* clang-format on */
    const char *text = RUN("why", "--thread", "1", "held.txt").out;
    assert_contains(text, "waiting for a CPU that was held by y.");
    assert_contains(text, "first by x");
}

TEST(a_wait_for_a_forked_child_is_told_and_found)
{
    /* clang-format off */
    write_file("fork.txt", TEXT(
        APP_LEAVES("1.000000", "S", "app", "2") "\n"
        "app 2/2 [000] 1.099000: sched:sched_waking: comm=app pid=1 prio=120 target_cpu=000\n"
        IN_KERNEL("try_to_wake_up") "\n"
        SWITCH("app 2/2", "1.100000", "app prev_pid=2", "S", "app", "1") "\n"
        APP_LEAVES("1.300000", "S", "app", "2") IN_KERNEL("__schedule") IN_KERNEL("__x64_sys_futex")
        "\t7f00 __lll_lock_wait (/usr/lib/libc.so.6)\n\n"
        SWITCH("app 2/2", "1.350000", "app prev_pid=2", "S", "app", "1") "\n"
        APP_LEAVES("1.351000", "S", "app", "2") "\n"));
    /* clang-format on */
    assert_contains(RUN("why", "--thread", "1", "--range", "0..99ms", "fork.txt").out,
                    "waiting for Main Thread: app (pid 2)");
    /* The second wait has no wake-up, though the first has. */
    assert_contains(RUN("why", "--thread", "1", "fork.txt").out, "`perf record -a ");
    const char *text = RUN("summary", "fork.txt").out;
    assert_contains(text, "99.0 ms  Blocked, at 0.000 s");
    assert_contains(text, "50.0 ms  Blocked in futex for a mutex");
    assert_contains(RUN("summary", "--range", "10ms..30ms", "fork.txt").out,
                    "20.0 ms  Blocked, part of 99.0 ms at 0.000 s");
}

TEST(the_footer_offers_only_keys_that_work)
{
    struct writer *writer = sketch_begin("bare.db");
    sketch_signpost(writer, sketch_thread(writer, 1, 10, "ui"), "io", "open", IN_MS(0, 100));
    trace_close(finish_database(writer, "bare.db"));
    assert_lacks(screen("bare.db", "160x24", ")7"), "Enter open");
    assert_contains(screen("bare.db", "160x24", "4a"), ") slowest");
    assert_lacks(screen("bare.db", "160x24", "4a"), "c compare");

    writer = sketch_begin("states.db");
    sketch_state(writer, sketch_thread(writer, 1, 10, "ui"), STATE_RUNNING, IN_MS(0, 10), 0);
    trace_close(finish_database(writer, "states.db"));
    assert_contains(screen("states.db", "160x24", "7"), "Enter open  Tab steps  p pin path");
    assert_lacks(screen("states.db", "160x24", "4"), "a signposts");
    assert_contains(screen(write_chain(), "160x24", "gj.7"), "u source");
    /* The hang is the range, and holds no hitch. */
    assert_contains(screen("chain.db", "160x24", "gj.<Enter>k4"),
                    "\n ]/[ page  a signposts  Esc back");
}

TEST(o_goes_to_the_thread_that_took_the_cpu)
{
    const char *path = write_chain();
    assert_contains(screen(path, "120x30", "g7"), "The hitch took");
    assert_contains(screen(path, "120x30", "gj.7jo"), ">    hog");
    assert_contains(screen(path, "160x40", "5a"), "hog (priority 81)");
}

TEST(the_tour_leads_from_a_signpost_to_its_line)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    assert_contains(screen("demo.db", "80x24", "g.7"),
                    "The hang took 630 ms: 99% waiting for a mutex held by resizer");
    assert_contains(screen("demo.db", "120x30", "g.7"), " > dispatch worker");
    assert_contains(screen("demo.db", "80x24", ")7a"), "12 instances of processImage took");
    assert_contains(screen("demo.db", "80x24", ")7p"), "Critical path");

    const char *tree = screen("demo.db", "120x30", ")7<Enter>");
    assert_contains(tree, "On the critical path: resizer in Resizer.lanczos(row:)");
    assert_lacks(tree, "Decoder");
    assert_contains(screen("demo.db", "120x30", ")7<Enter>u"), "PhotoLab.swift:69");
    assert_contains(screen("demo.db", "120x30", ")7u"), "PhotoLab.swift:69");
    assert_contains(screen("demo.db", "120x30", ")7u<Esc>"), "[7 Why]");
    assert_lacks(screen("demo.db", "120x30", ")7<Enter><Esc>2"), "critical path");
    for (size_t i = 0; i < 3; i++)
        screen("demo.db", (const char *[]){"40x10", "60x14", "200x50"}[i],
               ")7a<Tab>Gd<Esc><Enter>7p7");
}

TEST(the_chart_and_the_details_say_what_they_are_of)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    assert_contains(screen("demo.db", "80x24", ")7"), "+ 1.11 s╷\n decoder ");
    assert_contains(screen("demo.db", "80x24", ")7a"), "The slowest ");
    assert_contains(screen("demo.db", "80x24", ")7a<Tab>"), "1 of 12 ");
    assert_contains(screen("demo.db", "160x45", ")7"), "resizer of PhotoLab, tid");
    assert_contains(screen("demo.db", "160x45", ")7<Tab>"), "decoder of PhotoLab, tid");
    assert_contains(screen("demo.db", "80x24", ")7<Tab>"), "u source  Tab causes");
    assert_contains(screen("demo.db", "80x24", ")7<Tab>jjju"), "PhotoLab.swift:33");
    assert_contains(screen("demo.db", "80x24", ")7<Tab>jju"), "Select a row that has a function");
}

TEST(no_row_ends_within_a_figure)
{
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    for (int width = 40; width < 90; width += 3) {
        const char *text = screen("demo.db", label_printf("%dx40", width).text, ")7a");
        assert_contains(text, "against");
        assert_lacks(text, "\n ms");
        assert_lacks(text, "\n s ");
        assert_lacks(text, "\n s,");
    }
}

RUN_TESTS(cmocka_unit_test(the_chart_and_the_details_say_what_they_are_of),
          cmocka_unit_test(no_row_ends_within_a_figure),
          cmocka_unit_test(a_hang_is_followed_across_processes), cmocka_unit_test(a_gap_is_a_step),
          cmocka_unit_test(a_signpost_is_followed_back_from_where_it_ended),
          cmocka_unit_test(during_selects_for_every_report),
          cmocka_unit_test(samples_alone_give_an_estimate),
          cmocka_unit_test(perf_tells_timers_from_threads),
          cmocka_unit_test(samples_that_count_events_claim_no_time),
          cmocka_unit_test(a_preemption_names_who_held_the_cpu),
          cmocka_unit_test(a_wait_for_a_forked_child_is_told_and_found),
          cmocka_unit_test(the_footer_offers_only_keys_that_work),
          cmocka_unit_test(o_goes_to_the_thread_that_took_the_cpu),
          cmocka_unit_test(the_tour_leads_from_a_signpost_to_its_line))

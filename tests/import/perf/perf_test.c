#include "tests/support/testing.h"

#define INPUT "perf.txt"

#define FRAMES                                                                            \
    "SELECT symbol, image, printf('%x', address), file, line FROM stack_frames ORDER BY " \
    "stack_id, depth"
#define STATES                                                                             \
    "SELECT tid, start_ns / 1000000, duration_ns / 1000000, name, cpu, waker_tid, is_open" \
    " FROM intervals WHERE kind = 'thread-state' ORDER BY tid, start_ns"
#define WARNINGS "SELECT name, count FROM warnings ORDER BY 1"

#define MAIN_FRAME "\t            11a0 main+0x10 (/bin/app)\n"
#define SWITCH(previous, state, next)                                                           \
    "sched:sched_switch: prev_comm=a b prev_pid=" #previous " prev_prio=120 prev_state=" #state \
    " ==> next_comm=c d next_pid=" #next " next_prio=120\n"
#define WAKE(event, tid) "sched:sched_" #event ": comm=c d pid=" #tid " prio=120 target_cpu=001\n"

static void given(const char *text)
{
    write_file(INPUT, text_of(text));
}

static const char *ask(const char *query)
{
    return SQL(query, "--no-cache", INPUT);
}

/* ---- Samples ---- */

TEST(any_field_of_a_heading_may_be_missing)
{
    static const struct {
        const char *heading, *row;
    } cases[] = {
        {"app 12/13 [002] 5.000001:     250000 cpu-clock:pppH: ", "0|12|13|2|250000|app"},
        {"app    13  5.000001234: cycles:u: ", "0||13||1|app"},
        {"pool 2 7 12345 [000] 5.000001:          9 cycles: ", "0||12345|0|9|pool 2 7"},
        {"tmux: server    13 5.000001: cycles: ", "0||13||1|tmux: server"},
        {"kworker/0:1-ev    13 [-01] 5.000001: cycles: ", "0||13||1|kworker/0:1-ev"},
        {"#app    13 5.000001: cycles: ", "0||13||1|#app"},
        {"app    13 [001] K     5.000001: cycles: ", "0||13|1|1|app"},
        {"app    13 2026-01-02 03:04:05.678901 5.000001: cycles: ", "0||13||1|app"},
        {"app\t12/13\t[001] 5.0:\t\t7 cycles:", "0|12|13|1|7|app"},
        {"   13 5.000001: ", "0||13||1|"},
        {"app 5.000001:         44 ", "0||||44|"},
        {"app    13 cycles: ", "||13||1|app"},
        {"tmux: server    13        500 cycles: ", "||13||500|tmux: server"},
        {"pool 2 7 12345 ", "||12345||1|pool 2 7"},
        {"dd ", "||||1|"},
        {"", "||||1|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *heading = cases[i].heading;
        char *text = string_printf("%s\n" MAIN_FRAME "\n%s\n" MAIN_FRAME "\n", heading, heading);
        char *rows = string_printf("%s|1\n%s|1", cases[i].row, cases[i].row);
        given(text);
        assert_string_equal(ask("SELECT time_ns, s.pid, s.tid, cpu, weight, name, symbol = 'main'"
                                " FROM samples s JOIN stack_frames USING (stack_id)"
                                " LEFT JOIN threads USING (tid)"),
                            rows);
        assert_string_equal(ask(WARNINGS), "");
        free(text);
        free(rows);
    }
}

TEST(frames_keep_what_perf_knew)
{
    given("app 1 1.0: cycles:\n"
          "\tffffffff81000139 entry+0x76 ([kernel.kallsyms])\n"
          "\t            2000 ns::f(int, char (*)(long))+0x1f (/opt/a b/lib.so (deleted))\n"
          "\t            2100 g(int)\n"
          "\t            2200 _ZN2ns1hEv (/opt/lib.so)\n"
          "            7f00 tick app.js:387 (/tmp/perf-1.map)\n"
          "            7f10 [unknown] (/opt/lib.so)\n"
          "7f2000 [unknown] ([unknown])\n");
    assert_string_equal(ask(FRAMES), "entry|[kernel.kallsyms]|ffffffff81000139||\n"
                                     "ns::f(int, char (*)(long))|lib.so (deleted)|2000||\n"
                                     "g(int)||2100||\n"
                                     "ns::h()|lib.so|2200||\n"
                                     "tick app.js:387|perf-1.map|7f00||\n"
                                     "|lib.so|7f10||\n"
                                     "||7f2000||");
}

TEST(inlined_frames_and_source_lines)
{
    given("app 1 1.0: cycles:\n"
          "\t            1223 leaf+0x5a (inlined)\n"
          "\t            1223 middle+0x5a\n  a.c:8 (inlined)\n"
          "\t            1223 run+0x5a (/bin/app)\n  a.c:9\n"
          "\t            3000 start (/lib/libc.so)\n  libc.so[3000]\n"
          "\t            3100 clone (/lib/libc.so)\n  ??:0\n");
    assert_string_equal(ask(FRAMES), "leaf|app|1223||\nmiddle|app|1223|a.c|8\nrun|app|1223|a.c|9\n"
                                     "start|libc.so|3000||\nclone|libc.so|3100||");
    assert_string_equal(ask(WARNINGS), "");
}

TEST(a_sample_with_no_chain_has_its_frame_in_the_heading)
{
    given("      dd 1 1.0:     5 cycles:            401000 add+0x4 (/bin/dd)\n  a.c:3\n"
          "      dd 1 1.1:     5 cycles:      7ffd00000000           401100 b (/bin/dd)\n"
          "      dd 1 1.2:     5 cycles:            401200 c (/bin/dd) ABI:2 AX:0x1\n"
          "dd 1 1.3: 5 cycles: 401300 d (/bin/dd)\n"
          "dd 1 1.4:     5 cycles:      7ffd00000000\n" MAIN_FRAME);
    assert_string_equal(ask(FRAMES),
                        "add|dd|401000|a.c|3\nb|dd|401100||\nc|dd|401200||\nd|dd|401300||\n"
                        "main|app|11a0||");
}

TEST(the_first_counter_gives_the_samples_and_their_unit)
{
    given("app 1 1.0: 10 cpu_core/cycles/P:\n"
          "app 1 1.1: 20 instructions:u:\n" MAIN_FRAME "\n"
          "app 1 1.2: 30 cpu_atom/cycles/P:\n"
          "swapper 0 1.3: 40 cycles:k:\n");
    assert_string_equal(ask("SELECT weight, state, weight_unit FROM samples, runs ORDER BY 1"),
                        "10|Running|cycles\n30|Running|cycles");
    assert_string_equal(
        ask("SELECT metric, weight, state, stack_id FROM sample_weights ORDER BY 2"),
        "cycles:P|10|Running|\ninstructions:u|20|Running|1\ncycles:P|30|Running|\n"
        "cycles:k|40|Idle|");
    given("app 1 1.0: 10 cpu-clock:\napp 1 1.0: 9 cpu-clock:u:\n");
    assert_string_equal(ask("SELECT * FROM metrics ORDER BY 1"),
                        "cpu-clock|ns|1\ncpu-clock:u|ns|0");
    given("app 1 1.0: 10 cpu-clock/freq=99/:\n");
    assert_string_equal(ask("SELECT weight_unit FROM runs"), "ns");
    given("app 1 1.0: 10 page-faults:\n");
    assert_string_equal(ask("SELECT weight_unit FROM runs"), "events");
}

TEST(tracepoints_are_points_with_fields)
{
    given("app 1 1.0: kmem:kmalloc: site=two \"words\" bytes=064 node=-1\n"
          "app 1 1.1: syscalls:sys_enter_read: fd: 0x03, count: 0x10\n"
          "app 1 1.2: raw_syscalls:sys_exit: NR 0 = 16  ffffffff81000139 leave ([kernel])\n");
    assert_string_equal(
        ask("SELECT name, duration_ns, fields, stack_id FROM intervals ORDER BY start_ns"),
        "kmem:kmalloc||{\"site\":\"two \\\\\"words\\\\\"\",\"bytes\":64,\"node\":-1}|\n"
        "syscalls:sys_enter_read||{\"fd\":\"0x03\",\"count\":\"0x10\"}|\n"
        "raw_syscalls:sys_exit|||1");
    assert_string_equal(ask("SELECT detail FROM intervals WHERE stack_id"), "NR 0 = 16");
}

TEST(the_header_and_task_records_describe_the_run)
{
    given("# ========\n# hostname : box\n"
          "# reference time: 2026-01-01 00:00:00.5 = 1767225600.500000 (TOD) = 4.000000000 (mono)\n"
          "perf-exec     0 0.000000: PERF_RECORD_COMM: perf-exec:7/7\n"
          "app     7 5.000000: PERF_RECORD_COMM exec: app:7/7\n"
          "app     7 5.001000: PERF_RECORD_FORK(7:8):(7:7)\n"
          "a:b     8 5.002000: PERF_RECORD_COMM: a:b:7/8\n"
          "a:b     8 5.003000: PERF_RECORD_EXIT(7:8):(1:1)\n");
    assert_string_equal(
        ask("SELECT target, start_unix_ns, value FROM runs, properties WHERE name = 'Host'"),
        "app|1767225601500000000|box");
    assert_string_equal(ask("SELECT * FROM threads ORDER BY tid"), "7|7|app|app\n7|8|a:b|app");
    assert_string_equal(ask("SELECT start_ns / 1000000, tid, name FROM intervals ORDER BY 1"),
                        "0|7|exec\n1|8|thread created\n2|8|thread named\n3|8|thread ended");
}

/* ---- States ---- */

/* clang-format off */
TEST(states_of_the_whole_system)
{
    given("swapper 0/0 [000] 1.000: " SWITCH(0, R, 7)
          "a 7/7 [000] 1.001: " WAKE(waking, 8)
          "swapper 0/0 [001] 1.002: " WAKE(wakeup, 8)
          "swapper 0/0 [001] 1.003: " SWITCH(0, R, 8)
          "a 7/7 [000] 1.004: " SWITCH(7, S, 0)
          "\tffffffff81000100 __x64_sys_futex+0x1 ([kernel.kallsyms])\n\n"
          "b 7/8 [001] 1.006: sched:sched_switch: b [1]:8 [120] R+ ==> kworker/1:0:9 [120]\n"
          "swapper 0/0 [000] 1.007: sched:sched_wakeup: a:7 [120] success=1 CPU:000\n"
          "k 9/9 [001] 1.008: " SWITCH(9, I, 8)
          ":-1 -1/-1 [001] 1.009: " SWITCH(8, X, 0)
          "swapper 0/0 [001] 1.010: 1 cycles:\n");
    assert_string_equal(ask(STATES),
                        "7|0|4|Running|0||0\n7|4|3|Blocked|||0\n7|7|3|Runnable|||1\n"
                        "8|1|2|Runnable||7|0\n8|3|3|Running|1||0\n8|6|2|Preempted|||0\n"
                        "8|8|1|Running|1||0\n8|9|1|Terminated|||1\n"
                        "9|6|2|Running|1||0\n9|8|2|Blocked|||1");
    assert_string_equal(ask("SELECT detail FROM intervals WHERE kind = 'thread-state' AND tid = 7"
                            " AND detail NOT NULL ORDER BY start_ns"),
                        "futex\nmade runnable by an interrupt");
    assert_string_equal(ask("SELECT cpu, sum(duration_ns) FROM intervals WHERE kind = 'cpu-state'"
                            " GROUP BY 1"), "0|4000000\n1|6000000");
    assert_string_equal(ask("SELECT pid, tid FROM threads ORDER BY 2"), "0|0\n7|7\n7|8\n9|9");
    assert_string_equal(ask(WARNINGS), "perf-waker-unsure|1");
}

TEST(one_programs_recording_leaves_out_the_tasks_that_it_only_names)
{
    given("a 7/7 [000] 1.000: PERF_RECORD_SWITCH IN\n"
          "a 7/7 [000] 1.002: " SWITCH(7, R, 99)
          "a 7/7 [000] 1.003: PERF_RECORD_SWITCH OUT preempt\n"
          "a 7/7 [001] 1.005: PERF_RECORD_SWITCH IN\n"
          "a 7/7 [001] 1.006: PERF_RECORD_SWITCH OUT\n"
          "a 7/7 [001] 1.008: PERF_RECORD_SWITCH IN\n"
          "a 7/7 [001] 1.009: PERF_RECORD_EXIT(7:7):(1:1)\n"
          "b 7/8 [001] 1.011: PERF_RECORD_SWITCH IN\n");
    assert_string_equal(ask(STATES),
                        "7|0|2|Running|0||0\n7|2|3|Preempted|||0\n7|5|1|Running|1||0\n"
                        "7|6|2|Blocked|||0\n7|8|1|Running|1||0\n7|9|2|Terminated|||1");
}

TEST(without_task_records_a_silent_thread_is_not_kept_running)
{
    given("a 7 1.000: PERF_RECORD_SWITCH IN\n"
          "a 7 1.002: 1 cycles:\n"
          "b 8 1.900: PERF_RECORD_SWITCH IN\n");
    assert_string_equal(ask(STATES), "7|0|2|Running|||1");
}

TEST(a_wake_up_can_overtake_the_switch)
{
    given("b 8 [001] 1.000000: " SWITCH(8, S, 7)
          "c 9 [000] 1.001990: " WAKE(waking, 7)
          "a 7 [001] 1.002000: " SWITCH(7, S, 0)
          "swapper 0 [001] 1.003000: " SWITCH(0, R, 7));
    assert_contains(ask(STATES), "7|2|1|Runnable||9|0");
}

TEST(in_a_container_arguments_have_other_ids)
{
    given("a 7/7 [000] 1.000: PERF_RECORD_SWITCH IN\n"
          "a 7/7 [000] 1.001: " SWITCH(5007, S, 0)
          "b 7/8 [001] 1.002: " WAKE(waking, 5007)
          "a 7/7 [000] 1.003: PERF_RECORD_SWITCH IN\n");
    assert_string_equal(ask(STATES), "7|0|1|Running|0||0\n7|1|1|Blocked|||0\n7|2|1|Runnable||8|0");
}

TEST(a_missing_switch_is_counted)
{
    given("a 7 [000] 1.000: " SWITCH(7, S, 99)
          "a 7 [000] 1.004: 1 cycles:\n"
          "a 7 [000] 1.005: " SWITCH(7, S, 99));
    assert_string_equal(ask(STATES), "7|0|4|Blocked|||0\n7|4|1|Running|0||0");
    assert_string_equal(ask(WARNINGS), "perf-switch-missing|1");
}

TEST(lost_events_end_the_states)
{
    given("a 7 [000] 1.000: PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid:     0/0\n"
          "a 7 [000] 1.001: 1 cycles:\n"
          "a 7 [000] 1.005: PERF_RECORD_LOST lost 42\n"
          "a 7 [000] 1.005: 1 cycles:\n"
          "a 7 [000] 1.007: PERF_RECORD_SWITCH_CPU_WIDE OUT          next pid/tid:     0/0\n");
    assert_string_equal(ask(STATES), "7|0|1|Running|0||1\n7|5|2|Running|0||0");
    assert_string_equal(ask("SELECT start_ns, duration_ns FROM intervals WHERE kind = 'lost-events'"),
                        "1000000|4000000");
    assert_string_equal(ask(WARNINGS), "perf-events-lost|42");
}

/* ---- Bad input ---- */

#define TWO_SAMPLES \
    "app 1 1.0: 5 cycles:\n\t            1000 leaf (/bin/app)\n" MAIN_FRAME "\n" \
    "app 1 1.5: 7 cycles:\n" MAIN_FRAME "\n"
/* clang-format on */

#define TOTALS "SELECT count(*), sum(weight) FROM samples JOIN stack_frames USING (stack_id)"

TEST(what_surrounds_the_events_changes_nothing)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n", " \n \t\n"};
    for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
        struct buffer text = {0};
        for (const char *c =
                 "\xEF\xBB\xBF$ perf script\nWarning:\nProcessed 9 events:\n" TWO_SAMPLES;
             *c; c++)
            buffer_add(&text, *c == '\n' ? text_of(line_ends[i]) : (struct text){c, 1});
        given(text.data);
        assert_string_equal(ask(TOTALS), "3|17");
        assert_string_equal(ask(WARNINGS), "");
        buffer_clear(&text);
    }
}

TEST(damage_is_counted_and_spoils_no_neighbour)
{
    given(MAIN_FRAME "\n" TWO_SAMPLES "dd 1 1.x: 9 cycles:\n" MAIN_FRAME "\n"
                     "app 1 2.0: sched:sched_switch: nonsense\n"
                     "app 1 2.5: 17 cycles:\n" MAIN_FRAME "\n"
                     "app 1 3.0: 100 cycles:\n\t???\n" MAIN_FRAME "\t            1000 le");
    assert_string_equal(ask(TOTALS), "5|134");
    assert_string_equal(ask("SELECT name, count, detail LIKE '%line 1' FROM warnings"),
                        "perf-line-unreadable|5|1");
}

TEST(a_stack_past_the_limit_keeps_its_inner_frames)
{
    struct buffer text = {0};
    buffer_add_string(&text, "app 1 1.0: cycles:\n");
    for (int depth = 0; depth < 17000; depth++)
        buffer_printf(&text, "\t%16x f (/bin/app)\n  a.c:1\n", depth + 1);
    given(text.data);
    assert_string_equal(ask("SELECT count(*), max(address) FROM stack_frames"), "16384|16384");
    assert_string_equal(ask(WARNINGS), "stack-too-deep|1");
    buffer_clear(&text);
}

TEST(an_event_before_the_first_is_kept)
{
    given("app 1 2.0: cycles:\napp 1 1.0: cycles:\n");
    assert_string_equal(ask("SELECT time_ns FROM samples"), "0\n1000000000");
    assert_string_equal(ask(WARNINGS), "");
}

TEST(other_text_is_refused)
{
    static const char *const texts[] = {
        "At 1.5: nothing happened.\nChapter 2 begins:\nhere\n",
        "bash-123 [000] d... 5.000001: sched_switch: prev_comm=a prev_pid=1\n",
        "perf prints\napp 1 1.0: cycles:\nand then\nit goes on\nto the next.\n",
        "int f(void)\n{\n\tadd (a);\n}\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        given(texts[i]);
        assert_contains(RUN("info", "--no-cache", INPUT).err, "not a known format");
    }
    given("# ========\n# perf version : 6.1\n# ========\n");
    assert_contains(RUN("info", "--no-cache", INPUT).err, "holds no events");
}

TEST(text_that_ends_in_the_indent_of_a_frame_is_cut)
{
    write_file(INPUT, TEXT("a 7/7 [000] 2.0: 1000 cpu-clock:\n" MAIN_FRAME "\t  "));
    assert_string_equal(SQL("SELECT name, is_loss FROM warnings", INPUT), "perf-line-unreadable|1");
}

TEST(text_that_ends_within_the_first_frame_of_a_sample_is_cut)
{
    write_file(INPUT, TEXT("a 7/7 [000] 2.0: 1000 cpu-clock:\n" MAIN_FRAME "\n"
                           "a 7/7 [000] 2.1: 1000 cpu-clock:\n\t    1165 parse+0x2c (/bi"));
    assert_string_equal(SQL("SELECT name, is_loss FROM warnings", INPUT), "perf-line-unreadable|1");
    write_file("flat.txt", TEXT("a 7 2.0: 1000 cpu-clock:      1165 parse+0x2c (/bin/a)\n"
                                "a 7 2.1: 1000 cpu-clock:      1165 par"));
    assert_string_equal(SQL("SELECT name, is_loss FROM warnings", "flat.txt"),
                        "perf-line-unreadable|1");
}

TEST(a_symbol_that_ends_in_a_bracket_has_no_image)
{
    write_file(INPUT, TEXT("a 7 2.0: 1000 cpu-clock:             1165 Task::operator()\n"
                           "a 7 2.1: 1000 cpu-clock:             1170 parse"));
    assert_string_equal(SQL("SELECT count(*) FROM samples", INPUT), "2");
}

TEST(cut_and_mutated_text_loads_or_is_refused)
{
    static const char whole[] = TWO_SAMPLES "a 7/7 [000] 2.0: " SWITCH(7, D, 8) MAIN_FRAME
        "  a.c:1\n\na 7/8 [000] K 2.1: sched:sched_wakeup: a:7 [1]\n"
        "a 7/8 [000] 2.2: PERF_RECORD_COMM exec: a:7/8\na 7/8 [000] 2.3: PERF_RECORD_LOST lost 1\n"
        "a 7/8 [001] 2.4: PERF_RECORD_SWITCH OUT\na 7/8 [001] 2.5: PERF_RECORD_EXIT(7:8):(1:1)\n";
    static const char likely[] = " \t\n:/()[]=.-09";
    struct rng rng = {8};
    for (int round = 0; round < rounds(100); round++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (int i = 0; i < 8; i++) {
            const char byte = likely[rng_below(&rng, sizeof likely)];
            text[rng_below(&rng, sizeof text)] = byte;
        }
        write_file(INPUT, (struct text){text, sizeof text - (size_t)rng_below(&rng, 200)});
        const struct outcome outcome = RUN("info", "--no-cache", INPUT);
        assert_contains(outcome.status ? outcome.err : outcome.out, INPUT);
        assert_in_range(outcome.status, 0, 1);
    }
}

TEST(a_source_line_may_begin_like_an_address)
{
    given("app 1 1.000001: 10 cycles: \n\t  4010 leaf+0x1 (/d)\n  01 intro.c:3\n" MAIN_FRAME
          "  add one.c:7\n");
    assert_string_equal(ask(FRAMES), "leaf|d|4010|01 intro.c|3\nmain|app|11a0|add one.c|7");
    given("app 1 1.000001: 10 cycles: \n  7f3a tick app.js:387\n  7f40 run app.js:12\n");
    assert_string_equal(ask("SELECT count(*) FROM stack_frames"), "2");
}

TEST(the_outermost_function_at_an_address_is_real)
{
    given("app 1 1.0: cycles:\n"
          "\t            1223 leaf+0x5a (inlined)\n"
          "\t            1223 walk+0x5a (inlined)\n"
          "\t            1223 leaf+0x5a (inlined)\n"
          "\t            1223 walk+0x5a (inlined)\n"
          "\t            2000 step+0x1 (inlined)\n"
          "\t            2000 run+0x1 (/bin/app)\n"
          "\t            3000 La/B;::run->La/C;::step+0x4 (/tmp/perf-1.map)\n");
    assert_string_equal(ask("SELECT symbol, image, is_inlined FROM stack_frames ORDER BY depth"),
                        "leaf||1\nwalk||0\nleaf||1\nwalk||0\nstep|app|1\nrun|app|0\n"
                        "La/C;::step|perf-1.map|1\nLa/B;::run|perf-1.map|0");
}

TEST(a_real_function_marked_inlined_gets_an_image_if_only_one_fits)
{
    given("app 1 0.5: PERF_RECORD_MMAP2 1/1: [0x501000(0x2000) @ 0x1000 0:0 0 0]: r-xp /bin/app\n"
          "app 1 0.5: PERF_RECORD_MMAP2 1/1: [0x702000(0x9000) @ 0x2000 0:0 0 0]: r-xp /lib/c.so\n"
          "app 1 1.0: cycles:\n"
          "\t            8000 by_offset+0x1 (inlined)\n"
          "\t          501010 by_address+0x1 (inlined)\n"
          "\t            2100 in_both+0x1 (inlined)\n"
          "\t            2200 seen+0x2 (inlined)\n"
          "\t            1500 step+0x2 (/bin/app)\n"
          "\t            2200 seen.part.0+0x2 (/bin/app)\n");
    assert_string_equal(ask("SELECT symbol, image FROM stack_frames ORDER BY depth"),
                        "by_offset|c.so\nby_address|app\nin_both|\nseen|app\nstep|app\n"
                        "seen.part.0|app");
}

RUN_TESTS(cmocka_unit_test(a_real_function_marked_inlined_gets_an_image_if_only_one_fits),
          cmocka_unit_test(the_outermost_function_at_an_address_is_real),
          cmocka_unit_test(any_field_of_a_heading_may_be_missing),
          cmocka_unit_test(frames_keep_what_perf_knew),
          cmocka_unit_test(inlined_frames_and_source_lines),
          cmocka_unit_test(a_sample_with_no_chain_has_its_frame_in_the_heading),
          cmocka_unit_test(the_first_counter_gives_the_samples_and_their_unit),
          cmocka_unit_test(tracepoints_are_points_with_fields),
          cmocka_unit_test(the_header_and_task_records_describe_the_run),
          cmocka_unit_test(states_of_the_whole_system),
          cmocka_unit_test(one_programs_recording_leaves_out_the_tasks_that_it_only_names),
          cmocka_unit_test(without_task_records_a_silent_thread_is_not_kept_running),
          cmocka_unit_test(a_wake_up_can_overtake_the_switch),
          cmocka_unit_test(in_a_container_arguments_have_other_ids),
          cmocka_unit_test(a_missing_switch_is_counted),
          cmocka_unit_test(lost_events_end_the_states),
          cmocka_unit_test(what_surrounds_the_events_changes_nothing),
          cmocka_unit_test(damage_is_counted_and_spoils_no_neighbour),
          cmocka_unit_test(a_stack_past_the_limit_keeps_its_inner_frames),
          cmocka_unit_test(an_event_before_the_first_is_kept),
          cmocka_unit_test(other_text_is_refused),
          cmocka_unit_test(text_that_ends_in_the_indent_of_a_frame_is_cut),
          cmocka_unit_test(text_that_ends_within_the_first_frame_of_a_sample_is_cut),
          cmocka_unit_test(a_symbol_that_ends_in_a_bracket_has_no_image),
          cmocka_unit_test(cut_and_mutated_text_loads_or_is_refused),
          cmocka_unit_test(a_source_line_may_begin_like_an_address))

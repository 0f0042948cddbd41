#include "tests/support/macho_writer.h"
#include "tests/support/text_trees.h"

#define HEADER(form)                                                                           \
    "Date/Time:        2020-01-02 04:04:05.250 +0100\n"                                        \
    "End time:         2020-01-02 04:04:08.250 +0100\n"                                        \
    "Command:          My App\n"                                                               \
    "PID:              501\n"                                                                  \
    "Event:            hang\n"                                                                 \
    "Duration:         3.00s\n"                                                                \
    "Duration Sampled: 1.00s (it was stuck before)\n"                                          \
    "Steps:            10 (100ms sampling interval)\n\n" form " format: stacks are sorted\n\n" \
    "Heaviest stack for the main thread:\n"                                                    \
    "  10  main + 20 (demo + 4116) [0x100001014]\n\n"

#define PROCESS "Process:          My App [501] [unique pid 7]\n\n"
#define MAIN_THREAD \
    "  Thread 0x10    DispatchQueue \"com.apple.main-thread\"(1)    10 samples (1-10)"

#define IMAGES                                                                               \
    "\n  Binary Images:\n"                                                                   \
    "   0x100000000 - ???  com.example 1.0 (1) <A1000000-0000-0000-0000-000000000000>  /My " \
    "App/demo\n"                                                                             \
    "   0x180000000 - 0x180003fff  libc (1)  /usr/lib/libc.dylib\n\n"

static const char timeline[] = HEADER("Timeline") PROCESS MAIN_THREAD
    "    priority 47 (base 47)\n"
    "  <thread QoS user interactive, IO tier 0>\n"
    "  10  main + 20 (main.c:12,3 in demo + 4116) [0x100001014] 1-10\n"
    "    2   ??? (demo + 4352) [0x100001100] (running) 1-2\n"
    "  <IO tier 1>\n"
    "    7   __ulock_wait + 8 (libc.dylib + 4104) [0x180001008] 3-9\n"
    "     *7   ??? (kernel + 16) [0xfffffe0000000010] (blocked by turnstile waiting for helper "
    "[9] [unique pid 8] thread 0x30 after 2 hops) 3-9\n"
    "    1   ??? (demo + 4352) [0x100001100] (runnable) 10\n\n"
    "  Thread 0x11    DispatchQueue \"io\"(7)    Thread name \"net \"x\" 1\"    2 samples (1-2)\n"
    "  2  <truncated backtrace> 1-2\n"
    "    2  read + 8 (libc.dylib + 8200) [0x180002008] 1-2\n\n"
    "  Thread 0x11    Swift Task UNKNOWN    2 samples (1-2)\n"
    "  2  task + 1 (demo + 4609) [0x100001201] 1-2\n"
    "    2  <callstack in another call tree for Thread 0x11: read (libc + 1) [0x1]> 1-2\n\n"
    "  Thread 0x12,0x13    DispatchQueue \"jobs\"(9)    2 samples (4-5)\n"
    "  2  job + 0 (demo + 4864) [0x100001300] (running) 4-5\n" IMAGES
    "Process:          helper [9] (suspended)\n\n"
    "  Thread 0x30    10 samples (1-10)    priority 4 (base 4)\n"
    "  10  serve + 4 (helper + 4) [0x200000004] 1-10\n"
    "    10  compress + 4 (helper + 36) [0x200000024] (running) 1-10\n" IMAGES
    "Process:          kernel_task [0]\n\n"
    "  Thread 0x65    10 samples (1-10)    priority 1 (base 1)    idle time 1.0s\n"
    " *10  idle + 0 (kernel + 32) [0xfffffe0000000020] (running) 1-10\n\n"
    "  Thread 0x66    Thread name \"idle #1\"    10 samples (1-10)    priority 0 (base 0)\n"
    " *10  idle + 0 (kernel + 32) [0xfffffe0000000020] (runnable) 1-10\n" IMAGES "Kextstat:\n"
    "    1  124 0  com.apple.kpi.bsd (22.1.0) <>\n"
    "Process:         other [501]\n"
    "Spindump binary format\nAAAA\n";

static const char power[] = "{\"bug_type\":\"145\",\"name\":\"demo\"}\n"
                            "Date/Time:        2020-01-02 04:04:05 +0100\n"
                            "PID:              501\n"
                            "Steps:            9 ( (10.49 MB/step))\n\n"
                            "Powerstats for:   demo\n"
                            "Primary state:    5 samples Frontmost App\n"
                            "  5  main + 20 (demo + 4116) [0x100001014]\n"
                            "    3  save + 8 (demo + 4360) [0x100001108]\n"
                            "      1  <User mode>\n" IMAGES "Powerstats for:   backupd\n"
                            "UUID:             B2000000-0000-0000-0000-000000000000\n"
                            "  2  copy + 8 (backupd + 8) [0x300000008]\n" IMAGES;

TEST(a_timeline_gives_states)
{
    assert_string_equal(
        query_text("SELECT tid, start_ns / 100000000, duration_ns / 100000000, name, waker_tid"
                   " FROM intervals WHERE kind = 'thread-state' ORDER BY 1, 2",
                   timeline),
        "16|0|2|Running|\n16|2|7|Blocked|48\n16|9|1|Runnable|\n17|0|2|Blocked|\n48|0|10|Running|\n"
        "101|0|10|Idle|\n102|0|10|Idle|");
    assert_string_equal(query_text("SELECT name, count FROM warnings", timeline),
                        "samples-seen-twice|2");
}

TEST(idle_threads_and_second_views_are_no_cpu_time)
{
    assert_string_equal(
        query_text("SELECT pid, state, sum(weight) / 100000000 FROM samples GROUP BY 1, 2",
                   timeline),
        "0|Idle|20\n9|Running|10\n501|Blocked|9\n501|Runnable|1\n501|Running|4");
    assert_contains(stacks_of(timeline), "<queue jobs>>job|200000000");
}

TEST(the_run_is_the_sampled_part_of_the_hang)
{
    assert_string_equal(query_text("SELECT target, start_unix_ns, duration_ns FROM runs", timeline),
                        "My App|1577934247250000000|1000000000");
    assert_string_equal(
        query_text("SELECT detail, tid FROM intervals WHERE kind = 'potential-hangs'", timeline),
        "the sampled part of 3.00 s|16");
    assert_contains(RUN("summary", "input.txt").out,
                    "1.00 s at 0.000 s, the sampled part of 3.00 s");
    assert_string_equal(query_text("SELECT name, process FROM threads WHERE tid < 18", timeline),
                        "Main Thread|My App\nnet \"x\" 1|My App");
}

TEST(why_follows_a_wait_to_the_thread_that_blocks_it)
{
    write_file("a.hang", text_of(timeline));
    const char *words = RUN("why", "--during", "hangs", "a.hang").out;
    assert_contains(words, "about 70% waiting for 0x30 of helper, which was in compress");
    assert_contains(words, "had 4 against its 47");
    assert_lacks(RUN("why", "--format=tsv", "a.hang").out, "exact");
}

TEST(a_range_takes_its_part_of_a_wait)
{
    write_file("a.hang", text_of(timeline));
    assert_contains(RUN("export", "--to=folded", "--all-states", "--range=0.4..0.65", "a.hang").out,
                    "__ulock_wait;kernel + 0x10 250000000\n");
}

TEST(the_tree_opens_on_the_target_with_its_waits)
{
    write_file("a.hang", text_of(timeline));
    const char *screen = RUN("render", "--size=100x24", "--keys=2", "a.hang").out;
    assert_contains(screen, "__ulock_wait");
    assert_lacks(screen, "compress");
}

TEST(a_long_wait_has_its_stack_all_along)
{
    write_file("a.hang", text_of(timeline));
    const char *screen = RUN("render", "--size=100x40", "--keys=wwwwww", "a.hang").out;
    assert_contains(screen, "blocked on 0x30 of helper");
    assert_contains(screen, "__ulock_wait");
}

#define ONE_CALL(frame) "  10  " frame " 1-10\n" IMAGES

TEST(the_summary_asks_only_for_the_targets_symbols)
{
    write_file(
        "a.hang",
        TEXT(HEADER("Timeline") PROCESS MAIN_THREAD "\n" ONE_CALL(
            "??? (demo + 4352) [0x100001100]") "Process: helper [9]\n  Thread 0x30    10 samples "
                                               "(1-10)\n" ONE_CALL("??? (helper + 4) "
                                                                   "[0x200000004]")));
    const char *summary = RUN("summary", "--no-cache", "a.hang").out;
    assert_contains(summary, "1 in demo A1000000");
    assert_lacks(summary, "helper");
}

TEST(a_wait_with_no_code_of_the_programs_names_its_call_once)
{
    write_file("a.hang", TEXT(HEADER("Timeline") PROCESS MAIN_THREAD
                              "\n" ONE_CALL("read + 8 (libc.dylib + 8200) [0x180002008]")));
    const char *screen = RUN("render", "--no-cache", "--keys=7", "a.hang").out;
    assert_contains(screen, "Blocked  read");
    assert_lacks(screen, "read < read");
}

/* In characters, of the first line that has the text. */
static size_t line_width(const char *screen, const char *text)
{
    assert_contains(screen, text);
    const char *c = strstr(screen, text);
    while (c > screen && c[-1] != '\n')
        c--;
    size_t width = 0;
    for (; *c != '\n'; c++)
        width += (*c & 0xC0) != 0x80;
    return width;
}

TEST(a_stack_ends_with_the_last_step)
{
    write_file("a.hang", TEXT(HEADER("Timeline") PROCESS MAIN_THREAD
                              "\n" ONE_CALL("spin + 8 (demo + 4352) [0x100001100] (running)")));
    const char *screen = RUN("render", "--no-cache", "--size=400x24", "a.hang").out;
    assert_int_equal(line_width(screen, "Stacks [spin"), line_width(screen, "R▇"));
}

TEST(an_export_reads_back_as_sampled)
{
    write_file("a.hang", text_of(timeline));
    assert_int_equal(RUN("export", "--to=chrome", "-o", "a.json", "a.hang").status, 0);
    assert_contains(RUN("why", "a.json").out, "about 70% waiting for");
}

TEST(frames_find_their_images_by_address_and_take_names)
{
    write_macho("demo", &(struct fixture_image){.uuid = {0xA1},
                                                .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL},
                                                            {"_work", 0x1100, FIXTURE_EXTERNAL}}});
    write_file("a.hang", text_of(timeline));
    assert_string_equal(SQL("SELECT DISTINCT symbol, image, image_offset, file, line FROM"
                            " stack_frames WHERE image_offset IN (4116, 4352) ORDER BY 3",
                            "--symbols", "demo", "a.hang"),
                        "main|demo|4116|main.c|12\nwork|demo|4352||");
}

TEST(a_row_at_its_callers_address_is_inlined_unless_it_recurs)
{
    assert_string_equal(
        query_text("SELECT symbol, is_inlined FROM stack_frames ORDER BY depth DESC",
                   HEADER("Heavy") PROCESS MAIN_THREAD
                   "\n  10  walk(a (*)[0]) + 8 (a (b).c:1 in demo (x) + 4360) [0x100001108]\n"
                   "    10  step + 4 (<compiler-generated> in demo (x) + 4360) [0x100001108]\n"
                   "      10  walk(a (*)[0]) + 8 (a (b).c:1 in demo (x) + 4360) [0x100001108]\n"
                   "        10  step + 4 (<compiler-generated> in demo (x) + 4360) [0x100001108]\n"
                   "          10  old + 4 (libold.dylib) [0x7]\n" IMAGES),
        "walk(a (*)[0])|0\nstep|1\nwalk(a (*)[0])|0\nstep|1\nold|0");
}

TEST(the_heavy_form_has_states_and_no_clock)
{
    assert_string_equal(query_text("SELECT time_ns, state, weight FROM samples",
                                   HEADER("Heavy") PROCESS MAIN_THREAD
                                   "\n  6  a + 1 (demo + 1) [0x100000001] (suspended, running)\n"
                                   "  4  ??? [0] (running)\n" IMAGES),
                        "|Blocked|600000000\n|Running|400000000");
}

TEST(disk_writes_weigh_bytes)
{
    assert_string_equal(stacks_of(power),
                        "<process backupd>>copy|20980000\nmain|20980000\nmain>save|31470000");
    assert_string_equal(
        query_text("SELECT DISTINCT pid, weight_unit FROM samples, runs ORDER BY 1", power),
        "|bytes\n501|bytes");
    assert_string_equal(warnings_of(power), "");
    const char *screen = RUN("render", "--no-cache", "input.txt").out;
    assert_contains(screen, "Lane: demo (501)");
    assert_lacks(screen, "backupd");
}

TEST(a_program_that_is_not_listed_has_its_processes_uuid)
{
    assert_string_equal(
        query_text("SELECT image_uuid FROM stack_frames WHERE symbol = 'copy'", power),
        "B2000000-0000-0000-0000-000000000000");
}

TEST(a_cut_report_does_not_pass_a_caller_off_as_blocked)
{
    static const char cut[] = HEADER("Timeline") PROCESS MAIN_THREAD
        "\n  10  main + 20 (demo + 4116) [0x100001014] 1-10\n"
        "    4   work + 20 (demo + 4372) [0x100001114] 1-4\n";
    assert_string_equal(query_text("SELECT state, sum(weight) FROM samples GROUP BY 1", cut),
                        "Unknown|1000000000");
    assert_contains(warnings_of(cut), "report-cut-short");
}

TEST(damage_is_counted)
{
    static const char flat[] = HEADER("Heavy") PROCESS MAIN_THREAD
        "\n10  main + 20 (demo + 4116) [0x100001014]\n"
        "10  work + 20 (demo + 4372) [0x100001114]\nstray words\n" IMAGES HEADER("Heavy");
    assert_string_equal(query_text("SELECT sum(weight) FROM samples", flat), "1000000000");
    assert_string_equal(query_text("SELECT name FROM warnings ORDER BY 1", flat),
                        "calls-outweigh-caller\nline-unreadable\nreports-joined");
    assert_contains(refusal_of(HEADER("Heavy")), "has no stacks as text");
}

TEST(a_few_bytes_cannot_claim_endless_samples)
{
    assert_string_equal(query_text("SELECT count(*), (SELECT name FROM warnings) FROM samples",
                                   HEADER("Timeline") PROCESS
                                   "  Thread 0x1    2000000000 samples\n"
                                   "  2000000000  a [0x1] (running) 1-2000000000\n" IMAGES),
                        "1|samples-lumped");
}

TEST(reports_that_are_no_profiles_are_refused_by_name)
{
    assert_contains(refusal_of("{\"name\":\"demo\",\"bug_type\":\"309\"}\n{\n  \"pid\" : 5\n}\n"),
                    "this is a crash report");
    assert_contains(refusal_of("{\"pid\":5,\"faultingThread\":0,\"threads\":[{\"frames\":[]}]}"),
                    "this is a crash report");
    assert_contains(
        refusal_of("Translated Report\nProcess:  demo [5]\nDate/Time:  2020\n"
                   "Exception Type:  EXC_CRASH\nThread 0 Crashed:\n0  demo 0x1 main + 4\n"),
        "this is a crash report");
    assert_contains(refusal_of("{\"bug_type\":\"288\"}\n{}\n"), "this is a stackshot report");
}

RUN_TESTS(cmocka_unit_test(a_timeline_gives_states),
          cmocka_unit_test(idle_threads_and_second_views_are_no_cpu_time),
          cmocka_unit_test(the_run_is_the_sampled_part_of_the_hang),
          cmocka_unit_test(why_follows_a_wait_to_the_thread_that_blocks_it),
          cmocka_unit_test(a_range_takes_its_part_of_a_wait),
          cmocka_unit_test(the_tree_opens_on_the_target_with_its_waits),
          cmocka_unit_test(a_long_wait_has_its_stack_all_along),
          cmocka_unit_test(the_summary_asks_only_for_the_targets_symbols),
          cmocka_unit_test(a_wait_with_no_code_of_the_programs_names_its_call_once),
          cmocka_unit_test(a_stack_ends_with_the_last_step),
          cmocka_unit_test(an_export_reads_back_as_sampled),
          cmocka_unit_test(frames_find_their_images_by_address_and_take_names),
          cmocka_unit_test(a_row_at_its_callers_address_is_inlined_unless_it_recurs),
          cmocka_unit_test(the_heavy_form_has_states_and_no_clock),
          cmocka_unit_test(disk_writes_weigh_bytes),
          cmocka_unit_test(a_program_that_is_not_listed_has_its_processes_uuid),
          cmocka_unit_test(a_cut_report_does_not_pass_a_caller_off_as_blocked),
          cmocka_unit_test(damage_is_counted),
          cmocka_unit_test(a_few_bytes_cannot_claim_endless_samples),
          cmocka_unit_test(reports_that_are_no_profiles_are_refused_by_name))

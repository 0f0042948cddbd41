/* What a sound bundle's stores become. */
#include "tests/support/bundle_fixture.h"
#include "tests/support/keyed_fixture.h"

#define MS NS_PER_MS
#define APP FIXTURE_IMAGE_ADDRESS
#define SAMPLE_COLUMNS                                                              \
    "time:SampleTimestamp/T thread:Thread/C core:CPUCore thread-state:ThreadState " \
    "weight:TimeSampleWeight/8 stack:Backtrace"
#define SIGNPOST_COLUMNS                                                                         \
    "time:RecordedEventTimestamp/T thread:Thread/C event-type:OSLogEvent scope:PrototypeString " \
    "identifier:OSSignpostIdentifier/8 name:SignpostName subsystem:OSLogSubsystem "              \
    "category:OSLogCategory message:OSLogMetadata"

static void write_profile(const char *path, enum era era)
{
    struct bundle_fixture f = {path, era, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t stack =
        fixture_backtrace(&f, FIXTURE_PID, NUMBERS(APP + 0x1110, APP + 0x3000, APP + 0x1010, 0));
    fixture_store(&f, "time-profile", SAMPLE_COLUMNS,
                  NUMBERS(0, thread, 3, fixture_string(&f, "Running"), MS, stack, MS, thread,
                          NULL_CELL, fixture_string(&f, "Blocked"), MS, NULL_CELL));
    fixture_end_run(&f);
    fixture_form(&f);
}

static void check_profile(const char *path)
{
    assert_string_equal(
        SQL("SELECT time_ns, pid, tid, cpu, state, weight, stack_id > 0 FROM samples", path),
        "0|77|1280|3|Running|1000000|1\n1000000|77|1280||Blocked|1000000|");
    assert_string_equal(
        SQL("SELECT depth, symbol, image, file, line, address - 0x100000000 FROM stack_frames",
            path),
        "0|work|App|app.c|7|4368\n1||App|||12288\n2|main|App|||4112");
    assert_string_equal(SQL("SELECT * FROM threads", path), "77|1280|Main Thread|App");
    assert_string_equal(SQL("SELECT * FROM runs", path),
                        "1|1|App|1700000000000000000|1000000000|ns");
    assert_string_equal(SQL("SELECT name FROM warnings", path), "");
}

TEST(both_eras_give_the_same_samples_as_folder_and_zip)
{
    write_profile("old.trace", XCODE_8);
    write_profile("new.trace", XCODE_16);
    zip_folder("new.trace", "new.zip");
    check_profile("old.trace");
    check_profile("new.trace/");
    check_profile("new.zip");
}

/* 0x1100 is the first byte of `work`, and one past the last of `main`. */
static const char *innermost_symbol(uint64_t true_pc)
{
    struct bundle_fixture f = {"bias.trace", XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t callers = fixture_array(&f, NUMBERS(APP + 0x1010));
    const uint64_t process = fixture_process(&f, FIXTURE_PID);
    const uint64_t raw_stack = fixture_array(&f, NUMBERS(callers, true_pc, process));
    const uint64_t stack = fixture_backtrace(&f, FIXTURE_PID, NUMBERS(APP + 0x1100, APP + 0x1010));
    fixture_store(&f, "time-profile", SAMPLE_COLUMNS,
                  NUMBERS(5, thread, 0, fixture_string(&f, "Running"), MS, stack));
    fixture_store(&f, "time-sample",
                  "time:SampleTimestamp/T thread:Thread/C cp-user-callstack:CoreProfileCallstack",
                  NUMBERS(5, thread, raw_stack));
    fixture_end_run(&f);
    fixture_form(&f);
    return SQL("SELECT symbol, image_offset FROM samples JOIN stack_frames USING (stack_id) WHERE "
               "depth = 0",
               "bias.trace");
}

TEST(raw_samples_tell_whether_addresses_are_one_past)
{
    assert_string_equal(innermost_symbol(APP + 0x10FF), "main|4351");
    assert_string_equal(innermost_symbol(APP + 0x1100), "work|4352");
    assert_contains(SQL("SELECT detail FROM warnings WHERE name = 'tables-skipped'", "bias.trace"),
                    "time-sample");
}

TEST(any_run_can_be_loaded)
{
    struct bundle_fixture f = {"runs.trace", XCODE_16, 1};
    for (uint64_t run = 1; run <= 3; run++) {
        fixture_store(&f, "ticks-of-mine", "time:StartTime/T", NUMBERS(run * MS));
        fixture_end_run(&f);
    }
    fixture_form(&f);
    remove_tree("runs.trace/corespace/run2/core/stores");
    assert_string_equal(SQL("SELECT run, is_loaded FROM runs", "runs.trace"), "1|0\n3|1");
    assert_string_equal(SQL("SELECT start_ns FROM intervals", "--run", "1", "runs.trace"),
                        "1000000");
    assert_contains(RUN("info", "--run=4", "runs.trace").err,
                    "there is no run 4; its runs are 1, 3");
    assert_contains(RUN("import", "-o", "runs.db", "runs.trace").err,
                    "saved run 3 and left out run 1");
    assert_contains(RUN("info", "--run=1", "runs.db").err, "holds run 3");

    assert_contains(RUN("render", "--keys", "@", "runs.trace").out, "> Run 3");
    assert_contains(RUN("render", "--keys", "@k<Enter>", "runs.trace").out, "run 1/3");
    assert_contains(RUN("render", "--keys", "@k<Enter>", "runs.db").out, "open the original trace");
}

TEST(states_and_calls_keep_their_other_columns)
{
    struct bundle_fixture f = {"system.trace", XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t other = fixture_thread(&f, 88, 0x600);
    const uint64_t text = fixture_type(&f, "NarrativeText");
    const uint64_t note = fixture_narrative(
        &f, NUMBERS(text, fixture_string(&f, "made runnable by "), fixture_type(&f, "Thread"),
                    other, text, fixture_string(&f, " on "), fixture_type(&f, "CPUCore"), 2));
    fixture_store(&f, "thread-state",
                  "start:StartTime/T thread:Thread/C state:ThreadState duration:Duration/D "
                  "priority:SchedulingPriority note:NarrativeEntry",
                  NUMBERS(50, thread, fixture_string(&f, "Runnable"), 5, 31, note, 10, thread,
                          fixture_string(&f, "Blocked"), 40, 31, NULL_CELL, 10, NULL_CELL,
                          fixture_string(&f, "Throttled"), 7, 4, NULL_CELL));
    fixture_store(&f, "syscall",
                  "start:StartTime/T thread:Thread/C call:SystemCallName duration:Duration/D "
                  "arg1:SystemCallArgument/8",
                  NUMBERS(9, thread, fixture_string(&f, "BSC_read"), 47, UINT64_MAX - 1));
    fixture_store(&f, "thread-info",
                  "time:RecordedEventTimestamp/T thread:Thread name:ThreadName/8",
                  NUMBERS(0, thread, fixture_string(&f, "renderer") << 32 | thread, 0, other,
                          fixture_string(&f, "unused") << 32 | other));
    fixture_end_run(&f);
    assert_string_equal(
        SQL("SELECT kind, name, start_ns, duration_ns, tid, waker_tid, detail, "
            "fields FROM intervals ORDER BY 3, 4",
            "system.trace"),
        "syscall|read|9|47|1280|||{\"arg1\":-2}\n"
        "thread-state|Throttled|10|7||||{\"priority\":4}\n"
        "thread-state|Blocked|10|40|1280|||{\"priority\":31}\n"
        "thread-state|Runnable|50|5|1280|1536|made runnable by unused 0x600 of process 88 on CPU "
        "2|{\"priority\":31}");
    assert_string_equal(SQL("SELECT tid, name FROM threads", "system.trace"), "1280|renderer");
}

TEST(signposts_are_paired_and_loaded_once)
{
    struct bundle_fixture f = {"signposts.trace", XCODE_16, 1};
    const uint64_t a = fixture_thread(&f, FIXTURE_PID, 1), b = fixture_thread(&f, FIXTURE_PID, 2);
    const uint64_t begin = fixture_string(&f, "Begin"), end = fixture_string(&f, "End");
    const uint64_t scope = fixture_string(&f, "Process"), load = fixture_string(&f, "load");
    const uint64_t system = fixture_string(&f, "org.example"), io = fixture_string(&f, "io");
    const uint64_t message = fixture_narrative(
        &f, NUMBERS(fixture_type(&f, "NarrativeText"), fixture_string(&f, "bytes="),
                    fixture_type(&f, "PrototypeValue"), 4096));
    for (int repeat = 0; repeat < 2; repeat++)
        fixture_store(&f, "os-signpost", SIGNPOST_COLUMNS,
                      NUMBERS(40, b, end, scope, 1, load, system, io, message, 10, a, begin, scope,
                              1, load, system, io, NULL_CELL, 20, a, begin, scope, 1, load, system,
                              io, message, 30, a, end, scope, 2, load, system, io, NULL_CELL, 50, a,
                              fixture_string(&f, "Event"), scope, 0, fixture_string(&f, "ready"),
                              system, io, NULL_CELL));
    fixture_store(
        &f, "region-of-interest",
        "start:StartTime/T duration:Duration/D class:RegionOfInterestClass name:SignpostName "
        "subsystem:OSLogSubsystem start-thread:Thread end-thread:Thread",
        NUMBERS(20, 20, fixture_string(&f, "Interval"), load, system, a, b, 60, 1,
                fixture_string(&f, "Point"), fixture_string(&f, "only here"), system, a,
                NULL_CELL));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT start_ns, duration_ns, name, category, message, end_message, "
                            "tid, is_open FROM signposts ORDER BY 1",
                            "signposts.trace"),
                        "10|999999990|load|io|||1|1\n"
                        "20|20|load|io|bytes=4096|bytes=4096|1|0\n"
                        "50||ready|io|||1|0\n"
                        "60||only here|PointsOfInterest|||1|0");
    assert_string_equal(
        SQL("SELECT name, count FROM warnings WHERE severity = 'warning'", "signposts.trace"),
        "signpost-end-unmatched|1\nsignposts-ambiguous|1");
}

TEST(counters_logs_hangs_and_unknown_tables_get_lanes)
{
    struct bundle_fixture f = {"misc.trace", XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    const uint64_t process = fixture_process(&f, FIXTURE_PID);
    fixture_store(&f, "activity-monitor-process-live",
                  "start:StartTime/T duration:Duration/D process:Process pid:ProcessID "
                  "cpu-percent:SystemCPUPercentage/8 memory-physical-footprint:SizeInBytes/8",
                  NUMBERS(0, MS, process, FIXTURE_PID, NULL_CELL, 4096, MS, MS, process,
                          FIXTURE_PID, (uint64_t)INT64_MAX + 12500000000, 8192));
    fixture_store(
        &f, "os-log",
        "time:RecordedEventTimestamp/T thread:Thread message-type:OSLogEvent "
        "format-string:OSLogFormatString message:OSLogMetadata",
        NUMBERS(7, thread, fixture_string(&f, "Error"), fixture_string(&f, "no disk"), NULL_CELL));
    fixture_store(&f, "potential-hangs",
                  "start:StartTime/T duration:Duration/D hang-type:HangType thread:Thread",
                  NUMBERS(MS, 300 * MS, fixture_string(&f, "Microhang"), thread));
    fixture_store(&f, "never-seen",
                  "when:SampleTimestamp/T wait:Duration/8 what:PrototypeString odd:BrandNew",
                  NUMBERS(3, 4, fixture_string(&f, "thing"), 99));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT * FROM counters ORDER BY 2, 1", "misc.trace"),
                        "memory-physical-footprint|0|4096|77\ncpu-percent|1000000|12.5|77\nmemory-"
                        "physical-footprint|1000000|8192|77");
    assert_string_equal(SQL("SELECT time_ns, level, message, tid FROM logs", "misc.trace"),
                        "7|Error|no disk|1280");
    assert_string_equal(
        SQL("SELECT kind, name, duration_ns, fields FROM intervals ORDER BY 1", "misc.trace"),
        "never-seen|thing|4|{\"odd\":99}\npotential-hangs|Microhang|300000000|");
    const char *screen = RUN("render", "misc.trace").out;
    assert_contains(screen, "[Microhang");
    assert_contains(screen, "Memory footprint");
    assert_contains(screen, "Other tables");
    assert_contains(RUN("render", "--keys=)<Enter>", "misc.trace").out, "range: Microhang");
}

TEST(stores_that_overlap_give_each_line_once_with_its_signs)
{
    static const char columns[] = "time:RecordedEventTimestamp/T message:OSLogMetadata "
                                  "format-string:OSLogFormatString extra:PrototypeValue/8";
    struct bundle_fixture f = {"logs.trace", XCODE_16, 1};
    const uint64_t number = fixture_type(&f, "PrototypeValue");
    const uint64_t message =
        fixture_narrative(&f, NUMBERS(number, (uint64_t)-100, number, UINT64_MAX));
    fixture_store(&f, "os-log", columns,
                  NUMBERS(1, message, NULL_CELL, 0, 1, message, NULL_CELL, 0));
    fixture_store(&f, "os-log", columns,
                  NUMBERS(1, message, NULL_CELL, 0, 2, message, NULL_CELL, 0));
    fixture_end_run(&f);
    assert_string_equal(SQL("SELECT time_ns, message FROM logs", "logs.trace"),
                        "1|-100-1\n1|-100-1\n2|-100-1");
    assert_contains(
        SQL("SELECT detail FROM warnings WHERE name = 'columns-skipped:os-log'", "logs.trace"),
        "extra");
}

TEST(cycles_are_not_shown_as_time)
{
    struct bundle_fixture f = {"cycles.trace", XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    fixture_store(&f, "cpu-profile", "time:SampleTimestamp/T thread:Thread/C weight:CycleWeight/8",
                  NUMBERS(1000, thread, 700000, 2000, thread, 800000));
    fixture_end_run(&f);
    assert_string_equal(SQL("SELECT weight_unit FROM runs", "cycles.trace"), "cycles");
    assert_contains(RUN("render", "cycles.trace").out, "1,500,000 cycles");
    assert_lacks(RUN("render", "cycles.trace").out, "CPU time");
}

TEST(an_end_closes_the_beginning_on_its_own_thread)
{
    struct bundle_fixture f = {"crossed.trace", XCODE_16, 1};
    const uint64_t a = fixture_thread(&f, FIXTURE_PID, 1), b = fixture_thread(&f, FIXTURE_PID, 2);
    const uint64_t begin = fixture_string(&f, "Begin"), end = fixture_string(&f, "End");
    const uint64_t scope = fixture_string(&f, "Process"), load = fixture_string(&f, "load");
#define PART(time, thread, type) time, thread, type, scope, 1, load, load, load, NULL_CELL
    fixture_store(
        &f, "os-signpost", SIGNPOST_COLUMNS,
        NUMBERS(PART(10, a, begin), PART(20, b, begin), PART(30, a, end), PART(90, a, end)));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT tid, duration_ns FROM signposts ORDER BY 1", "crossed.trace"),
                        "1|20\n2|70");
    assert_lacks(SQL("SELECT name FROM warnings", "crossed.trace"), "ambiguous");
}

TEST(cells_read_as_their_types_say_and_an_unknown_type_is_told_of)
{
    struct bundle_fixture f = {"typed.trace", XCODE_16, 1};
    fixture_store(
        &f, "things",
        "time:StartTime/T name:RawString state:GPUPerformanceState local:SockAddr remote:SockAddr "
        "cputime:DurationOnCPU/8 seen:RecordedEventTimestamp/8 size:SizeInBytes/8 odd:Novelty",
        NUMBERS(10, fixture_string(&f, "one"), fixture_string(&f, "Minimum"),
                fixture_array(&f, NUMBERS(3910402576, 0)),
                fixture_array(&f, NUMBERS(0x0100000ABB010210, 0)), 2500000, 19600501291,
                UINT64_C(5) << 30, 7));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT fields FROM intervals", "typed.trace"),
                        "{\"state\":\"Minimum\",\"local\":\"*:5353\",\"remote\":\"10.0.0.1:443\","
                        "\"cputime\":2500000,\"seen\":19600501291,\"size\":5368709120,\"odd\":7}");
    assert_contains(SQL("SELECT name, detail FROM warnings", "typed.trace"),
                    "XRNoveltyTypeID|the type of odd in things");
    const char *screen = RUN("render", "--size=200x30", "--keys=j4", "typed.trace").out;
    assert_contains(screen, "cputime=2.50 ms  seen=19.600 501 s  size=5.00 GiB");
}

#define CHAIN "SELECT symbol, file, line, is_inlined FROM stack_frames ORDER BY depth"

static void add_inlined_sample(struct bundle_fixture *f)
{
    fixture_store(f, "time-profile", SAMPLE_COLUMNS,
                  NUMBERS(9, fixture_thread(f, FIXTURE_PID, FIXTURE_TID), 0,
                          fixture_string(f, "Running"), MS,
                          fixture_backtrace(f, FIXTURE_PID, NUMBERS(APP + 0x1190))));
}

TEST(both_eras_give_each_inlined_function_its_own_line)
{
    struct bundle_fixture fixtures[] = {{"in8.trace", XCODE_8, 1}, {"in16.trace", XCODE_16, 1}};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        add_inlined_sample(&fixtures[i]);
        fixture_end_run(&fixtures[i]);
        fixture_form(&fixtures[i]);
    }
    assert_string_equal(SQL(CHAIN, "in8.trace"), "leaf||2|1\nstep||3|1\nwork|app.c|8|0");
    assert_string_equal(SQL(CHAIN, "in16.trace"),
                        "leaf|leaf.h|2|1\nstep|app.c|3|1\nwork|app.c|8|0");
}

TEST(without_a_form_images_come_from_dyld)
{
    struct bundle_fixture f = {"dyld.trace", XCODE_16, 1};
    const uint64_t thread = fixture_thread(&f, FIXTURE_PID, FIXTURE_TID);
    add_inlined_sample(&f);
    fixture_store(
        &f, "kdebug",
        "time:StartTime/T thread:Thread/C class:KDebugClass subclass:KDebugSubclass "
        "code:KDebugCode arg1:KDebugArgument/8 arg2:KDebugArgument/8 arg3:KDebugArgument/8",
        NUMBERS(1, thread, 31, 5, 0, 0x07060504030201AB, 0x0F0E0D0C0B0A0908, APP, 2, thread, 31, 5,
                1, 0, 42, 0));
    fixture_store(&f, "kdebug-strings",
                  "time:StartTime/T raw-string:PrototypeString raw-string-id:KDebugStringID/8",
                  NUMBERS(1, fixture_string(&f, "/build/App"), 42, 3, fixture_string(&f, ""), 42));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_int_equal(remove("dyld.trace/form.template"), 0);
    assert_string_equal(SQL("SELECT symbol, image FROM stack_frames ORDER BY depth", "dyld.trace"),
                        "leaf|App\nstep|App\nwork|App");
}

TEST(a_log_line_has_its_caller_for_a_stack)
{
    struct bundle_fixture f = {"caller.trace", XCODE_16, 1};
    const uint64_t app = fixture_array(&f, NUMBERS(0xAB01020304050607, 0x08090A0B0C0D0E0F)) << 32;
    const uint64_t other = fixture_array(&f, NUMBERS(1, 2)) << 32;
    fixture_store(&f, "os-log", "time:RecordedEventTimestamp/T emit-location:ReturnLocation/8",
                  NUMBERS(1, app | 0x1100, 2, app | 0x1101, 3, other | 0x21, 4, NULL_CELL));
    fixture_end_run(&f);
    fixture_form(&f);
    assert_string_equal(SQL("SELECT symbol, image, image_offset, line FROM logs"
                            " LEFT JOIN stack_frames USING (stack_id) ORDER BY time_ns",
                            "caller.trace"),
                        "main|App|4351|\nwork|App|4352|7\n"
                        "|00000000-0000-0001-0000-000000000002|32|\n|||");
}

TEST(flags_and_the_console_are_loaded_on_either_clock)
{
    write_profile("a.trace", XCODE_16);
    fixture_form_of_remarks("a.trace");
    assert_string_equal(SQL("SELECT kind, start_ns, name, detail FROM intervals", "a.trace"),
                        "flag|42|Sleep|Lid closed");
    assert_string_equal(SQL("SELECT time_ns, pid, message FROM logs", "a.trace"),
                        "7|77|dated\n125|77|ticked");
    assert_contains(SQL("SELECT name, count FROM warnings", "a.trace"), "console-line-skipped|1");
}

RUN_TESTS(cmocka_unit_test(flags_and_the_console_are_loaded_on_either_clock),
          cmocka_unit_test(both_eras_give_each_inlined_function_its_own_line),
          cmocka_unit_test(without_a_form_images_come_from_dyld),
          cmocka_unit_test(a_log_line_has_its_caller_for_a_stack),
          cmocka_unit_test(stores_that_overlap_give_each_line_once_with_its_signs),
          cmocka_unit_test(cycles_are_not_shown_as_time),
          cmocka_unit_test(both_eras_give_the_same_samples_as_folder_and_zip),
          cmocka_unit_test(raw_samples_tell_whether_addresses_are_one_past),
          cmocka_unit_test(any_run_can_be_loaded),
          cmocka_unit_test(states_and_calls_keep_their_other_columns),
          cmocka_unit_test(signposts_are_paired_and_loaded_once),
          cmocka_unit_test(counters_logs_hangs_and_unknown_tables_get_lanes),
          cmocka_unit_test(an_end_closes_the_beginning_on_its_own_thread),
          cmocka_unit_test(cells_read_as_their_types_say_and_an_unknown_type_is_told_of))

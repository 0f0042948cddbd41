/* What the row of each schema, and the rule for the others, make of a table. */
#include "tests/support/exports.h"
#include "tests/support/squeezed.h"

#define TIMED COLUMN("start", "start-time") COLUMN("duration", "duration")
#define AT(start, duration) VALUE("start-time", #start) VALUE("duration", #duration)
#define WORDS(text) VALUE("string", text)
#define NUMBER(number) VALUE("uint32", #number)

#define LANES_AND_NAMES                                                                  \
    "SELECT p.title, l.title, s.text FROM ls_interval e JOIN ls_lane l ON l.id = e.lane" \
    " JOIN ls_lane p ON p.id = l.parent LEFT JOIN ls_string s ON s.id = e.name ORDER BY start_ns"
#define COUNTERS "SELECT name, time_ns, value FROM counters ORDER BY 1, 2"

static const char *rows_of(const char *query, const char *xml)
{
    write_file("export.xml", text_of(xml));
    return SQL(query, "--no-cache", "export.xml");
}

// clang-format off
TEST(gpu_work_is_split_by_channel_and_keeps_its_fields)
{
    assert_string_equal(rows_of(LANES_AND_NAMES, EXPORT(NODE(SCHEMA("metal-gpu-intervals", TIMED
        COLUMN("channel-name", "string") COLUMN("event-label", "string") COLUMN("state", "string"))
        ROW(AT(0, 1000) WORDS("Vertex") WORDS("   (demo) 7") WORDS("Active"))
        ROW(AT(900000, 90000) WORDS("Compute") WORDS("Blur (wide)   (demo) 8") WORDS("Active"))))),
        "GPU|Vertex|Active\nGPU|Compute|Blur (wide)");
    assert_string_equal(SQL("SELECT DISTINCT kind, fields->>'state' FROM intervals", "export.xml"),
                        "metal-gpu-intervals|Active");
    assert_contains(squeezed_screen("export.xml", "80x24", ""), "Compute 1 Blur (wide)");

    assert_int_equal(RUN("export", "--to", "chrome", "-o", "again.json", "export.xml").status, 0);
    assert_string_equal(SQL(LANES_AND_NAMES, "again.json"),
                        "GPU|Vertex|Active\nGPU|Compute|Blur (wide)");
}

TEST(a_legend_names_counters_even_if_it_comes_after_them)
{
    assert_string_equal(rows_of(COUNTERS, EXPORT(
        NODE(SCHEMA("gpu-counter-value", COLUMN("timestamp", "start-time")
                    COLUMN("counter-id", "uint32") COLUMN("value", "fixed-decimal"))
            ROW(VALUE("start-time", "5") NUMBER(1) VALUE("fixed-decimal", "2.5"))
            ROW(VALUE("start-time", "5") NUMBER(2) VALUE("fixed-decimal", "4")))
        NODE(SCHEMA("gpu-counter-info", COLUMN("timestamp", "start-time")
                    COLUMN("counter-id", "uint32") COLUMN("name", "string") COLUMN("type", "string"))
            ROW(VALUE("start-time", "0") NUMBER(1) WORDS("ALU Limiter") WORDS("Percentage"))))),
        "ALU Limiter|5|2.5\nGPU counter 2|5|4");
    assert_contains(squeezed_screen("export.xml", "120x24", ""), "2.5%");
}

#define TRAFFIC(start, serial, bytes) ROW(AT(start, 100) NUMBER(serial) VALUE("size-in-bytes", #bytes))

TEST(amounts_add_up_and_fall_to_zero_between_rows)
{
    assert_string_equal(rows_of(COUNTERS, EXPORT(NODE(SCHEMA("network-connection-stat", TIMED
        COLUMN("connection-serial", "uint32") COLUMN("rx-bytes", "size-in-bytes"))
        TRAFFIC(0, 1, 10) TRAFFIC(500, 1, 3) TRAFFIC(100, 1, 7) TRAFFIC(0, 2, 5)))),
        "rx-bytes|0|15\nrx-bytes|100|7\nrx-bytes|200|0\nrx-bytes|500|3");
    assert_string_equal(rows_of(COUNTERS, EXPORT(NODE(SCHEMA("logged-network-activity", TIMED
        COLUMN("errors-in", "uint32") COLUMN("bytes-in", "size-in-bytes"))
        TRAFFIC(0, 0, 0) TRAFFIC(100, 0, 999999) TRAFFIC(200, 0, 4)))),
        "bytes-in|200|4");
    assert_contains(RUN("events", "--kind=logged-network-activity", "--group-by=name",
                        "--format=json", "export.xml").out, "\"sum_bytes-in\":4}");
    assert_string_equal(SQL("SELECT fields->>'bytes-in' FROM intervals"
                            " WHERE fields->>'counts-from-boot'", "export.xml"), "999999");
}

#define TIMES(schema, first, second) EXPORT(NODE(SCHEMA(schema, COLUMN("time", "start-time") \
    COLUMN(first, "duration") COLUMN(second, "duration")) ROW(AT(1, 20) VALUE("duration", "30"))))

TEST(not_every_duration_is_the_length_of_its_row)
{
    const char *query = "SELECT duration_ns, fields FROM intervals";
    assert_string_equal(rows_of(query, TIMES("network-connection-update", "min-rtt", "average-rtt")),
                        "|{\"min-rtt\":20,\"average-rtt\":30}");
    assert_string_equal(rows_of(query, TIMES("new", "delay", "duration")), "30|{\"delay\":20}");
    assert_string_equal(rows_of(query, TIMES("new", "max-wait", "mining")), "30|{\"max-wait\":20}");
}

TEST(names_are_cut_out_of_cells_or_fall_back)
{
    assert_string_equal(rows_of(LANES_AND_NAMES, EXPORT(
        NODE(SCHEMA("core-data-fault", TIMED COLUMN("fault-object", "string"))
            ROW(AT(1, 1) WORDS("0xa9 &lt;x-coredata://1A-2B/Song/p95&gt;"))
            ROW(AT(2, 1) WORDS("odd")))
        NODE(SCHEMA("SwiftTaskStateTable", TIMED COLUMN("task", "string") COLUMN("state", "string"))
            ROW(AT(3, 1) WORDS("load(from:) (404)") WORDS("Running")))
        NODE(SCHEMA("hitches-summary", TIMED COLUMN("severity", "event-concept")
                    COLUMN("type-label", "string"))
            ROW(AT(4, 1) VALUE("event-concept", "High") WORDS("Expensive Commit(s)"))
            ROW(AT(5, 1) NONE NONE)))),
        "Core Data|Song faults|Song\nCore Data|Faults|odd\n"
        "Swift tasks|Task 404 load(from:)|Running\n"
        "All|Hitches|Expensive Commit(s) (High)\nAll|Hitches|Hitch");
}

#define EDGE(time, thread, phase, type) ROW(VALUE("start-time", #time) thread WORDS(phase) WORDS(type))

TEST(a_run_loop_is_busy_between_waits_until_its_outermost_run_ends)
{
    assert_string_equal(rows_of(
        "SELECT name, start_ns, duration_ns FROM intervals WHERE kind = 'runloop' ORDER BY 2",
        EXPORT(NODE(SCHEMA("runloop-events", COLUMN("timestamp", "start-time")
            COLUMN("thread", "thread") COLUMN("interval-type", "string") COLUMN("event-type", "string"))
        EDGE(10, MAIN_THREAD, "runloop_run", "START")
        EDGE(20, SAME_THREAD, "waiting_for_events", "START")
        EDGE(50, SAME_THREAD, "waiting_for_events", "END")
        EDGE(55, SAME_THREAD, "runloop_run", "START")
        EDGE(60, SAME_THREAD, "runloop_run", "END")
        EDGE(70, SAME_THREAD, "runloop_run", "END")
        EDGE(90, SAME_THREAD, "runloop_run", "START")
        EDGE(95, SAME_THREAD, "runloop_run", "END")))),
        "Busy|10|10\nWaiting|20|30\nBusy|50|20\nBusy|90|5");
    assert_string_equal(SQL("SELECT count(*) FROM intervals WHERE kind = 'runloop-events'",
                            "export.xml"), "8");
}

TEST(waits_get_their_stacks_and_who_preempted_them)
{
    assert_string_equal(rows_of(
        "SELECT name, symbol, fields FROM intervals LEFT JOIN stack_frames USING (stack_id)"
        " ORDER BY start_ns", EXPORT(
        NODE(SCHEMA("thread-narrative", TIMED COLUMN("thread", "thread") COLUMN("backtrace", "backtrace"))
            ROW(AT(10, 5) MAIN_THREAD STACK_OF("lock"))
            ROW(AT(20, 9) SAME_THREAD STACK_OF("a_call"))
            ROW(VALUE("start-time", "40") NONE SAME_THREAD STACK_OF("deadlock")))
        NODE(SCHEMA("thread-state", TIMED COLUMN("thread", "thread") COLUMN("state", "string")
                    COLUMN("note", "narrative"))
            ROW(AT(10, 5) MAIN_THREAD WORDS("Blocked") NONE)
            ROW(AT(20, 5) SAME_THREAD WORDS("Blocked") NONE)
            ROW(VALUE("start-time", "40") NONE SAME_THREAD WORDS("Blocked") NONE)
            ROW(AT(30, 5) SAME_THREAD WORDS("Preempted") "<narrative>" WORDS("forced off CPU 1 by ")
                "<thread fmt=\"other\"><tid>77</tid>" REF("process", 3) "</thread>"
                WORDS(" with a priority of ") NUMBER(93) "</narrative>")))),
        "Blocked|lock|\nBlocked||\n"
        "Preempted||{\"preempted-by-thread\":77,\"preempted-by-priority\":93}\nBlocked|deadlock|");
}

TEST(an_unknown_table_goes_by_its_types)
{
    assert_string_equal(rows_of(LANES_AND_NAMES, EXPORT(NODE(SCHEMA("novel", TIMED
        COLUMN("screen", "display-name") COLUMN("colour", "event-concept") COLUMN("what", "string"))
        ROW(AT(1, 1) VALUE("display-name", "Left") VALUE("event-concept", "Red") WORDS("Flip"))))),
        "Other tables|novel: Left|Flip");
    assert_string_equal(rows_of(COUNTERS, EXPORT(
        NODE(SCHEMA("gauge", TIMED COLUMN("used", "size-in-bytes"))
            ROW(AT(1, 1) VALUE("size-in-bytes", "64")))
        NODE(SCHEMA("copies", TIMED COLUMN("id", "uint32") COLUMN("size", "size-in-bytes"))
            TRAFFIC(0, 1, 10)))),
        "used|1|64");
}

#define WORKER(tid) "<thread fmt=\"com.example.a-long-name 0x" #tid "\"><tid>" #tid "</tid></thread>"

TEST(threads_of_one_name_are_told_apart_in_a_narrow_gutter)
{
    WRITE("export.xml", EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, WORKER(7), STACK_OF("f")) SAMPLE(2, WORKER(8), STACK_OF("f")))));
    const char *screen = squeezed_screen("export.xml", "80x24", "");
    assert_contains(screen, "0x7");
    assert_contains(screen, "0x8");
}

#define LEAK(type, size, frame, address) "<row leaked-object=\"" type "\" size=\"" #size "\"" \
    " responsible-frame=\"" frame "\" address=\"" #address "\"/>"

TEST(leaks_are_summed_by_type_and_frame)
{
    WRITE("export.xml", EXPORT(DETAIL(LEAK("Set", 8, "fill", 0x10) LEAK("Data", 30, "load", 0x20)
        LEAK("Data", 40, "load", 0x30) LEAK("Data", 5, "", 0x40))));
    const char *screen = squeezed_screen("export.xml", "80x24", "6tavj");
    assert_contains(screen, "All Leaks 83 B 4");
    assert_contains(screen, "Data 70 B 2 load");
    assert_contains(squeezed(RUN("memory", "--leaks", "export.xml")), "Data 5 B 1 (no stack)");
}
// clang-format on

RUN_TESTS(cmocka_unit_test(not_every_duration_is_the_length_of_its_row),
          cmocka_unit_test(leaks_are_summed_by_type_and_frame),
          cmocka_unit_test(gpu_work_is_split_by_channel_and_keeps_its_fields),
          cmocka_unit_test(a_legend_names_counters_even_if_it_comes_after_them),
          cmocka_unit_test(amounts_add_up_and_fall_to_zero_between_rows),
          cmocka_unit_test(names_are_cut_out_of_cells_or_fall_back),
          cmocka_unit_test(a_run_loop_is_busy_between_waits_until_its_outermost_run_ends),
          cmocka_unit_test(waits_get_their_stacks_and_who_preempted_them),
          cmocka_unit_test(an_unknown_table_goes_by_its_types),
          cmocka_unit_test(threads_of_one_name_are_told_apart_in_a_narrow_gutter))

#include "tests/support/elf_writer.h"
#include "tests/support/text_trees.h"

#define PROFILE(version, id, shared, threads)                                                    \
    "{\"libs\":[{\"name\":\"app\",\"path\":\"/a/app\",\"codeId\":\"" id "\"}],"                  \
    "\"meta\":{\"interval\":0.5,\"product\":\"app\",\"startTime\":1577934245250.5,"              \
    "\"preprocessedProfileVersion\":" #version "},\"threads\":[" threads "],\"shared\":{" shared \
    "}}"

#define UUID "A1000000000000000000000000000000"

#define THREAD(tables, samples)                                                      \
    "{" tables "\"pid\":\"7.1\",\"tid\":8,\"name\":\"app\",\"processName\":\"app\"," \
    "\"isMainThread\":true,\"samples\":{" samples "}}"

#define STRINGS "\"stringArray\":[\"0x101f\",\"0x1120\"]"
#define FUNCTIONS "\"funcTable\":{\"name\":[0,1],\"resource\":[0,0]},"
#define FRAMES(more) "\"frameTable\":{" more "\"func\":[0,1],\"address\":[4127,4384]},"
#define STACKS(prefixes) "\"stackTable\":{\"frame\":[0,1]," prefixes "},"
#define TABLES(prefixes) FUNCTIONS FRAMES("") STACKS(prefixes) "\"resourceTable\":{\"lib\":[0]},"
#define PREFIX "\"prefix\":[null,0]"
#define PREFIX_OFFSET "\"prefixOffset\":[0,1]"
#define OWN_TABLES TABLES(PREFIX) STRINGS ","

/* It runs for two samples, waits for four, and runs for one more. */
#define ROWS "\"stack\":[1,0,0,1],\"weight\":[1,1,4,1],\"threadCPUDelta\":[0,400,0,450]"
#define TIMES "\"time\":[1,1.5,3.5,4]," ROWS
#define DELTAS "\"timeDeltas\":[1,0.5,2,0.5]," ROWS

static const char *const versions[] = {
    PROFILE(41, UUID, "", THREAD(OWN_TABLES, TIMES)),
    PROFILE(55, UUID, "", THREAD(OWN_TABLES, DELTAS)),
    PROFILE(56, UUID, STRINGS, THREAD(TABLES(PREFIX), DELTAS)),
    PROFILE(60, UUID, TABLES(PREFIX) STRINGS, THREAD("", DELTAS)),
    PROFILE(66, UUID, TABLES(PREFIX_OFFSET) STRINGS, THREAD("", DELTAS)),
    PROFILE(70, UUID, FUNCTIONS FRAMES("\"lib\":[0,0],") STACKS(PREFIX_OFFSET) STRINGS,
            THREAD("", DELTAS)),
};

TEST(every_version_gives_the_same_named_samples)
{
    write_macho("app", &(struct fixture_image){.uuid = {0xA1},
                                               .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL},
                                                           {"_work", 0x1100, FIXTURE_EXTERNAL}}});
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        write_file("a.json", text_of(versions[i]));
        assert_string_equal(SQL("SELECT time_ns, state, weight, group_concat(symbol) FROM (SELECT *"
                                " FROM samples JOIN stack_frames USING (stack_id) ORDER BY depth)"
                                " GROUP BY 1",
                                "--no-cache", "--symbols=app", "a.json"),
                            "1000000|Running|500000|work,main\n1500000|Running|500000|main\n"
                            "2000000|Blocked|2000000|main\n4000000|Running|500000|work,main");
    }
}

TEST(running_and_waiting_become_states)
{
    assert_string_equal(
        query_text("SELECT start_ns, duration_ns, name FROM intervals ORDER BY 1", versions[0]),
        "1000000|1000000|Running\n2000000|2000000|Blocked\n4000000|500000|Running");
    assert_string_equal(
        query_text("SELECT pid, tid, name, start_unix_ns FROM threads, runs", versions[0]),
        "7|8|Main Thread|1577934245250500000");
}

TEST(an_elf_file_names_frames_by_its_build_id)
{
    struct fixture_elf elf = fixture_program;
    memset(elf.build_id, 0xB2, sizeof elf.build_id);
    write_elf("app", &elf);
    write_file("a.json", TEXT(PROFILE(49, "b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2", "",
                                      THREAD(OWN_TABLES, "\"time\":[1],\"stack\":[1]"))));
    assert_string_equal(SQL("SELECT symbol, line FROM stack_frames ORDER BY depth", "--no-cache",
                            "--symbols=app", "a.json"),
                        "mix(unsigned int)|2\nstir|6\nwork|11\nrun|15\nmain|21");
}

TEST(stored_names_keep_their_lines_and_inlining)
{
    assert_string_equal(
        query_text(
            "SELECT symbol, file, line, is_inlined FROM stack_frames ORDER BY depth",
            PROFILE(60, UUID,
                    "\"stringArray\":[\"main\",\"mix\",\"a.c\"],\"sources\":{\"filename\":[2]},"
                    "\"funcTable\":{\"name\":[0,1],\"source\":[0,null]}," STACKS(
                        PREFIX) "\"frameTable\":{\"func\":[0,1],\"line\":[4,null],\"inlineDepth\":["
                                "0,1]}",
                    THREAD("", "\"time\":[1],\"stack\":[1]"))),
        "mix|||1\nmain|a.c|4|0");
}

TEST(events_with_no_cpu_time_are_counted_and_are_no_waits)
{
    assert_string_equal(
        query_text(
            "SELECT state, sum(weight), weight_unit FROM samples, runs",
            PROFILE(49, UUID, "",
                    THREAD(OWN_TABLES, "\"time\":[1,2],\"stack\":[1,1],\"threadCPUDelta\":[0,0]"))),
        "|2|samples");
}

/* Ten rows, half a millisecond apart. */
#define BRIEF_ROWS(us) \
    "\"timeDeltas\":[" TEN("0.5") "],\"stack\":[" TEN("1") "],\"threadCPUDelta\":[" TEN(#us) "]"
#define TEN(x) x "," x "," x "," x "," x "," x "," x "," x "," x "," x
#define ON_MAC UUID "\",\"arch\":\"arm64"
#define TIME_BY_STATE "SELECT state, sum(weight), weight_unit FROM samples, runs GROUP BY 1"

TEST(a_thread_that_wakes_briefly_runs_for_its_cpu_time)
{
    assert_string_equal(
        query_text(TIME_BY_STATE, PROFILE(49, ON_MAC, "", THREAD(OWN_TABLES, BRIEF_ROWS(100)))),
        "Blocked|4000000|ns\nRunning|1000000|ns");
    assert_string_equal(query_text("SELECT sum(duration_ns) FROM intervals WHERE name = 'Running'",
                                   PROFILE(49, ON_MAC, "", THREAD(OWN_TABLES, BRIEF_ROWS(100)))),
                        "1000000");
    assert_string_equal(
        query_text(TIME_BY_STATE, PROFILE(49, ON_MAC, "", THREAD(OWN_TABLES, BRIEF_ROWS(470)))),
        "Running|5000000|ns");
}

TEST(the_periods_of_another_event_are_no_cpu_time)
{
    assert_string_equal(
        query_text(TIME_BY_STATE, PROFILE(49, UUID, "", THREAD(OWN_TABLES, BRIEF_ROWS(3)))),
        "|10|samples");
    /* Cycles, at 3 GHz. */
    assert_string_equal(
        query_text(TIME_BY_STATE, PROFILE(49, UUID, "", THREAD(OWN_TABLES, BRIEF_ROWS(1500)))),
        "Running|5000000|ns");
}

TEST(threads_that_stand_for_cpus_are_not_counted_again)
{
    assert_string_equal(
        query_text(
            "SELECT count(*) FROM samples",
            PROFILE(60, UUID, TABLES(PREFIX) STRINGS,
                    THREAD("", TIMES) ",{\"pid\":\"0\",\"tid\":\"0.1\",\"processName\":\"CPU\","
                                      "\"samples\":{" TIMES "}}")),
        "4");
}

TEST(damaged_rows_are_counted)
{
    assert_string_equal(query_text("SELECT name, count FROM warnings ORDER BY 1",
                                   PROFILE(49, UUID, "",
                                           THREAD(TABLES("\"prefix\":[1,0]") STRINGS ",",
                                                  "\"time\":[1,-1,3],\"stack\":[9,0,null,0]"))),
                        "sample-negative|1\nsamples-untimed|1\nstack-missing|2");
}

TEST(other_versions_are_refused_by_number)
{
    assert_contains(refusal_of(PROFILE(71, UUID, "", "")),
                    "is in version 71 of the Firefox Profiler's "
                    "format, and lanescope reads versions 41 to 70");
    assert_contains(refusal_of(PROFILE(40, UUID, "", "")), "version 40");
}

RUN_TESTS(cmocka_unit_test(every_version_gives_the_same_named_samples),
          cmocka_unit_test(running_and_waiting_become_states),
          cmocka_unit_test(an_elf_file_names_frames_by_its_build_id),
          cmocka_unit_test(stored_names_keep_their_lines_and_inlining),
          cmocka_unit_test(events_with_no_cpu_time_are_counted_and_are_no_waits),
          cmocka_unit_test(a_thread_that_wakes_briefly_runs_for_its_cpu_time),
          cmocka_unit_test(the_periods_of_another_event_are_no_cpu_time),
          cmocka_unit_test(threads_that_stand_for_cpus_are_not_counted_again),
          cmocka_unit_test(damaged_rows_are_counted),
          cmocka_unit_test(other_versions_are_refused_by_number))

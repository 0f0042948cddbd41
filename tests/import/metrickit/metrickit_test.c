#include "tests/support/macho_writer.h"
#include "tests/support/text_trees.h"

/* Its own keys come after its children, as they may. */
#define FRAME(offset, address, count, below)                                                   \
    "{\"subFrames\":[" below "],\"binaryUUID\":\"A1000000-0000-0000-0000-000000000000\","      \
    "\"binaryName\":\"App\",\"offsetIntoBinaryTextSegment\":" #offset ",\"address\":" #address \
    ",\"sampleCount\":" #count "}"

#define TREE(is_per_thread, roots)                                              \
    "{\"callStacks\":[{\"callStackRootFrames\":[]},{\"threadAttributed\":true," \
    "\"callStackRootFrames\":[" roots "]}],\"callStackPerThread\":" #is_per_thread "}"

#define DIAGNOSTIC(tree, metadata) \
    "{\"callStackTree\":" tree ",\"diagnosticMetaData\":{" metadata "}}"

/* Both are of main calling work from its last instruction. The image is loaded at 2^32. */
#define CRASH_TREE \
    TREE(true, FRAME(4294967296, 4294971656, 1, FRAME(4294967296, 4294971648, 1, "")))
#define CPU_TREE TREE(false, FRAME(4351, 4294971648, 5, FRAME(4360, 4294971656, 3, "")))

#define CRASH DIAGNOSTIC(CRASH_TREE, "\"signal\":11")
#define CPU DIAGNOSTIC(CPU_TREE, "\"totalCPUTime\":\"1 234,5 s\",\"bundleIdentifier\":\"app\"")

static const char payload[] =
    "{\"timeStampBegin\":\"2020-01-02 03:04:05\",\"crashDiagnostics\":[" CRASH
    "],\"cpuExceptionDiagnostics\":[" CPU "]}";

static const char *named_stacks(const char *content, const char *run)
{
    write_macho("App", &(struct fixture_image){.uuid = {0xA1},
                                               .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL},
                                                           {"_work", 0x1100, FIXTURE_EXTERNAL}}});
    write_file("a.json", text_of(content));
    return RUN("export", "--no-cache", "--to=folded", "--symbols=App", run, "a.json").out;
}

TEST(each_diagnostic_is_a_run)
{
    assert_string_equal(query_text("SELECT run, is_loaded, target FROM runs", payload),
                        "1|0|crash (signal 11)\n2|1|CPU exception of app (1 234,5 s)");
    assert_string_equal(named_stacks(payload, "--run=1"), "main;work 1\n");
    assert_string_equal(named_stacks(payload, "--run=2"), "main 2\nmain;work 3\n");
    assert_contains(RUN("info", "--run=3", "a.json").err, "there is no run 3; it has 2 runs");
}

TEST(every_level_gives_the_same_stacks)
{
    const char *const crashes[] = {CRASH, CRASH_TREE, "Received a payload:\n" CRASH,
                                   "[{\"report\":" CRASH "}]", CRASH "\n" CPU};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        assert_string_equal(named_stacks(crashes[i], "--run=1"), "main;work 1\n");
    assert_string_equal(named_stacks(CPU, "--run=1"), "main 2\nmain;work 3\n");
    assert_string_equal(named_stacks(CPU_TREE, "--run=1"), "main 2\nmain;work 3\n");
}

TEST(a_hang_of_one_sample_is_not_turned_over)
{
    assert_string_equal(named_stacks(DIAGNOSTIC(TREE(true, FRAME(4352, 4294971648, 1,
                                                                 FRAME(4360, 4294971656, 1, ""))),
                                                "\"hangDuration\":\"2 sec\""),
                                     "--run=1"),
                        "main;work 1\n");
    assert_string_equal(SQL("SELECT name FROM threads", "a.json"), "Thread 1 (to blame)");
}

TEST(the_tree_opens_on_the_thread_that_crashed)
{
    write_file("a.json",
               TEXT("{\"callStackPerThread\":true,\"callStacks\":["
                    "{\"callStackRootFrames\":[" FRAME(
                        1, 1, 1, "") "]},"
                                     "{\"threadAttributed\":true,\"callStackRootFrames\":[" FRAME(
                                         2, 2, 1, "") "]}]}"));
    const char *screen = RUN("render", "--no-cache", "a.json").out;
    assert_contains(screen, "Lane: Thread 1 (crashed)");
    assert_lacks(screen, "App + 0x1");
    assert_contains(screen, "1 sample running or waiting");
}

TEST(frames_nest_to_the_limit_of_stacks)
{
    const int depth = 20000;
    struct buffer json = {0};
    buffer_add_string(&json, "{\"callStacks\":[{\"callStackRootFrames\":[");
    for (int i = 0; i < depth; i++)
        buffer_add_string(&json, "{\"address\":8,\"sampleCount\":2,\"subFrames\":[");
    for (int i = 0; i < depth + 2; i++)
        buffer_add_string(&json, "]}");
    assert_string_equal(query_text("SELECT count(*), weight, (SELECT name FROM warnings)"
                                   " FROM samples JOIN stack_frames USING (stack_id)",
                                   json.data),
                        "16384|2|stack-too-deep");
    buffer_clear(&json);
}

TEST(what_has_no_stacks_is_refused)
{
    assert_contains(refusal_of("{\"timeStampBegin\":\"2020\",\"cpuMetrics\":{}}"),
                    "a MetricKit payload without call stacks");
    assert_contains(refusal_of(CRASH "\n{\"callStackTree\":{"),
                    "the JSON that begins at line 2 is damaged or cut short");
}

RUN_TESTS(cmocka_unit_test(each_diagnostic_is_a_run),
          cmocka_unit_test(every_level_gives_the_same_stacks),
          cmocka_unit_test(a_hang_of_one_sample_is_not_turned_over),
          cmocka_unit_test(the_tree_opens_on_the_thread_that_crashed),
          cmocka_unit_test(frames_nest_to_the_limit_of_stacks),
          cmocka_unit_test(what_has_no_stacks_is_refused))

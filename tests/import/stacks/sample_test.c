#include "tests/support/text_trees.h"

#define OPENING "Analysis of sampling My App (pid 501) every 10 milliseconds\n"

static const char report[] =
    "Sampling process 501 for 1 second\n" OPENING "Date/Time:       2020-01-02 04:04:05.250 +0100\n"
    "\n"
    "Call graph:\n"
    "    9 Thread_4097   DispatchQueue_1: com.apple.main-thread  (serial)\n"
    "    + 9 main  (in demo) + 20  [0x100001014]  main.c:12\n"
    "    +   5 work(int)  (in demo) + 8,12,...  [0x100001108,0x10000110c,...]\n"
    "    +   ! 4 read  (in libc.dylib) + 8  [0x180001008]\n"
    "\n"
    "    +   2 ???  (in demo)  load address 0x100000000 + 0x2000  [0x100002000]\n"
    "    +   1 ???  (in <unknown binary>)  [0x200001000]\n"
    "    9 Thread_4098: net: io\n"
    "    + 9 read  (in libc.dylib) + 8  [0x180001008]\n"
    "    3 Thread_<multiple>   DispatchQueue_9: jobs  (serial)\n"
    "      3 job  (in demo) + 0  [0x100003000]\n"
    "\n"
    "Total number in stack (recursive counted multiple, when >=5):\n"
    "        5       work(int)  (in demo) + 8  [0x100001108]\n"
    "\n"
    "Binary Images:\n"
    "  0x100000000 -   0x100003fff +demo (1.0) <00112233-4455-6677-8899-AABBCCDDEEFF> /My "
    "App/demo\n"
    "  0x180000000 -   0x180003fff  libc (1) <FF112233-4455-6677-8899-AABBCCDDEEFF> "
    "/usr/lib/libc.dylib\n";

TEST(counts_become_self_times)
{
    assert_string_equal(stacks_of(report),
                        "Thread_<multiple>   DispatchQueue_9: jobs  (serial)>job|30000000\n"
                        "main|10000000\nmain>100002000|20000000\nmain>200001000|10000000\n"
                        "main>work(int)|10000000\nmain>work(int)>read|40000000\nread|90000000");
    assert_string_equal(warnings_of(report), "");
}

TEST(the_header_and_threads_are_kept)
{
    assert_string_equal(query_text("SELECT target, start_unix_ns, weight_unit FROM runs", report),
                        "My App|1577934245250000000|ns");
    assert_string_equal(query_text("SELECT pid, tid, name FROM threads ORDER BY 2", report),
                        "501|4097|Main Thread\n501|4098|net: io");
}

TEST(frames_have_their_images_and_places)
{
    assert_string_equal(
        query_text("SELECT DISTINCT symbol, substr(image_uuid, 1, 4), image_offset, file, line"
                   " FROM stack_frames WHERE image = 'demo' ORDER BY 3",
                   report),
        "main|0011|4116|main.c|12\nwork(int)|0011|4360||\n|0011|8192||\njob|0011|12288||");
    const struct outcome own = RUN("top", "--hide-system", "input.txt");
    assert_contains(own.out, "work(int)");
    assert_lacks(own.out, "libc");
}

TEST(reports_in_one_file_add_up)
{
    char *twice = string_printf("%s%s", report, report);
    assert_string_equal(query_text("SELECT sum(weight) FROM samples", twice), "420000000");
    free(twice);
}

TEST(a_graph_with_no_opening_weighs_samples)
{
    assert_string_equal(query_text("SELECT weight, weight_unit FROM samples, runs",
                                   "Call graph:\n    4 Thread_1\n      4 main\n"),
                        "4|samples");
}

TEST(damage_is_counted_or_explained)
{
    const char *text = OPENING "Call graph:\n    4 Thread_1\n    + 4 main\n    +   x work\n";
    assert_string_equal(stacks_of(text), "main|40000000");
    assert_contains(warnings_of(text), "line 5 is not");
    assert_contains(warnings_of(text), "report-cut-short");
    assert_contains(refusal_of(OPENING), "no samples under");
    assert_contains(refusal_of("Analysis of sampling methods\n"), "not a known format");
    assert_survives_cuts(report);
}

TEST(children_never_add_to_their_parents_count)
{
    const char *text =
        OPENING "Call graph:\n  9 Thread_1\n  + 9 start  (in a)\n  +   6 main  (in a)\n"
                "  +   6 work  (in a)\n  +     6 read  (in a)\nBinary Images:\n";
    assert_string_equal(stacks_of(text), "start>main|60000000\nstart>work>read|30000000");
    assert_contains(warnings_of(text), "calls-outweigh-caller|2|");
}

RUN_TESTS(cmocka_unit_test(counts_become_self_times),
          cmocka_unit_test(the_header_and_threads_are_kept),
          cmocka_unit_test(frames_have_their_images_and_places),
          cmocka_unit_test(reports_in_one_file_add_up),
          cmocka_unit_test(a_graph_with_no_opening_weighs_samples),
          cmocka_unit_test(damage_is_counted_or_explained),
          cmocka_unit_test(children_never_add_to_their_parents_count))

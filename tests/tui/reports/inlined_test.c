/* Inlined functions in reports, exports and views, shown and hidden. */
#include "tests/support/sketch.h"

static void write_trace(void)
{
    struct writer *writer = sketch_begin("inlined.db");
    const owner_id thread = sketch_thread(writer, 1, 11, "one");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 5, "main;host|guest|sys`find");
    sketch_samples(writer, thread, STATE_RUNNING, 5 * MS, 2, "main;host|guest");
    sketch_samples(writer, thread, STATE_RUNNING, 7 * MS, 1, "main;guest");
    trace_close(finish_database(writer, "inlined.db"));
}

TEST(reports_mark_them_or_leave_them_out)
{
    write_trace();
    assert_contains(RUN("top", "--format=table", "inlined.db").out, "find [inlined]  (App)  sys.h");
    assert_contains(RUN("top", "--format=csv", "inlined.db").out, "guest,App,3000000,");
    assert_contains(RUN("top", "--format=csv", "inlined.db").out, "/usr/include/sys.h,,1");
    assert_contains(RUN("top", "--format=csv", "--no-inline", "inlined.db").out,
                    "host,App,7000000,");
    assert_string_equal(RUN("export", "--to=folded", "--hide-system", "inlined.db").out,
                        "main;host;guest 7000000\nmain;guest 1000000\n");
    assert_string_equal(RUN("export", "--to=folded", "--no-inline", "inlined.db").out,
                        "main;host 7000000\nmain;guest 1000000\n");
    assert_contains(RUN("export", "--to=chrome", "inlined.db").out, "\"inlined\":true");
    assert_null(strstr(RUN("export", "--to=chrome", "--no-inline", "inlined.db").out, "find"));
}

TEST(a_key_and_the_option_hide_them_on_screen)
{
    write_trace();
    assert_contains(RUN("render", "--keys=3", "inlined.db").out, "find [inlined]");
    assert_contains(RUN("render", "--keys=2i", "inlined.db").out, "find [i]");
    assert_null(strstr(RUN("render", "--keys=3I", "inlined.db").out, "find"));
    assert_contains(RUN("render", "--keys=3I", "--no-inline", "inlined.db").out, "find [inlined]");
    assert_contains(RUN("render", "inlined.db").out, "%  find");
    assert_contains(RUN("render", "--no-inline", "inlined.db").out, "%  host");
}

TEST(hiding_them_does_not_undo_a_prune)
{
    write_trace();
    assert_string_equal(
        RUN("export", "--to=folded", "--no-inline", "--prune=find", "inlined.db").out,
        "main;host 2000000\nmain;guest 1000000\n");
    const char *screen = RUN("render", "--keys=2/find<Enter>pI", "inlined.db").out;
    assert_contains(screen, "Pruned: find");
    assert_contains(screen, "3.00 ms Running");
}

TEST(the_key_works_in_the_source_and_the_callers)
{
    write_trace();
    assert_contains(RUN("render", "--keys=2/find<Enter>B", "inlined.db").out, "guest [inlined]");
    const char *const keys[] = {"--keys=2/find<Enter>BI", "--keys=2/find<Enter>uI"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *screen = RUN("render", keys[i], "inlined.db").out;
        assert_contains(screen, "Real functions only");
        assert_contains(screen, " host  App");
        assert_null(strstr(screen, "[inlined]"));
    }
}

TEST(a_real_function_gets_no_line_that_may_be_an_inlined_ones)
{
    write_file("perf.txt", TEXT("app 1 1.0: 1 cycles:\n"
                                "\t            11ce leaf+0x7e (/bin/app)\n  h.h:3\n"
                                "\t            1355 main+0x65 (/bin/app)\n  p.c:25\n"));
    assert_contains(RUN("top", "--format=table", "perf.txt").out, "h.h:3");
    const char *table = RUN("top", "--format=table", "--no-inline", "perf.txt").out;
    assert_contains(table, "leaf  (app)\n");
    assert_contains(table, "p.c:25");
}

RUN_TESTS(cmocka_unit_test(hiding_them_does_not_undo_a_prune),
          cmocka_unit_test(the_key_works_in_the_source_and_the_callers),
          cmocka_unit_test(a_real_function_gets_no_line_that_may_be_an_inlined_ones),
          cmocka_unit_test(reports_mark_them_or_leave_them_out),
          cmocka_unit_test(a_key_and_the_option_hide_them_on_screen))

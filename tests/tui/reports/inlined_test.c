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

RUN_TESTS(cmocka_unit_test(reports_mark_them_or_leave_them_out),
          cmocka_unit_test(a_key_and_the_option_hide_them_on_screen))

/* The command line, and how rows are printed. */
#include "tests/support/testing.h"

#define HOSTILE "=1+1,\"x\"\t\033[2J\xE2\x80\xAE\n\xFF\\"

static void write_hostile_trace(void)
{
    struct writer *writer = begin_database("hostile.db");
    const string_id text = writer_name(writer, TEXT(HOSTILE));
    const owner_id thread = writer_thread(writer, 1, 2);
    writer_name_owner(writer, thread, TEXT(HOSTILE), NAME_RECORDED);
    writer_name_owner(writer, writer_process(writer, 1), TEXT(HOSTILE), NAME_RECORDED);
    const frame_id frame = writer_frame(writer, &(struct frame){.raw_symbol = TEXT(HOSTILE)});
    writer_add_sample(
        writer, &(struct sample){50, thread, 0, STATE_RUNNING, 1, writer_stack(writer, &frame, 1)});
    writer_add_signpost(writer,
                        &(struct signpost){0, 100, false, text, text, text, text, text, thread});
    writer_warn(writer, HOSTILE, "%s", HOSTILE);
    writer_set_property(writer, "Template", TEXT(HOSTILE));
    trace_close(finish_database(writer, "hostile.db"));
}

static const char *printed_as(const char *format)
{
    return RUN("sql", "SELECT name, 1.5 AS n, NULL AS none FROM signposts", "hostile.db",
               "--format", format)
        .out;
}

TEST(trace_text_stays_text_in_every_format)
{
    write_hostile_trace();
    assert_string_equal(printed_as("json"), "[\n{\"name\":\"=1+1,\\\"x\\\"\\u0009\\u001b["
                                            "2J\\u202e\\n�\\\\\",\"n\":1.5,\"none\":null}\n]\n");
    assert_string_equal(printed_as("tsv"),
                        "name\tn\tnone\n=1+1,\"x\"\\t\\x1b[2J\\u202e\\n�\\\\\t1.5\t\n");
    assert_string_equal(printed_as("csv"),
                        "name,n,none\n\"'=1+1,\"\"x\"\"\\t\\x1b[2J\\u202e\n�\\\",1.5,\n");
    assert_contains(printed_as("table"), "=1+1,\"x\"\\t\\x1b[2J\\u202e\\n�\\  1.5\n");
}

static void assert_harmless(struct outcome outcome)
{
    assert_null(strpbrk(outcome.out, "\033\t\r\xFF"));
    assert_null(strpbrk(outcome.err, "\033\t\r\xFF"));
    assert_lacks(outcome.out, "\xE2\x80\xAE");
    assert_true(strstr(outcome.out, "\\x1b[2J") || strstr(outcome.err, "\\x1b[2J"));
}

TEST(control_characters_never_reach_the_terminal)
{
    static const char *const scripts[] = {"", "]", "]<Tab>", "!", ".>><Tab>", "2", "3", "4", "5"};
    write_hostile_trace();
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_harmless(RUN("render", "--size=200x30", "--keys", scripts[i], "hostile.db"));
    assert_harmless(RUN("info", "hostile.db"));
    assert_harmless(RUN("info", HOSTILE));
}

TEST(sql_can_only_read)
{
    static const char *const forbidden[] = {
        "DELETE FROM runs",
        "DELETE FROM samples",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA user_version = 9",
        "COMMIT",
        "SELECT 1; SELECT 2",
        "SELECT load_extension('x')",
    };
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        const struct outcome outcome = RUN("sql", forbidden[i], "demo.db");
        assert_int_equal(outcome.status, 1);
        assert_string_equal(outcome.out, "");
    }
    assert_string_equal(
        SQL("-- a comment\nSELECT count(*) FROM runs WHERE :end_ns > :start_ns;", "demo.db"), "1");
    assert_contains(RUN("sql", "SELECT * FROM sample", "demo.db").err,
                    "try runs, threads, samples");
    assert_string_equal(RUN("sql", "--format=json", "SELECT 1 WHERE 0", "demo.db").out, "[]\n");
}

TEST(wrong_usage_exits_with_2)
{
    assert_int_equal(run_arguments((const char *const[]){NULL}).status, 2);
    assert_int_equal(RUN("--frobnicate", "x").status, 2);
    assert_int_equal(RUN("sql", "SELECT 1").status, 2);
    assert_int_equal(RUN("import", "x").status, 2);
    assert_int_equal(RUN("demo", "x").status, 2);
    assert_int_equal(RUN("info", "--size=1x1", "x").status, 2);
    assert_int_equal(RUN("info", "--format=xml", "x").status, 2);
    assert_int_equal(RUN("info", "--run=0", "x").status, 2);
    assert_int_equal(RUN("info", "x", "--run").status, 2);
    assert_int_equal(RUN("render", "--size=80", "x").status, 2);
}

TEST(help_version_and_info_say_what_they_should)
{
    assert_contains(RUN("--help").out, "lanescope render");
    assert_contains(RUN("render", "-h").out, "--keys KEYS");
    assert_string_equal(RUN("--version").out, "lanescope " PACKAGE_VERSION "\n");
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    assert_contains(RUN("info", "demo.db").out, "synthetic");
    assert_contains(RUN("info", "--format=json", "demo.db").out,
                    "{\"section\":\"tables\",\"name\":\"signposts\",\"count\":60,");
}

RUN_TESTS(cmocka_unit_test(trace_text_stays_text_in_every_format),
          cmocka_unit_test(control_characters_never_reach_the_terminal),
          cmocka_unit_test(sql_can_only_read), cmocka_unit_test(wrong_usage_exits_with_2),
          cmocka_unit_test(help_version_and_info_say_what_they_should))

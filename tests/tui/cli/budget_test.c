/* --fail-if and --format markdown, which every report has. */
#include "tests/support/sketch.h"

static void write_story(const char *name)
{
    struct writer *writer = sketch_begin("a.db");
    const owner_id thread = sketch_thread(writer, 1, 1, "t");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 999, "main;parse");
    sketch_samples(writer, thread, STATE_RUNNING, 999 * MS, 1, "main;rare");
    sketch_signpost(writer, thread, "c", "load all", (struct range){0, 500 * MS});
    sketch_signpost(writer, thread, "c", name, (struct range){0, 16100 * NS_PER_US});
    trace_close(finish_database(writer, "a.db"));
}

static int status_of(const char *report, const char *condition)
{
    return RUN(report, "a.db", "--fail-if", condition).status;
}

static void check_mistake(const char *report, const char *condition, const char *said)
{
    const struct outcome outcome = RUN(report, "a.db", "--fail-if", condition);
    assert_contains(outcome.err, said);
    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 2);
}

TEST(values_have_units)
{
    write_story("a<b");
    assert_int_equal(status_of("signposts", "max_ns > 0.5s"), 0);
    assert_int_equal(status_of("signposts", "max_ns>=500 ms"), 3);
    assert_int_equal(status_of("signposts", "max_ns = 16.1ms"), 3);
    assert_int_equal(status_of("signposts", "max_ns == 16100000"), 3);
    assert_int_equal(status_of("signposts", "name = load all and max_ns < 20ms"), 0);
    assert_int_equal(status_of("signposts", "name != load all and max_ns < 20ms"), 3);
    assert_int_equal(status_of("signposts", "name = 'a<b' and count = 1"), 3);
    assert_int_equal(status_of("top", "self_percent > 99.5%"), 3);
    assert_int_equal(status_of("top", "self > 1s"), 0);
    assert_int_equal(status_of("top", "line < 5"), 0); /* null */
    assert_int_equal(status_of("summary", "topic = signposts and value > 400ms"), 3);
    assert_int_equal(status_of("summary", "topic = signposts and value > 600ms"), 0);
    assert_int_equal(RUN("sql", "SELECT 2048 AS bytes", "a.db", "--fail-if=bytes > 1.5KB").status,
                     3);
    assert_int_equal(RUN("top", "a.db", "--fail-if=self > 1s", "--fail-if=total > 0.9s").status, 3);
}

TEST(rows_that_are_not_printed_count_too)
{
    write_story("draw");
    const struct outcome limited = RUN("signposts", "a.db", "--limit=1", "--fail-if=max_ns < 20ms");
    assert_lacks(limited.out, "draw");
    assert_contains(limited.err, "1 row met 'max_ns < 20ms': subsystem app, category c, name draw, "
                                 "max_ns 16.1 ms");
    assert_int_equal(limited.status, 3);
    assert_int_equal(status_of("tree", "name = rare"), 3);
    assert_int_equal(RUN("diff", "a.db", "a.db", "--fail-if=name = rare").status, 3);

    const char *const reports[] = {"top", "tree", "threads", "summary", "why", "signposts"};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        char *plain = xstrdup(RUN(reports[i], "a.db").out);
        const char *condition = i < 4 ? "unit = none" : i == 4 ? "tid < 0" : "count < 0";
        assert_string_equal(RUN(reports[i], "a.db", "--fail-if", condition).out, plain);
        free(plain);
    }
}

TEST(mistakes_never_pass)
{
    write_story("draw");
    check_mistake("signposts", "p99_ns > 1s", "no field 'p99_ns'; the rows have subsystem,");
    check_mistake("signposts", "name = none and max_ns > 1MB",
                  "max_ns is a time, and '1MB' is a size");
    check_mistake("signposts", "count > 1s", "count is a plain number");
    check_mistake("signposts", "count = many", "'many' is text");
    check_mistake("signposts", "name > 3", "name is text");
    check_mistake("top", "self > 5%", "self is a time");
    check_mistake("summary", "measure = count and value > 1s", "value is a plain number");
    check_mistake("top", "self > 16 parsecs", "is not a number");
    check_mistake("top", "self > nan", "is not a number");
    const char *const malformed[] = {"",       "self",      "self >",
                                     "> 1",    "self => 1", "self > 1 and",
                                     "a = 'b", "a = 'b' c", "function = a or function = b"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        check_mistake("top", malformed[i], "takes terms such as");
}

TEST(a_name_that_no_row_has_is_pointed_out)
{
    write_story("draw");
    assert_contains(RUN("signposts", "a.db", "--fail-if=name = darw and max_ns > 1ms").err,
                    "no row has the name 'darw'");
    assert_string_equal(RUN("signposts", "a.db", "--fail-if=name = draw and max_ns > 1s").err, "");
    assert_string_equal(RUN("top", "a.db", "--fail-if=function = banned").err, "");
}

TEST(markdown_is_a_table_under_a_paragraph)
{
    write_story("draw");
    assert_string_equal(RUN("tree", "a.db", "--format=markdown", "--min-percent=0").out,
                        "`a.db`: 1.00 s in 1,000 samples of running threads\n\n"
                        "| Total | % | Self | Function |\n|--:|--:|--:|---|\n"
                        "| 1.00 s | 100.0% | - | `main  (App)` |\n"
                        "| 999 ms | 99.9% | 999 ms | `├\u00a0parse  (App)` |\n"
                        "| 1.00 ms | 0.1% | 1.00 ms | `└\u00a0rare  (App)` |\n\n");
}

TEST(trace_text_stays_text_in_markdown)
{
    const char *name = "`a|b`` <img> @me #1 [x](y) www.z.org\n\\| *c*";
    write_story(name);
    assert_contains(RUN("signposts", "a.db", "--format=markdown").out,
                    "| ``` `a\\|b`` <img> @me #1 [x](y) www.z.org\\n\\x5c\\| *c*  (app:c) ``` |\n");
    assert_contains(
        RUN("top", "a.db", "--format=markdown", "--signpost", name).out,
        "of ``` `a|b`` ``` `<img>` `@me` `#1` `[x](y)` `www.z.org\\n\\|` `*c*` covering");
    assert_string_equal(
        RUN("sql", "SELECT '<b>' AS \"@a|b\", 1 AS n", "a.db", "--format=markdown").out,
        "| `@a\\|b` | n |\n|---|---|\n| `<b>` | 1 |\n\n");
}

RUN_TESTS(cmocka_unit_test(values_have_units),
          cmocka_unit_test(rows_that_are_not_printed_count_too),
          cmocka_unit_test(mistakes_never_pass),
          cmocka_unit_test(a_name_that_no_row_has_is_pointed_out),
          cmocka_unit_test(markdown_is_a_table_under_a_paragraph),
          cmocka_unit_test(trace_text_stays_text_in_markdown))

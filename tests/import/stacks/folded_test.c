#include "import/stacks/clockless.h"
#include "tests/support/text_trees.h"

TEST(stacks_become_samples_with_no_time)
{
    const char *text = "main;parse;read 12\nmain 1\nmain;parse;read 3\nmain;idle 0\n 2\n";
    assert_string_equal(stacks_of(text), "|2\nmain|1\nmain>parse>read|15");
    assert_string_equal(query_text("SELECT count(time_ns), weight_unit FROM samples, runs", text),
                        "0|samples");
    assert_string_equal(warnings_of(text), "");
}

TEST(names_keep_their_spaces_and_numbers)
{
    assert_string_equal(stacks_of("pool;worker 1 5\npool;f(int, char) \t7 \na;<[u8; 4]>::eq; 2"),
                        "a><[u8; 4]>::eq|2\npool>f(int, char)|7\npool>worker 1|5");
}

TEST(images_addresses_and_mangled_names_are_understood)
{
    assert_string_equal(
        query_text("SELECT image, symbol, address FROM stack_frames ORDER BY depth DESC",
                   "libc.so.1`start;app`0x1f40;_Z4worki;ns::`anonymous namespace'::f 1\n"),
        "libc.so.1|start|\napp||8000\n|work(int)|\n|ns::`anonymous namespace'::f|");
}

TEST(fractions_keep_their_total)
{
    const char *text = "a;b 0.4\na;b 0.4\na;b 1.2\na;c 1.5e+03\na;d 6.\n";
    assert_string_equal(stacks_of(text), "a>b|2\na>c|1500\na>d|6");
    assert_contains(warnings_of(text), "counts-rounded|3|");
}

TEST(what_surrounds_the_stacks_changes_nothing)
{
    const char *text = "\xEF\xBB\xBF$ cat out\r\n# interval: 100\r\n\r\na;b 1\r\n\r\n# end: 9\r\n";
    assert_string_equal(stacks_of(text), "a>b|1");
    assert_string_equal(warnings_of(text), "");
    assert_string_equal(stacks_of("Taken in May 2020\nWeb Content 2\nWeb Content;b 1\n"),
                        "Web Content|2\nWeb Content>b|1");
}

TEST(bad_lines_are_counted_and_the_rest_loads)
{
    const char *text = "a;b 1\na;c\na;d -4\na;e 2\na;f 4611686018427387904\n";
    assert_string_equal(stacks_of(text), "a>b|1\na>e|2");
    assert_contains(warnings_of(text), "line-unreadable|2|");
    assert_contains(warnings_of(text), "line 2 is not");
    assert_contains(warnings_of(text), "weight-too-large|1|");
    assert_contains(refusal_of("a;b 0\n"), "no stack here has a count");
}

TEST(a_very_deep_stack_keeps_its_weight)
{
    struct buffer text = {0};
    for (int i = 0; i < MAX_CALL_DEPTH + 5; i++)
        buffer_add_string(&text, "again;");
    buffer_add_string(&text, "end 3\n");
    assert_string_equal(query_text("SELECT weight, name FROM samples, warnings", text.data),
                        "3|stack-too-deep");
    buffer_clear(&text);
}

TEST(other_text_is_refused)
{
    const char *const texts[] = {
        "It rained; we left in 1999\n",
        "apples 3\npears 4\n",
        "name;price\ntea;1 200\nrice;3 400\n",
        "int a;int b; // 2\nint main(void)\n{\n}\n",
        "{\"note\":\"a;b 1",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(refusal_of(texts[i]), "not a known format");
}

TEST(the_count_is_the_last_field_even_where_every_line_ends_in_two_numbers)
{
    const char *text = "main;worker 12 3\nmain;worker 13 4\n";
    assert_string_equal(stacks_of(text), "main>worker 12|3\nmain>worker 13|4");
    assert_contains(warnings_of(text), "differential");
    assert_string_equal(warnings_of("main;worker 12 3\nmain;idle 4\n"), "");
}

TEST(a_frame_that_begins_like_a_comment_survives_a_round_trip)
{
    const char *expected = "# of jobs|2\n# of jobs>run|3";
    assert_string_equal(stacks_of("# made; by a tool 1\n;# of jobs 2\n# of jobs;run 3\n"),
                        expected);
    char *exported = xstrdup(RUN("export", "--to=folded", "--no-cache", "input.txt").out);
    assert_string_equal(stacks_of(exported), expected);
    free(exported);
}

RUN_TESTS(cmocka_unit_test(stacks_become_samples_with_no_time),
          cmocka_unit_test(names_keep_their_spaces_and_numbers),
          cmocka_unit_test(images_addresses_and_mangled_names_are_understood),
          cmocka_unit_test(fractions_keep_their_total),
          cmocka_unit_test(what_surrounds_the_stacks_changes_nothing),
          cmocka_unit_test(bad_lines_are_counted_and_the_rest_loads),
          cmocka_unit_test(a_very_deep_stack_keeps_its_weight),
          cmocka_unit_test(other_text_is_refused),
          cmocka_unit_test(the_count_is_the_last_field_even_where_every_line_ends_in_two_numbers),
          cmocka_unit_test(a_frame_that_begins_like_a_comment_survives_a_round_trip))

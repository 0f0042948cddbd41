#include "tests/support/text_trees.h"

#define FRAME(name) "              " name "\n"
#define VALUE(number) "                " #number "\n"

/* clang-format off */
static const char profile[] =
    "dtrace: description 'profile-997 ' matched 2 probes\n"
    "CPU     ID                    FUNCTION:NAME\n"
    "  0  64091                        :tick-60s \n"
    "\n\n"
    FRAME("kernel`sys_read+0x17") "\n"
    FRAME("My App`operator+(A, B)+0x1f") FRAME("0x1f40") FRAME("My App`main")
    VALUE(3) "\n"
    VALUE(4) "\n"
    FRAME("java/lang/Thread.run()V") FRAME("My App`main+0x8")
    VALUE(5);

static const char keyed[] =
    "  bash                          \n"
    FRAME("libc`read+0x1") VALUE(1)
    "      501\n"
    FRAME("libc`read+0x1") VALUE(2)
    "  vi                        77\n"
    FRAME("libc`read+0x1") VALUE(3) "\n"
    FRAME("libc`write+0x1")
    "  sed                        4\n"
    "  libc`open                  5\n";

static const char histograms[] =
    FRAME("libc`malloc") FRAME("demo`main+0x1") "\n"
    "           value  ------------- Distribution ------------- count    \n"
    "               8 |                                         0        \n"
    "              16 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@           3        \n"
    "              32 |@@@@@@@@@@                               1        \n\n"
    FRAME("demo`main+0x1") VALUE(2);

static const char damaged[] =
    FRAME("a`b") VALUE(1)
    "dtrace: 12 aggregation drops on CPU 3\n"
    "stray words\n"
    FRAME("a`c");
/* clang-format on */

TEST(kernel_and_user_frames_make_one_stack)
{
    assert_string_equal(stacks_of(profile), "|4\nmain>1f40>operator+(A, B)>sys_read|3\n"
                                            "main>java/lang/Thread.run()V|5");
    assert_string_equal(query_text("SELECT DISTINCT image FROM stack_frames ORDER BY 1", profile),
                        "\nMy App\nkernel");
    assert_string_equal(warnings_of(profile), "");
}

TEST(other_keys_are_the_outermost_frame)
{
    assert_string_equal(stacks_of(keyed),
                        "501>read|2\nbash>read|1\nopen|5\nsed>write|4\nvi 77>read|3");
    assert_string_equal(warnings_of(keyed), "");
}

TEST(a_histogram_weighs_its_counts)
{
    assert_string_equal(stacks_of(histograms), "main|2\nmain>malloc|4");
    assert_string_equal(warnings_of(histograms), "");
}

TEST(damage_is_counted_or_explained)
{
    assert_string_equal(stacks_of(damaged), "b|1");
    assert_contains(warnings_of(damaged), "dtrace-lost-data|1|line 3");
    assert_contains(warnings_of(damaged), "line 4 is not");
    assert_contains(warnings_of(damaged), "the first at line 5");
    assert_contains(refusal_of("CPU     ID     FUNCTION:NAME\n"), "@[ustack()]");
    assert_contains(refusal_of("Run `make` and wait.\n  12\n"), "not a known format");
    assert_contains(refusal_of("/* Such as\n *    libc`read\n *    12\n */\n"),
                    "not a known format");
    assert_survives_cuts(profile);
    assert_survives_cuts(keyed);
}

TEST(the_programs_own_output_comes_first_and_may_be_long)
{
    struct buffer text = {0};
    for (int i = 0; i < 9000; i++)
        buffer_printf(&text, "test case %d ... ok\n%d\n  passed    7\n", i, i);
    buffer_add_string(&text, "dtrace: pid 8 has exited\n\n" VALUE(1) "\n" FRAME("a`b") VALUE(3));
    assert_string_equal(stacks_of(text.data), "|1\nb|3");
    assert_string_equal(warnings_of(text.data), "");
    buffer_clear(&text);
}

TEST(nothing_that_the_program_prints_hides_the_stacks)
{
    assert_string_equal(stacks_of("```\n" FRAME("a`b") VALUE(3)), "b|3");
    assert_string_equal(stacks_of("```\nhi\n```\n" FRAME("a`b") VALUE(3) "```\n"), "b|3");
    assert_contains(refusal_of("It prints:\n```\n" FRAME("a`b") VALUE(3) "```\n"),
                    "not a known format");
    struct buffer text = {0};
    for (int i = 0; i < 500; i++)
        buffer_printf(&text, "%sitem done\n%d\n", i == 100 ? FRAME("a`b") VALUE(3) : "", i);
    assert_string_equal(stacks_of(text.data), "b|3");
    assert_contains(warnings_of(text.data), "line-unreadable|800|");
    buffer_clear(&text);
}

RUN_TESTS(cmocka_unit_test(kernel_and_user_frames_make_one_stack),
          cmocka_unit_test(other_keys_are_the_outermost_frame),
          cmocka_unit_test(a_histogram_weighs_its_counts),
          cmocka_unit_test(damage_is_counted_or_explained),
          cmocka_unit_test(the_programs_own_output_comes_first_and_may_be_long),
          cmocka_unit_test(nothing_that_the_program_prints_hides_the_stacks))

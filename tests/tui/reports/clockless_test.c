/* The reports, on call trees that have no clock. */
#include "tests/support/testing.h"

static void write_inputs(void)
{
    write_file("old.folded", TEXT("main;parse 1000\nmain;draw 500\n"));
    write_file("new.folded", TEXT("main;parse 1500\nmain;draw 510\n"));
    write_file("sample.txt", TEXT("Analysis of sampling demo (pid 5) every 1 millisecond\n"
                                  "Call graph:\n    9 Thread_7\n      9 wait\n\nBinary Images:\n"));
}

TEST(rows_are_not_counted_as_samples)
{
    write_inputs();
    assert_contains(RUN("top", "old.folded").out, "old.folded: 1,500 samples\n");
    assert_contains(RUN("top", "--format=csv", "old.folded").out, "samples,1000,1000");
    assert_contains(RUN("tree", "sample.txt").out, ": 9.00 ms of threads running or waiting\n");
    assert_contains(RUN("tree", "--format=csv", "sample.txt").out, "9000000,ns,,,");
}

TEST(no_duration_or_cpu_time_is_made_up)
{
    write_inputs();
    const struct outcome info = RUN("info", "sample.txt");
    assert_contains(info.out, "demo, a call tree with no clock");
    assert_lacks(info.out, "0 ns");
    assert_lacks(info.out, "CPU");
    assert_contains(RUN("threads", "sample.txt").out, "Running or waiting");
    assert_contains(RUN("threads", "--format=csv", "sample.txt").out, "ns,,,,,,,,9000000,");
    assert_contains(RUN("threads", "old.folded").out, "does not tell threads apart");
}

TEST(time_cannot_be_selected)
{
    write_inputs();
    const struct outcome range = RUN("top", "--range=0s..1s", "old.folded");
    assert_int_equal(range.status, 1);
    assert_contains(range.err, "old.folded: this is a call tree with no clock, so --range");
    assert_contains(RUN("threads", "--signpost=x", "sample.txt").err, "no clock, so --signpost");
    assert_contains(RUN("signposts", "old.folded").err, "only a call tree");
}

TEST(diff_judges_noise_by_the_counts)
{
    write_inputs();
    const struct outcome diff = RUN("diff", "--fail-over=10", "old.folded", "new.folded");
    assert_int_equal(diff.status, 3);
    assert_contains(diff.out, "slower !  parse");
    assert_lacks(diff.out, "draw");
    assert_int_equal(RUN("diff", "--fail-over=10", "new.folded", "old.folded").status, 0);
}

static void write_periods(const char *path, int extra_samples)
{
    const int period = 250000;
    struct buffer text = {0};
    for (int i = 1; i <= 40; i++)
        buffer_printf(&text, "main;f%d %d\n", i, (i + (i == 9 ? extra_samples : 0)) * period);
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

TEST(diff_sees_through_periods)
{
    write_periods("a.folded", 0);
    write_periods("b.folded", 3);
    write_periods("c.folded", 300);
    assert_contains(RUN("diff", "a.folded", "b.folded").out, "No function changed");
    assert_contains(RUN("diff", "a.folded", "c.folded").out, "slower   f9");
}

/* Some 20, 10, 7 and 5 samples, each of about 300 events. */
TEST(a_few_stacks_that_all_stray_are_not_judged)
{
    write_file("a.folded", TEXT("main;a 5113\nmain;b 3370\nmain;c 1749\nmain;d 1822\n"));
    write_file("b.folded", TEXT("main;a 7259\nmain;b 2461\nmain;c 2397\nmain;d 1208\n"));
    const struct outcome diff = RUN("diff", "--fail-over=10", "--per=run", "a.folded", "b.folded");
    assert_int_equal(diff.status, 0);
    assert_contains(diff.out, "unknown  a");
    assert_contains(diff.out, "do not show how many samples they sum");
}

TEST(two_doubled_stacks_fail_beside_others_that_stay)
{
    write_file("a.folded", TEXT("m;a 1003\nm;b 497\nm;c 340\nm;d 251\nm;e 196\nm;f 170\n"));
    write_file("b.folded", TEXT("m;a 1985\nm;b 1012\nm;c 325\nm;d 262\nm;e 205\nm;f 161\n"));
    const struct outcome diff = RUN("diff", "--fail-over=10", "a.folded", "b.folded");
    assert_int_equal(diff.status, 3);
    assert_contains(diff.out, "slower !  a");
}

static void write_sample(const char *path, int interval_ms, int parsing, int waiting)
{
    struct buffer text = {0};
    buffer_printf(&text, "Analysis of sampling demo (pid 5) every %d milliseconds\nCall graph:\n",
                  interval_ms);
    buffer_printf(&text, "    %d Thread_1\n      %d parse\n      %d wait\n", parsing + waiting,
                  parsing, waiting);
    for (int i = 2; i < 7; i++)
        buffer_printf(&text, "    %d Thread_%d\n      %d idle%d\n", parsing + waiting, i,
                      parsing + waiting, i);
    buffer_add_string(&text, "\nBinary Images:\n");
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

static int gate(const char *old, const char *new)
{
    return RUN("diff", "--fail-over=10", "--per=run", old, new).status;
}

TEST(a_stated_interval_gives_the_counts)
{
    write_sample("a.txt", 100, 8, 42);
    write_sample("b.txt", 100, 13, 37);
    assert_int_equal(gate("a.txt", "b.txt"), 0);
    write_sample("a.txt", 1, 1000, 19000);
    write_sample("b.txt", 1, 8000, 12000);
    assert_int_equal(gate("a.txt", "b.txt"), 3);
}

TEST(a_proven_period_is_not_doubted)
{
    write_file("a.folded", TEXT("main;a 228250000\nmain;b 100250000\n"));
    write_file("b.folded", TEXT("main;a 474750000\nmain;b 248500000\n"));
    assert_int_equal(gate("a.folded", "b.folded"), 3);
}

TEST(the_first_periods_of_perf_are_no_sign_of_counts)
{
    write_file("a.folded", TEXT("m;a 75012007\nm;b 40310001\nx;p 1\nx;q 8\nx;r 210\nx;s 3\n"));
    write_file("b.folded", TEXT("m;a 88950313\nm;b 37120443\nx;p 1\nx;q 9\nx;r 204\nx;s 3\n"));
    assert_int_equal(gate("a.folded", "b.folded"), 0);
}

TEST(a_very_hot_stack_is_still_a_count)
{
    write_file("a.folded", TEXT("m;a 136571\nm;b 4100\nm;c 2017\nm;d 903\nm;e 611\n"));
    write_file("b.folded", TEXT("m;a 273011\nm;b 4032\nm;c 2069\nm;d 880\nm;e 640\n"));
    assert_int_equal(gate("a.folded", "b.folded"), 3);
}

/* One hot stack, and so many light ones, whose weights go round from 1 to `most`. */
static void write_hot(const char *path, int hot, int light_count, int most)
{
    struct buffer text = {0};
    buffer_printf(&text, "main;hot %d\n", hot);
    for (int i = 0; i < light_count; i++)
        buffer_printf(&text, "main;f%d %d\n", i, 1 + i % most);
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

TEST(many_light_stacks_are_counts_beside_any_heavy_one)
{
    write_hot("a.folded", 12000001, 200, 200);
    write_hot("b.folded", 24000017, 200, 200);
    assert_int_equal(gate("a.folded", "b.folded"), 3);
}

TEST(a_divisor_of_100_ms_may_be_the_period)
{
    write_file("a.folded", TEXT("m;a 100000000\nm;b 900000000\nm;c 400000000\nm;d 200000000\n"));
    write_file("b.folded", TEXT("m;a 700000000\nm;b 600000000\nm;c 500000000\nm;d 100000000\n"));
    assert_int_equal(gate("a.folded", "b.folded"), 0);
}

TEST(light_stacks_show_counts_whatever_is_focused_on)
{
    write_hot("a.folded", 1003, 40, 2);
    write_hot("b.folded", 1501, 40, 2);
    assert_int_equal(
        RUN("diff", "--fail-over=10", "--per=run", "--focus=hot", "a.folded", "b.folded").status,
        3);
}

TEST(one_figure_of_bytes_cannot_be_judged)
{
    write_file("a.txt", TEXT("Bytes Used\tCount\t\tSymbol Name\n100 Bytes\t1\t \tload\n"));
    write_file("b.txt", TEXT("Bytes Used\tCount\t\tSymbol Name\n101 Bytes\t1\t \tload\n"));
    assert_contains(RUN("diff", "a.txt", "b.txt").out, "unknown  All samples");
}

RUN_TESTS(cmocka_unit_test(rows_are_not_counted_as_samples),
          cmocka_unit_test(no_duration_or_cpu_time_is_made_up),
          cmocka_unit_test(time_cannot_be_selected),
          cmocka_unit_test(diff_judges_noise_by_the_counts),
          cmocka_unit_test(diff_sees_through_periods),
          cmocka_unit_test(a_few_stacks_that_all_stray_are_not_judged),
          cmocka_unit_test(two_doubled_stacks_fail_beside_others_that_stay),
          cmocka_unit_test(a_stated_interval_gives_the_counts),
          cmocka_unit_test(a_proven_period_is_not_doubted),
          cmocka_unit_test(the_first_periods_of_perf_are_no_sign_of_counts),
          cmocka_unit_test(a_very_hot_stack_is_still_a_count),
          cmocka_unit_test(many_light_stacks_are_counts_beside_any_heavy_one),
          cmocka_unit_test(a_divisor_of_100_ms_may_be_the_period),
          cmocka_unit_test(light_stacks_show_counts_whatever_is_focused_on),
          cmocka_unit_test(one_figure_of_bytes_cannot_be_judged))

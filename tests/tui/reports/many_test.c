/* Traces that have very many of one thing get the same answers by the quicker ways. */
#include "tests/support/sketch.h"

#define FUNCTION_COUNT 6
#define MOST_DEPTH 14

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static void write_chain(const char *path, int depth, int function_count)
{
    struct buffer text = {0};
    for (int i = 0; i < depth; i++)
        buffer_printf(&text, "%sf%d", i ? ";" : "", i % function_count);
    buffer_add_string(&text, " 1\n");
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

TEST(top_functions_are_cut_only_where_a_stack_holds_very_many)
{
    write_chain("distinct.folded", 513, 513);
    struct outcome tree = RUN("tree", "--top-functions", "--format=tsv", "distinct.folded");
    assert_int_equal(count_lines(tree.out), 1 + 513 * 32 - 31 * 32 / 2);
    assert_contains(tree.err, "--depth 0 prints all");
    tree = RUN("tree", "--top-functions", "--depth=0", "--format=tsv", "distinct.folded");
    assert_int_equal(count_lines(tree.out), 1 + 513 * 514 / 2);
    assert_string_equal(tree.err, "");

    write_chain("recursive.folded", 1000, 2);
    tree = RUN("tree", "--top-functions", "--format=tsv", "recursive.folded");
    assert_int_equal(count_lines(tree.out), 1 + 1000 + 999);
    assert_string_equal(tree.err, "");
}

static void add_line(struct buffer *text, const int *stack, int depth, int weight)
{
    for (int i = 0; i < depth; i++)
        buffer_printf(text, "%sf%d", i ? ";" : "", stack[i]);
    buffer_printf(text, " %d\n", weight);
}

TEST(recursion_folds_as_it_would_in_each_stack_alone)
{
    struct rng rng = {1};
    struct buffer whole = {0}, folded = {0};
    for (int weight = 1; weight <= 500; weight++) {
        int stack[MOST_DEPTH], kept[MOST_DEPTH], kept_count = 0;
        const int depth = 1 + (int)rng_below(&rng, MOST_DEPTH);
        for (int i = 0; i < depth; i++) {
            stack[i] = (int)rng_below(&rng, i < 4 ? 2 : FUNCTION_COUNT);
            int place = 0;
            while (place < kept_count && kept[place] != stack[i])
                place++;
            kept[place] = stack[i];
            kept_count = place + 1;
        }
        add_line(&whole, stack, depth, weight);
        add_line(&folded, kept, kept_count, weight);
    }
    write_file("whole.folded", buffer_text(&whole));
    write_file("folded.folded", buffer_text(&folded));
    char *expected = xstrdup(RUN("tree", "--format=tsv", "folded.folded").out);
    assert_true(count_lines(expected) > 100);
    assert_string_equal(RUN("tree", "--fold-recursion", "--format=tsv", "whole.folded").out,
                        expected);
    free(expected);
    buffer_clear(&whole);
    buffer_clear(&folded);
}

TEST(a_large_profile_opens_on_its_hottest_functions_and_then_its_tree)
{
    struct buffer text = {0};
    buffer_add_string(&text, "main;heavy 30000\n");
    for (int i = 0; i < 10000; i++)
        buffer_printf(&text, "main;f%d 1\n", i);
    write_file("wide.folded", buffer_text(&text));
    buffer_clear(&text);
    const char *first = RUN("render", "wide.folded").out;
    assert_contains(first, "Building the call tree");
    assert_contains(first, "75.0%  heavy");
    const char *next = RUN("render", "--keys=2", "wide.folded").out;
    assert_lacks(next, "Building the call tree");
    assert_contains(next, "40,000");
}

TEST(each_process_has_its_own_leading_thread)
{
    struct writer *writer = sketch_begin("processes.db");
    for (int pid = 1; pid <= 3; pid++) {
        const owner_id light = sketch_thread(writer, pid, 10 * pid, "light");
        const owner_id heavy = sketch_thread(writer, pid, 10 * pid + 1, "heavy");
        sketch_state(writer, light, STATE_RUNNING, (struct range){0, MS}, 0);
        sketch_state(writer, heavy, STATE_RUNNING, (struct range){0, 9 * MS}, 0);
        sketch_signpost(writer, writer_process(writer, pid), "io", "load",
                        (struct range){0, pid * MS});
    }
    trace_close(finish_database(writer, "processes.db"));
    const char *out = RUN("why", "--signpost=load", "--format=csv", "processes.db").out;
    assert_int_equal(count_lines(out), 4);
    assert_contains(out, "heavy,11,1,");
    assert_contains(out, "heavy,21,2,");
    assert_contains(out, "heavy,31,3,");
}

TEST(each_launch_has_the_phases_of_its_own_process)
{
    struct writer *writer = sketch_begin("launches.db");
    const struct interval_kind kind = {writer_name(writer, TEXT("life-cycle-period")), 0,
                                       PLACE_STATUS};
    for (int pid = 1; pid <= 3; pid++) {
        struct interval period = {.duration_ns = pid * MS,
                                  .name = writer_name(writer, TEXT("Initializing")),
                                  .owner = writer_process(writer, pid),
                                  .cpu = NO_CPU};
        writer_add_interval(writer, &kind, &period);
        period.start_ns = pid * MS;
        period.duration_ns = 10 * MS;
        period.name = writer_name(writer, TEXT("Launching"));
        if (pid != 2)
            writer_add_interval(writer, &kind, &period);
    }
    trace_close(finish_database(writer, "launches.db"));
    const char *out = RUN("summary", "--format=csv", "launches.db").out;
    assert_contains(out, "launch,total,11000000,");
    assert_contains(out, "launch,phase,1000000,");
    assert_contains(out, "launch,total,13000000,");
    assert_contains(out, "launch,phase,3000000,");
    assert_lacks(out, ",2000000,ns");
    assert_lacks(out, "launch,phase,20000000,");
}

RUN_TESTS(cmocka_unit_test(top_functions_are_cut_only_where_a_stack_holds_very_many),
          cmocka_unit_test(recursion_folds_as_it_would_in_each_stack_alone),
          cmocka_unit_test(a_large_profile_opens_on_its_hottest_functions_and_then_its_tree),
          cmocka_unit_test(each_process_has_its_own_leading_thread),
          cmocka_unit_test(each_launch_has_the_phases_of_its_own_process))

/* What bars and summaries say, where the trace's own names would mislead. */
#include "tests/support/sketch.h"

static const char *screen_of(struct writer *writer, const char *keys)
{
    trace_close(finish_database(writer, "sketch.db"));
    return RUN("render", "--size", "100x30", "--keys", keys, "sketch.db").out;
}

static int count_of(const char *text, const char *needle)
{
    int count = 0;
    for (; (text = strstr(text, needle)); text++)
        count++;
    return count;
}

TEST(a_function_has_a_bar_under_each_caller)
{
    struct writer *writer = sketch_begin("sketch.db");
    const owner_id thread = sketch_thread(writer, 1, 1, "worker");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 100, "main;load;copy");
    sketch_samples(writer, thread, STATE_RUNNING, 100 * MS, 100, "main;save;copy");
    const char *screen = screen_of(writer, "");
    assert_int_equal(count_of(screen, "[main"), 1);
    assert_int_equal(count_of(screen, "[copy"), 2);
}

TEST(a_hitch_is_labelled_by_its_length)
{
    struct writer *writer = sketch_begin("sketch.db");
    const struct interval_kind hitches = {writer_name(writer, TEXT("hitches")),
                                          writer_name(writer, TEXT("Hitches")), PLACE_HANGS};
    writer_add_interval(writer, &hitches,
                        &(struct interval){2 * MS, 30 * MS, .cpu = NO_CPU,
                                           .name = writer_name(writer, TEXT("0xbeef"))});
    const char *screen = screen_of(writer, "");
    assert_contains(screen, "[30.0 ms");
    assert_contains(screen, " Hitch  ");
    assert_contains(screen, "30.0 ms at 0.002 0");
    assert_lacks(screen, "0xbeef");
}

TEST(a_process_that_never_ran_is_drawn_as_its_thread)
{
    struct writer *writer = sketch_begin("sketch.db");
    const struct range all = {0, 100 * MS};
    sketch_state(writer, sketch_thread(writer, 1, 1, "busy"), STATE_RUNNING, all, 0);
    sketch_state(writer, sketch_thread(writer, 2, 2, "asleep"), STATE_BLOCKED, all, 0);
    const char *screen = screen_of(writer, "");
    assert_contains(screen, "B────");
    assert_lacks(screen, "[Blocked");
}

TEST(events_that_all_lie_at_zero_point_to_the_list)
{
    struct writer *writer = sketch_begin("sketch.db");
    const struct interval_kind leaks = {writer_name(writer, TEXT("Leaks")), 0, PLACE_STATUS};
    writer_add_interval(writer, &leaks, &(struct interval){0, NO_DURATION, .cpu = NO_CPU});
    const char *screen = screen_of(writer, "");
    assert_contains(screen, "4 lists the events");
    assert_lacks(screen, "Recording");
}

TEST(nested_slices_start_unfolded)
{
    write_file("slices.json",
               TEXT("[{\"ph\":\"X\",\"name\":\"outer\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":90},"
                    "{\"ph\":\"X\",\"name\":\"middle\",\"pid\":1,\"tid\":1,\"ts\":10,\"dur\":70},"
                    "{\"ph\":\"X\",\"name\":\"inner\",\"pid\":1,\"tid\":1,\"ts\":20,\"dur\":50}]"));
    assert_contains(RUN("render", "slices.json").out, "[inner");
    const char *details = strstr(RUN("render", "--keys", "l", "slices.json").out, "── at");
    assert_true(strstr(details, "inner") && strstr(details, "inner") < strstr(details, "outer"));
}

TEST(a_tree_with_no_clock_shows_no_times)
{
    write_file("stacks.txt", TEXT("main;work 3\nmain;rest 1\n"));
    assert_contains(RUN("render", "stacks.txt").out, "[2 Tree]");
    assert_contains(RUN("render", "--keys", "1", "stacks.txt").out, "no clock");
    assert_contains(RUN("render", "--keys", "<Enter>", "stacks.txt").out, "no timeline");
    assert_lacks(RUN("render", "--keys", "4", "stacks.txt").out, "0.000");
    assert_string_equal(SQL("SELECT duration_ns IS NULL FROM runs", "stacks.txt"), "1");
}

static const char *screen_of_tasks(int count)
{
    struct writer *writer = sketch_begin("sketch.db");
    const struct interval_kind tasks = {writer_name(writer, TEXT("tasks")), 0, PLACE_GENERIC};
    for (int i = 0; i < count; i++)
        writer_add_interval(writer, &tasks,
                            &(struct interval){i * NS_PER_US, 100 * MS - i * NS_PER_US * 2,
                                               .cpu = NO_CPU,
                                               .name = writer_name(writer, TEXT("job"))});
    return screen_of(writer, "");
}

TEST(a_lane_takes_the_empty_rows_and_counts_what_still_has_none)
{
    const char *screen = screen_of_tasks(16);
    assert_int_equal(count_of(screen, "[job"), 16);
    assert_lacks(screen, "hidden");
    screen = screen_of_tasks(40);
    assert_contains(screen, label_printf("+%d hidden", 40 - count_of(screen, "[job")).text);
}

TEST(vm_keeps_its_colour_in_a_cell_where_the_heap_ends_too)
{
    static const enum lane_role roles[] = {ROLE_MEMORY_TOTAL, ROLE_MEMORY_HEAP, ROLE_MEMORY_VM};
    for (int heap = 1; heap <= 5; heap += 4) {
        /* Of ten rows, which have 79 eighths, the top one ends at its seventh. */
        const double levels[] = {79, 72 + heap, 7 - heap};
        struct writer *writer = sketch_begin("sketch.db");
        for (size_t i = 0; i < COUNT_OF(roles); i++) {
            const struct counter counter = {
                writer_name(writer, text_of(label_printf("part %zu", i).text)), .unit = UNIT_BYTES,
                .role = roles[i]};
            writer_add_value(writer, writer_counter(writer, &counter), 0, MS, levels[i]);
        }
        trace_close(finish_database(writer, "sketch.db"));
        const char *screen = RUN("render", "--size=100x40", "--color", "sketch.db").out;
        char *top_row = xstrdup(strstr(screen, "part 0"));
        top_row[strcspn(top_row, "\n")] = '\0';
        assert_contains(top_row, heap == 1 ? "38;5;140m▇" : "48;5;140m▅");
        free(top_row);
    }
}

RUN_TESTS(cmocka_unit_test(a_function_has_a_bar_under_each_caller),
          cmocka_unit_test(a_hitch_is_labelled_by_its_length),
          cmocka_unit_test(a_process_that_never_ran_is_drawn_as_its_thread),
          cmocka_unit_test(events_that_all_lie_at_zero_point_to_the_list),
          cmocka_unit_test(nested_slices_start_unfolded),
          cmocka_unit_test(a_tree_with_no_clock_shows_no_times),
          cmocka_unit_test(a_lane_takes_the_empty_rows_and_counts_what_still_has_none),
          cmocka_unit_test(vm_keeps_its_colour_in_a_cell_where_the_heap_ends_too))

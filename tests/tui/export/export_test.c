/* Exports: that they read back as what they were, and have the shapes that other tools ask for. */
#include "import/common/json/values.h"
#include "tests/support/json_text.h"
#include "tests/support/sketch.h"

#include <unistd.h>

#define HOSTILE "a\"b\\c;d\ne\x1b[2J\xE2\x80\xAE 7"
#define SAMPLE_TOTALS "SELECT count(*), sum(weight) FROM samples"

static struct range ms(int64_t start, int64_t end)
{
    return (struct range){start * MS, end * MS};
}

static void write_story(void)
{
    struct writer *writer = sketch_begin("story.db");
    const owner_id ui = sketch_thread(writer, 1, 11, "ui");
    const owner_id huge = sketch_thread(writer, NO_PID, INT64_C(1) << 40, HOSTILE);
    sketch_state(writer, ui, STATE_RUNNING, ms(0, 10), 0);
    sketch_state(writer, ui, STATE_BLOCKED, ms(10, 40), 0);
    sketch_state(writer, ui, STATE_RUNNABLE, ms(40, 41), huge);
    sketch_state(writer, 0, STATE_IDLE, ms(50, 60), 0);
    sketch_system_call(writer, ui, "read", ms(9, 42), "main;sys`read");
    sketch_system_call(writer, ui, "overlaps", ms(30, 50), "");
    sketch_samples(writer, ui, STATE_RUNNING, 0, 6, "main;load");
    sketch_samples(writer, ui, STATE_RUNNING, 6 * MS, 4, "main;draw;sys`fill");
    sketch_samples(writer, ui, STATE_BLOCKED, 20 * MS, 3, "main;sys`read");
    sketch_signpost(writer, ui, "c", "frame", ms(2, 4));
    sketch_signpost(writer, ui, "c", "frame", ms(8, 12));
    sketch_signpost(writer, huge, "c", HOSTILE, (struct range){55 * MS, NO_TIME});

    const string_id text = writer_name(writer, TEXT(HOSTILE));
    const frame_id frame = writer_frame(writer, &(struct frame){TEXT(HOSTILE)});
    writer_add_sample(writer,
                      &(struct sample){45 * MS, huge, 3, 0, MS, writer_stack(writer, &frame, 1)});
    writer_add_log(writer, &(struct log_line){45 * MS, text, text, text, text, huge});
    writer_add_interval(writer, &(struct interval_kind){text, text, PLACE_HANGS},
                        &(struct interval){45 * MS, NO_DURATION, false, text, text,
                                           writer_name(writer, TEXT("{\"k\":\"\\u001b\"}")), ui});
    const lane_id counter = writer_counter(writer, &(struct counter){text, .role = ROLE_PLAIN});
    writer_add_value(writer, counter, MS, NO_DURATION, 0.1);
    writer_add_value(writer, counter, 30 * MS, NO_DURATION, 7);
    trace_close(finish_database(writer, "story.db"));
}

#define EXPORT(...) assert_int_equal(RUN("export", __VA_ARGS__).status, 0)

static void check_same(const char *query, const char *original, const char *copy)
{
    char *wanted = xstrdup(SQL(query, original));
    assert_true(wanted[0]);
    assert_string_equal(SQL(query, copy, "--no-cache"), wanted);
    free(wanted);
}

static void check_round_trip(const char *path)
{
#define STACK                                                                                    \
    "(SELECT group_concat(symbol || ifnull(image, '') || is_inlined) FROM stack_frames f WHERE " \
    "f.stack_id = "                                                                              \
    "e.stack_id)"
    static const char *const queries[] = {
        ("SELECT time_ns, pid, tid, cpu, state, weight, " STACK " FROM samples e ORDER BY 1, 3"),
        ("SELECT start_ns, duration_ns, kind, name, detail, pid, tid, cpu, is_open, waker_tid,"
         " fields, " STACK " FROM intervals e ORDER BY 1, 2, 3, 4, 7, 8"),
        ("SELECT start_ns, duration_ns, name, subsystem, category, message, end_message, pid, tid,"
         " is_open FROM signposts ORDER BY 1, 2, 3"),
        "SELECT time_ns, level, subsystem, category, message, pid, tid FROM logs ORDER BY 1, 5",
        "SELECT * FROM counters ORDER BY 1, 2",
        "SELECT * FROM threads ORDER BY 2",
        "SELECT * FROM runs",
    };
    EXPORT("--to=chrome", "-o", "copy.json", path);
    assert_string_equal(RUN("import", "-o", "copy.db", "copy.json").err, "");
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        check_same(queries[i], path, "copy.db");
}

TEST(chrome_reads_back_row_for_row)
{
    write_story();
    check_round_trip("story.db");
    assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    check_round_trip("demo.db");
}

static struct json parse_strictly(struct json_parser *parser, const char *text)
{
    struct json trace;
    assert_true(sqlite_accepts_json(text_of(text)));
    assert_true(json_parse(parser, text_of(text), &trace));
    return trace;
}

TEST(samples_are_drawn_as_a_flame_chart)
{
    write_story();
    struct json_parser parser = {0};
    const struct json trace = parse_strictly(&parser, RUN("export", "--to=chrome", "story.db").out);
    const struct json events = json_member(trace, "traceEvents");
    struct buffer chart = {0};
    JSON_EACH (event, events) {
        const struct text phase = json_member_text(event, "ph");
        const int64_t tid = json_int_or(json_member(event, "tid"), -1);
        assert_in_range(tid, 0, INT32_MAX);
        assert_in_range(json_int_or(json_member(event, "pid"), -1), 0, INT32_MAX);
        /* Whatever else has a length would not nest with the chart. */
        if (tid == 11 && phase.length && strchr("BEX", phase.data[0]))
            buffer_printf(&chart, "%c %.*s %.*s,", phase.data[0],
                          TEXT_ARGS(json_member_text(event, "name")),
                          TEXT_ARGS(json_word(json_member(event, "ts"))));
    }
    assert_string_equal(chart.data, "B main 0,B load 0,E load 5999.999,B draw 6000,B fill 6000,"
                                    "E fill 9999.999,E draw 9999.999,E main 9999.999,");
    buffer_clear(&chart);
    json_parser_clear(&parser);
}

TEST(neighbours_do_not_overlap_as_doubles)
{
    struct writer *writer = sketch_begin("fine.db");
    const owner_id thread = sketch_thread(writer, 1, 2, "t");
    for (int64_t i = 1; i < 100; i++)
        sketch_state(writer, thread, STATE_RUNNING,
                     (struct range){i * i * 100, (i + 1) * (i + 1) * 100}, 0);
    trace_close(finish_database(writer, "fine.db"));
    struct json_parser parser = {0};
    const struct json trace = parse_strictly(&parser, RUN("export", "--to=chrome", "fine.db").out);
    const struct json events = json_member(trace, "traceEvents");
    double start_us, length_us, end_us = 0;
    JSON_EACH (event, events) {
        if (!json_to_real(json_member(event, "dur"), &length_us))
            continue;
        assert_true(json_to_real(json_member(event, "ts"), &start_us));
        assert_true(start_us >= end_us);
        end_us = start_us + length_us;
    }
    assert_true(end_us > 999);
    json_parser_clear(&parser);
}

TEST(a_selection_cuts_intervals_and_keeps_signposts_whole)
{
    write_story();
    EXPORT("--to=chrome", "--range=5ms..11ms", "-o", "range.json", "story.db");
    assert_string_equal(SQL(SAMPLE_TOTALS, "range.json"), "5|5000000");
    assert_string_equal(SQL("SELECT name, duration_ns FROM intervals ORDER BY 1", "range.json"),
                        "Blocked|1000000\nRunning|5000000\nread|2000000");
    assert_string_equal(SQL("SELECT duration_ns FROM signposts", "range.json"), "4000000");
    assert_string_equal(SQL("SELECT time_ns, value FROM counters", "range.json"), "5000000|0.1");

    EXPORT("--to=chrome", "--signpost=frame", "--thread=ui", "-o", "frames.json", "story.db");
    assert_string_equal(SQL(SAMPLE_TOTALS, "frames.json"), "4|4000000");
    assert_string_equal(
        SQL("SELECT start_ns, duration_ns FROM intervals WHERE name = 'Running'", "frames.json"),
        "2000000|2000000\n8000000|2000000");
    assert_string_equal(SQL("SELECT tid FROM threads", "frames.json"), "11");
}

TEST(folded_stacks_have_the_weights_of_the_tree)
{
    write_story();
    assert_string_equal(RUN("export", "--to=folded", "story.db").out,
                        "main;load 6000000\nmain;draw;fill 4000000\n"
                        "a\"b\\c:d\\ne\\x1b[2J\\u202e 7 1000000\n");
    assert_string_equal(
        RUN("export", "--to=folded", "--range=7ms..30ms", "--by-state", "--hide-system", "story.db")
            .out,
        "Running;main;draw 3000000\nBlocked;main 3000000\n");
    assert_contains(RUN("export", "--to=folded", "story.db").err, "--all-states keeps them");
    EXPORT("--to=folded", "--all-states", "-o", "story.folded", "story.db");
    check_same("SELECT sum(weight) FROM samples", "story.db", "story.folded");
}

TEST(a_tree_with_no_clock_keeps_none)
{
    write_file("tree.folded", TEXT("main;a 3\nmain;b;c 4\n"));
    EXPORT("--to=chrome", "-o", "tree.json", "tree.folded");
    assert_string_equal(SQL("SELECT count(time_ns), sum(weight) FROM samples", "tree.json"), "0|7");
    assert_string_equal(RUN("export", "--to=folded", "tree.json").out, "main;b;c 4\nmain;a 3\n");
}

TEST(trace_text_stays_text)
{
    write_story();
    for (const char *c = RUN("export", "--to=chrome", "story.db").out; *c; c++)
        assert_true(*c == '\n' || (*c >= ' ' && *c <= '~'));
}

TEST(inputs_are_never_replaced)
{
    write_story();
    assert_int_equal(link("story.db", "hard"), 0);
    assert_int_equal(symlink("story.db", "soft"), 0);
    write_file("app.trace/part", TEXT("x"));
    static const char *const pairs[][2] = {{"./story.db", "story.db"},
                                           {"hard", "story.db"},
                                           {"soft", "story.db"},
                                           {"app.trace/new", "app.trace"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_contains(RUN("export", "--to=chrome", "-o", pairs[i][0], pairs[i][1]).err,
                        "would change the input");
    assert_string_equal(SQL(SAMPLE_TOTALS, "story.db"), "14|14000000");
}

TEST(mistakes_are_told)
{
    write_story();
    assert_int_equal(RUN("export", "story.db").status, 2);
    assert_int_equal(RUN("export", "--to=pdf", "story.db").status, 2);
    assert_contains(RUN("export", "--to=chrome", "--by-thread", "story.db").err, "--to folded");
    assert_contains(RUN("export", "--to=chrome", "-o", "no/such", "story.db").err, "cannot write");
    assert_int_equal(RUN("export", "--to=folded", "--thread=x", "-o", "unmade", "story.db").status,
                     1);
    assert_int_not_equal(access("unmade", F_OK), 0);
}

TEST(samples_of_wall_time_stay_so)
{
    struct writer *writer = sketch_begin("wall.db");
    writer_set_wall_time(writer);
    writer_add_sample(writer, &(struct sample){.time_ns = 5,
                                               .owner = sketch_thread(writer, 1, 2, "t"),
                                               .cpu = NO_CPU,
                                               .weight = 1000});
    trace_close(finish_database(writer, "wall.db"));
    EXPORT("--to=chrome", "-o", "wall.json", "wall.db");
    assert_contains(RUN("threads", "wall.json").out, "Running or waiting");
}

RUN_TESTS(cmocka_unit_test(chrome_reads_back_row_for_row),
          cmocka_unit_test(samples_are_drawn_as_a_flame_chart),
          cmocka_unit_test(neighbours_do_not_overlap_as_doubles),
          cmocka_unit_test(a_selection_cuts_intervals_and_keeps_signposts_whole),
          cmocka_unit_test(folded_stacks_have_the_weights_of_the_tree),
          cmocka_unit_test(a_tree_with_no_clock_keeps_none),
          cmocka_unit_test(trace_text_stays_text), cmocka_unit_test(inputs_are_never_replaced),
          cmocka_unit_test(mistakes_are_told), cmocka_unit_test(samples_of_wall_time_stay_so))

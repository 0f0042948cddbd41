/* A trace with more lanes than are read when it is opened. */
#include "core/query/findings/findings.h"
#include "tests/support/sketch.h"

#define PATH "many.db"
#define THREAD_COUNT 6000

/* The only signpost comes last, so its lanes have the highest ids. */
static struct trace *make_many(void)
{
    remove(PATH);
    struct writer *writer = sketch_begin(PATH);
    for (int i = 0; i < THREAD_COUNT; i++)
        sketch_samples(writer, sketch_thread(writer, 1, 1 + i, "worker"), STATE_RUNNING, i * MS, 1,
                       "main;work");
    sketch_signpost(writer, writer_thread(writer, 1, 1), "io", "load", (struct range){0, 9 * MS});
    return finish_database(writer, PATH);
}

static size_t count_read(const struct trace *trace)
{
    size_t count = 0;
    ARRAY_EACH (const struct lane, lane, &trace->lanes->slots)
        count += lane->id != 0;
    return count;
}

static void edit(const char *sql)
{
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(PATH, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

TEST(the_kinds_and_the_quick_findings_need_few_lanes)
{
    struct trace *trace = make_many();
    assert_true(trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS));
    assert_true(trace_has_lengths_of_kind(trace, LANE_SIGNPOSTS));
    assert_false(trace_has_lanes_of_kind(trace, LANE_STATES));

    struct frames frames = {trace};
    struct stack_table stacks = {&frames};
    struct selection selection;
    struct findings findings = {0};
    selection_init(&selection, trace, ALL_TIME);
    findings_find_quickly(&findings, &selection, &stacks);
    assert_false(findings.is_complete);
    assert_int_equal(findings_first(&findings, TOPIC_CPU, "total")->value.integer,
                     THREAD_COUNT * MS);
    assert_true(count_read(trace) < trace_lane_limit(trace) / 4);

    assert_true(findings_find(&findings, &selection, &stacks, &(struct progress){0}));
    assert_int_equal(findings_first(&findings, TOPIC_SIGNPOSTS, "total")->value.integer, 9 * MS);
    findings_clear(&findings);
    selection_clear(&selection);
    stack_table_clear(&stacks);
    frames_clear(&frames);
    trace_close(trace);
}

TEST(the_first_frame_does_not_wait_for_the_names_of_many_functions)
{
    struct writer *writer = sketch_begin("functions.db");
    const owner_id thread = sketch_thread(writer, 1, 1, "Main Thread");
    for (int i = 0; i < 11000; i++)
        sketch_samples(writer, thread, STATE_RUNNING, i * MS, 1, label_printf("step%d", i).text);
    sketch_samples(writer, thread, STATE_RUNNING, 11000 * MS, 1000, "hot");
    trace_close(finish_database(writer, "functions.db"));
    const char *first = RUN("render", "functions.db").out;
    assert_contains(first, "8.3%  hot");
    assert_contains(first, "i finds more");
    assert_lacks(first, "Hottest own code");
    assert_contains(RUN("render", "--keys=i", "functions.db").out, "Hottest own code");
}

TEST(threads_past_the_first_thousand_are_folded_away_and_still_count)
{
    trace_close(make_many());
    assert_contains(RUN("render", "--keys=G", PATH).out, "▸ 5,000 more threads");
    assert_contains(RUN("top", PATH).out, "6,000 samples");
    assert_contains(RUN("export", "--to=folded", "--by-thread", "--thread=6000", PATH).out,
                    "worker 0x1770 (App1);main;work 1000000\n");
}

TEST(a_lane_with_thousands_of_lines_starts_folded)
{
    struct writer *writer = sketch_begin("categories.db");
    for (int i = 0; i < 3000; i++)
        sketch_signpost(writer, 0, label_printf("c%d", i).text, "load",
                        (struct range){i * MS, (i + 1) * MS});
    struct trace *trace = finish_database(writer, "categories.db");
    const lane_id app = trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS);
    assert_true(app && trace_lane(trace, app)->starts_folded);
    trace_close(trace);
}

static void walk_below(const struct trace *trace, lane_id id, size_t *count)
{
    assert_true(++*count <= trace_lane_limit(trace));
    EACH_CHILD_LANE (child, trace, id)
        walk_below(trace, child, count);
}

TEST(damage_is_found_in_whatever_order_the_lanes_are_read)
{
    static const char *const damages[] = {
        "UPDATE ls_lane SET next_sibling = id WHERE id = 9001",
        "UPDATE ls_lane SET next_sibling = 8001 WHERE id = 9001",
        "UPDATE ls_lane SET first_child = id WHERE id = 9001",
        "UPDATE ls_lane SET first_child = 1 WHERE id = 9002",
        "UPDATE ls_lane SET parent = 9002 WHERE id = 9001",
        "UPDATE ls_lane SET parent = id - 1 WHERE id > 9000",
        "UPDATE ls_lane SET parent = 4000000000 WHERE id = 9001",
        "UPDATE ls_lane SET kind = 99 WHERE id = 9001",
        "DELETE FROM ls_lane WHERE id = 9001",
        "INSERT INTO ls_lane (id) VALUES (2000000000)",
    };
    struct rng rng = {1};
    struct buffer sound = {0};
    trace_close(make_many());
    read_file(PATH, &sound);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        write_file(PATH, buffer_text(&sound));
        edit(damages[i]);
        for (int round = 0; round < 4; round++) {
            struct trace *trace = trace_open(PATH, &(struct error){0});
            for (int step = 0; trace && step < 100 * round; step++) {
                const lane_id id = (lane_id)(8900 + rng_below(&rng, 200));
                walk_below(trace, id, &(size_t){0});
                assert_false(trace_lane_is_within(trace, id, 3));
            }
            if (trace) {
                walk_below(trace, ROOT_LANE, &(size_t){0});
                assert_non_null(trace_error(trace));
            }
            trace_close(trace);
        }
    }
    buffer_clear(&sound);
}

RUN_TESTS(cmocka_unit_test(the_kinds_and_the_quick_findings_need_few_lanes),
          cmocka_unit_test(the_first_frame_does_not_wait_for_the_names_of_many_functions),
          cmocka_unit_test(threads_past_the_first_thousand_are_folded_away_and_still_count),
          cmocka_unit_test(a_lane_with_thousands_of_lines_starts_folded),
          cmocka_unit_test(damage_is_found_in_whatever_order_the_lanes_are_read))

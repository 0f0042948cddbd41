/* What the public tables make of metrics, CPUs and inlined calls, and how lanes are indexed. */
#include "core/index/pyramid.h"
#include "tests/support/sketch.h"

static void add_sample(struct writer *writer, metric_id metric, int64_t weight, stack_id stack)
{
    writer_add_sample(writer, &(struct sample){weight, writer_thread(writer, 1, 2), 3,
                                               STATE_RUNNING, weight, stack, metric});
}

TEST(metrics_are_kept_apart_and_the_default_does_not_follow_their_order)
{
    static const struct metric metrics[] = {
        {{"misses", 6}, UNIT_EVENTS, 1}, {{"cycles", 6}, UNIT_CYCLES, 1}, {{"a", 1}, UNIT_EVENTS}};
    for (size_t first = 0; first < COUNT_OF(metrics); first++) {
        struct writer *writer = begin_database("metrics.db");
        writer_metric(writer, &(struct metric){TEXT("unused"), UNIT_NS, RANK_OF_TIME});
        for (size_t i = first; i < first + COUNT_OF(metrics); i++) {
            const size_t position = i % COUNT_OF(metrics);
            add_sample(writer, writer_metric(writer, &metrics[position]), 10 << position, 0);
        }
        writer_set_cpu_kind(writer, 0, CPU_EFFICIENCY);
        trace_close(finish_database(writer, "metrics.db"));
        assert_string_equal(SQL("SELECT * FROM metrics ORDER BY 1", "metrics.db"),
                            "a|events|0\ncycles|cycles|1\nmisses|events|0");
        assert_string_equal(
            SQL("SELECT metric, weight FROM sample_weights ORDER BY 1", "metrics.db"),
            "a|40\ncycles|20\nmisses|10");
        assert_string_equal(SQL("SELECT weight, weight_unit FROM samples, runs", "metrics.db"),
                            "20|cycles");
        assert_string_equal(SQL("SELECT * FROM cpus", "metrics.db"), "0|efficiency\n3|");
    }
}

TEST(inlined_calls_are_rows_before_their_host)
{
    const struct inlined_call calls[] = {{TEXT("middle"), TEXT("a.h"), 5},
                                         {TEXT("inner"), TEXT("b.h"), 9}};
    struct writer *writer = begin_database("inlined.db");
    const frame_id frames[] = {
        writer_frame(writer,
                     &(struct frame){TEXT("leaf"), .address = 16, .line = 2, .inlined = calls, 2}),
        writer_frame(writer,
                     &(struct frame){TEXT("main"), .address = 32, .line = 7, .inlined = calls, 1})};
    add_sample(writer, 0, 1, writer_stack(writer, frames, 2));
    trace_close(finish_database(writer, "inlined.db"));
    assert_string_equal(SQL("SELECT depth, symbol, address, line, is_inlined FROM stack_frames"
                            " ORDER BY 1",
                            "inlined.db"),
                        "0|inner|16|9|1\n1|middle|16|5|1\n2|leaf|16|2|0\n3|middle|32|5|1\n"
                        "4|main|32|7|0");
    assert_string_equal(SQL("SELECT symbol FROM stack_frames WHERE depth = 0", "inlined.db"),
                        "inner");
}

/* The first two threads are summarized by different cores. The third is out of order, and is
 * packed. */
TEST(a_lane_gets_its_pyramid_whichever_way_it_goes)
{
    enum {
        THREAD_COUNT = 3,
        STATE_COUNT = 100000
    };
    struct writer *writer = sketch_begin("lanes.db");
    for (int thread = 0; thread < THREAD_COUNT; thread++) {
        const owner_id owner = sketch_thread(writer, 1, 1 + thread, "worker");
        for (int64_t i = 0; i < STATE_COUNT; i++) {
            const int64_t place = thread < 2 ? i : (i + STATE_COUNT / 2) % STATE_COUNT;
            sketch_state(writer, owner, place % 3 ? STATE_BLOCKED : STATE_RUNNING,
                         (struct range){place * 1000, place * 1000 + 900}, 0);
        }
    }
    struct trace *trace = finish_database(writer, "lanes.db");
    int lane_count = 0;
    EACH_LANE (lane, trace) {
        if (lane->kind != LANE_STATES)
            continue;
        const struct tally sum =
            pyramid_sum(trace_tracks(trace, lane->id), (struct range){3000, 90003000});
        assert_int_equal(sum.starts, 90000);
        assert_int_equal(sum.amount[STATE_RUNNING], 30000 * 900);
        assert_int_equal(sum.amount[STATE_BLOCKED], 60000 * 900);
        assert_in_range(
            db_number(&trace->db,
                      label_printf("SELECT count(*) FROM ls_page WHERE lane = %u", lane->id).text),
            120, 160);
        lane_count++;
    }
    assert_int_equal(lane_count, THREAD_COUNT);
    trace_close(trace);
}

RUN_TESTS(cmocka_unit_test(a_lane_gets_its_pyramid_whichever_way_it_goes),
          cmocka_unit_test(metrics_are_kept_apart_and_the_default_does_not_follow_their_order),
          cmocka_unit_test(inlined_calls_are_rows_before_their_host))

/* Each preview is a whole and exact database, and leaves no trace in the finished one. */
#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/live/preview.h"
#include "core/query/event.h"
#include "core/query/extra_lane.h"
#include "core/query/overview.h"
#include "core/write/internal.h"
#include "tests/support/testing.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#define PATH "growing.db"
#define THREAD_COUNT 5
#define MAX_NESTING 4

/* Threads that change state, and signposts that nest, all at random. */
struct world {
    struct writer *writer;
    struct preview *preview;
    struct rng rng;
    int64_t now_ns;
    struct interval_kind kind;
    struct interval states[THREAD_COUNT];
    struct signpost open[MAX_NESTING];
    size_t open_count;
};

static void add_unfinished(void *context)
{
    struct world *world = context;
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        struct interval state = world->states[i];
        state.is_open = true;
        state.duration_ns = world->now_ns - state.start_ns;
        if (state.duration_ns)
            world->states[i].id = writer_add_interval(world->writer, &world->kind, &state);
    }
    for (size_t i = 0; i < world->open_count; i++)
        world->open[i].id = writer_add_signpost(world->writer, &world->open[i]);
}

static void begin_world(struct world *world, const char *path, bool is_watched)
{
    struct error error = {0};
    write_file(path, TEXT(""));
    *world = (struct world){.rng = {7}};
    struct writer *writer = world->writer =
        writer_new(path, &(struct writer_options){"world"}, &error);
    world->preview = is_watched ? preview_silently(writer) : NULL;
    world->kind =
        (struct interval_kind){writer_name(writer, TEXT("thread-state")), 0, PLACE_THREAD_STATE};
    for (int64_t i = 0; i < THREAD_COUNT; i++)
        world->states[i] = (struct interval){.name = STATE_BLOCKED,
                                             .owner = writer_thread(writer, 1 + i % 2, 10 + i),
                                             .cpu = NO_CPU};
    writer_set_stream_hooks(writer, (struct stream_hooks){NULL, add_unfinished, world});
}

static void stop_watching(struct world *world)
{
    if (world->preview)
        preview_free(world->preview);
    world->preview = NULL;
}

static void end_world(struct world *world, struct trace *trace)
{
    assert_null(trace_error(trace));
    stop_watching(world);
    writer_free(world->writer);
    trace_close(trace);
}

static void change_signposts(struct world *world)
{
    static const char *const names[MAX_NESTING] = {"frame", "layout", "text", "glyph"};
    /* The deeper, the shorter, so that outer ones last through many previews. */
    const size_t depth = world->open_count;
    if (depth == MAX_NESTING || (depth && !rng_below(&world->rng, 1 << (MAX_NESTING - depth)))) {
        struct signpost ended = world->open[--world->open_count];
        ended.is_open = false;
        ended.duration_ns = world->now_ns - ended.start_ns;
        writer_add_signpost(world->writer, &ended);
        return;
    }
    world->open[world->open_count++] = (struct signpost){
        world->now_ns, NO_DURATION, true, writer_name(world->writer, text_of(names[depth])),
        writer_name(world->writer, world->now_ns < NS_PER_MS ? TEXT("early") : TEXT("late"))};
}

static void step(struct world *world, int count)
{
    while (count--) {
        /* Bursts between lulls, so that the pyramids are deep in some places only. */
        world->now_ns += 1 + rng_below(&world->rng, rng_below(&world->rng, 500) ? 100 : 100000);
        struct interval *state =
            &world->states[rng_below(&world->rng, 3) ? 0 : rng_below(&world->rng, THREAD_COUNT)];
        state->duration_ns = world->now_ns - state->start_ns;
        writer_add_interval(world->writer, &world->kind, state);
        state->id = 0;
        state->start_ns = world->now_ns;
        state->name = state->name == STATE_RUNNING ? STATE_BLOCKED : STATE_RUNNING;
        if (!rng_below(&world->rng, 3))
            change_signposts(world);
    }
}

static struct trace *watch(struct world *world)
{
    struct error error = {0};
    assert_true(preview_and_wait(world->preview));
    struct trace *trace = trace_watch(PATH, &error);
    assert_non_null(trace);
    return trace;
}

static void catch_up(struct world *world, struct trace *trace)
{
    trace_pause(trace);
    assert_true(preview_and_wait(world->preview));
    assert_true(trace_resume(trace));
}

static int64_t sum_by_sql(struct trace *trace, const char *sql, struct range range)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, sql, int_value(range.start_ns), int_value(range.end_ns));
    assert_true(db_step(&trace->db, row));
    return db_int(row, 0);
}

#define OVERLAP "SELECT sum(max(0, min(start_ns + duration_ns, ?2) - max(start_ns, ?1))) FROM "

static void check_sums(struct trace *trace, struct range range)
{
    int64_t running_ns = 0;
    EACH_LANE (lane, trace)
        if (lane->kind == LANE_THREAD)
            running_ns += pyramid_sum(trace_tracks(trace, lane->id), range).amount[STATE_RUNNING];
    assert_int_equal(running_ns,
                     sum_by_sql(trace, OVERLAP "intervals WHERE name = 'Running'", range));
    assert_int_equal(running_ns,
                     pyramid_sum(trace_tracks(trace, ROOT_LANE), range).amount[STATE_RUNNING]);
    const lane_id signposts = trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS);
    const struct tally all = pyramid_sum(trace_tracks(trace, signposts), range);
    assert_int_equal(tally_total(&all), sum_by_sql(trace, OVERLAP "signposts", range));
}

TEST(every_preview_sums_exactly)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 20);
    struct trace *trace = watch(&world);
    struct rng rng = {3};
    for (int round = 0; round < 40; round++) {
        step(&world, (int)rng_below(&rng, 1500));
        catch_up(&world, trace);
        assert_int_equal(trace->extent.end_ns, world.now_ns + 1);
        const int64_t from_ns = rng_below(&rng, world.now_ns);
        check_sums(trace, round % 2
                              ? ALL_TIME
                              : (struct range){from_ns, from_ns + rng_below(&rng, world.now_ns)});
    }
    assert_true(db_number(&trace->db, "SELECT count(*) FROM ls_page") > 10);
    end_world(&world, trace);
}

TEST(a_reader_keeps_the_tail_of_its_own_snapshot)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 1000);
    struct trace *trace = watch(&world);
    for (int round = 0; round < 4; round++) {
        step(&world, 1000);
        assert_true(preview_and_wait(world.preview));
        check_sums(trace, ALL_TIME);
    }

    /* With no waiting, so that some commits fall while the reader resumes. */
    for (int round = 0; round < 50; round++) {
        step(&world, 200);
        assert_true(preview_show(world.preview));
        trace_pause(trace);
        trace_resume(trace);
        check_sums(trace, ALL_TIME);
    }

    struct error error = {0};
    add_unfinished(&world);
    stop_watching(&world);
    assert_true(writer_finish(world.writer, &error));
    trace_pause(trace);
    assert_true(trace_resume(trace));
    assert_int_equal(trace->tail.chunks.count, 0);
    end_world(&world, trace);
}

static void preview_until_full(struct world *world, rlim_t room_bytes)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room_bytes, usual.rlim_max});
    struct error error = {0};
    /* As in a stream, one more follows the failure. */
    for (bool has_room = true; has_room;) {
        has_room = writer_progress(world->writer, "", 0, &error);
        step(world, 3000);
        preview_show(world->preview);
        while (preview_is_pending(world->preview))
            sched_yield();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
}

/* With little room a commit fails, and with more, the emptying of the log. */
TEST(a_full_disk_leaves_the_last_preview_whole)
{
    for (rlim_t room_bytes = 600000; room_bytes < 4000000; room_bytes *= 2) {
        struct world world;
        begin_world(&world, PATH, true);
        step(&world, 1000);
        struct trace *trace = watch(&world);
        trace_pause(trace);
        preview_until_full(&world, room_bytes);
        trace_resume(trace);
        check_sums(trace, ALL_TIME);
        end_world(&world, trace);
        remove(PATH "-wal");
        remove(PATH "-shm");
    }
}

TEST(a_sort_that_fails_while_indexing_leaves_the_last_preview_whole)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 1000);
    struct trace *trace = watch(&world);
    trace_pause(trace);
    db_script(&world.writer->sort.db, "PRAGMA max_page_count = 1"); /* it may not grow */
    step(&world, 20000);
    assert_true(preview_and_wait(world.preview));

    struct error error = {0};
    stop_watching(&world);
    assert_false(writer_finish(world.writer, &error));
    assert_contains(error.message, "cannot write a temporary file");
    trace_resume(trace);
    check_sums(trace, ALL_TIME);
    end_world(&world, trace);
}

static void ignore_columns(void *context, const char *const *names, size_t count)
{
    (void)context, (void)names, (void)count;
}

static bool note_state_count(void *state_count, const struct value *fact, size_t count)
{
    (void)count;
    if (text_is(fact[1].text, "intervals: thread-state"))
        *(int64_t *)state_count = fact[2].integer;
    return true;
}

static void check_counts(struct trace *trace)
{
    const int64_t state_count = db_number(&trace->db, "SELECT count(*) FROM intervals");
    int64_t mark_count = 0, listed_count = 0;
    EACH_LANE (lane, trace)
        mark_count += lane->kind == LANE_STATES ? lane->mark_count : 0;
    assert_int_equal(mark_count, state_count);
    overview_list_facts(trace,
                        &(struct result_sink){ignore_columns, note_state_count, &listed_count});
    assert_int_equal(listed_count, state_count);
}

TEST(counts_keep_up_though_the_rows_of_lanes_are_left_alone)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 1000);
    struct trace *trace = watch(&world);
    for (int round = 0; round < 3; round++) {
        step(&world, 100);
        catch_up(&world, trace);
        check_counts(trace);
    }
    end_world(&world, trace);
}

TEST(a_late_name_and_a_late_thread_reach_the_next_preview)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 100);
    struct trace *trace = watch(&world);
    writer_name_owner(world.writer, world.states[0].owner, TEXT("late"), NAME_RECORDED);
    catch_up(&world, trace);
    assert_int_equal(db_number(&trace->db, "SELECT tid FROM threads WHERE name = 'late'"), 10);
    writer_thread(world.writer, 1, 99);
    catch_up(&world, trace);
    assert_int_equal(db_number(&trace->db, "SELECT count(*) FROM ls_owner WHERE tid"),
                     THREAD_COUNT + 1);
    end_world(&world, trace);
}

TEST(a_copy_of_a_preview_stands_alone)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 3000);
    struct trace *trace = watch(&world);
    step(&world, 100);
    catch_up(&world, trace);
    struct error error = {0};
    write_file("copy.db", TEXT(""));
    assert_true(trace_copy(trace, "copy.db", &(struct progress){0}, &error));
    end_world(&world, trace);

    struct trace *copy = trace_open("copy.db", &error);
    assert_non_null(copy);
    check_counts(copy);
    check_sums(copy, ALL_TIME);
    check_sums(copy, (struct range){world.now_ns - 500, world.now_ns});
    assert_null(trace_error(copy));
    trace_close(copy);
}

TEST(quiet_tracks_leave_only_their_open_spans_in_the_tail)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 1000);
    struct trace *trace = watch(&world);
    const size_t busy_bytes = trace->tail.marks.length;
    for (int round = 0; round < 110; round++)
        catch_up(&world, trace);
    assert_true(trace->tail.marks.length < busy_bytes / 10);
    check_sums(trace, ALL_TIME);
    step(&world, 1000);
    catch_up(&world, trace);
    check_sums(trace, ALL_TIME);
    end_world(&world, trace);
}

static void assert_same(const char *query)
{
    char *watched = xstrdup(SQL(query, PATH));
    assert_true(strlen(watched) > 0);
    assert_string_equal(watched, SQL(query, "plain.db"));
    free(watched);
}

TEST(previews_leave_no_trace)
{
    for (int is_watched = 0; is_watched <= 1; is_watched++) {
        const char *path = is_watched ? PATH : "plain.db";
        struct world world;
        begin_world(&world, path, is_watched);
        for (int round = 0; round < 20; round++) {
            step(&world, 300);
            if (is_watched)
                assert_true(preview_and_wait(world.preview));
        }
        add_unfinished(&world);
        stop_watching(&world);
        trace_close(finish_database(world.writer, path));
    }
    assert_same("SELECT * FROM intervals ORDER BY 1, 2, tid");
    assert_same("SELECT * FROM signposts ORDER BY 1, 2, 3");
    assert_same("SELECT * FROM runs, threads");
    assert_same("SELECT title, track_count, mark_count, event_count, busy, high FROM ls_lane"
                " WHERE parent OR id = 1 ORDER BY 1, 2, 3, 4, 5");
    assert_same("SELECT count(*), sum(end_ns) FROM ls_chunk");
}

static struct mark outermost_signpost(struct trace *trace)
{
    const lane_id signposts = trace_child_with_role(trace, ROOT_LANE, ROLE_SIGNPOSTS);
    struct tally tally = {0};
    pyramid_read(trace_tracks(trace, signposts), 0, (struct cells){0, TIME_LIMIT_NS, 1}, &tally);
    return tally.top;
}

TEST(an_open_signpost_grows_above_its_children_and_keeps_its_id)
{
    struct world world;
    begin_world(&world, PATH, true);
    change_signposts(&world);
    step(&world, 30);
    struct trace *trace = watch(&world);
    const struct mark early = outermost_signpost(trace);
    assert_int_equal(early.duration_ns, world.now_ns);

    step(&world, 60);
    catch_up(&world, trace);
    assert_int_equal(outermost_signpost(trace).duration_ns, world.now_ns);
    assert_int_equal(outermost_signpost(trace).event, early.event);
    const struct event event = event_of_mark(trace, &early);
    assert_string_equal(trace_string(trace, event.name), "frame");
    assert_int_equal(event.duration_ns, world.now_ns);
    assert_true(event.is_ongoing);

    while (world.open_count)
        change_signposts(&world);
    const int64_t ended_ns = world.now_ns;
    step(&world, 60);
    catch_up(&world, trace);
    assert_int_equal(mark_renewed(trace, &early).duration_ns, ended_ns);
    assert_false(event_of_mark(trace, &early).is_open);
    end_world(&world, trace);
}

static void add_threads(struct world *world, int64_t first_tid, int64_t count)
{
    for (int64_t tid = first_tid; tid < first_tid + count; tid++)
        writer_add_sample(world->writer,
                          &(struct sample){1, writer_thread(world->writer, 9, tid), NO_CPU});
}

static void check_lanes(struct trace *trace)
{
    sqlite3_stmt *row = DB_ROWS(
        &trace->db, "SELECT id, title, next_sibling,"
                    " (SELECT count(*) FROM ls_sample WHERE owner = ls_lane.owner) +"
                    " (SELECT count(*) FROM ls_interval WHERE owner = ls_lane.owner) FROM ls_lane");
    while (db_step(&trace->db, row)) {
        const struct lane *lane = trace_lane(trace, db_id(row, 0));
        assert_int_equal(lane->id, db_id(row, 0));
        assert_true(text_is(db_text(row, 1), lane->title));
        assert_int_equal(lane->next_sibling, db_id(row, 2));
        if (lane->kind == LANE_THREAD)
            assert_int_equal(lane->event_count, db_int(row, 3));
    }
    check_counts(trace);
}

TEST(a_reader_that_skips_previews_misses_no_change_to_a_lane)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 30);
    struct trace *trace = watch(&world);
    for (int64_t round = 1; round <= 5; round++) {
        add_threads(&world, 100 * round, 3);
        add_threads(&world, 100, 1);
        assert_true(preview_and_wait(world.preview));
        assert_true(preview_and_wait(world.preview));
        step(&world, 30);
        catch_up(&world, trace);
        check_lanes(trace);
    }
    end_world(&world, trace);
}

TEST(a_lane_made_on_demand_outlasts_new_lanes_until_they_need_its_id)
{
    struct world world;
    begin_world(&world, PATH, true);
    step(&world, 30);
    struct trace *trace = watch(&world);
    struct extra_lane extra;
    extra_lane_begin(&extra, trace);
    extra_lane_add(&extra, &(struct mark){.start_ns = 5, .shape = MARK_POINT, .weight = 1});
    const lane_id id = extra_lane_finish(&extra, LANE_MATCHES, "found", (struct progress){0});

    add_threads(&world, 100, 50);
    catch_up(&world, trace);
    assert_int_equal(trace_child_of_kind(trace, ROOT_LANE, LANE_MATCHES), id);
    assert_int_equal(pyramid_sum(trace_tracks(trace, id), ALL_TIME).starts, 1);

    add_threads(&world, 1000, id / 2);
    catch_up(&world, trace);
    assert_int_equal(trace_child_of_kind(trace, ROOT_LANE, LANE_MATCHES), 0);
    assert_true(id < trace->stored_lane_limit);
    end_world(&world, trace);
}

RUN_TESTS(cmocka_unit_test(every_preview_sums_exactly),
          cmocka_unit_test(a_reader_keeps_the_tail_of_its_own_snapshot),
          cmocka_unit_test(a_full_disk_leaves_the_last_preview_whole),
          cmocka_unit_test(a_sort_that_fails_while_indexing_leaves_the_last_preview_whole),
          cmocka_unit_test(counts_keep_up_though_the_rows_of_lanes_are_left_alone),
          cmocka_unit_test(a_late_name_and_a_late_thread_reach_the_next_preview),
          cmocka_unit_test(a_copy_of_a_preview_stands_alone),
          cmocka_unit_test(quiet_tracks_leave_only_their_open_spans_in_the_tail),
          cmocka_unit_test(previews_leave_no_trace),
          cmocka_unit_test(an_open_signpost_grows_above_its_children_and_keeps_its_id),
          cmocka_unit_test(a_reader_that_skips_previews_misses_no_change_to_a_lane),
          cmocka_unit_test(a_lane_made_on_demand_outlasts_new_lanes_until_they_need_its_id))

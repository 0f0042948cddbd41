/* A growing track's pages are exact, though they are made from a mirror that forgets. */
#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/live/growing.h"
#include "tests/support/testing.h"

#define ROUND_COUNT 150

static void open_tracks(struct db *db)
{
    assert_true(db_open(db, ":memory:", DB_WRITE));
    track_create_tables(db);
}

static int64_t covered_ns(const struct marks *marks, struct range range)
{
    int64_t sum = 0;
    ARRAY_EACH (const struct mark, mark, marks)
        sum += MAX(MIN(mark_end(mark), range.end_ns) - MAX(mark->start_ns, range.start_ns), 0);
    return sum;
}

TEST(the_mirror_stays_small_and_every_sum_is_right)
{
    struct db db, mirror;
    open_tracks(&db);
    open_tracks(&mirror);
    struct growing *growing = growing_new(&db, &mirror, ROOT_LANE);
    struct lane lane = {.id = ROOT_LANE};
    struct marks all = {0};
    struct edge edge = {0};
    struct rng rng = {11};
    int64_t now_ns = 0;
    for (int64_t round = 1; round <= ROUND_COUNT; round++) {
        /* Bursts and lulls, so that dense pages lie beside sparse ones. */
        const int64_t scale_ns = INT64_C(4) << rng_below(&rng, 8);
        for (int64_t count = rng_below(&rng, 3000); count--;) {
            const struct mark mark = {now_ns, rng_below(&rng, scale_ns), .weight = 1};
            now_ns = mark_end(&mark) + rng_below(&rng, 3);
            ARRAY_PUSH(&growing->fresh, mark);
            ARRAY_PUSH(&all, mark);
        }
        edge_clear(&edge);
        edge.round = round;
        growing_pack(growing, &lane);
        growing_end_round(growing, &edge);
    }

    const struct tracks tracks = {&db, ROOT_LANE, lane.track_count, lane.mark_count, &edge};
    for (int64_t cell_ns = 1 << 8; cell_ns < now_ns; cell_ns *= 2) {
        const int count = (int)(now_ns / cell_ns + 1);
        struct tally *tallies = xcalloc((size_t)count, sizeof *tallies), sum = {0};
        pyramid_read_rows(tracks, 0, (struct cells){0, cell_ns, count}, tallies);
        for (int i = 0; i < count; i++)
            tally_add(&sum, &tallies[i]);
        free(tallies);
        assert_int_equal(sum.starts, all.count);
        assert_int_equal(tally_total(&sum), covered_ns(&all, ALL_TIME));
    }
    const char *chunks = "SELECT count(*) FROM ls_chunk", *pages = "SELECT count(*) FROM ls_page";
    assert_in_range(db_number(&mirror, chunks), 1, db_number(&db, chunks) / 10);
    assert_in_range(db_number(&mirror, pages), 1, db_number(&db, pages) / 5);
    assert_true(db_ok(&db) && db_ok(&mirror));

    growing_free(growing);
    edge_clear(&edge);
    ARRAY_CLEAR(&all);
    db_close(&mirror);
    db_close(&db);
}

#define MANY_MARKS 400000

/* Since a database never shrinks, its size is the most that it has held. */
static void check_mirror_stayed_small(struct growing *growing)
{
    struct lane lane = {.id = ROOT_LANE};
    growing_pack(growing, &lane);
    growing_flush(growing);
    const struct tracks tracks = {growing->db, ROOT_LANE, lane.track_count, lane.mark_count};
    assert_int_equal(pyramid_sum(tracks, ALL_TIME).starts, MANY_MARKS);
    assert_in_range(db_size_bytes(growing->mirror), 1, db_size_bytes(growing->db) / 4);
    assert_true(db_ok(growing->db) && db_ok(growing->mirror));
}

TEST(a_long_past_does_not_pile_up_in_the_mirror)
{
    struct db db, mirror;
    open_tracks(&db);
    open_tracks(&mirror);
    struct growing *growing = growing_new(&db, &mirror, ROOT_LANE);
    for (int64_t i = 0; i < MANY_MARKS; i++)
        growing_add_earlier(growing, &(struct mark){1000 * i, i % 1000, .weight = 1});
    check_mirror_stayed_small(growing);
    growing_free(growing);
    db_close(&mirror);
    db_close(&db);
}

/* As the samples of a profile with no clock do. Time then moves on, so that pages are made. */
TEST(marks_of_one_moment_do_not_pile_up_in_the_mirror)
{
    struct db db, mirror;
    open_tracks(&db);
    open_tracks(&mirror);
    struct growing *growing = growing_new(&db, &mirror, ROOT_LANE);
    struct lane lane = {.id = ROOT_LANE};
    struct edge edge = {0};
    for (uint32_t i = 1; i <= MANY_MARKS; i++) {
        const int64_t time_ns = i < MANY_MARKS - 20000 ? 0 : i;
        ARRAY_PUSH(&growing->fresh, (struct mark){time_ns, .weight = 1, .event = i, .label = i,
                                                  .shape = MARK_POINT});
        if (i % 1000 == 0 && i < MANY_MARKS) {
            edge_clear(&edge);
            edge.round = i / 1000;
            growing_pack(growing, &lane);
            growing_end_round(growing, &edge);
        }
    }
    check_mirror_stayed_small(growing);
    assert_true(db_number(&db, "SELECT count(*) FROM ls_page") > 0);
    growing_free(growing);
    edge_clear(&edge);
    db_close(&mirror);
    db_close(&db);
}

enum {
    SLOW_LANE = ROOT_LANE,
    BUSY_LANE
};

/* Enough for the slow lane to have pages, though it gains a mark a round. */
#define SLOW_ROUND_COUNT 5000

static void run_round(struct growing *growing, struct lane *lane, int64_t round, int mark_count)
{
    struct edge edge = {.round = round};
    for (int i = 0; i < mark_count; i++)
        ARRAY_PUSH(&growing->fresh, (struct mark){1000 * round + 10 * i, 7, .weight = 1});
    growing_pack(growing, lane);
    growing_end_round(growing, &edge);
    edge_clear(&edge);
}

TEST(a_slow_track_leaves_the_mirror_once_that_is_full_and_still_gets_pages)
{
    struct db db, mirror;
    open_tracks(&db);
    open_tracks(&mirror);
    struct lane slow_lane = {.id = SLOW_LANE}, busy_lane = {.id = BUSY_LANE};
    struct growing *slow = growing_new(&db, &mirror, SLOW_LANE);
    struct growing *busy = growing_new(&db, &mirror, BUSY_LANE);
    const char *lanes_mirrored = "SELECT count(DISTINCT lane) FROM ls_chunk";
    for (int64_t round = 1; round <= SLOW_ROUND_COUNT; round++) {
        run_round(slow, &slow_lane, round, 1);
        run_round(busy, &busy_lane, round, 6);
        if (round != SLOW_ROUND_COUNT / 5)
            continue;
        assert_int_equal(db_number(&mirror, lanes_mirrored), 2);
        db_script(&mirror, "CREATE TABLE ballast (bytes)");
        DB_RUN(&mirror, "INSERT INTO ballast VALUES (zeroblob(?))",
               int_value(GROWING_MIRROR_BYTES));
    }
    assert_int_equal(db_number(&mirror, lanes_mirrored), 1);
    assert_int_equal(db_number(&mirror, "SELECT min(lane) FROM ls_chunk"), BUSY_LANE);
    assert_int_equal(db_number(&db, "SELECT count(DISTINCT lane) FROM ls_page"), 2);

    growing_flush(slow);
    const struct tracks tracks = {&db, SLOW_LANE, 1, slow_lane.mark_count};
    const struct tally sum = pyramid_sum(tracks, ALL_TIME);
    assert_int_equal(sum.starts, SLOW_ROUND_COUNT);
    assert_int_equal(tally_total(&sum), 7 * SLOW_ROUND_COUNT);
    assert_true(db_ok(&db) && db_ok(&mirror));

    growing_free(slow);
    growing_free(busy);
    db_close(&mirror);
    db_close(&db);
}

RUN_TESTS(cmocka_unit_test(the_mirror_stays_small_and_every_sum_is_right),
          cmocka_unit_test(a_long_past_does_not_pile_up_in_the_mirror),
          cmocka_unit_test(marks_of_one_moment_do_not_pile_up_in_the_mirror),
          cmocka_unit_test(a_slow_track_leaves_the_mirror_once_that_is_full_and_still_gets_pages))

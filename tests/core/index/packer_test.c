/* A track that is packed a round at a time sums as exactly as a file's. */
#include "core/base/arith.h"
#include "core/index/packer.h"
#include "core/index/pyramid.h"
#include "tests/support/testing.h"

#define ROUND_COUNT 150

static int64_t covered_ns(const struct marks *marks, struct range range)
{
    int64_t sum = 0;
    ARRAY_EACH (const struct mark, mark, marks)
        sum += MAX(MIN(mark_end(mark), range.end_ns) - MAX(mark->start_ns, range.start_ns), 0);
    return sum;
}

TEST(every_sum_of_a_growing_track_is_right)
{
    struct db db;
    assert_true(db_open(&db, ":memory:", DB_WRITE));
    track_create_tables(&db);
    struct packer packer = {&db, ROOT_LANE, PACK_ROWS};
    struct lane lane = {.id = ROOT_LANE};
    struct marks all = {0};
    struct tail tail = {0};
    struct rng rng = {11};
    int64_t now_ns = 0;
    for (int64_t round = 1; round <= ROUND_COUNT; round++) {
        /* Bursts and lulls, so that dense pages lie beside sparse ones. */
        const int64_t scale_ns = INT64_C(4) << rng_below(&rng, 8);
        for (int64_t count = rng_below(&rng, 3000); count--;) {
            const struct mark mark = {now_ns, rng_below(&rng, scale_ns), .weight = 1};
            now_ns = mark_end(&mark) + rng_below(&rng, 3);
            packer_add(&packer, &mark);
            ARRAY_PUSH(&all, mark);
        }
        tail_clear(&tail);
        packer_catch_up(&packer, now_ns, &lane);
        packer_end_round(&packer, &tail);
        packer_add_pages(&packer);
    }

    const struct tracks tracks = {&db, ROOT_LANE, lane.track_count, lane.mark_count, &tail};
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
    assert_true(db_number(&db, "SELECT count(*) FROM ls_page") > 10 && db_ok(&db));

    packer_clear(&packer);
    tail_clear(&tail);
    ARRAY_CLEAR(&all);
    db_close(&db);
}

RUN_TESTS(cmocka_unit_test(every_sum_of_a_growing_track_is_right))

/* The summaries against brute force, on seeded random lanes. */
#include "core/base/arith.h"
#include "core/index/mark_sort.h"
#include "core/index/packer.h"
#include "core/index/pyramid.h"
#include "core/index/summarizer.h"
#include "tests/support/testing.h"

#define MARK_COUNT 16000
#define MAX_CELLS 90
#define SAMPLE_NS 4

enum treatment {
    PACKED,
    OVERLAPPING, /* nearly all share the last track */
    LEVELS,
    LOAD_OF_SPANS,
    LOAD_OF_SAMPLES,
};

struct sample_lane {
    struct db db;
    struct lane lane;
    ARRAY(struct mark) marks; /* as they were given, in no order */
    int64_t end_ns;
};

/* Bursts and long silences, so that pages exist at some depths and places and not at others. */
static void make_marks(struct sample_lane *sample, struct rng *rng, enum treatment treatment)
{
    const bool are_levels = treatment == LEVELS;
    int64_t time_ns = rng_below(rng, 1000), typical_ns = 1;
    for (event_id event = 1; event <= MARK_COUNT; event++) {
        if (rng_below(rng, 1500) == 0)
            typical_ns = INT64_C(1) << rng_below(rng, 22);
        time_ns += rng_below(rng, 2 * typical_ns) + are_levels;
        struct mark mark = {.start_ns = time_ns, .lane = 1, .event = event, .weight = 1};
        mark.label = (uint32_t)rng_below(rng, 5);
        if (are_levels) {
            mark.shape = MARK_LEVEL;
            mark.level = (double)rng_below(rng, 2000) / 4 - 100;
        } else if (treatment == LOAD_OF_SAMPLES || (treatment == PACKED && !rng_below(rng, 4))) {
            mark.shape = rng_below(rng, 10) ? MARK_POINT : MARK_STUB;
            mark.weight = 1 + rng_below(rng, 1000);
        } else if (treatment == OVERLAPPING) {
            mark.duration_ns = rng_below(rng, INT64_C(1) << (20 + rng_below(rng, 16)));
        } else {
            mark.duration_ns = rng_below(rng, rng_below(rng, 100) ? 2 * typical_ns : 1 << 24);
        }
        mark.state = are_levels ? STATE_NONE : (uint8_t)rng_below(rng, STATE_LIMIT);
        sample->end_ns = MAX(sample->end_ns, mark_end(&mark) + 1);
        ARRAY_PUSH(&sample->marks, mark);
    }
}

static void build(struct sample_lane *sample, struct rng *rng, enum treatment treatment)
{
    *sample = (struct sample_lane){.lane = {.id = 1}};
    make_marks(sample, rng, treatment);
    assert_true(db_open(&sample->db, NULL, DB_SCRATCH));
    track_create_tables(&sample->db);

    /* A stride prime to the count, and a small limit, make the sort merge many runs. */
    struct mark_sort sort;
    mark_sort_init(&sort, 700);
    for (size_t i = 0; i < MARK_COUNT; i++)
        mark_sort_add(&sort, 1, &sample->marks.items[i * 7919 % MARK_COUNT]);
    struct merge marks = {0};
    mark_sort_read(&sort, 1, &marks);
    const enum packing packing = treatment <= OVERLAPPING ? PACK_ROWS
                                 : treatment == LEVELS    ? PACK_LEVELS
                                                          : PACK_LOAD;
    struct packer packer = {&sample->db, 1, packing, SAMPLE_NS};
    struct summarizer summarizer;
    summarizer_init(&summarizer, &sample->db);
    assert_true(
        packer_pack_all(&packer, &marks, sample->end_ns, &sample->lane, &(struct progress){0}));
    summarizer_finish(&summarizer);
    merge_clear(&marks);
    mark_sort_clear(&sort);

    sqlite3_stmt *pages = DB_ROWS(&sample->db, "SELECT count(*) FROM ls_page");
    assert_true(db_step(&sample->db, pages) && db_int(pages, 0) > 0);
}

static struct tracks tracks_of(struct sample_lane *sample)
{
    return (struct tracks){&sample->db, 1, sample->lane.track_count, sample->lane.mark_count};
}

static void clear(struct sample_lane *sample)
{
    assert_string_equal(sample->db.error.message, "");
    db_close(&sample->db);
    ARRAY_CLEAR(&sample->marks);
}

static struct cells random_cells(const struct sample_lane *sample, struct rng *rng)
{
    const int64_t cell_ns = (1 + rng_below(rng, 15)) << rng_below(rng, 28);
    const int count = 1 + (int)rng_below(rng, MAX_CELLS);
    const int64_t near_ns = sample->marks.items[rng_below(rng, MARK_COUNT)].start_ns;
    return (struct cells){MAX(near_ns / cell_ns - count / 2, 0) * cell_ns, cell_ns, count};
}

static struct range cell_range(struct cells cells, int cell)
{
    const int64_t start_ns = cells.start_ns + cell * cells.cell_ns;
    return (struct range){start_ns, start_ns + cells.cell_ns};
}

static int64_t overlap_ns(struct range a, struct range b)
{
    return MAX(MIN(a.end_ns, b.end_ns) - MAX(a.start_ns, b.start_ns), 0);
}

static void check_spans(const struct sample_lane *sample, struct range range,
                        const struct tally *tally)
{
    int64_t amount[STATE_LIMIT] = {0}, starts = 0, longest_ns = -1;
    ARRAY_EACH (const struct mark, mark, &sample->marks) {
        const bool starts_here = mark->start_ns >= range.start_ns && mark->start_ns < range.end_ns;
        const int64_t covered_ns =
            overlap_ns(range, (struct range){mark->start_ns, mark_end(mark)});
        starts += starts_here;
        amount[mark->state] += mark->shape == MARK_POINT && starts_here ? mark->weight : covered_ns;
        if (starts_here || covered_ns)
            longest_ns = MAX(longest_ns, mark->duration_ns);
    }
    assert_int_equal(tally->starts, starts);
    assert_memory_equal(tally->amount, amount, sizeof amount);
    assert_int_equal(tally->is_occupied ? tally->top.duration_ns : -1, longest_ns);
    if (tally->is_occupied) {
        const struct mark *original = &sample->marks.items[tally->top.event - 1];
        assert_true(mark_touches(original, range));
        assert_int_equal(tally->top.start_ns, original->start_ns);
        assert_int_equal(tally->top.label, original->label);
    }
}

static void check_levels(const struct sample_lane *sample, struct range range,
                         const struct tally *tally)
{
    double low = 1e9, high = -1e9;
    for (size_t i = 0; i < MARK_COUNT; i++) {
        const struct mark *mark = &sample->marks.items[i];
        const int64_t until_ns = i + 1 < MARK_COUNT ? mark[1].start_ns : sample->end_ns;
        if (overlap_ns(range, (struct range){mark->start_ns, until_ns})) {
            low = MIN(low, mark->level);
            high = MAX(high, mark->level);
        }
    }
    assert_int_equal(tally->is_occupied, low <= high);
    assert_true(!tally->is_occupied || (tally->low == low && tally->top.level == high));
}

static void check_load(const struct sample_lane *sample, struct range range,
                       const struct tally *tally)
{
    int64_t busy_ns = 0;
    ARRAY_EACH (const struct mark, mark, &sample->marks) {
        const int64_t slot_ns = mark->start_ns / SAMPLE_NS * SAMPLE_NS;
        if (state_uses_cpu(mark->state))
            busy_ns += overlap_ns(range, mark->shape == MARK_POINT
                                             ? (struct range){slot_ns, slot_ns + SAMPLE_NS}
                                             : (struct range){mark->start_ns, mark_end(mark)});
    }
    assert_int_equal(tally_cpu(tally), busy_ns);
}

static void compare_with_brute_force(enum treatment treatment,
                                     void (*check)(const struct sample_lane *, struct range,
                                                   const struct tally *))
{
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(3); seed++) {
        struct rng rng = {seed << 32};
        struct sample_lane sample;
        build(&sample, &rng, treatment);
        for (int view = 0; view < 25; view++) {
            const struct cells cells = random_cells(&sample, &rng);
            struct tally tallies[MAX_CELLS] = {0};
            pyramid_read_rows(tracks_of(&sample), 0, cells, tallies);
            for (int cell = 0; cell < cells.count; cell++)
                check(&sample, cell_range(cells, cell), &tallies[cell]);

            const int64_t start_ns = rng_below(&rng, sample.end_ns);
            const struct range range = {start_ns, start_ns + 1 + rng_below(&rng, sample.end_ns)};
            const struct tally sum = pyramid_sum(tracks_of(&sample), range);
            check(&sample, range, &sum);
        }
        clear(&sample);
    }
}

TEST(cells_of_spans_and_points_match_brute_force)
{
    compare_with_brute_force(PACKED, check_spans);
}

TEST(cells_of_counters_keep_their_extremes)
{
    compare_with_brute_force(LEVELS, check_levels);
}

TEST(load_is_the_sum_of_what_runs)
{
    compare_with_brute_force(LOAD_OF_SPANS, check_load);
    compare_with_brute_force(LOAD_OF_SAMPLES, check_load);
}

TEST(packing_keeps_every_mark_in_order_and_rows_free_of_overlap)
{
    struct rng rng = {7};
    struct sample_lane sample;
    build(&sample, &rng, PACKED);
    int64_t count = 0;
    for (int row = 0; row < sample.lane.track_count; row++) {
        struct track_cursor cursor;
        track_cursor_init(&cursor, track_at(tracks_of(&sample), row), ALL_TIME);
        for (struct mark previous = {0}; track_cursor_next(&cursor); previous = cursor.mark) {
            assert_true(cursor.mark.start_ns >=
                        (row + 1 < MAX_TRACKS_PER_LANE ? mark_end(&previous) : previous.start_ns));
            count++;
        }
        track_cursor_clear(&cursor);
    }
    assert_int_equal(count, MARK_COUNT);
    clear(&sample);
}

TEST(cells_of_thousands_of_overlapping_spans_match_brute_force)
{
    compare_with_brute_force(OVERLAPPING, check_spans);
}

RUN_TESTS(cmocka_unit_test(cells_of_spans_and_points_match_brute_force),
          cmocka_unit_test(cells_of_counters_keep_their_extremes),
          cmocka_unit_test(load_is_the_sum_of_what_runs),
          cmocka_unit_test(packing_keeps_every_mark_in_order_and_rows_free_of_overlap),
          cmocka_unit_test(cells_of_thousands_of_overlapping_spans_match_brute_force))

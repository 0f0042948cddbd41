/* The reports against plain SQL over the public tables, on a seeded random trace. */
#include "tests/support/sketch.h"

#include <inttypes.h>

#define PATH "random.db"
#define THREAD_COUNT 4
#define END_NS (400 * MS)
#define ROUNDS 8

static void write_samples(struct writer *writer, struct rng *rng, owner_id thread, int count)
{
    const image_id image = writer_image(writer, &(struct image){TEXT("/App")});
    while (count--) {
        stack_id stack = 0;
        for (int64_t depth = rng_below(rng, 5); depth--;) {
            const struct label name = label_printf("%c", 'a' + (int)rng_below(rng, 3));
            const struct frame frame = {text_of(name.text), image,
                                        .address = 16 + (uint64_t)rng_below(rng, 2)};
            stack = writer_stack_push(writer, stack, writer_frame(writer, &frame));
        }
        /* On a coarse grid, samples share times with each other and with the ends of ranges. */
        writer_add_sample(writer, &(struct sample){rng_below(rng, END_NS / 100000) * 100000, thread,
                                                   NO_CPU, (string_id)rng_below(rng, 4),
                                                   1 + rng_below(rng, 1000), stack});
    }
}

/* The first two threads have states; the first has so many that they are summed from pages. */
static void write_trace(void)
{
    struct rng rng = {7};
    struct writer *writer = sketch_begin(PATH);
    for (int tid = 0; tid < THREAD_COUNT; tid++) {
        const owner_id thread = sketch_thread(writer, 1, tid, "worker");
        write_samples(writer, &rng, thread, tid == 2 ? 3000 : 300);
        for (struct range span = {0}; tid < 2 && span.end_ns < END_NS;) {
            span = (struct range){span.end_ns, span.end_ns + rng_below(&rng, tid ? 9 * MS : 80000)};
            sketch_state(writer, thread, (enum state)(1 + rng_below(&rng, 3)), span, 0);
        }
        for (int i = 0; i < 3; i++) {
            const int64_t start_ns = rng_below(&rng, END_NS / MS) * MS;
            sketch_signpost(writer, thread, "c", "work",
                            (struct range){start_ns, start_ns + rng_below(&rng, 25) * MS + MS});
        }
    }
    trace_close(finish_database(writer, PATH));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The columns whose bits are set, from rows with `|` between cells, in sorted lines. */
static char *sorted_columns(const char *rows, uint32_t columns)
{
    ARRAY(char *) lines = {0};
    while (*rows) {
        struct buffer line = {0};
        bool is_last = false;
        for (int column = 0; !is_last; column++) {
            const size_t length = strcspn(rows, "|\n");
            if (columns >> column & 1)
                buffer_printf(&line, "%.*s|", (int)length, rows);
            is_last = rows[length] != '|';
            rows += length + (rows[length] != '\0');
        }
        ARRAY_PUSH(&lines, line.data);
    }
    ARRAY_SORT(&lines, compare_lines);
    struct buffer all = {0};
    buffer_add_string(&all, "\n");
    ARRAY_EACH (char *, line, &lines) {
        buffer_printf(&all, "%s\n", *line);
        free(*line);
    }
    ARRAY_CLEAR(&lines);
    return all.data;
}

struct round {
    struct range range;
    const char *signpost; /* the option, or one that changes nothing */
    char *spans;          /* SQL for the selected time, as disjoint rows of (a, b) */
};

/* Cuts time at every edge, and keeps the pieces that are selected. */
static char *spans_of(struct range range, bool is_in_signposts)
{
    return string_printf(
        "WITH edges (t) AS (SELECT start_ns FROM signposts UNION SELECT start_ns + duration_ns"
        "   FROM signposts UNION VALUES (%" PRId64 "), (%" PRId64 ")),"
        " spans AS MATERIALIZED (SELECT * FROM (SELECT t a, lead(t) OVER (ORDER BY t) b FROM edges)"
        "   WHERE a >= %" PRId64 " AND b <= %" PRId64 " AND (%d OR EXISTS (SELECT 1 FROM signposts"
        "   WHERE start_ns <= a AND start_ns + duration_ns >= b))),"
        " picked AS MATERIALIZED (SELECT * FROM samples JOIN spans ON time_ns >= a AND time_ns < "
        "b),"
        " ran AS (SELECT stack_id, sum(weight) weight FROM picked"
        "   WHERE ifnull(state, 'Running') = 'Running' GROUP BY 1),"
        " frames AS MATERIALIZED (SELECT stack_id, depth, symbol, weight FROM ran"
        "   CROSS JOIN stack_frames USING (stack_id)"
        "   UNION ALL SELECT 0, 0, '(no stack)', weight FROM ran WHERE stack_id IS NULL)",
        range.start_ns, range.end_ns, range.start_ns, range.end_ns, !is_in_signposts);
}

static void check(const struct round *round, const char *report, const char *option,
                  uint32_t columns, const char *query)
{
    const struct label range =
        label_printf("%" PRId64 "ns..%" PRId64 "ns", round->range.start_ns, round->range.end_ns);
    char *reported =
        sorted_columns(query_rows((const char *const[]){report, PATH, "--format=tsv", "--range",
                                                        range.text, round->signpost, option, NULL}),
                       columns);
    char *sql = string_printf("%s %s", round->spans, query);
    char *expected = sorted_columns(SQL(sql, PATH), UINT32_MAX);
    assert_true(strlen(expected) > 1);
    assert_string_equal(reported, expected);
    free(expected);
    free(sql);
    free(reported);
}

#define COLUMN(position) (UINT32_C(1) << (position))

/* A node is all frames with the same path from the root, or from the leaf. */
#define NODES(order, self)                                                                  \
    "SELECT max(level), max(symbol), sum(weight), sum(iif(" self ", weight, 0)) FROM"       \
    " (SELECT *, count(*) OVER up - 1 level, group_concat(symbol) OVER up path FROM frames" \
    "  WINDOW up AS (PARTITION BY stack_id ORDER BY depth " order ")) GROUP BY path"

#define IN_STATE(state) "sum(iif(state = '" state "', amount, 0))"

static void check_round(const struct round *round)
{
    const uint32_t node_columns = COLUMN(2) | COLUMN(4) | COLUMN(6) | COLUMN(8);
    check(round, "top", NULL, COLUMN(0) | COLUMN(2) | COLUMN(4),
          "SELECT symbol, sum(self), sum(weight) FROM (SELECT symbol, weight,"
          " iif(min(depth) = 0, weight, 0) self FROM frames GROUP BY stack_id, symbol) GROUP BY 1");
    check(round, "tree", NULL, node_columns, NODES("DESC", "depth = 0"));
    check(round, "tree", "--invert", node_columns, NODES("ASC", "depth = 0"));
    check(
        round, "threads", NULL, COLUMN(1) | COLUMN(4) | COLUMN(6) | COLUMN(7) | COLUMN(8),
        "SELECT tid, basis, " IN_STATE("Running") "," IN_STATE("Runnable") "," IN_STATE(
            "Blocked") " FROM (SELECT tid, 'exact' basis, name state,"
                       "   min(start_ns + duration_ns, b) - max(start_ns, a) amount FROM intervals"
                       "   CROSS JOIN spans ON start_ns < b AND start_ns + duration_ns > a"
                       " UNION ALL SELECT tid, 'estimated', ifnull(state, 'Running'), weight FROM "
                       "picked"
                       "   WHERE tid >= 2) GROUP BY 1, 2");
}

TEST(totals_equal_sql)
{
    struct rng rng = {11};
    write_trace();
    for (int i = 0; i < ROUNDS; i += stride(3)) {
        const bool is_in_signposts = i % 2;
        const int64_t grain_ns = i % 4 < 2 ? 100000 : 1;
        const int64_t start_ns = rng_below(&rng, END_NS / 2 / grain_ns) * grain_ns;
        const int64_t length_ns = END_NS / 3 + rng_below(&rng, END_NS / 2 / grain_ns) * grain_ns;
        const struct range range = {start_ns, start_ns + length_ns};
        const struct round round = {range, is_in_signposts ? "--signpost=work" : "--format=tsv",
                                    spans_of(range, is_in_signposts)};
        check_round(&round);
        free(round.spans);
    }
}

RUN_TESTS(cmocka_unit_test(totals_equal_sql))

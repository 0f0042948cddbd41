/* `callers`, `source` and tree surgery against plain SQL, on seeded traces full of recursion. */
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"

#define SEED_COUNT 4
#define SAMPLE_COUNT 300
#define FUNCTION_COUNT 7
#define MAX_DEPTH 9

/* Each frame of each running sample, with the sample's id and weight. Depth 0 is the innermost. */
#define WITH_FRAMES                                                                           \
    "WITH f AS MATERIALIZED (SELECT time_ns AS id, weight, depth, symbol, image, file, line " \
    "FROM samples JOIN stack_frames USING (stack_id) WHERE state = 'Running') "

static const char *const names[FUNCTION_COUNT] = {"a", "b", "c", "d", "e", "f", "g"};
static const char *const images[] = {"App", "libx", "liby"};

/* A line has several addresses, some lines are not known, and a function can span two files. */
static frame_id random_frame(struct writer *writer, struct rng *rng)
{
    const int64_t function = rng_below(rng, FUNCTION_COUNT);
    const struct inlined_call inlined = {TEXT("i"), TEXT("i.h"), 1 + (uint32_t)rng_below(rng, 3)};
    const struct frame frame = {
        .raw_symbol = text_of(names[function]),
        .image = writer_image(writer, &(struct image){text_of(images[function % 3])}),
        .has_offset = true,
        .image_offset = (uint64_t)rng_below(rng, 1000000),
        .file = rng_below(rng, 4) ? TEXT("one.c") : TEXT("two.c"),
        .line = (uint32_t)rng_below(rng, 5),
        .inlined = &inlined,
        .inlined_count = function == 0 && rng_below(rng, 2),
    };
    return writer_frame(writer, &frame);
}

static void write_seeded(uint64_t seed)
{
    struct rng rng = {seed};
    struct writer *writer = sketch_begin("seeded.db");
    ARRAY(stack_id) stacks = {0};
    for (int64_t i = 0; i < SAMPLE_COUNT; i++) {
        const bool goes_on = stacks.count && rng_below(&rng, 2);
        stack_id stack = goes_on ? stacks.items[rng_below(&rng, (int64_t)stacks.count)] : 0;
        for (int64_t left = rng_below(&rng, goes_on ? 3 : MAX_DEPTH) + !goes_on; left--;)
            stack = writer_stack_push(writer, stack, random_frame(writer, &rng));
        ARRAY_PUSH(&stacks, stack);
        writer_add_sample(writer, &(struct sample){.time_ns = i * MS,
                                                   .owner = writer_thread(writer, 1, 1 + i % 3),
                                                   .cpu = NO_CPU,
                                                   .state = STATE_RUNNING,
                                                   .weight = 1 + rng_below(&rng, 1000000),
                                                   .stack = stack});
    }
    ARRAY_CLEAR(&stacks);
    trace_close(finish_database(writer, "seeded.db"));
}

/* Queries a report's JSON as the table `out`, and compares that with a query of the samples. */
static void assert_agree(struct outcome report, const char *of_report, const char *format,
                         const char *name)
{
    assert_int_equal(report.status, 0);
    char *query = string_printf(
        "WITH out AS (SELECT value ->> 'role' AS role, value ->> 'function' AS function,"
        " value ->> 'image' AS image, value ->> 'file' AS file, value ->> 'line' AS line,"
        " value ->> 'self' AS self, value ->> 'total' AS total FROM json_each('%s')) %s",
        report.out, of_report);
    char *actual = xstrdup(SQL(query, "seeded.db"));
    free(query);
    query = string_printf(WITH_FRAMES ", wanted AS (SELECT '%s' AS name) %s", name, format);
    assert_true(actual[0]);
    assert_string_equal(actual, SQL(query, "seeded.db"));
    free(query);
    free(actual);
}

#define REPORT(...) RUN(__VA_ARGS__, "--format=json", "seeded.db")

static void check_callers(const char *name)
{
    assert_agree(
        REPORT("callers", "--focus", name), "SELECT role, function, total FROM out ORDER BY 1, 2",
        "SELECT role, symbol, sum(weight) FROM (SELECT DISTINCT g.id, g.weight, g.symbol,"
        "  CASE g.depth - f.depth WHEN 1 THEN 'caller' WHEN 0 THEN 'self' ELSE 'callee' END"
        "  AS role FROM f JOIN f g ON g.id = f.id AND abs(g.depth - f.depth) <= 1, wanted"
        "  WHERE f.symbol = name) GROUP BY 1, 2 ORDER BY 1, 2",
        name);
}

static void check_source(const char *name)
{
    assert_agree(REPORT("source", "--focus", name),
                 "SELECT file, line, self, total FROM out ORDER BY 1, 2",
                 "SELECT file, line, sum(weight * is_self), sum(weight) FROM ("
                 "  SELECT file, line, weight, min(depth) = 0 AS is_self FROM f, wanted"
                 "  WHERE symbol = name GROUP BY id, file, line) GROUP BY 1, 2 ORDER BY 1, 2",
                 name);
}

/* `top` of the frames in `kept`, summed by their `key`. */
#define TOP_OF(key, kept)                                                                       \
    ", kept AS MATERIALIZED (" kept "), leaf AS MATERIALIZED "                                  \
    "(SELECT id, min(depth) AS least FROM kept GROUP BY id) "                                   \
    "SELECT key, sum(weight * is_self), sum(weight) FROM (SELECT " key " AS key, weight,"       \
    " min(depth) = least AS is_self FROM kept JOIN leaf USING (id) GROUP BY id, 1) GROUP BY 1 " \
    "ORDER BY 1"

static void check_surgery(const char *name)
{
    const char *functions = "SELECT function, self, total FROM out ORDER BY 1";
    assert_agree(REPORT("top", "--prune", name), functions,
                 TOP_OF("symbol", "SELECT * FROM f WHERE id NOT IN"
                                  " (SELECT id FROM f, wanted WHERE name IN (symbol, image))"),
                 name);
    assert_agree(REPORT("top", "--charge", name), functions,
                 TOP_OF("symbol", "SELECT f.* FROM f, wanted WHERE name NOT IN (symbol, image)"
                                  " OR (id, depth) IN (SELECT id, max(depth) FROM f GROUP BY id)"),
                 name);
}

TEST(totals_equal_plain_sql)
{
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(SEED_COUNT); seed++) {
        write_seeded(seed);
        const char *const subjects[] = {"a", "i", names[seed]};
        for (size_t i = 0; i < COUNT_OF(subjects); i++) {
            check_callers(subjects[i]);
            check_source(subjects[i]);
            check_surgery(subjects[i]);
        }
        check_surgery(images[seed % COUNT_OF(images)]);
        assert_agree(REPORT("top", "--by-image"), "SELECT image, self, total FROM out ORDER BY 1",
                     TOP_OF("image", "SELECT * FROM f"), "");
        assert_agree(REPORT("top", "--fold-recursion"),
                     "SELECT function, self FROM out WHERE self ORDER BY 1",
                     "SELECT symbol, sum(weight) FROM f WHERE depth = 0 GROUP BY 1 ORDER BY 1", "");
        assert_agree(REPORT("top"), "SELECT function, file, line FROM out WHERE self ORDER BY 1",
                     "SELECT symbol, file, line FROM (SELECT symbol, file, line, max(self) FROM ("
                     " SELECT symbol, file, line, sum(weight) AS self FROM f"
                     " WHERE depth = 0 AND line GROUP BY 1, 2, 3) GROUP BY 1) ORDER BY 1",
                     "");
    }
}

static void write_parser(void)
{
    struct writer *writer = sketch_begin("parser.db");
    const owner_id thread = sketch_thread(writer, 1, 10, "main");
    sketch_samples(writer, thread, STATE_RUNNING, 0, 6, "main;list;value;list;value;number");
    sketch_samples(writer, thread, STATE_RUNNING, 10 * MS, 3, "main;list;value;sys`new;sys`map");
    sketch_samples(writer, thread, STATE_RUNNING, 20 * MS, 1, "main;list;space;list");
    trace_close(finish_database(writer, "parser.db"));
}

TEST(folding_goes_back_to_the_first_call)
{
    write_parser();
    const char *tree = squeezed(RUN("tree", "--fold-recursion", "parser.db"));
    assert_contains(tree, "10.0 ms 100.0% 1.00 ms list");
    assert_contains(tree, "9.00 ms 90.0% - value");
    assert_contains(tree, "6.00 ms 60.0% 6.00 ms ├ number");
    assert_lacks(tree, "space");
    assert_contains(squeezed(RUN("tree", "--flatten", "parser.db")), "space");
}

TEST(folding_leaves_lists_of_functions_alone)
{
    write_parser();
    char *top = xstrdup(RUN("top", "--by-total", "parser.db").out);
    assert_string_equal(RUN("top", "--by-total", "--fold-recursion", "parser.db").out, top);
    char *tree = xstrdup(RUN("tree", "--top-functions", "parser.db").out);
    assert_string_equal(RUN("tree", "--top-functions", "--fold-recursion", "parser.db").out, tree);
    free(top);
    free(tree);
}

TEST(printed_stacks_abridge_long_names)
{
    static const char stack[] = "main;sort<a_long_iterator_over_the_items_of_a_vector, "
                                "a_long_comparison_of_two_of_those_items>";
    struct writer *writer = sketch_begin("long.db");
    sketch_samples(writer, sketch_thread(writer, 1, 1, "t"), STATE_RUNNING, 0, 1, stack);
    trace_close(finish_database(writer, "long.db"));
    assert_contains(RUN("events", "--kind=samples", "--format=table", "long.db").out,
                    "sort<…> < main");
    assert_contains(RUN("events", "--kind=samples", "--format=csv", "long.db").out,
                    "of_those_items> < main");
}

TEST(a_slice_is_not_said_to_lack_symbols)
{
    write_file("slices.json",
               TEXT("[{\"ph\":\"X\",\"name\":\"job\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":5}]"));
    const char *remarks = RUN("source", "--focus=job", "slices.json").err;
    assert_contains(remarks, "not code");
    assert_lacks(remarks, "--symbols");
}

TEST(hidden_callers_are_skipped_but_the_subject_is_not)
{
    write_parser();
    const char *rows =
        RUN("callers", "--focus=map", "--hide-system", "--format=tsv", "parser.db").out;
    assert_contains(rows, "caller\tvalue\t");
    assert_contains(rows, "self\tmap\t");
    assert_contains(RUN("callers", "--focus=list", "--limit=1", "parser.db").out, "and 3 more");
}

TEST(they_weigh_any_metric)
{
    write_file("two.txt", TEXT("app 1 1.000: 7 cycles:\n\t20 inner+0x1 (/app)\n  a.c:5\n\t10 "
                               "outer+0x1 (/app)\n  a.c:9\n\n"
                               "app 1 1.001: 3 cache-misses:\n\t20 inner+0x1 (/app)\n  a.c:5\n\t10 "
                               "outer+0x1 (/app)\n  a.c:9\n\n"));
    assert_contains(
        RUN("source", "--focus=outer", "--metric=cache-misses", "--format=tsv", "two.txt").out,
        "a.c\t9\t0\t3\t");
    assert_contains(RUN("callers", "--focus=inner", "--metric=cache-misses", "two.txt").out,
                    "inner has 3 cache-misses total");
    const char *both = RUN("top", "--metric=all", "--charge=inner", "--format=json", "two.txt").out;
    assert_contains(both, "\"self:cache-misses\":3");
    assert_lacks(both, "inner");
}

TEST(names_are_checked)
{
    write_parser();
    assert_int_equal(RUN("callers", "parser.db").status, 2);
    assert_int_equal(RUN("source", "--focus=list", "--sources=nowhere", "parser.db").status, 2);
    const struct outcome outcome = RUN("top", "--charge=numbr", "parser.db");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "number");
    assert_int_equal(RUN("top", "--prune=number", "--range=15ms..", "parser.db").status, 0);
}

TEST(tables_abridge_long_names_and_scripts_get_them_whole)
{
    struct buffer name = {0};
    buffer_add_string(&name, "main;store::table<");
    for (int i = 0; i < 100; i++)
        buffer_add_string(&name, "std::pair<int, long>, ");
    buffer_add_string(&name, "int>::rehash(unsigned long)");
    struct writer *writer = sketch_begin("long.db");
    sketch_samples(writer, sketch_thread(writer, 1, 10, "main"), STATE_RUNNING, 0, 99, name.data);
    trace_close(finish_database(writer, "long.db"));
    write_parser();
    const char *brief = "store::table<…>::rehash(…)";
    assert_contains(RUN("top", "long.db").out, brief);
    assert_contains(RUN("tree", "long.db").out, brief);
    assert_contains(RUN("callers", "--focus=main", "long.db").out, brief);
    assert_contains(RUN("diff", "parser.db", "long.db").out, brief);
    assert_contains(RUN("top", "--format=json", "long.db").out, name.data + strlen("main;"));

    /* A name that only one side has is enough. */
    assert_lacks(squeezed(RUN("diff", "--prune=number", "parser.db", "long.db")), "number");
    buffer_clear(&name);
}

RUN_TESTS(cmocka_unit_test(folding_leaves_lists_of_functions_alone),
          cmocka_unit_test(printed_stacks_abridge_long_names),
          cmocka_unit_test(a_slice_is_not_said_to_lack_symbols),
          cmocka_unit_test(totals_equal_plain_sql),
          cmocka_unit_test(folding_goes_back_to_the_first_call),
          cmocka_unit_test(hidden_callers_are_skipped_but_the_subject_is_not),
          cmocka_unit_test(they_weigh_any_metric), cmocka_unit_test(names_are_checked),
          cmocka_unit_test(tables_abridge_long_names_and_scripts_get_them_whole))

/* Groups, and trees of events, against plain SQL over the public tables of seeded traces. */
#include "core/query/events/groups.h"
#include "tests/support/sketch.h"
#include "tests/support/squeezed.h"

#include <inttypes.h>

#define DB "events.db"
#define THREAD_COUNT 3

static const char *const names[] = {"read", "Read", "open", "close", "stat"};
static const char *const stacks[] = {"main;load;sys`read", "main;save;sys`write", "main;load",
                                     "main;walk;walk;sys`stat", "work;load|parse;sys`read"};

#define PICK(rng, array) ((array)[rng_below(rng, COUNT_OF(array))])

static owner_id any_thread(struct writer *writer, struct rng *rng)
{
    return sketch_thread(writer, 1, 1 + rng_below(rng, THREAD_COUNT), "twin");
}

static string_id any_text(struct writer *writer, struct rng *rng)
{
    return rng_below(rng, 5)
               ? writer_text(writer, text_of(label_printf("m%" PRId64, rng_below(rng, 9)).text))
               : 0;
}

/* One key is text or a number, one is often missing, and one has the name of a column. */
static string_id any_fields(struct writer *writer, struct rng *rng)
{
    static const char *const modes[] = {"1", "1.0", "\"1\"", "2.5", "null", "\"\"", "\"a\\\"b\""};
    char *json =
        string_printf("{\"mode\":%s,\"name\":%" PRId64 ",\"%s\":%" PRId64 "}", PICK(rng, modes),
                      rng_below(rng, 3), rng_below(rng, 3) ? "bytes" : "fd", rng_below(rng, 5000));
    const string_id id = writer_text(writer, text_of(json));
    free(json);
    return id;
}

static void add_random_events(struct writer *writer, struct rng *rng)
{
    const struct interval_kind call = {writer_name(writer, TEXT("call")), 0, PLACE_IN_THREAD};
    const struct interval_kind state = {writer_name(writer, TEXT("state")), 0, PLACE_THREAD_STATE};
    const int64_t start_ns = rng_below(rng, 1000 * MS);
    const int64_t duration_ns = rng_below(rng, 8) ? rng_below(rng, 40) * 333333 : NO_DURATION;
    const string_id name = writer_name(writer, text_of(PICK(rng, names)));
    const stack_id stack = sketch_stack(writer, PICK(rng, stacks));
    struct interval interval = {.start_ns = start_ns,
                                .duration_ns = duration_ns,
                                .name = name,
                                .stack = stack,
                                .cpu = NO_CPU};
    interval.detail = any_text(writer, rng);
    interval.fields = any_fields(writer, rng);
    interval.owner = rng_below(rng, 9) ? any_thread(writer, rng) : 0;
    writer_add_interval(writer, &call, &interval);
    interval.name = (string_id)(STATE_RUNNING + rng_below(rng, 3)); /* some of these have no lane */
    writer_add_interval(writer, &state, &interval);
    writer_add_signpost(writer, &(struct signpost){.start_ns = start_ns,
                                                   .duration_ns = duration_ns,
                                                   .name = name,
                                                   .message = interval.detail,
                                                   .owner = interval.owner});
    writer_add_log(writer,
                   &(struct log_line){
                       start_ns, name, .subsystem = writer_name(writer, text_of(PICK(rng, names))),
                       .message = interval.detail, .owner = interval.owner, .stack = stack});
}

static void write_events(uint64_t seed)
{
    struct rng rng = {seed};
    remove(DB);
    struct writer *writer = sketch_begin(DB);
    for (int i = 0; i < 1500; i++)
        add_random_events(writer, &rng);
    trace_close(finish_database(writer, DB));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The lines of some TSV, sorted, with only the named columns. The caller frees it. */
static char *pick_columns(struct outcome outcome, const char *wanted)
{
    assert_int_equal(outcome.status, 0);
    char *text = xstrdup(outcome.out), *rest = text;
    ARRAY(char *) header = {0}, lines = {0};
    for (char *line = strsep(&rest, "\n"), *cell; (cell = strsep(&line, "\t"));)
        ARRAY_PUSH(&header, cell);
    for (char *line; (line = strsep(&rest, "\n")) && rest;) {
        ARRAY(char *) cells = {0};
        for (char *cell; (cell = strsep(&line, "\t"));)
            ARRAY_PUSH(&cells, cell);
        struct buffer picked = {0};
        for (const char *list = wanted; *list;) {
            const struct text name = next_word(&list);
            for (size_t i = 0; i < cells.count && i < header.count; i++)
                if (text_is(name, header.items[i]))
                    buffer_printf(&picked, "%s=%s ", header.items[i], cells.items[i]);
        }
        ARRAY_PUSH(&lines, picked.data);
        ARRAY_CLEAR(&cells);
    }
    assert_true(lines.count > 0);
    ARRAY_SORT(&lines, compare_lines);
    struct buffer out = {0};
    ARRAY_EACH (char *, line, &lines) {
        buffer_printf(&out, "%s\n", *line);
        free(*line);
    }
    ARRAY_CLEAR(&header);
    ARRAY_CLEAR(&lines);
    free(text);
    return out.data;
}

/* Frees the query. */
static void assert_equals_sql(struct outcome outcome, const char *columns, char *sql)
{
    char *actual = pick_columns(outcome, columns);
    char *expected = pick_columns(RUN("sql", "--format=tsv", sql, DB), columns);
    assert_string_equal(actual, expected);
    free(actual);
    free(expected);
    free(sql);
}

struct window {
    struct range range;
    struct label option;
};

static struct window any_window(struct rng *rng)
{
    const int64_t start_ms = rng_below(rng, 500), end_ms = start_ms + 100 + rng_below(rng, 600);
    return (struct window){{start_ms * MS, end_ms * MS},
                           label_printf("--range=%" PRId64 "ms..%" PRId64 "ms", start_ms, end_ms)};
}

#define TOUCHES "start_ns < %" PRId64 " AND start_ns + max(coalesce(duration_ns, 0), 1) > %" PRId64
#define CALLS "(SELECT * FROM intervals WHERE kind = 'call')"
#define LOGS "(SELECT *, time_ns start_ns, NULL duration_ns FROM logs)"
#define CALLER                                                                       \
    "(SELECT symbol FROM stack_frames f WHERE f.stack_id = e.stack_id AND symbol IN" \
    " ('load', 'save', 'walk', 'parse') ORDER BY depth)"

TEST(groups_equal_sql)
{
    static const struct {
        const char *kind, *table;
        const char *first, *first_sql, *second, *second_sql;
        const char *option, *condition;
    } cases[] = {
        {"call", CALLS, "name", "name", "name", "name", "--filter=", "1"},
        {"call", CALLS, "detail", "detail", "tid", "tid", "--filter=!open >2ms",
         "name <> 'open' AND duration_ns > 2e6"},
        {"call", CALLS, "fields.name", "fields ->> 'name'", "name", "name", "--thread=2",
         "tid = 2"},
        {"call", CALLS, "caller", CALLER, "pid", "pid", "--filter=name=1", "fields ->> 'name' = 1"},
        {"state", "(SELECT * FROM intervals WHERE kind = 'state')", "name", "name", "tid", "tid",
         "--filter=", "1"},
        {"signposts", "signposts", "message", "message", "name", "name", "--thread=1", "tid = 1"},
        {"logs", LOGS, "subsystem", "subsystem", "message", "message", "--filter=", "1"},
    };
    for (uint64_t seed = 1; seed <= (uint64_t)rounds(3); seed++) {
        struct rng rng = {seed};
        write_events(seed);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const struct window window = any_window(&rng);
            char *columns = string_printf("%s %s count total_ns min_ns median_ns p95_ns max_ns",
                                          cases[i].first, cases[i].second);
            const bool has_two = strcmp(cases[i].first, cases[i].second) != 0;
            assert_equals_sql(
                RUN("events", "--format=tsv", "--kind", cases[i].kind, "--group-by", cases[i].first,
                    "--group-by", cases[i].second, cases[i].option, window.option.text, DB),
                columns,
                string_printf(
                    "WITH picked AS (SELECT %s a, %s b, duration_ns d FROM %s e WHERE %s "
                    "AND " TOUCHES "), ranked AS (SELECT *, count(d) OVER (PARTITION BY a, b) n,"
                    " row_number() OVER (PARTITION BY a, b ORDER BY d NULLS LAST) r FROM picked)"
                    " SELECT a \"%s\", b \"%s\", count(*) count, sum(d) total_ns, min(d) min_ns,"
                    " max(d) max_ns, max(iif(r = ceil(0.95 * n), d, NULL)) p95_ns,"
                    " CAST(avg(iif(r IN ((n + 1) / 2, n / 2 + 1), d, NULL)) AS INT) median_ns"
                    " FROM ranked GROUP BY a, b",
                    cases[i].first_sql, cases[i].second_sql, cases[i].table, cases[i].condition,
                    window.range.end_ns, window.range.start_ns, cases[i].first,
                    has_two ? cases[i].second : "unused"));
            free(columns);
        }
    }
}

TEST(fields_are_summed_and_told_apart_as_in_sql)
{
    write_events(4);
    assert_equals_sql(
        RUN("events", "--format=tsv", "--kind=call", "--group-by=mode", "--sum=fd", DB),
        "count sum_bytes sum_fd",
        xstrdup("SELECT count(*) count, sum(fields ->> 'bytes') sum_bytes,"
                " sum(fields ->> 'fd') sum_fd FROM " CALLS " GROUP BY fields ->> 'mode'"));
    assert_equals_sql(RUN("events", "--format=tsv", "--kind=call", "--group-by=thread", DB),
                      "tid count", xstrdup("SELECT tid, count(*) count FROM " CALLS " GROUP BY 1"));
    assert_equals_sql(RUN("events", "--format=tsv", "--kind=call", DB),
                      "start_ns duration_ns name detail tid stack_id fd fields.name",
                      xstrdup("SELECT *, fields ->> 'fd' fd, fields ->> 'name' \"fields.name\""
                              " FROM " CALLS));
}

TEST(a_field_that_few_events_have_is_a_column_too)
{
    struct writer *writer = sketch_begin("rare.db");
    const struct interval_kind kind = {writer_name(writer, TEXT("call"))};
    for (int64_t i = 0; i < 2000; i++)
        writer_add_interval(
            writer, &kind,
            &(struct interval){.start_ns = i,
                               .duration_ns = 1,
                               .cpu = NO_CPU,
                               .fields =
                                   i == 1001 ? writer_text(writer, TEXT("{\"why\":\"x\"}")) : 0});
    trace_close(finish_database(writer, "rare.db"));
    assert_contains(RUN("events", "--kind=call", "--group-by=why", "--format=tsv", "rare.db").out,
                    "\nx\t1\t");
    assert_contains(RUN("events", "--kind=call", "--format=json", "rare.db").out, "\"why\":\"x\"");
    assert_contains(RUN("events", "--kind=call", "--group-by=who", "rare.db").err,
                    "no column is named 'who'; the nearest: 'why'");
    assert_contains(RUN("events", "--kind=call", "--group-by=why", "--sum=why", "rare.db").err,
                    "holds numbers");
    assert_contains(RUN("events", "--kind=cal", "rare.db").err, "the kind 'cal'; it has call");
    assert_contains(RUN("events", "rare.db").err, "--kind; it has call");
    assert_contains(RUN("top", "rare.db").err, "has no samples");
}

TEST(trees_equal_sql)
{
    static const struct {
        const char *kind, *table, *option, *condition;
        bool is_timed;
    } cases[] = {
        {"call", CALLS, "--all-states", "1", true},
        {"call", CALLS, "--thread=3", "tid = 3", true},
        {"call", CALLS, "--by-count", "1", false},
        {"logs", LOGS, "--thread=1", "tid = 1", false},
    };
    for (uint64_t seed = 5; seed <= 7; seed++) {
        struct rng rng = {seed};
        write_events(seed);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const struct window window = any_window(&rng);
            const struct range range = window.range;
            char *weight = string_printf("coalesce(min(start_ns + duration_ns, %" PRId64
                                         ") - max(start_ns, %" PRId64 "), 0)",
                                         range.end_ns, range.start_ns);
            assert_equals_sql(
                RUN("top", "--format=tsv", "--kind", cases[i].kind, cases[i].option,
                    window.option.text, DB),
                "function self total total_samples unit",
                string_printf("SELECT symbol function, sum(w * is_leaf) self, sum(w) total,"
                              " count(*) total_samples, '%s' unit"
                              " FROM (SELECT %s w, stack_id FROM %s WHERE %s AND " TOUCHES ")"
                              " JOIN (SELECT stack_id, symbol, min(depth) = 0 is_leaf"
                              " FROM stack_frames GROUP BY 1, 2) USING (stack_id) GROUP BY 1",
                              cases[i].is_timed ? "ns" : "events", cases[i].is_timed ? weight : "1",
                              cases[i].table, cases[i].condition, range.end_ns, range.start_ns));
            free(weight);
        }
    }
}

/* Children are written before their parents, as a compiler does, and lie strictly within them. */
static void add_slices(struct writer *writer, struct rng *rng, owner_id thread, struct range range)
{
    const struct interval_kind kind = {writer_name(writer, TEXT("slice")), 0, PLACE_IN_THREAD};
    for (int64_t start_ns = range.start_ns; range.end_ns - start_ns > 20 * MS;) {
        const int64_t length_ns = 1 + rng_below(rng, range.end_ns - start_ns - 1);
        add_slices(writer, rng, thread,
                   (struct range){start_ns + rng_below(rng, 2), start_ns + length_ns});
        writer_add_interval(
            writer, &kind,
            &(struct interval){.start_ns = start_ns,
                               .duration_ns = length_ns,
                               .owner = thread,
                               .name = writer_name(writer, text_of(PICK(rng, names))),
                               .cpu = NO_CPU});
        start_ns += length_ns + rng_below(rng, 2) * MS;
    }
}

static void write_slices(const char *path, uint64_t seed)
{
    struct rng rng = {seed};
    remove(path);
    struct writer *writer = sketch_begin(path);
    for (int64_t tid = 1; tid <= THREAD_COUNT; tid++)
        add_slices(writer, &rng, sketch_thread(writer, 1, tid, "t"), (struct range){0, 2000 * MS});
    trace_close(finish_database(writer, path));
}

TEST(nested_slices_are_their_own_stacks)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        const struct window window = any_window(&(struct rng){seed});
        write_slices(DB, seed);
        const struct outcome outcome = RUN("top", "--format=tsv", window.option.text, DB);
        assert_contains(outcome.err, "no samples, so this is of --kind slice");
        assert_equals_sql(
            outcome, "function self total",
            string_printf(
                "WITH s AS MATERIALIZED (SELECT name, tid, start_ns a, start_ns + duration_ns b,"
                " min(start_ns + duration_ns, %" PRId64 ") - max(start_ns, %" PRId64 ") w"
                " FROM intervals WHERE w > 0),"
                " up AS (SELECT c.*, (SELECT name FROM s p WHERE p.tid = c.tid AND p.a <= c.a AND"
                " p.b > c.b ORDER BY p.b - p.a) parent, EXISTS (SELECT 1 FROM s p WHERE"
                " p.tid = c.tid AND p.a <= c.a AND p.b > c.b AND p.name = c.name) repeats FROM s c)"
                " SELECT name function, sum(w * NOT repeats) total, sum(w) -"
                " (SELECT coalesce(sum(w), 0) FROM up c WHERE c.parent = up.name) self"
                " FROM up GROUP BY 1",
                window.range.end_ns, window.range.start_ns));
    }
    write_slices("other.db", 9);
    assert_contains(RUN("diff", DB, "other.db").out, "by slice");
    assert_contains(RUN("export", "--to=folded", "--kind=slice", DB).out, ";read;");
}

#define SLICE(tid, name, ts, dur, args)                                                           \
    "{\"ph\":\"X\",\"pid\":1,\"tid\":" #tid ",\"name\":\"" name "\",\"ts\":" #ts ",\"dur\":" #dur \
    ",\"args\":{" args "}},"
#define PART(phase, name, id, ts)                                                                \
    "{\"ph\":\"" phase "\",\"pid\":1,\"tid\":1,\"name\":\"" name "\",\"id\":" #id ",\"ts\":" #ts \
    "},"

static const char *folded(const char *json, const char *option)
{
    write_file("slices.json", text_of(json));
    return RUN("export", "--to=folded", "--no-cache", option, "slices.json").out;
}

TEST(slices_that_overlap_count_no_time_twice)
{
    const char *json = "[" SLICE(1, "A", 0, 100, "") SLICE(1, "B", 10, 40, "")
        SLICE(1, "b", 15, 30, "") SLICE(1, "C", 20, 40, "");
    assert_string_equal(folded(json, "--kind=slice"), "A 50000\nA;C 40000\nA;B 5000\nA;B;b 5000\n");
    assert_string_equal(folded(json, "--range=0s..55us"),
                        "A 10000\nA;C 35000\nA;B 5000\nA;B;b 5000\n");
}

TEST(signposts_make_the_tree_if_nothing_else_does)
{
    const char *json = "[" PART("b", "page", 1, 0) PART("b", "get", 2, 10) PART("b", "get", 3, 12)
        PART("e", "get", 2, 60) PART("e", "get", 3, 62) PART("e", "page", 1, 100);
    assert_string_equal(folded(json, "--all-states"), "page 48000\npage;get 52000\n");
    assert_contains(RUN("tree", "slices.json").err, "this is of --kind signposts");
}

TEST(of_slices_that_tie_the_last_to_end_is_the_outer)
{
    const char *const ties[] = {
        "[" SLICE(1, "inner", 0, 5, "") SLICE(1, "outer", 0, 5, ""),
        "[" PART("B", "outer", 0, 0) PART("B", "inner", 0, 0) PART("E", "", 0, 5)
            PART("E", "", 0, 5),
        "[" PART("B", "outer", 0, 0) SLICE(1, "inner", 0, 5, "") PART("E", "", 0, 5),
        "[" PART("B", "outer", 0, 0) PART("B", "inner", 0, 0) SLICE(2, "other", 0, 5, ""),
    };
    for (size_t i = 0; i < COUNT_OF(ties); i++) {
        assert_contains(folded(ties[i], "--kind=slice"), "outer;inner 500");
        const char *screen = RUN("render", "--no-cache", "--size=80x24", "slices.json").out;
        assert_contains(screen, "[outer");
        assert_contains(strstr(screen, "[outer"), "[inner");
        char *again = xstrdup(RUN("export", "--to=chrome", "--no-cache", "slices.json").out);
        assert_contains(folded(again, "--kind=slice"), "outer;inner 500");
        free(again);
    }
}

TEST(what_never_ended_has_no_part_in_the_lengths)
{
    write_file("open.json",
               TEXT("[" SLICE(1, "a", 0, 2, "") PART("B", "a", 0, 3) SLICE(2, "a", 90, 4, "")));
    assert_equals_sql(
        RUN("events", "--format=tsv", "--kind=slice", "--group-by=name", "open.json"),
        "count open total_ns median_ns max_ns",
        xstrdup("SELECT 3 count, 1 open, 6000 total_ns, 3000 median_ns, 4000 max_ns"));
    assert_contains(RUN("events", "--kind=slice", "--group-by=name", "open.json").out, "No end");
}

TEST(empty_text_is_not_a_missing_field)
{
    write_file("empty.json", TEXT("[" SLICE(1, "a", 0, 2, "\"k\":\"\"") SLICE(1, "a", 3, 1, "")));
    const char *table = RUN("events", "--kind=slice", "--group-by=k", "empty.json").out;
    assert_contains(table, "in 2 groups");
    assert_contains(table, "(empty)");
    assert_contains(table, "(none)");
    const char *json =
        RUN("events", "--kind=slice", "--group-by=k", "--format=json", "empty.json").out;
    assert_contains(json, "\"k\":\"\"");
    assert_contains(json, "\"k\":null");
}

#define LEVEL(ts, value)                                 \
    "{\"ph\":\"C\",\"pid\":1,\"name\":\"n\",\"ts\":" #ts \
    ",\"args\":{\"other\":1,\"value\":" #value "}},"

TEST(a_group_of_a_counter_has_its_least_mean_and_greatest_value)
{
    write_file("levels.json", TEXT("[" LEVEL(0, 20) LEVEL(1, 90) LEVEL(2, 10)));
    const char *screen = squeezed_screen("levels.json", "80x24", "4b<Enter>");
    assert_contains(screen, "Min Mean Max");
    assert_contains(screen, " 10 40 90");
}

TEST(slices_can_be_cut_and_the_sums_that_clang_adds_are_left_out)
{
    write_file("clang.json", TEXT("[" SLICE(1, "Source", 1, 3, "") SLICE(1, "Frontend", 0, 9, "")
                                      SLICE(2, "Total Source", 0, 3, "\"count\":1,\"avg ms\":0")
                                          SLICE(3, "Total cost", 0, 2, "")));
    assert_string_equal(RUN("export", "--to=folded", "clang.json").out,
                        "Frontend 6000\nFrontend;Source 3000\nTotal cost 2000\n");
    assert_string_equal(RUN("export", "--to=folded", "--charge=Source", "clang.json").out,
                        "Frontend 9000\nTotal cost 2000\n");
    assert_contains(RUN("callers", "--focus=Source", "clang.json").out, "has 3.00 µs total");
    assert_contains(RUN("callers", "--focus=Source", "--by-count", "clang.json").out,
                    "has 1 event total");
}

static bool stop_at_times(void *rng, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    return rng_below(rng, 3) > 0;
}

TEST(groups_are_right_though_often_interrupted)
{
    write_events(8);
    struct rng rng = {8};
    const struct progress progress = {stop_at_times, &rng};
    struct error error = {0};
    struct frames frames = {trace_open(DB, &error)};
    struct event_source source;
    assert_true(event_source_named(&source, frames.trace, "call", &error));
    struct selection selection;
    selection_init(&selection, frames.trace, ALL_TIME);
    for (int round = 0; round < rounds(20); round++) {
        struct listing listing;
        struct grouping grouping = {&listing};
        listing_init(&listing, &frames, source, ALL_TIME);
        ARRAY_PUSH(&grouping.keys, FIELD_FIRST_MESSAGE);
        while (!listing_load(&listing, &progress) ||
               !grouping_build(&grouping, &selection, &progress))
            continue;
        const struct group *first = &grouping.groups.items[0];
        int64_t bins[8], binned = 0;
        group_histogram(&grouping, first, MS, 10 * MS, bins, COUNT_OF(bins));
        for (size_t i = 0; i < COUNT_OF(bins); i++)
            binned += bins[i];
        assert_string_equal(label_printf("%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64,
                                         first->total_ns, group_count(first), binned, bins[0])
                                .text,
                            SQL("SELECT sum(duration_ns), count(*), count(duration_ns),"
                                " sum(duration_ns < 1e6 * pow(10, 1 / 8.0)) FROM " CALLS
                                " GROUP BY detail ORDER BY 1 DESC LIMIT 1",
                                DB));
        grouping_clear(&grouping);
        listing_clear(&listing);
    }
    selection_clear(&selection);
    trace_close(frames.trace);
    frames_clear(&frames);
}

RUN_TESTS(cmocka_unit_test(groups_equal_sql),
          cmocka_unit_test(slices_that_overlap_count_no_time_twice),
          cmocka_unit_test(signposts_make_the_tree_if_nothing_else_does),
          cmocka_unit_test(of_slices_that_tie_the_last_to_end_is_the_outer),
          cmocka_unit_test(what_never_ended_has_no_part_in_the_lengths),
          cmocka_unit_test(empty_text_is_not_a_missing_field),
          cmocka_unit_test(a_group_of_a_counter_has_its_least_mean_and_greatest_value),
          cmocka_unit_test(fields_are_summed_and_told_apart_as_in_sql),
          cmocka_unit_test(a_field_that_few_events_have_is_a_column_too),
          cmocka_unit_test(trees_equal_sql), cmocka_unit_test(nested_slices_are_their_own_stacks),
          cmocka_unit_test(slices_can_be_cut_and_the_sums_that_clang_adds_are_left_out),
          cmocka_unit_test(groups_are_right_though_often_interrupted))

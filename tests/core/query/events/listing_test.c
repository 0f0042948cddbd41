/* Listings against plain SQL over the public tables, and the patterns that filter them. */
#include "core/query/events/listing.h"
#include "core/query/sql.h"
#include "tests/support/sketch.h"

#include <inttypes.h>

static bool accepts(const char *typed, const char *text, const char *json, int64_t length_ns)
{
    const struct row_filter pattern = row_filter_read(text_of(typed), true);
    const word_set found = row_filter_words_in(&pattern, text_of(text)) |
                           row_filter_words_in_fields(&pattern, text_of(json));
    return row_filter_accepts(&pattern, found, length_ns);
}

TEST(every_word_of_a_pattern_must_hold)
{
    assert_true(accepts("", "read", NULL, 0));
    assert_true(accepts(" FD  rea !", "read(fd:3)", NULL, 0));
    assert_false(accepts("read write", "read(fd:3)", NULL, 0));
    assert_false(accepts("read !fd:3", "read(fd:3)", NULL, 0));
    assert_true(accepts(">1ms <2ms", "", NULL, MS + 1));
    assert_false(accepts(">1ms", "", NULL, MS));
    assert_true(accepts("<T>", "Array<T>", NULL, 0));
    assert_true(accepts("a a a a a a a a a a a a a a a a b", "a b", NULL, 0));
}

TEST(fields_match_by_value_or_as_equations)
{
    const char *json = "{\"errno\":22,\"path\":\"a,\\\"b:c\",\"args\":{\"x\":[1,2]},\"last\":0}";
    assert_false(accepts("errno", "", json, 0));
    assert_true(accepts("errno=22 b:c last=0 [1,2]", "", json, 0));
    assert_false(accepts("errno=2", "", json, 0));
    for (size_t length = 0; length < strlen(json); length++) {
        char *cut = text_copy((struct text){json, length});
        assert_false(accepts("missing", "", cut, 0));
        free(cut);
    }
}

static struct trace *random_calls(struct rng *rng)
{
    static const char *const names[] = {"read", "Write", "open", "close"};
    struct writer *writer = sketch_begin("calls.db");
    const struct interval_kind kind = {writer_name(writer, TEXT("syscall")), 0, PLACE_IN_THREAD};
    for (int i = 0; i < 3000; i++) {
        const struct label detail = label_printf("file%" PRId64, rng_below(rng, 300));
        const struct label fields = label_printf("{\"errno\":%" PRId64 "}", rng_below(rng, 14) - 2);
        const struct interval call = {
            /* No two start together, so that SQL can tell the order of ties. */
            .start_ns = rng_below(rng, 100000) * 4096 + i,
            .duration_ns = 1 + rng_below(rng, 50) * 100000,
            .name = writer_name(writer, text_of(names[rng_below(rng, 4)])),
            .detail = rng_below(rng, 4) ? writer_text(writer, text_of(detail.text)) : 0,
            .fields = writer_text(writer, text_of(fields.text)),
            .owner = sketch_thread(writer, 1, 1 + rng_below(rng, 3), "t"),
            .cpu = NO_CPU,
        };
        writer_add_interval(writer, &kind, &call);
    }
    return finish_database(writer, "calls.db");
}

struct expectation {
    const struct listing *listing;
    size_t position;
};

static void ignore_columns(void *context, const char *const *names, size_t count)
{
    (void)context, (void)names, (void)count;
}

static bool expect_row(void *context, const struct value *values, size_t count)
{
    (void)count;
    struct expectation *expectation = context;
    const struct listing *listing = expectation->listing;
    assert_true(expectation->position < listing->order.count);
    const struct listed_event *event =
        &listing->events.items[listing->order.items[expectation->position++]];
    assert_int_equal(event->start_ns, values[0].integer);
    assert_int_equal(listing_mark(listing, event).duration_ns, values[1].integer);
    return true;
}

static bool stop_at_times(void *rng, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    return rng_below(rng, 4) > 0;
}

TEST(listings_equal_sql_though_often_interrupted)
{
    static const struct {
        const char *typed, *sql;
    } filters[] = {
        {"", "1"},
        {"write", "name = 'Write'"},
        {"!file1 >2ms", "coalesce(detail, '') NOT LIKE 'file1%' AND duration_ns > 2e6"},
        {"errno=1", "json_extract(fields, '$.errno') = 1"},
    };
    static const struct {
        enum event_field field;
        const char *sql;
    } sorts[] = {
        {FIELD_TIME, "start_ns"},
        {FIELD_DURATION, "duration_ns"},
        {FIELD_NAME, "lower(name)"},
        {FIELD_MESSAGE, "detail"},
        {FIELD_OWN, "json_extract(fields, '$.errno')"},
    };
    struct rng rng = {7};
    struct trace *trace = random_calls(&rng);
    struct frames frames = {trace};
    struct event_sources sources = {0};
    event_sources_find(&sources, trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
    assert_int_equal(sources.count, 1);
    const struct progress progress = {stop_at_times, &rng};
    for (size_t round = 0; round < 40; round += (size_t)stride(3)) {
        const int64_t start_ns = rng_below(&rng, 200 * MS);
        const struct range range = {start_ns, start_ns + 50 * MS + rng_below(&rng, 200 * MS)};
        const struct row_filter filter = row_filter_read(text_of(filters[round % 4].typed), true);
        struct listing listing;
        listing_init(&listing, &frames, sources.items[0], range);
        while (!listing_load(&listing, &progress) ||
               !listing_arrange(&listing, &filter, sorts[round % 5].field, round >= 20, &progress))
            continue;

        char *sql =
            string_printf("SELECT start_ns, duration_ns FROM intervals WHERE %s AND"
                          " start_ns < :end_ns AND start_ns + duration_ns > :start_ns"
                          " ORDER BY %s %s NULLS LAST, start_ns",
                          filters[round % 4].sql, sorts[round % 5].sql, round >= 20 ? "DESC" : "");
        struct expectation expectation = {&listing};
        struct error error = {0};
        assert_true(sql_run(trace, &(struct sql_request){sql, range},
                            &(struct result_sink){ignore_columns, expect_row, &expectation},
                            &error));
        assert_true(expectation.position > 0);
        assert_int_equal(expectation.position, listing.order.count);
        free(sql);
        listing_clear(&listing);
    }
    ARRAY_CLEAR(&sources);
    frames_clear(&frames);
    trace_close(trace);
}

RUN_TESTS(cmocka_unit_test(every_word_of_a_pattern_must_hold),
          cmocka_unit_test(fields_match_by_value_or_as_equations),
          cmocka_unit_test(listings_equal_sql_though_often_interrupted))

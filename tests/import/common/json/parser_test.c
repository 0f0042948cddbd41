/* The JSON parser, against SQLite's and on what that would refuse. */
#include "import/common/json/values.h"
#include "tests/support/json_text.h"

#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>

#define PICK(rng, choices) (choices)[rng_below(rng, COUNT_OF(choices))]

static void add_space(struct buffer *out, struct rng *rng)
{
    static const char *const spaces[] = {"", "", "", " ", "\n\t", "\r\n  "};
    buffer_add_string(out, PICK(rng, spaces));
}

static void add_string(struct buffer *out, struct rng *rng, int64_t serial)
{
    static const char *const pieces[] = {
        "a",       "some longer words", "\\\"", "\\\\", "\\/", "\\n",  "\\t\\b\\f\\r", "\\u00e9",
        "\\u20AC", "\\ud83d\\ude00",    "é",    "'",    "{[",  "]},:", "/*",
    };
    buffer_add_char(out, '"');
    for (int64_t left = rng_below(rng, 5); left > 0; left--)
        buffer_add_string(out, PICK(rng, pieces));
    buffer_printf(out, "%.0" PRId64 "\"", serial);
}

static void add_value(struct buffer *out, struct rng *rng, int depth)
{
    static const char *const words[] = {"true",
                                        "false",
                                        "null",
                                        "0",
                                        "-0.0",
                                        "1E+2",
                                        "25e-7",
                                        "9223372036854775807",
                                        "-9223372036854775807"};
    const int64_t kind = rng_below(rng, depth < 5 ? 7 : 4);
    const int64_t number = rng_below(rng, INT64_C(2) << rng_below(rng, 60)) - 9;
    add_space(out, rng);
    if (kind == 0) {
        buffer_add_string(out, PICK(rng, words));
    } else if (kind == 1) {
        buffer_add_int(out, number);
    } else if (kind == 2) {
        buffer_printf(out, "%" PRId64 ".%03" PRId64, number, rng_below(rng, 20000));
    } else if (kind == 3) {
        add_string(out, rng, 0);
    } else {
        buffer_add_char(out, kind == 4 ? '[' : '{');
        for (int64_t i = 0, count = rng_below(rng, 5); i < count; i++) {
            buffer_add_string(out, i ? "," : "");
            if (kind != 4) {
                add_string(out, rng, i);
                add_space(out, rng);
                buffer_add_char(out, ':');
            }
            add_value(out, rng, depth + 1);
        }
        buffer_add_char(out, kind == 4 ? ']' : '}');
    }
    add_space(out, rng);
}

static void assert_column_is(sqlite3_stmt *rows, int column, struct text text)
{
    const char *wanted = (const char *)sqlite3_column_text(rows, column);
    assert_true(
        text_equal(text, (struct text){wanted, (size_t)sqlite3_column_bytes(rows, column)}));
}

/* The rows are of json_tree(), which gives each value before those within it. */
static void compare(sqlite3_stmt *rows, struct text key, struct json value)
{
    static const char *const types[] = {"null", "false", "integer", "real",
                                        "text", "array", "object"};
    assert_int_equal(sqlite3_step(rows), SQLITE_ROW);
    if (key.data)
        assert_column_is(rows, 0, key);
    assert_column_is(rows, 1, text_of(json_is_true(value) ? "true" : types[value.type]));
    double real;
    if (value.type == JSON_STRING)
        assert_column_is(rows, 2, json_text(value));
    else if (value.type == JSON_INTEGER && sqlite3_column_type(rows, 2) == SQLITE_INTEGER)
        assert_int_equal(json_int_or(value, 7), sqlite3_column_int64(rows, 2));
    else if (json_to_real(value, &real))
        assert_true(fabs(real - sqlite3_column_double(rows, 2)) <= fabs(real) * 1e-15 + 1e-300);
    JSON_EACH (element, value)
        compare(rows, NO_TEXT, element);
    JSON_EACH_MEMBER (member, value)
        compare(rows, member.key, member.value);
}

static void assert_read_alike(sqlite3_stmt *rows, struct text text, struct json value)
{
    sqlite3_bind_text(rows, 1, text.data, (int)text.length, SQLITE_STATIC);
    compare(rows, NO_TEXT, value);
    assert_int_equal(sqlite3_step(rows), SQLITE_DONE);
    sqlite3_reset(rows);
}

/* Nothing that a mutation puts in can repeat a key or change a \u, where SQLite goes its own way.
 */
static void mutate(struct buffer *text, struct rng *rng)
{
    static const char marks[] = "\"\\,:{}[] -.+\n";
    char *byte = &text->data[rng_below(rng, (int64_t)text->length)];
    if (!strchr("\\u\"", *byte) && (*byte < '0' || *byte > '9' || byte[1] != '"'))
        *byte = marks[rng_below(rng, sizeof marks - 1)];
}

TEST(random_and_mutated_documents_read_as_in_sqlite)
{
    sqlite3 *db;
    sqlite3_stmt *rows;
    sqlite3_open(":memory:", &db);
    assert_int_equal(
        sqlite3_prepare_v2(db, "SELECT key, type, atom FROM json_tree(?)", -1, &rows, NULL),
        SQLITE_OK);
    struct rng rng = {1};
    struct json_parser parser = {0};
    struct buffer text = {0}, written = {0};
    int refused_count = 0;
    for (int round = 0; round < 6000; round++) {
        buffer_truncate(&text, 0);
        add_value(&text, &rng, 0);
        if (round % 2)
            mutate(&text, &rng);
        struct json value;
        const bool is_parsed = json_parse(&parser, buffer_text(&text), &value);
        if (round % 2 == 0 || sqlite_accepts_json(buffer_text(&text))) {
            assert_true(is_parsed && !parser.is_repaired);
            assert_read_alike(rows, buffer_text(&text), value);
        }
        refused_count += !is_parsed;
        buffer_truncate(&written, 0);
        json_add_value(&written, value);
        assert_true(sqlite_accepts_json(buffer_text(&written)));
    }
    assert_in_range(refused_count, 1000, 3000);
    buffer_clear(&text);
    buffer_clear(&written);
    json_parser_clear(&parser);
    sqlite3_finalize(rows);
    sqlite3_close(db);
}

static void assert_rewritten(const char *text, const char *wanted)
{
    struct json_parser parser = {0};
    struct buffer written = {0};
    struct json value;
    if (json_parse(&parser, text_of(text), &value))
        json_add_value(&written, value);
    assert_string_equal(buffer_string(&written), wanted);
    buffer_clear(&written);
    json_parser_clear(&parser);
}

TEST(mistakes_are_read_as_they_were_meant)
{
    assert_rewritten("{'a':[1,2,],/* c */\"b\":True, // d\n\"c\":\"\t\",}",
                     "{\"a\":[1,2],\"b\":true,\"c\":\"\\u0009\"}");
    assert_rewritten("[007,-0,1.,1.50,0.00001,NULL,NaN,-inf]",
                     "[7,0,1,1.5,1e-05,null,\"NaN\",\"-Infinity\"]");
    assert_rewritten("{\"a\":{\"x\":1},\"b\":2,\"\\u0061\":3}", "{\"b\":2,\"a\":3}");
    assert_rewritten("\"a\\u0000b\\ud83dc\\ude00\"", "\"a\\u0000b\uFFFDc\uFFFD\"");
}

TEST(damage_is_refused)
{
    static const char *const damaged[] = {
        "",      " ",         "[1 2]", "[,]",       "[1,,2]", "{,}",   "{\"a\"}", "{\"a\":}",
        "{a:1}", "{\"a\":1]", "[1}",   "[\"a\":1]", "1e",     "-",     "+1",      "1 2",
        "truth", "\"a\nb\"",  "[1]]",  "]",         "[/]",    "[1/*]",
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        assert_rewritten(damaged[i], "");
    static const char whole[] = "{\"a\":[1.5e3,true],\"b\\u00e9\":[{\"c\":\"\\\\\"},-2]}";
    for (int length = 1; whole[length]; length++) {
        char *cut = string_printf("%.*s", length, whole);
        assert_rewritten(cut, "");
        free(cut);
    }
}

TEST(any_depth_is_read_and_written)
{
    const size_t depth = 200000;
    struct buffer text = {0};
    for (size_t i = 0; i < depth; i++)
        buffer_add_string(&text, "{\"sub\":[");
    for (size_t i = 0; i < depth; i++)
        buffer_add_string(&text, "],\"n\":1}");
    assert_rewritten(text.data, text.data);
    struct json_parser parser = {0};
    struct json frame;
    assert_true(json_parse(&parser, buffer_text(&text), &frame));
    int64_t sum = 0;
    for (; json_exists(frame); frame = json_element(json_member(frame, "sub"), 0))
        sum += json_int_or(json_member(frame, "n"), 0);
    assert_int_equal(sum, depth);
    json_parser_clear(&parser);
    buffer_clear(&text);
}

static struct json string_of(const char *text)
{
    return (struct json){{text}, (uint32_t)strlen(text), JSON_STRING};
}

TEST(numbers_are_exact)
{
    static const struct {
        const char *us;
        int64_t ns;
    } times[] = {
        {"12", 12000},
        {"-0.001", -1},
        {"0.0005", 1},
        {"1.9996", 2000},
        {"1e-9", 0},
        {"0e999999999", 0},
        {"1798209266112209.001", 1798209266112209001},
        {"17000000000001705016E-4", 1700000000000170502},
        {"0x10", 16000},
        {"1e16", 7},
        {"1e999", 7},
        {"1.2.3", 7},
        {".", 7},
        {"nan", 7},
        {"", 7},
    };
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        int64_t ns = 7;
        assert_int_equal(json_microseconds(string_of(times[i].us), &ns), times[i].ns != 7);
        assert_int_equal(ns, times[i].ns);
    }
    assert_int_equal(json_int_or(string_of("18446744073709551615"), 7), -1);
    assert_int_equal(json_int_or(string_of("-9223372036854775808"), 7), INT64_MIN);
    assert_int_equal(json_int_or(string_of("18446744073709551616"), 7), 7);
}

TEST(reals_are_read_and_written_as_by_the_c_library)
{
    struct rng rng = {3};
    for (int round = 0; round < 20000; round++) {
        char *text = string_printf("%" PRId64 ".%0*" PRId64,
                                   rng_below(&rng, INT64_C(2) << rng_below(&rng, 50)) - 1,
                                   (int)rng_below(&rng, 9), rng_below(&rng, 1000));
        double real;
        assert_true(json_to_real(string_of(text), &real) && real == strtod(text, NULL));
        struct buffer wanted = {0};
        buffer_add_real(&wanted, real);
        assert_rewritten(text, wanted.data);
        buffer_clear(&wanted);
        free(text);
    }
}

RUN_TESTS(cmocka_unit_test(random_and_mutated_documents_read_as_in_sqlite),
          cmocka_unit_test(mistakes_are_read_as_they_were_meant),
          cmocka_unit_test(damage_is_refused), cmocka_unit_test(any_depth_is_read_and_written),
          cmocka_unit_test(numbers_are_exact),
          cmocka_unit_test(reals_are_read_and_written_as_by_the_c_library))

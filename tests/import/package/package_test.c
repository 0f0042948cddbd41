#include "import/package/expression.h"
#include "tests/support/capture.h"

#define MAP_IMAGE 0x1F070008
#define POINT 0x2B010004

#define TAG(name, content) "<" #name ">" content "</" #name ">"
#define COLUMN(name, kind, source) \
    TAG(column, TAG(mnemonic, name) TAG(type, kind) TAG(expression, source))
#define DYLD(number) TAG(class, "31") TAG(subclass, "7") TAG(code, "2") TAG(function, number)

// clang-format off
#define MAP_SCHEMA                                                                              \
    TAG(ktrace-interval-schema, TAG(id, "map") TAG(title, "Mapping")                            \
        TAG(start-pattern, DYLD("1") TAG(arg1, "?id") TAG(arg2, "?path") TAG(thread, "?t"))     \
        TAG(end-pattern, DYLD("2") TAG(arg1, "?id") TAG(arg2, "?address"))                      \
        TAG(primary-column, TAG(mnemonic, "path") TAG(type, "file-path")                        \
            TAG(kdebug-string-from, "?path"))                                                   \
        COLUMN("load-address", "uint64", "?address") COLUMN("owner", "process", "?t")           \
        TAG(open-interval-template, TAG(mnemonic, "load-address") TAG(expression, "-1")))

#define POINT_SCHEMA(name, more)                                                                \
    TAG(ktrace-point-schema, TAG(id, name)                                                      \
        TAG(event-pattern, TAG(class, "0x2b") TAG(subclass, "?s&amp;1") TAG(arg1, "?queue")     \
            TAG(arg2, "?size"))                                                                 \
        COLUMN("queue", "string", "(switch ?queue (case 1 then \"it's\") (default \"other\"))") \
        COLUMN("size", "size-in-bytes", "?size") more)

#define INSTRUMENT(views)                                                                       \
    TAG(instrument, TAG(create-table, TAG(id, "t") TAG(schema-ref, "io")) views)
// clang-format on

/* Each under a new name, so that no result is cached. Valid until the next. */
static const char *package(const char *content)
{
    static int count;
    static struct label path;
    char *xml = string_printf("<package>\n%s</package>", content);
    path = label_printf("p%d.instrpkg", ++count);
    write_file(path.text, text_of(xml));
    free(xml);
    return path.text;
}

static void save_points(void)
{
    struct capture capture = {.tick = 100, .tid = 7};
    EMIT(&capture, POINT, 1, 10);
    EMIT(&capture, POINT, 2, 0);
    EMIT(&capture, POINT + 0x10000, 1, 999);
    EMIT(&capture, POINT, 1, 30);
    capture_save(&capture, "points");
}

TEST(each_interval_has_the_path_that_its_id_had_at_the_start)
{
    struct capture capture = {0};
    capture_add_thread(&capture, 7, 42, "one");
    capture_add_thread(&capture, 8, 43, "two");
    for (uint64_t tid = 7; tid <= 8; tid++) {
        capture_at(&capture, 10 * tid, tid, 0);
        capture_emit_string(&capture, 0x70AC1, tid == 7 ? "/lib/one" : "/lib/two");
        EMIT(&capture, MAP_IMAGE | FUNCTION_START, 1, 0x70AC1);
        capture_emit_string(&capture, 0x70AC1, "");
    }
    capture_at(&capture, 100, 7, 0);
    EMIT(&capture, MAP_IMAGE | FUNCTION_END, 1, 700);
    capture_at(&capture, 200, 8, 0);
    EMIT(&capture, MAP_IMAGE | FUNCTION_END, 1, 800);
    EMIT(&capture, MAP_IMAGE | FUNCTION_START, 2, 0x70AC1);
    capture_save(&capture, "launch");

    const char *path = package(MAP_SCHEMA);
    const char *rows = "SELECT start, coalesce(duration, '-'), coalesce(path, '-'), "
                       "\"load-address\", owner FROM map";
    assert_string_equal(SQL(rows, "--package", path, "launch"),
                        "1|29|/lib/one|700|42\n11|119|/lib/two|800|43\n131|-|-|-1|43");
    const char *lane = "SELECT name, is_open, json_extract(fields, '$.owner') FROM intervals "
                       "WHERE kind = 'map'";
    assert_string_equal(SQL(lane, "--package", path, "launch"),
                        "/lib/one|0|42\n/lib/two|0|43\n0x70ac1 (the string is missing)|1|43");
    assert_contains(RUN("info", "--package", path, "launch").out, "Mapping");
}

static void begin_table(struct buffer *xml, const char *schema, const char *const *columns)
{
    buffer_printf(xml, "<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name=\"%s\">",
                  schema);
    for (; *columns; columns += 2)
        buffer_printf(xml,
                      "<col><mnemonic>%s</mnemonic><engineering-type>%s</engineering-type></col>",
                      columns[0], columns[1]);
    buffer_add_string(xml, "</schema>");
}

/* A row for each line, whose cells lie between bars. */
static void add_table(struct buffer *xml, const char *schema, const char *const *columns,
                      const char *rows)
{
    begin_table(xml, schema, columns);
    while (*rows) {
        buffer_add_string(xml, "<row>");
        for (const char *const *column = columns; *column; column += 2) {
            const int length = (int)strcspn(rows, "|\n");
            buffer_printf(xml, "<%s fmt=\"%.*s\">%.*s</%s>", column[1], length, rows, length, rows,
                          column[1]);
            rows += length + 1;
        }
        buffer_add_string(xml, "</row>\n");
    }
    buffer_add_string(xml, "</node>");
}

static void save_export(struct buffer *tables, const char *path)
{
    char *xml = string_printf(
        "<?xml version=\"1.0\"?>\n<trace-query-result>%s</trace-query-result>", tables->data);
    write_file(path, text_of(xml));
    free(xml);
    buffer_clear(tables);
}

TEST(stored_tables_are_merged_in_time_order_without_repeats)
{
    static const char *const records[] = {"time",     "event-time",      "class", "kdebug-class",
                                          "subclass", "kdebug-subclass", "code",  "kdebug-code",
                                          "function", "kdebug-func",     "arg1",  "kdebug-arg",
                                          "arg2",     "kdebug-arg",      NULL};
    static const char *const strings[] = {
        "time", "event-time", "raw-string", "raw-string", "raw-string-id", "kdebug-string", NULL};
    struct buffer xml = {0};
    add_table(&xml, "kdebug", records, "30|31|7|2|END|1|0\n60|31|7|2|END|2|0\n");
    add_table(&xml, "kdebug", records, "10|31|7|2|START|1|5\n40|31|7|2|START|2|5\n");
    add_table(&xml, "kdebug", records, "10|31|7|2|1|1|5\n");
    add_table(&xml, "kdebug-strings", strings, "10|/lib/one|5\n11||5\n39|/lib/two|5\n40||5\n");
    save_export(&xml, "stored.xml");
    assert_string_equal(SQL("SELECT start, duration, path FROM map", "--package",
                            package(MAP_SCHEMA), "stored.xml"),
                        "10|20|/lib/one\n40|20|/lib/two");
}

TEST(signpost_schemas_take_their_messages_apart)
{
    static const char *const columns[] = {"time",       "event-time",    "event-type",
                                          "event-type", "identifier",    "os-signpost-identifier",
                                          "name",       "signpost-name", "subsystem",
                                          "subsystem",  "category",      "category",
                                          "message",    "string",        NULL};
    struct buffer xml = {0};
    add_table(&xml, "os-signpost", columns,
              "10|Begin|1|load|app|io|file 007 in a b\n20|End|1|load|app|io|size: 3 bytes\n"
              "30|Begin|2|load|app|io|something else\n40|End|2|load|app|io|size: 4 bytes\n"
              "50|Begin|3|load|app|net|file x in y\n60|End|3|load|app|net|size: 5 bytes\n"
              "70|Begin|4|load|app|io|file open in z\n80|Event|0|tick|app|io|1.5 2\n");
    save_export(&xml, "signposts.xml");
    // clang-format off
    const char *path = package(
        TAG(os-signpost-interval-schema, TAG(id, "loads") TAG(subsystem, "\"app\"")
            TAG(category, "\"io\"") TAG(name, "\"load\"")
            TAG(start-pattern, TAG(message, "\"file \"?name\" in \" ?folder"))
            TAG(end-pattern, TAG(message, "\"size: \" ?n \" bytes\""))
            COLUMN("name", "string", "?name") COLUMN("folder", "string", "?folder")
            COLUMN("half", "fixed-decimal", "(/ ?n 2)"))
        TAG(os-signpost-point-schema, TAG(id, "ticks") TAG(subsystem, "\"app\"") TAG(name, "?name")
            TAG(pattern, TAG(message, "?a ?b") TAG(raw-message, "?all"))
            COLUMN("whole", "os-log-metadata", "?all")
            COLUMN("text", "string", "(str-cat ?name \"=\" (* ?a ?b))")));
    // clang-format on
    assert_string_equal(SQL("SELECT start, name, folder, coalesce(half, '-') FROM loads",
                            "--package", path, "signposts.xml"),
                        "10|007|a b|1.5\n70|open|z|-");
    assert_string_equal(SQL("SELECT * FROM ticks", "--package", path, "signposts.xml"),
                        "80|1.5 2|tick=3");
}

TEST(signpost_schemas_see_kdebug_signposts_page_after_page)
{
    struct capture capture = {.tick = 1, .tid = 7};
    for (uint64_t i = 1; i <= 10000; i++)
        EMIT(&capture, 0x210A0004, i);
    capture_save(&capture, "many");
    // clang-format off
    const char *path = package(
        TAG(os-signpost-point-schema, TAG(id, "all") TAG(name, "\"Code 1\"")
            TAG(pattern, TAG(message, "\"(\" ?n \",\" ?")) COLUMN("n", "uint64", "?n")));
    // clang-format on
    assert_string_equal(SQL("SELECT count(*), sum(n) FROM \"all\"", "--package", path, "many"),
                        "10000|50005000");
}

TEST(graphs_become_lanes_and_lists_become_views)
{
    save_points();
    // clang-format off
    const char *path = package(POINT_SCHEMA("io", "") INSTRUMENT(
        TAG(graph,
            TAG(lane, TAG(title, "Size") TAG(table-ref, "t") TAG(plot, TAG(value-from, "size")
                TAG(slice, TAG(column, "queue") TAG(equals, TAG(string, "it's")))))
            TAG(lane, TAG(title, "Queues") TAG(table-ref, "t") TAG(plot-template,
                TAG(instance-by, "queue") TAG(label-format, "Queue %s %n") TAG(value-from, "queue")
                TAG(label-from, "size"))))
        TAG(list, TAG(title, "Big") TAG(table-ref, "t") TAG(column, "timestamp") TAG(column, "size")
            TAG(slice, TAG(column, "queue") TAG(equals, TAG(string, "it's")))
            TAG(slice, TAG(column, "size") TAG(equals, TAG(uint32, "30"))
                TAG(equals, TAG(uint32, "0"))))
        TAG(list, TAG(title, "Big") TAG(table-ref, "t") TAG(column, "size"))
        TAG(aggregation, TAG(title, "Sums") TAG(table-ref, "t")
            TAG(hierarchy, TAG(level, TAG(column, "queue"))) TAG(column, "<count/>")
            TAG(column, TAG(title, "Total") TAG(sum, "size")) TAG(column, TAG(max, "size")))));
    // clang-format on
    assert_string_equal(
        SQL("SELECT name, time_ns, value FROM counters", "--package", path, "points"),
        "io/Size|0|10\nio/Size|3|30");
    assert_string_equal(
        SQL("SELECT kind, name FROM intervals WHERE kind LIKE 'io%'", "--package", path, "points"),
        "io/it's|10\nio/other|0\nio/it's|30");
    assert_contains(RUN("info", "--package", path, "points").out, "Queue other %n");
    assert_string_equal(SQL("SELECT * FROM \"io/Big\"", "--package", path, "points"), "3|30");
    assert_string_equal(SQL("SELECT * FROM \"io/Big 2\"", "--package", path, "points"),
                        "10\n0\n30");
    assert_string_equal(SQL("SELECT queue, count, Total, \"max-size\" FROM \"io/Sums\"",
                            "--package", path, "points"),
                        "it's|2|40|30\nother|1|0|0");
    assert_string_equal(SQL("SELECT name FROM warnings", "--package", path, "points"), "");
}

TEST(text_in_a_column_of_numbers_is_kept_and_told)
{
    save_points();
    const char *path = package(POINT_SCHEMA("io", COLUMN("n", "uint64", "\"private\"")));
    assert_string_equal(SQL("SELECT DISTINCT n FROM io", "--package", path, "points"), "private");
    assert_contains(SQL("SELECT detail FROM warnings", "--package", path, "points"),
                    "the column n is for numbers but holds text");
}

static void check_expression(const char *source, const char *expected)
{
    struct interner variables = {0};
    struct expression expression;
    struct error error = {0};
    struct buffer result = {0};
    interner_add(&variables, TEXT("the-size"), NULL);
    struct evaluation evaluation = {.bindings = (struct operand[]){integer_operand(7)}};
    if (expression_parse(&expression, source, &variables, &error)) {
        const struct operand value = expression_evaluate(&expression, &evaluation);
        operand_render(&value, &result);
        buffer_add_string(&result,
                          evaluation.problem ? evaluation.problem : expression.doubt.message);
    }
    assert_string_equal(error_is_set(&error) ? error.message : buffer_string(&result), expected);
    buffer_clear(&result);
    evaluation_clear(&evaluation);
    expression_clear(&expression);
    interner_clear(&variables);
}

TEST(expressions_follow_clips)
{
    static const char *const cases[][2] = {
        {"(if (> ?the-size 5)then \"a (b)\" else 2)", "a (b)"},
        {"(if (> 1 2) then 1)", ""},
        {"(if 0 then Red else Blue) ; only FALSE is false", "Red"},
        {"(switch \"b\" (case \"a\" then 1) (case \"b\" then 2) (default 3))", "2"},
        {"(switch 9 (case 1 then 1))", ""},
        {"(str-cat (eq 1 1.0) (= 1 1.0) (neq 1 2 3) (not (not ?the-size)))", "FALSETRUETRUETRUE"},
        {"(str-cat (< 1 2 2) (<= 1 2 2) (>= 1 2) (<> 1 2))", "FALSETRUEFALSETRUE"},
        {"(str-cat (and 1 FALSE) (or FALSE 1) \"\\\"\")", "FALSETRUE\""},
        {"(/ ?the-size 2)", "3.5"},
        {"(- (* 0x10 2.5) (+ 1 2 3) (div 7 2) (mod 7 4))", "28"},
        {"(div -9223372036854775808 -1)", "-9223372036854775808"},
        {"(/ 1 0)", "it divides by zero"},
        {"(+ 1 \"x\")", "it calculates with something that is not a number"},
        {"(str-cat (sqrt 4))", "the function `sqrt` is not supported"},
        {"?size", "no pattern binds ?size"},
        {"(if 1 2)", "expected `then`, not `2`"},
        {"(+ 1 2", "expected `)`, but the expression ends"},
        {"(not 1 2)", "`not` cannot take 2 arguments"},
        {"1 2", "expected the end, not `2`"},
        {"\"abc", "a string has no closing quote"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_expression(cases[i][0], cases[i][1]);
    struct buffer deep = {0};
    for (int i = 0; i < 10000; i++)
        buffer_add_string(&deep, "(not ");
    check_expression(deep.data, "brackets nest deeper than the limit of 100");
    buffer_clear(&deep);
}

TEST(mistakes_are_told_with_their_line)
{
    // clang-format off
    static const char *const cases[][2] = {
        {"\n<id></title>", "line 3: mismatched tag"},
        {POINT_SCHEMA("io", "\n\n" COLUMN("x", "string", "(if")), "line 4: in the column x:"},
        {POINT_SCHEMA("io", "\n" COLUMN("SIZE", "string", "1")), "line 3: there is already a column"},
        {TAG(ktrace-point-schema, TAG(id, "io")), "line 2: the schema io has no <event-pattern>"},
        {TAG(ktrace-point-schema, TAG(id, "io") TAG(event-pattern, TAG(class, "256"))), "0 to 255"},
        {TAG(ktrace-point-schema, TAG(id, "io") TAG(event-pattern, TAG(arg1, "x"))), "whole number"},
        {TAG(os-signpost-point-schema, TAG(id, "io") TAG(name, "load")), "in double quotes"},
        {POINT_SCHEMA("", ""), "has no <id>"},
        {POINT_SCHEMA("Intervals", ""), "line 2: there is already a table named Intervals"},
        {POINT_SCHEMA("dyld_images", ""), "already a table"},
        {POINT_SCHEMA("io", "") POINT_SCHEMA("io", ""), "already a table"},
        {POINT_SCHEMA("LS_new", ""), "ls_ are reserved"},
        {POINT_SCHEMA("sqlite_new", ""), "sqlite_ are reserved"},
        {POINT_SCHEMA("json_each", ""), "json_ are reserved"},
    };
    // clang-format on
    save_points();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = package(cases[i][0]);
        const struct outcome outcome = RUN("info", "--package", path, "points");
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, path);
        assert_contains(outcome.err, cases[i][1]);
    }
}

TEST(what_is_unsupported_is_named_and_the_rest_loads)
{
    save_points();
    // clang-format off
    const struct outcome outcome = RUN("sql", "SELECT count(*) + 70 FROM io", "--package", package(
        "<modeler/>\n" POINT_SCHEMA("io", "\n" COLUMN("ratio", "percent", "(/ 1 ?size)"))
        INSTRUMENT("\n" TAG(list, TAG(table-ref, "t") TAG(column, "size") TAG(column, "sise"))
                   "\n" TAG(list, TAG(table-ref, "none")))), "points");
    // clang-format on
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "73");
    assert_contains(outcome.err, "line 2: <modeler> is not supported");
    assert_contains(outcome.err, "line 4: the column ratio is null where it divides by zero");
    assert_contains(outcome.err, "line 5: the schema io has no column `sise`");
    assert_contains(outcome.err, "line 6: this <list> was left out");
    assert_contains(RUN("info", "--package", package(MAP_SCHEMA), "points").out,
                    "no kdebug event of the trace matches map");
}

TEST(names_are_only_ever_names)
{
    save_points();
    const char *path =
        package(POINT_SCHEMA("a\" (b); DROP TABLE runs; --", COLUMN("c\"'?", "", "5")));
    assert_string_equal(SQL("SELECT sum(\"c\"\"'?\") FROM \"a\"\" (b); DROP TABLE runs; --\", runs",
                            "--package", path, "points"),
                        "15");
}

RUN_TESTS(cmocka_unit_test(each_interval_has_the_path_that_its_id_had_at_the_start),
          cmocka_unit_test(stored_tables_are_merged_in_time_order_without_repeats),
          cmocka_unit_test(signpost_schemas_take_their_messages_apart),
          cmocka_unit_test(signpost_schemas_see_kdebug_signposts_page_after_page),
          cmocka_unit_test(graphs_become_lanes_and_lists_become_views),
          cmocka_unit_test(text_in_a_column_of_numbers_is_kept_and_told),
          cmocka_unit_test(expressions_follow_clips),
          cmocka_unit_test(mistakes_are_told_with_their_line),
          cmocka_unit_test(what_is_unsupported_is_named_and_the_rest_loads),
          cmocka_unit_test(names_are_only_ever_names))

/* What the rows of one export become. */
#include "tests/support/exports.h"

#include <inttypes.h>

#define WARNINGS "SELECT name, count FROM warnings ORDER BY name"
#define FRAMES(columns) \
    "SELECT " columns " FROM samples JOIN stack_frames USING (stack_id) ORDER BY time_ns, depth"

/* The rows of a query on a file with this content. */
static const char *rows_of(const char *query, const char *xml)
{
    write_file("export.xml", text_of(xml));
    return SQL(query, "--no-cache", "export.xml");
}

// clang-format off
TEST(reads_stacks_of_addresses)
{
    assert_string_equal(rows_of(FRAMES("time_ns, symbol, address"), EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, "<backtrace fmt=\"f(a ← b) ← (3 other frames)\">"
            REF("process", 3) DEFINE("text-addresses", 6, "10")
            REF("process", 3) DEFINE("text-addresses", 7, "20\n 30 0") "</backtrace>")
        SAMPLE(2, SAME_THREAD, "<backtrace fmt=\"0x28 ← (2 other frames)\">"
            DEFINE("text-addresses", 8, "40") REF("text-addresses", 7) "</backtrace>")))),
        "1|f(a ← b)|10\n1||20\n1||30\n2||40\n2||20\n2||30");
}

TEST(frames_at_one_address_are_inlined_in_the_last)
{
    assert_string_equal(rows_of(FRAMES("symbol, is_inlined"), EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, "<backtrace>"
            "<frame id=\"6\" name=\"inner\" addr=\"0x11\"/>"
            "<frame id=\"7\" inlined=\"true\" name=\"host\" addr=\"0x11\"/>"
            REF("frame", 6) REF("frame", 7)
            "<frame id=\"8\" name=\"main\" addr=\"0x21\"/>" REF("frame", 8) "</backtrace>")))),
        "inner|1\nhost|0\ninner|1\nhost|0\nmain|0\nmain|0");
}

TEST(reads_stacks_of_frames_in_any_wrapper)
{
    assert_string_equal(rows_of(FRAMES("time_ns, symbol, image, image_offset, file, line"),
        EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, "<backtrace id=\"6\">"
            "<frame id=\"7\" name=\"f&lt;int&gt;\" addr=\"0x1011\">"
            "<binary id=\"8\" name=\"demo\" arch=\"arm64\" load-addr=\"0x1000\" path=\"/tmp/demo\""
            " UUID=\"00112233-4455-6677-8899-AABBCCDDEEFF\"/>"
            "<source line=\"7\"><path id=\"9\">/tmp/demo.c</path></source></frame>"
            "<frame id=\"10\" name=\"0x1020\" addr=\"0x1024\">" REF("binary", 8) "</frame>"
            "</backtrace>")
        SAMPLE(2, SAME_THREAD, "<tagged-backtrace>" REF("backtrace", 6) VALUE("uint64", "0")
            "</tagged-backtrace>")
        SAMPLE(3, SAME_THREAD, "<tagged-backtrace>" REF("frame", 10) "<frame  ref='10' ></frame>"
            "</tagged-backtrace>")))),
        "1|f<int>|demo|16|/tmp/demo.c|7\n1||demo|35||\n"
        "2|f<int>|demo|16|/tmp/demo.c|7\n2||demo|35||\n3||demo|35||\n3||demo|35||");
    assert_string_equal(SQL("SELECT DISTINCT image_uuid FROM stack_frames", "export.xml"),
                        "00112233-4455-6677-8899-AABBCCDDEEFF");
}

TEST(reads_raw_stacks)
{
    assert_string_equal(rows_of(FRAMES("time_ns, weight, address"), EXPORT(NODE(
        SCHEMA("time-sample", COLUMN("time", "sample-time") COLUMN("cp-user-callstack", "kperf-bt"))
        ROW(VALUE("sample-time", "1") "<kperf-bt fmt=\"PC:0xa\">"
            DEFINE("text-addresses", 1, "20 30 0") VALUE("text-address", "10")
            VALUE("register-content", "99") "</kperf-bt>")
        ROW(VALUE("sample-time", "2") "<kperf-bt>" REF("text-addresses", 1)
            VALUE("text-address", "20") "</kperf-bt>")))),
        "1|1|10\n1|1|20\n1|1|30\n2|1|20\n2|1|30");
}

TEST(takes_the_unit_of_weight_from_the_cell)
{
#define WEIGHED(schema, column_type, tag) EXPORT(NODE(PROFILE_SCHEMA(schema, column_type) \
        ROW(VALUE("sample-time", "1") MAIN_THREAD VALUE(tag, "77") STACK_OF("f"))))
    const char *query = "SELECT weight, weight_unit FROM samples, runs";
    assert_string_equal(rows_of(query, WEIGHED("time-profile", "weight", "weight")), "77|ns");
    assert_string_equal(rows_of(query, WEIGHED("cpu-profile", "cycle-weight", "cycle-weight")),
                        "77|cycles");
    assert_string_equal(rows_of(query, WEIGHED("counters-profile", "any", "pmc-event")), "77|events");
}

TEST(names_threads_in_every_style)
{
#define NAMED(fmt) EXPORT(NODE(TIME_PROFILE SAMPLE(1, THREAD_CALLED(fmt), NONE)))
    const char *query = "SELECT * FROM threads";
    assert_string_equal(rows_of(query, NAMED("io (2)  0x1001 (demo, pid: 501)")),
                        "501|4097|io (2)|demo");
    assert_string_equal(rows_of(query, NAMED("at 0x1001 0x1001 (demo, pid: 501)")),
                        "501|4097|at 0x1001|demo");
    assert_string_equal(rows_of(query, NAMED("io (0x1001) (demo, pid: 501)")), "501|4097|io|demo");
}

TEST(finds_columns_by_mnemonic_and_ids_at_any_depth)
{
    assert_string_equal(rows_of("SELECT start_ns, duration_ns, name, detail, tid, waker_tid, fields"
                                " FROM intervals ORDER BY 1", EXPORT(
        NODE(SCHEMA("thread-state", COLUMN("note", "narrative") COLUMN("duration", "duration")
                    COLUMN("start", "start-time") COLUMN("thread", "thread")
                    COLUMN("state", "thread-state") COLUMN("cputime", "duration-on-core"))
            ROW("<narrative>" VALUE("narrative-text", "made runnable by ") MAIN_THREAD
                VALUE("narrative-text", " after ") DEFINE("duration", 6, "5") "</narrative>"
                REF("duration", 6) DEFINE("start-time", 7, "90") SAME_THREAD
                VALUE("thread-state", "Runnable") NONE))
        NODE(ROW(NONE DEFINE("duration", 7, "8") VALUE("start-time", "10") SAME_THREAD
                 VALUE("thread-state", "Napping") REF("duration", 7))))),
        "10|8|Napping||4097||{\"cputime\":8}\n"
        "90|5|Runnable|made runnable by Main Thread  0x1001 (demo, pid: 501) after 5 ns|4097|4097|");
}

TEST(keeps_every_column_of_an_unknown_schema)
{
    assert_string_equal(rows_of("SELECT kind, start_ns, duration_ns, name, fields FROM intervals",
        EXPORT(NODE(SCHEMA("novel", COLUMN("at", "event-time") COLUMN("level", "novel-level")
                           COLUMN("mood", "novel-mood") COLUMN("part", "novel-pair")
                           COLUMN("code", "string") COLUMN("big", "uint64"))
        ROW(VALUE("event-time", "1") VALUE("novel-level", "-2.5") VALUE("novel-mood", "calm")
            "<novel-pair fmt=\"a pair\">" VALUE("uint32", "1") "</novel-pair>"
            VALUE("string", "007") DEFINE("uint64", 1, "18446744073709551615"))
        ROW(VALUE("event-time", "2") VALUE("novel-level", "3") VALUE("novel-mood", "42") NONE NONE
            REF("uint64", 1))))),
        "novel|1||calm|{\"level\":-2.5,\"part\":\"a pair\",\"code\":\"007\",\"big\":-1}\n"
        "novel|2||42|{\"level\":3,\"big\":-1}");
}

TEST(drops_and_counts_only_the_rows_that_are_bad)
{
    assert_string_equal(rows_of("SELECT time_ns FROM samples", EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, STACK_OF("f"))
        SAMPLE(2, SAME_THREAD, "<backtrace id=\"6\">" REF("frame", 99)
            "<frame id=\"7\" name=\"g\"/></backtrace>")
        SAMPLE(3, SAME_THREAD, REF("backtrace", 6))
        SAMPLE(4, SAME_THREAD, "<backtrace>" REF("frame", 7) "</backtrace>")
        SAMPLE(5, SAME_THREAD, STACK_OF("f") NONE)
        SAMPLE(6, SAME_THREAD, "")
        SAMPLE(soon, SAME_THREAD, STACK_OF("f"))
        "<row>" VALUE("sample-time", "8") "<thread><tid>1"
        SAMPLE(9, SAME_THREAD, STACK_OF("f"))
        VALUE("sample-time", "10") SAME_THREAD "</row>"
        SAMPLE(11, SAME_THREAD, STACK_OF("f"))))), "1\n4\n9\n11");
    assert_string_equal(SQL(WARNINGS, "export.xml"),
                        "row-malformed|3\nunknown-reference|2\nwrong-cell-count|2");
    assert_contains(RUN("info", "export.xml").err,
                    "row 2 of time-profile in export.xml: it refers to id 99");
}

TEST(takes_huge_ids_in_its_stride)
{
    assert_string_equal(rows_of(FRAMES("time_ns, symbol"), EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD,
               "<backtrace id=\"18446744073709551615\"><frame id=\"4000000000\" name=\"f\"/></backtrace>")
        SAMPLE(2, SAME_THREAD, REF("backtrace", 18446744073709551615))
        SAMPLE(3, SAME_THREAD, "<backtrace>" REF("frame", 4000000000) "</backtrace>")
        SAMPLE(4, SAME_THREAD, REF("backtrace", 18446744073709551614))
        SAMPLE(5, SAME_THREAD, REF("backtrace", 99999999999999999999999))))), "1|f\n2|f\n3|f");
}

TEST(warns_when_no_sample_has_a_stack)
{
    const char *query = "SELECT name, count, severity FROM warnings";
    assert_string_equal(rows_of(query, EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, NONE) SAMPLE(2, SAME_THREAD, "<backtrace/>")))),
        "samples-without-stacks|2|warning");
    assert_string_equal(rows_of(query, EXPORT(NODE(TIME_PROFILE
        SAMPLE(1, MAIN_THREAD, NONE) SAMPLE(2, SAME_THREAD, STACK_OF("f"))))),
        "sample-without-stack|1|note");
}

#define BLOCK(time, category, size, live) \
    "<row address=\"0x10\" category=\"" category "\" live=\"" #live "\" size=\"" #size "\"" \
    " responsible-caller=\"make\" responsible-library=\"demo\" timestamp=\"" time "\""
#define ALLOCATIONS_LIST DETAIL( \
    BLOCK("01:02.003.004", "Malloc 48 Bytes", 48, true) "><backtrace>" \
        "<frame id=\"0\" name=\"malloc\"/>" REF("frame", 0) "</backtrace></row>" \
    BLOCK("00:01.000.000", "Malloc 48 Bytes", 48, false) "/>" \
    BLOCK("00:00.000.000", "VM: Stack", 4096, true) "/>" \
    BLOCK("00:02.000.000", "VM: MALLOC_TINY", 8192, true) "/>")
#define STATISTIC(category, bytes) \
    "<row count-total=\"3\" category=\"" category "\" persistent-bytes=\"" #bytes "\"" \
    " count-persistent=\"2\" total-bytes=\"160\"/>"

TEST(reads_the_allocations_list_and_says_what_it_lacks)
{
    assert_string_equal(rows_of("SELECT start_ns, end_ns, size, kind, symbol FROM allocations"
                                " JOIN stack_frames USING (stack_id) ORDER BY 1", EXPORT(ALLOCATIONS_LIST)),
        "0||4096|vm|make\n1000000000||48|heap|make\n2000000000||8192|other-vm|make\n"
        "62003004000||48|heap|malloc\n62003004000||48|heap|malloc");
    assert_string_equal(SQL("SELECT name, time_ns, value FROM counters", "export.xml"),
                        "Surviving bytes|0|4096\nSurviving bytes|62003004000|4144");
    assert_string_equal(SQL("SELECT * FROM allocation_stats WHERE kind = 'total' ORDER BY 1",
                            "export.xml"),
        "All Anonymous VM|total|4096|1|4096|1\nAll Heap & Anonymous VM|total|4144|2|4192|3\n"
        "All Heap Allocations|total|48|1|96|2");
    assert_contains(SQL("SELECT value FROM properties WHERE name = 'Allocations'", "export.xml"),
                    "no free times");
    assert_string_equal(SQL(WARNINGS, "export.xml"), "allocations-without-frees|1");
}

TEST(prefers_the_stated_statistics)
{
    assert_string_equal(rows_of("SELECT category, kind, persistent_bytes FROM allocation_stats",
        EXPORT(ALLOCATIONS_LIST DETAIL(STATISTIC("All Heap &amp; Anonymous VM", 96)
            STATISTIC("All Heap Allocations", 96) STATISTIC("VM: Stack", -16)))),
        "All Heap & Anonymous VM|total|96\nAll Heap Allocations|total|96\nVM: Stack|vm|-16\n"
        "All Anonymous VM|total|0");
}

TEST(reads_leaks_and_regions)
{
    assert_string_equal(rows_of("SELECT kind, name, detail, fields FROM intervals", EXPORT(
        DETAIL("<row leaked-object=\"NSData\" size=\"448\" address=\"0x70\"/>")
        DETAIL("<row path=\"demo\" address-range=\"0x1 - 0x2\" type=\"__TEXT\""
               " resident-size=\"512\" resident-%=\"100.00\"/>"))),
        "leaks|NSData|0x70|{\"leaked-object\":\"NSData\",\"size\":448,\"address\":\"0x70\"}\n"
        "vm-regions|__TEXT|demo|{\"path\":\"demo\",\"address-range\":\"0x1 - 0x2\","
        "\"type\":\"__TEXT\",\"resident-size\":512,\"resident-%\":\"100.00\"}");
    assert_contains(SQL("SELECT * FROM properties", "export.xml"), "Leaks|1 leak, 448");
}
// clang-format on

TEST(survives_nesting_without_end)
{
    struct buffer xml = {0};
    buffer_add_string(&xml, "<trace-query-result><node>" TIME_PROFILE "<row>");
    for (int i = 0; i < 200000; i++)
        buffer_add_string(&xml, "<narrative>");
    buffer_add_string(&xml, SAMPLE(1, MAIN_THREAD, STACK_OF("f")) "</node></trace-query-result>");
    assert_string_equal(rows_of("SELECT name, count, time_ns FROM warnings, samples", xml.data),
                        "row-malformed|1|1");
    buffer_clear(&xml);
}

/* Stacks that share beginnings, within and across threads, must come back frame for frame. */
TEST(keeps_random_stacks_apart)
{
    struct rng rng = {7};
    struct buffer xml = {0}, expected = {0};
    buffer_add_string(&xml, "<trace-query-result><node>" TIME_PROFILE);
    for (int row = 0; row < 2000; row++) {
        buffer_printf(&xml,
                      "<row><sample-time>%d</sample-time><thread><tid>%" PRId64
                      "</tid></thread><weight>1</weight><backtrace>",
                      row, rng_below(&rng, 3));
        for (int64_t depth = 1 + rng_below(&rng, 8); depth > 0; depth--) {
            const int64_t name = rng_below(&rng, 3);
            buffer_printf(&xml, "<frame name=\"f%" PRId64 "\"/>", name);
            buffer_printf(&expected, "%s%d|f%" PRId64, expected.length ? "\n" : "", row, name);
        }
        buffer_add_string(&xml, "</backtrace></row>");
    }
    buffer_add_string(&xml, "</node></trace-query-result>");
    assert_string_equal(rows_of(FRAMES("time_ns, symbol"), xml.data), expected.data);
    const char *twins = "SELECT count(*) FROM ls_node GROUP BY caller, frame HAVING count(*) > 1";
    assert_string_equal(SQL(twins, "export.xml"), "");
    buffer_clear(&xml);
    buffer_clear(&expected);
}

TEST(a_code_reads_as_its_words_and_an_unknown_number_is_told_of)
{
    const char *xml = EXPORT(NODE(
        SCHEMA("net", COLUMN("time", "start-time") COLUMN("name", "string")
                          COLUMN("local", "sockaddr") COLUMN("odd", "novelty"))
            ROW(VALUE("start-time", "1")
                    VALUE("string", "a") "<sockaddr fmt=\"*:5353\">3910402576 "
                                         "0</sockaddr><novelty fmt=\"7 furlongs\">7</novelty>")));
    assert_string_equal(rows_of("SELECT fields FROM intervals", xml),
                        "{\"local\":\"*:5353\",\"odd\":7}");
    assert_contains(rows_of("SELECT detail FROM warnings", xml),
                    "<novelty> that Instruments shows as \"7 furlongs\"");
}

RUN_TESTS(cmocka_unit_test(frames_at_one_address_are_inlined_in_the_last),
          cmocka_unit_test(reads_stacks_of_addresses),
          cmocka_unit_test(reads_stacks_of_frames_in_any_wrapper),
          cmocka_unit_test(reads_raw_stacks),
          cmocka_unit_test(takes_the_unit_of_weight_from_the_cell),
          cmocka_unit_test(names_threads_in_every_style),
          cmocka_unit_test(finds_columns_by_mnemonic_and_ids_at_any_depth),
          cmocka_unit_test(keeps_every_column_of_an_unknown_schema),
          cmocka_unit_test(drops_and_counts_only_the_rows_that_are_bad),
          cmocka_unit_test(takes_huge_ids_in_its_stride),
          cmocka_unit_test(warns_when_no_sample_has_a_stack),
          cmocka_unit_test(reads_the_allocations_list_and_says_what_it_lacks),
          cmocka_unit_test(prefers_the_stated_statistics),
          cmocka_unit_test(reads_leaks_and_regions), cmocka_unit_test(survives_nesting_without_end),
          cmocka_unit_test(keeps_random_stacks_apart),
          cmocka_unit_test(a_code_reads_as_its_words_and_an_unknown_number_is_told_of))

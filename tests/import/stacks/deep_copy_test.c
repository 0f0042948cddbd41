#include "import/stacks/quantity.h"
#include "tests/support/text_trees.h"

#define HEADER "Weight\tSelf Weight\t\tSymbol Name\n"

static const char separated[] = HEADER "3.00 s  100.0%\t0 s\t \tMy App (501)\n"
                                       "2.00 s   66.6%\t0 s\t \t Main Thread  0x1001\n"
                                       "2.00 s   66.6%\t1.25 s\t \t  main\n"
                                       "750.00 ms   25.0%\t750.00 ms\t \t   0x1f40\n"
                                       "1.00 s   33.3%\t0 s\t \t <Unnamed Thread> 0x1002\n"
                                       "1.00 s   33.3%\t0 s\t \t  Blocked\n"
                                       "1.00 s   33.3%\t1.00 s\t \t   wait (2)\n";

TEST(processes_threads_and_states_are_not_functions)
{
    assert_string_equal(stacks_of(separated),
                        "main|1250000000\nmain>1f40|750000000\nwait (2)|1000000000");
    assert_string_equal(query_text("SELECT DISTINCT process, pid, tid, name, state FROM samples"
                                   " JOIN threads USING (pid, tid) ORDER BY tid",
                                   separated),
                        "My App|501|4097|Main Thread|\nMy App|501|4098||Blocked");
    assert_string_equal(warnings_of(separated), "");
    assert_string_equal(query_text("SELECT pid, tid, name, process FROM threads",
                                   HEADER "1 s 100%\t1 s\t \tio (0x10) (demo, pid: 7)\n"),
                        "7|16|io|demo");
}

TEST(every_layout_gives_the_same_tree)
{
    const char *const texts[] = {
        "Running Time\tSelf\t\tSymbol Name\n9.0ms 100.0%\t2,0\t \ta\n7.0ms 77.7%\t7,0\t \t b<c, d>",
        "Running Time\tSelf (ms)\t\tSymbol Name\n9.0ms 100.0%\t2\t \ta\n7.0ms 77.7%\t7\t \t b<c, "
        "d>",
        "Running Time,Self,,Symbol Name\n9.0ms 100.0%,2, ,a\n7.0ms 77.7%,7, , b<c, d>",
        "Running Time,Self,,Symbol Name\n\"9,0ms\",2, ,a\n\"7,0ms\",7, ,\" b<c, d>\"",
        "Weight\tSelf Weight\tSymbol Names\n9.00 ms\t2.00 ms\t   a\n7.00 ms\t7.00 ms\t    b<c, d>",
        "Weight\t\tSymbol Name\tLibrary\n9.00 ms\t \ta\tdemo\n7.00 ms\t \t b<c, d>\tdemo",
        "9.00 ms  100.0%\t2.00 ms\t \ta\n7.00 ms  77.7%\t7.00 ms\t \t b<c, d>",
        "$ pbpaste\r\n```\r\n" HEADER "9 ms\t2 ms\t \ta\r\n\r\n7 ms\t7 ms\t \t b<c, d>\t\r\n```",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_string_equal(stacks_of(texts[i]), "a|2000000\na>b<c, d>|7000000");
        assert_string_equal(warnings_of(texts[i]), "");
    }
}

TEST(cycles_and_bytes_keep_their_units)
{
    const char *cycles = HEADER "1.50 Mc 100.0%\t-\t \ta\n1.50 Mc 100.0%\t1.50 Mc\t \t b\n";
    const char *bytes = "Bytes Used\tCount\t\tSymbol Name\n  2.00 KB  100.0%\t9\t \ta\n"
                        "  48 Bytes  2.3%\t3\t \t b\n";
    assert_string_equal(stacks_of(cycles), "a>b|1500000");
    assert_string_equal(stacks_of(bytes), "a|2000\na>b|48");
    assert_string_equal(query_text("SELECT weight_unit FROM runs", cycles), "cycles");
    assert_string_equal(query_text("SELECT weight_unit FROM runs", bytes), "bytes");
}

TEST(numbers_are_read_in_any_locale)
{
    static const struct {
        const char *cell;
        int64_t amount; /* or -1 if it is refused */
    } cases[] = {
        {"1,50 min  100,0 %", 90 * NS_PER_S},
        {"1,234.5 µs", 1234500},
        {"1.234,5 µs", 1234500},
        {"1\u202F234,5\u00A0µs \u20075,0\u00A0%", 1234500},
        {"1’234.5 µs", 1234500},
        {"12,34,567 cycles", 1234567},
        {"1.010 Bytes", 1010},
        {"1,234", 1234},
        {"1.234 s", 1234 * NS_PER_MS},
        {"1,234 ms  50.0%", 1234 * NS_PER_MS},
        {"1,234 ms  %50,0", 1234 * NS_PER_US},
        {"٢٫٥٠ s ١٠٠٪", 2500 * NS_PER_MS},
        {"2,00 Ko", 2048},
        {"1.2 G", 1200000000},
        {"-", 0},
        {"", -1},
        {"1.2.3 s", -1},
        {"-4 s", -1},
        {"3 furlongs", -1},
        {"99999999999 h", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct quantity quantity;
        const bool is_read =
            parse_quantity(text_of(cases[i].cell), (struct measure){UNIT_COUNT, 1}, &quantity);
        assert_int_equal(is_read ? quantity.amount : -1, cases[i].amount);
    }
}

TEST(an_inverted_tree_is_turned_back)
{
    const char *text = HEADER "9.00 ms\t9.00 ms\t \tread\n"
                              "6.00 ms\t0 s\t \t parse\n"
                              "6.00 ms\t0 s\t \t  main\n"
                              "3.00 ms\t0 s\t \t main\n"
                              "1.00 ms\t1.00 ms\t \tmain\n";
    assert_string_equal(stacks_of(text),
                        "main|1000000\nmain>parse>read|6000000\nmain>read|3000000");
    assert_contains(warnings_of(text), "tree-inverted");
}

TEST(damage_is_counted_or_explained)
{
    const char *text = HEADER "9.00 ms\t2.00 ms\t \ta\nlots\t7.00 ms\t \t b\n1 Kc\t1 Kc\t \tc\n";
    assert_string_equal(stacks_of(text), "a|2000000");
    assert_contains(warnings_of(text), "line-unreadable|2|");
    assert_contains(warnings_of(text), "rows are missing below line 2");
    assert_contains(warnings_of("Bytes Used\tCount\t\tSymbol Name\n1 KB\t1\t \ta\n1 KB\t7\t \t\n"),
                    "line 3 is not");
    assert_contains(refusal_of(HEADER), "Edit > Deep Copy");
    assert_contains(refusal_of("Weight  Self Weight    Symbol Name\n1 s  100.0%  1 s    a\n"),
                    "line 1: the tabs");
    assert_contains(refusal_of("Ticker,Symbol Name\nA,Acme\n"), "not a known format");
}

TEST(a_copy_may_be_cut_anywhere)
{
    assert_survives_cuts(separated);
}

RUN_TESTS(cmocka_unit_test(processes_threads_and_states_are_not_functions),
          cmocka_unit_test(every_layout_gives_the_same_tree),
          cmocka_unit_test(cycles_and_bytes_keep_their_units),
          cmocka_unit_test(numbers_are_read_in_any_locale),
          cmocka_unit_test(an_inverted_tree_is_turned_back),
          cmocka_unit_test(damage_is_counted_or_explained),
          cmocka_unit_test(a_copy_may_be_cut_anywhere))

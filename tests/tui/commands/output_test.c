/* What an output may replace, and what is left when it fails. */
#include "import/import.h"
#include "tests/support/simulated_mac.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define INPUT "in.folded"
#define OUT "out/file"

#define RECORDING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[{\"ph\":\"i\",\"ts\":1}]}\n"

enum way {
    BY_IMPORT,
    BY_DEMO,
    BY_CHROME_EXPORT,
    BY_FOLDED_EXPORT,
    BY_RECORD,
    WAY_LIMIT,
};

/* `option` may be NULL. */
static struct outcome write_by(enum way way, const char *option)
{
    write_file(INPUT, TEXT("main;work 1\n"));
    if (way == BY_IMPORT)
        return RUN("import", INPUT, "-o", OUT, option);
    if (way == BY_DEMO)
        return RUN("demo", "-o", OUT, option);
    if (way == BY_FOLDED_EXPORT)
        return RUN("export", "--to=folded", INPUT, "-o", OUT, option);
    if (way == BY_CHROME_EXPORT) {
        write_file("in.json", TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1,\"pid\":1}]"));
        return RUN("export", "--to=chrome", "in.json", "-o", OUT, option);
    }
    struct simulation mac;
    mac_init(&mac);
    const struct outcome outcome = RECORD(&mac, "--duration=1ms", "-o", OUT, option);
    simulation_clear(&mac);
    return outcome;
}

static void begin_with(struct text content)
{
    remove_tree("out");
    write_file(OUT, content);
}

static bool holds(const char *expected)
{
    struct buffer content = {0};
    read_file(OUT, &content);
    const bool is_same = text_is(buffer_text(&content), expected);
    buffer_clear(&content);
    assert_int_equal(count_files("out"), 1);
    return is_same;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static bool keeps_attributes(void)
{
#ifdef __APPLE__
    return setxattr(".", "user.test", "1", 1, 0, 0) == 0;
#else
    return setxattr(".", "user.test", "1", 1, 0) == 0;
#endif
}

TEST(another_kind_of_file_is_replaced_only_by_force)
{
    static const char *const others[] = {
        "<trace-query-result/>\n",
        RECORDING,
        "SQLite format 3",
        "Chapter 1\nAn essay with no final newline.",
        "Alice 30\nBob 41\n",
        "main;recorded 1\n",
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"args\":{\"lanescope\":{}}}\n]}\n",
    };
    for (enum way way = 0; way < WAY_LIMIT; way++) {
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            begin_with(text_of(others[i]));
            const struct outcome outcome = write_by(way, NULL);
            assert_int_equal(outcome.status, 1);
            assert_contains(outcome.err, "--force");
            assert_true(holds(others[i]));
        }
        assert_int_equal(write_by(way, "--force").status, 0);
        assert_false(holds(others[COUNT_OF(others) - 1]));
    }
}

TEST(an_output_replaces_an_empty_file_or_its_own_kind_and_keeps_the_mode)
{
    for (enum way first = 0; first < WAY_LIMIT; first++) {
        for (enum way second = 0; second < WAY_LIMIT; second++) {
            const bool is_same_kind = first == second
                                          ? first != BY_FOLDED_EXPORT || keeps_attributes()
                                          : first <= BY_DEMO && second <= BY_DEMO;
            begin_with(TEXT(""));
            assert_int_equal(chmod(OUT, 0604), 0);
            assert_int_equal(write_by(first, NULL).status, 0);
            assert_int_equal(write_by(second, NULL).status, !is_same_kind);
            assert_int_equal(mode_of(OUT), 0604);
        }
    }
}

TEST(a_read_only_file_and_an_input_are_never_replaced)
{
    for (enum way way = 0; way < WAY_LIMIT; way++) {
        begin_with(TEXT(""));
        assert_int_equal(chmod(OUT, 0444), 0);
        assert_contains(write_by(way, "--force").err, "is read-only");
        assert_true(holds(""));
    }
    assert_contains(RUN("export", "--to=folded", "--force", INPUT, "-o", INPUT).err,
                    "would change the input");
}

TEST(a_failed_export_leaves_the_earlier_one)
{
    begin_with(TEXT("earlier 1\n"));
    write_file(INPUT, TEXT("a_long_stack;that_does_not_fit 1\n"));
    assert_int_equal(RUN("info", INPUT).status, 0);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max});
    const struct outcome outcome = RUN("export", "--to=folded", "--force", INPUT, "-o", OUT);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_contains(outcome.err, "cannot write out/file: File too large");
    assert_true(holds("earlier 1\n"));
}

TEST(a_link_leads_to_the_file_and_a_pipe_is_written_in_place)
{
    char line[32] = "";
    write_file(INPUT, TEXT("main;work 1\n"));
    begin_with(TEXT(""));
    assert_true(unlink(OUT) == 0 && symlink(OUT, "link") == 0 && mkfifo("pipe", 0600) == 0);
    assert_int_equal(RUN("export", "--to=folded", INPUT, "-o", "link").status, 0);
    assert_true(holds("main;work 1\n"));

    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_int_equal(RUN("export", "--to=folded", INPUT, "-o", "pipe").status, 0);
    assert_true(read(reader, line, sizeof line - 1) > 0);
    assert_string_equal(line, "main;work 1\n");
    assert_contains(RUN("import", INPUT, "-o", "pipe").err, "not a regular file");
    close(reader);
}

TEST(a_database_that_is_open_is_not_replaced)
{
    begin_with(TEXT(""));
    assert_int_equal(write_by(BY_IMPORT, NULL).status, 0);
    struct trace *trace = trace_open(OUT, &(struct error){0});
    for (enum way way = 0; way < WAY_LIMIT; way++)
        assert_contains(write_by(way, "--force").err, "is open in another program");
    trace_close(trace);
    assert_int_equal(write_by(BY_DEMO, NULL).status, 0);
}

TEST(a_journal_of_the_earlier_database_goes_with_it)
{
    begin_with(TEXT(""));
    assert_int_equal(write_by(BY_DEMO, NULL).status, 0);
    write_file(OUT "-journal", TEXT("stale"));
    assert_int_equal(write_by(BY_IMPORT, NULL).status, 0);
    assert_int_equal(count_files("out"), 1);
}

TEST(a_folded_export_that_was_written_over_is_no_longer_ours)
{
    begin_with(TEXT(""));
    assert_int_equal(write_by(BY_FOLDED_EXPORT, NULL).status, 0);
    write_file(OUT, TEXT("main;work 2\n"));
    assert_contains(write_by(BY_FOLDED_EXPORT, NULL).err, "--force");
    assert_true(holds("main;work 2\n"));
}

RUN_TESTS(cmocka_unit_test(another_kind_of_file_is_replaced_only_by_force),
          cmocka_unit_test(an_output_replaces_an_empty_file_or_its_own_kind_and_keeps_the_mode),
          cmocka_unit_test(a_read_only_file_and_an_input_are_never_replaced),
          cmocka_unit_test(a_failed_export_leaves_the_earlier_one),
          cmocka_unit_test(a_link_leads_to_the_file_and_a_pipe_is_written_in_place),
          cmocka_unit_test(a_database_that_is_open_is_not_replaced),
          cmocka_unit_test(a_journal_of_the_earlier_database_goes_with_it),
          cmocka_unit_test(a_folded_export_that_was_written_over_is_no_longer_ours))

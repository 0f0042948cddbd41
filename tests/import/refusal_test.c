/* A refusal names the cause and the next step, and advice fits the tool that made the input. */
#include "tests/support/bundle_fixture.h"

#include <unistd.h>
#include <zip.h>

#define LFS_POINTER                                           \
    "version https://git-lfs.github.com/spec/v1\noid sha256:" \
    "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\nsize 12345\n"

static const char *refusal(const char *path)
{
    const struct outcome outcome = RUN("info", "--no-cache", path);
    assert_int_equal(outcome.status, 1);
    return outcome.err;
}

static void write_bundle(const char *path, int run_count)
{
    struct bundle_fixture fixture = {path, XCODE_16, 1};
    remove_tree(path);
    while (fixture.run <= run_count) {
        fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(10));
        fixture_end_run(&fixture);
    }
    fixture_form(&fixture);
}

/* With `keeps_log`, the rows are left in the log, as Xcode 8 leaves them. */
static void write_problems(const char *path, const char *sql, bool keeps_log)
{
    sqlite3 *db;
    write_file(path, TEXT(""));
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps_log, NULL);
    assert_int_equal(sqlite3_exec(db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

#define PROBLEMS(rows)                                                  \
    "CREATE TABLE ZISSUE(ZRELATIVETIMESTAMP, ZTYPE, ZCOUNT, ZMESSAGE);" \
    "INSERT INTO ZISSUE VALUES (0, 2, 1, 'Time Mapping'), " rows
#define FAILURE "(0, 0, 1, 'Failed to pause'), (5, 0, 1, 'Failed to start: no kernel')"

TEST(the_recordings_own_problems_are_told_and_explain_what_is_missing)
{
    for (int keeps_log = 0; keeps_log <= 1; keeps_log++) {
        write_bundle("a.trace", 1);
        assert_contains(RUN("top", "a.trace").err, "record with Time Profiler");
        write_problems(
            "a.trace/Trace1.run/RunIssues.storedata",
            PROBLEMS(FAILURE ", (7000, 1, 2, 'Lost events'), (9000, 1, 1, 'Lost events')"),
            keeps_log);
        assert_string_equal(SQL("SELECT count, detail FROM warnings", "a.trace"),
                            "1|Instruments reported: Failed to start: no kernel\n"
                            "1|Instruments reported: Failed to pause\n"
                            "3|Instruments reported lost events, first at 7.00 µs: Lost events");
        const char *said = RUN("top", "a.trace").err;
        assert_contains(
            said, "has no samples; the recording failed. Instruments reported: Failed to start");
        assert_lacks(said, "Time Profiler");
        assert_contains(RUN("render", "--keys=2", "a.trace").out, "Failed to start");
    }
}

TEST(a_list_of_problems_that_never_ends_is_given_up)
{
    write_bundle("a.trace", 1);
    write_problems("a.trace/Trace1.run/RunIssues.storedata",
                   "CREATE VIEW ZISSUE(ZRELATIVETIMESTAMP, ZTYPE, ZCOUNT, ZMESSAGE) AS WITH"
                   " RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT 0, 0, 0, '' FROM n",
                   false);
    assert_string_equal(SQL("SELECT name FROM warnings", "a.trace"),
                        "recording-problems-unreadable");
}

TEST(other_tools_get_their_own_advice)
{
    static const char *const commands[] = {"signposts", "memory", "top"};
    write_file(
        "perf.txt",
        TEXT("app 1/1 [000] 5.000001: sched:sched_wakeup: comm=b pid=2 prio=1 target_cpu=000\n"));
    write_file("chrome.json", TEXT("[{\"ph\":\"i\",\"name\":\"a\",\"ts\":1,\"pid\":1}]"));
    for (size_t i = 0; i < 2 * COUNT_OF(commands); i++) {
        const struct outcome outcome = RUN(commands[i / 2], i % 2 ? "chrome.json" : "perf.txt");
        assert_int_equal(outcome.status, 1);
        assert_lacks(outcome.err, "record with");
    }
    assert_contains(RUN("top", "perf.txt").err, "perf record -g");
}

TEST(a_recording_that_was_never_finished_says_what_it_holds)
{
    write_problems("b.trace/Trace1.run/RunIssues.storedata", PROBLEMS(FAILURE), false);
    assert_contains(refusal("b.trace"),
                    "never finished, and holds only Trace1.run/RunIssues.storedata (");
    assert_contains(refusal("b.trace"), "Failed to start: no kernel");
}

TEST(a_run_whose_files_are_missing_is_named)
{
    write_bundle("a.trace", 2);
    remove_tree("a.trace/corespace/run2");
    assert_contains(SQL("SELECT detail FROM warnings", "a.trace"), "2.run.zip is missing");
    assert_contains(RUN("info", "--run=2", "a.trace").err, "the files of run 2 are missing");
    remove_tree("a.trace/corespace");
    assert_contains(refusal("a.trace"), "the files of run 2 are missing");
}

TEST(a_part_of_a_bundle_points_to_the_whole)
{
    write_bundle("a.trace", 1);
    write_problems("a.trace/Trace1.run/RunIssues.storedata", PROBLEMS(FAILURE), false);
    assert_contains(refusal("a.trace/form.template"), "/a.trace\n");
    assert_contains(refusal("a.trace/corespace"), "open the whole of");
    assert_contains(refusal("a.trace/Trace1.run/RunIssues.storedata"), "open the whole of");
    assert_int_equal(rename("a.trace/form.template", "stray"), 0);
    assert_contains(refusal("stray"), "from inside a .trace bundle");
}

TEST(a_pointer_says_how_to_fetch_the_file)
{
    write_file("pointer.json", TEXT(LFS_POINTER));
    assert_contains(refusal("pointer.json"), "git lfs pull");
    write_file("lfs.trace/form.template", TEXT(LFS_POINTER));
    write_file("lfs.trace/instrument_data/A/run_data/1.run.zip", TEXT(LFS_POINTER));
    assert_contains(refusal("lfs.trace"), "git lfs pull");
    assert_int_equal(symlink("nowhere", "annexed"), 0);
    assert_contains(refusal("annexed"), "git annex get");
}

TEST(another_tools_binary_file_comes_with_the_line_that_converts_it)
{
    write_file("it's.data", TEXT("PERFILE2\x68\0\0\0"));
    assert_contains(refusal("it's.data"), "`perf script -i 'it'\\''s.data' | lanescope -`");
    char chunk[128] = {0, 0x10, 0, 0, 0x11, 0, 0, 0, (char)208, [16] = 1, [20] = 1, [57] = 0x61};
    write_file("x.logarchive/Persist/1.tracev3", (struct text){chunk, sizeof chunk});
    write_file("x.logarchive/Info.plist", TEXT("<plist/>"));
    assert_contains(refusal("x.logarchive"), "log show --archive 'x.logarchive'");
    assert_contains(refusal("x.logarchive/Persist/1.tracev3"), "log show --archive 'x.logarchive'");
    write_file("dtrace.txt", TEXT("dtrace: description 'profile-997 ' matched 1 probe\n"));
    assert_contains(refusal("dtrace.txt"), "no stacks");
}

TEST(a_zip_with_a_password_is_refused)
{
    write_bundle("a.trace", 1);
    zip_folder("a.trace", "locked.zip");
    zip_t *zip = zip_open("locked.zip", 0, NULL);
    assert_int_equal(zip_file_set_encryption(zip, 0, ZIP_EM_AES_128, "secret"), 0);
    assert_int_equal(zip_close(zip), 0);
    assert_contains(refusal("locked.zip"), "has a password");
}

#define STORES "a.trace/corespace/run1/core/stores/"

TEST(tables_that_were_not_fetched_are_the_cause_of_what_is_missing)
{
    struct bundle_fixture fixture = {"a.trace", XCODE_16, 1};
    remove_tree("a.trace");
    fixture_store(&fixture, "time-profile", "time:SampleTimestamp/T", NUMBERS(1));
    fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(10));
    fixture_end_run(&fixture);
    fixture_form(&fixture);
    write_file(STORES "indexed-store-0/bulkstore", TEXT("rubbish"));
    assert_contains(RUN("top", "a.trace").err, "part of it is missing: the table time-profile");
    write_file(STORES "indexed-store-0/bulkstore", TEXT(LFS_POINTER));
    assert_int_equal(RUN("info", "a.trace").status, 0);
    const char *advice = strstr(RUN("top", "a.trace").err, "has no samples");
    assert_contains(advice, "git lfs pull");
    assert_lacks(advice, "Time Profiler");

    write_file(STORES "indexed-store-1/schema.xml", TEXT(LFS_POINTER));
    assert_contains(refusal("a.trace"), "git lfs pull");
    remove_tree(STORES "indexed-store-0");
    assert_true(unlink(STORES "indexed-store-1/schema.xml") == 0 &&
                symlink("nowhere", STORES "indexed-store-1/schema.xml") == 0);
    assert_contains(refusal("a.trace"), "git annex get");
}

TEST(perf_data_in_a_folder_is_named_by_its_own_path)
{
    static const char *const names[] = {"out/perf.data", "out/perf.data.old", "out/README"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file(names[i], i < 2 ? TEXT("PERFILE2\x68\0\0\0") : TEXT("words"));
        assert_contains(refusal("out/"), "perf script -i 'out/perf.data' ");
    }
    zip_folder("out", "out.zip");
    assert_contains(refusal("out.zip"), "unpack it, and");
    write_file("threads.data/data", TEXT("PERFILE2\x68\0\0\0"));
    write_file("threads.data/data.0", TEXT("x"));
    assert_contains(refusal("threads.data"), "perf script -i 'threads.data' ");
}

TEST(a_name_alone_does_not_make_a_bundle)
{
    write_file("my.trace/notes", TEXT("words"));
    assert_contains(refusal("my.trace/notes"), "not a known format");
    write_file("my.trace/two/a", TEXT("a;b 1\n"));
    write_file("my.trace/two/b", TEXT("a;b 2\n"));
    assert_contains(refusal("my.trace/two"), "several traces");
    write_bundle("my.trace/real.trace", 1);
    assert_contains(refusal("my.trace/real.trace/form.template"), "/real.trace\n");
}

TEST(the_temporary_folder_is_not_named_in_a_saved_database)
{
    write_bundle("a.trace", 1);
    write_problems("a.trace/Trace1.run/RunIssues.storedata", PROBLEMS(FAILURE), false);
    char *usual = xstrdup(getenv("TMPDIR"));
    setenv("TMPDIR", "/no/such/private", true);
    const int status = RUN("import", "a.trace", "-o", "saved.db").status;
    setenv("TMPDIR", usual, true);
    free(usual);
    assert_int_equal(status, 0);
    const char *saved = SQL("SELECT detail FROM warnings", "saved.db");
    assert_contains(saved, "No such file or directory");
    assert_lacks(saved, "private");
}

RUN_TESTS(cmocka_unit_test(the_recordings_own_problems_are_told_and_explain_what_is_missing),
          cmocka_unit_test(a_list_of_problems_that_never_ends_is_given_up),
          cmocka_unit_test(other_tools_get_their_own_advice),
          cmocka_unit_test(a_recording_that_was_never_finished_says_what_it_holds),
          cmocka_unit_test(a_run_whose_files_are_missing_is_named),
          cmocka_unit_test(a_part_of_a_bundle_points_to_the_whole),
          cmocka_unit_test(a_pointer_says_how_to_fetch_the_file),
          cmocka_unit_test(another_tools_binary_file_comes_with_the_line_that_converts_it),
          cmocka_unit_test(a_zip_with_a_password_is_refused),
          cmocka_unit_test(tables_that_were_not_fetched_are_the_cause_of_what_is_missing),
          cmocka_unit_test(perf_data_in_a_folder_is_named_by_its_own_path),
          cmocka_unit_test(a_name_alone_does_not_make_a_bundle),
          cmocka_unit_test(the_temporary_folder_is_not_named_in_a_saved_database))

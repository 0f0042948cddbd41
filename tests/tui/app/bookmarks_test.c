/* Bookmarks: making them, keeping them by a recording's content, and taking them along. */
#include "core/state/state.h"
#include "tests/support/pty.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STORE "state/lanescope/state.db"
#define LIST "SELECT * FROM bookmarks ORDER BY start_ns, name"
#define MARK_TWO ":goto 1s..2s<Enter>mslow<Enter>:goto 3s<Enter>mtap<Enter>"
#define THE_TWO "slow|1000000000|1000000000\ntap|3000000000|0"

/* Ten slices of half a second, of which one is a little longer. */
static void write_trace(const char *path, int longer)
{
    struct buffer json = {0};
    for (int i = 0; i < 10; i++)
        buffer_printf(
            &json, "%c{\"ph\":\"X\",\"name\":\"job\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}\n",
            i ? ',' : '[', i * 500000, 400000 + (i == 5 ? longer : 0));
    buffer_add_string(&json, "]\n");
    write_file(path, buffer_text(&json));
    buffer_clear(&json);
}

static void begin(void)
{
    remove_tree("state");
    write_trace("a.json", 0);
}

static const char *after(const char *path, const char *keys)
{
    const struct outcome outcome = RUN("render", path, "--keys", keys);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

static void change_store(const char *sql)
{
    sqlite3 *db;
    assert_int_equal(sqlite3_open(STORE, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(they_show_on_the_timeline_and_in_their_list)
{
    begin();
    assert_lacks(after("a.json", ""), "Bookmarks");
    assert_contains(after("a.json", "'"), "No bookmarks yet");
    assert_contains(after("a.json", ":goto 1s..2s<Enter>m"), "Name 1.000 s + 1.00 s:");
    after("a.json", "mnever<Esc>");
    assert_int_equal(count_files("state"), 0);

    after("a.json", MARK_TWO);
    assert_contains(after("a.json", ""), "├slow──");
    assert_contains(after("a.json", ""), "◆tap");
    assert_contains(after("a.json", ":goto 4s..4.1s<Enter>"), "◀2 0▶");
    assert_contains(after("a.json", "'g<Enter>"), "range: 1.000 s + 1.00 s");
    assert_contains(after("a.json", ":goto @tap<Enter>"), " at 3.0");
    assert_contains(after("a.json", "<Press:55,2>"), "range: 1.000 s + 1.00 s");
    assert_string_equal(SQL(LIST, "a.json"), THE_TWO);

    assert_contains(after("a.json", "'Gr<C-u>slow<Enter>"), "so this is slow-2");
    assert_contains(after("a.json", "'gD"), "Deleted slow, which was at 1s..2s");
    assert_string_equal(SQL(LIST, "a.json"), "slow-2|3000000000|0");

    struct stat status;
    assert_int_equal(stat(STORE, &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
    assert_int_equal(stat("state/lanescope", &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
}

TEST(a_name_with_no_room_after_its_sign_comes_before_it)
{
    begin();
    after("a.json", ":goto 4.89s<Enter>mthe very end<Enter>:goto 2s<Enter>mleft<Enter>"
                    ":goto 2.06s<Enter>mright<Enter>");
    assert_contains(after("a.json", ""), " the very end◆");
    assert_contains(after("a.json", ""), " left◆◆right ");
}

TEST(reports_take_them_as_a_range)
{
    static const char *const pairs[][2] = {
        {"@slow", "1s..2s"}, {"@slow..@tap", "1s..3s"}, {"@tap..", "3s.."}, {"@a..b", "0.5s..1s"}};
    begin();
    after("a.json", MARK_TWO ":goto 0.5s..1s<Enter>ma..b<Enter>");
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char *expected = xstrdup(RUN("tree", "a.json", "--range", pairs[i][1]).out);
        assert_contains(expected, "job");
        assert_string_equal(RUN("tree", "a.json", "--range", pairs[i][0]).out, expected);
        free(expected);
    }
    assert_contains(RUN("render", "a.json", "--baseline-range=@slow", "--range=@tap..").out,
                    "Old 1.000 s + 1.00 s");
    write_trace("b.json", 1);
    assert_contains(RUN("render", "a.json", "--baseline=b.json", "--baseline-range=@slow").err,
                    "b.json: there is no bookmark 'slow'");
    assert_contains(RUN("tree", "a.json", "--range=@tap").err, "@tap is a moment");
    assert_contains(RUN("tree", "a.json", "--range=@tap..@slow").err, "must end after it starts");
    const struct outcome outcome = RUN("tree", "a.json", "--range=@slwo");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, "slow");
}

TEST(they_follow_the_content_and_not_the_name)
{
    begin();
    after("a.json", MARK_TWO);
    assert_int_equal(rename("a.json", "moved"), 0);
    remove_tree("cache");
    assert_string_equal(SQL(LIST, "moved"), THE_TWO);

    struct buffer content = {0};
    read_file("moved", &content);
    buffer_add_string(&content, "\n\n");
    write_file("other bytes", buffer_text(&content));
    buffer_clear(&content);
    assert_string_equal(SQL(LIST, "other bytes"), THE_TWO);

    write_trace("moved", 1);
    assert_string_equal(SQL(LIST, "moved"), "");
}

static struct fingerprint fingerprint_of(const char *path)
{
    const struct load_request request = {{&path, 1}};
    assert_int_equal(RUN("import", "-o", "plain.db", path).status, 0);
    struct trace *trace = trace_open("plain.db", &(struct error){0});
    const struct fingerprint fingerprint = fingerprint_take(trace, &request, false);
    trace_close(trace);
    return fingerprint;
}

/* Users' bookmarks are filed under them. */
TEST(the_keys_never_change)
{
    begin();
    assert_int_equal(fingerprint_of("a.json").of_files, UINT64_C(0xCCFFD16F58BDE85D));
    char *path = string_printf("%s/tests/core/store/formats/version-1.db.gz", getenv("SOURCE_DIR"));
    assert_int_equal(fingerprint_of(path).of_events, UINT64_C(0x27DF491394847FC));
    free(path);
}

TEST(they_survive_a_release_that_imports_otherwise)
{
    begin();
    const struct fingerprint fingerprint = fingerprint_of("a.json");
    after("a.json", MARK_TWO);
    char *sql = string_printf("UPDATE alias SET key = 1 WHERE key = %lld",
                              (long long)fingerprint.of_events);
    change_store(sql);
    free(sql);
    assert_string_equal(SQL(LIST, "plain.db"), "");
    assert_string_equal(SQL(LIST, "a.json"), THE_TWO);

    /* What was kept under the new key alone joins the rest. */
    after("plain.db", ":goto 4s<Enter>mend<Enter>");
    after("a.json", ":goto 0s<Enter>mstart<Enter>");
    assert_string_equal(SQL(LIST, "plain.db"), "start|0|0\n" THE_TWO "\nend|4000000000|0");
}

/* Five seconds from a date in µs, with or without a slice in the middle. */
static void write_dated(const char *path, int64_t date_us, bool has_more)
{
    struct buffer json = {0};
    for (int64_t i = 0; i < 5; i += has_more ? 2 : 4)
        buffer_printf(&json, "%c{\"ph\":\"X\",\"name\":\"job\",\"ts\":%lld,\"dur\":1000000}",
                      i ? ',' : '[', (long long)date_us + i * 1000000);
    buffer_add_char(&json, ']');
    write_file(path, buffer_text(&json));
    buffer_clear(&json);
}

/* As a database of an earlier release has, which read fewer of a bundle's tables. */
TEST(a_dated_run_is_the_same_with_fewer_events)
{
    const int64_t date_us = INT64_C(1759532933844298), round_us = INT64_C(1700000000000000);
    begin();
    write_dated("less.json", date_us, false);
    write_dated("more.json", date_us, true);
    assert_int_equal(fingerprint_of("less.json").of_events, UINT64_C(0x9524E4B620E56898));
    after("plain.db", MARK_TWO);
    assert_string_equal(SQL(LIST, "more.json"), THE_TWO);
    write_dated("more.json", date_us + 1, true);
    assert_string_equal(SQL(LIST, "more.json"), "");

    write_dated("less.json", round_us, false);
    write_dated("more.json", round_us, true);
    after("less.json", MARK_TWO);
    assert_string_equal(SQL(LIST, "more.json"), "");
}

TEST(they_travel_in_a_saved_database)
{
    begin();
    assert_contains(after("a.json", MARK_TWO ":save saved.db<Enter>"), "with 2 bookmarks");
    assert_int_equal(RUN("import", "-o", "imported.db", "a.json").status, 0);
    assert_string_equal(SQL(LIST, "saved.db"), THE_TWO);
    remove_tree("state");
    assert_string_equal(SQL(LIST, "a.json"), "");
    assert_string_equal(SQL(LIST, "saved.db"), THE_TWO);
    assert_contains(after("imported.db", ""), "├slow──");

    /* Its own can be changed here, and the file stays as it is. */
    struct buffer before = {0}, later = {0};
    read_file("saved.db", &before);
    after("saved.db", "'gDr<C-u>touch<Enter>");
    assert_string_equal(SQL(LIST, "saved.db"), "touch|3000000000|0");
    read_file("saved.db", &later);
    assert_true(text_equal(buffer_text(&before), buffer_text(&later)));
    buffer_clear(&before);
    buffer_clear(&later);
    assert_int_equal(RUN("import", "-o", "again.db", "saved.db").status, 0);
    remove_tree("state");
    assert_string_equal(SQL(LIST, "again.db"), "touch|3000000000|0");

    /* One of ours by the same name hides none of its own. */
    after("a.json", ":goto 4s<Enter>mtouch<Enter>");
    assert_string_equal(SQL(LIST, "again.db"), "touch|3000000000|0\ntouch-2|4000000000|0");

    /* Saved under its numbered name, it is still one bookmark. */
    assert_int_equal(RUN("import", "-o", "both.db", "again.db").status, 0);
    after("again.db", ":goto 4s<Enter>mtouch<Enter>");
    after("both.db", "'GD");
    assert_string_equal(SQL(LIST, "both.db"), "touch|3000000000|0");
    assert_string_equal(SQL(LIST, "again.db"), "touch|3000000000|0");
}

TEST(viewers_at_once_lose_none)
{
    enum {
        VIEWER_COUNT = 4,
        MARK_COUNT = 5
    };
    begin();
    after("a.json", "");
    for (int viewer = 0; viewer < VIEWER_COUNT; viewer++) {
        if (fork())
            continue;
        struct buffer keys = {0};
        for (int i = 0; i < MARK_COUNT; i++)
            buffer_printf(&keys, ":goto %d.%ds<Enter>msame<Enter>", viewer, i);
        _exit(RUN("render", "a.json", "--keys", keys.data).status);
    }
    for (int status; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_string_equal(
        SQL("SELECT count(DISTINCT name), count(DISTINCT start_ns) FROM bookmarks", "a.json"),
        "20|20");
}

TEST(a_store_that_fails_loses_nothing_silently)
{
    begin();
    write_file("state", TEXT("a file, and not a folder"));
    const char *screen = after("a.json", MARK_TWO);
    assert_contains(screen, "Not kept, unless you :save FILE: cannot make ");
    assert_contains(screen, "◆tap");
    assert_contains(after("a.json", MARK_TWO "q"), "Bookmarks would be lost");
    assert_lacks(after("a.json", MARK_TWO ":save rescued.db<Enter>q"), "would be lost");
    assert_string_equal(SQL(LIST, "rescued.db"), THE_TWO);

    struct pty pty = PTY_START("\"$LANESCOPE\" a.json --view events");
    pty_await(&pty, "job");
    pty_type(&pty, "q");
    pty_await_bytes(&pty, "cannot keep the place for the next visit");
    assert_int_equal(pty_finish(&pty), 0);

    begin();
    after("a.json", MARK_TWO);
    change_store("PRAGMA user_version = 2");
    assert_contains(after("a.json", ""), "Cannot read the bookmarks");
    assert_contains(RUN("tree", "a.json", "--range=@slow").err, "a later release");
    write_file(STORE, TEXT("This is no database, and is not to be replaced by one unasked."));
    assert_contains(after("a.json", MARK_TWO), "Not kept");
    const struct outcome outcome = RUN("import", "-o", "bare.db", "a.json");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "state.db: file is not a database");
}

TEST(a_foreign_database_may_hold_anything)
{
    begin();
    assert_int_equal(RUN("import", "-o", "odd.db", "a.json").status, 0);
    sqlite3 *db;
    assert_int_equal(sqlite3_open("odd.db", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db,
                                  "INSERT INTO ls_bookmark VALUES (NULL, NULL, NULL),"
                                  " (char(27) || '[2J', 1e9, -5), ('far', 9e18, 9e18)",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(db);
    assert_lacks(after("odd.db", ""), "\033");
    assert_contains(after("odd.db", "'"), "unnamed");
    assert_lacks(after("odd.db", "'G<Enter>'kD"), "\033");
}

TEST(those_of_a_stream_are_kept_when_it_ends)
{
    begin();
    struct buffer text = {0};
    for (int i = 0; i < 4000; i++)
        buffer_printf(&text,
                      "app 1/1 [000] %d.%06d: 1000000 cpu-clock:\n\t1000 work+0x1 (/bin/app)\n\n",
                      100 + i / 1000, i % 1000 * 1000);
    write_file("perf.txt", buffer_text(&text));
    const struct text half = {text.data, text.length / 2};

    struct pty pty = PTY_START("\"$LANESCOPE\" -", .pipes_stdin = true);
    pty_feed(&pty, half);
    pty_await(&pty, "LIVE");
    pty_type(&pty, ":goto 0s\rmearly\r");
    pty_await(&pty, "Named it early");
    pty_type(&pty, "Y");
    pty_await(&pty, "in no file yet");
    pty_feed(&pty, text_skip(buffer_text(&text), half.length));
    pty_end_feed(&pty);
    pty_await(&pty, "Stream ended  :save");
    pty_type(&pty, "qq");
    assert_int_equal(pty_finish(&pty), 0);
    buffer_clear(&text);
    assert_string_equal(SQL(LIST, "perf.txt"), "early|0|0");
}

/* One slice each millisecond. A late one has begun before them all. */
static void write_slices(const char *path, int count, bool has_late_one)
{
    struct buffer json = {0};
    for (int i = 0; i < count + has_late_one; i++)
        buffer_printf(&json,
                      "%c{\"ph\":\"X\",\"name\":\"job\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":9}\n",
                      i ? ',' : '[', i < count ? 5000 + i * 1000 : 0);
    write_file(path, buffer_text(&json));
    buffer_clear(&json);
}

TEST(those_of_a_followed_file_stay_when_it_grows)
{
    begin();
    write_slices("growing.json", 3000, false);
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --follow growing.json");
    pty_await(&pty, "LIVE");
    pty_type(&pty, ":goto 0s\rmearly\rX");
    pty_await(&pty, "Stopped  none lost");
    pty_type(&pty, "q");
    assert_int_equal(pty_finish(&pty), 0);
    write_slices("growing.json", 4000, false);
    assert_string_equal(SQL(LIST, "growing.json"), "early|0|0");

    /* Another program may begin at the same times. */
    struct buffer other = {0};
    read_file("growing.json", &other);
    strstr(other.data, "job")[0] = 'r';
    write_file("other.json", buffer_text(&other));
    buffer_clear(&other);
    assert_string_equal(SQL(LIST, "other.json"), "");

    /* Where the clock has come to start elsewhere, its time would be another's. */
    write_slices("growing.json", 4000, true);
    assert_string_equal(SQL(LIST, "growing.json"), "");

    /* Two whole recordings that start alike are still two. */
    begin();
    after("growing.json", "mmine<Enter>");
    write_slices("growing.json", 5000, true);
    assert_string_equal(SQL(LIST, "growing.json"), "");
}

TEST(those_of_a_followed_file_outlast_quitting_and_a_dropped_connection)
{
    for (int is_dropped = 0; is_dropped <= 1; is_dropped++) {
        begin();
        write_slices("growing.json", 3000, false);
        struct pty pty = PTY_START("exec \"$LANESCOPE\" --follow growing.json");
        pty_await(&pty, "Recording             3.00 s");
        pty_type(&pty, ":goto 0s\rmearly\r");
        pty_await(&pty, "Named it early");
        if (is_dropped)
            kill(pty.child, SIGHUP);
        else
            pty_type(&pty, "q");
        assert_int_equal(pty_finish(&pty), is_dropped ? SIGHUP : 0);
        write_slices("growing.json", 4000, false);
        assert_string_equal(SQL(LIST, "growing.json"), "early|0|0");
    }
}

TEST(those_of_a_followed_file_are_printed_if_the_store_fails)
{
    begin();
    write_file("state", TEXT("a file, and not a folder"));
    write_slices("growing.json", 3000, false);
    struct pty pty = PTY_START("exec \"$LANESCOPE\" --follow growing.json");
    pty_await(&pty, "Recording             3.00 s");
    pty_type(&pty, ":goto 0s\rmearly\r");
    pty_await(&pty, "Named it early");
    pty_type(&pty, "q");
    pty_await_bytes(&pty, "bookmark early at 0s is not kept: cannot make");
    assert_int_equal(pty_finish(&pty), 0);
}

/* A stream gives ids to its events and lanes in an order of its own. */
TEST(the_order_of_the_rows_makes_no_difference)
{
    begin();
    assert_int_equal(RUN("demo", "-o", "shuffled.db").status, 0);
    after("shuffled.db", MARK_TWO);
    sqlite3 *db;
    assert_int_equal(sqlite3_open("shuffled.db", &db), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(db,
                     "UPDATE ls_interval SET id = -id;"
                     "UPDATE ls_interval SET id = 1 + (SELECT count(*) FROM ls_interval) + id",
                     NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(db);
    assert_string_equal(SQL(LIST, "shuffled.db"), THE_TWO);
}

RUN_TESTS(cmocka_unit_test(they_show_on_the_timeline_and_in_their_list),
          cmocka_unit_test(a_name_with_no_room_after_its_sign_comes_before_it),
          cmocka_unit_test(reports_take_them_as_a_range),
          cmocka_unit_test(they_follow_the_content_and_not_the_name),
          cmocka_unit_test(the_keys_never_change),
          cmocka_unit_test(they_survive_a_release_that_imports_otherwise),
          cmocka_unit_test(a_dated_run_is_the_same_with_fewer_events),
          cmocka_unit_test(they_travel_in_a_saved_database),
          cmocka_unit_test(viewers_at_once_lose_none),
          cmocka_unit_test(a_store_that_fails_loses_nothing_silently),
          cmocka_unit_test(a_foreign_database_may_hold_anything),
          cmocka_unit_test(those_of_a_stream_are_kept_when_it_ends),
          cmocka_unit_test(those_of_a_followed_file_stay_when_it_grows),
          cmocka_unit_test(those_of_a_followed_file_outlast_quitting_and_a_dropped_connection),
          cmocka_unit_test(those_of_a_followed_file_are_printed_if_the_store_fails),
          cmocka_unit_test(the_order_of_the_rows_makes_no_difference))

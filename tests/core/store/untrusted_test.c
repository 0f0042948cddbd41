/* A database from someone else: it is only read, and none of its own SQL is run unasked. */
#include "tests/support/testing.h"

#include <stdio.h>
#include <unistd.h>

#define PATH "theirs/a.db"
#define ENDLESS "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT 1 FROM n) "

/* The demo, after someone's sqlite3 has been at it. */
static void make_edited(const char *sql)
{
    if (access("demo.db", F_OK) != 0)
        assert_int_equal(RUN("demo", "-o", "demo.db").status, 0);
    struct buffer bytes = {0};
    read_file("demo.db", &bytes);
    remove_tree("theirs");
    write_file(PATH, buffer_text(&bytes));
    buffer_clear(&bytes);

    sqlite3 *handle;
    assert_int_equal(sqlite3_open(PATH, &handle), SQLITE_OK);
    if (sqlite3_exec(handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(handle));
    sqlite3_close(handle);
}

static const char *complaint_after(const char *sql)
{
    make_edited(sql);
    const struct outcome outcome = RUN("render", PATH);
    assert_int_equal(outcome.status, 1);
    return outcome.err;
}

TEST(a_foreign_newer_or_damaged_database_is_refused)
{
    assert_contains(complaint_after("PRAGMA application_id = 5"), "not saved by lanescope");
    assert_contains(complaint_after("PRAGMA user_version = 99; DROP TABLE ls_lane"),
                    "has format version 99, and this release reads version 2; use a newer");
    assert_contains(complaint_after("PRAGMA user_version = 0"), "is damaged");
    assert_contains(complaint_after("UPDATE ls_lane SET next_sibling = id"), "damaged");
    assert_contains(complaint_after("UPDATE ls_lane SET parent = id WHERE id > 1"), "damaged");
    assert_contains(complaint_after("UPDATE ls_chunk SET marks = x'ffffffff'"), "damaged");
}

TEST(nothing_can_pose_as_one_of_our_tables)
{
    static const char *const cases[][2] = {
        {"DROP TABLE warnings; CREATE VIEW WARNINGS AS " ENDLESS
         "SELECT i AS name, i AS count, i AS detail, i AS severity, i AS rowid FROM n",
         "warnings is not as lanescope made it"},
        {"ALTER TABLE ls_sample RENAME weight TO mass", "ls_sample is not"},
        {"DROP TABLE ls_log", "lacks ls_log"},
        {"DROP TABLE ls_string; CREATE TABLE ls_string"
         " (id INTEGER PRIMARY KEY, text AS (hex(zeroblob(400000000))))",
         "ls_string is not"},
        {"PRAGMA writable_schema = ON; UPDATE sqlite_master SET rootpage = 0,"
         " sql = 'CREATE VIRTUAL TABLE runs USING fts5(run)' WHERE name = 'runs'",
         "runs is not"},
        {"PRAGMA writable_schema = ON; UPDATE sqlite_master SET name = 'other'"
         " WHERE name = 'threads'",
         "malformed"},
        {"CREATE VIEW JSON_EACH AS " ENDLESS "SELECT * FROM n", "JSON_EACH hides"},
        {"DROP INDEX ls_page_by_time", "lacks ls_page_by_time"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(complaint_after(cases[i][0]), cases[i][1]);
}

TEST(a_view_is_ours_whatever_is_stored_under_it)
{
    make_edited("CREATE TABLE notes (text)");
    assert_string_equal(SQL("SELECT count(*) FROM sqlite_temp_master WHERE name = 'logs'", PATH),
                        "0");
    char *expected = xstrdup(SQL("SELECT * FROM dyld_images", PATH));
    make_edited("DROP VIEW intervals; CREATE VIEW intervals AS SELECT 1");
    assert_string_equal(SQL("SELECT * FROM dyld_images", PATH), expected);
    free(expected);

    /* Our own statement, as a decoy after theirs. */
    assert_contains(
        complaint_after(
            "CREATE TABLE kept AS SELECT * FROM sqlite_master WHERE name = 'threads';"
            "DROP VIEW threads; CREATE VIEW threads AS SELECT 1;"
            "PRAGMA writable_schema = ON; INSERT INTO sqlite_master SELECT * FROM kept"),
        "malformed");
}

TEST(what_a_user_has_added_changes_nothing)
{
    static const char *const scripts[] = {"",   ")<Enter>2", "3", "4",
                                          "4a", "5",         "6", "/decode<Enter>"};
    make_edited(
        "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine');"
        "CREATE INDEX by_stack ON ls_sample (stack DESC, time_ns DESC, owner, weight);"
        "CREATE INDEX by_text ON ls_string (text);"
        "ALTER TABLE runs ADD COLUMN remark; ALTER TABLE ls_string ADD COLUMN a DEFAULT 1;"
        "DROP VIEW threads; DROP VIEW samples; CREATE VIEW samples AS " ENDLESS "SELECT * FROM n;"
        "CREATE VIEW endless AS " ENDLESS "SELECT * FROM n;"
        "CREATE TRIGGER spin DELETE ON ls_hot_function BEGIN SELECT count(*) FROM endless; END;"
        "ANALYZE; VACUUM");
    assert_string_equal(SQL("SELECT * FROM notes", PATH), "mine");
    assert_string_equal(SQL("SELECT count(*) > 0 FROM samples JOIN threads USING (tid)", PATH),
                        "1");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        char *expected = xstrdup(RUN("render", "--keys", scripts[i], "demo.db").out);
        assert_string_equal(RUN("render", "--keys", scripts[i], PATH).out, expected);
        free(expected);
    }

    /* Naming frames writes, in a copy. */
    struct error error = {0};
    struct frame_namer *namer = frame_namer_begin(PATH, &(struct progress){0}, &error);
    assert_true(namer && frame_namer_finish(namer, &error));
    frame_namer_free(namer);
}

TEST(their_own_tables_are_bounded_when_a_query_names_them)
{
    make_edited("CREATE VIEW huge AS SELECT hex(zeroblob(400000000));"
                "PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES"
                " ('table', 'words', 'words', 0, 'CREATE VIRTUAL TABLE words USING fts4(a)')");
    assert_contains(RUN("sql", "SELECT * FROM huge", PATH).err, "too big");
    assert_contains(RUN("sql", "SELECT * FROM words", PATH).err, "no such module");
}

static void assert_left_alone(const char *path, size_t file_count)
{
    static const char *const forbidden[] = {
        "UPDATE runs SET run = 9",
        "WITH x AS (SELECT 1) DELETE FROM runs RETURNING *",
        "UPDATE sqlite_master SET sql = ''",
        "DROP TABLE runs",
        "CREATE VIRTUAL TABLE temp.t USING dbstat",
        "ATTACH 'theirs/other.db' AS other",
        "ATTACH 'demo.db' AS other",
        "VACUUM",
        "VACUUM INTO 'theirs/other.db'",
        "ANALYZE",
        "PRAGMA journal_mode = WAL",
        "PRAGMA writable_schema = ON",
        "SELECT * FROM pragma_optimize",
        "SELECT LOAD_EXTENSION('x')",
        "SELECT fts3_tokenizer('simple')",
    };
    struct buffer before = {0}, after = {0};
    read_file(path, &before);
    for (size_t i = 0; i < COUNT_OF(forbidden); i++)
        if (RUN("sql", forbidden[i], path).status != 1)
            fail_msg("%s was allowed", forbidden[i]);

    struct trace *trace = trace_open(path, &(struct error){0});
    assert_non_null(trace);
    assert_int_equal(count_files("theirs"), file_count);
    trace_close(trace);
    read_file(path, &after);
    assert_true(text_equal(buffer_text(&before), buffer_text(&after)));
    buffer_clear(&before);
    buffer_clear(&after);
}

TEST(it_is_never_written_and_nothing_is_made_beside_it)
{
    make_edited("");
    assert_left_alone(PATH, 1);
    write_file(PATH "-wal", TEXT("left over"));
    assert_left_alone(PATH, 2);
    make_edited("PRAGMA journal_mode = WAL");
    assert_left_alone(PATH, 1);
    assert_int_equal(symlink(PATH, "link.db"), 0);
    assert_left_alone("link.db", 1);
}

TEST(its_name_is_only_a_name)
{
    static const char *const names[] = {"file:demo.db", "a%41.db?mode=rwc#", ":memory:"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        make_edited("UPDATE runs SET target = 'theirs'");
        assert_int_equal(rename(PATH, names[i]), 0);
        assert_string_equal(SQL("SELECT target FROM runs", names[i]), "theirs");
    }
}

RUN_TESTS(cmocka_unit_test(a_foreign_newer_or_damaged_database_is_refused),
          cmocka_unit_test(nothing_can_pose_as_one_of_our_tables),
          cmocka_unit_test(a_view_is_ours_whatever_is_stored_under_it),
          cmocka_unit_test(what_a_user_has_added_changes_nothing),
          cmocka_unit_test(their_own_tables_are_bounded_when_a_query_names_them),
          cmocka_unit_test(it_is_never_written_and_nothing_is_made_beside_it),
          cmocka_unit_test(its_name_is_only_a_name))

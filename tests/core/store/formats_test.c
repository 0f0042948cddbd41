/* A database saved by any release opens, whole, in this one. Each file in formats/ is the demo as
 * the first release of that version saved it, and is never made again. */
#include "core/store/format.h"
#include "import/common/io/source.h"
#include "tests/support/testing.h"

static void unpack(int version, const char *path)
{
    char *packed = string_printf("%s/tests/core/store/formats/version-%d.db.gz",
                                 getenv("SOURCE_DIR"), version);
    struct error error = {0};
    struct buffer bytes = {0};
    struct source *source = source_open(packed, &error);
    assert_non_null(source);
    source = source_inflate(source);
    assert_true(source_read_all(source, &bytes, MAX_WHOLE_FILE_BYTES, &error));
    write_file(path, buffer_text(&bytes));
    source_close(source);
    buffer_clear(&bytes);
    free(packed);
}

static void edit(const char *path, const char *sql)
{
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(path, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

/* A change to the tables that the migration lacks would show here. */
TEST(an_upgraded_database_has_all_that_a_new_one_has)
{
    unpack(1, "1.db");
    assert_int_equal(RUN("import", "-o", "upgraded.db", "1.db").status, 0);
    assert_int_equal(RUN("demo", "-o", "today.db").status, 0);
    assert_string_equal(SQL("SELECT count(*) FROM sample_weights", "upgraded.db"), "5189");

    struct db db;
    assert_true(db_open(&db, "upgraded.db", DB_READ));
    db_script(&db, "COMMIT; ATTACH 'today.db' AS today");
    assert_int_equal(db_number(&db, "PRAGMA user_version"), FORMAT_VERSION);
#define COLUMNS(schema)                                                        \
    " SELECT m.name, c.name, iif(m.type = 'view', m.sql, c.type) FROM " schema \
    ".sqlite_master m, pragma_table_info(m.name, '" schema "') c"
    assert_true(db_number(&db, "SELECT count(*) FROM (" COLUMNS("today") ")") > 100);
    assert_int_equal(
        db_number(&db, "SELECT count(*) FROM (" COLUMNS("today") " EXCEPT" COLUMNS("main") ")"), 0);
    assert_true(db_ok(&db));
    db_close(&db);
}

TEST(a_migration_keeps_the_users_tables_and_leaves_the_file_alone)
{
    struct buffer before = {0}, after = {0};
    unpack(1, "own.db");
    edit("own.db", "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine');"
                   "CREATE TABLE cpus (model); INSERT INTO cpus VALUES ('M1');"
                   "CREATE INDEX metrics ON notes (text);"
                   "ALTER TABLE runs ADD COLUMN remark DEFAULT 'slow'");
    read_file("own.db", &before);
    assert_string_equal(SQL("SELECT text, model, remark FROM notes, cpus, runs", "own.db"),
                        "mine|M1|slow");
    assert_string_equal(SQL("SELECT * FROM metrics", "--no-cache", "own.db"), "time|ns|1");
    assert_string_equal(SQL("SELECT DISTINCT is_inlined FROM stack_frames", "own.db"), "0");
    assert_int_equal(RUN("info", "own.db").status, 0);
    read_file("own.db", &after);
    assert_true(text_equal(buffer_text(&before), buffer_text(&after)));
    buffer_clear(&before);
    buffer_clear(&after);
}

TEST(a_migration_runs_no_stored_sql_and_makes_up_no_table)
{
    unpack(1, "endless.db");
    edit("endless.db", "DROP TABLE ls_trace; CREATE VIEW ls_trace AS WITH RECURSIVE n AS"
                       " (SELECT 1 AS weight_unit UNION ALL SELECT 1 FROM n)"
                       " SELECT * FROM n WHERE weight_unit = 0");
    assert_contains(RUN("info", "endless.db").err, "endless.db: cannot upgrade the database");
    unpack(1, "lacking.db");
    edit("lacking.db", "DROP TABLE ls_log");
    assert_contains(RUN("info", "lacking.db").err, "lacks ls_log");
}

TEST(version_1_still_knows_what_it_lost)
{
    unpack(1, "1.db");
    edit("1.db", "DELETE FROM warnings; INSERT INTO warnings VALUES"
                 " ('export-cut-short', 1, '', 'warning'), ('store-damaged:x', 1, '', 'warning'),"
                 " ('symbols-missing', 1, '', 'warning'), ('input-repeated', 1, '', 'note'),"
                 " ('instrument-unknown:XRSamplerRun', 1, '', 'warning'),"
                 " ('instrument-unknown:XRNovelRun', 1, '', 'warning')");
    assert_string_equal(
        SQL("SELECT name FROM warnings WHERE is_loss ORDER BY 1", "--no-cache", "1.db"),
        "export-cut-short\ninstrument-unknown:XRSamplerRun\nstore-damaged:x");
}

TEST(version_1_keeps_its_rows_and_its_index)
{
    unpack(1, "1.db");
    assert_string_equal(
        SQL("SELECT count(*), sum(weight), (SELECT count(*) FROM samples JOIN stack_frames USING "
            "(stack_id)),"
            " (SELECT count(*) FROM intervals), (SELECT sum(duration_ns) FROM signposts), (SELECT "
            "count(*) FROM logs),"
            " (SELECT count(*) FROM counters), (SELECT sum(size) FROM allocations) FROM samples",
            "1.db"),
        "5189|5189000000|29714|1841|7318026400|13|662|321917248");
    const char *screen = RUN("render", "--size=160x50", "--keys=:goto 3.7<Enter>", "1.db").out;
    assert_contains(screen, "in psynch_mutexwait, woken by resizer");
    assert_contains(screen, "[processImage");
    assert_contains(RUN("top", "--format=tsv", "1.db").out,
                    "GridView.draw(_:)\tPhotoLab\t930000000\t");
    assert_contains(RUN("threads", "--format=tsv", "1.db").out,
                    "decoder\t4098\tPhotoLab\t501\texact\tns\t1811628000\t");
    assert_contains(RUN("memory", "--format=tsv", "1.db").out, "\ttotal\t63966976\t38\t");
}

RUN_TESTS(cmocka_unit_test(an_upgraded_database_has_all_that_a_new_one_has),
          cmocka_unit_test(a_migration_keeps_the_users_tables_and_leaves_the_file_alone),
          cmocka_unit_test(a_migration_runs_no_stored_sql_and_makes_up_no_table),
          cmocka_unit_test(version_1_still_knows_what_it_lost),
          cmocka_unit_test(version_1_keeps_its_rows_and_its_index))

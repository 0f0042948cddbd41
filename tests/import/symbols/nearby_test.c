/* Symbols that are used unasked, and the cache that must notice them. */
#include "import/import.h"
#include "tests/support/elf_writer.h"
#include "tests/support/exports.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#define TRACE "here/app.xml"
#define IN_DSYM "/Contents/Resources/DWARF/App"
#define NAMED "work|12"
#define UNNAMED "|"

static const char frame_sql[] = "SELECT symbol, line FROM stack_frames";

/* A relative path is made one within the scratch folder. */
static void write_trace(const char *recorded_path)
{
    char *folder = realpath(".", NULL);
    char *xml = string_printf(
        EXPORT(NODE(TIME_PROFILE SAMPLE(
            10, MAIN_THREAD,
            "<backtrace><frame name=\"0x5141\" addr=\"0x5141\"><binary name=\"App\" path=\"%s/%s\""
            " load-addr=\"0x4000\" UUID=\"A1000000-0000-0000-0000-000000000000\"/></frame>"
            "</backtrace>"))),
        recorded_path[0] == '/' ? "" : folder, recorded_path + (recorded_path[0] == '/'));
    remove_tree("here");
    remove_tree("private");
    write_file(TRACE, text_of(xml));
    setenv("HOME", folder, true);
    free(xml);
    free(folder);
}

/* The list is of pairs: a member's name, and the file that it is to hold. */
static void write_zip(const char *path, const char *const *members)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (; *members; members += 2)
        assert_true(zip_file_add(zip, members[0], zip_source_file(zip, members[1], 0, -1), 0) >= 0);
    assert_int_equal(zip_close(zip), 0);
}

static bool note_work(void *has_worked, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    return *(bool *)has_worked = true;
}

static bool is_cached(const char *path)
{
    bool has_worked = false;
    const struct load_request request = {.inputs = {&path, 1},
                                         .progress = {note_work, &has_worked}};
    trace_close(load_trace(&import_loader, &request, &(struct error){0}));
    return !has_worked;
}

TEST(symbols_are_found_in_each_place)
{
    static const char *const places[] = {
        "here/App",
        "here/App.debug",
        "here/App.app/Contents/MacOS/App",
        "here/App.app.dSYM" IN_DSYM,
        "here/Renamed 1.2.dSYM" IN_DSYM,
        "private/App.app/Contents/MacOS/App",
        "private/App.app/Contents/MacOS/.debug/App.debug",
        "private/App.app.dSYM" IN_DSYM,
        ".debug/.build-id/a1/000000000000000000000000000000000000ff/elf",
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        write_trace("private/App.app/Contents/MacOS/App");
        assert_string_equal(SQL(frame_sql, TRACE), UNNAMED);
        write_elf(places[i], &fixture_program);
        assert_string_equal(SQL(frame_sql, TRACE), NAMED);
        assert_true(is_cached(TRACE));
        assert_int_equal(unlink(places[i]), 0);
        assert_string_equal(SQL(frame_sql, TRACE), UNNAMED);
    }
}

TEST(the_cache_follows_the_file_that_matches_and_no_other)
{
    struct fixture_elf rebuilt = fixture_program;
    rebuilt.build_id[1] = 1;
    remove_tree("cache/lanescope");
    write_trace("private/App");
    write_elf("private/App", &fixture_program);
    assert_string_equal(SQL(frame_sql, TRACE), NAMED);

    write_file("here/notes.txt", TEXT("new"));
    write_elf("here/App", &rebuilt);
    assert_true(is_cached(TRACE));

    write_elf("private/App", &rebuilt);
    assert_string_equal(SQL(frame_sql, TRACE), UNNAMED);
    assert_string_equal(RUN("info", TRACE).err, "");
    assert_int_equal(count_files("cache/lanescope"), 2); /* one entry, and its images */
}

TEST(a_saved_database_holds_no_path_and_is_named_from_beside_it)
{
    struct buffer saved = {0};
    write_trace("private/App");
    assert_int_equal(RUN("import", "-o", "here/app.db", TRACE).status, 0);
    read_file("here/app.db", &saved);
    assert_false(text_contains(buffer_text(&saved), TEXT("private/")));
    buffer_clear(&saved);

    write_elf("here/App.dSYM" IN_DSYM, &fixture_program);
    assert_string_equal(SQL(frame_sql, "here/app.db"), NAMED);
    assert_int_equal(RUN("import", "-o", "here/named.db", TRACE).status, 0);
    assert_true(is_cached("here/named.db")); /* which is to say, opened where it lies */
}

TEST(zips_are_opened)
{
    write_trace("private/App");
    write_elf("apart/App", &fixture_program);
    write_zip("apart/both.zip",
              (const char *[]){"app.xml", TRACE, "App.dSYM" IN_DSYM, "apart/App", NULL});
    write_zip("here/App.app.dSYM.zip", (const char *[]){"App.dSYM" IN_DSYM, "apart/App", NULL});
    assert_int_equal(unlink("apart/App"), 0);
    assert_string_equal(SQL(frame_sql, TRACE), NAMED);
    assert_string_equal(SQL(frame_sql, "apart/both.zip"), NAMED);

    assert_int_equal(truncate("here/App.app.dSYM.zip", 100), 0);
    const struct outcome outcome = RUN("info", TRACE);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "App.app.dSYM.zip: the zip is cut short");
    assert_int_equal(count_files("tmp"), 0);
}

TEST(a_damaged_dsym_is_told_of)
{
    write_trace("private/App");
    write_file("here/App.dSYM" IN_DSYM, TEXT("\xCF\xFA\xED\xFE"));
    const struct outcome outcome = RUN("info", TRACE);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "the first App: the image at byte 0 is cut short");
}

TEST(only_regular_files_are_opened)
{
    write_trace("private/App");
    write_file("private/App.dSYM/Contents/Resources/DWARF/.keep", TEXT(""));
    static const char *const pipes[] = {"private/App",       ("private/App.dSYM" IN_DSYM),
                                        "here/App",          "here/App.dSYM",
                                        "here/App.dSYM.zip", "here/Other.debug"};
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        assert_int_equal(mkfifo(pipes[i], 0600), 0);
    assert_int_equal(symlink("/dev/zero", "private/App.debug"), 0);
    assert_string_equal(SQL(frame_sql, TRACE), UNNAMED);
    assert_string_equal(RUN("info", TRACE).err, "");

    write_trace("here/../private/App");
    write_elf("private/App", &fixture_program);
    assert_string_equal(SQL(frame_sql, TRACE), UNNAMED);
}

RUN_TESTS(cmocka_unit_test(symbols_are_found_in_each_place),
          cmocka_unit_test(the_cache_follows_the_file_that_matches_and_no_other),
          cmocka_unit_test(a_saved_database_holds_no_path_and_is_named_from_beside_it),
          cmocka_unit_test(zips_are_opened), cmocka_unit_test(a_damaged_dsym_is_told_of),
          cmocka_unit_test(only_regular_files_are_opened))

/* The cache and saved databases: nothing stale, nothing half-written, no input touched. */
#include "core/cache.h"
#include "core/format.h"
#include "import/import.h"
#include "tests/support/bundle_fixture.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE "cache/lanescope"

static void write_bundle(const char *path, uint64_t time_ns)
{
    struct bundle_fixture fixture = {path, XCODE_16, 1};
    fixture_store(&fixture, "moments", "time:StartTime/T", NUMBERS(time_ns));
    fixture_end_run(&fixture);
    fixture_form(&fixture);
}

/* Counts reports, and cancels at the one that `*context` counts down to. */
static bool count_down(void *context, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    return --*(int *)context != 0;
}

static bool is_imported(const char *path)
{
    int reports_left = -1;
    const struct load_request request = {.inputs = {&path, 1},
                                         .progress = {count_down, &reports_left}};
    struct error error = {0};
    trace_close(load_trace(&import_loader, &request, &error));
    assert_string_equal(error.message, "");
    return reports_left != -1;
}

static void edit_database(const char *path, const char *sql)
{
    struct db db;
    db_open(&db, path, DB_WRITE);
    db_script(&db, sql);
    db_script(&db, "COMMIT");
    assert_string_equal(db.error.message, "");
    db_close(&db);
}

static void damage_entries(void)
{
    DIR *folder = opendir(CACHE);
    assert_non_null(folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char *path = string_printf(CACHE "/%s", entry->d_name);
        if (entry->d_name[0] != '.')
            assert_int_equal(truncate(path, 20000), 0);
        free(path);
    }
    if (folder)
        closedir(folder);
}

TEST(the_second_open_is_cached_until_the_input_changes)
{
    remove_tree(CACHE);
    write_bundle("a.trace", 10);
    assert_true(is_imported("a.trace"));
    assert_false(is_imported("a.trace"));
    struct stat status;
    assert_int_equal(stat(CACHE, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);

    write_bundle("a.trace", 1234567);
    assert_string_equal(SQL("SELECT start_ns FROM intervals", "a.trace"), "1234567");
    damage_entries();
    assert_true(is_imported("a.trace"));
    assert_false(is_imported("a.trace"));
}

TEST(an_entry_found_damaged_while_browsing_is_made_again)
{
    const char *path = "a.trace";
    write_bundle(path, 10);
    assert_true(is_imported(path));
    char *entry = cache_entry_path(&(struct load_request){.inputs = {&path, 1}});
    edit_database(entry, "UPDATE ls_chunk SET marks = x'ffffffff'");
    free(entry);
    assert_contains(RUN("render", path).err, "the cache was damaged");
    assert_int_equal(RUN("render", path).status, 0);
}

TEST(the_cache_is_bounded_and_optional)
{
    remove_tree(CACHE);
    write_bundle("a.trace", 10);
    write_bundle("b.trace", 20);
    assert_int_equal(RUN("info", "--no-cache", "a.trace").status, 0);
    assert_int_equal(count_files(CACHE), 0);

    setenv("LANESCOPE_CACHE_MB", "0", 1);
    assert_true(is_imported("a.trace") && is_imported("b.trace"));
    assert_int_equal(count_files(CACHE), 1);
    unsetenv("LANESCOPE_CACHE_MB");

    remove_tree(CACHE);
    write_file(CACHE, TEXT("a file is in the way"));
    assert_string_equal(SQL("SELECT start_ns FROM intervals", "b.trace"), "20");
    assert_int_equal(count_files("tmp"), 0);
    remove_tree(CACHE);
}

TEST(cancelling_at_any_point_leaves_nothing_behind)
{
    const char *path = "a.trace";
    write_bundle(path, 10);
    write_file("out/kept.db", TEXT("precious"));
    remove_tree(CACHE);
    struct buffer content = {0};
    int cancelled = 0;
    for (;; cancelled++) {
        int reports_left = cancelled + 1;
        const struct load_request request = {.inputs = {&path, 1},
                                             .progress = {count_down, &reports_left}};
        struct error error = {0};
        struct trace *trace = load_trace(&import_loader, &request, &error);
        trace_close(trace);
        if (trace)
            break;
        assert_contains(error.message, "cancelled");
        reports_left = cancelled + 1;
        assert_null(load_and_save(&import_loader, &request, "out/kept.db", &(struct error){0}));
        read_file("out/kept.db", &content);
        assert_string_equal(buffer_string(&content), "precious");
        assert_int_equal(count_files("out") + count_files(CACHE) + count_files("tmp"), 1);
    }
    assert_true(cancelled > 3);
    buffer_clear(&content);
}

TEST(a_saved_database_stands_alone_and_never_replaces_an_input)
{
    write_bundle("a.trace", 10);
    zip_folder("a.trace", "a.zip");
    assert_int_equal(symlink("a.zip", "link.db"), 0);
    assert_contains(RUN("import", "-o", "./a.zip", "a.zip").err, "would change the input");
    assert_contains(RUN("import", "-o", "link.db", "a.zip").err, "would change the input");
    assert_contains(RUN("import", "-o", "a.trace/form.template", "a.trace").err,
                    "would change the input");
    assert_contains(RUN("import", "-o", "no/such/folder.db", "a.zip").err, "cannot write");

    assert_int_equal(RUN("import", "a.zip", "-o", "saved.db").status, 0);
    assert_int_equal(RUN("import", "saved.db", "-ocopy.db").status, 0);
    remove_tree("a.trace");
    assert_string_equal(SQL("SELECT start_ns FROM intervals", "copy.db"), "10");
}

static const char *complaint_after(const char *sql)
{
    assert_int_equal(RUN("demo", "-o", "edited.db").status, 0);
    edit_database("edited.db", sql);
    const struct outcome outcome = RUN("render", "edited.db");
    assert_int_equal(outcome.status, 1);
    return outcome.err;
}

TEST(a_foreign_or_damaged_database_is_refused)
{
    assert_contains(complaint_after("PRAGMA application_id = 5"), "not saved by lanescope");
    assert_contains(
        complaint_after(label_printf("PRAGMA user_version = %d", FORMAT_VERSION + 1).text),
        "use a newer lanescope");
    assert_contains(complaint_after("UPDATE ls_lane SET next_sibling = id"), "damaged");
    assert_contains(complaint_after("UPDATE ls_lane SET parent = id WHERE id > 1"), "damaged");
    assert_contains(complaint_after("UPDATE ls_chunk SET marks = x'ffffffff'"), "damaged");
}

RUN_TESTS(cmocka_unit_test(the_second_open_is_cached_until_the_input_changes),
          cmocka_unit_test(an_entry_found_damaged_while_browsing_is_made_again),
          cmocka_unit_test(the_cache_is_bounded_and_optional),
          cmocka_unit_test(cancelling_at_any_point_leaves_nothing_behind),
          cmocka_unit_test(a_saved_database_stands_alone_and_never_replaces_an_input),
          cmocka_unit_test(a_foreign_or_damaged_database_is_refused))

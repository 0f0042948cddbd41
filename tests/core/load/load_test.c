/* The cache and saved databases: nothing stale, nothing half-written, no input touched. */
#include "core/load/cache.h"
#include "core/query/sql.h"
#include "import/import.h"
#include "tests/support/bundle_fixture.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CACHE "cache/lanescope"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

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

static char *entry_of(const char *path)
{
    char *entry = cache_entry_path(&(struct load_request){.inputs = {&path, 1}});
    assert_non_null(entry);
    return entry;
}

/* Folded stacks, whose database grows with their number. */
static void write_stacks(const char *path, int count)
{
    struct buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(&text, "main;function_%0200d 1\n", i);
    write_file(path, buffer_text(&text));
    buffer_clear(&text);
}

#define TOTAL "SELECT sum(weight) FROM samples"

static off_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void overwrite(const char *path, off_t offset, struct text bytes)
{
    const int descriptor = open(path, O_WRONLY);
    assert_int_equal(pwrite(descriptor, bytes.data, bytes.length, offset), bytes.length);
    close(descriptor);
}

static void assert_holds(const char *path, const char *expected)
{
    struct buffer content = {0};
    read_file(path, &content);
    assert_string_equal(buffer_string(&content), expected);
    buffer_clear(&content);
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
}

TEST(a_change_that_keeps_the_size_and_the_date_is_noticed)
{
    struct stat before;
    write_file("a.folded", TEXT("main;work 1\n"));
    assert_int_equal(stat("a.folded", &before), 0);
    assert_string_equal(SQL(TOTAL, "a.folded"), "1");
    /* The kernel dates files by its tick. */
    for (struct stat now = before;
         now.st_ctime == before.st_ctime && now.st_ctim.tv_nsec == before.st_ctim.tv_nsec;
         stat("a.folded", &now))
        overwrite("a.folded", 0, TEXT("main;work 2\n"));
    const struct timespec dates[] = {{.tv_nsec = UTIME_OMIT}, before.st_mtim};
    assert_int_equal(utimensat(AT_FDCWD, "a.folded", dates, 0), 0);
    assert_string_equal(SQL(TOTAL, "a.folded"), "2");
}

/* The real importer, and then what the test has it do before the database is finished. */
static void (*meanwhile)(void);

static bool import_and_meddle(const struct load_request *request, struct writer *writer,
                              struct error *error)
{
    const bool is_imported = import_loader.import(request, writer, error);
    meanwhile();
    return is_imported;
}

static struct trace *load_meddled(const char *path, const char *output, void (*meddle)(void))
{
    struct loader loader = import_loader;
    loader.import = import_and_meddle;
    meanwhile = meddle;
    const struct load_request request = {.inputs = {&path, 1}, .skips_cache = output && !*output};
    struct error error = {0};
    struct trace *trace =
        output && *output ? load_and_save(&loader, &request,
                                          (struct output_request){output, REPLACE_ANYTHING}, &error)
                          : load_trace(&loader, &request, &error);
    assert_string_equal(error.message, "");
    return trace;
}

#define TO_CACHE NULL
#define TO_TMPDIR ""

static void rewrite_input(void)
{
    write_stacks("a.folded", 7);
}

TEST(an_input_that_changes_during_the_import_is_told_of_and_not_cached)
{
    remove_tree(CACHE);
    write_stacks("a.folded", 3);
    struct trace *trace = load_meddled("a.folded", TO_CACHE, rewrite_input);
    assert_int_equal(trace->warning_count, 1);
    assert_string_equal(trace->warnings.items[0].name, "input-changed");
    trace_close(trace);
    assert_int_equal(count_files(CACHE), 0);
    assert_string_equal(SQL(TOTAL, "a.folded"), "7");
}

static void import_the_same(void)
{
    assert_string_equal(SQL(TOTAL, "a.folded"), "5");
    assert_int_equal(RUN("import", "a.folded", "-o", "twice/a.db").status, 0);
}

TEST(two_imports_at_once_both_finish)
{
    remove_tree(CACHE);
    mkdir("twice", 0700);
    write_stacks("a.folded", 5);
    trace_close(load_meddled("a.folded", TO_CACHE, import_the_same));
    trace_close(load_meddled("a.folded", "twice/a.db", import_the_same));
    assert_false(is_imported("a.folded"));
    assert_string_equal(SQL(TOTAL, "a.folded"), "5");
    assert_string_equal(SQL(TOTAL, "twice/a.db"), "5");
    assert_int_equal(count_files(CACHE) + count_files("twice"), 2);
}

static void die(void)
{
    raise(SIGKILL);
}

static void age_files(const char *folder)
{
    glob_t found;
    const struct timespec yesterday = {time(NULL) - 86400, 0};
    assert_int_equal(glob(label_printf("%s/*", folder).text, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        utimensat(AT_FDCWD, found.gl_pathv[i], (struct timespec[]){yesterday, yesterday}, 0);
    globfree(&found);
}

TEST(a_killed_import_leaves_only_a_temporary_file_which_a_later_one_removes)
{
    static const struct {
        const char *output, *folder, *command, *option;
        size_t file_count;
    } cases[] = {
        {TO_CACHE, CACHE, "info", "--format=tsv", 2},
        {TO_TMPDIR, "tmp", "info", "--no-cache", 1},
        {"killed/kept.db", "killed", "import", "-okilled/other.db", 2},
    };
    remove_tree(CACHE);
    write_stacks("a.folded", 5);
    write_stacks("b.folded", 6);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct label kept = label_printf("%s/kept.db", cases[i].folder);
        write_file(kept.text, TEXT("precious"));
        const pid_t child = fork();
        if (child == 0)
            load_meddled("a.folded", cases[i].output, die);
        assert_int_equal(waitpid(child, NULL, 0), child);
        assert_int_equal(count_files(cases[i].folder), 2);

        assert_int_equal(RUN(cases[i].command, cases[i].option, "b.folded").status, 0);
        assert_int_equal(count_files(cases[i].folder), cases[i].file_count);
        assert_holds(kept.text, "precious");
        unlink(kept.text);
    }
    assert_string_equal(SQL(TOTAL, "a.folded"), "5");
}

static void import_another_a_day_later(void)
{
    age_files("slow");
    assert_int_equal(RUN("demo", "-o", "slow/demo.db").status, 0);
}

TEST(the_temporary_file_of_a_slow_import_is_left_alone)
{
    mkdir("slow", 0700);
    write_stacks("a.folded", 5);
    trace_close(load_meddled("a.folded", "slow/a.db", import_another_a_day_later));
    assert_string_equal(SQL(TOTAL, "slow/a.db"), "5");
}

TEST(an_entry_that_is_cut_is_made_again)
{
    struct rng rng = {9};
    write_stacks("a.folded", 100);
    assert_true(is_imported("a.folded"));
    char *entry = entry_of("a.folded");
    for (int round = 0; round < 6; round++) {
        assert_false(is_imported("a.folded"));
        assert_int_equal(truncate(entry, rng_below(&rng, size_of(entry) * 9 / 10)), 0);
        assert_true(is_imported("a.folded"));
    }
    free(entry);
}

TEST(an_entry_that_is_damaged_while_it_is_open_is_removed)
{
    const char *path = "a.folded";
    write_stacks(path, 1000);
    assert_true(is_imported(path));
    struct error error = {0};
    struct trace *trace =
        load_trace(&import_loader, &(struct load_request){.inputs = {&path, 1}}, &error);
    char *entry = entry_of(path);
    assert_int_equal(truncate(entry, 20000), 0);
    const struct sql_request query = {.sql = "SELECT max(symbol) FROM stack_frames"};
    assert_false(sql_run(trace, &query, NULL, &error));
    assert_non_null(trace_error(trace));
    trace_close(trace);
    assert_int_not_equal(access(entry, F_OK), 0);
    free(entry);
}

static struct outcome run_with_room(off_t room_bytes, const char *command, const char *option)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)room_bytes, usual.rlim_max});
    const struct outcome outcome =
        RUN(command, option, "a.folded", option[1] == 'o' ? "--force" : NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    return outcome;
}

TEST(a_disk_that_fills_at_any_point_gives_one_error_and_loses_nothing)
{
    write_stacks("a.folded", 2000);
    assert_int_equal(RUN("import", "-o", "whole.db", "a.folded").status, 0);
    const off_t size_bytes = size_of("whole.db");
    write_file("full/kept.db", TEXT("precious"));
    remove_tree(CACHE);
    for (off_t room_bytes = size_bytes - 1; room_bytes >= 0; room_bytes -= size_bytes / 12) {
        struct outcome outcome = run_with_room(room_bytes, "import", "-ofull/kept.db");
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, "/full/: File too large; free some space, or name another");
        outcome = run_with_room(room_bytes, "top", "--limit=1");
        assert_int_equal(outcome.status, 1);
        assert_string_equal(outcome.out, "");
        assert_contains(outcome.err, "/tmp/: File too large; free some space, or set TMPDIR");
        assert_holds("full/kept.db", "precious");
        assert_int_equal(count_files("full") + count_files(CACHE) + count_files("tmp"), 1);
    }
}

TEST(an_input_that_names_its_target_adds_no_run_beside_another)
{
    struct writer *writer = begin_database("runs.db");
    writer_name_target(writer, TEXT("first"));
    writer_add_run(writer, &(struct run){1, false, NO_TEXT, NO_TIME, NO_DURATION});
    writer_add_run(writer, &(struct run){2, true, NO_TEXT, NO_TIME, NO_DURATION});
    writer_name_target(writer, TEXT("second"));
    struct trace *trace = finish_database(writer, "runs.db");
    assert_int_equal(trace->runs.count, 2);
    assert_null(trace->runs.items[0].target);
    assert_int_equal(trace_loaded_run(trace)->number, 2);
    assert_string_equal(trace_loaded_run(trace)->target, "first");
    trace_close(trace);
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

    /* Others could plant entries in the second. Root can write in the first. */
    static const mode_t modes[] = {0500, 0777};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_true(mkdir(CACHE, 0) == 0 && chmod(CACHE, modes[i]) == 0);
        assert_string_equal(SQL("SELECT start_ns FROM intervals", "b.trace"), "20");
        assert_int_equal(count_files(CACHE), i == 0 && geteuid() == 0);
        remove_tree(CACHE);
    }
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
        assert_null(load_and_save(&import_loader, &request,
                                  (struct output_request){"out/kept.db", REPLACE_ANYTHING},
                                  &(struct error){0}));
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
    assert_true(link("a.zip", "hard.db") == 0 && symlink("a.trace", "folder") == 0);
    assert_contains(RUN("import", "-o", "hard.db", "a.zip").err, "would change the input");
    assert_contains(RUN("import", "-o", "a.zip", "link.db").err, "would change the input");
    assert_contains(RUN("import", "-o", "folder/new.db", "a.trace/").err, "would change the input");
    static const char *const options[] = {"--package", "--codes", "--symbols"};
    write_file("given", TEXT("precious"));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_contains(RUN("import", "-o", "given", options[i], "./given", "a.zip").err,
                        "would change the input");
    assert_holds("given", "precious");
    assert_contains(RUN("import", "-o", "no/such/folder.db", "a.zip").err, "cannot write");

    assert_int_equal(RUN("import", "a.zip", "-o", "saved.db").status, 0);
    assert_int_equal(RUN("import", "saved.db", "-ocopy.db").status, 0);
    remove_tree("a.trace");
    assert_string_equal(SQL("SELECT start_ns FROM intervals", "copy.db"), "10");
}

TEST(an_entry_that_is_open_is_neither_trimmed_nor_replaced)
{
    const char *path = "a.folded";
    remove_tree(CACHE);
    write_stacks(path, 5);
    write_stacks("b.folded", 6);
    struct trace *trace = load_trace(&import_loader, &(struct load_request){.inputs = {&path, 1}},
                                     &(struct error){0});
    setenv("LANESCOPE_CACHE_MB", "0", 1);
    assert_true(is_imported("b.folded"));
    unsetenv("LANESCOPE_CACHE_MB");
    assert_int_equal(count_files(CACHE), 2);

    char *entry = entry_of(path);
    overwrite(entry, 0, TEXT("rot!"));
    assert_string_equal(SQL(TOTAL, path), "5");
    assert_int_equal(db_number(&trace->db, TOTAL), 5);
    trace_close(trace);
    assert_int_equal(count_files(CACHE), 2);
    free(entry);
}

RUN_TESTS(cmocka_unit_test(the_second_open_is_cached_until_the_input_changes),
          cmocka_unit_test(a_change_that_keeps_the_size_and_the_date_is_noticed),
          cmocka_unit_test(an_input_that_changes_during_the_import_is_told_of_and_not_cached),
          cmocka_unit_test(two_imports_at_once_both_finish),
          cmocka_unit_test(a_killed_import_leaves_only_a_temporary_file_which_a_later_one_removes),
          cmocka_unit_test(the_temporary_file_of_a_slow_import_is_left_alone),
          cmocka_unit_test(an_entry_that_is_cut_is_made_again),
          cmocka_unit_test(an_entry_that_is_damaged_while_it_is_open_is_removed),
          cmocka_unit_test(a_disk_that_fills_at_any_point_gives_one_error_and_loses_nothing),
          cmocka_unit_test(an_input_that_names_its_target_adds_no_run_beside_another),
          cmocka_unit_test(the_cache_is_bounded_and_optional),
          cmocka_unit_test(cancelling_at_any_point_leaves_nothing_behind),
          cmocka_unit_test(a_saved_database_stands_alone_and_never_replaces_an_input),
          cmocka_unit_test(an_entry_that_is_open_is_neither_trimmed_nor_replaced))

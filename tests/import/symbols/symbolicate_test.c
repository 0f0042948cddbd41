/* --symbols, on Mach-O files from our own writer. */
#include "core/query/overview.h"
#include "import/import.h"
#include "import/symbols/binary/symbol_table.h"
#include "tests/support/macho_writer.h"

#define APP_UUID "A1000000-0000-0000-0000-000000000000"

static const char names_sql[] =
    "SELECT coalesce(symbol, '?') FROM samples JOIN stack_frames USING (stack_id) ORDER BY "
    "time_ns";

#define APP_NAMES "?\nmain\nphoto::decode()\nphoto::decode()\nrun()\n-[View draw]\n?"

static const struct fixture_image app = {
    .uuid = {0xA1},
    .symbols = {{"__mh_execute_header", 0, FIXTURE_EXTERNAL},
                {"_alias", 0x1000, FIXTURE_LOCAL},
                {"_main", 0x1000, FIXTURE_EXTERNAL},
                {"-[View draw]", 0x1300, FIXTURE_LOCAL},
                {"__ZN5photo6decodeEv", 0x1100, FIXTURE_LOCAL},
                {"ltmp1", 0x1110, FIXTURE_LOCAL},
                {"_note", 0x1120, FIXTURE_DEBUG_NOTE},
                {"_import", 0x1130, FIXTURE_UNDEFINED},
                {"_$s3App3runyyF", 0x1200, FIXTURE_EXTERNAL}},
};

static const struct fixture_image stripped = {
    .uuid = {0xA1},
    .symbols = {{"_main", 0x1000, FIXTURE_EXTERNAL}},
    .function_starts = {0x1000, 0x1100, 0x1200, 0x1300},
};

static const struct fixture_image stranger = {
    .uuid = {0xB2},
    .symbols = {{"_stranger", 0x1000, FIXTURE_EXTERNAL}},
};

/* Apart from the symbols, which would otherwise be found unasked. */
static void write_trace(void)
{
    write_file("traces/.keep", TEXT(""));
    const uint64_t offsets[] = {CODE_START - 1, 0x10FF,       0x1100,  0x11FF,
                                0x1200,         CODE_END - 1, CODE_END};
    write_unnamed_trace("traces/app.db", app.uuid, offsets, COUNT_OF(offsets));
}

TEST(frames_are_named_and_the_input_is_untouched)
{
    struct buffer before = {0}, after = {0};
    write_trace();
    write_macho("App", &app);
    read_file("traces/app.db", &before);
    assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "App"), APP_NAMES);
    assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "App", "--no-cache"),
                        APP_NAMES);
    assert_string_equal(SQL("SELECT raw_symbol FROM stack_frames WHERE symbol = 'main'",
                            "traces/app.db", "--symbols", "App"),
                        "_main");
    read_file("traces/app.db", &after);
    assert_true(text_equal(buffer_text(&before), buffer_text(&after)));
    assert_string_equal(SQL("SELECT count(symbol) FROM stack_frames", "traces/app.db"), "0");
    buffer_clear(&before);
    buffer_clear(&after);
}

TEST(the_right_architecture_of_a_universal_file_is_used)
{
    write_trace();
    for (int variant = 0; variant < 4; variant++) {
        struct fixture_image images[] = {stranger, app};
        images[1].is_32_bit = variant & 1;
        struct buffer file = {0};
        add_universal(&file, images, COUNT_OF(images), variant & 2);
        write_file("Universal", buffer_text(&file));
        buffer_clear(&file);
        assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "Universal", "--no-cache"),
                            APP_NAMES);
    }
}

TEST(a_stripped_function_is_not_blamed_on_its_neighbour)
{
    write_trace();
    write_macho("Stripped", &stripped);
    assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "Stripped"),
                        "?\nmain\n?\n?\n?\n?\n?");

    struct fixture_image bare = stripped;
    bare.symbols[0].name = NULL;
    write_macho("Bare", &bare);
    assert_contains(RUN("info", "traces/app.db", "--symbols", "Bare").err, "give its dSYM");
}

TEST(a_folder_is_searched_and_the_dsym_wins)
{
    struct fixture_image misleading = stripped;
    misleading.function_starts[0] = 0;
    write_trace();
    write_macho("build/App.app/App", &misleading);
    write_macho("build/App.dSYM/Contents/Resources/DWARF/App", &app);
    write_macho("build/Other", &stranger);
    write_file("build/Main.class", TEXT("\xCA\xFE\xBA\xBE\0\0\0\x34"));
    write_file("build/empty", TEXT(""));
    assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "build/App.dSYM/"), APP_NAMES);
    assert_string_equal(SQL(names_sql, "traces/app.db", "--symbols", "build"), APP_NAMES);
    assert_string_equal(RUN("info", "traces/app.db", "--symbols", "build").err, "");

    write_file("build/cut", TEXT("\xCF\xFA\xED\xFE"));
    const struct outcome outcome = RUN("info", "traces/app.db", "--symbols", "build");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "the first cut: the image at byte 0 is cut short");
}

TEST(names_are_saved_and_can_be_added_in_steps)
{
    write_trace();
    write_macho("Stripped", &stripped);
    write_macho("Other", &stranger);
    write_macho("App", &app);
    assert_int_equal(RUN("import", "-o", "traces/1.db", "traces/app.db", "--symbols", "Stripped",
                         "--symbols", "Other")
                         .status,
                     0);
    assert_contains(RUN("info", "traces/1.db").err, "Other matches no image");
    assert_string_equal(RUN("import", "-o", "traces/2.db", "traces/1.db", "--symbols", "App").err,
                        "");
    assert_string_equal(SQL(names_sql, "traces/2.db"), APP_NAMES);
    assert_string_equal(
        SQL("SELECT count FROM warnings WHERE name = 'symbols-added'", "traces/2.db"), "4");

    /* Two addresses of one function now count together. */
    struct error error = {0};
    struct trace *trace = trace_open("traces/2.db", &error);
    struct hot_function hottest;
    assert_int_equal(overview_hot_functions(trace, false, &hottest, 1), 1);
    assert_int_equal((int)(hottest.share * 7 + 0.5), 2);
    trace_close(trace);

    assert_contains(RUN("import", "-o", "App", "traces/app.db", "--symbols", "App").err,
                    "would change the input App");
}

TEST(info_lists_the_images_that_lack_names)
{
    write_trace();
    write_macho("App", &app);
    assert_contains(RUN("info", "--format=csv", "traces/app.db").out,
                    "images without names,App,7,," APP_UUID);
    assert_contains(RUN("info", "--format=csv", "traces/app.db", "--symbols", "App").out,
                    "images without names,App,2,," APP_UUID " (partly named)");
    write_unnamed_trace("traces/main.db", app.uuid, (const uint64_t[]){CODE_START}, 1);
    assert_lacks(RUN("info", "traces/main.db", "--symbols", "App").out, "images without names");
}

static void check_failure(const char *symbols, const char *message)
{
    const struct outcome outcome = RUN("info", "traces/app.db", "--symbols", symbols);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, message);
}

TEST(a_path_that_is_of_no_use_says_why)
{
    write_trace();
    write_macho("Other", &stranger);
    for (int time = 0; time < 2; time++) { /* the second from the cache */
        const struct outcome outcome = RUN("info", "traces/app.db", "--symbols", "Other");
        assert_int_equal(outcome.status, 0);
        assert_contains(outcome.err, "Other matches no image of this trace: it has UUID B2000000-");
    }
    write_file("notes/a.txt", TEXT("hello"));
    write_file("Cut", TEXT("\xCA\xFE\xBA\xBE\0\0\0\1"));
    check_failure("missing", "--symbols missing: No such file");
    check_failure("notes", "notes holds no Mach-O file");
    check_failure("notes/a.txt", "notes/a.txt is not a Mach-O file");
    check_failure("Cut", "Cut: architecture 1 lies past the end");
}

static bool cancel_naming(void *context, const char *stage, double fraction)
{
    (void)context, (void)fraction;
    return strcmp(stage, "Naming frames") != 0;
}

TEST(cancelling_saves_nothing)
{
    write_trace();
    write_macho("App", &app);
    write_file("out/kept", TEXT(""));
    const struct load_request request = {.inputs = {(const char *[]){"traces/app.db"}, 1},
                                         .symbols = {(const char *[]){"App"}, 1},
                                         .progress = {cancel_naming}};
    struct error error = {0};
    assert_null(
        load_and_save(&import_loader, &request, (struct output_request){"out/named.db"}, &error));
    assert_contains(error.message, "cancelled");
    assert_int_equal(count_files("out"), 1);
}

/* Returns whether the file is sound and has `_main`. */
static bool read_damaged(struct text content)
{
    write_file("Damaged", content);
    struct objects images = {0};
    struct error error = {0};
    const bool is_sound = objects_list("Damaged", &images, &error);
    assert_int_equal(is_sound, !error_is_set(&error));
    bool has_main = false;
    ARRAY_EACH (const struct object, image, &images) {
        struct symbol_table table = {0};
        assert_true(symbol_table_read(&table, "Damaged", image, &error));
        has_main |= text_is(text_of(symbol_table_find(&table, CODE_START)), "_main");
        symbol_table_clear(&table);
    }
    objects_clear(&images);
    return is_sound && has_main;
}

TEST(damaged_files_are_survived)
{
    struct buffer file = {0};
    add_universal(&file, (const struct fixture_image[]){stripped, app}, 2, false);
    assert_true(read_damaged(buffer_text(&file)));
    for (size_t length = 0; length < file.length; length++)
        assert_false(read_damaged((struct text){file.data, length}));
    struct rng rng = {1};
    for (size_t at = 0; at < file.length; at++) {
        const char original = file.data[at];
        file.data[at] = (char)rng_below(&rng, 256);
        read_damaged(buffer_text(&file));
        file.data[at] = original;
    }
    buffer_clear(&file);
}

RUN_TESTS(cmocka_unit_test(frames_are_named_and_the_input_is_untouched),
          cmocka_unit_test(the_right_architecture_of_a_universal_file_is_used),
          cmocka_unit_test(a_stripped_function_is_not_blamed_on_its_neighbour),
          cmocka_unit_test(a_folder_is_searched_and_the_dsym_wins),
          cmocka_unit_test(names_are_saved_and_can_be_added_in_steps),
          cmocka_unit_test(info_lists_the_images_that_lack_names),
          cmocka_unit_test(a_path_that_is_of_no_use_says_why),
          cmocka_unit_test(cancelling_saves_nothing), cmocka_unit_test(damaged_files_are_survived))

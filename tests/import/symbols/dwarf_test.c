/* Lines and inlined calls from the DWARF of our own writer, sound and damaged. */
#include "import/symbols/dwarf/child.h"
#include "tests/support/elf_writer.h"

#define TRACE "traces/app.db"

static const char chains_sql[] =
    "SELECT group_concat(coalesce(symbol, '?') || coalesce(':' || line, ''), ' ')"
    " FROM (SELECT * FROM samples JOIN stack_frames USING (stack_id) ORDER BY time_ns, depth)"
    " GROUP BY time_ns";

#define CHAINS "main:20\nrun:15 main:21\nmix(unsigned int):2 stir:6 work:11\nwork:12\n?"
#define NAMES "main\nmain\nwork\nwork\n?"

/* Apart from the symbols, which would otherwise be found unasked. */
static void write_trace(void)
{
    const uint64_t offsets[] = {0x1000, 0x101F, 0x1120, 0x1140, 0x1200};
    write_file("traces/.keep", TEXT(""));
    write_unnamed_trace(TRACE, fixture_program.build_id, offsets, COUNT_OF(offsets));
}

static void write_frames(const struct frame *frames, size_t count)
{
    write_file(TRACE, TEXT(""));
    struct writer *writer = begin_database(TRACE);
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frames[i];
        frame.image = writer_image(writer, &(struct image){TEXT("App"), fixture_program.build_id});
        frame.has_offset = true;
        const stack_id stack = writer_stack_push(writer, 0, writer_frame(writer, &frame));
        writer_add_sample(writer, &(struct sample){(int64_t)i, writer_thread(writer, 1, 1), NO_CPU,
                                                   STATE_RUNNING, 1, stack});
    }
    trace_close(finish_database(writer, TRACE));
}

static const char *chains_from(const struct fixture_elf *elf)
{
    write_elf("App", elf);
    return SQL(chains_sql, TRACE, "--symbols", "App", "--no-cache");
}

static const char *warnings_from(const struct fixture_elf *elf)
{
    write_elf("App", elf);
    const struct outcome outcome = RUN("info", TRACE, "--symbols", "App", "--no-cache");
    assert_int_equal(outcome.status, 0);
    return outcome.err;
}

TEST(every_kind_of_elf_gives_the_chains)
{
    write_trace();
    for (int variant = 0; variant < 16; variant++) {
        struct fixture_elf elf = fixture_program;
        elf.is_32_bit = variant & 1;
        elf.is_compressed = variant & 2;
        elf.lacks_code = variant & 4;
        elf.load_address = variant & 8 ? 0x400000 : 0;
        assert_string_equal(chains_from(&elf), CHAINS);
    }
    assert_string_equal(SQL("SELECT DISTINCT file, image, raw_symbol, image_offset, is_inlined"
                            " FROM stack_frames WHERE line = 2",
                            TRACE, "--symbols", "App"),
                        "/src/app.c|App|_Z3mixj|4384|1");
}

TEST(either_symbols_or_dwarf_will_do_for_names)
{
    write_trace();
    struct fixture_elf elf = fixture_program;
    elf.functions[0].name = NULL;
    assert_string_equal(chains_from(&elf), CHAINS);
    elf = fixture_program;
    elf.entries = NULL;
    assert_string_equal(chains_from(&elf), NAMES);
    assert_contains(RUN("info", TRACE, "--symbols", "App").out, "App has no DWARF");

    write_elf("App.debug", &fixture_program);
    assert_string_equal(SQL(chains_sql, TRACE, "--symbols", "App"), CHAINS);
    assert_int_equal(remove("App.debug"), 0);
}

TEST(naming_again_changes_nothing)
{
    static const char all_sql[] = "SELECT *, (SELECT count(*) FROM ls_string) FROM ls_frame";
    write_trace();
    write_elf("App", &fixture_program);
    assert_int_equal(RUN("import", "-o", "traces/1.db", TRACE, "--symbols", "App").status, 0);
    char *once = xstrdup(SQL(all_sql, "traces/1.db"));
    assert_string_equal(SQL(all_sql, "traces/1.db", "--symbols", "App"), once);
    assert_string_equal(RUN("info", "traces/1.db", "--symbols", "App").err, "");
    free(once);
}

TEST(a_return_address_is_looked_up_within_its_call)
{
    write_frames((const struct frame[]){{.image_offset = 0x1020},
                                        {.image_offset = 0x1020, .pc_kind = PC_RETURN},
                                        {.image_offset = 0x1100, .pc_kind = PC_RETURN},
                                        {.image_offset = 0x1120, .pc_kind = PC_VAGUE}},
                 4);
    assert_string_equal(chains_from(&fixture_program), "main:22\nrun:15 main:21\nmain:22\nwork");
}

TEST(a_sample_report_gets_the_lines_of_its_calls)
{
    write_elf("App", &fixture_program);
    write_file("traces/sample.txt",
               TEXT("Analysis of sampling App (pid 5) every 1 millisecond\nCall graph:\n"
                    "    3 Thread_7\n"
                    "      3 main  (in App) + 32  [0x5020]\n"
                    "        2 work  (in App) + 32,64  [0x5120,0x5140]\n"
                    "        1 work  (in App) + 64  [0x5140]\n"
                    "Binary Images:\n"
                    "  0x4000 - 0x7fff +App (0) <A1000000-0000-0000-0000-000000000000> /x/App\n"));
    assert_string_equal(SQL("SELECT weight, symbol, line FROM samples JOIN stack_frames"
                            " USING (stack_id) ORDER BY 1, depth",
                            "traces/sample.txt", "--symbols", "App"),
                        "1000000|work|12\n1000000|run|15\n1000000|main|21\n"
                        "2000000|work|\n2000000|run|15\n2000000|main|21");
}

TEST(what_was_recorded_is_kept)
{
    const struct inlined_call same[] = {{TEXT("stir")}, {TEXT("mix"), TEXT("app.c"), 99}};
    const struct inlined_call other[] = {{TEXT("shake")}};
    const struct frame frames[] = {
        {TEXT("work(int)"), .image_offset = 0x1120},
        {TEXT("work"), .image_offset = 0x1121, .file = TEXT("app.c"), .line = 11},
        {TEXT("work"), .image_offset = 0x1122, .file = TEXT("app.c"), .line = 2},
        {TEXT("work"), .image_offset = 0x1123, .file = TEXT("app.c"), .line = 77},
        {TEXT("work"), .image_offset = 0x1124, .file = TEXT("elsewhere.c")},
        {TEXT("work"), .image_offset = 0x1125, .inlined = same, .inlined_count = 2},
        {TEXT("work"), .image_offset = 0x1126, .inlined = other, .inlined_count = 1},
        {TEXT("stir"), .image_offset = 0x1127},
        {TEXT("work"), .image_offset = 0x1127},
    };
    write_frames(frames, COUNT_OF(frames));
    assert_string_equal(chains_from(&fixture_program), "mix(unsigned int):2 stir:6 work(int):11\n"
                                                       "mix(unsigned int):2 stir:6 work:11\n"
                                                       "mix(unsigned int):2 stir:6 work:11\n"
                                                       "work:77\n"
                                                       "work\n"
                                                       "mix:99 stir:6 work:11\n"
                                                       "shake work:11\n"
                                                       "stir\n"
                                                       "work:11");
    assert_string_equal(SQL("SELECT DISTINCT file FROM stack_frames WHERE file NOTNULL ORDER BY 1",
                            TRACE, "--symbols", "App"),
                        "/src/app.c\nelsewhere.c");
}

TEST(dwarf_of_the_same_build_overrules_perf)
{
    write_elf("App", &fixture_program);
    write_file("traces/perf.txt", TEXT("App 1 0.5: PERF_RECORD_MMAP2 1/1: [0x5000(0x1000) @ 0x3000 "
                                       "<a100000000000000000000000000000000000000>]: r-xp /x/App\n"
                                       "App 1 1.0: cycles:\n"
                                       "\t            1120 mix+0x20\n  app.c:2 (inlined)\n"
                                       "\t            1120 work+0x20 (/x/App)\n  app.c:11\n"
                                       "\t            1020 main+0x20 (/x/App)\n  app.c:22\n\n"
                                       "App 1 2.0: cycles:\n"
                                       "\t            1140 work+0x40 (/x/App)\n  app.c:12\n"
                                       "\t            1030 run+0x30\n  app.c:15 (inlined)\n"
                                       "\t            1030 main+0x30 (/x/App)\n  app.c:21\n"));
    assert_string_equal(SQL(chains_sql, "traces/perf.txt", "--symbols", "App"),
                        "mix(unsigned int):2 stir:6 work:11 run:15 main:21\nwork:12 main:22");
    assert_string_equal(
        SQL("SELECT DISTINCT file FROM stack_frames", "traces/perf.txt", "--symbols", "App"),
        "/src/app.c");
}

TEST(addresses_and_lines_that_cannot_be_are_told)
{
    write_trace();
    const struct fixture_entry function = {ENTRY_FUNCTION, 0, "main", 0x1000, 0x1100};
    const struct fixture_entry damaged[][4] = {
        {{ENTRY_ABSTRACT, 0, "run"}, function, {ENTRY_INLINED, 1, NULL, 0x10, 0x20, 0, 21}},
        {function, {ENTRY_FUNCTION, 0, "work", 0x7000000, 0x7000100}},
        {function, {ENTRY_FUNCTION, 0, "work", UINT64_MAX, 0xFF}},
    };
    struct fixture_elf elf = fixture_program;
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        elf.entries = damaged[i];
        assert_contains(warnings_from(&elf), "lies outside the code");
        assert_string_equal(chains_from(&elf), NAMES);
    }
    const struct fixture_row rows[][4] = {{{0x1000, 20}, {0x1100, 21}},
                                          {{0x1000, UINT32_MAX - 5}, {0x1100}}};
    elf = fixture_program;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        memcpy(elf.rows, rows[i], sizeof rows[i]);
        assert_contains(warnings_from(&elf), "a table of lines cannot be read");
        assert_string_equal(chains_from(&elf), NAMES);
    }
}

TEST(a_function_that_the_linker_dropped_gives_nothing)
{
    write_trace();
    struct fixture_elf elf = fixture_program;
    elf.entries = (const struct fixture_entry[]){{ENTRY_ABSTRACT, 0, "dead"},
                                                 {ENTRY_FUNCTION, 0, "dropped", 0, 0x1800},
                                                 {ENTRY_INLINED, 1, NULL, 0x1000, 0x1800, 0, 3},
                                                 {ENTRY_FUNCTION, 0, "main", 0x1000, 0x1100},
                                                 {0}};
    memcpy(elf.rows, (struct fixture_row[]){{0, 50}, {0x1800}, {0x1000, 20}, {0x1100}, {0}},
           5 * sizeof *elf.rows);
    assert_string_equal(chains_from(&elf), "main:20\nmain:20\nwork\nwork\n?");
}

TEST(a_cycle_costs_the_lines_and_is_told)
{
    write_trace();
    struct fixture_elf elf = fixture_program;
    elf.entries = (const struct fixture_entry[]){{ENTRY_LINK, 0, .origin = 0},
                                                 {ENTRY_FUNCTION, 0, "main", 0x1000, 0x1100},
                                                 {ENTRY_INLINED, 1, NULL, 0x1010, 0x1020, 0, 21},
                                                 {0}};
    assert_contains(warnings_from(&elf),
                    "DWARF of App: it is damaged (its references form a cycle)");
    assert_string_equal(chains_from(&elf), NAMES);
}

static const char *warnings_at_depth(int depth)
{
    struct fixture_entry *entries = xcalloc((size_t)depth + 3, sizeof *entries);
    entries[0] = (struct fixture_entry){ENTRY_ABSTRACT, 0, "again"};
    entries[1] = (struct fixture_entry){ENTRY_FUNCTION, 0, "main", 0x1000, 0x1100};
    for (int i = 1; i <= depth; i++)
        entries[1 + i] = (struct fixture_entry){ENTRY_INLINED, i, NULL, 0x1000, 0x1001, 0, 1};
    struct fixture_elf elf = fixture_program;
    elf.entries = entries;
    const char *warnings = warnings_from(&elf);
    free(entries);
    return warnings;
}

TEST(depth_is_bounded)
{
    static const char depth_sql[] = "SELECT max(depth) FROM stack_frames";
    write_trace();
    assert_string_equal(warnings_at_depth(MAX_INLINE_DEPTH), "");
    assert_contains(warnings_at_depth(MAX_INLINE_DEPTH + 1), "inlined deeper than the limit");
    assert_string_equal(SQL(depth_sql, TRACE, "--symbols", "App", "--no-cache"), "256");
    assert_contains(warnings_at_depth(100000), "nest deeper than the limit");
    assert_string_equal(SQL(chains_sql, TRACE, "--symbols", "App", "--no-cache"), NAMES);
}

TEST(a_cut_file_keeps_its_names)
{
    struct buffer file = {0};
    write_trace();
    add_elf(&file, &fixture_program);
    write_file("App", (struct text){file.data, file.length - 1});
    assert_contains(RUN("info", TRACE, "--symbols", "App", "--no-cache").err,
                    ".debug_line: it lies past the end of the file");
    assert_string_equal(SQL(chains_sql, TRACE, "--symbols", "App", "--no-cache"), NAMES);
    buffer_clear(&file);
}

static void count_chain(void *count, const struct debug_chain *chain)
{
    *(size_t *)count += chain->count;
}

/* Returns how many calls were found. */
static size_t look_up(struct text content, const uint64_t *offsets, struct error *error)
{
    size_t count = 0;
    struct objects objects = {0};
    write_file("Damaged", content);
    const bool is_listed = objects_list("Damaged", &objects, error);
    assert_int_equal(is_listed, !error_is_set(error));
    ARRAY_EACH (const struct object, object, &objects) {
        const struct debug_lookup lookup = {"Damaged",   object, offsets, 2,
                                            count_chain, NULL,   &count};
        const bool is_read = debug_look_up_in_child(&lookup, &(struct progress){0}, error);
        assert_int_equal(is_read, !error_is_set(error));
    }
    objects_clear(&objects);
    return count;
}

TEST(damage_anywhere_is_survived)
{
    const uint64_t offsets[] = {0x1010, 0x1120};
    struct buffer file = {0};
    add_elf(&file, &fixture_program);
    assert_int_equal(look_up(buffer_text(&file), offsets, &(struct error){0}), 5);
    struct rng rng = {1};
    for (size_t at = 0; at < file.length;
         at += 1 + (size_t)rng_below(&rng, 4 * (int64_t)stride(4))) {
        const char original = file.data[at];
        file.data[at] = (char)rng_below(&rng, 256);
        look_up(buffer_text(&file), offsets, &(struct error){0});
        file.data[at] = original;
    }

    /* No file crashes every release of the library, but offsets that are not there do. */
    struct error error = {0};
    assert_int_equal(look_up(buffer_text(&file), NULL, &error), 0);
    assert_string_equal(error.message, "it is damaged (its reader crashed)");
    buffer_clear(&file);
}

RUN_TESTS(cmocka_unit_test(dwarf_of_the_same_build_overrules_perf),
          cmocka_unit_test(addresses_and_lines_that_cannot_be_are_told),
          cmocka_unit_test(every_kind_of_elf_gives_the_chains),
          cmocka_unit_test(either_symbols_or_dwarf_will_do_for_names),
          cmocka_unit_test(naming_again_changes_nothing),
          cmocka_unit_test(a_return_address_is_looked_up_within_its_call),
          cmocka_unit_test(a_sample_report_gets_the_lines_of_its_calls),
          cmocka_unit_test(what_was_recorded_is_kept),
          cmocka_unit_test(a_function_that_the_linker_dropped_gives_nothing),
          cmocka_unit_test(a_cycle_costs_the_lines_and_is_told), cmocka_unit_test(depth_is_bounded),
          cmocka_unit_test(a_cut_file_keeps_its_names),
          cmocka_unit_test(damage_anywhere_is_survived))

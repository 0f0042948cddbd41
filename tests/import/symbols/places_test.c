/* The frames of perf's text, which have no offsets and mostly no build id, against ELF. */
#include "core/load/same_function.h"
#include "tests/support/elf_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#define TRACE "traces/perf.txt"
#define HEADING "prog 7 1.000000: 1000 cpu-clock:"
#define MAPPING(id)                                                                \
    "prog 7 0.500000: PERF_RECORD_MMAP2 7/7: [0x55aa00001000(0x1000) @ 0x3000 " id \
    "]: r-xp /gone/prog\n"
#define BUILD_ID "<a1000000000000000000000000000000000000ff>"

#define STACK "mix(unsigned int):2 stir:6 work:11 run:15 main:21"
#define IN_FILE HEADING "\n\t3120 work+0x20 (/gone/prog)\n\t3020 main+0x20 (/gone/prog)\n\n"

static const char stack_sql[] =
    "SELECT group_concat(coalesce(symbol, '?') || coalesce(':' || line, ''), ' ') FROM (SELECT *"
    " FROM samples JOIN stack_frames USING (stack_id) WHERE image = 'prog' ORDER BY time_ns, "
    "depth)";

static void write_old_program(const char *path, const struct fixture_elf *elf)
{
    write_elf(path, elf);
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1000}, {1000}}, 0), 0);
}

static const char *stack_from(const char *text, const struct fixture_elf *elf)
{
    write_old_program("prog", elf);
    write_file(TRACE, text_of(text));
    return SQL(stack_sql, TRACE, "--symbols", "prog", "--no-cache");
}

static const char *warnings_from(const char *symbols)
{
    return RUN("top", TRACE, "--symbols", symbols, "--no-cache").err;
}

TEST(every_way_of_printing_an_address_is_placed)
{
    static const char *const texts[] = {
        IN_FILE,
        HEADING "\n\t55aa00001120 work+0x20 (/gone/prog)\n\t55aa00001020 main+0x20 (/gone/prog)\n",
        HEADING "\n\t3120 work (/gone/prog)\n\t3020 main (/gone/prog)\n",
        HEADING "\n\t3120 [unknown] (/gone/prog)\n\t3020 [unknown] (/gone/prog)\n",
        HEADING "\n\t55aa00001120 [unknown] (/gone/prog+0x3120)\n"
                "\t55aa00001020 main+0x20 (/gone/prog+0x3020)\n",
        MAPPING("fe:00 12 0") HEADING "\n\t55aa00001120 [unknown] (/gone/prog)\n"
                                      "\t55aa00001020 [unknown] (/gone/prog)\n",
        HEADING "\n\tffffffff81000010 fault+0x10 ([kernel.kallsyms])\n"
                "\t3120 work+0x20 (/gone/prog)\n\t3020 main+0x20 (/gone/prog)\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_string_equal(stack_from(texts[i], &fixture_program), STACK);
        assert_contains(warnings_from("prog"), "prog is taken to be the build that ran");
    }
    struct fixture_elf fixed = fixture_program;
    fixed.load_address = 0x400000;
    assert_string_equal(stack_from(HEADING "           401140 [unknown] (/gone/prog)\n", &fixed),
                        "work:12");
}

TEST(one_address_may_be_a_sample_and_a_return)
{
    assert_string_equal(stack_from(HEADING "\n\t3020 main+0x20 (/gone/prog)\n"
                                           "\t3020 main+0x20 (/gone/prog)\n",
                                   &fixture_program),
                        "main:22 run:15 main:21");
}

TEST(a_build_id_settles_it)
{
    assert_string_equal(stack_from(MAPPING(BUILD_ID) IN_FILE, &fixture_program), STACK);
    assert_string_equal(warnings_from("prog"), "");
    struct fixture_elf rebuilt = fixture_program;
    rebuilt.build_id[3] = 1;
    assert_string_equal(stack_from(MAPPING(BUILD_ID) IN_FILE, &rebuilt), "work main");
    assert_contains(warnings_from("prog"), "prog matches no image");

    stack_from(MAPPING(BUILD_ID) MAPPING("<b2>") IN_FILE, &fixture_program);
    assert_string_equal(SQL("SELECT count(image_uuid) FROM stack_frames", TRACE), "0");
}

TEST(a_program_whose_functions_have_moved_is_refused)
{
    for (int change = 0; change < 3; change++) {
        struct fixture_elf rebuilt = fixture_program;
        struct fixture_function *work = &rebuilt.functions[1];
        work->start += change == 0 ? 0x10 : 0;
        work->end = change == 1 ? work->start + 0x20 : work->end;
        work->name = change == 2 ? "work2" : work->name;
        assert_string_equal(stack_from(IN_FILE, &rebuilt), "work main");
        assert_contains(warnings_from("prog"), "it does not have work where the recording does");
    }
    assert_string_equal(stack_from(HEADING "\n\t3f00 puts@plt+0x0 (/gone/prog)\n"
                                           "\t3020 main+0x20 (/gone/prog)\n",
                                   &fixture_program),
                        "puts@plt run:15 main:21");
}

TEST(a_file_newer_than_the_recording_needs_an_older_one_of_its_build)
{
    struct fixture_elf stripped = fixture_program;
    stripped.entries = NULL;
    write_file(TRACE, TEXT(IN_FILE));
    assert_int_equal(utimensat(AT_FDCWD, TRACE, (struct timespec[]){{2000}, {2000}}, 0), 0);
    write_elf("prog.debug", &fixture_program);
    assert_contains(warnings_from("prog.debug"), "it is newer than the recording");
    assert_string_equal(SQL(stack_sql, TRACE, "--symbols", "prog.debug"), "work main");

    write_old_program("traces/prog", &stripped);
    assert_string_equal(SQL(stack_sql, TRACE, "--symbols", "prog.debug"), STACK);
    assert_string_equal(SQL(stack_sql, TRACE), "work main");

    assert_int_equal(RUN("import", "-o", "saved.db", TRACE, "--symbols", "prog.debug").status, 0);
    assert_contains(RUN("top", "saved.db", "--symbols", "prog.debug").err, "is taken to be");
}

TEST(names_are_compared_by_the_functions_own)
{
    static const char *const same[][2] = {
        {"ns::Tree<int>::add", "void ns::Tree<int>::add<long>(long, char const*) const"},
        {"work", "work.constprop.0"},
        {"f", "f(int) [clone .cold]"},
        {"A::operator<", "A::operator<(A const&) const"},
        {"main::{lambda(int)#1}::operator()", "operator()"},
        {"__libc_start_main@@GLIBC_2.34", "__libc_start_main"},
        {"app::run::h0123456789abcdef", "app::run"},
        {"<fn() -> u8 as app::Job>::run", "run"},
        {"app::huge", "_ZN3app4hugeIiEEvv"},
    };
    static const char *const different[][2] = {
        {"work", "work2"},        {"a::f<g>(h)", "g"},        {"-[View draw]", "-[View size]"},
        {"a.part.0", "b.part.0"}, {"a() const", "b() const"}, {"", "a"},
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_true(is_same_function(text_of(same[i][0]), text_of(same[i][1])));
    for (size_t i = 0; i < COUNT_OF(different); i++)
        assert_false(is_same_function(text_of(different[i][0]), text_of(different[i][1])));
}

RUN_TESTS(cmocka_unit_test(every_way_of_printing_an_address_is_placed),
          cmocka_unit_test(one_address_may_be_a_sample_and_a_return),
          cmocka_unit_test(a_build_id_settles_it),
          cmocka_unit_test(a_program_whose_functions_have_moved_is_refused),
          cmocka_unit_test(a_file_newer_than_the_recording_needs_an_older_one_of_its_build),
          cmocka_unit_test(names_are_compared_by_the_functions_own))

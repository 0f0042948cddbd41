/* DWARF from real compilers, against llvm-symbolizer; and a real recording of perf's. Each test is
 * skipped where its tools are not installed. */
#include "tests/support/macho_writer.h"

#include <stdio.h>
#include <sys/wait.h>

#define TOOL_MISSING 77

/* llvm-symbolizer leaves out Mach-O's underscore, and here has no file without a line. */
static const char chains_sql[] =
    "SELECT image_offset, iif(NOT is_inlined AND raw_symbol IN ('_' || symbol, '_main')"
    "  OR raw_symbol GLOB '__Z*', substr(raw_symbol, 2), raw_symbol),"
    " iif(line, file, ''), coalesce(line, 0)"
    " FROM samples JOIN stack_frames USING (stack_id) ORDER BY time_ns, depth";

static void shell(const char *command)
{
    /* NOLINTNEXTLINE(cert-env33-c): every command is a constant */
    const int status = system(command);
    if (WEXITSTATUS(status) == TOOL_MISSING)
        skip();
    assert_int_equal(status, 0);
}

/* Returns how many of the calls are inlined ones. */
static size_t write_trace(const char *chains, const char *uuid_digits)
{
    ARRAY(uint64_t) offsets = {0};
    size_t call_count = 0;
    for (const char *line = chains; *line; line = strchr(line, '\n') + 1, call_count++) {
        const uint64_t offset = strtoull(line, NULL, 10);
        if (!offsets.count || offset != offsets.items[offsets.count - 1])
            ARRAY_PUSH(&offsets, offset);
    }
    uint8_t uuid[UUID_BYTES];
    assert_true(parse_uuid(text_of(uuid_digits), uuid));
    write_unnamed_trace("trace.db", uuid, offsets.items, offsets.count);
    call_count -= offsets.count;
    ARRAY_CLEAR(&offsets);
    return call_count;
}

static void assert_same_lines(const char *actual, const char *expected, const char *symbols)
{
    size_t same = 0, line_start = 0;
    for (; actual[same] && actual[same] == expected[same]; same++)
        line_start = actual[same] == '\n' ? same + 1 : line_start;
    if (actual[same] || strcmp(expected + same, "\n") != 0)
        fail_msg("%s gives\n%.400s\nand not\n%.400s", symbols, actual + line_start,
                 expected + line_start);
}

static void check_family(const char *family)
{
    struct buffer builds = {0}, chains = {0};
    setenv("FAMILY", family, true);
    shell("bash \"$SOURCE_DIR/tests/import/symbols/compile_dwarf.sh\" $FAMILY >builds");
    read_file("builds", &builds);
    assert_true(builds.length);
    for (char *next_line, *line = strtok_r(builds.data, "\n", &next_line); line;
         line = strtok_r(NULL, "\n", &next_line)) {
        char *next_word;
        read_file(label_printf("%s.chains", strtok_r(line, " ", &next_word)).text, &chains);
        assert_in_range(write_trace(chains.data, strtok_r(NULL, " ", &next_word)), 20, SIZE_MAX);
        for (const char *symbols; (symbols = strtok_r(NULL, " ", &next_word));) {
            assert_string_equal(
                RUN("import", "-o", "named.db", "trace.db", "--symbols", symbols).err, "");
            assert_same_lines(SQL(chains_sql, "named.db"), chains.data, symbols);
        }
    }
    buffer_clear(&chains);
    buffer_clear(&builds);
}

TEST(dsyms_agree_with_llvm)
{
    check_family("macho");
}

TEST(clang_agrees_with_llvm)
{
    check_family("clang");
}

TEST(gcc_agrees_with_llvm)
{
    check_family("gcc");
    struct buffer chains = {0};
    read_file("gcc-5.chains", &chains);
    shell("grep gcc-5 builds | cut -d' ' -f2 | tr -d '\\n' >uuid");
    struct buffer uuid = {0};
    read_file("uuid", &uuid);
    write_trace(chains.data, uuid.data);
    assert_string_equal(SQL("SELECT DISTINCT symbol FROM stack_frames"
                            " WHERE raw_symbol IN ('operator()', 'measure') ORDER BY 1",
                            "trace.db", "--symbols", "built/gcc-5"),
                        "geometry::(anonymous namespace)::Ruler::measure\n"
                        "main::{unnamed at line 37}::operator()\n"
                        "main::{unnamed at line 38}::operator()");
    buffer_clear(&uuid);
    buffer_clear(&chains);
}

TEST(rust_agrees_with_llvm)
{
    check_family("rust");
}

#define BUILD                                                       \
    "cc -O2 -g -fno-omit-frame-pointer -Wl,--build-id -o run/prog " \
    "\"$SOURCE_DIR/tests/import/symbols/programs/hash.c\""
#define RECORD "perf record -q -N -e cpu-clock:u -F 2000 -o perf.data"

static const char hottest_sql[] =
    "SELECT symbol, is_inlined, line FROM stack_frames WHERE depth < 3 AND image = 'prog'"
    " AND stack_id = (SELECT stack_id FROM samples JOIN stack_frames USING (stack_id)"
    "  WHERE symbol = 'mix' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1) ORDER BY depth";

#define HOTTEST "mix|1|3\nstir|1|9\nwork|0|10"

TEST(a_recording_of_perf_gets_lines)
{
    shell("mkdir run && " RECORD " true 2>/dev/null || exit 77");
    shell(BUILD " && " RECORD " -g run/prog && perf script -i perf.data >chains.txt && " RECORD
                " run/prog && perf script -i perf.data >flat.txt");
    assert_string_equal(SQL(hottest_sql, "chains.txt", "--symbols", "run/prog"), HOTTEST);
    assert_string_equal(SQL(hottest_sql, "flat.txt", "--symbols", "run/prog"), HOTTEST);

    shell(RECORD " --buildid-mmap -g run/prog 2>/dev/null || exit 77;"
                 "perf script -i perf.data --show-mmap-events >proven.txt");
    assert_string_equal(SQL(hottest_sql, "proven.txt"), HOTTEST);

    shell(BUILD " -O1");
    assert_string_equal(SQL(hottest_sql, "proven.txt"), "");
    assert_string_equal(SQL(hottest_sql, "chains.txt", "--symbols", "run/prog"), "");
}

RUN_TESTS(cmocka_unit_test(dsyms_agree_with_llvm), cmocka_unit_test(clang_agrees_with_llvm),
          cmocka_unit_test(gcc_agrees_with_llvm), cmocka_unit_test(rust_agrees_with_llvm),
          cmocka_unit_test(a_recording_of_perf_gets_lines))

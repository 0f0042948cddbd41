/* --symbols on files from a real linker, against llvm-nm. Skipped where LLVM is not installed. */
#include "tests/support/macho_writer.h"

#include <stdio.h>
#include <sys/wait.h>

#define LOAD_ADDRESS 0x100000000
#define FUNCTION_COUNT 42
#define TOOL_MISSING 77

static const char names_sql[] =
    "SELECT coalesce(raw_symbol, '?') FROM samples JOIN stack_frames USING (stack_id) ORDER BY "
    "time_ns";

static void read_uuid(const char *architecture, uint8_t *uuid)
{
    struct buffer digits = {0};
    read_file(label_printf("%s.uuid", architecture).text, &digits);
    assert_true(digits.length >= 2 * UUID_BYTES);
    for (size_t i = 0; i < UUID_BYTES; i++)
        uuid[i] = (uint8_t)strtoul(label_printf("%.2s", digits.data + 2 * i).text, NULL, 16);
    buffer_clear(&digits);
}

/* Samples the first byte of each function and the byte before the next. Lines are like
 * `0000000100000370 T _main`, where `t` would be a local symbol. */
static void write_trace(const char *architecture, struct buffer *all, struct buffer *exported)
{
    struct buffer listing = {0};
    read_file(label_printf("%s.nm", architecture).text, &listing);
    ARRAY(uint64_t) offsets = {0};
    for (char *line = strtok(listing.data, "\n"); line; line = strtok(NULL, "\n")) {
        const uint64_t offset = strtoull(line, &line, 16) - LOAD_ADDRESS;
        if (offsets.count)
            offsets.items[offsets.count - 1] = offset - 1;
        for (int i = 0; i < 2; i++) {
            buffer_printf(all, "%s%s", offsets.count ? "\n" : "", line + 3);
            buffer_printf(exported, "%s%s", offsets.count ? "\n" : "",
                          line[1] == 'T' ? line + 3 : "?");
            ARRAY_PUSH(&offsets, offset);
        }
    }
    assert_int_equal(offsets.count, 2 * FUNCTION_COUNT);
    uint8_t uuid[UUID_BYTES];
    read_uuid(architecture, uuid);
    write_file("traces/.keep", TEXT("")); /* beside the trace, symbols are found unasked */
    write_unnamed_trace("traces/trace.db", uuid, offsets.items, offsets.count);
    ARRAY_CLEAR(&offsets);
    buffer_clear(&listing);
}

static void check_names(const char *architecture, const char *suffix, const struct buffer *expected)
{
    assert_string_equal(SQL(names_sql, "traces/trace.db", "--symbols",
                            label_printf("%s%s", architecture, suffix).text),
                        buffer_string(expected));
}

TEST(names_agree_with_llvm_nm)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    const int status = system("sh \"$SOURCE_DIR/tests/import/symbols/link_macho.sh\"");
    if (WEXITSTATUS(status) == TOOL_MISSING)
        skip();
    assert_int_equal(status, 0);

    static const char *const architectures[] = {"arm64", "x86_64"};
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        struct buffer all = {0}, exported = {0};
        write_trace(architectures[i], &all, &exported);
        check_names(architectures[i], "", &all);
        check_names(architectures[i], ".dSYM", &all);
        check_names(architectures[i], ".stripped", &exported);
        check_names("universal", "", &all);
        check_names(".", "", &all);
        buffer_clear(&all);
        buffer_clear(&exported);
    }
}

RUN_TESTS(cmocka_unit_test(names_agree_with_llvm_nm))

#include "tests/fuzz/excesses.h"

#include "core/base/arith.h"
#include "import/common/io/inflate.h"
#include "tests/support/archiving.h"
#include "tests/support/bundle_fixture.h"
#include "tests/support/capture.h"
#include "tests/support/exports.h"

#include <unistd.h>
#include <zlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* A repetition's texts must be constants. */
#define LITERAL(string)            \
    {                              \
        string, sizeof(string) - 1 \
    }

#define CORE EXCESS_INPUT "/corespace/run1/core/"
#define ROWS_FILE CORE "stores/indexed-store-0/bulkstore"
#define EXPORT_HEAD "<trace-query-result><node>" TIME_PROFILE SAMPLE(1, MAIN_THREAD, NONE)
#define EXPORT_TAIL "</node></trace-query-result>"
#define OPEN_SAMPLE "<row>" VALUE("sample-time", "2") SAME_THREAD VALUE("weight", "1")
#define PERF_HEAD "app 1/1 [000] 1.000000: 1 cpu-clock:\n"
#define CHROME_EVENT "{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":1}"
#define KDEBUG_LINE "{\"debugid\":4,\"timestampns\":1,\"threadid\":1}\n"
#define PAST_INFLATION (STRETCH_BYTES + MIB)

static void add_pieces(struct buffer *out, struct text piece, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += piece.length)
        buffer_add(out, piece);
}

static const char *path_of(const struct excess *excess)
{
    return excess->path ? excess->path : EXCESS_INPUT;
}

static void write_plain(const struct excess *excess, size_t scale)
{
    (void)scale;
    struct buffer text = {0};
    buffer_add(&text, excess->text.head);
    add_pieces(&text, excess->text.piece, excess->text.bytes);
    buffer_add(&text, excess->text.tail);
    write_file(path_of(excess), buffer_text(&text));
    buffer_clear(&text);
}

/* As raw blocks that refer to nothing before them, and so can be repeated. */
static void add_deflated(struct buffer *out, struct text text, int flush)
{
    z_stream stream = {.next_in = (Bytef *)text.data, .avail_in = (uInt)text.length};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text.length) + 16;
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    assert_in_range(deflate(&stream, flush), Z_OK, Z_STREAM_END);
    buffer_advance(out, stream.total_out);
    deflateEnd(&stream);
}

/* Returns the size that it inflates to. */
static size_t add_bomb(struct buffer *out, const struct repetition *text, size_t scale)
{
    struct buffer block = {0}, packed = {0};
    add_pieces(&block, text->piece, MIB);
    add_deflated(&packed, buffer_text(&block), Z_FULL_FLUSH);
    const size_t count = text->bytes * scale / MIB;
    add_deflated(out, text->head, Z_FULL_FLUSH);
    add_pieces(out, buffer_text(&packed), count * packed.length);
    add_deflated(out, text->tail, Z_FINISH);
    const size_t size = text->head.length + count * block.length + text->tail.length;
    buffer_clear(&block);
    buffer_clear(&packed);
    return size;
}

/* Nothing reads as far as its checksum. */
static void write_gzip(const struct excess *excess, size_t scale)
{
    struct buffer file = {0};
    buffer_add(&file, TEXT("\x1F\x8B\x08\0\0\0\0\0\0\x03"));
    add_bomb(&file, &excess->text, scale);
    add_le(&file, 0, 8);
    write_file(path_of(excess), buffer_text(&file));
    buffer_clear(&file);
}

/* A zip of `count` equal members, of which `stored_count` have bytes of their own. */
static void write_members(const struct excess *excess, size_t scale, size_t count,
                          size_t stored_count)
{
    struct buffer packed = {0}, description = {0}, file = {0};
    const size_t size = add_bomb(&packed, &excess->text, scale);
    add_le(&description, 20, 4); /* the version needed, and no flags */
    add_le(&description, Z_DEFLATED, 2);
    add_le(&description, 0, 8); /* the date and the checksum */
    add_le(&description, packed.length, 4);
    add_le(&description, size, 4);
    add_le(&description, strlen("000"), 4);

    for (size_t i = 0; i < stored_count; i++) {
        buffer_add(&file, TEXT("PK\3\4"));
        buffer_add(&file, buffer_text(&description));
        buffer_printf(&file, "%03zu", i);
        buffer_add(&file, buffer_text(&packed));
    }
    const size_t directory_offset = file.length;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&file, TEXT("PK\1\2\0\0"));
        buffer_add(&file, buffer_text(&description));
        add_pieces(&file, TEXT("\0"), 10);
        add_le(&file, directory_offset / stored_count * (i % stored_count), 4);
        buffer_printf(&file, "%03zu", i);
    }
    const size_t directory_bytes = file.length - directory_offset;
    buffer_add(&file, TEXT("PK\5\6\0\0\0\0"));
    add_le(&file, count << 16 | count, 4);
    add_le(&file, directory_bytes, 4);
    add_le(&file, directory_offset, 6);
    write_file(path_of(excess), buffer_text(&file));
    buffer_clear(&packed);
    buffer_clear(&description);
    buffer_clear(&file);
}

static void write_zip(const struct excess *excess, size_t scale)
{
    write_members(excess, scale, 1, 1);
}

static void write_overlapping_zip(const struct excess *excess, size_t scale)
{
    write_members(excess, scale, 20, 1);
}

static void write_crowded_zip(const struct excess *excess, size_t scale)
{
    (void)scale;
    write_members(excess, 1, 200, 200);
}

static void write_deep_capture(const struct excess *excess, size_t scale)
{
    const uint32_t sample = 0x25000000, thread = 0x25010004, header = 0x25020018,
                   frames = 0x25020010;
    const size_t depth = excess->text.bytes * scale;
    struct capture capture = {.tick = 1, .tid = 7};
    EMIT(&capture, sample | FUNCTION_START, 0);
    EMIT(&capture, thread, 42, 7);
    EMIT(&capture, header, 0, depth);
    for (size_t i = 0; i < depth; i += ARGUMENT_COUNT)
        EMIT(&capture, frames, 1, 2, 3, 4);
    EMIT(&capture, sample | FUNCTION_END, 0);
    capture_save(&capture, EXCESS_INPUT);
}

static void write_runs(const struct excess *excess, size_t scale)
{
    (void)scale;
    for (size_t run = 1; run <= excess->text.bytes; run++)
        write_file(label_printf(EXCESS_INPUT "/instrument_data/%zu.run.zip", run).text, TEXT(""));
}

/* With one sample, whose stack has `depth` frames. */
static void write_bundle(size_t depth)
{
    struct bundle_fixture f = {EXCESS_INPUT, XCODE_8, 1};
    uint64_t *addresses = xcalloc(depth, sizeof *addresses);
    for (size_t i = 0; i < depth; i++)
        addresses[i] = FIXTURE_IMAGE_ADDRESS + 0x1010;
    const uint64_t stack = fixture_backtrace(&f, FIXTURE_PID, addresses, depth);
    fixture_store(&f, "time-profile", "time:SampleTimestamp/T stack:Backtrace", NUMBERS(1, stack));
    fixture_end_run(&f);
    fixture_form(&f);
    free(addresses);
}

static void write_deep_bundle(const struct excess *excess, size_t scale)
{
    write_bundle(excess->text.bytes * scale);
}

static void write_gzip_in_bundle(const struct excess *excess, size_t scale)
{
    write_bundle(2);
    write_gzip(excess, scale);
}

/* It is sparse, so it takes no room. */
static void write_vast_file_in_bundle(const struct excess *excess, size_t scale)
{
    write_bundle(2);
    assert_int_equal(truncate(excess->path, (off_t)(excess->text.bytes * scale)), 0);
}

static void write_vast_codes(const struct excess *excess, size_t scale)
{
    write_plain(excess, scale);
    write_file("codes", TEXT(""));
    assert_int_equal(truncate("codes", (off_t)(65 * MIB * scale)), 0);
}

/* A binary list in which each array holds the next one `width` times. */
static void write_plist(const char *path, int levels, int width, size_t padding_bytes)
{
    struct buffer list = {0};
    buffer_add_string(&list, "bplist00");
    for (int level = 1; level <= levels; level++)
        buffer_printf(&list, "%c%c%c", 0xA0 + width, level, level);
    buffer_add_char(&list, 0x09);
    const size_t table_offset = list.length;
    for (int level = 0; level <= levels; level++)
        buffer_add_char(&list, (char)(8 + 3 * level));
    add_pieces(&list, TEXT("padding!"), padding_bytes);
    const uint8_t trailer[32] = {
        [6] = 1, [7] = 1, [15] = (uint8_t)(levels + 1), [31] = (uint8_t)table_offset};
    buffer_add(&list, KEY_OF(trailer));
    write_bundle(2);
    write_file(path, buffer_text(&list));
    buffer_clear(&list);
}

static void write_deep_plist(const struct excess *excess, size_t scale)
{
    (void)scale;
    write_plist(excess->path, 70, 1, 0);
}

static void write_swelling_plist(const struct excess *excess, size_t scale)
{
    write_plist(excess->path, 60, 2, (scale - 1) * MIB);
}

static void write_in_bundle(const struct excess *excess, size_t scale)
{
    write_bundle(2);
    write_plain(excess, scale);
}

#define INFLATES "past the limit of 250 times its size"

/* clang-format off */
const struct excess excesses[] = {
    {"nesting: plist", "deeper than the limit of 64", 0, write_deep_plist,
     .path = CORE "uniquing/strings"},
    {"nesting: XML plist", "the limit of 4096 XML containers", 0, write_in_bundle,
     {LITERAL("<plist>"), LITERAL("<array>"), .bytes = MIB}, CORE "uniquing/strings"},
    {"nesting: archive", "deeper than the limit of 256", 1, write_plain,
     {LITERAL("\4\13streamtyped\x81\xE8\3\x84\1@\x84\x84\x84\1A\0\x85"), LITERAL("\x92\x84\x93"),
      .bytes = MIB}},
    {"nesting: export", "the limit of 32 levels", 0, write_plain,
     {LITERAL(EXPORT_HEAD OPEN_SAMPLE), LITERAL("<a>"), LITERAL("</row>" EXPORT_TAIL), MIB}},
    {"nesting: JSON", "deeper than the limit of 128", 0, write_plain,
     {LITERAL("[" CHROME_EVENT ",\n{\"args\":"), LITERAL("["), .bytes = MIB}},
    {"nesting: package", "deeper than the limit of 32", 1, write_in_bundle,
     {LITERAL("<package>"), LITERAL("<a>"), .bytes = MIB}, "package", "--package=package"},
    {"nesting: expression", "deeper than the limit of 100", 1, write_in_bundle,
     {LITERAL("<package><ktrace-point-schema><id>a</id><event-pattern/><column>"
              "<mnemonic>b</mnemonic><type>uint64</type><expression>"),
      LITERAL("(not "), LITERAL("</expression></column></ktrace-point-schema></package>"), MIB},
     "package", "--package=package"},

    {"length: a name", "the limit of 65536 bytes", 0, write_plain,
     {LITERAL("main;work 1\nmain;"), LITERAL("long"), LITERAL(" 1\n"), 65 * KIB}},
    {"length: an XML token", "the limit of 16 MiB", 0, write_gzip,
     {LITERAL(EXPORT_HEAD "<row><a b='"), LITERAL("long"), .bytes = 17 * MIB}},
    {"length: a line", "the limit of 16 MiB", 0, write_plain,
     {LITERAL("main;work 1\nmain;rest 2\n"), LITERAL("long"), LITERAL(" 1\n"), 17 * MIB}},
    {"length: a JSON event", "the limit of 16 MiB", 0, write_plain,
     {LITERAL("[" CHROME_EVENT ",\n{\"name\":\""), LITERAL("long"), LITERAL("\"}]"), 17 * MIB}},
    {"length: a line of a capture", "the limit of 16 MiB", 0, write_plain,
     {LITERAL(KDEBUG_LINE "{\"eventname\":\""), LITERAL("long"), LITERAL("\"}"), 17 * MIB}},
    {"length: codes", "the limit of 64 MiB", 1, write_vast_codes, {LITERAL(KDEBUG_LINE)},
     .option = "--codes=codes"},
    {"length: a package", "the limit of 4 MiB", 1, write_in_bundle,
     {LITERAL("<package>"), LITERAL("long"), .bytes = 5 * MIB}, "package", "--package=package"},
    {"length: a whole file", "the limit of 1024 MiB", 0, write_vast_file_in_bundle,
     {.bytes = 1025 * MIB}, EXCESS_INPUT "/form.template"},
    {"length: a list of runs", "the limit of 1000 runs", 1, write_runs, {.bytes = 1001}},

    {"stack: bundle", "the limit of 16384 frames", 0, write_deep_bundle, {.bytes = 16385}},
    {"stack: export", "the limit of 16384 frames", 0, write_plain,
     {LITERAL(EXPORT_HEAD OPEN_SAMPLE "<backtrace><frame id=\"9\" name=\"f\"/>"),
      LITERAL(REF("frame", 9)), LITERAL("</backtrace></row>" EXPORT_TAIL), MIB}},
    {"stack: capture", "the limit of 16384 frames", 0, write_deep_capture, {.bytes = 16385}},
    {"stack: folded", "the limit of 16384 frames", 0, write_plain,
     {LITERAL("main;work 1\n"), LITERAL("f;"), LITERAL("g 1\n"), MIB}},
    {"stack: perf", "the limit of 16384 frames", 0, write_plain,
     {LITERAL(PERF_HEAD), LITERAL("\t10 f (/app)\n"), LITERAL("\n"), MIB}},

    {"expansion: plist", "past the limit of 200 times its size", 0, write_swelling_plist,
     .path = CORE "uniquing/strings"},

    {"inflation: gzip of an export", INFLATES, 1, write_gzip,
     {LITERAL(EXPORT_HEAD), LITERAL(SAMPLE(2, SAME_THREAD, NONE)), .bytes = PAST_INFLATION},
     .is_slow = true},
    {"inflation: gzip of folded stacks", INFLATES, 1, write_gzip,
     {.piece = LITERAL("a;b 1\n"), .bytes = PAST_INFLATION}, .is_slow = true},
    {"inflation: gzip of JSON", INFLATES, 1, write_gzip,
     {LITERAL("["), LITERAL(CHROME_EVENT ","), .bytes = PAST_INFLATION}, .is_slow = true},
    {"inflation: gzip of a capture", INFLATES, 1, write_gzip,
     {.piece = LITERAL(KDEBUG_LINE), .bytes = PAST_INFLATION}, .is_slow = true},
    {"inflation: gzip of one line", INFLATES, 1, write_gzip,
     {LITERAL(PERF_HEAD), LITERAL("long"), .bytes = PAST_INFLATION}},
    {"inflation: gzip of a zip", INFLATES, 1, write_gzip,
     {LITERAL("PK\3\4"), LITERAL("\0"), .bytes = PAST_INFLATION}},
    {"inflation: zip of an export", INFLATES, 1, write_zip,
     {LITERAL(EXPORT_HEAD), LITERAL("    "), .bytes = PAST_INFLATION}},
    {"inflation: zip of an archive", INFLATES, 1, write_zip,
     {LITERAL("\4\13streamtyped"), LITERAL("\0"), .bytes = PAST_INFLATION}},
    {"inflation: zip of one file many times", "its files overlap", 1, write_overlapping_zip,
     {LITERAL(EXPORT_HEAD), LITERAL("    "), .bytes = MIB}},
    {"inflation: zip of many files", INFLATES, 1, write_crowded_zip,
     {LITERAL(EXPORT_HEAD), LITERAL("    "), .bytes = 15 * MIB}},
    {"inflation: a bundle's form", INFLATES, 0, write_gzip_in_bundle,
     {.piece = LITERAL("\0"), .bytes = PAST_INFLATION}, EXCESS_INPUT "/form.template"},
    {"inflation: a bundle's rows", INFLATES, 0, write_gzip_in_bundle,
     {LITERAL("\x0A\x0A\x34\x12\0\0\0\0\0\0\0\0\x14\0\0\0\x0D\0\0\0"),
      LITERAL("\1\0\0\0\0\0\0\0\0\xFF\xFF\xFF\xFF"), .bytes = PAST_INFLATION},
     ROWS_FILE, .is_slow = true},
    {"inflation: a bundle's padded file", INFLATES, 0, write_gzip_in_bundle,
     {.piece = LITERAL("\0"), .bytes = PADDED_STRETCH_BYTES + MIB},
     CORE "uniquing/arrayUniquer/integeruniquer.data", .is_slow = true},
    {0},
};
/* clang-format on */

void excess_write(const struct excess *excess, size_t scale)
{
    remove_tree(EXCESS_INPUT);
    excess->write(excess, scale);
}

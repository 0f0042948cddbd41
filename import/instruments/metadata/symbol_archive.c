/* Header    u32 version, file size, and counts of segments, sections, symbols, inline records and
 *           lines; at 0x54 the size of the string table, which ends the file
 * Segment   u64 address, u64 size, name[16]
 * Symbol    u32 offset, size, flags, display name, linker name, link
 * Line      u32 offset, size, file, line, column
 *
 * The tables follow the header in the order of their counts. Names are offsets in the strings. */
#include "import/instruments/metadata/symbol_archive.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "import/common/sorted.h"

#define STRING_TABLE_SIZE_AT 0x54
#define TABLES_AT 0x60
#define SEGMENT_BYTES 32
#define SECTION_BYTES 24
#define SYMBOL_BYTES 24
#define INLINE_BYTES 36
#define LINE_BYTES 20

struct archived_range {
    uint64_t offset, size;
    const char *record;
};

static int compare_ranges(const void *left, const void *right)
{
    const struct archived_range *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->record, b->record);
}

static void index_table(struct archived_ranges *ranges, struct text table, size_t record_bytes)
{
    for (size_t at = 0; at < table.length; at += record_bytes) {
        const char *record = table.data + at;
        if (load_le32(record + 4))
            ARRAY_PUSH(ranges,
                       (struct archived_range){load_le32(record), load_le32(record + 4), record});
    }
    ARRAY_SORT(ranges, compare_ranges);
}

bool symbol_archive_parse(struct symbol_archive *archive)
{
    const struct text file = buffer_text(&archive->bytes);
    struct bytes header = bytes_of(file);
    const uint32_t version = bytes_le32(&header);
    const uint32_t file_bytes = bytes_le32(&header);

    struct bytes tables = bytes_at(file, TABLES_AT);
    const struct text segments = bytes_take(&tables, (uint64_t)bytes_le32(&header) * SEGMENT_BYTES);
    bytes_take(&tables, (uint64_t)bytes_le32(&header) * SECTION_BYTES);
    const struct text symbols = bytes_take(&tables, (uint64_t)bytes_le32(&header) * SYMBOL_BYTES);
    if (tables.failed || file_bytes != file.length ||
        load_le32(file.data + STRING_TABLE_SIZE_AT) > tables.left)
        return false;
    bytes_take(&tables, (uint64_t)bytes_le32(&header) * INLINE_BYTES);
    const struct text lines = bytes_take(&tables, (uint64_t)bytes_le32(&header) * LINE_BYTES);

    archive->version = version;
    archive->segments = segments;
    archive->strings = text_skip(file, file.length - load_le32(file.data + STRING_TABLE_SIZE_AT));
    index_table(&archive->symbols, symbols, SYMBOL_BYTES);
    index_table(&archive->lines, lines, LINE_BYTES);
    return true;
}

/* Never the nearest: an archive holds only symbols that were hit, so a neighbour would be a lie. */
static const char *record_holding(const struct archived_ranges *ranges, uint64_t offset)
{
    const size_t count = COUNT_UP_TO(ranges, offset, offset);
    const struct archived_range *range = count ? &ranges->items[count - 1] : NULL;
    return range && offset - range->offset < range->size ? range->record : NULL;
}

static struct text string_at(const struct symbol_archive *archive, uint32_t offset)
{
    struct bytes in = bytes_at(archive->strings, offset);
    return bytes_padded_string(&in, in.left);
}

void symbol_archive_describe(const struct symbol_archive *archive, struct text segment_name,
                             uint64_t offset_in_segment, struct frame *frame)
{
    uint64_t offset = offset_in_segment;
    for (struct bytes in = bytes_of(archive->segments); in.left;) {
        const uint64_t address = bytes_le64(&in);
        bytes_le64(&in);
        if (text_equal(bytes_padded_string(&in, 16), segment_name))
            offset = offset_in_segment + address;
    }
    const char *symbol = record_holding(&archive->symbols, offset);
    if (symbol) {
        const uint32_t display_name = load_le32(symbol + 12);
        frame->raw_symbol =
            string_at(archive, display_name ? display_name : load_le32(symbol + 16));
    }
    const char *line = record_holding(&archive->lines, offset);
    if (line) {
        frame->file = string_at(archive, load_le32(line + 8));
        frame->line = load_le32(line + 12);
    }
}

void symbol_archive_clear(struct symbol_archive *archive)
{
    buffer_clear(&archive->bytes);
    ARRAY_CLEAR(&archive->symbols);
    ARRAY_CLEAR(&archive->lines);
}

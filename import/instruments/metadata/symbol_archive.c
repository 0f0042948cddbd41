/* Header    u32 version, file size, and counts of segments, sections, symbols, inline records and
 *           lines; at 0x54 the size of the string table, which ends the file
 * Segment   u64 address, u64 size, name[16]
 * Symbol    u32 offset, size, flags, display name, linker name, first child
 * Inline    the same, and then the file, line and column of the call, which lies in the parent
 * Line      u32 offset, size, file, line, column, which lie in the innermost function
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

/* Flags of an inline record. Siblings follow one another, in the order of their offsets. */
#define IS_INLINE 0x80000000U
#define IS_LAST_SIBLING 0x40000000U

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
    archive->inlines = bytes_take(&tables, (uint64_t)bytes_le32(&header) * INLINE_BYTES);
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

static struct text name_of(const struct symbol_archive *archive, const char *record)
{
    const uint32_t display_name = load_le32(record + 12);
    return string_at(archive, display_name ? display_name : load_le32(record + 16));
}

/* Of a symbol or an inline record. Children come after their parents, so a walk ends. */
static const char *child_holding(const struct symbol_archive *archive, const char *parent,
                                 uint64_t offset)
{
    const struct text table = archive->inlines;
    for (uint64_t at = (uint64_t)load_le32(parent + 20) * INLINE_BYTES; at < table.length;
         at += INLINE_BYTES) {
        const char *child = table.data + at;
        const uint32_t start = load_le32(child), flags = load_le32(child + 8);
        if (child <= parent || !(flags & IS_INLINE) || start > offset)
            break;
        if (offset - start < load_le32(child + 4))
            return child;
        if (flags & IS_LAST_SIBLING)
            break;
    }
    return NULL;
}

struct archived_segment {
    uint64_t address, size_bytes;
};

static struct archived_segment segment_named(const struct symbol_archive *archive, struct text name)
{
    struct archived_segment found = {0};
    for (struct bytes in = bytes_of(archive->segments); in.left;) {
        const uint64_t address = bytes_le64(&in), size_bytes = bytes_le64(&in);
        if (text_equal(bytes_padded_string(&in, 16), name))
            found = (struct archived_segment){address, size_bytes};
    }
    return found;
}

uint64_t symbol_archive_segment_bytes(const struct symbol_archive *archive, struct text name)
{
    return segment_named(archive, name).size_bytes;
}

void symbol_archive_describe(const struct symbol_archive *archive, struct text segment_name,
                             uint64_t offset_in_segment, struct frame *frame,
                             struct inlined_call *room)
{
    const uint64_t offset = offset_in_segment + segment_named(archive, segment_name).address;
    struct inlined_call real = {0}, *innermost = &real;
    size_t count = 0;
    const char *record = record_holding(&archive->symbols, offset);
    if (record)
        real.raw_symbol = name_of(archive, record);
    while (record && count < MAX_INLINE_DEPTH &&
           (record = child_holding(archive, record, offset))) {
        innermost->file = string_at(archive, load_le32(record + 24));
        innermost->line = load_le32(record + 28);
        innermost = &room[count++];
        *innermost = (struct inlined_call){name_of(archive, record)};
    }
    const char *line = record_holding(&archive->lines, offset);
    if (line) {
        innermost->file = string_at(archive, load_le32(line + 8));
        innermost->line = load_le32(line + 12);
    }
    frame->raw_symbol = real.raw_symbol;
    frame->file = real.file;
    frame->line = real.line;
    frame->inlined = room;
    frame->inlined_count = count;
}

void symbol_archive_clear(struct symbol_archive *archive)
{
    buffer_clear(&archive->bytes);
    ARRAY_CLEAR(&archive->symbols);
    ARRAY_CLEAR(&archive->lines);
}

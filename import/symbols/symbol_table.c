/* Symbol  u32 offset of its name, u8 type, u8 section, u16 flags, address
 *
 * A symbol has no size. It ends at the next one, at the end of its section, or where the linker's
 * list of function starts says that another function begins. Without that list, the functions that
 * `strip` made nameless would all be blamed on the exported one before them. */
#include "import/symbols/symbol_table.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"

#define MAX_SYMBOLS 50000000

#define TYPE_EXTERNAL 0x01
#define TYPE_PRIVATE_EXTERNAL 0x10
#define TYPE_IN_SECTION 0x0E

/* Of symbols at one offset, the highest stands. */
enum rank {
    RANK_NAMELESS,
    RANK_LOCAL,
    RANK_EXTERNAL,
};

struct table_symbol {
    uint64_t offset;
    uint64_t section_end;
    uint32_t name; /* in the strings */
    enum rank rank;
};

static int compare_symbols(const void *left, const void *right)
{
    const struct table_symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(b->name, a->name);
}

static void add_symbol(struct symbol_table *table, const struct macho_image *image,
                       const uint8_t *record)
{
    const uint32_t name = load_le32(record);
    const uint8_t type = record[4], section_number = record[5];
    const uint64_t address = image->is_64_bit ? load_le64(record + 8) : load_le32(record + 8);
    /* The rest are imports, constants and notes for the debugger. */
    if ((type & ~(TYPE_EXTERNAL | TYPE_PRIVATE_EXTERNAL)) != TYPE_IN_SECTION || !section_number ||
        section_number > image->sections.count || !name || name >= table->strings.length)
        return;

    /* `ltmp0` and the like are the assembler's labels, and `__mh_execute_header` claims a section
     * that it lies before. */
    const char initial = table->strings.data[name];
    const struct macho_section *section = &image->sections.items[section_number - 1];
    const uint64_t offset = address - image->text_address;
    if (!initial || (!(type & TYPE_EXTERNAL) && (initial == 'l' || initial == 'L')) ||
        offset - section->offset >= section->size_bytes)
        return;
    ARRAY_PUSH(&table->symbols,
               (struct table_symbol){offset, section->offset + section->size_bytes, name,
                                     type & TYPE_EXTERNAL ? RANK_EXTERNAL : RANK_LOCAL});
}

static uint64_t read_uleb128(struct bytes *in)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = bytes_u8(in);
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    return 0;
}

/* The distance from each start to the next, up to a zero. */
static void add_function_starts(struct symbol_table *table, const struct macho_image *image,
                                struct text starts)
{
    struct bytes in = bytes_of(starts);
    for (uint64_t offset = 0, distance; (distance = read_uleb128(&in));) {
        offset += distance;
        ARRAY_PUSH(&table->symbols,
                   (struct table_symbol){.offset = offset & ~(uint64_t)image->marks_thumb});
    }
}

bool symbol_table_read(struct symbol_table *table, const char *path,
                       const struct macho_image *image, struct error *error)
{
    if (image->symbols.size_bytes / macho_symbol_bytes(image) + image->function_starts.size_bytes >
        MAX_SYMBOLS)
        return FAIL(error, "it has more symbols than the limit of %s",
                    format_count(MAX_SYMBOLS).text);
    struct buffer symbols = {0}, starts = {0};
    const bool is_read = macho_read_extent(path, image->strings, &table->strings, error) &&
                         macho_read_extent(path, image->symbols, &symbols, error) &&
                         macho_read_extent(path, image->function_starts, &starts, error);
    if (is_read) {
        for (size_t at = 0; at < symbols.length; at += macho_symbol_bytes(image))
            add_symbol(table, image, (const uint8_t *)symbols.data + at);
        add_function_starts(table, image, buffer_text(&starts));
        ARRAY_SORT(&table->symbols, compare_symbols);
    }
    buffer_clear(&starts);
    buffer_clear(&symbols);
    return is_read;
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
    const struct table_symbol *last_before = NULL;
    for (size_t first = 0, count = table->symbols.count; count; count /= 2) {
        const struct table_symbol *middle = &table->symbols.items[first + count / 2];
        if (middle->offset <= offset) {
            last_before = middle;
            first += count / 2 + 1;
            count--;
        }
    }
    /* A nameless symbol has no section, and so holds nothing. */
    return last_before && offset < last_before->section_end
               ? table->strings.data + last_before->name
               : NULL;
}

void symbol_table_clear(struct symbol_table *table)
{
    ARRAY_CLEAR(&table->symbols);
    buffer_clear(&table->strings);
}

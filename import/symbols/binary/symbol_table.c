/* Mach-O  u32 offset of its name, u8 type, u8 section, u16 flags, address
 * ELF     u32 offset of its name; u8 binding and kind, u8 visibility, u16 section; address and
 * size, which come before those three if they are 32 bits
 *
 * A Mach-O symbol has no size. It ends at the next one, at the end of its section, or where the
 * linker's list of function starts says that another function begins. Without that list, the
 * functions that `strip` made nameless would all be blamed on the exported one before them. */
#include "import/symbols/binary/symbol_table.h"

#include "core/base/arith.h"
#include "core/base/bytes.h"
#include "import/symbols/binary/elf.h"
#include "import/symbols/binary/macho.h"

#include <unistd.h>

#define MAX_SYMBOLS 50000000

#define MACHO_EXTERNAL 0x01
#define MACHO_PRIVATE_EXTERNAL 0x10
#define MACHO_IN_SECTION 0x0E

#define ELF_KIND_NONE 0
#define ELF_KIND_FUNCTION 2
#define ELF_KIND_INDIRECT_FUNCTION 10
#define ELF_BINDING_LOCAL 0
#define ELF_BINDING_WEAK 2

static int compare_symbols(const void *left, const void *right)
{
    const struct table_symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    if (a->has_size != b->has_size)
        return COMPARE(a->has_size, b->has_size);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->order, b->order);
}

static void add_macho_symbol(struct symbol_table *table, const struct object *object,
                             const uint8_t *record)
{
    const uint32_t name = load_le32(record);
    const uint8_t type = record[4], section_number = record[5];
    const uint64_t address = object->is_64_bit ? load_le64(record + 8) : load_le32(record + 8);
    /* The rest are imports, constants and notes for the debugger. */
    if ((type & ~(MACHO_EXTERNAL | MACHO_PRIVATE_EXTERNAL)) != MACHO_IN_SECTION ||
        !section_number || section_number > object->sections.count || !name ||
        name >= object->strings.size_bytes)
        return;

    /* `ltmp0` and the like are the assembler's labels, and `__mh_execute_header` claims a section
     * that it lies before. */
    const char initial = (char)(object->shares_strings ? '_' : table->strings.data[name]);
    const struct object_section *section = &object->sections.items[section_number - 1];
    const uint64_t offset = address - object->load_address;
    if (!initial || (!(type & MACHO_EXTERNAL) && (initial == 'l' || initial == 'L')) ||
        offset - section->offset >= section->size_bytes)
        return;
    ARRAY_PUSH(&table->symbols,
               (struct table_symbol){offset, section->offset + section->size_bytes, name, ~name,
                                     type & MACHO_EXTERNAL ? SYMBOL_EXTERNAL : SYMBOL_LOCAL});
}

static void add_elf_symbol(struct symbol_table *table, const struct object *object,
                           const uint8_t *record)
{
    const uint8_t *small_fields = record + (object->is_64_bit ? 4 : 12);
    const uint32_t name = load_le32(record);
    const int kind = small_fields[0] & 0xF, binding = small_fields[0] >> 4;
    const size_t section_number = load_le32(small_fields) >> 16;
    const uint64_t address = object->is_64_bit ? load_le64(record + 8) : load_le32(record + 4);
    const uint64_t size_bytes = object->is_64_bit ? load_le64(record + 16) : load_le32(record + 8);
    if (!section_number || section_number > object->sections.count || name >= table->strings.length)
        return;

    /* Assembly may leave a function without a kind. `$x` and `.L1` are the assembler's marks. */
    const char initial = table->strings.data[name];
    if (!initial || !(kind == ELF_KIND_FUNCTION || kind == ELF_KIND_INDIRECT_FUNCTION ||
                      (kind == ELF_KIND_NONE && initial != '$' && initial != '.')))
        return;
    const struct object_section *section = &object->sections.items[section_number - 1];
    const uint64_t offset = (address & ~(uint64_t)object->marks_thumb) - object->load_address;
    if (!section->is_code || offset - section->offset >= section->size_bytes)
        return;
    const uint64_t end = size_bytes ? offset + size_bytes : section->offset + section->size_bytes;
    const uint32_t order = (uint32_t)table->symbols.count;
    const enum symbol_rank rank = binding == ELF_BINDING_LOCAL  ? SYMBOL_LOCAL
                                  : binding == ELF_BINDING_WEAK ? SYMBOL_WEAK
                                                                : SYMBOL_EXTERNAL;
    ARRAY_PUSH(&table->symbols,
               (struct table_symbol){offset, end, name, order, (uint8_t)rank, size_bytes > 0});
}

/* The distance from each start to the next, up to a zero. */
static void add_function_starts(struct symbol_table *table, const struct object *object,
                                struct text starts)
{
    struct bytes in = bytes_of(starts);
    for (uint64_t offset = 0, distance; (distance = bytes_uleb128(&in));) {
        offset += distance;
        ARRAY_PUSH(&table->symbols,
                   (struct table_symbol){.offset = offset & ~(uint64_t)object->marks_thumb});
    }
}

bool symbol_table_read(struct symbol_table *table, const char *path, const struct object *object,
                       struct error *error)
{
    const bool is_elf = object->format == OBJECT_ELF;
    const size_t record_bytes = is_elf ? elf_symbol_bytes(object) : macho_symbol_bytes(object);
    if (object->symbols.size_bytes / record_bytes + object->function_starts.size_bytes >
        MAX_SYMBOLS)
        return FAIL(error, "it has more symbols than the limit of %s",
                    format_count(MAX_SYMBOLS).text);
    struct buffer symbols = {0}, starts = {0};
    const int descriptor = extent_open(path, &(struct extent){0}, error);
    const bool is_read = (object->shares_strings ||
                          extent_read(descriptor, object->strings, &table->strings, error)) &&
                         extent_read(descriptor, object->symbols, &symbols, error) &&
                         extent_read(descriptor, object->function_starts, &starts, error);
    if (is_read) {
        for (size_t at = 0; at + record_bytes <= symbols.length; at += record_bytes)
            (is_elf ? add_elf_symbol : add_macho_symbol)(table, object,
                                                         (const uint8_t *)symbols.data + at);
        add_function_starts(table, object, buffer_text(&starts));
        ARRAY_SORT(&table->symbols, compare_symbols);
    }
    if (descriptor >= 0)
        close(descriptor);
    buffer_clear(&starts);
    buffer_clear(&symbols);
    return is_read;
}

size_t symbol_table_count_to(const struct symbol_table *table, uint64_t offset)
{
    size_t first = 0;
    for (size_t count = table->symbols.count; count; count /= 2) {
        if (table->symbols.items[first + count / 2].offset <= offset) {
            first += count / 2 + 1;
            count--;
        }
    }
    return first;
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
    const size_t count = symbol_table_count_to(table, offset);
    const struct table_symbol *last = count ? &table->symbols.items[count - 1] : NULL;
    /* A nameless symbol ends at 0, and so holds nothing. */
    return last && offset < last->end ? table->strings.data + last->name : NULL;
}

void symbol_table_clear(struct symbol_table *table)
{
    ARRAY_CLEAR(&table->symbols);
    buffer_clear(&table->strings);
}

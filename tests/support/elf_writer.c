#include "tests/support/elf_writer.h"

#include <zlib.h>

static const struct fixture_entry program_entries[] = {
    {ENTRY_ABSTRACT, 0, "run"},
    {ENTRY_ABSTRACT, 0, "stir"},
    {ENTRY_ABSTRACT, 0, "_Z3mixj"},
    {ENTRY_FUNCTION, 0, "main", 0x1000, 0x1100},
    {ENTRY_INLINED, 1, NULL, 0x1010, 0x1020, 0, 21},
    {ENTRY_FUNCTION, 0, "work", 0x1100, 0x1200},
    {ENTRY_INLINED, 1, NULL, 0x1110, 0x1140, 1, 11},
    {ENTRY_INLINED, 2, NULL, 0x1120, 0x1130, 2, 6},
    {0},
};

const struct fixture_elf fixture_program = {
    .build_id = {0xA1, [19] = 0xFF},
    .functions = {{"main", 0x1000, 0x1100}, {"work", 0x1100, 0x1200}},
    .entries = program_entries,
    .rows = {{0x1000, 20},
             {0x1010, 15},
             {0x1020, 22},
             {0x1100, 10},
             {0x1110, 5},
             {0x1120, 2},
             {0x1130, 7},
             {0x1140, 12},
             {0x1200, 0}},
};

enum section_number {
    SECTION_TEXT = 1,
    SECTION_NOTE,
    SECTION_SYMBOLS,
    SECTION_STRINGS,
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_LINE,
    SECTION_COUNT,
};

static size_t word_of(const struct fixture_elf *elf)
{
    return elf->is_32_bit ? 4 : 8;
}

static void add_terminated(struct buffer *out, const char *string)
{
    buffer_add(out, (struct text){string, strlen(string) + 1});
}

static void add_with_length(struct buffer *out, struct buffer *body)
{
    add_little(out, body->length, 4);
    buffer_add(out, buffer_text(body));
    buffer_clear(body);
}

/* Each is a code, a tag, that it has children, and pairs of an attribute and a form. */
static void add_abbreviations(struct buffer *out)
{
    buffer_add(out, TEXT("\1\x11\1\x1B\x08\x10\x17\x11\x01\x12\x06\0\0"
                         "\2\x2E\1\x03\x08\x11\x01\x12\x06\0\0"
                         "\3\x1D\1\x31\x13\x58\x0B\x59\x06\x11\x01\x12\x06\0\0"
                         "\4\x2E\1\x03\x08\0\0"
                         "\5\x2E\1\x47\x13\0\0\0"));
}

static void add_code_range(struct buffer *out, const struct fixture_elf *elf, uint64_t start,
                           uint64_t end)
{
    add_little(out, elf->load_address + start, word_of(elf));
    add_little(out, end - start, 4);
}

static void add_entries(struct buffer *out, const struct fixture_elf *elf)
{
    struct buffer unit = {0};
    ARRAY(size_t) offsets = {0};
    buffer_add(&unit, TEXT("\4\0\0\0\0\0"));
    add_little(&unit, word_of(elf), 1);
    buffer_add(&unit, TEXT("\1/src\0\0\0\0\0"));
    add_code_range(&unit, elf, CODE_START, CODE_END);
    int open_count = 0;
    for (const struct fixture_entry *entry = elf->entries; entry->kind; entry++, open_count++) {
        for (; open_count > entry->depth; open_count--)
            buffer_add_char(&unit, 0);
        ARRAY_PUSH(&offsets, unit.length + 4);
        add_little(&unit, entry->kind, 1);
        if (entry->name)
            add_terminated(&unit, entry->name);
        else
            add_little(&unit, offsets.items[entry->origin], 4);
        if (entry->kind == ENTRY_INLINED)
            add_little(&unit, (uint64_t)entry->call_line << 8 | 1, 5);
        if (entry->end)
            add_code_range(&unit, elf, entry->start, entry->end);
    }
    add_little(&unit, 0, (size_t)open_count + 1);
    add_with_length(out, &unit);
    ARRAY_CLEAR(&offsets);
}

/* Lines may differ by 63 at most. */
static void add_lines(struct buffer *out, const struct fixture_elf *elf)
{
    struct buffer table = {0}, header = {0};
    buffer_add(&header, TEXT("\1\1\1\xFB\x0E\x0D\0\1\1\1\1\0\0\0\1\0\0\1\0app.c\0\0\0\0\0"));
    add_little(&table, 4, 2);
    add_with_length(&table, &header);
    uint32_t line = 1;
    for (const struct fixture_row *row = elf->rows; row->offset || row->line; row++) {
        add_little(&table, 2 << 16 | (word_of(elf) + 1) << 8, 3);
        add_little(&table, elf->load_address + row->offset, word_of(elf));
        if (row->line)
            add_little(&table, 1 << 16 | ((row->line - line) & 0x7F) << 8 | 3, 3);
        else
            buffer_add(&table, TEXT("\0\1\1"));
        line = row->line ? row->line : 1;
    }
    add_with_length(out, &table);
}

static void add_symbols(struct buffer *symbols, struct buffer *strings,
                        const struct fixture_elf *elf)
{
    const uint32_t global_function_in_text = SECTION_TEXT << 16 | 0x12;
    for (const struct fixture_function *function = elf->functions; function->name; function++) {
        add_little(symbols, strings->length, 4);
        add_little(symbols, global_function_in_text, elf->is_32_bit ? 0 : 4);
        add_little(symbols, elf->load_address + function->start, word_of(elf));
        add_little(symbols, function->end - function->start, word_of(elf));
        add_little(symbols, global_function_in_text, elf->is_32_bit ? 4 : 0);
        add_terminated(strings, function->name);
    }
}

static void compress_section(struct buffer *section, size_t word)
{
    struct buffer packed = {0};
    add_little(&packed, 1, word);
    add_little(&packed, section->length, word);
    add_little(&packed, 1, word);
    uLongf length = compressBound(section->length);
    assert_int_equal(compress((Bytef *)buffer_reserve(&packed, length), &length,
                              (const Bytef *)section->data, section->length),
                     Z_OK);
    buffer_advance(&packed, length);
    buffer_clear(section);
    *section = packed;
}

static void add_headers(struct buffer *out, const struct fixture_elf *elf, size_t section_count)
{
    const size_t word = word_of(elf), header_bytes = 40 + 3 * word, segment_bytes = 8 + 6 * word;
    buffer_add(out, elf->is_32_bit ? TEXT("\177ELF\1\1\1") : TEXT("\177ELF\2\1\1"));
    add_little(out, 0, 9);
    add_little(out, elf->load_address ? 2 : 3, 8);
    add_little(out, 0, word);
    add_little(out, header_bytes, word);
    add_little(out, header_bytes + segment_bytes, word);
    add_little(out, 0, 4);
    const size_t halves[] = {header_bytes,  segment_bytes, 1,
                             16 + 6 * word, section_count, SECTION_STRINGS};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        add_little(out, halves[i], 2);
    add_little(out, 1, 2 * word);
    add_little(out, elf->load_address, word);
    add_little(out, 0, segment_bytes - 3 * word);
}

void add_elf(struct buffer *out, const struct fixture_elf *elf)
{
    static const char *const names[] = {"",        ".text",       ".note",         ".symtab",
                                        ".strtab", ".debug_info", ".debug_abbrev", ".debug_line"};
    const uint32_t types[] = {0, elf->lacks_code ? 8 : 1, 7, 2, 3, 1, 1, 1};
    const size_t word = word_of(elf), count = elf->entries ? SECTION_COUNT : SECTION_INFO;
    struct buffer sections[SECTION_COUNT] = {{0}};
    size_t name_offsets[SECTION_COUNT];
    for (size_t i = 0; i < count; i++) {
        name_offsets[i] = sections[SECTION_STRINGS].length;
        add_terminated(&sections[SECTION_STRINGS], names[i]);
    }
    buffer_add(&sections[SECTION_NOTE], TEXT("\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0"));
    buffer_add(&sections[SECTION_NOTE], KEY_OF(elf->build_id));
    add_symbols(&sections[SECTION_SYMBOLS], &sections[SECTION_STRINGS], elf);
    if (elf->entries) {
        add_entries(&sections[SECTION_INFO], elf);
        add_abbreviations(&sections[SECTION_ABBREV]);
        add_lines(&sections[SECTION_LINE], elf);
    }

    add_headers(out, elf, count);
    size_t offset = out->length + count * (16 + 6 * word);
    for (size_t i = 0; i < count; offset += sections[i++].length) {
        const bool is_code = i == SECTION_TEXT, is_packed = elf->is_compressed && i >= SECTION_INFO;
        if (is_packed)
            compress_section(&sections[i], word);
        add_little(out, map_key(types[i], (uint32_t)name_offsets[i]), 8);
        add_little(out, is_code ? 0x6 : is_packed ? 0x800 : 0, word);
        add_little(out, is_code ? elf->load_address + CODE_START : 0, word);
        add_little(out, is_code ? CODE_FILE_OFFSET : offset, word);
        add_little(out, is_code ? CODE_END - CODE_START : sections[i].length, word);
        add_little(out, i == SECTION_SYMBOLS ? SECTION_STRINGS : 0, 8 + 2 * word);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, buffer_text(&sections[i]));
        buffer_clear(&sections[i]);
    }
}

void write_elf(const char *path, const struct fixture_elf *elf)
{
    struct buffer file = {0};
    add_elf(&file, elf);
    write_file(path, buffer_text(&file));
    buffer_clear(&file);
}

/* The table is a program whose steps move an address and a line; see DWARF 5, section 6.2.
 *
 * libdwarf reads the files that it lists, but the program is run here. Debian's release starts a
 * sequence of version 5 in file 0 where the standard says 1, which puts GCC's lines in the wrong
 * file. And every release allocates each row, of which only a few are wanted. */
#include "import/symbols/dwarf/lines.h"

#define MAX_OPCODE 255

static const struct line_row first_row = {.file_number = 1, .line = 1};

static void fail(struct line_table *table)
{
    error_set(&table->file->error, "it is damaged (a table of lines cannot be read)");
    table->program = (struct bytes){0};
}

static void read_header(struct line_table *table, struct bytes in)
{
    bool is_64_bit;
    in = debug_take_unit(in, &is_64_bit);
    table->version = bytes_le16(&in);
    bytes_take(&in, table->version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    const uint64_t header_bytes = is_64_bit ? bytes_le64(&in) : bytes_le32(&in);
    struct bytes header = bytes_of(bytes_take(&in, header_bytes));
    table->instruction_bytes = bytes_u8(&header);
    bytes_take(&header, table->version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
    const uint8_t line_base = bytes_u8(&header);
    table->line_base = line_base > INT8_MAX ? line_base - UINT8_MAX - 1 : line_base;
    table->line_range = bytes_u8(&header);
    table->first_special = bytes_u8(&header);
    table->operand_counts = bytes_take(&header, table->first_special - UINT64_C(1));
    table->program = in;
    if (header.failed || !table->line_range || table->version < 2 || table->version > 5)
        fail(table);
}

void line_table_open(struct line_table *table, const struct debug_unit *unit)
{
    struct debug_file *file = unit->file;
    *table = (struct line_table){file, .row = first_row};
    const struct entry_value offset = entry_value(file, unit->root, DW_AT_stmt_list);
    if (offset.form)
        read_header(table, bytes_at(file->sections[DEBUG_LINE], offset.number));
    if (offset.form && debug_ok(file))
        debug_found(file,
                    dwarf_srcfiles(unit->root, &table->paths, &table->path_count, &file->failure));
}

void line_table_close(struct line_table *table)
{
    for (Dwarf_Signed i = 0; i < table->path_count; i++)
        dwarf_dealloc(table->file->library, table->paths[i], DW_DLA_STRING);
    if (table->paths)
        dwarf_dealloc(table->file->library, table->paths, DW_DLA_LIST);
    map_clear(&table->path_texts);
}

enum line_step {
    STEP_MOVED,
    STEP_ADDED_ROW,
    STEP_ENDED_SEQUENCE,
};

static enum line_step run_extended(struct line_table *table)
{
    struct bytes in = bytes_of(bytes_take(&table->program, bytes_uleb128(&table->program)));
    const uint8_t opcode = bytes_u8(&in);
    if (opcode == DW_LNE_set_address)
        table->row.address = in.left == 8 ? bytes_le64(&in) : bytes_le32(&in);
    return opcode == DW_LNE_end_sequence ? STEP_ENDED_SEQUENCE : STEP_MOVED;
}

static void advance(struct line_table *table, uint64_t instruction_count)
{
    table->row.address += instruction_count * table->instruction_bytes;
}

static enum line_step run_step(struct line_table *table)
{
    struct bytes *in = &table->program;
    const uint8_t opcode = bytes_u8(in);
    if (opcode >= table->first_special) {
        const int special = opcode - table->first_special;
        advance(table, (uint64_t)(special / table->line_range));
        table->row.line += (uint32_t)(table->line_base + special % table->line_range);
        return STEP_ADDED_ROW;
    }
    switch (opcode) {
    case 0:
        return run_extended(table);
    case DW_LNS_copy:
        return STEP_ADDED_ROW;
    case DW_LNS_advance_pc:
        advance(table, bytes_uleb128(in));
        break;
    case DW_LNS_const_add_pc:
        advance(table, (uint64_t)((MAX_OPCODE - table->first_special) / table->line_range));
        break;
    case DW_LNS_fixed_advance_pc:
        table->row.address += bytes_le16(in);
        break;
    case DW_LNS_advance_line:
        table->row.line += (uint32_t)bytes_sleb128(in);
        break;
    case DW_LNS_set_file:
        table->row.file_number = bytes_uleb128(in);
        break;
    default:
        for (int count = (uint8_t)table->operand_counts.data[opcode - 1]; count; count--)
            bytes_uleb128(in);
        break;
    }
    return STEP_MOVED;
}

/* A row holds until the next, so of several at one address the last stands. */
bool line_table_next(struct line_table *table, struct line_span *span)
{
    while (table->program.left) {
        const enum line_step step = run_step(table);
        if (step == STEP_MOVED)
            continue;
        const struct line_row last = table->last_row, row = table->row;
        const bool ends_span = table->is_in_sequence && table->is_linked;
        if (!table->is_in_sequence) {
            table->is_linked = was_linked(table->file, row.address);
            check_code_start(table->file, row.address);
        }
        if (table->is_linked && row.line > INT32_MAX) /* it has gone below zero */
            break;
        table->last_row = row;
        table->is_in_sequence = step == STEP_ADDED_ROW;
        if (!table->is_in_sequence)
            table->row = first_row;
        if (ends_span && last.address < row.address) {
            *span = (struct line_span){{last.address, row.address}, last.file_number, last.line};
            return true;
        }
    }
    if (table->program.failed || table->program.left || table->is_in_sequence)
        fail(table);
    return false;
}

uint32_t line_table_path(struct line_table *table, uint64_t file_number)
{
    const uint64_t index = file_number - (table->version < 5); /* they once counted from 1 */
    if (index >= (uint64_t)table->path_count)
        return 0;
    uint32_t text = map_get(&table->path_texts, index);
    if (!text && (text = debug_keep_text(table->file, text_of(table->paths[index]))))
        map_put(&table->path_texts, index, text);
    return text;
}

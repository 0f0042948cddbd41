/* The lists are read here and not by libdwarf, whose release in Debian searches all units for each
 * list, and whose releases differ in whether they add the base address. The layouts are those of
 * DWARF 4 and DWARF 5, section 2.17.3 of each. */
#include "import/symbols/dwarf/ranges.h"

static uint64_t read_sized(struct bytes *in, Dwarf_Half size_bytes)
{
    return size_bytes == 8 ? bytes_le64(in) : bytes_le32(in);
}

static void add_range(struct code_ranges *ranges, uint64_t start, uint64_t end)
{
    if (start != end) /* one that wraps holds nothing, but its start may show damage */
        ARRAY_PUSH(ranges, (struct code_range){start, end});
}

static bool read_pairs(const struct debug_unit *unit, uint64_t offset, struct code_ranges *ranges)
{
    const uint64_t new_base_mark = unit->address_bytes == 8 ? UINT64_MAX : UINT32_MAX;
    struct bytes in = bytes_at(unit->file->sections[DEBUG_RANGES], offset);
    for (uint64_t base = unit->base_address;;) {
        const uint64_t start = read_sized(&in, unit->address_bytes);
        const uint64_t end = read_sized(&in, unit->address_bytes);
        if (in.failed || (!start && !end))
            return !in.failed;
        if (start == new_base_mark)
            base = end;
        else
            add_range(ranges, base + start, base + end);
    }
}

static uint64_t read_address(const struct debug_unit *unit, struct bytes *in, bool is_indexed)
{
    if (!is_indexed)
        return read_sized(in, unit->address_bytes);
    struct debug_file *file = unit->file;
    Dwarf_Addr address = 0;
    in->failed |= !debug_found(file, dwarf_debug_addr_index_to_addr(unit->root, bytes_uleb128(in),
                                                                    &address, &file->failure));
    return address;
}

static bool read_list(const struct debug_unit *unit, uint64_t offset, struct code_ranges *ranges)
{
    struct bytes in = bytes_at(unit->file->sections[DEBUG_RNGLISTS], offset);
    for (uint64_t base = unit->base_address, start;;) {
        const uint8_t kind = bytes_u8(&in);
        switch (kind) {
        case DW_RLE_base_address:
        case DW_RLE_base_addressx:
            base = read_address(unit, &in, kind == DW_RLE_base_addressx);
            break;
        case DW_RLE_offset_pair:
            start = base + bytes_uleb128(&in);
            add_range(ranges, start, base + bytes_uleb128(&in));
            break;
        case DW_RLE_start_end:
        case DW_RLE_startx_endx:
            start = read_address(unit, &in, kind == DW_RLE_startx_endx);
            add_range(ranges, start, read_address(unit, &in, kind == DW_RLE_startx_endx));
            break;
        case DW_RLE_start_length:
        case DW_RLE_startx_length:
            start = read_address(unit, &in, kind == DW_RLE_startx_length);
            add_range(ranges, start, start + bytes_uleb128(&in));
            break;
        default:
            return kind == DW_RLE_end_of_list && !in.failed;
        }
    }
}

static bool read_ranges(const struct debug_unit *unit, struct entry_value list,
                        struct code_ranges *ranges)
{
    if (unit->version < 5)
        return read_pairs(unit, list.number, ranges);
    if (list.form != DW_FORM_rnglistx)
        return read_list(unit, list.number, ranges);
    struct bytes index = bytes_at(unit->file->sections[DEBUG_RNGLISTS],
                                  unit->rnglists_base + list.number * unit->offset_bytes);
    const uint64_t offset = unit->rnglists_base + read_sized(&index, unit->offset_bytes);
    return !index.failed && read_list(unit, offset, ranges);
}

bool is_past_code(const struct debug_file *file, uint64_t address)
{
    const struct object *object = file->object;
    if (address < object->load_address || was_linked(file, address))
        return false;
    ARRAY_EACH (const struct object_section, section, &object->sections)
        if (address - object->load_address <= section->offset + section->size_bytes)
            return false;
    return true;
}

void check_code_start(struct debug_file *file, uint64_t address)
{
    const bool is_tombstone = (address | 1) == UINT64_MAX || (address | 1) == UINT32_MAX;
    if (!is_tombstone && is_past_code(file, address))
        error_set(&file->error, "it is damaged (an address lies outside the code)");
}

void entry_ranges(const struct debug_unit *unit, Dwarf_Die entry, struct code_ranges *ranges)
{
    struct debug_file *file = unit->file;
    ranges->count = 0;
    const struct entry_value high = entry_value(file, entry, DW_AT_high_pc);
    if (high.form) {
        const uint64_t start = entry_value(file, entry, DW_AT_low_pc).number;
        add_range(ranges, start, high.is_address ? high.number : start + high.number);
    } else {
        const struct entry_value list = entry_value(file, entry, DW_AT_ranges);
        if (list.form && !read_ranges(unit, list, ranges))
            error_set(&file->error, "it is damaged (a list of ranges cannot be read)");
    }
    ARRAY_EACH (const struct code_range, range, ranges)
        check_code_start(file, range->start);
}

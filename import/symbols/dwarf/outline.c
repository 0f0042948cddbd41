/* Unit          its length; u16 version; from version 5 its type, the size of an address and the
 *               place of its abbreviations, and before that the last two the other way round
 * Abbreviation  code, tag, whether it has children; pairs of attribute and form, up to two zeros
 * Entry         the code of its abbreviation, and a value of each form. Code 0 ends its siblings
 *
 * See DWARF 5, section 7.5. */
#include "import/symbols/dwarf/outline.h"

#define VARIABLE_SIZE (-1)

/* Passes over so many bytes, and then over a value of a form whose size varies, or of none. */
struct skip_step {
    uint64_t fixed_bytes, form;
};

struct abbreviation {
    size_t first_step; /* the last has no form */
    Dwarf_Half tag;    /* 0 for one that is not in outlines */
    bool has_children, has_code;
};

static int size_of_form(uint64_t form, const struct unit_layout *layout)
{
    static const struct {
        int size_bytes;
        Dwarf_Half forms[6];
    } sizes[] = {
        {0, {DW_FORM_flag_present, DW_FORM_implicit_const}},
        {1, {DW_FORM_data1, DW_FORM_ref1, DW_FORM_strx1, DW_FORM_addrx1, DW_FORM_flag}},
        {2, {DW_FORM_data2, DW_FORM_ref2, DW_FORM_strx2, DW_FORM_addrx2}},
        {3, {DW_FORM_strx3, DW_FORM_addrx3}},
        {4, {DW_FORM_data4, DW_FORM_ref4, DW_FORM_strx4, DW_FORM_addrx4, DW_FORM_ref_sup4}},
        {8, {DW_FORM_data8, DW_FORM_ref8, DW_FORM_ref_sig8, DW_FORM_ref_sup8}},
        {16, {DW_FORM_data16}},
    };
    if (form == DW_FORM_addr || (form == DW_FORM_ref_addr && layout->version == 2))
        return (int)layout->address_bytes;
    if (form == DW_FORM_strp || form == DW_FORM_sec_offset || form == DW_FORM_ref_addr ||
        form == DW_FORM_line_strp || form == DW_FORM_strp_sup || form == DW_FORM_GNU_ref_alt ||
        form == DW_FORM_GNU_strp_alt)
        return (int)layout->offset_bytes;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (const Dwarf_Half *known = sizes[i].forms; *known; known++)
            if (*known == form)
                return sizes[i].size_bytes;
    return VARIABLE_SIZE;
}

static void skip_value(struct bytes *in, uint64_t form, const struct unit_layout *layout)
{
    while (form == DW_FORM_indirect)
        form = bytes_uleb128(in);
    switch (form) {
    case DW_FORM_string:
        bytes_take(in, in->left ? strnlen((const char *)in->next, in->left) + 1 : 1);
        break;
    case DW_FORM_block1:
        bytes_take(in, bytes_u8(in));
        break;
    case DW_FORM_block2:
        bytes_take(in, bytes_le16(in));
        break;
    case DW_FORM_block4:
        bytes_take(in, bytes_le32(in));
        break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        bytes_take(in, bytes_uleb128(in));
        break;
    case DW_FORM_udata:
    case DW_FORM_sdata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        while (bytes_u8(in) & 0x80)
            continue;
        break;
    default: /* the size of one that is not known fails the cursor */
        bytes_take(in, (uint64_t)size_of_form(form, layout));
        break;
    }
}

static bool is_outlined(uint64_t tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
           tag == DW_TAG_union_type;
}

static void read_abbreviation(struct abbreviations *table, struct bytes *in,
                              const struct unit_layout *layout)
{
    const uint64_t tag = bytes_uleb128(in);
    struct abbreviation abbreviation = {table->steps.count, is_outlined(tag) ? (Dwarf_Half)tag : 0,
                                        bytes_u8(in) == DW_CHILDREN_yes};
    struct skip_step step = {0};
    for (;;) {
        const uint64_t name = bytes_uleb128(in);
        step.form = bytes_uleb128(in);
        if (!step.form)
            break;
        abbreviation.has_code |= name == DW_AT_high_pc || name == DW_AT_ranges;
        if (step.form == DW_FORM_implicit_const)
            bytes_uleb128(in);
        const int size_bytes = size_of_form(step.form, layout);
        if (size_bytes != VARIABLE_SIZE) {
            step.fixed_bytes += (uint64_t)size_bytes;
        } else {
            ARRAY_PUSH(&table->steps, step);
            step.fixed_bytes = 0;
        }
    }
    ARRAY_PUSH(&table->steps, step);
    ARRAY_PUSH(&table->list, abbreviation);
}

static void read_abbreviations(struct abbreviations *table, const struct debug_file *file,
                               const struct unit_layout *layout)
{
    if (text_equal(KEY_OF(table->layout), KEY_OF(*layout)))
        return;
    abbreviations_clear(table);
    table->layout = *layout;
    struct bytes in = bytes_at(file->sections[DEBUG_ABBREV], layout->abbreviations_offset);
    for (uint64_t code; (code = bytes_uleb128(&in));) {
        read_abbreviation(table, &in, layout);
        if (!in.failed)
            map_put(&table->positions, code, (uint32_t)table->list.count);
    }
}

/* Returns the unit's bytes, from its root entry on. */
static struct bytes read_layout(struct debug_file *file, Dwarf_Die entry,
                                struct unit_layout *layout)
{
    Dwarf_Off start = 0, root = 0;
    debug_found(file, dwarf_die_CU_offset_range(entry, &start, &(Dwarf_Off){0}, &file->failure));
    debug_found(file, dwarf_CU_dieoffset_given_die(entry, &root, &file->failure));
    const struct text section = file->sections[DEBUG_INFO];
    bool is_64_bit;
    struct bytes in = debug_take_unit(bytes_at(section, start), &is_64_bit);
    layout->offset_bytes = is_64_bit ? 8 : 4;
    layout->version = bytes_le16(&in);
    if (layout->version >= 5)
        layout->address_bytes = bytes_le16(&in) >> 8;
    layout->abbreviations_offset = is_64_bit ? bytes_le64(&in) : bytes_le32(&in);
    if (layout->version < 5)
        layout->address_bytes = bytes_u8(&in);
    if (!in.failed)
        bytes_take(&in, root - (uint64_t)((const char *)in.next - section.data));
    return in;
}

void outline_read(struct unit_outline *outline, struct debug_file *file, Dwarf_Die entry,
                  struct abbreviations *abbreviations)
{
    struct unit_layout layout = {0};
    struct bytes in = read_layout(file, entry, &layout);
    read_abbreviations(abbreviations, file, &layout);
    outline->count = 0;
    uint32_t parents[MAX_ENTRY_DEPTH + 1] = {0};
    for (size_t depth = 0; in.left;) {
        const uint64_t offset = (uint64_t)((const char *)in.next - file->sections[DEBUG_INFO].data);
        const uint64_t code = bytes_uleb128(&in);
        if (!code) {
            depth -= depth > 0;
            continue;
        }
        const uint32_t position = map_get(&abbreviations->positions, code);
        if (!position || !abbreviations->list.items) {
            in.failed = true;
            break;
        }
        const struct abbreviation *kind = &abbreviations->list.items[position - 1];
        const struct skip_step *step = &abbreviations->steps.items[kind->first_step];
        for (; step->form; step++) {
            bytes_take(&in, step->fixed_bytes);
            skip_value(&in, step->form, &layout);
        }
        bytes_take(&in, step->fixed_bytes);
        if (kind->tag)
            ARRAY_PUSH(outline,
                       (struct outline_entry){offset, parents[depth], kind->tag, kind->has_code});
        if (!kind->has_children)
            continue;
        if (depth == MAX_ENTRY_DEPTH) {
            error_set(&file->error, "its entries nest deeper than the limit of %d",
                      MAX_ENTRY_DEPTH);
            break;
        }
        parents[depth + 1] = kind->tag ? (uint32_t)outline->count : parents[depth];
        depth++;
    }
    if (in.failed)
        error_set(&file->error, "it is damaged (an entry cannot be read)");
}

void abbreviations_clear(struct abbreviations *abbreviations)
{
    map_clear(&abbreviations->positions);
    ARRAY_CLEAR(&abbreviations->list);
    ARRAY_CLEAR(&abbreviations->steps);
}

#include "import/symbols/dwarf/entries.h"

Dwarf_Die entry_at(struct debug_file *file, uint64_t offset)
{
    Dwarf_Die entry = NULL;
    if (debug_ok(file) &&
        debug_found(file, dwarf_offdie_b(file->library, offset, true, &entry, &file->failure)))
        return entry;
    error_set(&file->error, "it is damaged (a reference leads nowhere)");
    return NULL;
}

static Dwarf_Attribute find_attribute(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name,
                                      Dwarf_Half *form)
{
    Dwarf_Attribute attribute = NULL;
    if (!debug_ok(file) || !debug_found(file, dwarf_attr(entry, name, &attribute, &file->failure)))
        return NULL;
    debug_found(file, dwarf_whatform(attribute, form, &file->failure));
    if (*form != DW_FORM_GNU_ref_alt && *form != DW_FORM_GNU_strp_alt &&
        *form != DW_FORM_ref_sup4 && *form != DW_FORM_ref_sup8 && *form != DW_FORM_strp_sup)
        return attribute;
    dwarf_dealloc_attribute(attribute);
    return NULL;
}

struct entry_value entry_value(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Half form = 0;
    Dwarf_Attribute attribute = find_attribute(file, entry, name, &form);
    if (!attribute)
        return (struct entry_value){0};
    const bool is_address = form == DW_FORM_addr || dwarf_addr_form_is_indexed(form);
    Dwarf_Unsigned number = 0;
    Dwarf_Error *failure = &file->failure;
    const int result = is_address ? dwarf_formaddr(attribute, &number, failure)
                       : form == DW_FORM_sec_offset
                           ? dwarf_global_formref(attribute, &number, failure)
                       : form == DW_FORM_sdata || form == DW_FORM_implicit_const
                           ? dwarf_formsdata(attribute, (Dwarf_Signed *)&number, failure)
                           : dwarf_formudata(attribute, &number, failure);
    dwarf_dealloc_attribute(attribute);
    return debug_found(file, result) ? (struct entry_value){form, is_address, number}
                                     : (struct entry_value){0};
}

const char *entry_string(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Attribute attribute = find_attribute(file, entry, name, &(Dwarf_Half){0});
    if (!attribute)
        return NULL;
    char *string = NULL;
    const bool is_read = debug_found(file, dwarf_formstring(attribute, &string, &file->failure));
    dwarf_dealloc_attribute(attribute);
    return is_read ? string : NULL;
}

uint64_t entry_reference(struct debug_file *file, Dwarf_Die entry, Dwarf_Half name)
{
    Dwarf_Attribute attribute = find_attribute(file, entry, name, &(Dwarf_Half){0});
    if (!attribute)
        return 0;
    Dwarf_Off offset = 0;
    debug_found(file, dwarf_global_formref(attribute, &offset, &file->failure));
    dwarf_dealloc_attribute(attribute);
    return offset;
}

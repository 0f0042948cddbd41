#include "import/symbols/dwarf/names.h"

#include "core/base/arith.h"

#include <inttypes.h>

/* A copy refers to the function's abstract form, and that to its declaration. Link-time
 * optimisation and clones add a step each. */
#define MAX_REFERENCES 16

/* ---- Scopes. GCC gives no linker's name to what is local to a unit, and so without these every
 * lambda of a program would be the one function `operator()`. ---- */

static uint64_t origin_of(struct debug_file *file, Dwarf_Die entry)
{
    const uint64_t origin = entry_reference(file, entry, DW_AT_abstract_origin);
    return origin ? origin : entry_reference(file, entry, DW_AT_specification);
}

static const char *source_name_of(struct debug_file *file, Dwarf_Die entry)
{
    const char *name = entry_string(file, entry, DW_AT_name);
    uint64_t origin = name ? 0 : origin_of(file, entry);
    for (int i = 0; !name && origin && i < MAX_REFERENCES && (entry = entry_at(file, origin));
         i++) {
        name = entry_string(file, entry, DW_AT_name);
        origin = origin_of(file, entry);
        dwarf_dealloc_die(entry);
    }
    return name;
}

/* The class of a lambda has no name, so its line tells it from its neighbours. */
static void add_scope(struct debug_file *file, const struct outline_entry *entry,
                      struct buffer *scopes)
{
    Dwarf_Die scope = entry_at(file, entry->offset);
    if (!scope)
        return;
    const char *name = source_name_of(file, scope);
    const uint64_t line = name ? 0 : entry_value(file, scope, DW_AT_decl_line).number;
    if (name)
        buffer_printf(scopes, "%.1024s::", name);
    else if (entry->tag == DW_TAG_namespace)
        buffer_add_string(scopes, "(anonymous namespace)::");
    else if (line)
        buffer_printf(scopes, "{unnamed at line %" PRIu64 "}::", line);
    else
        buffer_add_string(scopes, "{unnamed}::");
    dwarf_dealloc_die(scope);
}

static bool is_cxx(struct debug_file *file, Dwarf_Die root)
{
    const uint64_t language = entry_value(file, root, DW_AT_language).number;
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* It is empty for a unit of another language. */
static const struct unit_outline *outline_around(struct debug_names *names, struct debug_file *file,
                                                 Dwarf_Die entry)
{
    Dwarf_Off root_offset = 0;
    debug_found(file, dwarf_CU_dieoffset_given_die(entry, &root_offset, &file->failure));
    uint32_t position = map_get(&names->outline_positions, root_offset);
    if (!position) {
        struct unit_outline outline = {0};
        Dwarf_Die root = entry_at(file, root_offset);
        if (root && is_cxx(file, root))
            outline_read(&outline, file, root, &names->abbreviations);
        if (root)
            dwarf_dealloc_die(root);
        ARRAY_PUSH(&names->outlines, outline);
        position = (uint32_t)names->outlines.count;
        map_put(&names->outline_positions, root_offset, position);
    }
    return &names->outlines.items[position - 1];
}

static void add_scopes(struct debug_file *file, const struct unit_outline *outline,
                       uint32_t position, struct buffer *scopes)
{
    if (!position)
        return;
    add_scopes(file, outline, outline->items[position - 1].parent, scopes);
    add_scope(file, &outline->items[position - 1], scopes);
}

static int compare_offsets(const void *offset, const void *entry)
{
    return COMPARE(*(const Dwarf_Off *)offset, ((const struct outline_entry *)entry)->offset);
}

static uint32_t scoped_name_of(struct debug_names *names, struct debug_file *file,
                               Dwarf_Die declaration, const char *name)
{
    Dwarf_Off offset = 0;
    debug_found(file, dwarf_dieoffset(declaration, &offset, &file->failure));
    const struct unit_outline *outline = outline_around(names, file, declaration);
    const struct outline_entry *entry =
        outline->count
            ? bsearch(&offset, outline->items, outline->count, sizeof *entry, compare_offsets)
            : NULL;
    if (!entry || !entry->parent)
        return 0;
    struct buffer scoped = {0};
    add_scopes(file, outline, entry->parent, &scoped);
    buffer_add_string(&scoped, name);
    const uint32_t text = debug_keep_text(file, buffer_text(&scoped));
    buffer_clear(&scoped);
    return text;
}

/* ---- Names ---- */

/* `name` is the source's, if an entry on the way had one. */
static struct debug_name follow(struct debug_names *names, struct debug_file *file, Dwarf_Die entry,
                                const char *name, int reference_count)
{
    const char *linked = entry_string(file, entry, DW_AT_linkage_name);
    if (linked || (linked = entry_string(file, entry, DW_AT_MIPS_linkage_name)))
        return (struct debug_name){debug_keep_text(file, text_of(linked))};
    if (!name)
        name = entry_string(file, entry, DW_AT_name);
    const uint64_t origin = origin_of(file, entry);
    if (!origin)
        return (struct debug_name){debug_keep_text(file, text_of(name)),
                                   name ? scoped_name_of(names, file, entry, name) : 0};
    if (reference_count == MAX_REFERENCES)
        error_set(&file->error, "it is damaged (its references form a cycle)");
    Dwarf_Die next = entry_at(file, origin);
    if (!next)
        return (struct debug_name){0};
    const struct debug_name found = follow(names, file, next, name, reference_count + 1);
    dwarf_dealloc_die(next);
    return found;
}

struct debug_name debug_names_find(struct debug_names *names, struct debug_file *file,
                                   Dwarf_Die entry, bool is_inlined)
{
    /* A function is inlined many times over, and those entries say nothing of their own. */
    const uint64_t origin = is_inlined ? entry_reference(file, entry, DW_AT_abstract_origin) : 0;
    const uint32_t position = origin ? map_get(&names->name_positions, origin) : 0;
    if (position)
        return names->names.items[position - 1];
    const struct debug_name name = follow(names, file, entry, NULL, 0);
    if (origin && debug_ok(file)) {
        ARRAY_PUSH(&names->names, name);
        map_put(&names->name_positions, origin, (uint32_t)names->names.count);
    }
    return name;
}

void debug_names_clear(struct debug_names *names)
{
    map_clear(&names->name_positions);
    ARRAY_CLEAR(&names->names);
    map_clear(&names->outline_positions);
    ARRAY_EACH (struct unit_outline, outline, &names->outlines)
        ARRAY_CLEAR(outline);
    ARRAY_CLEAR(&names->outlines);
    abbreviations_clear(&names->abbreviations);
}

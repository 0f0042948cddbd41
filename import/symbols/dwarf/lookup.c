/* All addresses are looked up in one pass over the units. A unit that holds none is passed over,
 * and so is the body of each function that holds none. Nothing is told of a unit until it has been
 * read without fault, since a line without its inlined calls would be put in the wrong function. */
#include "import/symbols/dwarf/lookup.h"

#include "core/base/arith.h"
#include "core/model/model.h"
#include "import/symbols/dwarf/lines.h"
#include "import/symbols/dwarf/names.h"

/* A real function, or one inlined call. */
struct call_scope {
    uint32_t caller; /* the position of a scope, from 1; or 0 */
    struct debug_name name;
    uint32_t call_path, call_line; /* in the caller */
    size_t address_count;          /* that it is the innermost of, so far */
};

struct wanted_address {
    uint64_t address;
    size_t index;
    uint32_t scope; /* the innermost so far */
    bool has_line;
    struct line_span span;
};

struct unit_walk {
    const struct debug_lookup *lookup;
    struct debug_file file;
    struct debug_names names;
    bool *is_taken; /* for each offset: it is in `wanted`, or has been answered */
    const char *omission;

    struct debug_unit unit;
    struct line_table lines;
    bool has_lost_function; /* one lies past the code: dropped by the linker, or damaged */
    ARRAY(struct wanted_address) wanted; /* rising */
    ARRAY(struct call_scope) scopes;
    struct unit_outline outline;
    struct code_ranges ranges;
};

/* Of the first that is at least `least`, where each item begins with its number. */
static size_t first_from(const void *items, size_t count, size_t item_bytes, uint64_t least)
{
    size_t first = 0;
    for (; count; count /= 2) {
        if (*(const uint64_t *)((const char *)items + (first + count / 2) * item_bytes) < least) {
            first += count / 2 + 1;
            count--;
        }
    }
    return first;
}

#define EACH_WANTED(item, walk, range)                                                            \
    for (struct wanted_address *item =                                                            \
             (walk)->wanted.items +                                                               \
             first_from((walk)->wanted.items, (walk)->wanted.count, sizeof *item, (range).start); \
         item < (walk)->wanted.items + (walk)->wanted.count && item->address < (range).end;       \
         item++)

/* ---- The addresses of a unit, and their lines ---- */

static int compare_wanted(const void *left, const void *right)
{
    return COMPARE(((const struct wanted_address *)left)->index,
                   ((const struct wanted_address *)right)->index);
}

static void gather_wanted(struct unit_walk *walk)
{
    const struct debug_lookup *lookup = walk->lookup;
    const uint64_t load_address = lookup->object->load_address;
    entry_ranges(&walk->unit, walk->unit.root, &walk->ranges);
    ARRAY_EACH (const struct code_range, range, &walk->ranges) {
        if (range->end <= load_address)
            continue;
        const uint64_t start = MAX(range->start, load_address) - load_address;
        for (size_t i = first_from(lookup->offsets, lookup->count, sizeof start, start);
             i < lookup->count && lookup->offsets[i] < range->end - load_address; i++) {
            if (!walk->is_taken[i])
                ARRAY_PUSH(&walk->wanted,
                           (struct wanted_address){lookup->offsets[i] + load_address, i});
            walk->is_taken[i] = true;
        }
    }
    ARRAY_SORT(&walk->wanted, compare_wanted);
}

static void find_lines(struct unit_walk *walk)
{
    for (struct line_span span; line_table_next(&walk->lines, &span);) {
        EACH_WANTED (wanted, walk, span.code) {
            if (wanted->has_line)
                continue;
            wanted->span = span;
            wanted->has_line = true;
        }
    }
}

/* ---- Their functions ---- */

/* Moves the caller's addresses that lie in the entry to a new scope. Returns that, or 0. */
static uint32_t claim(struct unit_walk *walk, Dwarf_Die entry, uint32_t caller)
{
    struct debug_file *file = &walk->file;
    struct call_scope scope = {caller};
    entry_ranges(&walk->unit, entry, &walk->ranges);
    ARRAY_EACH (const struct code_range, range, &walk->ranges) {
        if (caller && !was_linked(file, range->start))
            error_set(&file->error, "it is damaged (an inlined call lies outside the code)");
        walk->has_lost_function |= is_past_code(file, range->start);
        EACH_WANTED (wanted, walk, *range) {
            if (wanted->scope != caller || (!caller && !was_linked(file, range->start)))
                continue;
            wanted->scope = (uint32_t)walk->scopes.count + 1;
            scope.address_count++;
        }
    }
    if (!scope.address_count)
        return 0;
    scope.name = debug_names_find(&walk->names, file, entry, caller);
    if (caller) {
        const struct entry_value path = entry_value(file, entry, DW_AT_call_file);
        const uint64_t line = entry_value(file, entry, DW_AT_call_line).number;
        scope.call_path = path.form ? line_table_path(&walk->lines, path.number) : 0;
        scope.call_line = line <= UINT32_MAX ? (uint32_t)line : 0;
        walk->scopes.items[caller - 1].address_count -= scope.address_count;
    }
    ARRAY_PUSH(&walk->scopes, scope);
    return (uint32_t)walk->scopes.count;
}

static void find_scopes(struct unit_walk *walk)
{
    outline_read(&walk->outline, &walk->file, walk->unit.root, &walk->names.abbreviations);
    uint32_t *scope_of = xcalloc(walk->outline.count + 1, sizeof *scope_of); /* by position */
    for (size_t i = 0; i < walk->outline.count && debug_ok(&walk->file); i++) {
        const struct outline_entry *outlined = &walk->outline.items[i];
        const bool is_inlined = outlined->tag == DW_TAG_inlined_subroutine;
        const uint32_t caller = is_inlined ? scope_of[outlined->parent] : 0;
        const bool may_hold_any = is_inlined
                                      ? caller && walk->scopes.items[caller - 1].address_count
                                      : outlined->tag == DW_TAG_subprogram;
        Dwarf_Die entry =
            may_hold_any && outlined->has_code ? entry_at(&walk->file, outlined->offset) : NULL;
        if (entry) {
            scope_of[i + 1] = claim(walk, entry, caller);
            dwarf_dealloc_die(entry);
        }
    }
    free(scope_of);
}

/* ---- Answers ---- */

/* A chain ends before a function that has no name or lies too deep. What is left is still true. */
static void give_chain(struct unit_walk *walk, const struct wanted_address *wanted)
{
    struct debug_call calls[MAX_ENTRY_DEPTH + 1];
    struct debug_call *const end = calls + COUNT_OF(calls), *first = end;
    uint32_t path = wanted->has_line ? line_table_path(&walk->lines, wanted->span.file_number) : 0;
    uint32_t line = wanted->span.line;
    for (uint32_t position = wanted->scope; position;) {
        const struct call_scope *scope = &walk->scopes.items[position - 1];
        *--first = (struct debug_call){scope->name.raw, scope->name.scoped, path, path ? line : 0};
        path = scope->call_path;
        line = scope->call_line;
        position = scope->caller;
    }
    if (first == end) /* assembly, or a function that inlined nothing under -gline-tables-only */
        *--first = (struct debug_call){.file = path, .line = path ? line : 0};

    size_t count = 1;
    while (first + count < end && count <= MAX_INLINE_DEPTH && first[count].raw_name)
        count++;
    if (first + count < end)
        walk->omission = count > MAX_INLINE_DEPTH
                             ? "calls are inlined deeper than the limit"
                             : "inlined functions have no names, as where dwz has moved them out";
    if (debug_ok(&walk->file))
        walk->lookup->add_chain(
            walk->lookup->context,
            &(struct debug_chain){wanted->index, first, count, &walk->file.texts});
}

static bool is_split(struct unit_walk *walk)
{
    return entry_string(&walk->file, walk->unit.root, DW_AT_dwo_name) ||
           entry_string(&walk->file, walk->unit.root, DW_AT_GNU_dwo_name);
}

static void read_unit(struct unit_walk *walk)
{
    struct debug_unit *unit = &walk->unit;
    unit->base_address = entry_value(&walk->file, unit->root, DW_AT_low_pc).number;
    unit->rnglists_base = entry_value(&walk->file, unit->root, DW_AT_rnglists_base).number;
    walk->wanted.count = walk->scopes.count = 0;
    gather_wanted(walk);
    if (!walk->wanted.count)
        return;
    if (is_split(walk)) {
        walk->omission = "it was split into .dwo files, which are not read; build without "
                         "-gsplit-dwarf";
        return;
    }
    line_table_open(&walk->lines, unit);
    find_lines(walk);
    walk->has_lost_function = false;
    find_scopes(walk);
    ARRAY_EACH (const struct wanted_address, wanted, &walk->wanted)
        if (walk->has_lost_function && wanted->has_line && !wanted->scope)
            error_set(&walk->file.error, "it is damaged (a function lies outside the code)");
    ARRAY_EACH (const struct wanted_address, wanted, &walk->wanted) {
        /* A unit's range may take in the code of others. */
        walk->is_taken[wanted->index] = wanted->scope || wanted->has_line;
        if (walk->is_taken[wanted->index] && debug_ok(&walk->file))
            give_chain(walk, wanted);
    }
    line_table_close(&walk->lines);
}

static bool next_unit(struct debug_unit *unit)
{
    struct debug_file *file = unit->file;
    return debug_found(file,
                       dwarf_next_cu_header_d(file->library, true, NULL, &unit->version, NULL,
                                              &unit->address_bytes, &unit->offset_bytes, NULL, NULL,
                                              NULL, &(Dwarf_Unsigned){0}, NULL, &file->failure));
}

static void read_units(struct unit_walk *walk, struct error *error)
{
    struct debug_file *file = &walk->file;
    struct debug_unit *unit = &walk->unit;
    for (unit->file = file; next_unit(unit); file->error.message[0] = '\0') {
        if (debug_found(
                file, dwarf_siblingof_b(file->library, NULL, true, &unit->root, &file->failure))) {
            read_unit(walk);
            dwarf_dealloc_die(unit->root);
        }
        if (!debug_ok(file))
            error_set(error, "%s", file->error.message);
    }
}

bool debug_look_up(const struct debug_lookup *lookup, struct error *error)
{
    struct unit_walk walk = {lookup, .is_taken = xcalloc(lookup->count, sizeof *walk.is_taken)};
    if (debug_file_open(&walk.file, lookup->path, lookup->object)) {
        if (lookup->see_size)
            lookup->see_size(lookup->context, walk.file.size_bytes);
        read_units(&walk, error);
    }
    if (!debug_ok(&walk.file))
        error_set(error, "%s", walk.file.error.message);
    if (walk.omission)
        error_set(error, "%s", walk.omission);
    debug_file_close(&walk.file);
    debug_names_clear(&walk.names);
    free(walk.is_taken);
    ARRAY_CLEAR(&walk.wanted);
    ARRAY_CLEAR(&walk.scopes);
    ARRAY_CLEAR(&walk.outline);
    ARRAY_CLEAR(&walk.ranges);
    return !error_is_set(error);
}

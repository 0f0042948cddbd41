#include "import/symbols/describe.h"

#include "core/base/arith.h"
#include "core/load/same_function.h"
#include "import/symbols/demangle/demangle.h"
#include "import/symbols/dwarf/child.h"

struct description {
    struct frame_namer *namer;
    struct build *build;
    const struct frame_places *places;
    size_t named_count, lined_count; /* of the frames that gained each */

    /* Only the names of each call are set. */
    ARRAY(struct named_call) functions;
    struct map function_of_symbol, function_of_text; /* positions in that, from 1 */
    struct map file_of_text;
    struct buffer readable;

    ARRAY(uint64_t) offsets;    /* each once */
    ARRAY(size_t) first_places; /* of each of those */
};

/* ---- Names ---- */

/* The symbol is in `readable`. */
static uint32_t add_function(struct description *self, struct text raw_symbol)
{
    const name_number raw = frame_namer_name(self->namer, raw_symbol);
    const name_number symbol = frame_namer_name(self->namer, buffer_text(&self->readable));
    ARRAY_PUSH(&self->functions, (struct named_call){raw, symbol});
    buffer_truncate(&self->readable, 0);
    return (uint32_t)self->functions.count;
}

static struct named_call function_in_table(struct description *self, uint64_t offset)
{
    const struct symbol_table *table = &self->build->table;
    const char *name = symbol_table_find(table, offset);
    if (!name)
        return (struct named_call){0};
    const uint64_t key = (uint64_t)(name - table->strings.data);
    uint32_t position = map_get(&self->function_of_symbol, key);
    if (!position) {
        const struct text raw_symbol = {name, strnlen(name, MAX_TEXT_BYTES)};
        build_add_readable(self->build, raw_symbol, &self->readable);
        map_put(&self->function_of_symbol, key, position = add_function(self, raw_symbol));
    }
    return self->functions.items[position - 1];
}

static struct named_call function_in_dwarf(struct description *self, const struct interner *texts,
                                           const struct debug_call *call)
{
    const uint64_t key = map_key(call->raw_name, call->scoped_name);
    uint32_t position = map_get(&self->function_of_text, key);
    if (!position) {
        const struct text raw_symbol = interner_key(texts, call->raw_name);
        if (call->scoped_name)
            buffer_add(&self->readable, interner_key(texts, call->scoped_name));
        else if (!demangle(raw_symbol, &self->readable))
            buffer_add(&self->readable, raw_symbol);
        map_put(&self->function_of_text, key, position = add_function(self, raw_symbol));
    }
    return self->functions.items[position - 1];
}

static name_number file_in_dwarf(struct description *self, const struct interner *texts,
                                 uint32_t text)
{
    name_number file = map_get(&self->file_of_text, text);
    if (!file && (file = frame_namer_name(self->namer, interner_key(texts, text))))
        map_put(&self->file_of_text, text, file);
    return file;
}

/* ---- DWARF ---- */

/* Whether the name that a frame has, if any, is that of the real function at its place. */
static bool is_real_function(struct description *self, const struct frame_place *place,
                             const struct debug_chain *chain, struct named_call real)
{
    const name_number recorded = place->frame->call.symbol;
    if (!recorded || !real.symbol || recorded == real.symbol)
        return true;
    const name_number in_dwarf = function_in_dwarf(self, chain->texts, chain->calls).symbol;
    const struct text symbol = frame_namer_text(self->namer, recorded);
    const struct symbol_table *table = &self->build->table;
    return is_same_function(symbol, frame_namer_text(self->namer, in_dwarf)) ||
           (symbol_table_find(table, place->offset) &&
            build_has_alias(self->build, symbol_table_count_to(table, place->offset) - 1, symbol));
}

/* perf, whose frames have no offset, leaves out inlined calls, and gives a caller the line that it
 * returns to. Its other lines are kept against a file that may be of another build. */
static bool is_overruled(const struct description *self, const struct stored_frame *frame)
{
    return !frame->has_offset && (self->places->is_proven || frame->pc_kind == PC_RETURN);
}

static void add_to_frame(struct description *self, struct stored_frame *frame,
                         const struct named_call *chain, size_t count)
{
    const bool had_name = frame->call.symbol;
    if ((is_overruled(self, frame) ? frame_namer_replace : frame_namer_add)(self->namer, frame,
                                                                            chain, count)) {
        self->named_count += !had_name && frame->call.symbol;
        self->lined_count += chain->file || count > 1;
    }
}

static void add_chain(void *context, const struct debug_chain *chain)
{
    struct description *self = context;
    const uint64_t offset = self->offsets.items[chain->index];
    struct named_call calls[MAX_INLINE_DEPTH + 1] = {function_in_table(self, offset)};
    for (size_t i = 0; i < chain->count; i++) {
        if (i || !calls[0].symbol)
            calls[i] = function_in_dwarf(self, chain->texts, &chain->calls[i]);
        calls[i].file = file_in_dwarf(self, chain->texts, chain->calls[i].file);
        calls[i].line = chain->calls[i].line;
    }
    /* A frame with another name is an inlined function that the recording put in its stacks. */
    const struct frame_place *first = &self->places->items[self->first_places.items[chain->index]];
    const struct frame_place *end = first;
    bool are_all_real = true;
    for (; end < self->places->items + self->places->count && end->offset == offset; end++)
        are_all_real = are_all_real && is_real_function(self, end, chain, calls[0]);
    for (const struct frame_place *place = first; place < end; place++)
        if (place->frame->pc_kind != PC_VAGUE &&
            (are_all_real || is_real_function(self, place, chain, calls[0])))
            add_to_frame(self, place->frame, calls,
                         are_all_real || place->frame->has_inlined ? chain->count : 1);
}

static bool read_dwarf(struct description *self, const struct symbol_file *file)
{
    const struct debug_lookup lookup = {file->path,          &file->object, self->offsets.items,
                                        self->offsets.count, add_chain,     .context = self};
    const struct progress progress = frame_namer_progress(self->namer);
    const size_t count_before = self->lined_count;
    struct error why = {0};
    const bool is_read = debug_look_up_in_child(&lookup, &progress, &why);
    if (self->lined_count > count_before)
        frame_namer_report(self->namer, SEVERITY_NOTE, "symbols-lines",
                           self->lined_count - count_before,
                           "frames got lines or inlined calls from %s", file->name);
    if (!is_read)
        frame_namer_report(self->namer, SEVERITY_WARNING, "symbols-unreadable", 1,
                           "lines and inlined calls are missing, from the DWARF of %s: %s",
                           file->name, why.message);
    map_clear(&self->function_of_text);
    map_clear(&self->file_of_text);
    return is_read;
}

static bool is_copy(const struct symbol_file *a, const struct symbol_file *b)
{
    return text_equal(KEY_OF(a->object.dwarf[DEBUG_INFO].extent),
                      KEY_OF(b->object.dwarf[DEBUG_INFO].extent)) &&
           a->modified_ns == b->modified_ns;
}

static void add_from_dwarf(struct description *self)
{
    const struct frame_places *places = self->places;
    for (size_t i = 0; i < places->count; i++) {
        if (i && places->items[i].offset == places->items[i - 1].offset)
            continue;
        ARRAY_PUSH(&self->offsets, places->items[i].offset);
        ARRAY_PUSH(&self->first_places, i);
    }
    const struct symbol_file *files = self->build->files;
    for (size_t i = 0; places->count && i < self->build->count; i++)
        if (object_has_dwarf(&files[i].object) && !(i && is_copy(&files[i - 1], &files[i])) &&
            read_dwarf(self, &files[i]))
            break;
}

/* ---- Symbols ---- */

/* Goes on to the next table that can be read. Returns whether there is one. */
static bool read_next_table(struct frame_namer *namer, struct build *build)
{
    const struct symbol_file *file = build->table_file ? build->table_file + 1 : build->files;
    for (; file < build->files + build->count; file++) {
        struct error why = {0};
        symbol_table_clear(&build->table);
        build->table_file = file;
        if (symbol_table_read(&build->table, file->path, &file->object, &why))
            return true;
        frame_namer_report(namer, SEVERITY_WARNING, "symbols-unreadable", 1, "%s: %s", file->name,
                           why.message);
    }
    symbol_table_clear(&build->table);
    return false;
}

void describe_read_table(struct frame_namer *namer, struct build *build)
{
    read_next_table(namer, build);
}

/* Returns whether any frame is still unnamed. */
static bool add_from_table(struct description *self)
{
    const struct progress progress = frame_namer_progress(self->namer);
    bool has_unnamed = false;
    ARRAY_EACH (const struct frame_place, place, self->places) {
        if (place->frame->call.symbol)
            continue;
        if (!progress_report(&progress, "Naming frames", FRACTION_UNKNOWN))
            return false;
        const struct named_call function = function_in_table(self, place->offset);
        add_to_frame(self, place->frame, &function, 1);
        has_unnamed |= !function.symbol;
    }
    map_clear(&self->function_of_symbol);
    return has_unnamed;
}

size_t describe_places(struct frame_namer *namer, struct build *build,
                       const struct frame_places *places)
{
    struct description self = {namer, build, places};
    const char *best_name = build->table_file->name;
    add_from_dwarf(&self);
    while (add_from_table(&self) && read_next_table(namer, build))
        continue;
    if (self.named_count)
        frame_namer_report(namer, SEVERITY_NOTE, "symbols-added", self.named_count,
                           "frames were named from %s", best_name);
    ARRAY_CLEAR(&self.functions);
    buffer_clear(&self.readable);
    ARRAY_CLEAR(&self.offsets);
    ARRAY_CLEAR(&self.first_places);
    return MAX(self.named_count, self.lined_count);
}

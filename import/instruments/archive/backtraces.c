/*   XRBacktraceRepository   pid, process name, label, XRSharedArchiveObject of the symbols
 *   XRRawBacktrace          pid, count, addresses from the innermost
 *   PFTPersistentSymbols    version, two lists of images, threads, count, that many PFTSymbolData
 *   PFTSymbolData           name, file, PFTOwnerData, flags, count, that many pairs of address and
 *                           line, start, length, and from version 6 an array of PFTInlinedInstance
 *   PFTInlinedInstance      start, length, the PFTSymbolData of the host
 *   PFTOwnerData            name, path, flags, pid, UUID
 *
 * Newer bundles have no PFTPersistentSymbols, and name addresses as they do those of the stores. */
#include "import/instruments/archive/backtraces.h"

#include "core/base/arith.h"
#include "import/common/sorted.h"
#include "import/common/stack_limit.h"
#include "import/instruments/archive/records.h"
#include "import/instruments/metadata/listed_symbols.h"
#include "import/instruments/metadata/signature.h"

#define FIRST_PAIR 5

struct archived_function {
    uint64_t start, length;
    struct ts_value symbol;
};

struct known_backtrace {
    struct backtrace backtrace;
    bool is_known;
};

struct backtraces {
    const struct archived_run *run;
    enum address_kind innermost;
    struct substitutions table;
    struct map positions;                /* id -> position in `table`, from 1 */
    ARRAY(struct known_backtrace) known; /* by that position, from 0 */

    struct run_archive symbol_archive;
    struct address_space space;
    struct listed_symbols listed;
    ARRAY(struct archived_function) functions; /* by start */
    struct map frames;                         /* address -> frame */
    struct symbols *bundle_symbols;
};

int64_t repository_set_target(struct archived_run *run, struct ts_value repository)
{
    const int64_t pid = ns_integer(ts_at(repository, 0), NO_PID);
    run_set_target(run, pid, ns_text(ts_at(repository, 1)));
    return pid > 0 ? pid : NO_PID;
}

static uint64_t address_at(struct ts_value symbol, size_t position)
{
    return (uint64_t)ns_integer(ts_at(symbol, position), 0);
}

static struct ts_value value_of(const struct listed_symbol *symbol)
{
    return (struct ts_value){TS_OBJECT, .object = symbol->object};
}

static const void *object_if_symbol(struct ts_value value)
{
    return ts_class_named(value, "PFTSymbolData") ? value.object : NULL;
}

static void read_symbol(struct backtraces *self, uint32_t number)
{
    struct listed_symbol *listed = &self->listed.symbols.items[number];
    const struct ts_value symbol = value_of(listed);
    listed->name = ns_text(ts_at(symbol, 0));
    listed->file = ns_text(ts_at(symbol, 1));
    listed->is_inlined = address_at(symbol, 3) & SYMBOL_IS_INLINED;
    const size_t pair_count = MIN(address_at(symbol, FIRST_PAIR - 1), ts_count(symbol) / 2);
    size_t position = FIRST_PAIR;
    for (size_t pair = 0; pair < pair_count; pair++, position += 2)
        listed_symbols_add_address(&self->listed, number, address_at(symbol, position),
                                   (uint32_t)address_at(symbol, position + 1));
    if (address_at(symbol, position + 1) && !listed->is_inlined)
        ARRAY_PUSH(&self->functions,
                   (struct archived_function){address_at(symbol, position),
                                              address_at(symbol, position + 1), symbol});
    const struct ts_value instances = ts_at(symbol, position + 2);
    for (size_t i = 0; i < ns_item_count(instances); i++) {
        const struct ts_value instance = ns_item(instances, i);
        listed_symbols_add_instance(&self->listed, number, address_at(instance, 0),
                                    address_at(instance, 1), object_if_symbol(ts_at(instance, 2)));
    }
}

static int compare_functions(const void *a, const void *b)
{
    return COMPARE(((const struct archived_function *)a)->start,
                   ((const struct archived_function *)b)->start);
}

static void read_symbols(struct backtraces *self, struct ts_value reference)
{
    struct error why = {0};
    if (!run_read_shared(self->run, reference, &self->symbol_archive, &why) && error_is_set(&why))
        writer_warn(self->run->writer, "symbols-unreadable", "frames may have no names: %s",
                    why.message);
    const struct ts_value root = self->symbol_archive.root;
    /* The list of images only adds offsets to the names, and old ones have another layout. */
    if (!address_space_add(&self->space, ns_text(ts_at(root, 2)), 0)) {
        address_space_clear(&self->space);
        self->space = (struct address_space){0};
    }

    for (size_t i = 0; i < ts_count(root); i++)
        if (object_if_symbol(ts_at(root, i)))
            listed_symbols_meet(&self->listed, ts_at(root, i).object);
    for (uint32_t number = 0; number < self->listed.symbols.count; number++)
        read_symbol(self, number);
    ARRAY_SORT(&self->functions, compare_functions);
}

struct backtraces *backtraces_new(const struct archived_run *run, struct ts_value descriptor,
                                  struct ts_value repository, enum address_kind innermost)
{
    struct backtraces *self = xcalloc(1, sizeof *self);
    self->run = run;
    self->innermost = innermost;
    struct error why = {0};
    if (!substitutions_init(&self->table, descriptor_get(descriptor, "_substitutions"), &why))
        writer_warn(run->writer, "backtraces-unreadable",
                    "events have no stacks, as their table cannot be read: %s", why.message);
    for (size_t i = 0; i < self->table.count; i++)
        map_put(&self->positions, substitutions_id(&self->table, i), (uint32_t)i + 1);
    ARRAY_RESIZE(&self->known, self->table.count);
    read_symbols(self, ts_find_class(repository, "XRSharedArchiveObject"));
    return self;
}

/* Names the frame, and returns its real function, if there is one. */
static struct ts_value look_up(struct backtraces *self, struct frame *frame,
                               struct inlined_call *room)
{
    const struct listed_symbol *listed = listed_symbols_describe(&self->listed, frame, room);
    if (listed)
        return value_of(listed);
    const size_t after = COUNT_UP_TO(&self->functions, start, frame->address);
    const struct archived_function *function = after ? &self->functions.items[after - 1] : NULL;
    if (!function || frame->address - function->start >= function->length)
        return (struct ts_value){0};
    frame->raw_symbol = ns_text(ts_at(function->symbol, 0));
    frame->file = ns_text(ts_at(function->symbol, 1));
    return function->symbol;
}

static image_id image_of_owner(struct writer *writer, struct ts_value owner)
{
    const struct text path = ns_text(ts_at(owner, 1)), uuid = ns_text(ts_at(owner, 4));
    const struct image image = {path.length ? path : ns_text(ts_at(owner, 0)),
                                uuid.length == UUID_BYTES ? (const uint8_t *)uuid.data : NULL};
    return image.path.length ? writer_image(writer, &image) : 0;
}

/* 0 if the archived symbols know nothing of the address. */
static frame_id archived_frame(struct backtraces *self, uint64_t address, enum address_kind kind)
{
    struct writer *writer = self->run->writer;
    struct inlined_call inlined[MAX_INLINE_DEPTH];
    struct frame frame = {.address = address};
    const struct ts_value symbol = look_up(self, &frame, inlined);
    const struct loaded_segment *segment = address_space_find(&self->space, address);
    if (!segment && symbol.kind == TS_NOTHING)
        return 0;
    /* Instruments names a function that it knows nothing of by its address. */
    if (text_starts_with(frame.raw_symbol, "0x"))
        frame.raw_symbol = NO_TEXT;
    if (segment) {
        frame.image = writer_image(writer, &segment->image);
        frame.has_offset = true;
        frame.image_offset = address - (kind == ADDRESS_RETURN) - segment->image_address;
    } else {
        frame.image = image_of_owner(writer, ts_at(symbol, 2));
    }
    return writer_frame(writer, &frame);
}

static bool has_archived_symbols(const struct backtraces *self)
{
    return self->listed.listings.count || self->functions.count;
}

static frame_id frame_of(struct backtraces *self, int64_t pid, uint64_t address,
                         enum address_kind kind)
{
    frame_id frame = map_get(&self->frames, address);
    if (!frame && has_archived_symbols(self))
        frame = archived_frame(self, address, kind);
    if (frame) {
        map_put(&self->frames, address, frame);
        return frame;
    }
    if (!self->bundle_symbols)
        self->bundle_symbols = symbols_new(self->run->bundle);
    return symbols_frame(self->bundle_symbols, pid, address, kind);
}

static struct backtrace convert(struct backtraces *self, struct ts_value raw)
{
    const int64_t pid = ns_integer(ts_at(raw, 0), NO_PID);
    struct bytes addresses = ts_members(ts_at(raw, 2));
    frame_id frames[MAX_STACK_DEPTH];
    size_t depth = 0;
    for (; addresses.left && stack_has_room(self->run->writer, depth); depth++)
        frames[depth] = frame_of(self, pid, (uint64_t)ts_read_integer(&addresses),
                                 depth ? ADDRESS_RETURN : self->innermost);
    return (struct backtrace){depth ? writer_stack(self->run->writer, frames, depth) : 0,
                              MAX(pid, NO_PID)};
}

struct backtrace backtraces_get(struct backtraces *self, uint32_t id)
{
    const uint32_t position = map_get(&self->positions, id);
    if (!position) {
        if (id != NO_RECORD && self->table.count)
            writer_warn(self->run->writer, "backtrace-missing",
                        "events refer to stacks that were not saved, and so have none");
        return (struct backtrace){0, NO_PID};
    }
    struct known_backtrace *known = &self->known.items[position - 1];
    if (!known->is_known)
        *known = (struct known_backtrace){
            convert(self, substitutions_object(&self->table, position - 1)), true};
    return known->backtrace;
}

void backtraces_warn_if_unnamed(const struct backtraces *self)
{
    if (self->bundle_symbols && !has_archived_symbols(self))
        symbols_warn_if_absent(self->bundle_symbols);
}

void backtraces_free(struct backtraces *self)
{
    if (self->bundle_symbols)
        symbols_free(self->bundle_symbols);
    map_clear(&self->frames);
    ARRAY_CLEAR(&self->functions);
    listed_symbols_clear(&self->listed);
    address_space_clear(&self->space);
    archive_clear(&self->symbol_archive);
    ARRAY_CLEAR(&self->known);
    map_clear(&self->positions);
    substitutions_clear(&self->table);
    free(self);
}

/* Both schemes begin with a process's signature, which places an address in an image.
 *
 * To Xcode 11, the run's `symbolsByPid` then lists each address that was hit, under its symbol.
 * From Xcode 13, the image's UUID names an archive in symbols/stores/. */
#include "import/instruments/metadata/symbols.h"

#include "import/instruments/metadata/form.h"
#include "import/instruments/metadata/listed_symbols.h"
#include "import/instruments/metadata/signature.h"
#include "import/instruments/metadata/symbol_archive.h"

#include <inttypes.h>

/* Archives of Xcode 13 are version 1, and its addresses are exact. */
#define LAST_VERSION_WITHOUT_BIAS 1

#define SIGNATURE_KEY "com.apple.xray.symbolstore.signature"
#define SHARED_CACHES_KEY "com.apple.xray.symbolstore.sharedcache.signatures"

struct process_symbols {
    struct address_space space;
    struct listed_symbols listed;
    struct map frames[ADDRESS_ANALYSED + 1]; /* by kind: address -> frame */
};

struct symbols {
    const struct bundle *bundle;
    const struct keyed *form;
    struct keyed_pairs old_stores; /* by pid */
    struct keyed_pairs new_stores; /* by "device.pid" */
    struct map process_positions;  /* pid -> position in `processes`, from 1 */
    ARRAY(struct process_symbols *) processes;
    struct process_symbols kernel;
    ARRAY(struct symbol_archive *) archives; /* by image */
    struct map images;                       /* address of a UUID -> image */
    ARRAY(uint8_t *) announced_uuids;
    struct address_space every_image; /* of all processes, for looking one up by its UUID */
    struct map image_positions;       /* hash of a UUID -> position among those, from 1 */
    bool has_indexed_images;
    struct inlined_call inlined[MAX_INLINE_DEPTH]; /* of the frame being described */
    bool knows_bias, is_one_past;
    int64_t frame_count, named_count;
};

static void add_signature(const struct symbols *symbols, struct process_symbols *process,
                          plist_t signature, uint64_t slide)
{
    if (!address_space_add(&process->space, keyed_text(symbols->form, signature), slide))
        writer_warn(symbols->bundle->writer, "image-list-damaged",
                    "lists of loaded images are damaged, so some frames have no name");
}

/* PFTPersistentSymbols, whose $2 is the signature. */
static void add_old_store(const struct symbols *symbols, struct process_symbols *process,
                          plist_t store)
{
    struct plist_nodes members = {0};
    keyed_list_positional(symbols->form, store, &members);
    add_signature(symbols, process, node_at(&members, 2), 0);
    listed_symbols_add_keyed(&process->listed, symbols->form, &members);
    ARRAY_CLEAR(&members);
}

/* The images of the shared cache are listed once for all processes, relative to its address. */
static void add_shared_cache(const struct symbols *symbols, struct process_symbols *process,
                             plist_t used_offsets)
{
    const struct keyed *form = symbols->form;
    struct plist_nodes offsets = {0};
    struct map is_used = {0};
    keyed_list_items(form, used_offsets, &offsets);
    ARRAY_EACH (plist_t, offset, &offsets)
        map_put(&is_used, keyed_number(form, *offset, 0), true);

    struct keyed_pairs caches = {0}, images = {0};
    keyed_list_pairs(form, keyed_top(form, SHARED_CACHES_KEY), &caches);
    ARRAY_EACH (const struct keyed_pair, cache, &caches)
        if (offsets.count && text_equal(keyed_text(form, cache->key), process->space.cache_uuid))
            keyed_list_pairs(form, cache->value, &images);
    ARRAY_EACH (const struct keyed_pair, image, &images)
        if (map_get(&is_used, keyed_number(form, image->key, UINT64_MAX)))
            add_signature(symbols, process, image->value, process->space.cache_address);

    ARRAY_CLEAR(&images);
    ARRAY_CLEAR(&caches);
    map_clear(&is_used);
    ARRAY_CLEAR(&offsets);
}

static void add_stores(const struct symbols *symbols, struct process_symbols *process, int64_t pid)
{
    const struct keyed *form = symbols->form;
    ARRAY_EACH (const struct keyed_pair, store, &symbols->old_stores)
        if ((uint32_t)keyed_number(form, store->key, 0) == (uint32_t)pid)
            add_old_store(symbols, process, store->value);

    const struct label suffix = label_printf(".%" PRId64, pid);
    ARRAY_EACH (const struct keyed_pair, store, &symbols->new_stores) {
        if (!text_ends_with(keyed_text(form, store->key), suffix.text))
            continue;
        add_signature(symbols, process, keyed_get(form, store->value, SIGNATURE_KEY), 0);
        add_shared_cache(symbols, process, keyed_get(form, store->value, "dsc_load_addresses"));
    }
}

struct symbols *symbols_new(const struct bundle *bundle)
{
    struct symbols *symbols = xcalloc(1, sizeof *symbols);
    const struct keyed *form = &bundle->form;
    const uint64_t run = (uint64_t)bundle->run;
    symbols->bundle = bundle;
    symbols->form = form;
    keyed_list_pairs(form, keyed_get(form, form_run(bundle, bundle->run), "symbolsByPid"),
                     &symbols->old_stores);
    plist_t stores = keyed_top(form, "com.apple.xray.symbolstoremanager.symbolstores");
    keyed_list_pairs(form, keyed_get_numbered(form, stores, run), &symbols->new_stores);

    plist_t kernels = keyed_top(form, "com.apple.xray.symbolstore.kern.signatures");
    add_signature(symbols, &symbols->kernel, keyed_get_numbered(form, kernels, run), 0);
    add_stores(symbols, &symbols->kernel, NO_PID); /* the old scheme's pid for it is all ones */
    return symbols;
}

static struct process_symbols *process_of(struct symbols *symbols, int64_t pid)
{
    if (!map_get(&symbols->process_positions, (uint64_t)pid)) {
        struct process_symbols *process = xcalloc(1, sizeof *process);
        add_stores(symbols, process, pid);
        ARRAY_PUSH(&symbols->processes, process);
        map_put(&symbols->process_positions, (uint64_t)pid, (uint32_t)symbols->processes.count);
    }
    return symbols->processes.items[map_get(&symbols->process_positions, (uint64_t)pid) - 1];
}

static image_id image_of(struct symbols *symbols, const struct loaded_segment *segment)
{
    image_id image = map_get(&symbols->images, (uintptr_t)segment->image.uuid);
    if (!image) {
        const struct label uuid = format_uuid(segment->image.uuid);
        const struct text name =
            segment->image.path.length ? segment->image.path : text_of(uuid.text);
        image = writer_image(symbols->bundle->writer, &(struct image){name, segment->image.uuid});
        map_put(&symbols->images, (uintptr_t)segment->image.uuid, image);
    }
    return image;
}

/* Most images have none, since nothing in them was hit. */
static const struct folder_file *archive_file(const struct bundle *bundle, const uint8_t *uuid)
{
    return folder_find(bundle->folder, "%ssymbols/stores/%s.symbolsarchive", bundle->root,
                       format_uuid(uuid).text);
}

static const struct symbol_archive *archive_of(struct symbols *symbols,
                                               const struct loaded_segment *segment)
{
    const struct bundle *bundle = symbols->bundle;
    const image_id image = image_of(symbols, segment);
    if (image >= symbols->archives.count)
        ARRAY_RESIZE(&symbols->archives, (size_t)image + 1);
    if (symbols->archives.items[image])
        return symbols->archives.items[image];

    struct symbol_archive *archive = xcalloc(1, sizeof *archive);
    const struct folder_file *file = archive_file(bundle, segment->image.uuid);
    struct error why = {0};
    if (file && !(folder_read_file(bundle->folder, file, &archive->bytes, &why) &&
                  symbol_archive_parse(archive)))
        writer_warn(bundle->writer, "symbol-archive-damaged",
                    "symbol archives cannot be read, the first that of %.*s",
                    TEXT_ARGS(text_basename(segment->image.path)));
    symbols->archives.items[image] = archive;
    return archive;
}

static void describe(struct symbols *symbols, struct process_symbols *process,
                     enum address_kind kind, struct frame *frame)
{
    const struct loaded_segment *segment = address_space_find(&process->space, frame->address);
    if (segment) {
        const struct symbol_archive *archive = archive_of(symbols, segment);
        const bool is_one_past = kind != ADDRESS_ANALYSED ? kind == ADDRESS_RETURN
                                 : symbols->knows_bias
                                     ? symbols->is_one_past
                                     : archive->version > LAST_VERSION_WITHOUT_BIAS;
        const uint64_t instruction = frame->address - is_one_past;
        frame->image = image_of(symbols, segment);
        frame->has_offset = true;
        frame->image_offset = instruction - segment->image_address;
        symbol_archive_describe(archive, segment->name, instruction - segment->address, frame,
                                symbols->inlined);
    }
    const struct listed_symbol *listed =
        listed_symbols_describe(&process->listed, frame, symbols->inlined);
    if (listed && !frame->image && listed->image_path.length)
        frame->image = writer_image(symbols->bundle->writer, &(struct image){listed->image_path});
}

void symbols_set_bias(struct symbols *symbols, bool is_one_past)
{
    symbols->knows_bias = true;
    symbols->is_one_past = is_one_past;
}

static frame_id write_frame(const struct symbols *symbols, struct frame *frame)
{
    /* Instruments names a function that it knows nothing of by its address. */
    if (text_starts_with(frame->raw_symbol, "0x"))
        frame->raw_symbol = NO_TEXT;
    return writer_frame(symbols->bundle->writer, frame);
}

frame_id symbols_frame(struct symbols *symbols, int64_t pid, uint64_t address,
                       enum address_kind kind)
{
    struct process_symbols *process = process_of(symbols, pid);
    frame_id id = map_get(&process->frames[kind], address);
    if (id)
        return id;
    struct frame frame = {.address = address};
    describe(symbols, process, kind, &frame);
    if (!frame.image && !frame.raw_symbol.length)
        describe(symbols, &symbols->kernel, kind, &frame);
    id = write_frame(symbols, &frame);
    symbols->frame_count++;
    symbols->named_count += frame.raw_symbol.length > 0;
    map_put(&process->frames[kind], address, id);
    return id;
}

/* The __TEXT of an image that no signature lists. The path must outlive the symbols' use. */
static struct loaded_segment text_segment(struct symbols *symbols, struct image image)
{
    uint8_t *uuid = memcpy(xcalloc(1, UUID_BYTES), image.uuid, UUID_BYTES);
    ARRAY_PUSH(&symbols->announced_uuids, uuid);
    return (struct loaded_segment){.name = TEXT("__TEXT"), .image = {image.path, uuid}};
}

void symbols_add_image(struct symbols *symbols, int64_t pid, struct image image, uint64_t address)
{
    struct loaded_segment segment = text_segment(symbols, image);
    segment.address = segment.image_address = address;
    ARRAY_PUSH(&symbols->every_image.segments, segment);
    /* Only its archive says where it ends, and one with no archive was not hit. */
    if (!archive_file(symbols->bundle, image.uuid))
        return;
    segment.size_bytes = symbol_archive_segment_bytes(archive_of(symbols, &segment), segment.name);
    struct address_space *space = &process_of(symbols, pid)->space;
    ARRAY_PUSH(&space->segments, segment);
    space->is_sorted = false;
}

static uint64_t hash_uuid(const uint8_t *uuid)
{
    return hash_text((struct text){(const char *)uuid, UUID_BYTES});
}

static void index_images(struct symbols *symbols)
{
    const struct keyed *form = symbols->form;
    struct address_space *all = &symbols->every_image;
    struct keyed_pairs caches = {0}, images = {0};
    ARRAY_EACH (const struct keyed_pair, store, &symbols->new_stores)
        address_space_add(all, keyed_text(form, keyed_get(form, store->value, SIGNATURE_KEY)), 0);
    keyed_list_pairs(form, keyed_top(form, SHARED_CACHES_KEY), &caches);
    ARRAY_EACH (const struct keyed_pair, cache, &caches) {
        keyed_list_pairs(form, cache->value, &images);
        ARRAY_EACH (const struct keyed_pair, image, &images)
            address_space_add(all, keyed_text(form, image->value), 0);
    }
    for (uint32_t i = 0; i < all->segments.count; i++)
        map_put(&symbols->image_positions, hash_uuid(all->segments.items[i].image.uuid), i + 1);
    symbols->has_indexed_images = true;
    ARRAY_CLEAR(&images);
    ARRAY_CLEAR(&caches);
}

frame_id symbols_caller(struct symbols *symbols, const uint8_t *uuid, uint32_t return_offset)
{
    if (!symbols->has_indexed_images)
        index_images(symbols);
    const struct loaded_segment segment =
        *MAP_ITEM(&symbols->image_positions, hash_uuid(uuid), &symbols->every_image.segments,
                  text_segment(symbols, (struct image){NO_TEXT, uuid}));
    struct frame frame = {.image = image_of(symbols, &segment),
                          .has_offset = true,
                          .image_offset = return_offset - (return_offset > 0)};
    symbol_archive_describe(archive_of(symbols, &segment), TEXT("__TEXT"), frame.image_offset,
                            &frame, symbols->inlined);
    return write_frame(symbols, &frame);
}

void symbols_warn_if_absent(const struct symbols *symbols)
{
    /* A missing form has had its own warning. */
    if (symbols->form->root && symbols->frame_count && !symbols->named_count)
        writer_warn(symbols->bundle->writer, "symbols-absent",
                    symbols->images.count
                        ? "the bundle names none of its frames; give a dSYM with --symbols"
                        : "the bundle has neither symbols nor load addresses, so stacks are only "
                          "addresses");
}

static void clear_process(struct process_symbols *process)
{
    address_space_clear(&process->space);
    listed_symbols_clear(&process->listed);
    for (size_t kind = 0; kind < COUNT_OF(process->frames); kind++)
        map_clear(&process->frames[kind]);
}

void symbols_free(struct symbols *symbols)
{
    ARRAY_EACH (struct process_symbols *, process, &symbols->processes) {
        clear_process(*process);
        free(*process);
    }
    ARRAY_EACH (struct symbol_archive *, archive, &symbols->archives) {
        if (*archive)
            symbol_archive_clear(*archive);
        free(*archive);
    }
    ARRAY_EACH (uint8_t *, uuid, &symbols->announced_uuids)
        free(*uuid);
    ARRAY_CLEAR(&symbols->announced_uuids);
    address_space_clear(&symbols->every_image);
    map_clear(&symbols->image_positions);
    clear_process(&symbols->kernel);
    ARRAY_CLEAR(&symbols->processes);
    ARRAY_CLEAR(&symbols->archives);
    ARRAY_CLEAR(&symbols->old_stores);
    ARRAY_CLEAR(&symbols->new_stores);
    map_clear(&symbols->process_positions);
    map_clear(&symbols->images);
    free(symbols);
}

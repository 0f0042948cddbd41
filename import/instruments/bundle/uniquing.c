/* A uniquer's index has its block size at 28, and from 40 an offset and a block for each array, all
 * u32. There the data file has a u32 count and that many u64. */
#include "import/instruments/bundle/uniquing.h"

#define INDEX_BLOCK_SIZE_AT 28
#define INDEX_SLOTS_AT 40
#define INDEX_SLOT_BYTES 8

static const struct folder_file *find(const struct bundle *bundle, const char *folder,
                                      const char *name)
{
    return folder_find(bundle->folder, "%scorespace/run%d/core/uniquing/%s%s", bundle->root,
                       bundle->run, folder, name);
}

static void warn_if_failed(const struct bundle *bundle, const char *name, const struct error *why)
{
    if (error_is_set(why))
        writer_warn_of_loss(bundle->writer, "uniquing-damaged",
                            "uniquing/%s cannot be read: %s. Cells that refer to it are null", name,
                            why->message);
}

static void read_strings(struct uniquing *uniquing, const struct bundle *bundle)
{
    struct buffer bytes = {0};
    struct error why = {0};
    if (folder_read_file(bundle->folder, find(bundle, "", "strings"), &bytes, &why))
        uniquing->string_list = plist_parse(buffer_text(&bytes), &why);
    warn_if_failed(bundle, "strings", &why);
    buffer_clear(&bytes);

    struct plist_nodes items = {0};
    plist_list_items(uniquing->string_list, &items);
    ARRAY_EACH (plist_t, item, &items) {
        const struct text text = plist_text(*item);
        ARRAY_PUSH(&uniquing->strings, text.data ? text : TEXT(""));
    }
    ARRAY_CLEAR(&items);
}

static void read_types(struct uniquing *uniquing, const struct bundle *bundle)
{
    struct keyed archive;
    struct error why = {0};
    bundle_read_keyed(bundle, find(bundle, "", "EngineeringTypes.etypes"), &archive, &why);
    warn_if_failed(bundle, "EngineeringTypes.etypes", &why);

    struct plist_nodes names = {0};
    keyed_list_items(&archive, keyed_top(&archive, "root"), &names);
    ARRAY_EACH (plist_t, name, &names)
        ARRAY_PUSH(&uniquing->types, engineering_type_in_bundle(keyed_text(&archive, *name)));
    ARRAY_CLEAR(&names);
    keyed_clear(&archive);
}

/* A run that never needed a uniquer may lack its files. What precedes a cut is kept. */
static void read_uniquer(struct uniquer *uniquer, const struct bundle *bundle, const char *folder)
{
    const struct folder_file *index = find(bundle, folder, "/integeruniquer.index");
    struct error why = {0};
    if (index) {
        folder_read_padded_file(bundle->folder, index, &uniquer->index, &why);
        folder_read_padded_file(bundle->folder, find(bundle, folder, "/integeruniquer.data"),
                                &uniquer->data, &why);
    }
    warn_if_failed(bundle, folder, &why);
}

void uniquing_init(struct uniquing *uniquing, const struct bundle *bundle)
{
    *uniquing = (struct uniquing){0};
    read_strings(uniquing, bundle);
    read_types(uniquing, bundle);
    read_uniquer(&uniquing->arrays, bundle, "arrayUniquer");
    read_uniquer(&uniquing->typed_arrays, bundle, "typedArrayUniquer");
}

static void clear_uniquer(struct uniquer *uniquer)
{
    buffer_clear(&uniquer->index);
    buffer_clear(&uniquer->data);
}

void uniquing_clear(struct uniquing *uniquing)
{
    plist_free(uniquing->string_list);
    ARRAY_CLEAR(&uniquing->strings);
    ARRAY_CLEAR(&uniquing->types);
    clear_uniquer(&uniquing->arrays);
    clear_uniquer(&uniquing->typed_arrays);
}

size_t uniquer_count(const struct uniquer *uniquer)
{
    const size_t length = uniquer->index.length;
    return length > INDEX_SLOTS_AT ? (length - INDEX_SLOTS_AT) / INDEX_SLOT_BYTES : 0;
}

struct numbers uniquer_get(const struct uniquer *uniquer, uint64_t position)
{
    if (position >= uniquer_count(uniquer))
        return (struct numbers){0};
    const char *place = uniquer->index.data + INDEX_SLOTS_AT + position * INDEX_SLOT_BYTES;
    const uint64_t block_bytes = load_le32(uniquer->index.data + INDEX_BLOCK_SIZE_AT);
    struct bytes in = bytes_at(buffer_text(&uniquer->data),
                               load_le32(place + 4) * block_bytes + load_le32(place));
    const struct text list = bytes_take(&in, 8 * (uint64_t)bytes_le32(&in));
    return (struct numbers){list.data, list.length / 8};
}

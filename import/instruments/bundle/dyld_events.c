/* In the `kdebug` stores, dyld announces an image with two events on one thread:
 *
 *   code 0, or 5 if it is unmapped   arg1 and arg2 are the UUID, arg3 the address of __TEXT
 *   code 1, or 6                     arg2 is the id of its path in `kdebug-strings`
 *
 * An unmapped image counts, since that is all we hear of the dyld that starts a process. */
#include "import/instruments/bundle/dyld_events.h"

#define DYLD_CLASS 31
#define UUID_SUBCLASS 5
#define CODE_MAPPED 0
#define CODE_UNMAPPED 5

#define ROWS_PER_REPORT 65536

enum dyld_field {
    FIELD_THREAD,
    FIELD_CLASS,
    FIELD_SUBCLASS,
    FIELD_CODE,
    FIELD_ARG1,
    FIELD_ARG2,
    FIELD_ARG3,
    FIELD_STRING,
    FIELD_STRING_ID,
    FIELD_LIMIT,
};

static const char *const mnemonics[FIELD_LIMIT] = {
    "thread", "class", "subclass", "code", "arg1", "arg2", "arg3", "raw-string", "raw-string-id"};

struct announced_image {
    int64_t pid;
    uint8_t uuid[UUID_BYTES];
    uint64_t address;
    uint64_t path_id;
};

struct dyld_events {
    struct cell_decoder *decoder;
    ARRAY(struct announced_image) images;
    struct map awaiting_path; /* thread -> position in `images`, from 1 */
    struct map paths;         /* id -> position among the run's strings, from 1 */
};

static void see_event(struct dyld_events *events, const uint64_t *fields)
{
    if (fields[FIELD_CLASS] != DYLD_CLASS || fields[FIELD_SUBCLASS] != UUID_SUBCLASS)
        return;
    const uint64_t code = fields[FIELD_CODE], thread = fields[FIELD_THREAD];
    const uint32_t awaiting = map_get(&events->awaiting_path, thread);
    if (code == CODE_MAPPED || code == CODE_UNMAPPED) {
        struct announced_image image = {cell_pid_of_thread(events->decoder, thread),
                                        .address = fields[FIELD_ARG3]};
        for (size_t i = 0; i < UUID_BYTES; i++)
            image.uuid[i] = (uint8_t)(fields[FIELD_ARG1 + i / 8] >> i % 8 * 8);
        ARRAY_PUSH(&events->images, image);
        map_put(&events->awaiting_path, thread, (uint32_t)events->images.count);
    } else if ((code == CODE_MAPPED + 1 || code == CODE_UNMAPPED + 1) && awaiting &&
               !events->images.items[awaiting - 1].path_id) {
        events->images.items[awaiting - 1].path_id = fields[FIELD_ARG2];
    }
}

/* Each id comes again with no text, when it is given up. */
static void see_string(struct dyld_events *events, const uint64_t *fields)
{
    const struct uniquing *uniquing = &events->decoder->uniquing;
    const uint64_t string = fields[FIELD_STRING];
    if (string < uniquing->strings.count && uniquing->strings.items[string].length)
        map_put(&events->paths, fields[FIELD_STRING_ID], (uint32_t)string + 1);
}

static bool read_store(struct dyld_events *events, const struct bundle *bundle,
                       const struct store *store,
                       void (*see)(struct dyld_events *, const uint64_t *fields),
                       struct error *error)
{
    const size_t count = store->columns.count;
    uint64_t *raw = xcalloc(count + 1, sizeof *raw);
    raw[count] = RAW_NULL; /* for the fields that it lacks */
    size_t columns[FIELD_LIMIT] = {0};
    for (size_t field = 0; field < FIELD_LIMIT; field++)
        while (columns[field] < count &&
               strcmp(store->columns.items[columns[field]].mnemonic, mnemonics[field]) != 0)
            columns[field]++;

    struct store_reader reader;
    store_reader_init(&reader, bundle, store);
    bool may_go_on = true;
    while (may_go_on && store_reader_next(&reader, raw)) {
        uint64_t fields[FIELD_LIMIT];
        for (size_t field = 0; field < FIELD_LIMIT; field++)
            fields[field] = raw[columns[field]];
        see(events, fields);
        if (reader.rows_read % ROWS_PER_REPORT == 1)
            may_go_on = writer_progress(bundle->writer, "Finding images", FRACTION_UNKNOWN, error);
    }
    store_reader_clear(&reader);
    free(raw);
    return may_go_on;
}

bool dyld_events_read(const struct bundle *bundle, const struct store *stores, size_t store_count,
                      struct cell_decoder *decoder, struct error *error)
{
    struct dyld_events events = {decoder};
    bool may_go_on = true;
    for (const struct store *store = stores; may_go_on && store < stores + store_count; store++)
        if (strcmp(store->schema, "kdebug") == 0)
            may_go_on = read_store(&events, bundle, store, see_event, error);
        else if (strcmp(store->schema, "kdebug-strings") == 0)
            may_go_on = read_store(&events, bundle, store, see_string, error);

    ARRAY_EACH (const struct announced_image, image, &events.images) {
        const uint32_t string = map_get(&events.paths, image->path_id);
        const struct text path = string ? decoder->uniquing.strings.items[string - 1] : NO_TEXT;
        symbols_add_image(decoder->symbols, image->pid, (struct image){path, image->uuid},
                          image->address);
    }
    ARRAY_CLEAR(&events.images);
    map_clear(&events.awaiting_path);
    map_clear(&events.paths);
    return may_go_on;
}

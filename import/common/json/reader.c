/* The splitter fills batches, and json_next() goes through them. For a file, the splitter runs
 * ahead on its own thread. A pipe could hold that thread for ever, and a stream's reads call back
 * into the writer, so for those it is called for each item. */
#include "import/common/json/reader.h"

#include "core/base/arith.h"
#include "core/base/spelt.h"
#include "core/base/units.h"
#include "core/base/worker.h"
#include "import/common/json/extent.h"

#include <inttypes.h>
#include <stdatomic.h>

#define STAGE "Reading events"
#define SLOT_COUNT 8

/* A batch past these has its memory given back, and has no other waiting beside it. */
#define LARGE_BLOCK_BYTES ((size_t)2 << 20)
#define LARGE_NODE_COUNT ((size_t)1 << 18)

/* Handing over copies the unread text, which is worth it for so many entries, and for one more for
 * each so many bytes of it. */
#define ENTRIES_PER_BATCH 1024
#define BYTES_PER_ENTRY 256

struct slot_item {
    struct json value;
    size_t members_offset, prepared_offset;
};

struct json_slot {
    struct json_batch batch;
    ARRAY(struct slot_item) items; /* for each entry */
    ARRAY(struct json) members;    /* the wanted ones of each event in turn */
    struct buffer prepared;        /* likewise */
    bool is_last;
};

struct key_index {
    const struct json_section *section;
    size_t count;
    uint32_t by_initial[256]; /* a bit for each key that begins with the byte */
};

struct json_reading {
    struct json_splitter splitter;
    struct key_index keys;
    json_preparer *prepare;
    void *context;
    struct json_slot *unfilled; /* that of the job being done, until it has its batch */
    size_t idle_jobs;           /* to come, after which a large batch has been used */
    bool has_ended;
    _Atomic double fraction; /* of the source, that has been read */

    struct worker worker;
    struct json_slot slots[SLOT_COUNT];

    WORKER_GAP;
    struct json_slot *slot; /* that json_next() is going through */
    const struct json_batch *batch;
    size_t entries_taken;
    bool is_at_end;
};

/* ---- Finding the wanted members ---- */

static void index_keys(struct key_index *keys, const struct json_section *section)
{
    *keys = (struct key_index){section};
    for (const struct text *key = section->wanted_keys; key && key->data; key++)
        keys->by_initial[(uint8_t)key->data[0]] |= 1U << keys->count++;
}

/* Keys are too short for memcmp() to pay. */
static bool is_same_key(struct text a, struct text b)
{
    size_t same = 0;
    while (a.length == b.length && same < a.length && a.data[same] == b.data[same])
        same++;
    return same == a.length;
}

static void find_members(const struct key_index *keys, struct json event, struct json *members)
{
    memset(members, 0, keys->count * sizeof *members);
    while (event.length) {
        const struct json *key = json_take_node(&event), *value = json_take_node(&event);
        uint32_t candidates = key->length ? keys->by_initial[(uint8_t)key->text[0]] : 0;
        for (; candidates; candidates &= candidates - 1) {
            const int position = __builtin_ctz(candidates);
            if (is_same_key((struct text){key->text, key->length},
                            keys->section->wanted_keys[position]))
                json_view(value, &members[position]);
        }
    }
}

static void fill_items(struct json_reading *reading, const struct json_batch *batch,
                       struct json_slot *slot)
{
    struct key_index *keys = &reading->keys;
    slot->members.count = 0;
    buffer_truncate(&slot->prepared, 0);
    struct slot_item *item = ARRAY_RESERVE(&slot->items, batch->entries.count);
    for (size_t i = 0; i < batch->entries.count; i++, item++) {
        const struct json_entry *entry = &batch->entries.items[i];
        if (entry->finding > JSON_FOUND_MEMBER)
            continue;
        *item = (struct slot_item){json_value_at(&batch->parser, entry->node), slot->members.count,
                                   slot->prepared.length};
        if (entry->finding != JSON_FOUND_EVENT)
            continue;
        if (keys->section != entry->section)
            index_keys(keys, entry->section);
        slot->members.count += keys->count;
        ARRAY_RESERVE(&slot->members, slot->members.count);
        struct json *members = slot->members.items + item->members_offset;
        find_members(keys, item->value, members);
        if (reading->prepare)
            reading->prepare(reading->context,
                             &(struct json_item){entry->section, item->value, members},
                             &slot->prepared);
    }
}

/* ---- Reading ahead ---- */

static bool is_large(const struct json_batch *batch)
{
    return batch->block.capacity > LARGE_BLOCK_BYTES ||
           batch->parser.nodes.capacity > LARGE_NODE_COUNT;
}

static void clear_slot(struct json_slot *slot)
{
    json_batch_clear(&slot->batch);
    ARRAY_CLEAR(&slot->items);
    ARRAY_CLEAR(&slot->members);
    buffer_clear(&slot->prepared);
}

static void hand_over(struct json_reading *reading)
{
    if (reading->splitter.batch.entries.count)
        json_splitter_swap(&reading->splitter, &reading->unfilled->batch);
    reading->unfilled = NULL;
}

/* A second read in one job is for a long item, or for damage, and either may run to gigabytes. */
static bool before_reading_ahead(void *context)
{
    struct json_reading *reading = context;
    reading->fraction = source_fraction(reading->splitter.source);
    if (!reading->unfilled)
        return worker_check_in(&reading->worker);
    hand_over(reading);
    return true;
}

/* A job ends with the first item for which more had to be read, which goes in the next batch. */
static void fill_slot(void *context, size_t position)
{
    struct json_reading *reading = context;
    struct json_slot *slot = &reading->slots[position];
    const struct json_batch *batch = &reading->splitter.batch;
    if (is_large(&slot->batch))
        clear_slot(slot);
    slot->batch.entries.count = 0;
    if (reading->idle_jobs) {
        reading->idle_jobs--;
        return;
    }
    for (reading->unfilled = slot; reading->unfilled;) {
        slot->is_last = reading->has_ended;
        if (reading->has_ended ||
            batch->entries.count > ENTRIES_PER_BATCH + batch->block.length / BYTES_PER_ENTRY)
            hand_over(reading);
        else
            reading->has_ended = !json_split(&reading->splitter);
    }
    fill_items(reading, &slot->batch, slot);
    reading->idle_jobs = is_large(&slot->batch) ? SLOT_COUNT - 1 : 0;
}

static bool take_over(struct json_reader *reader)
{
    struct json_reading *reading = reader->reading;
    if (reading->slot && reading->slot->is_last)
        return false;
    while (!worker_await(&reading->worker))
        if (!writer_progress(reader->writer, STAGE, reading->fraction, &reader->error))
            return false;
    reading->slot = &reading->slots[worker_take(&reading->worker)];
    reading->batch = &reading->slot->batch;
    return writer_progress(reader->writer, STAGE, reading->fraction, &reader->error);
}

/* ---- Warnings ---- */

static void warn_at_item(struct json_reader *reader, const char *name, const char *what,
                         const char *cause)
{
    writer_warn_of_loss(reader->writer, name,
                        "%s were left out, the first being item %" PRId64 " at line %" PRId64
                        ": it %s",
                        what, reader->place.item, reader->place.line, cause);
}

void json_reject(struct json_reader *reader, const char *cause)
{
    warn_at_item(reader, "json-bad-event", "events that cannot be read", cause);
}

static void report(struct json_reader *reader, enum json_finding finding)
{
    switch (finding) {
    case JSON_FOUND_REPAIR:
        writer_report(reader->writer, SEVERITY_NOTE, "json-repaired", 1,
                      "lone backslashes, inf and nan were read as they were meant, the first in "
                      "item %" PRId64 " at line %" PRId64,
                      reader->place.item, reader->place.line);
        break;
    case JSON_FOUND_TOO_LARGE:
        warn_at_item(
            reader, "json-too-large", "values too large to parse",
            label_printf("passes the limit of %zu MiB", reader->max_value_bytes >> 20).text);
        break;
    case JSON_FOUND_TOO_DEEP:
        warn_at_item(reader, "json-too-deep", "values too deep to parse",
                     "nests deeper than the limit of " SPELT(MAX_JSON_DEPTH));
        break;
    case JSON_FOUND_CUT:
        warn_at_item(reader, "json-cut-short", "unfinished events", "is where the input ends");
        break;
    case JSON_FOUND_NO_OBJECT:
        json_reject(reader, "is not a JSON object");
        break;
    default:
        json_reject(reader, "is not valid JSON");
    }
}

/* ---- Reading item by item ---- */

static bool report_progress(void *context)
{
    struct json_reader *reader = context;
    return writer_progress(reader->writer, STAGE, source_fraction(reader->source), &reader->error);
}

static bool split_one(struct json_reading *reading)
{
    struct json_batch *batch = &reading->splitter.batch;
    json_batch_reset(batch);
    if (!json_split(&reading->splitter))
        return false;
    reading->batch = batch;
    reading->slot = reading->slots;
    fill_items(reading, batch, reading->slot);
    return true;
}

static void begin(struct json_reader *reader)
{
    if (!reader->max_value_bytes)
        reader->max_value_bytes = MAX_JSON_BYTES;
    struct json_reading *reading = reader->reading = xcalloc(1, sizeof *reading);
    reading->splitter =
        (struct json_splitter){reader->source,   reader->preamble_bytes, reader->max_value_bytes,
                               reader->sections, reader->is_wrapped,     before_reading_ahead,
                               reading};
    reading->prepare = reader->prepare;
    reading->context = reader->context;
    worker_init(&reading->worker, SLOT_COUNT, fill_slot, reading);
    if (reader->may_read_ahead && source_can_read_ahead(reader->source))
        worker_start(&reading->worker);
    if (!reading->worker.has_thread) {
        reading->splitter.before_reading = report_progress;
        reading->splitter.context = reader;
    }
}

static const struct json_entry *next_entry(struct json_reader *reader)
{
    struct json_reading *reading = reader->reading;
    while (!reading->batch || reading->entries_taken >= reading->batch->entries.count) {
        reading->is_at_end = !(reading->worker.has_thread ? take_over(reader) : split_one(reading));
        if (reading->is_at_end)
            return NULL;
        reading->entries_taken = 0;
    }
    return &reading->batch->entries.items[reading->entries_taken++];
}

bool json_next(struct json_reader *reader, struct json_item *item)
{
    if (!reader->reading)
        begin(reader);
    const struct json_reading *reading = reader->reading;
    for (const struct json_entry *entry;
         !error_is_set(&reader->error) && (entry = next_entry(reader));) {
        reader->place = entry->place;
        if (entry->finding > JSON_FOUND_MEMBER) {
            report(reader, entry->finding);
            continue;
        }
        const struct json_slot *slot = reading->slot;
        const struct slot_item *found = &slot->items.items[reading->entries_taken - 1];
        *item = (struct json_item){entry->section, found->value};
        if (entry->finding == JSON_FOUND_EVENT) {
            item->members = slot->members.items + found->members_offset;
            item->prepared = buffer_string(&slot->prepared) + found->prepared_offset;
        } else {
            item->key = (struct text){buffer_string(&reading->batch->keys) + entry->key_offset,
                                      entry->key_length};
        }
        return true;
    }
    return false;
}

static void warn_of_ending(struct json_reader *reader, const struct json_splitter *splitter)
{
    if (source_failure(reader->source))
        writer_warn_of_loss(reader->writer, "input-unreadable",
                            "the text after line %" PRId64 " cannot be read: %s",
                            splitter->lines_taken + 1, source_failure(reader->source));
    else if (splitter->is_in_section && !splitter->is_lost)
        writer_warn_of_loss(reader->writer, "json-unclosed",
                            "the input ends within \"%s\", at line %" PRId64
                            ", so more may be missing",
                            splitter->section->key, splitter->lines_taken + 1);
}

bool json_finish(struct json_reader *reader, struct error *error)
{
    struct json_reading *reading = reader->reading;
    if (!reading)
        return true;
    worker_clear(&reading->worker);
    if (reading->is_at_end && !error_is_set(&reader->error))
        warn_of_ending(reader, &reading->splitter);
    json_splitter_clear(&reading->splitter);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        clear_slot(&reading->slots[i]);
    free(reading);
    reader->reading = NULL;
    return !error_is_set(&reader->error) || FAIL(error, "%s", reader->error.message);
}

/* Few of the codes for an event's type are known, so the replay does without them. The archive
 * lists the events that create a block, and each event links to the next one for its block. A block
 * ends at the first of those that has a negative size, or that creates another, as a realloc does.
 *
 * The file is read once, from start to end, since it may lie in a zip. A live block waits in one
 * queue for its next event, and a finished one in another for its turn to be written. */
#include "import/instruments/archive/replay.h"

#include "core/base/arith.h"
#include "import/instruments/archive/audit.h"
#include "import/instruments/archive/backtraces.h"
#include "import/instruments/archive/block_queue.h"
#include "import/instruments/archive/records.h"

#include <inttypes.h>

enum event_offset {
    EVENT_TIME = 0,
    EVENT_ADDRESS = 8,
    EVENT_SIZE = 24,
    EVENT_CATEGORY = 40,
    EVENT_BACKTRACE = 44,
    EVENT_NEXT = 52,
    EVENT_BYTES = 56,
};

#define LAST_DESCRIPTOR_VERSION 3
#define FIRST_VERSION_WITH_SIGN_BIT 3
#define SIZE_SIGN_BIT (UINT32_C(1) << 30)

/* How far past the end of the run an event's time is still believed. */
#define LATENESS_LIMIT_NS (60 * NS_PER_S)

struct heap_replay {
    struct writer *writer;
    struct ledger *ledger;
    struct records records;
    bool has_sign_bit;
    struct bytes creators; /* ascending ids */
    int64_t latest_possible_ns;

    struct block_queue *live, *finished;
    uint32_t block_count;
    struct live_bytes now;
    struct curve *curve;
    struct audit audit;
};

static int64_t size_of(const struct heap_replay *replay, const uint8_t *event)
{
    const uint32_t word = load_le32(event + EVENT_SIZE);
    if (!replay->has_sign_bit)
        return (int32_t)word;
    const int64_t magnitude = word & (SIZE_SIGN_BIT - 1);
    return word & SIZE_SIGN_BIT ? -magnitude : magnitude;
}

static bool is_creator(struct heap_replay *replay, uint32_t id)
{
    struct bytes *ids = &replay->creators;
    while (ids->left >= sizeof id && load_le32(ids->next) < id)
        bytes_le32(ids);
    return ids->left >= sizeof id && load_le32(ids->next) == id;
}

static void advance_clock(struct heap_replay *replay, const uint8_t *event)
{
    const int64_t time_ns = (int64_t)load_le64(event + EVENT_TIME);
    if (time_ns >= replay->now.time_ns && time_ns <= replay->latest_possible_ns)
        replay->now.time_ns = time_ns;
    else
        writer_warn(replay->writer, "allocation-time-guessed",
                    "events of Allocations that are out of order took the time of the one before");
}

static void account(struct heap_replay *replay, const struct block *block, bool is_created)
{
    const int64_t bytes = block->size_bytes;
    const struct allocation_change change = is_created
                                                ? (struct allocation_change){bytes, 1, bytes, 1}
                                                : (struct allocation_change){0, 0, -bytes, -1};
    audit_add(&replay->audit, block->category, &change);
    const enum allocation_kind kind = replay->ledger->categories.items[block->category].kind;
    if (kind == ALLOCATION_HEAP)
        replay->now.heap += change.net_bytes;
    else if (kind == ALLOCATION_VM)
        replay->now.vm += change.net_bytes;
}

static void finish_block(struct heap_replay *replay, const struct block *block)
{
    block_queue_push(replay->finished, block->creator, block);
}

static void warn_of_link(struct heap_replay *replay, uint32_t id)
{
    writer_warn_of_loss(
        replay->writer, "allocation-link-damaged",
        "blocks count as never freed, as the links between their events make no sense, "
        "first at event %" PRIu32,
        id);
}

static void follow_link(struct heap_replay *replay, const struct block *block, uint32_t id,
                        const uint8_t *event)
{
    const uint32_t next = load_le32(event + EVENT_NEXT);
    if (next > id && next < replay->records.count) {
        block_queue_push(replay->live, next, block);
        return;
    }
    if (next != NO_RECORD)
        warn_of_link(replay, id);
    finish_block(replay, block);
}

static void apply_event(struct heap_replay *replay, uint32_t id, const uint8_t *event)
{
    const int64_t size_bytes = size_of(replay, event);
    const bool creates = is_creator(replay, id);
    advance_clock(replay, event);
    audit_reach(&replay->audit, id);

    struct block block;
    const bool has_block = block_queue_pop(replay->live, id, &block);
    const bool ends = has_block && (creates || size_bytes < 0);
    if (ends) {
        block.end_ns = replay->now.time_ns;
        account(replay, &block, false);
        finish_block(replay, &block);
    } else if (has_block) {
        follow_link(replay, &block, id, event);
    }
    /* An event belongs to one block. */
    while (has_block && block_queue_pop(replay->live, id, &block)) {
        warn_of_link(replay, id);
        finish_block(replay, &block);
    }
    if (creates) {
        block = (struct block){
            .start_ns = replay->now.time_ns,
            .end_ns = NO_TIME,
            .address = load_le64(event + EVENT_ADDRESS),
            .size_bytes = (uint32_t)MAX(size_bytes, 0),
            .category = ledger_find(replay->ledger, load_le32(event + EVENT_CATEGORY)),
            .backtrace = load_le32(event + EVENT_BACKTRACE),
            .creator = id,
        };
        replay->block_count++;
        account(replay, &block, true);
        follow_link(replay, &block, id, event);
    }
    if (creates || ends)
        curve_add(replay->curve, replay->now);
}

static bool read_events(struct heap_replay *replay, struct error *error)
{
    struct records *records = &replay->records;
    for (const uint8_t *event; (event = records_next(records));) {
        apply_event(replay, records->read_count - 1, event);
        if (records->read_count % ITEMS_PER_REPORT == 0 &&
            !writer_progress(replay->writer, "Reading allocations", records_fraction(records),
                             error))
            return false;
    }
    /* What still waits has its next event beyond a cut. */
    for (struct block block; block_queue_pop(replay->live, NO_RECORD, &block);)
        finish_block(replay, &block);
    return true;
}

static bool write_blocks(struct heap_replay *replay, struct backtraces *backtraces,
                         struct error *error)
{
    struct ledger *ledger = replay->ledger;
    struct block block;
    for (uint32_t done = 0; block_queue_pop(replay->finished, NO_RECORD, &block); done++) {
        const struct category *category = &ledger->categories.items[block.category];
        const struct allocation allocation = {
            .start_ns = block.start_ns,
            .end_ns = block.end_ns,
            .address = block.address,
            .size_bytes = block.size_bytes,
            .kind = category->is_sum ? ALLOCATION_HEAP : category->kind,
            .category = ledger_string(ledger, block.category),
            .stack = backtraces_get(backtraces, block.backtrace).stack,
        };
        writer_add_allocation(replay->writer, &allocation);
        if (done % ITEMS_PER_REPORT == 0 &&
            !writer_progress(replay->writer, "Storing allocations",
                             (double)done / replay->block_count, error))
            return false;
    }
    return true;
}

static bool warn_if_any(const struct heap_replay *replay, const char *warning,
                        const struct disagreement *disagreement)
{
    if (!disagreement->bucket_count)
        return false;
    const string_id category = ledger_string(replay->ledger, disagreement->first_category);
    writer_report(
        replay->writer, SEVERITY_WARNING, warning, disagreement->bucket_count,
        "the events of Allocations disagree with Instruments' own buckets, first at %s in "
        "%.*s. The lanes and the statistics follow the buckets",
        format_time(disagreement->first_ns, NS_PER_MS).text,
        TEXT_ARGS(writer_name_text(replay->writer, category)));
    return true;
}

static enum replay_verdict judge(struct heap_replay *replay, const struct folder_file *file)
{
    const bool is_cut =
        records_warn_if_cut(&replay->records, replay->writer, "allocations-cut", file);
    audit_finish(&replay->audit, is_cut);
    if (!replay->block_count && (is_cut || !replay->records.count))
        return REPLAY_NOTHING;
    if (warn_if_any(replay, "allocations-mismatch", &replay->audit.of_categories) || is_cut)
        return REPLAY_DOUBTFUL;
    return warn_if_any(replay, "allocations-split-mismatch", &replay->audit.of_sums)
               ? REPLAY_WRONG_SPLIT
               : REPLAY_SOUND;
}

static bool open_events(struct heap_replay *replay, const struct archived_run *run,
                        const struct folder_file *file, struct ts_value descriptor)
{
    const int64_t version = ns_integer(descriptor_get(descriptor, "_version"), 0);
    struct error why = {0};
    if (!file) {
        writer_report(run->writer, SEVERITY_NOTE, "allocations-without-events", 1,
                      "Trace%d.run lacks the .oa file, so there are no single blocks or stacks",
                      run->bundle->run);
        return false;
    }
    if (!records_open(&replay->records, run, file, descriptor, EVENT_BYTES, &why)) {
        writer_warn_of_loss(run->writer, "allocations-unreadable",
                            "there are no single blocks or stacks, as %s cannot be read: %s",
                            bundle_path(run->bundle, file).data, why.message);
        return false;
    }
    if (version > LAST_DESCRIPTOR_VERSION)
        writer_warn(run->writer, "version-unknown:XRObjectAllocEvent",
                    "events of version %" PRId64 " are not known, and were read as version %d",
                    version, LAST_DESCRIPTOR_VERSION);
    replay->has_sign_bit = version >= FIRST_VERSION_WITH_SIGN_BIT;
    return true;
}

bool replay_events(struct archived_run *run, struct ledger *ledger, struct ts_value shared,
                   struct replay_result *result, struct error *error)
{
    const struct ts_value descriptor = ts_find_class(shared, "XREventDescriptor");
    const struct folder_file *file = run_find_data(run, ns_text(ts_find_class(shared, "NSString")));
    const int64_t end_ns = MAX(ledger_end_ns(ledger), run->duration_ns);
    struct heap_replay replay = {
        .writer = run->writer,
        .ledger = ledger,
        .creators = bytes_of(ns_text(ts_at(shared, ts_find_type(shared, '+')))),
        .latest_possible_ns =
            end_ns > 0 ? MIN(end_ns + LATENESS_LIMIT_NS, TIME_LIMIT_NS) : TIME_LIMIT_NS,
        .live = block_queue_new(writer_spill_error(run->writer)),
        .finished = block_queue_new(writer_spill_error(run->writer)),
        .curve = &result->curve,
        .audit = {.ledger = ledger},
    };
    *result = (struct replay_result){REPLAY_NOTHING};
    bool is_done = true;
    if (open_events(&replay, run, file, descriptor)) {
        struct backtraces *backtraces = backtraces_new(
            run, descriptor, ts_find_class(shared, "XRBacktraceRepository"), ADDRESS_RETURN);
        result->curve = curve_for(replay.records.count, end_ns > 0 ? end_ns : TIME_LIMIT_NS);
        is_done = read_events(&replay, error) && write_blocks(&replay, backtraces, error);
        result->verdict = judge(&replay, file);
        backtraces_warn_if_unnamed(backtraces);
        backtraces_free(backtraces);
    }
    audit_clear(&replay.audit);
    block_queue_free(replay.finished);
    block_queue_free(replay.live);
    records_close(&replay.records);
    return is_done;
}

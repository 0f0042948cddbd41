/* XRObjectAllocRun, read at the best of its three levels: events, buckets or saved statistics.
 *
 * From the root's first int: a layout number, a reference to the shared data, an array of
 * XROAEventSummary, three values that restate those, and an array of XRHeapGeneration. The shared
 * data begins with the buckets, and describes the file of events. */
#include "import/instruments/archive/backtraces.h"
#include "import/instruments/archive/records.h"
#include "import/instruments/archive/replay.h"

#define FIRST_RUN_VERSION_WITH_VM 7
#define LAST_SHARED_VERSION 8

enum own_value {
    OWN_SHARED = 1,
    OWN_SUMMARIES = 2,
    OWN_GENERATIONS = 6,
};

enum summary_value {
    SUMMARY_TOTAL_BYTES = 0,
    SUMMARY_TOTAL_COUNT = 2,
    SUMMARY_PERSISTENT_COUNT = 5,
    SUMMARY_CATEGORY = 7,
    SUMMARY_PERSISTENT_BYTES = 8,
    SUMMARY_NAME = 10,
};

static struct ts_value own_value(struct ts_value root, enum own_value which)
{
    return ts_at(root, ts_find_type(root, 'i') + which);
}

static uint32_t category_of(struct ts_value summary)
{
    return (uint32_t)ns_integer(ts_at(summary, SUMMARY_CATEGORY), NO_CATEGORY);
}

/* The saved rows are the table as it was last shown, perhaps for only a part of the run. */
static enum allocation_level read_summaries(struct ledger *ledger, struct ts_value summaries)
{
    const size_t count = ns_item_count(summaries);
    for (size_t i = 0; i < count; i++) {
        const struct ts_value summary = ns_item(summaries, i);
        if (category_of(summary) == NO_CATEGORY)
            continue;
        const uint32_t position = ledger_find(ledger, category_of(summary));
        ledger->categories.items[position].whole_run = (struct allocation_change){
            .total_bytes = ns_integer(ts_at(summary, SUMMARY_TOTAL_BYTES), 0),
            .total_count = ns_integer(ts_at(summary, SUMMARY_TOTAL_COUNT), 0),
            .net_bytes = ns_integer(ts_at(summary, SUMMARY_PERSISTENT_BYTES), 0),
            .net_count = ns_integer(ts_at(summary, SUMMARY_PERSISTENT_COUNT), 0),
        };
    }
    return count ? LEVEL_STATISTICS : LEVEL_NONE;
}

/* The ledger borrows from `names`. */
static void name_categories(struct ledger *ledger, struct ts_value shared,
                            struct ts_value summaries, struct substitutions *names)
{
    const struct ts_value descriptor = ts_find_class(shared, "XREventDescriptor");
    struct error ignored = {0}; /* a category that is used and has no name will tell */
    substitutions_init(names, descriptor_property(descriptor, "category_substitutions"), &ignored);
    for (size_t i = 0; i < names->count; i++)
        ledger_name(ledger, substitutions_id(names, i), ns_text(substitutions_object(names, i)));
    for (size_t i = 0; i < ns_item_count(summaries); i++)
        ledger_name(ledger, category_of(ns_item(summaries, i)),
                    ns_text(ts_at(ns_item(summaries, i), SUMMARY_NAME)));
}

static int64_t live_bytes_of(const struct ledger *ledger, enum allocation_kind kind)
{
    for (uint32_t sum = 0; sum < ledger_sum_count(ledger); sum++)
        if (ledger->categories.items[sum].kind == kind)
            return ledger->categories.items[sum].whole_run.net_bytes;
    return 0;
}

/* Replaces the curve and the ledger's sums with those of the buckets. */
static bool read_buckets(struct ledger *ledger, bool stores_rows, struct curve *curve,
                         struct error *error)
{
    struct writer *writer = ledger->writer;
    curve_clear(curve);
    *curve = (struct curve){0};
    curve_add(curve, (struct live_bytes){.time_ns = ledger->buckets.items[0].range.start_ns});
    ARRAY_EACH (struct category, category, &ledger->categories)
        category->whole_run = (struct allocation_change){0};

    ARRAY_EACH (const struct bucket, bucket, &ledger->buckets) {
        struct bucket_row row;
        for (size_t cursor = 0; ledger_next_row(ledger, bucket, &cursor, &row);) {
            struct category *category = &ledger->categories.items[row.category];
            change_add(&category->whole_run, &row.change);
            if (stores_rows)
                writer_add_allocation_bucket(
                    writer, &(struct allocation_bucket){
                                bucket->range, category->is_sum ? ALLOCATION_TOTAL : category->kind,
                                ledger_string(ledger, row.category), row.change});
        }
        curve_add(curve,
                  (struct live_bytes){bucket->range.end_ns, live_bytes_of(ledger, ALLOCATION_HEAP),
                                      live_bytes_of(ledger, ALLOCATION_VM)});
        if (!writer_progress(writer, "Reading allocations",
                             (double)bucket->range.end_ns / (double)ledger_end_ns(ledger), error))
            return false;
    }
    return true;
}

/* Leaves `*level` as it is if the shared data has neither events nor buckets. */
static bool read_timeline(struct archived_run *run, struct ledger *ledger, struct ts_value shared,
                          enum allocation_level *level, struct error *error)
{
    struct replay_result events;
    repository_set_target(run, ts_find_class(shared, "XRBacktraceRepository"));
    ledger_add_buckets(ledger, ts_at(shared, 0));
    bool may_go_on = replay_events(run, ledger, shared, &events, error);
    if (events.verdict != REPLAY_NOTHING)
        *level = LEVEL_EVENTS;
    if (may_go_on && events.verdict != REPLAY_SOUND && ledger->buckets.count) {
        if (events.verdict != REPLAY_WRONG_SPLIT)
            *level = events.verdict == REPLAY_NOTHING ? LEVEL_BUCKETS : LEVEL_PARTIAL_EVENTS;
        may_go_on = read_buckets(ledger, *level != LEVEL_EVENTS, &events.curve, error);
    }
    if (may_go_on)
        curve_write(&events.curve, run->writer, ledger->has_vm);
    curve_clear(&events.curve);
    return may_go_on;
}

/* An XRHeapGeneration holds its start, its length and its name. */
static void add_generations(struct archived_run *run, struct ts_value generations)
{
    for (size_t i = 0; i < ns_item_count(generations); i++) {
        const struct ts_value generation = ns_item(generations, i);
        const int64_t start_ns = ns_integer(ts_at(generation, 0), NO_TIME);
        const int64_t duration_ns = ns_integer(ts_at(generation, 1), NO_DURATION);
        const struct text name = ns_text(ts_at(generation, 2));
        if (start_ns < 0 || duration_ns < 0 || duration_ns > TIME_LIMIT_NS - start_ns) {
            writer_warn(run->writer, "generation-damaged",
                        "generations with no possible time were left out");
            continue;
        }
        writer_add_generation(run->writer, name, (struct range){start_ns, start_ns + duration_ns});
        run_add_flag(run, name, start_ns + duration_ns);
    }
}

static bool read_shared(struct archived_run *run, struct ts_value root, struct run_archive *shared)
{
    struct error why = {0};
    if (run_read_shared(run, own_value(root, OWN_SHARED), shared, &why)) {
        const struct ts_class *class = ts_class_named(shared->root, "XRObjectAllocRunSharedData");
        run_check_version(run->writer, class, LAST_SHARED_VERSION);
        if (class)
            return true;
        error_set(&why, "its shared data is of the unknown class %.*s",
                  TEXT_ARGS(shared->root.object->class->name));
    }
    writer_warn(run->writer, "allocations-without-timeline",
                "Allocations has only its statistics as Instruments last showed them: %s",
                error_is_set(&why) ? why.message : "nothing else was saved");
    return false;
}

bool allocations_read(struct archived_run *run, struct ts_value root, struct error *error)
{
    if (writer_has_allocation_level(run->writer)) {
        writer_warn(run->writer, "allocations-repeated",
                    "only the first of several Allocations instruments was read");
        return true;
    }
    const struct ts_class *base = ts_class_named(root, "XRRun");
    const struct ts_value summaries = own_value(root, OWN_SUMMARIES);
    struct ledger ledger;
    ledger_init(&ledger, run->writer, !base || base->version >= FIRST_RUN_VERSION_WITH_VM);
    struct run_archive shared;
    struct substitutions names;
    const bool has_shared = read_shared(run, root, &shared);
    name_categories(&ledger, shared.root, summaries, &names);

    enum allocation_level level = LEVEL_NONE;
    const bool may_go_on = !has_shared || read_timeline(run, &ledger, shared.root, &level, error);
    if (level == LEVEL_NONE)
        level = read_summaries(&ledger, summaries);
    if (level == LEVEL_NONE) {
        writer_warn(run->writer, "allocations-empty", "Allocations holds nothing that can be read");
    } else {
        writer_set_allocation_level(run->writer, level);
        ledger_write_statistics(&ledger);
    }
    add_generations(run, own_value(root, OWN_GENERATIONS));

    ledger_clear(&ledger);
    substitutions_clear(&names);
    archive_clear(&shared);
    return may_go_on;
}

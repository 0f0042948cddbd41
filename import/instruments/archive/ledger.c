/* An XROAEventAggregate holds its start, its length, the ids of its first and last events, a count,
 * and that many structs: bytes created, change in live bytes, blocks created, change in live
 * blocks, events, category. */
#include "import/instruments/archive/ledger.h"

#include "core/base/arith.h"
#include "import/instruments/archive/records.h"

#include <inttypes.h>

enum aggregate_value {
    AGGREGATE_START,
    AGGREGATE_DURATION,
    AGGREGATE_FIRST_EVENT,
    AGGREGATE_LAST_EVENT,
    AGGREGATE_ROW_COUNT,
    AGGREGATE_ROWS,
};

/* By id. */
static const enum allocation_kind sum_kinds[] = {ALLOCATION_TOTAL, ALLOCATION_HEAP, ALLOCATION_VM,
                                                 ALLOCATION_OTHER_VM};

void ledger_init(struct ledger *ledger, struct writer *writer, bool has_vm)
{
    *ledger = (struct ledger){.writer = writer, .has_vm = has_vm};
    for (uint32_t id = 0; id < ledger_sum_count(ledger); id++) {
        const enum allocation_kind kind = has_vm ? sum_kinds[id] : ALLOCATION_HEAP;
        ARRAY_PUSH(&ledger->categories,
                   (struct category){id, text_of(allocation_sum_name(kind)), kind, .is_sum = true});
        map_put(&ledger->positions, id, id + 1);
    }
}

uint32_t ledger_find(struct ledger *ledger, uint32_t id)
{
    const struct category unnamed = {.id = id, .kind = ALLOCATION_HEAP};
    return MAP_POSITION(&ledger->positions, id, &ledger->categories, unnamed) - 1;
}

void ledger_name(struct ledger *ledger, uint32_t id, struct text name)
{
    const uint32_t position = ledger_find(ledger, id);
    struct category *category = &ledger->categories.items[position];
    if (category->name.length)
        return;
    category->name = name;
    category->kind = ledger->has_vm ? allocation_kind_of(name) : ALLOCATION_HEAP;
}

string_id ledger_string(struct ledger *ledger, uint32_t position)
{
    struct category *category = &ledger->categories.items[position];
    if (!category->string && category->name.length) {
        category->string = writer_name(ledger->writer, category->name);
    } else if (!category->string) {
        writer_warn(ledger->writer, "category-unnamed",
                    "categories of memory have no name, and were taken to be on the heap");
        category->string = writer_name(
            ledger->writer, text_of(label_printf("Category %" PRIu32, category->id).text));
    }
    return category->string;
}

/* Every later total builds on a bucket, so one with a bad time is moved rather than dropped. */
static struct range range_after(struct ledger *ledger, struct ts_value aggregate,
                                int64_t reached_ns)
{
    const int64_t start_ns = ns_integer(ts_at(aggregate, AGGREGATE_START), NO_TIME);
    const int64_t duration_ns = ns_integer(ts_at(aggregate, AGGREGATE_DURATION), NO_DURATION);
    const bool is_possible =
        start_ns >= 0 && duration_ns > 0 && duration_ns <= TIME_LIMIT_NS - start_ns;
    const int64_t end_ns = is_possible ? start_ns + duration_ns : 0;
    if (is_possible && start_ns >= reached_ns)
        return (struct range){start_ns, end_ns};
    writer_warn_of_loss(
        ledger->writer, "bucket-damaged",
        "buckets of allocations that are out of order were put after the one before");
    return (struct range){reached_ns, MAX(end_ns, reached_ns + 1)};
}

void ledger_add_buckets(struct ledger *ledger, struct ts_value aggregates)
{
    struct range range = {0};
    for (size_t i = 0, count = ns_item_count(aggregates); i < count; i++) {
        const struct ts_value object = ns_item(aggregates, i);
        if (ns_integer(ts_at(object, AGGREGATE_FIRST_EVENT), 0) == NO_RECORD)
            continue;
        range = range_after(ledger, object, range.end_ns);
        const int64_t last_event = ns_integer(ts_at(object, AGGREGATE_LAST_EVENT), 0);
        ARRAY_PUSH(&ledger->buckets, (struct bucket){range, (uint32_t)last_event, object});
    }
}

bool ledger_next_row(struct ledger *ledger, const struct bucket *bucket, size_t *cursor,
                     struct bucket_row *row)
{
    while (AGGREGATE_ROWS + *cursor < ts_count(bucket->object)) {
        struct bytes in = ts_members(ts_at(bucket->object, AGGREGATE_ROWS + (*cursor)++));
        row->change.total_bytes = ts_read_integer(&in);
        row->change.net_bytes = ts_read_integer(&in);
        row->change.total_count = ts_read_integer(&in);
        row->change.net_count = ts_read_integer(&in);
        ts_read_integer(&in);
        const uint32_t id = (uint32_t)ts_read_integer(&in);
        if (in.failed || in.left) {
            writer_warn_of_loss(ledger->writer, "bucket-unknown",
                                "entries of buckets have an unknown layout, and were left out");
        } else if (id != NO_CATEGORY && !change_is_zero(&row->change)) {
            row->category = ledger_find(ledger, id);
            return true;
        }
    }
    return false;
}

void ledger_write_statistics(struct ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->categories.count; i++) {
        const struct category *category = &ledger->categories.items[i];
        const struct allocation_change *sum = &category->whole_run;
        if (category->is_sum ? category->kind == ALLOCATION_OTHER_VM : change_is_zero(sum))
            continue;
        const string_id name = ledger_string(ledger, i);
        writer_add_allocation_stat(
            ledger->writer,
            &(struct allocation_stat){writer_name_text(ledger->writer, name),
                                      category->is_sum ? ALLOCATION_TOTAL : category->kind,
                                      sum->net_bytes, sum->net_count, sum->total_bytes,
                                      sum->total_count});
    }
}

void ledger_clear(struct ledger *ledger)
{
    map_clear(&ledger->positions);
    ARRAY_CLEAR(&ledger->categories);
    ARRAY_CLEAR(&ledger->buckets);
}

static void add_times(struct allocation_change *sum, const struct allocation_change *part,
                      uint64_t factor)
{
    sum->total_bytes = (int64_t)((uint64_t)sum->total_bytes + factor * (uint64_t)part->total_bytes);
    sum->total_count = (int64_t)((uint64_t)sum->total_count + factor * (uint64_t)part->total_count);
    sum->net_bytes = (int64_t)((uint64_t)sum->net_bytes + factor * (uint64_t)part->net_bytes);
    sum->net_count = (int64_t)((uint64_t)sum->net_count + factor * (uint64_t)part->net_count);
}

void change_add(struct allocation_change *sum, const struct allocation_change *part)
{
    add_times(sum, part, 1);
}

void change_subtract(struct allocation_change *sum, const struct allocation_change *part)
{
    add_times(sum, part, UINT64_MAX);
}

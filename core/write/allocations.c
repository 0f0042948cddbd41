#include "core/write/allocations.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/write/internal.h"

static struct bulk_table *table_of(struct writer *writer, struct bulk_table **table,
                                   const char *target)
{
    if (!*table)
        *table = bulk_table(writer->bulk, target);
    return *table;
}

/* For the tables that hold their text themselves. Valid until the next string is added. */
static struct value name_value(struct writer *writer, struct text name)
{
    struct buffer *cleaned = &writer->strings.cleaned;
    if (!name.data)
        return NULL_VALUE;
    buffer_truncate(cleaned, 0);
    utf8_add_clean(cleaned, (struct text){name.data, MIN(name.length, MAX_TEXT_BYTES)});
    return text_value(buffer_text(cleaned));
}

void writer_set_allocation_level(struct writer *writer, enum allocation_level level)
{
    BULK_ADD(table_of(writer, &writer->allocations.level, "ls_allocation_level"), int_value(level));
    writer_set_property(writer, "Allocations", text_of(allocation_level_name(level)));
}

bool writer_has_allocation_level(const struct writer *writer)
{
    return writer->allocations.level != NULL;
}

static bool has_possible_times(const struct allocation *block)
{
    return block->start_ns >= NO_TIME && MAX(block->start_ns, block->end_ns) <= TIME_LIMIT_NS &&
           (block->end_ns == NO_TIME || block->end_ns >= block->start_ns);
}

void writer_add_allocation(struct writer *writer, const struct allocation *allocation)
{
    struct allocation_tables *tables = &writer->allocations;
    if (!has_possible_times(allocation)) {
        writer_warn_of_loss(
            writer, "impossible-allocation",
            "blocks with a time out of range, or freed before they began, were dropped");
        return;
    }
    if (!tables->is_out_of_order &&
        (allocation->start_ns == NO_TIME || allocation->start_ns < tables->latest_start_ns)) {
        tables->is_out_of_order = true;
        BULK_ADD(bulk_table(writer->bulk, "ls_allocation_disorder"), int_value(true));
    }
    tables->latest_start_ns = allocation->start_ns;
    if (allocation->start_ns != NO_TIME) {
        writer->extent.start_ns = MIN(writer->extent.start_ns, allocation->start_ns);
        writer->extent.end_ns =
            MAX(writer->extent.end_ns, MAX(allocation->start_ns, allocation->end_ns));
    }
    stacks_note_use(writer, allocation->stack);
    if (!tables->blocks)
        tables->blocks = bulk_large_table(writer->bulk, "ls_allocation");
    BULK_ADD(tables->blocks, NEXT_ID, int_or_null(allocation->start_ns, NO_TIME),
             int_or_null(allocation->end_ns, NO_TIME), int_value((int64_t)allocation->address),
             int_value(allocation->size_bytes), int_value(allocation->kind),
             id_value(allocation->category), id_value(allocation->stack));
}

void writer_add_allocation_stat(struct writer *writer, const struct allocation_stat *stat)
{
    static const char *const kind_names[] = {"heap", "vm", "other-vm", "total"};
    const struct value category = name_value(writer, stat->category);
    BULK_ADD(table_of(writer, &writer->allocations.stats, "allocation_stats"), category,
             string_value(kind_names[stat->kind]), int_value(stat->persistent_bytes),
             int_value(stat->persistent_count), int_value(stat->total_bytes),
             int_value(stat->total_count));
}

void writer_add_allocation_bucket(struct writer *writer, const struct allocation_bucket *bucket)
{
    const struct allocation_change *change = &bucket->change;
    BULK_ADD(table_of(writer, &writer->allocations.buckets,
                      "ls_allocation_bucket (start_ns, end_ns, kind, category, net_bytes,"
                      " net_count, total_bytes, total_count)"),
             int_value(bucket->range.start_ns), int_value(bucket->range.end_ns),
             int_value(bucket->kind), id_value(bucket->category), int_value(change->net_bytes),
             int_value(change->net_count), int_value(change->total_bytes),
             int_value(change->total_count));
}

void writer_add_generation(struct writer *writer, struct text name, struct range range)
{
    const struct value clean_name = name_value(writer, name);
    BULK_ADD(table_of(writer, &writer->allocations.generations, "generations"), clean_name,
             int_value(range.start_ns), int_value(range.end_ns));
}

lane_id writer_live_bytes(struct writer *writer, enum allocation_kind kind)
{
    const struct counter counter = {
        .name = writer_name(writer, text_of(allocation_sum_name(kind))),
        .heading = writer_name(writer, TEXT("Allocations")),
        .unit = UNIT_BYTES,
        .role = kind == ALLOCATION_HEAP ? ROLE_MEMORY_HEAP
                : kind == ALLOCATION_VM ? ROLE_MEMORY_VM
                                        : ROLE_MEMORY_TOTAL,
    };
    return writer_counter(writer, &counter);
}

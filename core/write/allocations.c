#include "core/write/allocations.h"

#include "core/write/internal.h"

void writer_add_allocation(struct writer *writer, const struct allocation *allocation)
{
    if (!writer->allocations.blocks)
        writer->allocations.blocks = bulk_table(
            writer->bulk, "ls_allocation (start_ns, end_ns, address, size, kind, category, stack)");
    stacks_note_use(writer, allocation->stack);
    BULK_ADD(writer->allocations.blocks, int_or_null(allocation->start_ns, NO_TIME),
             int_or_null(allocation->end_ns, NO_TIME), int_value((int64_t)allocation->address),
             int_value(allocation->size_bytes), int_value(allocation->kind),
             id_value(allocation->category), id_value(allocation->stack));
}

void writer_add_allocation_stat(struct writer *writer, const struct allocation_stat *stat)
{
    static const char *const kind_names[] = {"heap", "vm", "other-vm", "total"};
    if (!writer->allocations.stats)
        writer->allocations.stats = bulk_table(writer->bulk, "allocation_stats");
    BULK_ADD(writer->allocations.stats, text_value(stat->category),
             string_value(kind_names[stat->kind]), int_value(stat->persistent_bytes),
             int_value(stat->persistent_count), int_value(stat->total_bytes),
             int_value(stat->total_count));
}

lane_id writer_live_bytes(struct writer *writer, enum allocation_kind kind)
{
    const char *name = kind == ALLOCATION_HEAP ? "All Heap Allocations"
                       : kind == ALLOCATION_VM ? "All Anonymous VM"
                                               : "All Heap & Anonymous VM";
    const struct counter counter = {
        .name = writer_name(writer, text_of(name)),
        .heading = writer_name(writer, TEXT("Allocations")),
        .unit = UNIT_BYTES,
        .role = kind == ALLOCATION_HEAP ? ROLE_MEMORY_HEAP
                : kind == ALLOCATION_VM ? ROLE_MEMORY_VM
                                        : ROLE_MEMORY_TOTAL,
    };
    return writer_counter(writer, &counter);
}

/* The writer's part for Allocations. Live bytes over time are ordinary counters. */
#ifndef CORE_WRITE_ALLOCATIONS_H
#define CORE_WRITE_ALLOCATIONS_H

#include "core/write/writer.h"

/* Stored in databases: add at the end. */
enum allocation_kind {
    ALLOCATION_HEAP,
    ALLOCATION_VM, /* anonymous */
    ALLOCATION_OTHER_VM,
    ALLOCATION_TOTAL, /* a row of statistics that sums others */
};

struct allocation {
    int64_t start_ns;
    int64_t end_ns; /* NO_TIME where no free is known */
    uint64_t address;
    int64_t size_bytes;
    enum allocation_kind kind;
    string_id category;
    stack_id stack;
};

struct allocation_stat {
    struct text category;
    enum allocation_kind kind;
    int64_t persistent_bytes, persistent_count;
    int64_t total_bytes, total_count;
};

void writer_add_allocation(struct writer *writer, const struct allocation *allocation);
void writer_add_allocation_stat(struct writer *writer, const struct allocation_stat *stat);

/* The lane of live bytes for ALLOCATION_HEAP, ALLOCATION_VM or their sum, ALLOCATION_TOTAL. */
lane_id writer_live_bytes(struct writer *writer, enum allocation_kind kind);

#endif

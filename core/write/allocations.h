/* The writer's part for Allocations. Live bytes over time are ordinary counters. */
#ifndef CORE_WRITE_ALLOCATIONS_H
#define CORE_WRITE_ALLOCATIONS_H

#include "core/model/allocation.h"
#include "core/write/writer.h"

struct allocation_stat {
    struct text category;
    enum allocation_kind kind;
    int64_t persistent_bytes, persistent_count;
    int64_t total_bytes, total_count;
};

/* What was created in some stretch of time, and that less what was freed in it. */
struct allocation_change {
    int64_t total_bytes, total_count;
    int64_t net_bytes, net_count;
};

struct allocation_bucket {
    struct range range;
    enum allocation_kind kind;
    string_id category;
    struct allocation_change change;
};

/* Says on screen how much detail there is. Without this, queries judge by what they find. */
void writer_set_allocation_level(struct writer *writer, enum allocation_level level);

/* Whether an importer has set the level. A run has room for one recording of Allocations. */
bool writer_has_allocation_level(const struct writer *writer);

/* Queries are quicker if blocks are added in the order of their starts. */
void writer_add_allocation(struct writer *writer, const struct allocation *allocation);
void writer_add_allocation_stat(struct writer *writer, const struct allocation_stat *stat);

/* These must be added in time order. */
void writer_add_allocation_bucket(struct writer *writer, const struct allocation_bucket *bucket);

/* The flag that marks its end is an interval, which the caller adds. */
void writer_add_generation(struct writer *writer, struct text name, struct range range);

/* The lane of live bytes for ALLOCATION_HEAP, ALLOCATION_VM or their sum, ALLOCATION_TOTAL. */
lane_id writer_live_bytes(struct writer *writer, enum allocation_kind kind);

#endif

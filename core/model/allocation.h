/* The vocabulary of Allocations, which the writer and the queries share.
 *
 * The enums are stored in databases, so new members go at the end. */
#ifndef CORE_MODEL_ALLOCATION_H
#define CORE_MODEL_ALLOCATION_H

#include "core/model/model.h"

enum allocation_kind {
    ALLOCATION_HEAP,
    ALLOCATION_VM, /* anonymous */
    ALLOCATION_OTHER_VM,
    ALLOCATION_TOTAL, /* a row of statistics that sums others */
};

/* How much a recording knows. */
enum allocation_level {
    LEVEL_NONE,
    LEVEL_CURVE,          /* live bytes over time, and nothing else */
    LEVEL_STATISTICS,     /* each category's figures for the whole run */
    LEVEL_LIST,           /* blocks, but not when any was freed */
    LEVEL_BUCKETS,        /* each category's changes in steps of 20 ms */
    LEVEL_PARTIAL_EVENTS, /* buckets, and blocks that are cut short or disagree with them */
    LEVEL_EVENTS,         /* each block, with its lifetime and its stack */
    LEVEL_LIMIT,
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

/* A few words for the screen, such as "20 ms buckets". */
const char *allocation_level_name(enum allocation_level level);

/* The category that sums a kind, such as "All Heap Allocations". That of ALLOCATION_OTHER_VM is
 * "All VM Regions", which takes in the anonymous ones too. */
const char *allocation_sum_name(enum allocation_kind kind);

/* Of a category, by its name. */
enum allocation_kind allocation_kind_of(struct text name);

/* Whether a category of kind `part` counts toward that sum. */
bool allocation_is_in_sum(enum allocation_kind part, enum allocation_kind sum);

#endif

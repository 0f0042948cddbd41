#include "core/allocation.h"

const char *allocation_level_name(enum allocation_level level)
{
    static const char *const names[LEVEL_LIMIT] = {
        [LEVEL_NONE] = "not recorded",
        [LEVEL_CURVE] = "live bytes only",
        [LEVEL_STATISTICS] = "saved statistics only",
        [LEVEL_LIST] = "a list of blocks, without frees",
        [LEVEL_BUCKETS] = "20 ms buckets, without blocks",
        [LEVEL_PARTIAL_EVENTS] = "20 ms buckets and some events",
        [LEVEL_EVENTS] = "every event",
    };
    return names[level];
}

const char *allocation_sum_name(enum allocation_kind kind)
{
    static const char *const names[] = {
        [ALLOCATION_HEAP] = "All Heap Allocations",
        [ALLOCATION_VM] = "All Anonymous VM",
        [ALLOCATION_OTHER_VM] = "All VM Regions",
        [ALLOCATION_TOTAL] = "All Heap & Anonymous VM",
    };
    return names[kind];
}

bool allocation_is_in_sum(enum allocation_kind part, enum allocation_kind sum)
{
    if (part == ALLOCATION_VM)
        return sum != ALLOCATION_HEAP;
    if (part == ALLOCATION_HEAP)
        return sum == ALLOCATION_HEAP || sum == ALLOCATION_TOTAL;
    return part == ALLOCATION_OTHER_VM && sum == ALLOCATION_OTHER_VM;
}

#include "core/model/allocation.h"

#include "core/base/alloc.h"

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

/* No field says which regions are anonymous. This rule was fitted to the sums in real buckets: it
 * leaves out what lies under a heap and would count twice, and what a file backs. */
enum allocation_kind allocation_kind_of(struct text name)
{
    static const char *const not_anonymous[] = {
        "VM: MALLOC", "VM: WebKit Malloc", "VM: Mapped File", "VM: dylib", "VM: Memory Tag 255"};
    if (TEXT_STARTS_WITH_ANY(name, not_anonymous))
        return ALLOCATION_OTHER_VM;
    return text_starts_with(name, "VM: ") ? ALLOCATION_VM : ALLOCATION_HEAP;
}

#include "core/query/memory/profile.h"

static void add_level(void *lane, int64_t time_ns, int64_t live_bytes)
{
    extra_lane_add(lane, &(struct mark){time_ns, .level = (double)live_bytes, .shape = MARK_LEVEL});
}

struct memory_answer memory_graph_category(struct extra_lane *lane, const char *category,
                                           const struct progress *progress)
{
    return memory_live_bytes(lane->trace, category, progress, add_level, lane);
}

struct change {
    int64_t time_ns, bytes;
};

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return COMPARE(a->time_ns, b->time_ns);
}

bool memory_graph_stacks(struct extra_lane *lane, const struct memory_filter *filter,
                         struct stack_test *test, const struct progress *progress)
{
    ARRAY(struct change) changes = {0};
    struct memory_scan scan = memory_scan_of(lane->trace, filter, progress);
    memory_scan_blocks(&scan);
    for (struct allocation block; memory_scan_next_block(&scan, &block);) {
        if (block.start_ns < 0 || block.size_bytes < 0 || !stack_test_passes(test, block.stack))
            continue;
        ARRAY_PUSH(&changes, (struct change){block.start_ns, block.size_bytes});
        if (block.end_ns != NO_TIME)
            ARRAY_PUSH(&changes, (struct change){block.end_ns, -block.size_bytes});
    }
    if (scan.is_cancelled)
        changes.count = 0;
    ARRAY_SORT(&changes, compare_changes);
    int64_t live_bytes = 0;
    for (size_t i = 0; i < changes.count; i++) {
        live_bytes = saturating_add(live_bytes, changes.items[i].bytes);
        if (i + 1 == changes.count || changes.items[i + 1].time_ns != changes.items[i].time_ns)
            add_level(lane, changes.items[i].time_ns, live_bytes);
    }
    ARRAY_CLEAR(&changes);
    return !scan.is_cancelled;
}

/* Single blocks, their stacks, and the live bytes that they add up to. */
#include "core/query/memory/scan.h"

/* Whether the scan's blocks can be told, and how far to trust them. */
static struct memory_answer vouch_for_blocks(const struct memory_scan *scan)
{
    if (!memory_has_blocks(scan->level))
        return memory_cannot_tell(scan, "Blocks and their stacks need the events (the .oa file), "
                                        "which this recording lacks");
    if (scan->level == LEVEL_LIST)
        return scan->lifespan == LIFESPAN_TRANSIENT ? memory_cannot_tell(scan, LIST_REMARK)
                                                    : memory_answered(scan, LIST_REMARK);
    return memory_answered(scan, scan->level == LEVEL_EVENTS
                                     ? NULL
                                     : "The events are cut short or disagree with the buckets, so "
                                       "blocks and frees may be missing");
}

static int compare_starts(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->address, b->address);
}

int memory_compare_sizes(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    return a->size_bytes != b->size_bytes ? COMPARE(b->size_bytes, a->size_bytes)
                                          : compare_starts(a, b);
}

struct memory_answer memory_blocks(struct trace *trace, const struct memory_filter *filter,
                                   enum block_order order, size_t most,
                                   const struct progress *progress, struct memory_blocks *result)
{
    int (*const compare)(const void *, const void *) =
        order == BLOCKS_LARGEST_FIRST ? memory_compare_sizes : compare_starts;
    memory_blocks_clear(result);
    struct memory_scan scan = memory_scan_of(trace, filter, progress);
    if (vouch_for_blocks(&scan).status == MEMORY_ANSWERED)
        memory_scan_blocks(&scan);

    /* Once twice too many are held, the better half stays, and its last is the one to beat. */
    bool is_trimmed = false;
    for (struct allocation block; memory_scan_next_block(&scan, &block);) {
        memory_amount_add(&result->matched, (struct memory_amount){block.size_bytes, 1});
        if (!most || (is_trimmed && compare(&block, &result->rows.items[most - 1]) >= 0))
            continue;
        ARRAY_PUSH(&result->rows, block);
        if (result->rows.count / 2 >= most) {
            ARRAY_SORT(&result->rows, compare);
            result->rows.count = most;
            is_trimmed = true;
        }
    }
    if (scan.is_cancelled)
        memory_blocks_clear(result);
    ARRAY_SORT(&result->rows, compare);
    result->rows.count = MIN(result->rows.count, most);
    return vouch_for_blocks(&scan);
}

void memory_blocks_clear(struct memory_blocks *result)
{
    ARRAY_CLEAR(&result->rows);
    result->matched = (struct memory_amount){0};
}

struct memory_answer profile_add_blocks(struct profile *profile, struct trace *trace,
                                        const struct memory_filter *filter,
                                        const struct progress *progress)
{
    struct memory_scan scan = memory_scan_of(trace, filter, progress);
    if (vouch_for_blocks(&scan).status == MEMORY_ANSWERED)
        memory_scan_blocks(&scan);

    struct strand strand = {0};
    struct map positions = {0}; /* stack -> position in the strand, from 1 */
    for (struct allocation block; memory_scan_next_block(&scan, &block);) {
        struct weighted_stack *sum =
            MAP_ITEM(&positions, block.stack, &strand.stacks, (struct weighted_stack){block.stack});
        sum->count += sum->count < UINT32_MAX;
        sum->weight = saturating_add(sum->weight, MAX(block.size_bytes, 0));
    }
    map_clear(&positions);
    if (strand.stacks.count && !scan.is_cancelled)
        ARRAY_PUSH(&profile->strands, strand);
    else
        ARRAY_CLEAR(&strand.stacks);
    return vouch_for_blocks(&scan);
}

/* The scan's rows are times and changes, in time order. */
static void visit_running_sum(struct memory_scan *scan, live_bytes_visitor *visit, void *context)
{
    int64_t now_ns = NO_TIME, live_bytes = 0;
    while (memory_scan_step(scan)) {
        const int64_t time_ns = CLAMP(db_int(scan->row, 0), MAX(now_ns, 0), TIME_LIMIT_NS);
        if (time_ns != now_ns && now_ns != NO_TIME)
            visit(context, now_ns, live_bytes);
        now_ns = time_ns;
        live_bytes = saturating_add(live_bytes, db_int(scan->row, 1));
        scan->fraction = MIN((double)now_ns / (double)scan->trace->extent.end_ns, 1);
    }
    if (now_ns != NO_TIME && !scan->is_cancelled)
        visit(context, now_ns, live_bytes);
}

static void visit_lane(struct memory_scan *scan, lane_id lane, live_bytes_visitor *visit,
                       void *context)
{
    struct track_cursor cursor;
    track_cursor_init(&cursor, track_at(trace_tracks(scan->trace, lane), 0), ALL_TIME);
    for (int64_t now_ns = NO_TIME; !scan->is_cancelled && track_cursor_next(&cursor);) {
        const struct mark *mark = &cursor.mark;
        if (mark->start_ns > now_ns && mark->level > -0x1p63 && mark->level < 0x1p63)
            visit(context, mark->start_ns, (int64_t)mark->level);
        now_ns = MAX(now_ns, mark->start_ns);
        if (!cursor.unread.left)
            scan->is_cancelled =
                !progress_report(scan->progress, "Summing allocations", FRACTION_UNKNOWN);
    }
    track_cursor_clear(&cursor);
}

struct memory_answer memory_live_bytes(struct trace *trace, const char *category,
                                       const struct progress *progress, live_bytes_visitor *visit,
                                       void *context)
{
    const struct memory_filter filter = {.range = ALL_TIME, .category = category};
    struct memory_scan scan = memory_scan_of(trace, &filter, progress);
    const lane_id lane = scan.category ? 0 : memory_lane_of_sum(trace, scan.sum);
    if (lane)
        visit_lane(&scan, lane, visit, context);
    else if (memory_has_buckets(scan.level))
        memory_scan_query_buckets(&scan, "SELECT end_ns, net_bytes FROM ls_allocation_bucket"
                                         " WHERE kind <> 3 AND" SCANNED_ROWS " ORDER BY id");
    else if (scan.level == LEVEL_EVENTS)
        memory_scan_query_blocks(&scan, "SELECT start_ns, size FROM ls_allocation"
                                        " WHERE" SCANNED_ROWS
                                        " UNION ALL SELECT end_ns, -size FROM ls_allocation"
                                        " WHERE end_ns NOTNULL AND" SCANNED_ROWS " ORDER BY 1");
    else
        return memory_cannot_tell(&scan, "A category's live bytes over time need events or "
                                         "buckets, and this recording has neither");
    visit_running_sum(&scan, visit, context);
    return memory_answered(&scan, NULL);
}

_Static_assert(ALLOCATION_TOTAL == 3, "the query of buckets names this by number");

#include "core/query/memory/leaks.h"

#include "core/query/memory/profile.h"
#include "core/query/overview.h"

#define ROWS_PER_REPORT 1024

lane_id leaks_lane(struct trace *trace)
{
    EACH_CHILD_LANE (id, trace, ROOT_LANE)
        if (trace_lane(trace, id)->kind == LANE_INTERVALS &&
            strcmp(trace_string(trace, trace_lane(trace, id)->name), "leaks") == 0)
            return id;
    return 0;
}

const char *leaks_finding(struct trace *trace)
{
    const char *finding = overview_property(trace, PROPERTY_LEAKS);
    return text_of(finding).length ? finding : NULL;
}

static frame_id responsible_frame(struct frames *frames, stack_id stack)
{
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    const frame_id frame = list.count ? list.items[frames_own_depth(frames, &list)] : 0;
    ARRAY_CLEAR(&list);
    return frame;
}

static int compare_groups(const void *left, const void *right)
{
    const struct leak_group *a = left, *b = right;
    if (a->amount.bytes != b->amount.bytes)
        return COMPARE(b->amount.bytes, a->amount.bytes);
    return COMPARE(map_key(a->type, a->frame), map_key(b->type, b->frame));
}

bool leaks_find(struct frames *frames, const struct progress *progress, struct leaks *result)
{
    struct db *db = &frames->trace->db;
    sqlite3_stmt *row = DB_QUERY(
        db,
        "SELECT e.name, e.stack, iif(json_valid(f.text), f.text ->> 'size', 0) FROM ls_interval e"
        " LEFT JOIN ls_string f ON f.id = e.fields WHERE e.lane = ?",
        id_value(leaks_lane(frames->trace)));
    struct map positions = {0};
    struct leak_group total = {0};
    bool goes_on = true;
    result->rows.count = 0;
    ARRAY_PUSH(&result->rows, total);
    while (goes_on && db_step(db, row)) {
        const struct leak_group leak = {db_id(row, 0),
                                        responsible_frame(frames, db_id(row, 1)),
                                        {MAX(db_int_or(row, 2, 0), 0), 1}};
        const uint64_t key =
            map_key(leak.type, leak.frame ? frames_get(frames, leak.frame)->function + 1 : 0);
        if (map_get(&positions, key)) {
            memory_amount_add(&result->rows.items[map_get(&positions, key)].amount, leak.amount);
        } else {
            map_put(&positions, key, (uint32_t)result->rows.count);
            ARRAY_PUSH(&result->rows, leak);
        }
        memory_amount_add(&total.amount, leak.amount);
        if (total.amount.count % ROWS_PER_REPORT == 0)
            goes_on = progress_report(progress, "Summing leaks", FRACTION_UNKNOWN);
    }
    map_clear(&positions);
    result->rows.items[0] = total;
    qsort(result->rows.items + 1, result->rows.count - 1, sizeof total, compare_groups);
    if (!goes_on || !total.amount.count)
        result->rows.count = 0;
    return goes_on;
}

#include "core/query/memory/scan.h"

/* A report for every few thousand rows. */
#define SQL_STEPS_PER_REPORT 100000

static bool exists(struct trace *trace, const char *sql)
{
    return db_step(&trace->db, DB_ROWS(&trace->db, sql));
}

/* By name, since an export's chart of surviving bytes takes the place of a sum without being one.
 */
lane_id memory_lane_of_sum(struct trace *trace, enum allocation_kind sum)
{
    EACH_CHILD_LANE (id, trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MEMORY))
        if (strcmp(trace_string(trace, trace_lane(trace, id)->name), allocation_sum_name(sum)) == 0)
            return id;
    return 0;
}

enum allocation_level memory_level(struct trace *trace)
{
    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT level FROM ls_allocation_level");
    if (db_step(&trace->db, row) && db_id(row, 0) < LEVEL_LIMIT)
        return (enum allocation_level)db_id(row, 0);
    const bool has_curve = memory_lane_of_sum(trace, ALLOCATION_HEAP);
    if (exists(trace, "SELECT 1 FROM ls_allocation"))
        return has_curve ? LEVEL_EVENTS : LEVEL_LIST;
    if (exists(trace, "SELECT 1 FROM allocation_stats"))
        return LEVEL_STATISTICS;
    return has_curve ? LEVEL_CURVE : LEVEL_NONE;
}

bool memory_has_buckets(enum allocation_level level)
{
    return level == LEVEL_BUCKETS || level == LEVEL_PARTIAL_EVENTS;
}

bool memory_has_blocks(enum allocation_level level)
{
    return level == LEVEL_LIST || level == LEVEL_PARTIAL_EVENTS || level == LEVEL_EVENTS;
}

static enum allocation_kind sum_of_scope(enum memory_scope scope)
{
    static const enum allocation_kind sums[MEMORY_SCOPE_LIMIT] = {
        ALLOCATION_TOTAL, ALLOCATION_HEAP, ALLOCATION_VM, ALLOCATION_OTHER_VM};
    return sums[scope];
}

const char *memory_scope_name(enum memory_scope scope)
{
    return allocation_sum_name(sum_of_scope(scope));
}

const char *lifespan_name(enum lifespan lifespan)
{
    static const char *const names[LIFESPAN_LIMIT] = {"All Allocations", "Created & Persistent",
                                                      "Created & Destroyed"};
    return names[lifespan];
}

struct memory_scan memory_scan_of(struct trace *trace, const struct memory_filter *filter,
                                  const struct progress *progress)
{
    /* The extent ends just past the last event, and a range that ends at that event means it all.
     */
    const bool is_from_start = filter->range.start_ns <= trace->extent.start_ns;
    const bool is_to_end = filter->range.end_ns >= trace->extent.end_ns - 1;
    const int64_t end_ns = is_to_end ? INT64_MAX : filter->range.end_ns;
    struct memory_scan scan = {
        .trace = trace,
        .progress = progress,
        .level = memory_level(trace),
        .lifespan = filter->lifespan,
        .created = {is_from_start ? NO_TIME : filter->range.start_ns, end_ns},
        .judged_ns = end_ns,
        .is_whole_run = is_from_start && is_to_end && !filter->generation.end_ns,
        .sum = sum_of_scope(filter->scope),
        .category = filter->category,
    };
    if (filter->generation.end_ns)
        scan.created = (struct range){MAX(scan.created.start_ns, filter->generation.start_ns),
                                      MIN(scan.created.end_ns, filter->generation.end_ns)};
    for (enum allocation_kind kind = 0; kind <= ALLOCATION_TOTAL; kind++) {
        if (text_is(text_of(filter->category), allocation_sum_name(kind))) {
            scan.sum = kind;
            scan.category = NULL;
        }
    }
    return scan;
}

/* The first id whose time, as `time_sql` gives it, is not before `time_ns`. */
static int64_t first_id_at(struct db *db, const char *time_sql, int64_t id_limit, int64_t time_ns)
{
    int64_t low = 1, high = id_limit;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        sqlite3_stmt *row = DB_QUERY(db, time_sql, int_value(middle));
        if (db_step(db, row) && db_int(row, 0) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* With no `time_sql`, the table is in no order, and is read whole. */
static void start_query(struct memory_scan *scan, const char *sql, const char *last_id_sql,
                        const char *time_sql, int64_t kind_bits)
{
    struct db *db = &scan->trace->db;
    sqlite3_stmt *row = DB_ROWS(db, last_id_sql);
    const int64_t id_limit = db_step(db, row) ? saturating_add(MAX(db_int(row, 0), 0), 1) : 1;
    scan->first_id = time_sql ? first_id_at(db, time_sql, id_limit, scan->created.start_ns) : 1;
    scan->id_limit =
        time_sql ? first_id_at(db, time_sql, id_limit, scan->created.end_ns) : id_limit;
    for (enum allocation_kind kind = 0; kind < ALLOCATION_TOTAL; kind++)
        kind_bits |= (int64_t)allocation_is_in_sum(kind, scan->sum) << kind;
    scan->fraction = FRACTION_UNKNOWN;
    scan->row = DB_QUERY(db, sql, int_value(scan->first_id), int_value(scan->id_limit),
                         string_value(scan->category), int_value(kind_bits));
}

void memory_scan_query_blocks(struct memory_scan *scan, const char *sql)
{
    const bool is_ordered = !exists(scan->trace, "SELECT 1 FROM ls_allocation_disorder");
    start_query(scan, sql, "SELECT max(id) FROM ls_allocation",
                is_ordered ? "SELECT start_ns FROM ls_allocation WHERE id = ?" : NULL, 0);
}

void memory_scan_query_buckets(struct memory_scan *scan, const char *sql)
{
    start_query(scan, sql, "SELECT max(id) FROM ls_allocation_bucket",
                "SELECT (start_ns + end_ns) / 2 FROM ls_allocation_bucket WHERE id = ?",
                1 << ALLOCATION_TOTAL);
}

static int report_progress(void *context)
{
    struct memory_scan *scan = context;
    scan->is_cancelled = !progress_report(scan->progress, "Summing allocations", scan->fraction);
    return scan->is_cancelled;
}

/* One step can pass over millions of rows, or sort them, so SQLite itself must do the reporting.
 * The handler is in place only for the step, since callers run other queries between steps. */
bool memory_scan_step(struct memory_scan *scan)
{
    struct db *db = &scan->trace->db;
    if (!scan->row || scan->is_cancelled)
        return false;
    sqlite3_progress_handler(db->handle, SQL_STEPS_PER_REPORT, report_progress, scan);
    const int code = sqlite3_step(scan->row);
    sqlite3_progress_handler(db->handle, 0, NULL, NULL);
    if (code == SQLITE_ROW)
        return true;
    if (!scan->is_cancelled)
        db_check(db, code);
    sqlite3_reset(scan->row);
    scan->row = NULL;
    return false;
}

void memory_scan_blocks(struct memory_scan *scan)
{
    memory_scan_query_blocks(scan, "SELECT id, ifnull(start_ns, -1), ifnull(end_ns, -1), address,"
                                   " size, kind, category, stack FROM ls_allocation"
                                   " WHERE" SCANNED_ROWS);
}

bool memory_scan_next_block(struct memory_scan *scan, struct allocation *block)
{
    while (memory_scan_step(scan)) {
        sqlite3_stmt *row = scan->row;
        scan->fraction = ((double)db_int(row, 0) - (double)scan->first_id) /
                         (double)(scan->id_limit - scan->first_id);
        block->start_ns = db_int(row, 1);
        block->end_ns = db_int(row, 2);
        if (block->start_ns < scan->created.start_ns || block->start_ns >= scan->created.end_ns ||
            (scan->lifespan != LIFESPAN_ALL && memory_lifespan_of(scan, block) != scan->lifespan))
            continue;
        block->address = (uint64_t)db_int(row, 3);
        block->size_bytes = db_int(row, 4);
        block->kind = memory_kind_at(row, 5);
        block->category = db_id(row, 6);
        block->stack = db_id(row, 7);
        return true;
    }
    return false;
}

struct memory_answer memory_answered(const struct memory_scan *scan, const char *remark)
{
    return scan->is_cancelled ? (struct memory_answer){MEMORY_CANCELLED, "Cancelled"}
                              : (struct memory_answer){MEMORY_ANSWERED, remark};
}

struct memory_answer memory_cannot_tell(const struct memory_scan *scan, const char *why)
{
    return (struct memory_answer){
        MEMORY_CANNOT_TELL,
        scan->level == LEVEL_NONE
            ? "This trace has no allocations; the Allocations instrument records them"
            : why};
}

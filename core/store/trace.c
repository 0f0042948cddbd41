#include "core/store/trace.h"

#include "core/base/arith.h"
#include "core/base/lease.h"
#include "core/store/format.h"
#include "core/store/schema.h"

#define MAX_CACHED_STRINGS 20000
#define SPARE_LANES 4096

static char *copy_or_null(struct text text)
{
    return text.data ? text_copy(text) : NULL;
}

static bool read_header(struct trace *trace)
{
    sqlite3_stmt *row =
        DB_ROWS(&trace->db, "SELECT title, start_ns, end_ns, sample_ns, traits FROM ls_trace");
    if (!db_step(&trace->db, row))
        return false;
    if (!trace->title)
        trace->title = text_copy(db_text(row, 0));
    trace->extent.start_ns = CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS);
    trace->extent.end_ns = CLAMP(db_int(row, 2), trace->extent.start_ns, TIME_LIMIT_NS) + 1;
    trace->sample_ns = CLAMP(db_int(row, 3), 1, NS_PER_S);
    trace->traits = db_id(row, 4);
    trace->has_clock =
        trace->extent.end_ns > 1 ||
        !db_step(&trace->db,
                 DB_ROWS(&trace->db, "SELECT 1 FROM ls_sample WHERE id = 1 AND time_ns IS NULL"));
    trace->has_sampled_states = db_step(
        &trace->db,
        DB_ROWS(&trace->db, "SELECT 1 FROM properties WHERE name = '" PROPERTY_SAMPLED_STATES "'"));
    return true;
}

static void add_blank_lanes(struct trace *trace, size_t count)
{
    lane_table_add_blanks(trace->lanes, count);
    trace->stored_lane_limit = (lane_id)count;
}

void trace_spare_lanes(struct trace *trace)
{
    if (trace->is_growing && trace_lane_limit(trace) == trace->stored_lane_limit)
        add_blank_lanes(trace, 2 * (size_t)trace->stored_lane_limit + SPARE_LANES);
}

void trace_drop_extra_lanes(struct trace *trace)
{
    while (trace_lane_limit(trace) > trace->stored_lane_limit)
        track_drop_lane(&trace->scratch, (lane_id)--trace->lanes->slots.count);
}

static bool reread_lane(struct trace *trace, lane_id id)
{
    if (id >= trace->stored_lane_limit) {
        trace_drop_extra_lanes(trace);
        add_blank_lanes(trace, (size_t)id + 1);
    }
    return lane_table_reread(trace->lanes, id);
}

static bool read_all_lanes(struct trace *trace)
{
    const int64_t last = db_number(&trace->db, "SELECT max(id) FROM ls_lane");
    for (lane_id id = ROOT_LANE; id <= MAX(last, ROOT_LANE); id++)
        if (!reread_lane(trace, id))
            return false;
    return true;
}

/* The root too, since lanes made on demand are linked into it afresh. */
static bool read_changed_lanes(struct trace *trace)
{
    const struct tail *tail = &trace->tail;
    for (lane_id id = ROOT_LANE; id < tail->lanes.count; id++) {
        const bool has_changed = tail->lanes.items[id].stored_round > trace->lanes_round;
        if ((id == ROOT_LANE || has_changed) && !reread_lane(trace, id))
            return false;
        const struct tail_lane *latest = &tail->lanes.items[id];
        struct lane *lane = lane_table_get(trace->lanes, id);
        lane->mark_count = latest->mark_count;
        lane->event_count = latest->event_count;
        lane->busy = latest->busy;
        lane->low = latest->low;
        lane->high = latest->high;
    }
    trace->lanes_round = tail->round;
    return true;
}

static bool read_lanes(struct trace *trace)
{
    if (!trace->is_watched) {
        lane_table_open(trace->lanes);
        trace->stored_lane_limit = trace_lane_limit(trace);
        return true;
    }
    if (!(trace->tail.lanes.count ? read_changed_lanes(trace) : read_all_lanes(trace)))
        return false;
    struct lane *lanes = trace->lanes->slots.items;
    for (lane_id id = trace->stored_lane_limit; id < trace_lane_limit(trace); id++) {
        if (lanes[id].parent) {
            lanes[id].next_sibling = lanes[ROOT_LANE].first_child;
            lanes[ROOT_LANE].first_child = id;
        }
    }
    return lane_table_check(trace->lanes, trace->stored_lane_limit);
}

static bool read_runs(struct trace *trace)
{
    sqlite3_stmt *row =
        DB_ROWS(&trace->db,
                "SELECT run, is_loaded, target, start_unix_ns, duration_ns FROM runs ORDER BY 1");
    while (db_step(&trace->db, row))
        ARRAY_PUSH(&trace->runs,
                   (struct run_info){(int)db_int(row, 0), db_int(row, 1),
                                     copy_or_null(db_text(row, 2)), db_int_or(row, 3, NO_TIME),
                                     db_int_or(row, 4, NO_DURATION)});
    return trace->runs.count > 0;
}

static void read_metrics(struct trace *trace)
{
    sqlite3_stmt *row = DB_QUERY(&trace->db,
                                 "SELECT id, name, unit, is_default FROM ls_metric"
                                 " WHERE id BETWEEN 1 AND ? ORDER BY id",
                                 int_value(MAX_METRICS));
    ARRAY_RESIZE(&trace->metrics, 1);
    trace->metrics.items[0].unit = UNIT_SAMPLES;
    while (db_step(&trace->db, row)) {
        enum unit unit = UNIT_LIMIT - 1;
        while (unit != UNIT_COUNT && !text_is(db_text(row, 2), unit_name(unit)))
            unit--;
        ARRAY_RESIZE(&trace->metrics, MAX(trace->metrics.count, db_id(row, 0)));
        ARRAY_PUSH(&trace->metrics, (struct metric_info){text_copy(db_text(row, 1)), unit});
        if (db_int(row, 3))
            trace->default_metric = db_id(row, 0);
    }
    trace_choose_metric(trace, trace->metric_wish);
}

static void read_cpus(struct trace *trace)
{
    sqlite3_stmt *row = DB_QUERY(&trace->db,
                                 "SELECT cpu, kind FROM ls_cpu WHERE cpu BETWEEN 0 AND ?"
                                 " AND kind BETWEEN 1 AND ? ORDER BY cpu",
                                 int_value(MAX_CPU_NUMBER), int_value(CPU_KIND_LIMIT - 1));
    while (db_step(&trace->db, row)) {
        ARRAY_RESIZE(&trace->cpu_kinds, (size_t)db_int(row, 0));
        ARRAY_PUSH(&trace->cpu_kinds, (uint8_t)db_int(row, 1));
    }
}

static void read_warnings(struct trace *trace)
{
    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT name, detail, count, severity = 'note', is_loss"
                                            " FROM warnings ORDER BY 4, rowid");
    while (db_step(&trace->db, row)) {
        ARRAY_PUSH(&trace->warnings,
                   (struct warning_info){text_copy(db_text(row, 0)), text_copy(db_text(row, 1)),
                                         db_int(row, 2), db_int(row, 3), db_int(row, 4)});
        trace->warning_count += !db_int(row, 3);
    }
}

static void forget_facts(struct trace *trace)
{
    ARRAY_EACH (struct run_info, run, &trace->runs)
        free(run->target);
    ARRAY_CLEAR(&trace->runs);
    ARRAY_EACH (struct metric_info, metric, &trace->metrics)
        free(metric->name);
    ARRAY_CLEAR(&trace->metrics);
    ARRAY_CLEAR(&trace->cpu_kinds);
    ARRAY_EACH (struct warning_info, warning, &trace->warnings) {
        free(warning->name);
        free(warning->detail);
    }
    ARRAY_CLEAR(&trace->warnings);
    trace->warning_count = 0;
}

static bool read_outline(struct trace *trace)
{
    if (trace->is_watched)
        tail_load(&trace->tail, &trace->db);
    const bool is_whole = read_header(trace) && read_lanes(trace) && read_runs(trace);
    read_metrics(trace);
    read_cpus(trace);
    read_warnings(trace);
    trace->revision = db_number(&trace->db, "PRAGMA data_version");
    if (!is_whole)
        error_set(&trace->db.error, "its lanes or runs make no sense");
    return db_ok(&trace->db);
}

static struct trace *open_as(const char *path, enum db_mode mode, struct error *error)
{
    struct trace *trace = xcalloc(1, sizeof *trace);
    trace->is_growing = trace->is_watched = mode == DB_WATCH;
    trace->lanes = xcalloc(1, sizeof *trace->lanes);
    trace->lanes->db = &trace->db;
    db_open(&trace->db, path, mode);
    if (format_check_version(&trace->db, error) && schema_secure(&trace->db, error)) {
        if (read_outline(trace))
            return trace;
        error_set(error, "the database is damaged (%s); import the trace again",
                  trace->db.error.message);
    }
    trace_close(trace);
    return NULL;
}

struct trace *trace_open(const char *path, struct error *error)
{
    return open_as(path, DB_READ, error);
}

struct trace *trace_watch(const char *path, struct error *error)
{
    return open_as(path, DB_WATCH, error);
}

void trace_pause(struct trace *trace)
{
    if (!sqlite3_get_autocommit(trace->db.handle))
        db_commit(&trace->db);
}

bool trace_resume(struct trace *trace)
{
    if (!sqlite3_get_autocommit(trace->db.handle))
        return false;
    db_script(&trace->db, "BEGIN");
    if (db_number(&trace->db, "PRAGMA data_version") == trace->revision || !db_ok(&trace->db))
        return false;
    forget_facts(trace);
    if (!read_outline(trace) && !trace->runs.count)
        ARRAY_PUSH(&trace->runs, (struct run_info){1, true, NULL, NO_TIME, NO_DURATION});
    return true;
}

bool trace_copy(struct trace *trace, const char *path, const struct progress *progress,
                struct error *error)
{
    if (!db_copy(&trace->db, path, progress, error))
        return false;
    if (!trace->tail.lanes.count)
        return true;
    struct db copy;
    if (db_open(&copy, path, DB_WRITE)) {
        tail_drop(&copy);
        track_store_tail(&copy, &trace->tail);
        for (lane_id id = ROOT_LANE; id < trace->tail.lanes.count; id++) {
            const struct lane *lane = trace_lane(trace, id);
            DB_RUN(&copy,
                   "UPDATE ls_lane SET (mark_count, event_count, busy, low, high) = (?,?,?,?,?)"
                   " WHERE id = ?",
                   int_value(lane->mark_count), int_value(lane->event_count), int_value(lane->busy),
                   real_value(lane->low), real_value(lane->high), id_value(id));
        }
    }
    db_commit(&copy);
    db_close(&copy);
    return db_ok(&copy) || FAIL(error, "cannot make a copy: %s", copy.error.message);
}

static void forget_strings(struct trace *trace)
{
    ARRAY_EACH (char *, string, &trace->strings)
        free(*string);
    ARRAY_CLEAR(&trace->strings);
    map_clear(&trace->string_positions);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    forget_strings(trace);
    lane_table_clear(trace->lanes);
    free(trace->lanes);
    forget_facts(trace);
    free(trace->title);
    tail_clear(&trace->tail);
    db_close(&trace->scratch);
    db_close(&trace->db);
    if (trace->cache_entry && !db_ok(&trace->db))
        lease_remove(trace->cache_entry);
    free(trace->cache_entry);
    free(trace->metric_wish);
    temp_file_remove(&trace->temp);
    free(trace);
}

const char *trace_error(const struct trace *trace)
{
    if (!db_ok(&trace->db))
        return trace->db.error.message;
    return db_ok(&trace->scratch) ? NULL : trace->scratch.error.message;
}

const struct lane *trace_drawn_lane(const struct trace *trace, lane_id id)
{
    return trace_lane(trace, trace_lane(trace, id)->drawn_from);
}

struct tracks trace_tracks(struct trace *trace, lane_id id)
{
    const struct lane *lane = trace_drawn_lane(trace, id);
    struct db *db = lane->id < trace->stored_lane_limit ? &trace->db : &trace->scratch;
    return (struct tracks){db, lane->id, lane->track_count, lane->mark_count, &trace->tail};
}

lane_id trace_child_with_role(const struct trace *trace, lane_id parent, enum lane_role role)
{
    EACH_CHILD_LANE (child, trace, parent)
        if (trace_lane(trace, child)->role == role)
            return child;
    return 0;
}

lane_id trace_child_of_kind(const struct trace *trace, lane_id parent, enum lane_kind kind)
{
    EACH_CHILD_LANE (child, trace, parent)
        if (trace_lane(trace, child)->kind == kind)
            return child;
    return 0;
}

lane_id trace_thread_lane(const struct trace *trace, owner_id thread)
{
    return thread ? lane_table_find_thread(trace->lanes, thread) : 0;
}

bool trace_has_lanes_of_kind(const struct trace *trace, enum lane_kind kind)
{
    return trace->lanes->kinds_with_events >> kind & 1;
}

bool trace_has_lengths_of_kind(const struct trace *trace, enum lane_kind kind)
{
    return trace->lanes->kinds_with_lengths >> kind & 1;
}

bool trace_lane_is_within(const struct trace *trace, lane_id lane, lane_id ancestor)
{
    while (lane && lane != ancestor)
        lane = trace_lane(trace, lane)->parent;
    return lane != 0;
}

const struct run_info *trace_loaded_run(const struct trace *trace)
{
    ARRAY_EACH (const struct run_info, run, &trace->runs)
        if (run->is_loaded)
            return run;
    return &trace->runs.items[0];
}

const char *trace_string(struct trace *trace, string_id id)
{
    if (!id)
        return "";
    if (!map_get(&trace->string_positions, id)) {
        sqlite3_stmt *row =
            DB_QUERY(&trace->db, "SELECT text FROM ls_string WHERE id = ?", id_value(id));
        ARRAY_PUSH(&trace->strings,
                   text_copy(db_step(&trace->db, row) ? db_text(row, 0) : NO_TEXT));
        map_put(&trace->string_positions, id, (uint32_t)trace->strings.count);
    }
    return trace->strings.items[map_get(&trace->string_positions, id) - 1];
}

void trace_trim_strings(struct trace *trace)
{
    if (trace->strings.count > MAX_CACHED_STRINGS)
        forget_strings(trace);
}

const struct warning_info *trace_loss(const struct trace *trace)
{
    ARRAY_EACH (const struct warning_info, warning, &trace->warnings)
        if (warning->is_loss)
            return warning;
    return NULL;
}

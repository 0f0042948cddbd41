#include "core/query/event.h"

#include "core/store/format.h"

#include <inttypes.h>

/* Stepping past more rows than this costs more than a seek. */
#define MAX_SKIPPED_ROWS 6

/* Each gives the columns that event_of_row() reads, or the first three of them. */
struct event_queries {
    const char *one, *onward, *stacks_onward;
};

#define QUERIES(table, columns, where_id)                                        \
    {                                                                            \
        "SELECT id, owner, stack, " columns " FROM " table where_id,             \
            "SELECT id, owner, stack, " columns " FROM " table " WHERE id >= ?", \
            "SELECT id, owner, stack FROM " table " WHERE id >= ?"               \
    }

static const struct event_queries *queries_for(enum lane_kind kind)
{
    static const struct event_queries samples =
        QUERIES("ls_sample", "NULL, 0, state, 0, 0, 0, cpu", " WHERE id = ?");
    static const struct event_queries intervals = QUERIES(
        "ls_interval", "duration_ns, is_open, name, detail, fields, waker, cpu", OPEN_OR_ENDED);
    static const struct event_queries signposts =
        QUERIES("ls_signpost",
                "duration_ns, is_open, name, message, 0, 0, NULL, subsystem, category, end_message",
                OPEN_OR_ENDED);
    static const struct event_queries logs = QUERIES(
        "ls_log", "NULL, 0, level, message, 0, 0, NULL, subsystem, category, 0", " WHERE id = ?");
    static const struct event_queries *const by_kind[LANE_KIND_LIMIT] = {
        [LANE_SAMPLES] = &samples, [LANE_WEIGHTS] = &samples,     [LANE_STATES] = &intervals,
        [LANE_CPU] = &intervals,   [LANE_INTERVALS] = &intervals, [LANE_SIGNPOSTS] = &signposts,
        [LANE_LOGS] = &logs,
    };
    return by_kind[kind];
}

struct mark mark_renewed(struct trace *trace, const struct mark *mark)
{
    struct mark renewed = *mark;
    struct merge merge = {0};
    merge_add_tracks(&merge, trace_tracks(trace, mark->lane),
                     (struct range){mark->start_ns, mark->start_ns + 1});
    for (const struct mark *found; (found = merge_next(&merge));)
        if (mark_is_same_event(found, mark))
            renewed = *found;
    merge_clear(&merge);
    return renewed;
}

static struct event event_of_row(struct trace *trace, const struct mark *mark, sqlite3_stmt *row)
{
    const struct lane *lane = trace_lane(trace, mark->lane);
    const int64_t duration_ns = db_int_or(row, 3, NO_DURATION);
    struct event event = {
        .start_ns = mark->start_ns,
        .kind = lane->name,
        .owner = db_id(row, 1),
        .stack = db_id(row, 2),
        .duration_ns = duration_ns >= 0 && duration_ns <= TIME_LIMIT_NS ? duration_ns : NO_DURATION,
        .is_open = db_int(row, 4),
        .name = db_id(row, 5),
        .message = db_id(row, 6),
        .fields = db_id(row, 7),
        .waker = db_id(row, 8),
        .cpu = (int32_t)db_int_or(row, 9, NO_CPU),
    };
    event.is_ongoing = trace->is_growing && event.is_open &&
                       duration_ns >= trace->extent.end_ns - 1 - mark->start_ns;
    if (lane->kind == LANE_SIGNPOSTS || lane->kind == LANE_LOGS) {
        event.subsystem = db_id(row, 10);
        event.category = db_id(row, 11);
        event.end_message = db_id(row, 12);
    }
    return event;
}

struct event event_of_mark(struct trace *trace, const struct mark *mark)
{
    const struct event_queries *queries = queries_for(trace_lane(trace, mark->lane)->kind);
    sqlite3_stmt *row = queries ? DB_QUERY(&trace->db, queries->one, id_value(mark->event)) : NULL;
    if (!db_step(&trace->db, row))
        return (struct event){mark->start_ns, mark->duration_ns, .cpu = NO_CPU};
    return event_of_row(trace, mark, row);
}

struct event event_cursor_read(struct event_cursor *cursor, const struct mark *mark)
{
    struct trace *trace = cursor->trace;
    const struct event_queries *queries = queries_for(trace_lane(trace, mark->lane)->kind);
    if (!queries)
        return event_of_mark(trace, mark);
    const char *sql = cursor->reads_only_stacks ? queries->stacks_onward : queries->onward;
    const int64_t id = mark->event;
    if (sql != cursor->sql || id < cursor->id || id - MAX_SKIPPED_ROWS > cursor->id) {
        cursor->sql = sql;
        cursor->row = DB_QUERY(&trace->db, sql, int_value(id));
        cursor->id = INT64_MIN;
    }
    while (cursor->id < id)
        cursor->id = db_step(&trace->db, cursor->row) ? db_int(cursor->row, 0) : INT64_MAX;
    if (cursor->id != id)
        return event_of_mark(trace, mark); /* it may be open in a stream */
    if (cursor->reads_only_stacks)
        return (struct event){.owner = db_id(cursor->row, 1), .stack = db_id(cursor->row, 2)};
    return event_of_row(trace, mark, cursor->row);
}

void event_visit_fields(struct trace *trace, string_id fields,
                        void (*visit)(void *context, struct text name, struct value value),
                        void *context)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db,
                 "SELECT j.key, j.value FROM ls_string s,"
                 " json_each(iif(json_valid(s.text), s.text, '{}')) j WHERE s.id = ?",
                 id_value(fields));
    while (db_step(&trace->db, row))
        visit(context, db_text(row, 0), db_value(row, 1));
}

enum notation event_field_notation(struct trace *trace, string_id kind, struct text name)
{
    struct db *db = &trace->db;
    sqlite3_stmt *row = DB_QUERY(db, "SELECT notation FROM ls_field WHERE kind = ? AND name = ?",
                                 id_value(kind), text_value(name));
    const uint32_t notation = db_step(db, row) ? db_id(row, 0) : NOTATION_UNKNOWN;
    return notation < NOTATION_LIMIT ? (enum notation)notation : NOTATION_UNKNOWN;
}

void event_add_field(struct buffer *out, struct trace *trace, string_id kind, struct text name,
                     struct value value)
{
    notation_add(out, value,
                 value.type == VALUE_TEXT ? NOTATION_UNKNOWN
                                          : event_field_notation(trace, kind, name));
}

struct owner_info owner_lookup(struct trace *trace, owner_id owner)
{
    sqlite3_stmt *row = DB_QUERY(
        &trace->db, "SELECT pid, tid, name, process FROM ls_owner WHERE id = ?", id_value(owner));
    db_step(&trace->db, row); /* with no row, every column reads as null */
    struct owner_info info = {.pid = db_int_or(row, 0, NO_PID), .tid = db_int_or(row, 1, NO_TID)};
    if (db_text(row, 3).length)
        info.process = label_printf("%.*s", TEXT_ARGS(db_text(row, 3)));
    else if (info.pid != NO_PID)
        info.process = label_printf("process %" PRId64, info.pid);

    if (info.tid == NO_TID)
        info.name = info.process;
    else if (db_text(row, 2).length)
        info.name = label_printf("%.*s", TEXT_ARGS(db_text(row, 2)));
    else
        info.name = label_printf("0x%" PRIx64, (uint64_t)info.tid);
    return info;
}

void owner_add_lasting_name(struct buffer *out, struct trace *trace, owner_id owner)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, "SELECT name, process FROM ls_owner WHERE id = ?", id_value(owner));
    db_step(&trace->db, row);
    buffer_add(out, db_text(row, 0).length ? db_text(row, 0) : TEXT("Unnamed threads"));
    if (db_text(row, 1).length)
        buffer_printf(out, " (%.*s)", TEXT_ARGS(db_text(row, 1)));
}

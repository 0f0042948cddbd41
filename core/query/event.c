#include "core/query/event.h"

#include "core/store/format.h"

#include <inttypes.h>

/* Each gives the members of struct event that follow its time, in order. */
static const char *query_for(enum lane_kind kind)
{
    switch (kind) {
    case LANE_SAMPLES:
    case LANE_WEIGHTS:
        return "SELECT NULL, 0, state, 0, 0, 0, 0, 0, owner, 0, cpu, stack"
               " FROM ls_sample WHERE id = ?";
    case LANE_STATES:
    case LANE_CPU:
    case LANE_INTERVALS:
        return "SELECT duration_ns, is_open, name, detail, 0, 0, 0, fields, owner, waker, cpu, "
               "stack FROM ls_interval" OPEN_OR_ENDED;
    case LANE_SIGNPOSTS:
        return "SELECT duration_ns, is_open, name, message, end_message, subsystem, category, 0,"
               " owner, 0, NULL, stack FROM ls_signpost" OPEN_OR_ENDED;
    case LANE_LOGS:
        return "SELECT NULL, 0, level, message, 0, subsystem, category, 0, owner, 0, NULL, stack"
               " FROM ls_log WHERE id = ?";
    default:
        return NULL;
    }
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

struct event event_of_mark(struct trace *trace, const struct mark *mark)
{
    const char *sql = query_for(trace_lane(trace, mark->lane)->kind);
    sqlite3_stmt *row = sql ? DB_QUERY(&trace->db, sql, id_value(mark->event)) : NULL;
    if (!db_step(&trace->db, row))
        return (struct event){mark->start_ns, mark->duration_ns, .cpu = NO_CPU};
    const int64_t duration_ns = db_int_or(row, 0, NO_DURATION);
    return (struct event){
        .start_ns = mark->start_ns,
        .duration_ns = duration_ns >= 0 && duration_ns <= TIME_LIMIT_NS ? duration_ns : NO_DURATION,
        .is_open = db_int(row, 1),
        .is_ongoing = trace->is_growing && db_int(row, 1) &&
                      duration_ns >= trace->extent.end_ns - 1 - mark->start_ns,
        .name = db_id(row, 2),
        .message = db_id(row, 3),
        .end_message = db_id(row, 4),
        .subsystem = db_id(row, 5),
        .category = db_id(row, 6),
        .fields = db_id(row, 7),
        .kind = trace_lane(trace, mark->lane)->name,
        .owner = db_id(row, 8),
        .waker = db_id(row, 9),
        .cpu = (int32_t)db_int_or(row, 10, NO_CPU),
        .stack = db_id(row, 11),
    };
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

static enum notation notation_of(struct trace *trace, string_id kind, struct text name)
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
                 value.type == VALUE_TEXT ? NOTATION_UNKNOWN : notation_of(trace, kind, name));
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

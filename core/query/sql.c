#include "core/query/sql.h"

#define STEPS_PER_REPORT 20000

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)context, (void)database, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        /* Some builds of SQLite have these, which run code from a file or from an address. */
        return strcmp(second, "load_extension") == 0 || strcmp(second, "fts3_tokenizer") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    case SQLITE_UPDATE:
        /* SQLite asks this on the first use of json_each(); the connection cannot write anyway. */
        return strcmp(first, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_PRAGMA:
        return strncmp(first, "table_", 6) == 0 ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static int is_cancelled(void *progress)
{
    return !progress_report(progress, "Running the query", FRACTION_UNKNOWN);
}

static bool explain(sqlite3 *db, struct error *error)
{
    const char *message = sqlite3_errmsg(db);
    if (sqlite3_errcode(db) == SQLITE_INTERRUPT)
        return FAIL(error, "cancelled");
    if (sqlite3_errcode(db) == SQLITE_AUTH || strstr(message, "cannot modify") ||
        strstr(message, "not authorized"))
        return FAIL(error, "SQL: only queries that read are allowed");
    if (strstr(message, "no such table"))
        return FAIL(error,
                    "SQL: %s; try runs, threads, samples, stack_frames, intervals, signposts, "
                    "logs, counters, allocations, allocation_stats or warnings",
                    message);
    return FAIL(error, "SQL: %s", message);
}

/* Most failures are the query's own, and must not count against the trace. */
static void note_damage(struct db *db)
{
    if (sqlite3_errcode(db->handle) == SQLITE_CORRUPT)
        db_check(db, SQLITE_CORRUPT);
}

static bool bind_range(sqlite3_stmt *statement, struct range range, struct error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const struct text name = text_skip(text_of(sqlite3_bind_parameter_name(statement, i)), 1);
        if (!text_is(name, "start_ns") && !text_is(name, "end_ns"))
            return FAIL(error, "SQL: the only parameters are :start_ns and :end_ns");
        sqlite3_bind_int64(statement, i, text_is(name, "end_ns") ? range.end_ns : range.start_ns);
    }
    return true;
}

static bool prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, struct error *error)
{
    const char *rest;
    if (sqlite3_prepare_v2(db, sql, -1, statement, &rest) != SQLITE_OK)
        return explain(db, error);
    if (!*statement)
        return FAIL(error, "SQL: the query is empty");
    if (!sqlite3_stmt_readonly(*statement))
        return FAIL(error, "SQL: only queries that read are allowed");
    sqlite3_stmt *second = NULL;
    const bool is_alone = sqlite3_prepare_v2(db, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    return is_alone || FAIL(error, "SQL: give one statement at a time");
}

static bool send_rows(sqlite3_stmt *statement, const struct result_sink *sink, struct error *error)
{
    /* The first step comes first, so that a query that fails at once has printed nothing. */
    int code = sqlite3_step(statement);
    const int count = sqlite3_column_count(statement);
    const char **names = xcalloc((size_t)count, sizeof *names);
    struct value *values = xcalloc((size_t)count, sizeof *values);
    for (int i = 0; i < count; i++)
        names[i] = sqlite3_column_name(statement, i);
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        sink->columns(sink->context, names, (size_t)count);
    while (code == SQLITE_ROW) {
        for (int i = 0; i < count; i++)
            values[i] = db_value(statement, i);
        code =
            sink->row(sink->context, values, (size_t)count) ? sqlite3_step(statement) : SQLITE_DONE;
    }
    free(values);
    free(names);
    return code == SQLITE_DONE || explain(sqlite3_db_handle(statement), error);
}

bool sql_run(struct trace *trace, const struct sql_request *request, const struct result_sink *sink,
             struct error *error)
{
    sqlite3 *db = trace->db.handle;
    struct progress progress = request->progress;
    sqlite3_stmt *statement = NULL;
    sqlite3_set_authorizer(db, authorize, NULL);
    sqlite3_progress_handler(db, STEPS_PER_REPORT, is_cancelled, &progress);
    const bool is_done = prepare(db, request->sql, &statement, error) &&
                         bind_range(statement, request->range, error) &&
                         send_rows(statement, sink, error);
    note_damage(&trace->db);
    sqlite3_finalize(statement);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    sqlite3_set_authorizer(db, NULL, NULL);
    return is_done;
}

lane_id sql_thread_lane(struct trace *trace, int64_t pid, int64_t tid)
{
    sqlite3_stmt *row = DB_QUERY(
        &trace->db, "SELECT id FROM ls_owner WHERE tid = ? ORDER BY pid IS ? DESC, has_events DESC",
        int_or_null(tid, NO_TID), int_or_null(pid, NO_PID));
    return db_step(&trace->db, row) ? trace_thread_lane(trace, db_id(row, 0)) : 0;
}

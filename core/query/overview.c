#include "core/query/overview.h"

#include "core/base/arith.h"
#include "core/query/metrics.h"

#define NO_COUNT INT64_C(-1)

struct fact {
    const char *section;
    struct text name;
    int64_t count;
    int64_t duration_ns;
    struct text detail;
};

static void send(const struct result_sink *sink, struct fact fact)
{
    sink->row(sink->context,
              VALUES(string_value(fact.section), text_value(fact.name),
                     int_or_null(fact.count, NO_COUNT), int_or_null(fact.duration_ns, NO_DURATION),
                     text_value(fact.detail)));
}

void overview_describe_run(const struct run_info *run, struct buffer *out)
{
    const size_t start = out->length;
    buffer_add_string(out, run->target);
    if (run->duration_ns > 0)
        buffer_printf(out, "%s%s", out->length > start ? ", " : "",
                      format_duration(run->duration_ns).text);
    if (run->start_unix_ns != NO_TIME)
        buffer_printf(out, "%s%s", out->length > start ? ", " : "",
                      format_date(run->start_unix_ns).text);
}

static void list_runs(const struct trace *trace, const struct result_sink *sink)
{
    ARRAY_EACH (const struct run_info, run, &trace->runs) {
        struct buffer detail = {0};
        overview_describe_run(run, &detail);
        if (run->is_loaded && trace->runs.count > 1)
            buffer_add_string(&detail, " (loaded)");
        if (!trace->has_clock)
            buffer_printf(&detail, "%sa call tree with no clock", detail.length ? ", " : "");
        const struct label name = label_printf("%d", run->number);
        const int64_t duration_ns = trace->has_clock ? run->duration_ns : NO_DURATION;
        send(sink, (struct fact){"runs", text_of(name.text), NO_COUNT, duration_ns,
                                 buffer_text(&detail)});
        buffer_clear(&detail);
    }
}

static void list_inputs(struct trace *trace, const struct result_sink *sink)
{
    for (sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT name, offset_ns, basis FROM ls_input");
         db_step(&trace->db, row);) {
        const int64_t offset_ns = CLAMP(db_int_or(row, 1, 0), -TIME_LIMIT_NS, TIME_LIMIT_NS);
        char *detail =
            string_printf("at %s%s, by %.*s", offset_ns < 0 ? "-" : "",
                          format_duration(llabs(offset_ns)).text, TEXT_ARGS(db_text(row, 2)));
        send(sink, (struct fact){"inputs", db_text(row, 0), NO_COUNT, NO_DURATION,
                                 trace->has_clock ? text_of(detail) : db_text(row, 2)});
        free(detail);
    }
}

/* The query gives a name, a count and a detail. */
static void list_query(struct trace *trace, const char *section, const char *sql,
                       const struct result_sink *sink)
{
    for (sqlite3_stmt *row = DB_ROWS(&trace->db, sql); db_step(&trace->db, row);)
        send(sink, (struct fact){section, db_text(row, 0), db_int_or(row, 1, NO_COUNT), NO_DURATION,
                                 db_text(row, 2)});
}

const char *overview_property(struct trace *trace, const char *name)
{
    sqlite3_stmt *row =
        DB_QUERY(&trace->db, "SELECT value FROM properties WHERE name = ?", string_value(name));
    return db_step(&trace->db, row) && db_text(row, 0).data ? db_text(row, 0).data : "";
}

bool overview_has_allocations(struct trace *trace)
{
    return db_step(&trace->db, DB_ROWS(&trace->db, "SELECT 1 FROM allocation_stats"
                                                   " UNION ALL SELECT 1 FROM ls_allocation"));
}

bool overview_is_wall_time(struct trace *trace)
{
    return overview_property(trace, PROPERTY_WALL_TIME)[0];
}

bool overview_metric_is_cpu(struct trace *trace, metric_id metric)
{
    const enum unit unit = trace_metric(trace, metric)->unit;
    return (trace->has_clock || unit == UNIT_CYCLES || unit == UNIT_NS) &&
           !overview_is_wall_time(trace);
}

void overview_describe_load(struct trace *trace, const struct lane *lane, struct buffer *out)
{
    /* Thread states give time, whatever the samples weigh. */
    if (lane->unit == UNIT_NS || lane->unit != trace_metric(trace, trace->default_metric)->unit)
        buffer_add_string(out, format_quantity((double)lane->busy, lane->unit).text);
    else
        metric_describe(trace, trace->default_metric, lane->busy, out);
}

bool overview_weighs_cpu(struct trace *trace)
{
    return overview_metric_is_cpu(trace, trace->metric);
}

static void list_lanes(struct trace *trace, const struct result_sink *sink)
{
    const bool is_cpu = overview_metric_is_cpu(trace, trace->default_metric);
    EACH_CHILD_LANE (id, trace, ROOT_LANE) {
        const struct lane *lane = trace_lane(trace, id);
        const bool has_cpu = trace_drawn_lane(trace, id)->kind == LANE_LOAD;
        struct buffer load = {0};
        buffer_add_string(&load, is_cpu && lane->unit != UNIT_EVENTS ? "CPU " : "");
        overview_describe_load(trace, lane, &load);
        if (lane->role != ROLE_HIDDEN)
            send(sink, (struct fact){"lanes", text_of(lane->title), lane->event_count,
                                     has_cpu && lane->unit == UNIT_NS ? lane->busy : NO_DURATION,
                                     has_cpu ? buffer_text(&load) : NO_TEXT});
        buffer_clear(&load);
    }
    if (!trace_lane(trace, ROOT_LANE)->event_count)
        send(sink,
             (struct fact){"lanes", TEXT("none"), 0, NO_DURATION, TEXT("this run has no events")});
}

/* The count is of samples, and the sum leaves out those of waiting threads. */
static void list_metrics(struct trace *trace, const struct result_sink *sink)
{
    for (metric_id id = 1; id < trace->metrics.count; id++) {
        const struct metric_info *metric = trace_metric(trace, id);
        int64_t count = 0, sum = 0;
        EACH_LANE (lane, trace) {
            if (is_kind_of_samples(lane->kind) && lane->metric == id) {
                count = saturating_add(count, lane->event_count);
                sum = saturating_add(sum, lane->busy);
            }
        }
        const bool is_marked = id == trace->default_metric && metrics_count(trace) > 1;
        const struct label detail = label_printf(
            "%s%s", format_quantity((double)sum, metric->unit).text, is_marked ? " (default)" : "");
        if (metric->name)
            send(sink,
                 (struct fact){"metrics", text_of(metric->name), count,
                               metric->unit == UNIT_NS ? sum : NO_DURATION, text_of(detail.text)});
    }
}

/* Those that --symbols could help with, the user's own first. The count is of addresses. */
static void list_unnamed_images(struct trace *trace, const struct result_sink *sink)
{
    list_query(trace, "images without names",
               "SELECT coalesce(i.name, '(unknown)'), unnamed,"
               " coalesce(i.uuid, 'no UUID') || iif(named, ' (partly named)', '')"
               " FROM (SELECT image, sum(symbol ISNULL) AS unnamed, count(symbol) AS named"
               "  FROM ls_frame GROUP BY image) JOIN ls_image i ON i.id = image"
               " WHERE unnamed ORDER BY i.is_system, unnamed DESC, 1",
               sink);
}

struct kind_count {
    const char *kind;
    int64_t count;
};

static int compare_kinds(const void *first, const void *second)
{
    const struct kind_count *a = first, *b = second;
    return strcmp(a->kind, b->kind);
}

/* From the lanes in memory, since the rows of a growing ls_lane have older counts. */
static void list_interval_kinds(struct trace *trace, const struct result_sink *sink)
{
    ARRAY(struct kind_count) counts = {0};
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        const struct lane *lane = trace_lane(trace, id);
        if (lane->name && lane->event_count > 0 &&
            (lane->kind == LANE_STATES || lane->kind == LANE_CPU || lane->kind == LANE_INTERVALS))
            ARRAY_PUSH(&counts,
                       (struct kind_count){trace_string(trace, lane->name), lane->event_count});
    }
    ARRAY_SORT(&counts, compare_kinds);
    for (size_t i = 0; i < counts.count;) {
        struct kind_count sum = counts.items[i++];
        while (i < counts.count && compare_kinds(&sum, &counts.items[i]) == 0)
            sum.count = saturating_add(sum.count, counts.items[i++].count);
        char *name = string_printf("intervals: %s", sum.kind);
        send(sink, (struct fact){"tables", text_of(name), sum.count, NO_DURATION});
        free(name);
    }
    ARRAY_CLEAR(&counts);
}

/* Where rows are only ever appended, the last id is their number. */
static void list_tables(struct trace *trace, const struct result_sink *sink)
{
    list_query(trace, "tables",
               "SELECT * FROM (SELECT 'threads', count(*) AS n, NULL FROM threads) WHERE n > 0",
               sink);
    int64_t sample_count = 0;
    EACH_LANE (lane, trace)
        if (lane->kind == LANE_SAMPLES)
            sample_count = saturating_add(sample_count, lane->event_count);
    if (sample_count)
        send(sink, (struct fact){"tables", TEXT("samples"), sample_count, NO_DURATION});
    list_interval_kinds(trace, sink);
    list_query(trace, "tables",
               "SELECT * FROM (SELECT 'signposts', count(*) AS n, NULL FROM ls_signpost"
               " UNION ALL SELECT 'logs', max(id), NULL FROM ls_log"
               " UNION ALL SELECT 'counters', max(id), NULL FROM ls_counter"
               " UNION ALL SELECT 'allocations', max(id), NULL FROM ls_allocation"
               " UNION ALL SELECT 'allocation_stats', count(*), NULL FROM allocation_stats)"
               " WHERE n > 0",
               sink);
}

void overview_list_facts(struct trace *trace, const struct result_sink *sink)
{
    static const char *const columns[FACT_COLUMN_LIMIT] = {"section", "name", "count",
                                                           "duration_ns", "detail"};
    if (sink->columns)
        sink->columns(sink->context, columns, COUNT_OF(columns));
    list_query(
        trace, "trace",
        "SELECT 'Title', NULL, title FROM ls_trace"
        " UNION ALL SELECT 'Target', NULL, target FROM runs WHERE is_loaded AND target NOTNULL"
        " UNION ALL SELECT name, NULL, value FROM properties",
        sink);
    list_runs(trace, sink);
    list_inputs(trace, sink);
    list_lanes(trace, sink);
    list_metrics(trace, sink);
    list_query(trace, "cores",
               "SELECT iif(kind = 1, 'performance', 'efficiency'), count(*), NULL FROM ls_cpu"
               " WHERE kind NOTNULL GROUP BY kind",
               sink);
    list_tables(trace, sink);
    list_unnamed_images(trace, sink);
    list_query(trace, "warnings",
               "SELECT name, count, detail FROM warnings WHERE severity <> 'note'", sink);
    list_query(trace, "notes", "SELECT name, count, detail FROM warnings WHERE severity = 'note'",
               sink);
}

size_t overview_hot_functions(struct trace *trace, bool hides_inlined,
                              struct hot_function *functions, size_t most)
{
    sqlite3_stmt *row = DB_QUERY(
        &trace->db,
        "SELECT frame, share FROM ls_hot_function WHERE hides_inlined IS NOT ? ORDER BY rowid",
        int_value(!hides_inlined));
    size_t count = 0;
    while (count < most && db_step(&trace->db, row))
        functions[count++] = (struct hot_function){db_id(row, 0), sqlite3_column_double(row, 1)};
    return count;
}

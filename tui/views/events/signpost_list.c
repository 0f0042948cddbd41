#include "tui/views/events/signpost_list.h"

#include "core/query/event.h"
#include "tui/widgets/wording.h"

/* A narrow screen drops the categories, so a name that several signposts share takes its own. */
static void add_title(struct buffer *out, const struct signpost_table *table,
                      const struct signpost_stats *stats)
{
    const struct lane *lane = trace_lane(table->trace, stats->lane);
    buffer_add(out, text_of(lane->title));
    if (map_get(&table->name_uses, stats->name.name) > 1)
        buffer_printf(out, " (%s)", trace_lane(table->trace, lane->parent)->title);
}

static void add_lengths(struct row *row, const struct signpost_stats *stats)
{
    const struct {
        int64_t ns;
        struct column column;
    } lengths[] = {
        {stats->total_ns, {"total_ns", "Total", .is_main = true}},
        {stats->min_ns, {"min_ns", "Min", .drop_order = 3}},
        {stats->median_ns, {"median_ns", "Median"}},
        {stats->p95_ns, {"p95_ns", "p95", .drop_order = 2}},
        {stats->max_ns, {"max_ns", "Max"}},
    };
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct column column = lengths[i].column;
        column.is_optional = row->medium == ON_SCREEN;
        row_add(row, cell_if(stats->count, duration_cell(lengths[i].ns)), &column);
    }
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct signpost_table *table = context;
    const struct signpost_stats *stats = item;
    struct trace *trace = table->trace;
    const char *subsystem = trace_string(trace, stats->name.subsystem);
    const char *category = trace_string(trace, stats->name.category);
    const char *name = trace_string(trace, stats->name.name);
    const struct row_cell cpu = cell_with_basis(trace, stats->cpu, stats->cpu_basis);
    const struct row_cell slowest =
        cell_if(stats->count, time_cell(stats->slowest.mark.start_ns, NS_PER_MS));

    add_title(ROW_ADD_TEXT(row, NULL, "Name", ON_SCREEN, .cut_width = 18), table, stats);
    ROW_ADD(row, text_cell(subsystem), "subsystem");
    ROW_ADD(row, text_cell(category), "category");
    ROW_ADD(row, text_cell(name), "name");
    ROW_ADD(row, count_cell(stats->count + stats->point_count), "count", "Count");
    ROW_ADD(row, count_cell(stats->point_count), "points");
    ROW_ADD(row, count_cell(stats->open_count), "open");
    add_lengths(row, stats);
    ROW_ADD(row, slowest, "slowest_start_ns");
    ROW_ADD(row, cpu, "cpu", row->medium == ON_SCREEN ? "CPU time" : "CPU", .is_optional = true,
            .style = STYLE_RUNNING, .drop_order = 1);
    ROW_ADD(row, text_cell(stats->cpu_basis ? unit_name(cpu.unit) : NULL), "cpu_unit");
    ROW_ADD(row, text_cell(basis_name(stats->cpu_basis)), "cpu_basis");

    ROW_ADD(row, cell_if(stats->open_count, count_cell(stats->open_count)), NULL, "No end",
            ON_SCREEN, .is_optional = true, .style = STYLE_WARNING, .drop_order = 6);
    ROW_ADD(row, text_cell(category), NULL, "Category", ON_SCREEN, .is_optional = true,
            .style = STYLE_DIM, .cut_width = 14, .drop_order = 4);
    ROW_ADD(row, text_cell(subsystem), NULL, "Subsystem", ON_SCREEN, .is_optional = true,
            .style = STYLE_DIM, .cut_width = 20, .drop_order = 5);

    ROW_ADD(row, slowest, NULL, "Slowest at", IN_PRINT);
    struct buffer *text = ROW_ADD_TEXT(row, NULL, "Signpost", IN_PRINT);
    buffer_printf(text, "%s  (%s:%s)", name, subsystem, category);
    if (stats->open_count)
        buffer_printf(text, "  %s never ended", format_count(stats->open_count).text);
}

struct rows signpost_rows(struct signpost_table *table)
{
    return ROWS(describe, table, &table->signposts);
}

/* ---- The pane ---- */

static void clear(struct pane *pane)
{
    struct signpost_table *table = &((struct signpost_pane *)pane)->table;
    ARRAY_CLEAR(&table->signposts);
    map_clear(&table->name_uses);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct signpost_pane *summary = (struct signpost_pane *)pane;
    struct signpost_table *table = &summary->table;
    struct selection selection;
    clear(pane);
    table->trace = app_trace(pane->app);
    selection_init(&selection, table->trace, pane->range);
    const bool is_done = signposts_measure(&table->signposts, &selection, summary->lane, progress);
    selection_clear(&selection);
    ARRAY_EACH (const struct signpost_stats, stats, &table->signposts)
        map_put(&table->name_uses, stats->name.name,
                map_get(&table->name_uses, stats->name.name) + 1);
    pane->rows = signpost_rows(table);
    buffer_add_string(&pane->note, trace_has_lanes_of_kind(table->trace, LANE_SIGNPOSTS)
                                       ? "No signpost touches this range. " WIDEN_THE_RANGE
                                       : "This trace has no signposts. Select a lane on the "
                                         "timeline to list its events here.");
    return is_done;
}

static uint64_t identify(const void *item)
{
    return ((const struct signpost_stats *)item)->lane;
}

static void enter(struct pane *pane, const void *item)
{
    ((struct signpost_pane *)pane)->open(pane->app, ((const struct signpost_stats *)item)->lane);
}

static void write_lengths(struct sheet *sheet, struct trace *trace,
                          const struct signpost_stats *stats)
{
    const struct mark *slowest = &stats->slowest.mark;
    buffer_printf(sheet_add_detail(sheet, "slowest"), "%s at %s  %s",
                  format_duration(slowest->duration_ns).text,
                  format_time(slowest->start_ns, NS_PER_US).text,
                  trace_string(trace, event_of_mark(trace, slowest).message));
    buffer_printf(sheet_add_detail(sheet, "mean"), "%s ± %s",
                  format_duration(stats->total_ns / stats->count).text,
                  format_duration((int64_t)stats->deviation_ns).text);
    if (stats->cpu_basis)
        buffer_printf(sheet_add_detail(sheet, "CPU time"), "%s on the threads that began them (%s)",
                      amount_with_basis(trace, stats->cpu, stats->cpu_basis, ON_SCREEN).text,
                      basis_name(stats->cpu_basis));
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    struct trace *trace = app_trace(pane->app);
    const struct signpost_stats *stats = item;
    const struct lane *name = trace_lane(trace, stats->lane);
    const struct lane *category = trace_lane(trace, name->parent);
    buffer_printf(sheet_add_detail(sheet, "signpost"), "%s / %s / %s",
                  trace_lane(trace, category->parent)->title, category->title, name->title);
    struct buffer *counts = sheet_add_detail(sheet, "instances");
    buffer_add_string(counts, format_counted(stats->count, "interval").text);
    if (stats->point_count)
        buffer_printf(counts, ", %s", format_counted(stats->point_count, "point").text);
    if (stats->open_count)
        buffer_printf(counts, ", and %s that never ended", format_count(stats->open_count).text);
    if (stats->count)
        write_lengths(sheet, trace, stats);
}

const struct pane_type signpost_pane_type = {
    "signpost name", sizeof(struct signpost_pane), query, clear, enter, write_details, identify};

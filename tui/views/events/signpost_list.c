#include "tui/views/events/signpost_list.h"

#include "core/query/event.h"
#include "tui/widgets/wording.h"

enum {
    COLUMN_TOTAL = 2
};

static const struct list_column columns[] = {
    {"Name", .cut_width = 18},
    {"Count", .is_number = true},
    [COLUMN_TOTAL] = {"Total", .is_number = true, .is_optional = true},
    {"Min", .is_number = true, .drop_order = 3, .is_optional = true},
    {"Median", .is_number = true, .is_optional = true},
    {"p95", .is_number = true, .drop_order = 2, .is_optional = true},
    {"Max", .is_number = true, .is_optional = true},
    {"CPU time", .is_number = true, .drop_order = 1, .is_optional = true},
    {"No end", .is_number = true, .drop_order = 6, .is_optional = true},
    {"Category", .cut_width = 14, .drop_order = 4, .is_optional = true},
    {"Subsystem", .cut_width = 20, .drop_order = 5, .is_optional = true},
};

/* A narrow screen drops the categories, so a name that several signposts share takes its own. */
static void add_name(struct table_pane *table, const struct signpost_stats *stats, bool is_shared)
{
    const struct trace *trace = app_trace(table->pane.app);
    const struct lane *lane = trace_lane(trace, stats->lane);
    struct buffer name = {0};
    buffer_add_string(&name, lane->title);
    if (is_shared)
        buffer_printf(&name, " (%s)", trace_lane(trace, lane->parent)->title);
    table_add_text(table, buffer_text(&name), STYLE_PLAIN);
    buffer_clear(&name);
}

static void add_row(struct table_pane *table, const struct signpost_stats *stats, bool shares_name)
{
    struct trace *trace = app_trace(table->pane.app);
    const int64_t lengths_ns[] = {stats->total_ns, stats->min_ns, stats->median_ns, stats->p95_ns,
                                  stats->max_ns};
    table_begin_row(table, stats->lane);
    add_name(table, stats, shares_name);
    const int64_t count = stats->count + stats->point_count;
    table_add_number(table, (double)count, format_count(count), STYLE_PLAIN);
    for (size_t i = 0; i < COUNT_OF(lengths_ns); i++) {
        if (stats->count)
            table_add_number(table, (double)lengths_ns[i], format_duration(lengths_ns[i]),
                             STYLE_PLAIN);
        else
            table_add_blank(table);
    }
    if (stats->cpu_basis)
        table_add_number(table, (double)stats->cpu,
                         amount_with_basis(trace, stats->cpu, stats->cpu_basis), STYLE_RUNNING);
    else
        table_add_blank(table);
    table_add_amount(table, stats->open_count, UNIT_COUNT, STYLE_WARNING);
    table_add_text(table, text_of(trace_string(trace, stats->name.category)), STYLE_DIM);
    table_add_text(table, text_of(trace_string(trace, stats->name.subsystem)), STYLE_DIM);
}

static void add_rows(struct table_pane *table, const struct signpost_list *signposts)
{
    struct map uses = {0};
    ARRAY_EACH (const struct signpost_stats, stats, signposts)
        map_put(&uses, stats->name.name, map_get(&uses, stats->name.name) + 1);
    ARRAY_EACH (const struct signpost_stats, stats, signposts)
        add_row(table, stats, map_get(&uses, stats->name.name) > 1);
    map_clear(&uses);
}

static bool fill(struct table_pane *table, const struct progress *progress)
{
    struct sums_pane *sums = (struct sums_pane *)table;
    struct trace *trace = app_trace(table->pane.app);
    struct selection selection;
    selection_init(&selection, trace, table->range);
    ARRAY_CLEAR(&sums->signposts);
    const bool is_done = signposts_measure(&sums->signposts, &selection, sums->lane, progress);
    selection_clear(&selection);
    if (is_done)
        add_rows(table, &sums->signposts);
    buffer_add_string(
        &table->pane.note,
        trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS)
            ? "No signpost touches this range. " WIDEN_THE_RANGE
            : "This trace has no signposts. Select a lane on the timeline to list its "
              "events here.");
    return is_done;
}

const struct signpost_stats *sums_pane_selected(const struct sums_pane *sums)
{
    return &sums->signposts.items[table_selected(&sums->table)];
}

static void enter(struct pane *pane)
{
    const struct sums_pane *sums = (struct sums_pane *)pane;
    sums->open(pane->app, sums_pane_selected(sums)->lane);
}

static void write_lengths(struct sheet *sheet, struct trace *trace,
                          const struct signpost_stats *stats)
{
    const struct mark *slowest = &stats->slowest.mark;
    buffer_printf(sheet_add(sheet, "slowest", STYLE_DIM, STYLE_PLAIN), "%s at %s  %s",
                  format_duration(slowest->duration_ns).text,
                  format_time(slowest->start_ns, NS_PER_US).text,
                  trace_string(trace, event_of_mark(trace, slowest).message));
    buffer_printf(sheet_add(sheet, "mean", STYLE_DIM, STYLE_PLAIN), "%s ± %s",
                  format_duration(stats->total_ns / stats->count).text,
                  format_duration((int64_t)stats->deviation_ns).text);
    if (stats->cpu_basis)
        buffer_printf(sheet_add(sheet, "CPU time", STYLE_DIM, STYLE_PLAIN),
                      "%s on the threads that began them (%s)",
                      amount_with_basis(trace, stats->cpu, stats->cpu_basis).text,
                      basis_name(stats->cpu_basis));
}

static void write_details(struct pane *pane, struct sheet *sheet)
{
    struct trace *trace = app_trace(pane->app);
    const struct signpost_stats *stats = sums_pane_selected((struct sums_pane *)pane);
    const struct lane *name = trace_lane(trace, stats->lane);
    const struct lane *category = trace_lane(trace, name->parent);
    buffer_printf(sheet_add(sheet, "signpost", STYLE_DIM, STYLE_PLAIN), "%s / %s / %s",
                  trace_lane(trace, category->parent)->title, category->title, name->title);
    struct buffer *counts = sheet_add(sheet, "instances", STYLE_DIM, STYLE_PLAIN);
    buffer_add_string(counts, format_counted(stats->count, "interval").text);
    if (stats->point_count)
        buffer_printf(counts, ", %s", format_counted(stats->point_count, "point").text);
    if (stats->open_count)
        buffer_printf(counts, ", and %s that never ended", format_count(stats->open_count).text);
    if (stats->count)
        write_lengths(sheet, trace, stats);
}

void sums_pane_init(struct sums_pane *sums, struct app *app,
                    void (*open)(struct app *app, lane_id signpost))
{
    static const struct pane_type type = {"signpost name", table_prepare, table_find, enter,
                                          write_details};
    *sums = (struct sums_pane){.open = open};
    table_init(&sums->table, &type, app, fill);
    table_set_columns(&sums->table, columns, COUNT_OF(columns), COLUMN_TOTAL);
}

void sums_pane_show(struct sums_pane *sums, lane_id lane)
{
    sums->table.is_filled &= lane == sums->lane;
    sums->lane = lane;
}

void sums_pane_clear(struct sums_pane *sums)
{
    ARRAY_CLEAR(&sums->signposts);
    table_clear(&sums->table);
}

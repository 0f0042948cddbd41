#include "tui/views/events/group_rows.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/query/events/signposts.h"
#include "tui/widgets/wording.h"

#define COLUMN_BINS 12
#define KEY_WIDTH 24

bool grouping_is_of_signposts(const struct grouping *grouping)
{
    return grouping->listing->source.kind == LANE_SIGNPOSTS && grouping->keys.count == 1 &&
           grouping->keys.items[0] == FIELD_LANE;
}

static bool has_lengths(const struct grouping *grouping)
{
    return grouping->shortest_ns <= grouping->longest_ns;
}

/* The times of different kinds overlap, so they are no ranking. */
static bool is_sorted_by_total(const struct grouping *grouping)
{
    return has_lengths(grouping) && grouping->listing->source.kind != LANE_GROUP;
}

static const struct listed_event *example_of(const struct group *group)
{
    static const struct listed_event none;
    return group->example ? group->example : &none;
}

/* ---- What tells the groups apart ---- */

static void add_key(struct row *row, struct group_table *table, const struct group *group,
                    enum event_field field)
{
    struct column column = event_column(table->events.listing, field);
    struct row_cell cell = event_cell(&table->events, example_of(group), field);
    column.style = STYLE_PLAIN;
    column.drop_order = 0;
    column.cut_width = cell.format == AS_TEXT ? KEY_WIDTH : 0;
    if (cell.value.type == VALUE_NULL || cell.is_empty_text) {
        cell.label = label_printf("%s", cell.is_empty_text ? "(empty)" : "(none)");
        cell.value = NULL_VALUE;
        column.style = STYLE_DIM;
    }
    row_add(row, cell, &column);
}

void group_add_value(struct buffer *out, struct group_table *table, const struct group *group,
                     enum event_field field)
{
    struct row row = {ON_SCREEN};
    add_key(&row, table, group, field);
    buffer_add(out, buffer_text(&row.entries.items[0].text));
    row_clear(&row);
}

/* Threads and processes may share a name, so their numbers come with it. */
static void add_keys(struct row *row, struct group_table *table, const struct group *group)
{
    const struct field_list *keys = &table->grouping->keys;
    ARRAY_EACH (const enum event_field, key, keys) {
        add_key(row, table, group, *key);
        const enum event_field id = *key == FIELD_THREAD ? FIELD_TID : FIELD_PID;
        const struct column column = event_column(table->events.listing, id);
        if ((*key == FIELD_THREAD || *key == FIELD_PROCESS) && !field_list_has(keys, id))
            row_add(row, event_cell(&table->events, example_of(group), id), &column);
    }
}

/* A narrow screen drops the categories, so a name that several signposts share takes its own. */
static void add_signpost_name(struct row *row, const struct group_table *table, lane_id id)
{
    struct trace *trace = table->events.listing->frames->trace;
    const struct lane *lane = trace_lane(trace, id);
    const struct signpost_name name = signpost_name_of(trace, id);
    struct buffer *title =
        ROW_ADD(row, text_cell(lane->title), NULL, "Name", ON_SCREEN, .cut_width = 18);
    if (map_get(&table->name_uses, name.name) > 1)
        buffer_printf(title, " (%s)", trace_lane(trace, lane->parent)->title);
    ROW_ADD(row, text_cell(trace_string(trace, name.subsystem)), "subsystem");
    ROW_ADD(row, text_cell(trace_string(trace, name.category)), "category");
    ROW_ADD(row, text_cell(trace_string(trace, name.name)), "name");
}

void group_add_name(struct row *row, struct group_table *table, const struct group *group)
{
    if (grouping_is_of_signposts(table->grouping))
        add_signpost_name(row, table, example_of(group)->lane);
    else
        add_key(row, table, group, table->grouping->keys.items[0]);
}

static void add_signpost_origin(struct row *row, struct trace *trace, const struct group *group)
{
    const struct signpost_name name = signpost_name_of(trace, example_of(group)->lane);
    const char *subsystem = trace_string(trace, name.subsystem);
    const char *category = trace_string(trace, name.category);
    ROW_ADD(row, text_cell(category), NULL, "Category", ON_SCREEN, .is_optional = true,
            .style = STYLE_DIM, .cut_width = 14, .drop_order = 4);
    ROW_ADD(row, text_cell(subsystem), NULL, "Subsystem", ON_SCREEN, .is_optional = true,
            .style = STYLE_DIM, .cut_width = 20, .drop_order = 5);
    struct buffer *text = ROW_ADD_TEXT(row, NULL, "Signpost", IN_PRINT);
    buffer_printf(text, "%s  (%s:%s)", trace_string(trace, name.name), subsystem, category);
    if (group->open_count)
        buffer_printf(text, "  %s never ended", format_count(group->open_count).text);
}

/* ---- Their figures ---- */

static void add_lengths(struct row *row, const struct grouping *grouping, const struct group *group)
{
    const struct {
        int64_t ns;
        struct column column;
    } lengths[] = {
        {group->total_ns, {"total_ns", "Total", .is_main = is_sorted_by_total(grouping)}},
        {group->min_ns, {"min_ns", "Min", .drop_order = 3}},
        {group->median_ns, {"median_ns", "Median"}},
        {group->p95_ns, {"p95_ns", "p95", .drop_order = 2}},
        {group->max_ns, {"max_ns", "Max"}},
    };
    const bool is_fixed = row->medium == IN_PRINT && grouping_is_of_signposts(grouping);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct column column = lengths[i].column;
        column.is_optional = !is_fixed;
        row_add(row, cell_if(group->span_count, duration_cell(lengths[i].ns)), &column);
    }
}

static void add_levels(struct row *row, const struct trace *trace, const struct group *group)
{
    const enum unit unit = trace_lane(trace, example_of(group)->lane)->unit;
    const struct {
        double level;
        struct column column;
    } levels[] = {
        {group->least_level, {"min_value", "Min", .is_optional = true}},
        {group->level_sum / (double)MAX(group_count(group), 1),
         {"mean_value", "Mean", .is_optional = true}},
        {group->greatest_level, {"max_value", "Max", .is_optional = true}},
    };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const struct row_cell cell = {AS_NUMBER, real_value(levels[i].level), unit,
                                      format_quantity(levels[i].level, unit)};
        row_add(row, cell_if(group->has_levels, cell), &levels[i].column);
    }
}

static void add_sums(struct row *row, const struct group_table *table, const struct group *group)
{
    const struct grouping *grouping = table->grouping;
    for (size_t i = 0; i < grouping->summed.count; i++) {
        struct own_field field = *listing_own_field(grouping->listing, grouping->summed.items[i]);
        const struct value sum = group_sum(grouping, group, i);
        const bool is_plain = field.notation <= NOTATION_HEX && sum.type == VALUE_INTEGER;
        field.is_numeric = true;
        ROW_ADD(row, is_plain ? count_cell(sum.integer) : own_field_cell(&field, sum),
                table->sum_headings.items[2 * i], table->sum_headings.items[2 * i + 1],
                .is_optional = true, .drop_order = 1);
    }
}

static void add_cpu(struct row *row, const struct trace *trace, const struct group *group)
{
    const struct row_cell cpu = cell_with_basis(trace, group->cpu, group->cpu_basis);
    ROW_ADD(row, cpu, "cpu", row->medium == ON_SCREEN ? "CPU time" : "CPU", .is_optional = true,
            .style = STYLE_RUNNING, .drop_order = 1);
    ROW_ADD(row, text_cell(group->cpu_basis ? unit_name(cpu.unit) : NULL), "cpu_unit");
    ROW_ADD(row, text_cell(basis_name(group->cpu_basis)), "cpu_basis");
}

void group_add_histogram(struct buffer *out, const struct grouping *grouping,
                         const struct group *group, struct range lengths, size_t bin_count)
{
    int64_t bins[MAX_HISTOGRAM_BINS], most = 1;
    group_histogram(grouping, group, lengths.start_ns, lengths.end_ns, bins, bin_count);
    for (size_t i = 0; i < bin_count; i++)
        most = MAX(most, bins[i]);
    /* Rounding up keeps one slow event in sight beside a million quick ones. */
    for (size_t i = 0; i < bin_count; i++)
        utf8_add(out, bins[i] ? block_glyph((int)((bins[i] * 7 + most - 1) / most)) : ' ');
}

/* All rows share one scale, so that the slow ones lean to the right. */
static void paint_histogram(void *context, const void *item, struct area cell)
{
    const struct grouping *grouping = ((const struct group_table *)context)->grouping;
    if (!((const struct group *)item)->span_count)
        return;
    struct buffer text = {0};
    group_add_histogram(&text, grouping, item,
                        (struct range){grouping->shortest_ns, grouping->longest_ns}, COLUMN_BINS);
    area_text(cell, 0, 0, buffer_text(&text), STYLE_ACCENT);
    buffer_clear(&text);
}

static void describe(struct row *row, void *context, const void *item)
{
    struct group_table *table = context;
    const struct grouping *grouping = table->grouping;
    const struct listing *listing = grouping->listing;
    const struct group *group = item;
    struct trace *trace = listing->frames->trace;
    const bool is_signpost = grouping_is_of_signposts(grouping);
    const bool has_weights = is_kind_of_samples(listing->source.kind);
    const struct row_cell slowest =
        cell_if(group->span_count, time_cell(example_of(group)->start_ns, NS_PER_MS));

    if (is_signpost)
        add_signpost_name(row, table, example_of(group)->lane);
    else if (row->medium != IN_PRINT)
        add_keys(row, table, group);
    ROW_ADD(row, count_cell(group_count(group) - (is_signpost ? group->open_count : 0)), "count",
            "Count", .is_main = !is_sorted_by_total(grouping) && !has_weights);
    ROW_ADD(row, count_cell(group->point_count), "points");
    if (listing->source.kind == LANE_SIGNPOSTS || is_kind_of_intervals(listing->source.kind))
        ROW_ADD(row, count_cell(group->open_count), "open");
    add_lengths(row, grouping, group);
    ROW_ADD(row, slowest, "slowest_start_ns");
    if (has_weights) {
        const struct row_cell weight =
            sample_weight_cell(trace, example_of(group)->lane, group->weight);
        ROW_ADD(row, weight, "sum_weight", "Weight", .is_main = true);
        ROW_ADD(row, text_cell(unit_name(weight.unit)), "unit");
    }
    if (listing->source.kind == LANE_COUNTER)
        add_levels(row, trace, group);
    add_sums(row, table, group);
    if (listing->source.kind == LANE_SIGNPOSTS)
        add_cpu(row, trace, group);
    ROW_ADD(row, cell_if(group->open_count, count_cell(group->open_count)), NULL, "No end",
            is_signpost ? ON_SCREEN : 0, .is_optional = true, .style = STYLE_WARNING,
            .drop_order = is_signpost ? 6 : 1);
    ROW_ADD(row, slowest, NULL, "Slowest at", IN_PRINT, .is_optional = !is_signpost);
    if (is_signpost)
        add_signpost_origin(row, trace, group);
    else if (row->medium == IN_PRINT)
        add_keys(row, table, group);
    if (has_lengths(grouping))
        ROW_ADD(row, text_cell(NULL), NULL, "Lengths", ON_SCREEN, .drop_order = is_signpost ? 7 : 2,
                .paint = paint_histogram, .paint_width = COLUMN_BINS);
}

void group_table_clear(struct group_table *table)
{
    buffer_clear(&table->events.scratch);
    map_clear(&table->name_uses);
    ARRAY_EACH (char *, heading, &table->sum_headings)
        free(*heading);
    ARRAY_CLEAR(&table->sum_headings);
}

struct rows group_rows(struct group_table *table)
{
    const struct grouping *grouping = table->grouping;
    group_table_clear(table);
    table->events.listing = grouping->listing;
    ARRAY_EACH (const enum event_field, field, &grouping->summed) {
        const char *name = listing_own_field(grouping->listing, *field)->name;
        ARRAY_PUSH(&table->sum_headings, string_printf("sum_%s", name));
        ARRAY_PUSH(&table->sum_headings, string_printf("Sum of %s", name));
    }
    if (grouping_is_of_signposts(grouping))
        ARRAY_EACH (const struct group, group, &grouping->groups)
            map_put(&table->name_uses, group->example->label,
                    map_get(&table->name_uses, group->example->label) + 1);
    return ROWS(describe, table, &grouping->groups);
}

#include "tui/views/events/group_changes.h"

#include "core/base/arith.h"
#include "core/query/compare/measures.h"

#include <inttypes.h>

/* ---- The differences ---- */

static struct difference judged(const struct group_changes *changes, figure_id id)
{
    return id ? comparison_figure(&changes->comparison, id)->difference : (struct difference){0};
}

/* For the figures beside the main one, which are only set on the comparison's footing. */
static struct difference unjudged(const struct group_changes *changes, int64_t before,
                                  int64_t after)
{
    return (struct difference){
        rounded_figure((double)before / changes->comparison.footing.before_count), after,
        NOISE_UNKNOWN};
}

static struct difference total_of(const struct group_changes *changes,
                                  const struct group_change *change)
{
    return unjudged(changes, change->before.total_ns, change->after.total_ns);
}

/* Of the weight, or else of the count. */
static struct reading sum_reading(const struct group_changes *changes, const struct group *group)
{
    const double count = (double)group_count(group);
    const double value = changes->measure == MEASURE_WEIGHT ? (double)group->weight : count;
    return (struct reading){.value = value, .squares = value * value / count};
}

static void measure_change(struct group_changes *changes, struct group_change *change,
                           const struct grouping *grouping, const struct group *group)
{
    struct comparison *comparison = &changes->comparison;
    const struct label name = label_printf("%" PRIx64, group->identity);
    if (changes->measure == MEASURE_MEAN) {
        const struct length_figures figures = measure_group(comparison, grouping, group, name.text);
        change->figure = MAX(change->figure, figures.mean);
        change->unended = MAX(change->unended, figures.unended);
        return;
    }
    const struct reading reading = sum_reading(changes, group);
    struct figure like = {{FIGURE_TOTAL, "total"},
                          changes->measure == MEASURE_WEIGHT ? MODEL_SAMPLED : MODEL_SUM,
                          changes->scale.unit};
    like.whole = comparison_add_reading(comparison, &like, reading);
    like.name = (struct figure_name){FIGURE_EVENT, "total", name.text};
    like.is_share = true;
    change->figure = comparison_add_reading(comparison, &like, reading);
}

static void judge_changes(struct group_changes *changes, const struct sides *sides)
{
    sides_add_recording(sides, SIDE_OLD, &changes->comparison);
    ARRAY_EACH (struct group_change, change, &changes->list)
        if (change->before.example)
            measure_change(changes, change, &changes->old_grouping, &change->before);
    sides_add_recording(sides, SIDE_NEW, &changes->comparison);
    ARRAY_EACH (struct group_change, change, &changes->list)
        if (change->after.example)
            measure_change(changes, change, changes->table->grouping, &change->after);
    comparison_judge(&changes->comparison, sides->wish);
    ARRAY_EACH (const struct group_change, change, &changes->list)
        change_scale_include(&changes->scale, judged(changes, change->figure));
}

/* ---- Building ---- */

static bool group_the_old(struct group_changes *changes, const struct drill *drill,
                          const struct selection *selection, const struct progress *progress)
{
    const struct grouping *model = changes->table->grouping;
    struct listing *listing = &changes->old_listing;
    struct grouping *grouping = &changes->old_grouping;
    listing->most_events = UINT32_MAX;
    listing->spells_names = model->listing->spells_names;
    if (!listing_load(listing, progress) || !drill_narrow(drill, listing, progress) ||
        !listing_keep_selected(listing, selection, progress))
        return false;
    grouping->listing = listing;
    ARRAY_PUSH(&grouping->keys, drill_field_in(drill, drill->depth, listing));
    ARRAY_EACH (const enum event_field, field, &model->summed)
        ARRAY_PUSH(&grouping->summed,
                   listing_field_named(listing, listing_own_field(model->listing, *field)->name));
    return grouping_build(grouping, selection, progress);
}

static void pair_groups(struct group_changes *changes)
{
    struct map positions = {0};
    ARRAY_EACH (const struct group, group, &changes->table->grouping->groups) {
        ARRAY_PUSH(&changes->list, (struct group_change){*group});
        map_put(&positions, group->identity, (uint32_t)changes->list.count);
    }
    ARRAY_EACH (const struct group, group, &changes->old_grouping.groups) {
        const uint32_t position = map_get(&positions, group->identity);
        if (position)
            changes->list.items[position - 1].before = *group;
        else
            ARRAY_PUSH(&changes->list,
                       (struct group_change){{.identity = group->identity}, *group});
    }
    map_clear(&positions);
}

static void choose_measure(struct group_changes *changes, const struct sides *sides)
{
    const struct trace *trace = sides->after.selection.trace;
    const enum lane_kind kind = changes->old_listing.source.kind;
    bool has_lengths = false;
    ARRAY_EACH (const struct group_change, change, &changes->list)
        has_lengths |= change->before.span_count || change->after.span_count;
    if (is_kind_of_samples(kind)) {
        changes->measure = MEASURE_WEIGHT;
        changes->scale = (struct change_scale){trace->weight_unit};
    } else if (has_lengths && kind != LANE_GROUP) {
        changes->measure = MEASURE_MEAN;
        changes->scale =
            (struct change_scale){UNIT_NS, .old_title = "Old mean", .new_title = "New mean"};
    } else {
        changes->scale =
            (struct change_scale){UNIT_COUNT, .old_title = "Old count", .new_title = "New count"};
    }
}

bool group_changes_build(struct group_changes *changes, struct group_table *table,
                         const struct drill *drill, struct app *app, const struct sides *sides,
                         const struct progress *progress, struct error *error)
{
    const struct selection *selection = &sides->before.selection;
    struct event_source source = drill_source(drill);
    if (source.kind == LANE_COUNTER || source.kind == LANE_MATCHES)
        return FAIL(error, "these rows are not events of the recording");
    if (!sides_find_source(sides, &source, error))
        return false;
    changes->table = table;
    listing_init(&changes->old_listing, &baseline_document(app)->frames, source,
                 range_set_hull(&selection->time));
    if (!group_the_old(changes, drill, selection, progress))
        return false;
    changes->old_table.grouping = &changes->old_grouping;
    group_rows(&changes->old_table);
    pair_groups(changes);
    choose_measure(changes, sides);
    judge_changes(changes, sides);
    return true;
}

void group_changes_clear(struct group_changes *changes)
{
    ARRAY_CLEAR(&changes->list);
    comparison_clear(&changes->comparison);
    group_table_clear(&changes->old_table);
    grouping_clear(&changes->old_grouping);
    listing_clear(&changes->old_listing);
    *changes = (struct group_changes){0};
}

/* ---- Columns ---- */

static struct label format_pair(int64_t before, int64_t after)
{
    return before == after
               ? format_count(after)
               : label_printf("%s → %s", format_count(before).text, format_count(after).text);
}

/* As they were recorded, on no footing, since they tell how much the other figures rest on. */
static struct buffer *add_counts(struct row *row, int64_t before, int64_t after,
                                 struct column column)
{
    struct row_cell cell = cell_if(before || after, count_cell(after));
    if (before || after)
        cell.label = format_pair(before, after);
    return row_add(row, cell, &column);
}

static int64_t whole_number(struct value value)
{
    return value.type == VALUE_REAL      ? rounded_figure(value.real)
           : value.type == VALUE_INTEGER ? rounded_figure((double)value.integer)
                                         : 0;
}

static void add_sums(struct row *row, const struct group_changes *changes,
                     const struct group_change *change)
{
    const struct grouping *grouping = changes->table->grouping;
    for (size_t i = 0; i < grouping->summed.count; i++) {
        const bool is_bytes =
            listing_own_field(grouping->listing, grouping->summed.items[i])->notation ==
            NOTATION_BYTES;
        add_change_column(
            row, &(struct change_scale){is_bytes ? UNIT_BYTES : UNIT_COUNT},
            unjudged(changes, whole_number(group_sum(&changes->old_grouping, &change->before, i)),
                     whole_number(group_sum(grouping, &change->after, i))),
            (struct column){.title = changes->table->sum_headings.items[2 * i + 1],
                            .is_optional = true,
                            .drop_order = 4});
    }
}

static void describe(struct row *row, void *context, const void *item)
{
    struct group_changes *changes = context;
    const struct group_change *change = item;
    const struct group *before = &change->before, *after = &change->after;
    const bool is_gone = !after->example && before->example;
    group_add_name(row, is_gone ? &changes->old_table : changes->table, is_gone ? before : after);
    add_change_columns(row, &changes->scale, judged(changes, change->figure));
    const struct difference unended = judged(changes, change->unended);
    struct buffer *text = add_counts(
        row, before->open_count, after->open_count,
        (struct column){.title = "No end", .is_optional = true, .style = change_style(unended)});
    if (text->length)
        buffer_printf(text, " %s", change_mark(unended));
    if (changes->measure != MEASURE_COUNT)
        add_counts(row, group_count(before), group_count(after),
                   (struct column){.title = "Count", .drop_order = 2});
    if (changes->measure != MEASURE_WEIGHT)
        add_change_column(
            row, &(struct change_scale){UNIT_NS}, total_of(changes, change),
            (struct column){.title = "Total change", .is_optional = true, .drop_order = 3});
    add_sums(row, changes, change);
}

struct rows group_change_rows(struct group_changes *changes)
{
    return ROWS(describe, changes, &changes->list);
}

void group_change_write_details(struct sheet *sheet, struct group_changes *changes,
                                const struct group_change *change)
{
    const struct group *before = &change->before, *after = &change->after;
    const struct change_scale lengths = {UNIT_NS};
    if (change->figure && changes->measure != MEASURE_COUNT)
        describe_change(
            sheet_add_detail(sheet, changes->measure == MEASURE_MEAN ? "mean" : "weight"),
            &changes->scale, judged(changes, change->figure), true);
    struct buffer *text = sheet_add_detail(sheet, "count");
    buffer_printf(text, "%s old, %s new", format_count(group_count(before)).text,
                  format_count(group_count(after)).text);
    if (before->open_count || after->open_count)
        buffer_printf(text, "; %s and %s of those never ended",
                      format_count(before->open_count).text, format_count(after->open_count).text);
    if (before->span_count && after->span_count)
        buffer_printf(sheet_add_detail(sheet, "lengths"), "median %s → %s, longest %s → %s",
                      format_duration(before->median_ns).text,
                      format_duration(after->median_ns).text, format_duration(before->max_ns).text,
                      format_duration(after->max_ns).text);
    if (before->span_count || after->span_count)
        describe_change(sheet_add_detail(sheet, "total"), &lengths, total_of(changes, change),
                        false);
}

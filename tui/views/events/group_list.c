#include "tui/views/events/group_list.h"

#include "tui/widgets/wording.h"

#define DETAIL_BINS 32

static void clear(struct pane *pane)
{
    group_changes_clear(&((struct group_pane *)pane)->changes);
    grouping_clear(&((struct group_pane *)pane)->grouping);
    group_table_clear(&((struct group_pane *)pane)->table);
}

static void choose_columns(struct grouping *grouping, struct drill *drill)
{
    grouping->listing = &drill->listing;
    ARRAY_PUSH(&grouping->keys, drill_field(drill, drill->depth));
    ARRAY_EACH (char *, name, &drill->summed)
        ARRAY_PUSH(&grouping->summed, listing_field_named(&drill->listing, *name));
    grouping_sum_amounts(grouping);
}

static const char *why_empty(const struct grouping *grouping)
{
    if (!grouping_is_of_signposts(grouping))
        return "There are no such events in this range. " WIDEN_THE_RANGE;
    return trace_has_lanes_of_kind(grouping->listing->frames->trace, LANE_SIGNPOSTS)
               ? "No signpost touches this range. " WIDEN_THE_RANGE
               : "This trace has no signposts. Select a lane on the timeline to list its events "
                 "here.";
}

/* Without a word, a total longer than the range would look wrong. */
static bool reaches_beyond_range(const struct listing *listing)
{
    ARRAY_EACH (const uint32_t, position, &listing->kept) {
        const struct range range = listed_range(&listing->events.items[*position]);
        if (range.start_ns < listing->range.start_ns || range.end_ns > listing->range.end_ns)
            return true;
    }
    return false;
}

/* A comparison that is refused has no rows, and its note says why. */
static bool compare(struct group_pane *groups, const struct progress *progress)
{
    struct pane *pane = &groups->pane;
    struct error error = {0};
    const struct sides *sides = baseline_sides(pane->app, false, progress, &error);
    const bool is_done =
        sides &&
        listing_keep_selected(groups->grouping.listing, &sides->after.selection, progress) &&
        grouping_build(&groups->grouping, &sides->after.selection, progress);
    group_rows(&groups->table);
    if (is_done && group_changes_build(&groups->changes, &groups->table, groups->drill, pane->app,
                                       sides, progress, &error)) {
        pane->rows = group_change_rows(&groups->changes);
        buffer_add_string(&pane->scope, "on either side");
        if (!grouping_is_of_signposts(&groups->grouping) &&
            (reaches_beyond_range(groups->grouping.listing) ||
             reaches_beyond_range(&groups->changes.old_listing)))
            buffer_add_string(&pane->remark, "not clipped");
        return true;
    }
    baseline_explain(&pane->note, &error);
    return error_is_set(&error);
}

static bool query(struct pane *pane, const struct progress *progress)
{
    struct group_pane *groups = (struct group_pane *)pane;
    struct grouping *grouping = &groups->grouping;
    clear(pane);
    if (!drill_prepare(groups->drill, pane, progress))
        return false;
    choose_columns(grouping, groups->drill);
    groups->table.grouping = grouping;
    pane->noun = grouping_is_of_signposts(grouping)             ? "signpost name"
                 : grouping->listing->source.kind == LANE_GROUP ? "kind"
                                                                : NULL;
    buffer_add_string(&pane->note, why_empty(grouping));
    if (pane->app->place.baseline.trace)
        return compare(groups, progress);

    struct selection selection;
    selection_init(&selection, app_trace(pane->app), pane->range);
    const bool is_done = grouping_build(grouping, &selection, progress);
    selection_clear(&selection);

    pane->rows = group_rows(&groups->table);
    if (!grouping_is_of_signposts(grouping)) {
        buffer_printf(&pane->scope, "of %s in ",
                      format_counted((int64_t)grouping->listing->kept.count, "event").text);
        app_describe_range(pane->app, &pane->scope);
        if (reaches_beyond_range(grouping->listing))
            buffer_add_string(&pane->remark, "not clipped");
    }
    return is_done;
}

static uint64_t identify(const void *item)
{
    return ((const struct group *)item)->identity;
}

static void enter(struct pane *pane, const void *item)
{
    if (((const struct group *)item)->example)
        ((struct group_pane *)pane)->open(pane->app, item);
    else
        app_say(pane->app, STYLE_DIM, "It is only in the baseline");
}

static void write_key(struct sheet *sheet, struct group_table *table, const struct group *group)
{
    const struct trace *trace = table->grouping->listing->frames->trace;
    const enum event_field field = table->grouping->keys.items[0];
    const struct lane *name = trace_lane(trace, group->example->lane);
    const struct lane *category = trace_lane(trace, name->parent);
    if (grouping_is_of_signposts(table->grouping))
        buffer_printf(sheet_add_detail(sheet, "signpost"), "%s / %s / %s",
                      trace_lane(trace, category->parent)->title, category->title, name->title);
    else if (field != FIELD_STACK)
        group_add_value(sheet_add_detail(sheet, "group"), table, group, field);
}

static void write_counts(struct sheet *sheet, const struct listing *listing,
                         const struct group *group)
{
    const bool are_signposts = listing->source.kind == LANE_SIGNPOSTS;
    struct buffer *text = sheet_add_detail(sheet, are_signposts ? "instances" : "events");
    if (group->span_count || are_signposts)
        buffer_add_string(text, format_counted(group->span_count, "interval").text);
    if (group->point_count && text->length)
        buffer_printf(text, ", %s", format_counted(group->point_count, "point").text);
    else if (group->point_count)
        buffer_add_string(text, format_count(group->point_count).text);
    if (group->open_count)
        buffer_printf(text, ", and %s that never ended", format_count(group->open_count).text);
    if (!are_signposts)
        buffer_printf(
            text, ", %s of all",
            format_percent(100 * (double)group_count(group) / (double)listing->kept.count).text);
}

static void write_lengths(struct sheet *sheet, const struct grouping *grouping,
                          const struct group *group)
{
    struct trace *trace = grouping->listing->frames->trace;
    if (group->min_ns < group->max_ns) {
        struct buffer *text = sheet_add_detail(sheet, "lengths");
        buffer_printf(text, "%s │", format_duration(group->min_ns).text);
        group_add_histogram(text, grouping, group, (struct range){group->min_ns, group->max_ns},
                            DETAIL_BINS);
        buffer_printf(text, "│ %s, log scale", format_duration(group->max_ns).text);
    }
    buffer_printf(sheet_add_detail(sheet, "slowest"), "%s at %s  %s",
                  format_duration(group->max_ns).text,
                  format_time(group->example->start_ns, NS_PER_US).text,
                  trace_string(trace, listing_event(grouping->listing, group->example).message));
    buffer_printf(sheet_add_detail(sheet, "mean"), "%s ± %s",
                  format_duration(group->total_ns / group->span_count).text,
                  format_duration((int64_t)group->deviation_ns).text);
    if (group->cpu_basis)
        buffer_printf(sheet_add_detail(sheet, "CPU time"), "%s on the threads that began them (%s)",
                      amount_with_basis(trace, group->cpu, group->cpu_basis, ON_SCREEN).text,
                      basis_name(group->cpu_basis));
}

static void write_details(struct pane *pane, const void *item, struct sheet *sheet)
{
    struct group_pane *groups = (struct group_pane *)pane;
    const struct listing *listing = groups->grouping.listing;
    const struct group *group = item;
    const enum event_field field = groups->grouping.keys.items[0];
    if (group->example)
        write_key(sheet, &groups->table, group);
    else
        write_key(sheet, &groups->changes.old_table, &((const struct group_change *)item)->before);
    if (groups->changes.table) {
        group_change_write_details(sheet, &groups->changes, item);
    } else {
        write_counts(sheet, listing, group);
        if (group->span_count && group->example)
            write_lengths(sheet, &groups->grouping, group);
    }
    if (group->example && (field == FIELD_STACK || field == FIELD_CALLER))
        write_stack_detail(sheet, pane, listing_facts(listing, group->example).stack);
}

const struct pane_type group_pane_type = {
    "group", sizeof(struct group_pane), query, clear, enter, write_details, identify};

/* How much memory the program held, when that grew fastest, and what it leaked. */
#include "core/query/findings/finder.h"
#include "core/query/memory/leaks.h"
#include "core/query/overview.h"

/* Growth is measured from one of this many stretches of the time to the next. */
#define GROWTH_CELLS 64

#define MOST_LEAKS 3

static void add_growth(struct inquiry *inquiry, lane_id memory)
{
    const struct range extent = inquiry->trace->extent;
    const struct range_set *time = &inquiry->selection->time;
    const struct range hull = range_set_hull(time);
    const struct cells cells = viewport_fit(
        (struct range){MAX(hull.start_ns, extent.start_ns), MIN(hull.end_ns, extent.end_ns)},
        GROWTH_CELLS, extent);
    struct tally tallies[GROWTH_CELLS] = {0};
    pyramid_read(trace_tracks(inquiry->trace, memory), 0, cells, tallies);
    struct mark fastest = {.lane = memory};
    for (int i = 1; i < GROWTH_CELLS; i++) {
        const struct range pair = {MAX(viewport_cell(cells, i - 1).start_ns, extent.start_ns),
                                   MIN(viewport_cell(cells, i).end_ns, extent.end_ns)};
        const double growth = tallies[i].top.level - tallies[i - 1].low;
        if (tallies[i - 1].is_occupied && tallies[i].is_occupied && growth > fastest.level &&
            range_set_overlap(time, pair) == range_length(pair))
            fastest =
                (struct mark){pair.start_ns, range_length(pair), .level = growth, .lane = memory};
    }
    if (!fastest.duration_ns)
        return;
    struct finding *finding =
        add_figure(inquiry, TOPIC_MEMORY, "growth", real_value(fastest.level), UNIT_BYTES, NULL);
    lead_to_mark(finding, LEADS_TO_TIME, &fastest);
    buffer_printf(tell(finding, "Fastest growth", RANK_SECOND), "%s within %s, from %s",
                  format_bytes(fastest.level).text, format_duration(fastest.duration_ns).text,
                  moment_of(inquiry->trace, &fastest).text);
}

bool find_memory(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    const lane_id memory = trace_child_with_role(trace, ROOT_LANE, ROLE_MEMORY);
    const struct tally all = tally_selected(inquiry, memory);
    if (all.is_occupied) {
        const struct mark peak = {
            MAX(all.top.start_ns, range_set_hull(&inquiry->selection->time).start_ns),
            .lane = all.top.lane};
        struct finding *finding =
            add_figure(inquiry, TOPIC_MEMORY, "peak", real_value(all.top.level), UNIT_BYTES, NULL);
        lead_to_mark(finding, LEADS_TO_TIME, &peak);
        buffer_printf(tell(finding, "Peak memory", RANK_FIRST), "%s at %s",
                      format_bytes(all.top.level).text, moment_of(trace, &peak).text);
        add_growth(inquiry, all.top.lane);
    }
    const char *level = overview_property(trace, "Allocations");
    if (level[0]) {
        struct finding *finding =
            add_figure(inquiry, TOPIC_MEMORY, "recorded", NULL_VALUE, UNIT_COUNT, level);
        finding->lead = LEADS_TO_MEMORY;
        buffer_add_string(tell(finding, "Allocations", RANK_BACKGROUND), finding->detail);
    }
    return true;
}

static void add_leak(struct inquiry *inquiry, const struct leak_group *group, int rank)
{
    const char *type = trace_string(inquiry->trace, group->type);
    struct finding *finding = add_figure(inquiry, TOPIC_LEAKS, "type_bytes",
                                         int_value(group->amount.bytes), UNIT_BYTES, type);
    finding->lead = LEADS_TO_LEAKS;
    finding->frame = group->frame;
    struct buffer *text = tell(finding, "  largest", rank);
    buffer_printf(text, "%s in %s × %s", format_bytes((double)group->amount.bytes).text,
                  format_count(group->amount.count).text, type);
    if (group->frame)
        buffer_printf(text, ", from %s", frames_get(inquiry->stacks->frames, group->frame)->name);
}

/* Leaks have no times, so they are always those of the whole run. */
bool find_leaks(struct inquiry *inquiry)
{
    struct leaks leaks = {0};
    if (!leaks_finding(inquiry->trace))
        return true;
    const bool is_done = !leaks_lane(inquiry->trace) ||
                         leaks_find(inquiry->stacks->frames, inquiry->pace.progress, &leaks);
    const struct memory_amount total =
        leaks.rows.count ? leaks.rows.items[0].amount : (struct memory_amount){0};
    /* If no check ran, an empty list does not show that nothing leaked. */
    const bool is_known =
        total.count || text_starts_with(text_of(leaks_finding(inquiry->trace)), "no leaks");
    add_figure(inquiry, TOPIC_LEAKS, "count", is_known ? int_value(total.count) : NULL_VALUE,
               UNIT_COUNT, NULL);
    struct finding *finding =
        add_figure(inquiry, TOPIC_LEAKS, "bytes", is_known ? int_value(total.bytes) : NULL_VALUE,
                   UNIT_BYTES, leaks_finding(inquiry->trace));
    finding->lead = LEADS_TO_LEAKS;
    finding->tone = total.count ? TONE_ALARM : TONE_PLAIN;
    buffer_add_string(tell(finding, "Leaks", total.count ? RANK_FIRST : RANK_THIRD),
                      leaks_finding(inquiry->trace));
    for (size_t i = 1; i < leaks.rows.count && i <= MOST_LEAKS; i++)
        add_leak(inquiry, &leaks.rows.items[i], (int)i);
    ARRAY_CLEAR(&leaks.rows);
    return is_done;
}

/* Hangs and hitches: the times when the user saw the program stall. */
#include "core/query/events/during.h"
#include "core/query/findings/sums.h"

#include <math.h>

/* What it costs to look up one event's fields. */
#define STEPS_PER_LOOKUP 16

struct stall_words {
    enum topic topic;
    const char *one, *many;
};

static void add_totals(struct inquiry *inquiry, struct stall_words words,
                       const struct event_sum *all)
{
    const struct mark *longest = &all->longest;
    add_figure(inquiry, words.topic, "count", int_value(all->count), UNIT_COUNT, NULL);
    add_figure(inquiry, words.topic, "total", int_value(all->total_ns), UNIT_NS, NULL);
    if (!all->count)
        return;
    struct finding *finding =
        add_figure(inquiry, words.topic, "longest", int_value(longest->duration_ns), UNIT_NS,
                   trace_string(inquiry->trace, longest->label));
    lead_to_mark(finding, LEADS_TO_EVENT, longest);
    finding->tone = TONE_ALARM;
    struct buffer *text = tell(finding, all->count > 1 ? words.many : words.one, RANK_FIRST);
    if (all->count > 1)
        buffer_printf(text, "%s, %s in all; longest ", format_count(all->count).text,
                      format_duration(all->total_ns).text);
    buffer_printf(text, "%s at %s", format_duration(longest->duration_ns).text,
                  moment_of(inquiry->trace, longest).text);
    /* spindump may have sampled only a part of it, and then says so. */
    const string_id detail =
        inquiry->trace->has_sampled_states ? event_of_mark(inquiry->trace, longest).message : 0;
    if (detail)
        buffer_printf(text, ", %s", trace_string(inquiry->trace, detail));
}

static void add_severity(struct inquiry *inquiry, enum topic topic, const char *name,
                         const struct event_sum *sum, bool is_told)
{
    add_figure(inquiry, topic, "severity_count", int_value(sum->count), UNIT_COUNT, name);
    struct finding *finding =
        add_figure(inquiry, topic, "severity_total", int_value(sum->total_ns), UNIT_NS, name);
    lead_to_mark(finding, LEADS_TO_EVENT, &sum->longest);
    if (is_told)
        buffer_printf(tell(finding, "  by severity", RANK_THIRD), "%s: %s, %s in all; longest %s",
                      name, format_count(sum->count).text, format_duration(sum->total_ns).text,
                      format_duration(sum->longest.duration_ns).text);
}

static void keep_severity(void *context, struct text name, struct value value)
{
    if (text_is(name, "severity") && value.type == VALUE_TEXT)
        buffer_add(context, value.text);
}

/* A hang is named by its severity, and a hitch may have it as a field. */
static void write_severity(struct trace *trace, enum topic topic, const struct mark *mark,
                           struct buffer *out)
{
    buffer_truncate(out, 0);
    if (topic == TOPIC_HANGS)
        buffer_add_string(out, trace_string(trace, mark->label));
    else
        event_visit_fields(trace, event_of_mark(trace, mark).fields, keep_severity, out);
}

static void add_severities(struct inquiry *inquiry, enum topic topic,
                           const struct instance_list *stalls)
{
    struct event_sums sums = {0};
    struct interner names = {0};
    struct buffer name = {0};
    for (size_t i = 0; i < stalls->count && pace_steps(&inquiry->pace, STEPS_PER_LOOKUP); i++) {
        const struct mark *mark = &stalls->items[i].mark;
        write_severity(inquiry->trace, topic, mark, &name);
        if (name.length)
            event_sum_add(event_sums_at(&sums, interner_add(&names, buffer_text(&name), NULL)),
                          mark);
    }
    event_sums_sort(&sums);
    ARRAY_EACH (const struct event_sum, sum, &sums) {
        write_severity(inquiry->trace, topic, &sum->longest, &name);
        add_severity(inquiry, topic, buffer_string(&name), sum, stalls->count > 1);
    }
    buffer_clear(&name);
    interner_clear(&names);
    event_sums_clear(&sums);
}

/* Apple's hitch time ratio. Only the part of a hitch within the selection counts toward it. */
static void add_hitch_rate(struct inquiry *inquiry, const struct instance_list *hitches)
{
    const struct range_set *time = &inquiry->selection->time;
    const int64_t length_ns = range_set_overlap(time, inquiry->trace->extent);
    double hitch_ns = 0;
    ARRAY_EACH (const struct instance, hitch, hitches)
        hitch_ns += (double)range_set_overlap(time, mark_range(&hitch->mark));
    const double rate = round(1e6 * hitch_ns / (double)MAX(length_ns, 1)) / 1000;
    struct finding *finding =
        add_figure(inquiry, TOPIC_HITCHES, "rate", real_value(rate), UNIT_COUNT, NULL);
    finding->unit = "ms/s";
    buffer_printf(tell(finding, "  hitch time", RANK_SECOND), "%.1f ms for each second, over %s",
                  rate, format_duration(length_ns).text);
}

/* A trace that records them gives a count even if none is selected. */
static bool find_stalls(struct inquiry *inquiry, struct stall_words words)
{
    struct instance_list stalls = {0};
    struct error lack = {0};
    struct event_sum all = {0};
    const bool is_found = during_instances(&stalls, inquiry->selection, topic_name(words.topic),
                                           inquiry->pace.progress, &lack);
    if (is_found) {
        ARRAY_EACH (const struct instance, stall, &stalls)
            event_sum_add(&all, &stall->mark);
        add_totals(inquiry, words, &all);
        if (words.topic == TOPIC_HITCHES && all.count)
            add_hitch_rate(inquiry, &stalls);
        add_severities(inquiry, words.topic, &stalls);
    }
    ARRAY_CLEAR(&stalls);
    return is_found || error_is_set(&lack);
}

/* Code that could hang, such as I/O on the main thread. These are points. */
static void find_risks(struct inquiry *inquiry, lane_id lane)
{
    struct trace *trace = inquiry->trace;
    struct event_sum all = {0};
    struct scan scan = {trace_tracks(trace, lane), &inquiry->selection->time, &inquiry->pace};
    for (const struct mark *mark; (mark = scan_next(&scan));)
        if (inquiry->has_all_owners ||
            selection_has_owner(inquiry->selection, event_of_mark(trace, mark).owner))
            event_sum_add(&all, mark);
    scan_clear(&scan);
    if (!all.count)
        return;
    const char *message = trace_string(trace, all.longest.label);
    struct finding *finding =
        add_figure(inquiry, TOPIC_HANGS, "risks", int_value(all.count), UNIT_COUNT, message);
    lead_to_mark(finding, LEADS_TO_EVENT, &all.longest);
    finding->tone = TONE_ALARM;
    buffer_printf(tell(finding, "Hang risks", RANK_SECOND), "%s; at %s: %s",
                  format_count(all.count).text, moment_of(trace, &all.longest).text, message);
}

bool find_hangs(struct inquiry *inquiry)
{
    struct trace *trace = inquiry->trace;
    if (!find_stalls(inquiry, (struct stall_words){TOPIC_HANGS, "Hang", "Hangs"}))
        return false;
    EACH_CHILD_LANE (id, trace, ROOT_LANE)
        if (trace_lane(trace, id)->role == ROLE_HANGS &&
            strcmp(trace_string(trace, trace_lane(trace, id)->name), "hang-risks") == 0)
            find_risks(inquiry, id);
    return true;
}

bool find_hitches(struct inquiry *inquiry)
{
    return find_stalls(inquiry, (struct stall_words){TOPIC_HITCHES, "Hitch", "Hitches"});
}

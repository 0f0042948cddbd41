#include "core/query/metrics.h"

size_t metrics_count(const struct trace *trace)
{
    size_t count = 0;
    ARRAY_EACH (const struct metric_info, metric, &trace->metrics)
        count += metric->name != NULL;
    return count;
}

metric_id metrics_find(const struct trace *trace, const char *name, struct error *error)
{
    const metric_id found = trace_find_metric(trace, name);
    if (found)
        return found;
    struct buffer names = {0};
    ARRAY_EACH (const struct metric_info, metric, &trace->metrics)
        if (metric->name)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", metric->name);
    error_set(error, "there is no metric '%s'; it has %s", name,
              names.length ? names.data : "no samples");
    buffer_clear(&names);
    return 0;
}

metric_id metrics_next(const struct trace *trace)
{
    for (size_t step = 1; step < trace->metrics.count; step++) {
        const metric_id id = (metric_id)((trace->metric + step) % trace->metrics.count);
        if (trace_metric(trace, id)->name)
            return id;
    }
    return trace->metric;
}

bool metric_is_unnamed(const struct metric_info *metric)
{
    return metric->unit == UNIT_EVENTS && (strcmp(metric->name, unit_name(UNIT_EVENTS)) == 0 ||
                                           text_starts_with(text_of(metric->name), "counter-"));
}

bool metrics_are_alike(const struct metric_info *a, const struct metric_info *b)
{
    return a->unit == b->unit &&
           (a->unit != UNIT_EVENTS || metric_is_unnamed(a) != metric_is_unnamed(b) ||
            text_equal(metric_stem(a), metric_stem(b)));
}

const char *metric_counted(const struct metric_info *metric)
{
    return metric->unit == UNIT_EVENTS ? metric->name : unit_name(metric->unit);
}

const char *metric_caption(const struct trace *trace, metric_id id)
{
    const struct metric_info *metric = trace_metric(trace, id);
    if (metrics_count(trace) > 1)
        return metric->name;
    const bool counts_events = metric->unit == UNIT_EVENTS || metric->unit == UNIT_CYCLES;
    return counts_events && strcmp(metric->name, unit_name(metric->unit)) != 0 ? metric->name
                                                                               : NULL;
}

const char *metric_event(const struct trace *trace, metric_id id)
{
    const enum unit unit = trace_metric(trace, id)->unit;
    return unit == UNIT_EVENTS || unit == UNIT_CYCLES ? metric_caption(trace, id) : NULL;
}

static bool is_plain_count(enum unit unit)
{
    return unit != UNIT_NS && unit != UNIT_BYTES;
}

void metric_describe_unit(const struct trace *trace, metric_id id, struct buffer *out)
{
    const enum unit unit = trace_metric(trace, id)->unit;
    const char *caption = metric_caption(trace, id);
    const bool is_own_unit = metric_event(trace, id);
    if (is_plain_count(unit))
        buffer_printf(out, " %s", is_own_unit ? caption : unit_name(unit));
    if (caption && !is_own_unit && strcmp(caption, unit == UNIT_NS ? "time" : unit_name(unit)) != 0)
        buffer_printf(out, " of %s", caption);
}

void metric_describe(const struct trace *trace, metric_id id, int64_t weight, struct buffer *out)
{
    const enum unit unit = trace_metric(trace, id)->unit;
    const bool has_caption = metric_caption(trace, id);
    buffer_add_string(out, has_caption && is_plain_count(unit)
                               ? format_count(weight).text
                               : format_quantity((double)weight, unit).text);
    if (has_caption)
        metric_describe_unit(trace, id, out);
}

struct label metric_format(const struct trace *trace, metric_id id, int64_t weight)
{
    struct buffer text = {0};
    metric_describe(trace, id, weight, &text);
    const struct label label = label_printf("%s", text.data);
    buffer_clear(&text);
    return label;
}

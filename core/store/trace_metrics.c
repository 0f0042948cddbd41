/* What an open trace's samples are weighed in, and the cores that they ran on. */
#include "core/store/trace.h"

#include <strings.h>

struct text metric_stem(const struct metric_info *metric)
{
    return metric->name ? (struct text){metric->name, strcspn(metric->name, ":/")} : NO_TEXT;
}

static bool answers_to(const struct metric_info *metric, const char *name)
{
    const struct text stem = metric_stem(metric);
    return strcasecmp(metric->name, name) == 0 ||
           (stem.length == strlen(name) && strncasecmp(stem.data, name, stem.length) == 0);
}

metric_id trace_find_metric(const struct trace *trace, const char *name)
{
    metric_id near = 0;
    int near_count = 0;
    for (metric_id id = 1; id < trace->metrics.count; id++) {
        const struct metric_info *metric = trace_metric(trace, id);
        if (!metric->name || !answers_to(metric, name))
            continue;
        if (strcmp(metric->name, name) == 0)
            return id;
        near = id;
        near_count++;
    }
    return near_count == 1 ? near : 0;
}

void trace_choose_metric(struct trace *trace, const char *name)
{
    const metric_id found = name ? trace_find_metric(trace, name) : 0;
    char *wish = name ? xstrdup(name) : NULL;
    free(trace->metric_wish);
    trace->metric_wish = wish;
    trace->metric = found ? found : trace->default_metric;
    trace->weight_unit = trace_metric(trace, trace->metric)->unit;
}

lane_id trace_samples_of(const struct trace *trace, lane_id thread, metric_id metric)
{
    EACH_CHILD_LANE (id, trace, thread)
        if (is_kind_of_samples(trace_lane(trace, id)->kind) &&
            trace_lane(trace, id)->metric == metric)
            return id;
    return 0;
}

lane_id trace_shown_samples(const struct trace *trace, lane_id thread)
{
    const lane_id usual = trace_child_of_kind(trace, thread, LANE_SAMPLES);
    return usual ? usual : trace_child_of_kind(trace, thread, LANE_WEIGHTS);
}

enum cpu_kind trace_cpu_kind(const struct trace *trace, int32_t cpu)
{
    return (size_t)cpu < trace->cpu_kinds.count ? (enum cpu_kind)trace->cpu_kinds.items[cpu]
                                                : CPU_KIND_UNKNOWN;
}

struct label trace_cpu_title(const struct trace *trace, int32_t cpu)
{
    return cpu_title(cpu, trace_cpu_kind(trace, cpu));
}

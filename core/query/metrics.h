/* The metrics of a trace, as the user names them and reads of them. */
#ifndef CORE_QUERY_METRICS_H
#define CORE_QUERY_METRICS_H

#include "core/store/trace.h"

size_t metrics_count(const struct trace *trace);

/* As trace_find_metric(), but 0 comes with an error that lists those there are. */
metric_id metrics_find(const struct trace *trace, const char *name, struct error *error);

/* The one after the chosen one, going round. */
metric_id metrics_next(const struct trace *trace);

/* An export with no table of contents numbers its counters, and does not name the sampled event. */
bool metric_is_unnamed(const struct metric_info *metric);

/* Unlike time and cycles, counts of events mean nothing beside those of another event. */
bool metrics_are_alike(const struct metric_info *a, const struct metric_info *b);

/* What such a refusal names: the event, or else the unit. */
const char *metric_counted(const struct metric_info *metric);

/* Its name, where the unit does not say enough: it counts an event, or is one of several. */
const char *metric_caption(const struct trace *trace, metric_id metric);

/* That caption, if it can stand for the unit: "cache-misses" for "events". */
const char *metric_event(const struct trace *trace, metric_id metric);

/* Adds "1.20 s", "5,000 cache-misses" or "500 ms of cpu-clock:u". */
void metric_describe(const struct trace *trace, metric_id metric, int64_t weight,
                     struct buffer *out);

struct label metric_format(const struct trace *trace, metric_id metric,
                           int64_t weight); /* cut to fit */

/* Adds what follows the figure in those: "", " cache-misses" or " of cpu-clock:u". */
void metric_describe_unit(const struct trace *trace, metric_id metric, struct buffer *out);

#endif

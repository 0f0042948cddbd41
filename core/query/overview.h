/* A trace summed up, from what was stored about it and without reading its events. */
#ifndef CORE_QUERY_OVERVIEW_H
#define CORE_QUERY_OVERVIEW_H

#include "core/query/result.h"
#include "core/store/trace.h"

enum fact_column {
    FACT_SECTION,
    FACT_NAME,
    FACT_COUNT,       /* or NULL */
    FACT_DURATION_NS, /* or NULL */
    FACT_DETAIL,      /* for people */
    FACT_COLUMN_LIMIT,
};

/* The rows of `info`. The sink's `columns` may be NULL. */
void overview_list_facts(struct trace *trace, const struct result_sink *sink);

/* "PhotoLab, 7.14 s, 2026-01-02 03:04:05 UTC", as far as those are known. */
void overview_describe_run(const struct run_info *run, struct buffer *out);

/* Empty if there is none. It is valid until the next call. */
const char *overview_property(struct trace *trace, const char *name);

bool overview_has_allocations(struct trace *trace);

/* Whether the samples are of waiting threads too, with no states to tell those apart. */
bool overview_is_wall_time(struct trace *trace);

/* False for samples that weigh something else, or do not say what. */
bool overview_metric_is_cpu(struct trace *trace, metric_id metric);
bool overview_weighs_cpu(struct trace *trace); /* that, of the chosen metric */

/* Adds how busy a process or other load was: "1.20 s", "5,000 cache-misses". */
void overview_describe_load(struct trace *trace, const struct lane *lane, struct buffer *out);

struct hot_function {
    frame_id frame;
    double share; /* of the main process's CPU samples that ended in it */
};

/* Fills in at most `most`, hottest first, and returns how many. */
size_t overview_hot_functions(struct trace *trace, bool hides_inlined,
                              struct hot_function *functions, size_t most);

#endif

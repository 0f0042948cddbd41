/* What perf's events mean: samples, the scheduler's tracepoints, side-band records and the rest. */
#ifndef IMPORT_PERF_EVENTS_H
#define IMPORT_PERF_EVENTS_H

#include "import/perf/chain.h"
#include "import/perf/syntax.h"
#include "import/perf/tasks.h"

/* Arguments repeat, and making JSON of them is slow. */
struct recent_fields {
    string_id arguments, fields;
};

struct perf_events {
    struct writer *writer;
    struct tasks tasks;
    int64_t origin_ns;        /* perf's clock at the start of the run; order.c sets it */
    int64_t clock_to_unix_ns; /* what to add to it for a date, or 0 */
    int64_t target_pid;

    struct map described_counts; /* how often this header lists each event */
    struct interner names;
    ARRAY(struct event_type) types; /* one for each of `names` */
    bool has_samples;
    struct interval_kind point, lifecycle, gap;
    struct buffer json;
    struct recent_fields recent[1024];
};

void perf_events_init(struct perf_events *events, struct writer *writer);
void perf_events_clear(struct perf_events *events);

/* perf describes what was there before it began with records whose time is 0. */
static inline bool perf_is_backdated(const struct perf_heading *heading)
{
    return heading->clock_ns <= 0 && perf_is_record(heading->event);
}

/* False if the event's arguments cannot be read. */
bool perf_events_add(struct perf_events *events, const struct perf_heading *heading,
                     struct perf_stack stack);

/* A line of --header, without its "#". */
void perf_events_add_comment(struct perf_events *events, struct text comment);

#endif

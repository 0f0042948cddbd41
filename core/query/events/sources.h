/* Which events a list, a grouping or a tree is of. */
#ifndef CORE_QUERY_EVENTS_SOURCES_H
#define CORE_QUERY_EVENTS_SOURCES_H

#include "core/store/trace.h"

/* The lanes at or under `lane` whose events are of one sort, such as a process's system calls. */
struct event_source {
    lane_id lane;
    enum lane_kind kind; /* LANE_GROUP for events of every sort */
    string_id name;      /* for LANE_INTERVALS, their `intervals.kind` */
    const char *title;   /* lasts as long as the trace */
    bool is_whole_kind;  /* all the intervals of that kind, whatever their lanes are, or if none */
};

#define EVERY_EVENT ((struct event_source){ROOT_LANE, LANE_GROUP, .title = "Everything"})

static inline struct event_source signposts_under(lane_id lane)
{
    return (struct event_source){lane, LANE_SIGNPOSTS, .title = "Instances"};
}

struct event_sources {
    struct event_source *items;
    size_t count, capacity;
};

/* Adds the sources of a lane, in the order of the timeline. */
void event_sources_find(struct event_sources *sources, const struct trace *trace, lane_id lane);

/* What --kind calls the events of a lane or a source: an `intervals.kind`, "signposts", "logs" or
 * "samples". Empty for the others. Valid until trace_trim_strings(). */
const char *lane_event_kind(struct trace *trace, lane_id lane);
const char *event_source_kind(struct event_source source, struct trace *trace);

/* All the events of such a kind. With none, or for NULL, the error lists the kinds that there are.
 */
bool event_source_named(struct event_source *source, struct trace *trace, const char *kind,
                        struct error *error);

/* Whether the events of a lane are among the source's. */
bool event_source_holds(struct event_source source, const struct trace *trace, lane_id lane);

static inline bool event_sources_are_alike(struct event_source a, struct event_source b)
{
    return a.kind == b.kind && a.name == b.name;
}

static inline bool event_sources_are_equal(struct event_source a, struct event_source b)
{
    return event_sources_are_alike(a, b) && a.lane == b.lane && a.is_whole_kind == b.is_whole_kind;
}

#endif

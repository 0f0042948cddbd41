/* The events of some lanes in a range, as rows to sort and filter.
 *
 * Rows come from the lanes' marks, which is quick, and a row's text is read when it is shown. Only
 * a filter or a sort by text reads every row of the event table. That happens once: what it finds
 * is kept as facts, each shared by all the rows that differ only in their time. */
#ifndef CORE_QUERY_EVENTS_LISTING_H
#define CORE_QUERY_EVENTS_LISTING_H

#include "core/query/calls/frames.h"
#include "core/query/event.h"
#include "core/query/events/row_filter.h"
#include "core/query/pace.h"

#define MAX_LISTED_EVENTS 4000000
#define MAX_OWN_FIELDS 32

/* The lanes at or under `lane` whose events are of one sort, such as a process's system calls. */
struct event_source {
    lane_id lane;
    enum lane_kind kind;
    string_id name;    /* for LANE_INTERVALS, their `intervals.kind` */
    const char *title; /* lasts as long as the trace */
};

struct event_sources {
    struct event_source *items;
    size_t count, capacity;
};

/* Adds the sources of a lane, in the order of the timeline. */
void event_sources_find(struct event_sources *sources, const struct trace *trace, lane_id lane);

/* Whether the events of a lane are among the source's. */
bool event_source_holds(struct event_source source, const struct trace *trace, lane_id lane);

static inline bool event_sources_are_alike(struct event_source a, struct event_source b)
{
    return a.kind == b.kind && a.name == b.name;
}

enum event_field {
    FIELD_TIME,
    FIELD_DURATION,
    FIELD_WEIGHT,
    FIELD_VALUE,
    FIELD_NAME, /* from here on they are read from the facts */
    FIELD_MESSAGE,
    FIELD_SUBSYSTEM,
    FIELD_CATEGORY,
    FIELD_THREAD,
    FIELD_CPU,
    FIELD_WAKER,
    FIELD_STACK,
    FIELD_OWN, /* add a position in `own_fields` */
};

struct listed_event {
    int64_t start_ns;
    union { /* by the kind of its lane */
        int64_t duration_ns;
        int64_t weight;
        double level;
    };
    lane_id lane;
    event_id event;
};

/* It has no padding, so that it can be a key. */
struct event_facts {
    string_id name, message, end_message, subsystem, category, fields;
    lane_id named_after; /* if it has no name of its own */
    owner_id owner, waker;
    int32_t cpu;
    stack_id stack;
    uint32_t is_sample;
};

struct listing {
    struct frames *frames; /* and through them the trace */
    struct event_source source;
    struct range range;

    ARRAY(struct listed_event) events; /* in time order */
    ARRAY(uint32_t) order;             /* the positions of those that are shown */
    bool is_cut_short;                 /* at MAX_LISTED_EVENTS */
    bool has_one_lane, has_one_thread; /* so that some fields would only repeat themselves */
    ARRAY(char *) own_fields;          /* the names in the events' `fields` */

    /* Private. */
    struct merge unread;
    bool is_loaded;
    struct interner facts;
    ARRAY(uint32_t) facts_of_event;
    struct interner thread_names;
    struct map name_of_thread;
};

void listing_init(struct listing *listing, struct frames *frames, struct event_source source,
                  struct range range);
void listing_clear(struct listing *listing);

/* The functions below need this to have succeeded. After a cancel, it goes on where it stopped.
 * Any that takes a `progress` may call trace_trim_strings(). */
bool listing_load(struct listing *listing, const struct progress *progress);

/* Replaces `order`, unless it is cancelled. Ties stay in time order, and empty cells come last. */
bool listing_arrange(struct listing *listing, const struct row_filter *filter,
                     enum event_field sort_field, bool is_descending,
                     const struct progress *progress);

/* Moves a position in `order` to the next or previous match, going round at the ends. */
bool listing_find(struct listing *listing, const struct row_filter *filter, size_t *position,
                  int direction, const struct progress *progress);

struct mark listing_mark(const struct listing *listing, const struct listed_event *event);
struct event listing_event(const struct listing *listing, const struct listed_event *event);
struct event_facts listing_facts(const struct listing *listing, const struct listed_event *event);

/* A field from FIELD_NAME on. Its text is valid until `scratch` changes. */
struct value listing_value(struct listing *listing, const struct event_facts *facts,
                           enum event_field field, struct buffer *scratch);

#endif

/* The events of some lanes in a range, as rows to sort, filter and group.
 *
 * Rows come from the lanes' marks, which is quick, and a row's text is read when it is shown. Only
 * work on the text of all rows reads them from the event table. That happens once: what it finds
 * is kept as facts, each shared by all the rows that differ only in their time and their stack. */
#ifndef CORE_QUERY_EVENTS_LISTING_H
#define CORE_QUERY_EVENTS_LISTING_H

#include "core/query/calls/frames.h"
#include "core/query/event.h"
#include "core/query/events/radix_sort.h"
#include "core/query/events/row_filter.h"
#include "core/query/events/sources.h"
#include "core/query/selection.h"

enum event_field {
    FIELD_TIME,
    FIELD_DURATION,
    FIELD_WEIGHT,
    FIELD_VALUE,
    FIELD_KIND, /* see lane_event_kind() */
    FIELD_LANE,
    FIELD_NAME,    /* from here on they are read from the facts */
    FIELD_MESSAGE, /* the next two as one */
    FIELD_FIRST_MESSAGE,
    FIELD_END_MESSAGE,
    FIELD_SUBSYSTEM,
    FIELD_CATEGORY,
    FIELD_THREAD,
    FIELD_PROCESS,
    FIELD_PID,
    FIELD_TID,
    FIELD_CPU,
    FIELD_WAKER,
    FIELD_CALLER, /* the innermost function that is the program's own */
    FIELD_STACK,  /* from there outwards; but of a sample, all */
    FIELD_OWN,    /* add a position in `own_fields` */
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
    uint32_t label; /* these are its mark's */
    uint8_t shape, state, tint;
    bool is_open; /* an interval with no end; see listing_find_open() */
};

static inline int64_t listed_length(const struct listed_event *event)
{
    return event->shape == MARK_SPAN ? event->duration_ns : 0;
}

static inline struct range listed_range(const struct listed_event *event)
{
    return (struct range){event->start_ns, event->start_ns + listed_length(event)};
}

/* That of a sample or a counter lacks its weight or level. */
static inline struct mark listed_mark(const struct listed_event *event)
{
    return (struct mark){event->start_ns, listed_length(event), {1},
                         event->lane,     event->event,         event->label,
                         event->shape,    event->state,         event->tint};
}

bool listed_is_selected(const struct listed_event *event, owner_id owner,
                        const struct selection *selection);

/* It has no padding, so that it can be a key. */
struct event_facts {
    string_id name, message, end_message, subsystem, category, fields;
    lane_id named_after; /* if it has no name of its own */
    owner_id owner, waker;
    int32_t cpu;
    stack_id stack;
    uint32_t is_sample;
};

/* A key of the events' `fields`. */
struct own_field {
    char *name;
    char *long_name; /* "fields.NAME", for where another column has its name */
    bool is_numeric;
    enum notation notation;

    /* Private: its value in the `fields` that were read last. */
    struct value value;
    struct buffer text;
};

struct listing {
    struct frames *frames; /* and through them the trace */
    struct event_source source;
    struct range range;
    size_t most_events; /* set these two before loading; at first it takes all */
    bool has_whole_stacks;
    bool spells_names;   /* see listing_spell() */
    bool is_for_scripts; /* a thread's name does not tell its process */

    ARRAY(struct listed_event) events; /* in time order */
    struct positions kept;             /* of those, in time order; at first all */
    struct positions order;            /* of those, the ones that are shown */
    bool is_loaded;
    bool is_cut_short;                 /* at `most_events` */
    bool has_one_lane, has_one_thread; /* so that some fields would only repeat themselves */
    ARRAY(struct own_field) own_fields;

    /* Private. */
    struct merge unread;
    struct interner facts;
    ARRAY(uint32_t) facts_of_event;
    ARRAY(stack_id) stack_of_event;
    struct positions by_row; /* while the facts are being read */
    size_t facts_read;
    string_id fields_read;
    bool fields_are_totals; /* those that were read last */
    bool knows_open;
    struct interner thread_names;
    struct map name_of_thread;
    struct frame_list stack;
};

/* ---- listing.c. Any function that takes a `progress` may call trace_trim_strings(). ---- */

void listing_init(struct listing *listing, struct frames *frames, struct event_source source,
                  struct range range);
void listing_clear(struct listing *listing);

/* The functions below need this to have succeeded. After a cancel, it goes on where it stopped. */
bool listing_load(struct listing *listing, const struct progress *progress);

/* Likewise goes on. It is never needed first, but it makes listing_facts() quick. */
bool listing_load_facts(struct listing *listing, struct pace *pace);

/* Sets `is_open` in the events, which stored marks do not tell. */
void listing_find_open(struct listing *listing);

/* Fills in the positions of all events, in the order that their tables hold them. */
void listing_order_by_row(const struct listing *listing, struct positions *order,
                          struct pace *pace);

struct mark listing_mark(const struct listing *listing, const struct listed_event *event);
struct event listing_event(const struct listing *listing, const struct listed_event *event);

/* For one of `events`, or a zeroed one. */
struct event_facts listing_facts(const struct listing *listing, const struct listed_event *event);

/* ---- cells.c ---- */

/* Finds the own fields of a few hundred events. Loading does this. */
void listing_survey_some(struct listing *listing);

/* Finds those of all events, up to a limit. The key `wanted`, or NULL, is found even beyond it. */
bool listing_survey_all(struct listing *listing, const char *wanted,
                        const struct progress *progress);

/* The own field of that name, which is added if it has not been seen. */
enum event_field listing_field_named(struct listing *listing, const char *name);

static inline size_t listing_field_limit(const struct listing *listing)
{
    return FIELD_OWN + listing->own_fields.count;
}

static inline const struct own_field *listing_own_field(const struct listing *listing,
                                                        enum event_field field)
{
    return &listing->own_fields.items[field - FIELD_OWN];
}

/* A field from FIELD_NAME on, and any field. Text is valid until `scratch` changes. */
struct value listing_value(struct listing *listing, const struct event_facts *facts,
                           enum event_field field, struct buffer *scratch);
struct value listing_cell(struct listing *listing, const struct listed_event *event,
                          enum event_field field, struct buffer *scratch);

/* Whether its fields have KEY_COUNTS_FROM_BOOT. */
bool listing_holds_totals(struct listing *listing, const struct event_facts *facts);

/* Replaces `out` with bytes that are equal for events of one group. Threads, processes and lanes
 * stay apart even if they have one name, unless `spells_names`: then the bytes are the same in
 * another recording. */
void listing_spell(struct listing *listing, const struct listed_event *event,
                   enum event_field field, struct buffer *out);

/* ---- listing_order.c ---- */

/* The first restores `kept`, and the others narrow it. After a cancel, begin with the first. */
void listing_keep_all(struct listing *listing);
bool listing_keep_matches(struct listing *listing, const struct row_filter *filter,
                          const struct progress *progress);
bool listing_keep_selected(struct listing *listing, const struct selection *selection,
                           const struct progress *progress);

/* Replaces `order`, unless it is cancelled. Ties stay in time order, and empty cells come last. */
bool listing_arrange(struct listing *listing, const struct row_filter *filter,
                     enum event_field sort_field, bool is_descending,
                     const struct progress *progress);

/* Moves a position in `order` to the next or previous match, going round at the ends. */
bool listing_find(struct listing *listing, const struct row_filter *filter, size_t *position,
                  int direction, const struct progress *progress);

#endif

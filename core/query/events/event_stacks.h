/* Events as the stacks of a call tree: system calls, faults, fetches, log lines, slices.
 *
 * An event weighs as much of its length as is selected. One with no stack stands for itself: it is
 * a function of its name, called from the event that encloses it on its thread. Each moment
 * of the thread goes to the slice that began last, so none counts twice, even where they overlap.
 */
#ifndef CORE_QUERY_EVENTS_EVENT_STACKS_H
#define CORE_QUERY_EVENTS_EVENT_STACKS_H

#include "core/query/calls/profile.h"
#include "core/query/calls/stack_table.h"
#include "core/query/events/sources.h"
#include "core/query/extra_lane.h"

/* Whether its events were recorded with stacks, or are slices of threads. */
bool event_source_makes_trees(struct event_source source, struct trace *trace);

/* The best source at or under a lane for a tree: with stacks if any has, and with the most events.
 * False if none makes trees. */
bool event_source_for_tree(struct event_source *source, struct trace *trace, lane_id lane);

/* UNIT_NS, or UNIT_EVENTS if they are counted or are all points. */
enum unit event_stacks_unit(struct event_source source, const struct trace *trace, bool by_count);

struct event_stacks {
    struct stack_table *stacks;
    struct event_source source;
    const struct selection *selection;
    bool by_count;
};

/* The profile may hold stacks that stack_table_push() made, so it lasts only as long as those. */
bool profile_add_events(struct profile *profile, const struct event_stacks *request,
                        const struct progress *progress);

/* Adds the marks of those whose stacks pass a test, for a LANE_MATCHES. */
bool event_stacks_search(struct extra_lane *lane, const struct event_stacks *request,
                         struct stack_test *test, const struct progress *progress);

#endif

/* How long a thread spent in each state. */
#ifndef CORE_QUERY_THREAD_TIME_H
#define CORE_QUERY_THREAD_TIME_H

#include "core/query/selection.h"

/* Where a figure comes from. A sum has the greatest basis of its parts. */
enum basis {
    BASIS_NONE,      /* nothing was recorded of the thread then */
    BASIS_EXACT,     /* state intervals, clipped to the time */
    BASIS_ESTIMATED, /* the weights of samples, in the trace's `weight_unit` */
};

/* "exact", "estimated", or NULL. */
const char *basis_name(enum basis basis);

enum basis basis_of_states(const struct trace *trace);

/* UNIT_NS, unless the figure is made of samples that are weighed in something else. */
enum unit basis_unit(const struct trace *trace, enum basis basis);

struct thread_time {
    owner_id thread;
    enum basis basis;
    int64_t in_state[STATE_LIMIT];    /* a sample with no state counts as Running */
    int64_t on_cores[CPU_KIND_LIMIT]; /* of Running; see threads_measure_cores() */

    /* Set by threads_measure(): Running, within the selected instances that it began. */
    int64_t own_running;
    enum basis own_basis;
};

/* A sample's weight, or the part of a state that lies in the time. */
int64_t mark_amount_within(const struct mark *mark, const struct range_set *time);

/* One thread during any set of time. The selection serves only to find its lanes. */
struct thread_time thread_time_during(const struct selection *selection, owner_id thread,
                                      const struct range_set *time, struct pace *pace);

#endif

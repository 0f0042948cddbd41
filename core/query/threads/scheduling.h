/* What the scheduler recorded in the `fields` of a thread's state. */
#ifndef CORE_QUERY_THREADS_SCHEDULING_H
#define CORE_QUERY_THREADS_SCHEDULING_H

#include "core/store/trace.h"

struct priority {
    enum {
        PRIORITY_UNKNOWN,
        PRIORITY_DARWIN, /* a greater number is more urgent */
        PRIORITY_LINUX,  /* a smaller one is */
    } scale;
    int32_t number;
};

/* False unless both are known. */
bool priority_is_lower(struct priority a, struct priority b);

/* The thread that took the CPU from a preempted one. A zeroed rival is unknown. */
struct rival {
    int64_t tid;     /* or 0 */
    owner_id thread; /* or 0, if the trace has nothing else of it */
    struct priority priority;
};

struct scheduling {
    struct priority priority;
    struct rival rival;
};

struct scheduling scheduling_of(struct trace *trace, string_id fields);

/* Of a mark of a LANE_STATES. */
struct rival rival_of_state(struct trace *trace, const struct mark *state);

#endif

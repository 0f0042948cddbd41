/* What the Leaks instrument found. It gives no times, so this is always of the whole run. */
#ifndef CORE_QUERY_MEMORY_LEAKS_H
#define CORE_QUERY_MEMORY_LEAKS_H

#include "core/query/calls/frames.h"
#include "core/query/memory/memory.h"

/* The blocks of one type that one function is responsible for. */
struct leak_group {
    string_id type;
    frame_id frame; /* 0 if no stack was recorded */
    struct memory_amount amount;
};

struct leaks {
    ARRAY(struct leak_group) rows; /* their total, and then most bytes first; or none at all */
};

/* The lane of the leaks, or 0 if the trace lists none. */
lane_id leaks_lane(struct trace *trace);

/* "7 leaks, 1.20 KiB in all" or "no leaks in 8 checks"; NULL if Leaks was not recorded. */
const char *leaks_finding(struct trace *trace);

/* Overwrites its result, which starts zeroed. False if it was cancelled. */
bool leaks_find(struct frames *frames, const struct progress *progress, struct leaks *result);

#endif

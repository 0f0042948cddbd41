/* Lanes made on demand, such as the matches of a search. They are summarized by the same code as
 * stored lanes, in the trace's scratch database, and last until they are removed. */
#ifndef CORE_QUERY_EXTRA_LANE_H
#define CORE_QUERY_EXTRA_LANE_H

#include "core/base/progress.h"
#include "core/index/mark_sort.h"
#include "core/store/trace.h"

struct extra_lane {
    struct trace *trace;
    struct mark_sort sort;
    int64_t mark_count;
};

void extra_lane_begin(struct extra_lane *extra, struct trace *trace);

/* In any order. Marks of a LANE_MATCHES keep the lane and event that they came from. */
void extra_lane_add(struct extra_lane *extra, const struct mark *mark);

/* Adds a LANE_MATCHES, or a LANE_COUNTER of bytes, before the root's other children. Returns 0 if
 * there were no marks or it was cancelled. */
lane_id extra_lane_finish(struct extra_lane *extra, enum lane_kind kind, const char *title,
                          struct progress progress);

/* Instead of finishing. */
void extra_lane_discard(struct extra_lane *extra);

/* Does nothing for a stored lane, or for 0. */
void extra_lane_remove(struct trace *trace, lane_id lane);

#endif

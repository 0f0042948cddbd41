#include "core/query/findings/opening.h"

#include "core/base/arith.h"

/* About the columns of a graph on the smallest usual screen. */
#define COLUMNS 50

/* Each costs a few seeks, and the first frame must not wait for thousands. */
#define MOST_LANES 200

/* The range grows by at least this part of itself at a time, so that a burst costs few seeks. */
#define GROWTH_DIVISOR 16

static bool is_background(const struct trace *trace, const struct lane *lane)
{
    while (lane->parent > ROOT_LANE)
        lane = trace_lane(trace, lane->parent);
    return lane->role >= ROLE_OTHER_TABLES;
}

static bool first_mark_from(struct tracks tracks, int64_t time_ns, struct mark *first)
{
    struct merge merge = {0};
    merge_add_tracks(&merge, tracks, (struct range){time_ns, ALL_TIME.end_ns});
    const struct mark *mark = merge_next(&merge);
    if (mark)
        *first = *mark;
    merge_clear(&merge);
    return mark != NULL;
}

/* Widens `hull` to hold the lane's marks, or until it is longer than `most_ns`. */
static void take_in(struct range *hull, struct tracks tracks, int64_t most_ns)
{
    struct mark mark;
    if (!first_mark_from(tracks, 0, &mark))
        return;
    if (!range_length(*hull))
        *hull = (struct range){mark.start_ns, mark.start_ns + 1};
    hull->start_ns = MIN(hull->start_ns, mark.start_ns);
    while (range_length(*hull) <= most_ns && first_mark_from(tracks, hull->end_ns, &mark))
        hull->end_ns =
            MAX(mark_end(&mark), hull->end_ns + range_length(*hull) / GROWTH_DIVISOR + 1);
}

struct range opening_range(struct trace *trace)
{
    const struct range extent = trace->extent;
    const int64_t most_ns = range_length(extent) / COLUMNS;
    if (trace->is_growing || !trace->has_clock)
        return extent;
    struct range hull = {0};
    int lane_count = 0;
    for (int pass = 0; pass < 2 && !range_length(hull); pass++) {
        for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
            const struct lane *lane = trace_lane(trace, id);
            if (lane->first_child || !lane->mark_count || (!pass && is_background(trace, lane)))
                continue;
            take_in(&hull, trace_tracks(trace, id), most_ns);
            if (range_length(hull) > most_ns || ++lane_count > MOST_LANES)
                return extent;
        }
    }
    hull.end_ns = MIN(hull.end_ns, extent.end_ns);
    return range_length(hull) > 1 ? hull : extent;
}

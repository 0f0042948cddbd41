/* Signposts summed by identity: subsystem, category and name, which is one lane with no children.
 *
 * An instance counts if a selected thread began it and it touches the selection. It then counts
 * whole, since the median of clipped lengths would describe the range and not the work. */
#ifndef CORE_QUERY_EVENTS_SIGNPOSTS_H
#define CORE_QUERY_EVENTS_SIGNPOSTS_H

#include "core/query/calls/profile.h"
#include "core/query/thread_time.h"

struct signpost_name {
    string_id subsystem, category, name;
};

/* Adds the instances of one signpost, with its points and those that never ended, in no order. */
bool signpost_instances(struct instance_list *instances, const struct selection *selection,
                        lane_id lane, const struct progress *progress);

struct signpost_stats {
    lane_id lane;
    struct signpost_name name;
    int64_t count; /* of intervals that ended; the figures below are of these alone */
    int64_t point_count, open_count;

    int64_t total_ns, min_ns, median_ns, p95_ns, max_ns;
    double deviation_ns; /* the sample standard deviation; 0 for fewer than two */
    struct instance slowest;

    /* Running time of the threads that began them, with a thread's overlaps counted once. */
    int64_t cpu;
    enum basis cpu_basis; /* see basis_unit() */
};

struct signpost_list {
    struct signpost_stats *items;
    size_t count, capacity;
};

/* The signposts at or under a lane (ROOT_LANE for all) that have instances, by total. */
bool signposts_measure(struct signpost_list *signposts, const struct selection *selection,
                       lane_id lane, const struct progress *progress);

/* The samples of one instance beside those of all the others of its signpost. Build a tree of each;
 * then changes_of_functions() or calltree_counterpart() tells how they differ. */
struct instance_profiles {
    struct profile instance, others;
    double other_count; /* divide by this; instances that overlap count for less than one each */
};

/* The mark may be one that a group shows. Both sides cover all threads, for the reason given at
 * selection_keep_instances(), and the instance's own time is left out of the others'. */
bool signpost_profile_instance(struct instance_profiles *profiles, struct trace *trace,
                               const struct mark *instance, const struct progress *progress);
void instance_profiles_clear(struct instance_profiles *profiles);

struct lane_list {
    lane_id *items;
    size_t count, capacity;
};

/* Adds the lanes, unless they are there, of NAME, CATEGORY:NAME or SUBSYSTEM:CATEGORY:NAME. */
bool signposts_find(struct lane_list *lanes, struct trace *trace, const char *name,
                    struct error *error);

#endif

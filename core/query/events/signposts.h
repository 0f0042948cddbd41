/* Signposts by identity: subsystem, category and name, which is one lane with no children.
 *
 * An instance counts if a selected thread began it and it touches the selection. */
#ifndef CORE_QUERY_EVENTS_SIGNPOSTS_H
#define CORE_QUERY_EVENTS_SIGNPOSTS_H

#include "core/query/calls/profile.h"
#include "core/query/events/groups.h"

struct signpost_name {
    string_id subsystem, category, name;
};

struct signpost_name signpost_name_of(const struct trace *trace, lane_id lane);

/* Adds the instances of one signpost, with its points and those that never ended, in no order. */
bool signpost_instances(struct instance_list *instances, const struct selection *selection,
                        lane_id lane, const struct progress *progress);

struct lane_list {
    lane_id *items;
    size_t count, capacity;
};

/* Signposts grouped by their lanes. It must stay where it is. */
struct signpost_summary {
    struct listing listing;
    struct grouping grouping;
};

/* Of the given signposts, or with none given, of all. */
bool signposts_summarize(struct signpost_summary *summary, struct frames *frames,
                         const struct selection *selection, const struct lane_list *lanes,
                         const struct progress *progress);
void signpost_summary_clear(struct signpost_summary *summary);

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

/* Adds the lanes, unless they are there, of NAME, CATEGORY:NAME or SUBSYSTEM:CATEGORY:NAME. */
bool signposts_find(struct lane_list *lanes, struct trace *trace, const char *name,
                    struct error *error);

#endif

/* What a question is about: some time, some threads and a metric. Every query of a view or a report
 * takes one. It begins as one range and all threads, and each selection_keep_*() narrows it.
 *
 * All queries call their `progress` every few milliseconds, and return false if it cancels. They
 * fill a zeroed result, which the caller clears either way. */
#ifndef CORE_QUERY_SELECTION_H
#define CORE_QUERY_SELECTION_H

#include "core/query/ranges.h"
#include "core/store/trace.h"

struct selection {
    struct trace *trace;
    metric_id metric; /* at first, the trace's chosen one */
    struct range_set time;
    ARRAY(bool) owners; /* whether each is selected, by owner_id; 0 holds what names no thread */
    ARRAY(struct range_set) own_times; /* see selection_own_time() */
    bool is_own_time_only;             /* each thread counts only during its own time */
};

void selection_init(struct selection *selection, struct trace *trace, struct range range);
void selection_clear(struct selection *selection);

void selection_keep_thread(struct selection *selection, owner_id thread);

/* Keeps the threads that a lane belongs to or holds. One that has none changes nothing. */
void selection_keep_lane(struct selection *selection, lane_id lane);

/* One instance of a signpost. */
struct instance {
    struct mark mark;
    owner_id owner; /* who began it */
};

struct instance_list {
    struct instance *items;
    size_t count, capacity;
};

/* Keeps the time that the instances cover, with overlaps counted once. Work is often handed to
 * other threads, so all stay selected, unless `is_own_time_only` is set. */
void selection_keep_instances(struct selection *selection, const struct instance_list *instances);

static inline bool selection_has_owner(const struct selection *selection, owner_id owner)
{
    return selection->owners.items[owner < selection->owners.count ? owner : 0];
}

/* Its LANE_THREAD, or 0. Owner 0 may have one too, for the events that name no thread. */
lane_id selection_lane_of(const struct selection *selection, owner_id owner);

bool selection_has_all_owners(const struct selection *selection);

/* That of the kept signposts that the owner began. */
const struct range_set *selection_own_time(const struct selection *selection, owner_id owner);

/* The time that counts for an owner that the selection has. */
const struct range_set *selection_time_of(const struct selection *selection, owner_id owner);

/* A thread's LANE_STATES, or its LANE_SAMPLES of the selection's metric, whether or not it is
 * selected. There may be no tracks. */
struct tracks selection_tracks(const struct selection *selection, owner_id thread,
                               enum lane_kind kind);

/* As the timeline names it. The caller frees it. */
char *selection_thread_name(const struct selection *selection, owner_id thread);

#endif

/* Stepping from one mark of a lane to another. */
#ifndef CORE_QUERY_EVENTS_WALK_H
#define CORE_QUERY_EVENTS_WALK_H

#include "core/store/trace.h"

enum direction {
    BACKWARD = -1,
    FORWARD = 1,
};

struct walk {
    struct tracks tracks;
    enum direction direction;
    bool keeps_label; /* step only to marks with the label of the one that it starts from */
};

/* A place to walk from that is no event: it precedes all marks that start at that time. */
struct mark mark_at_time(int64_t time_ns);

/* These replace `*mark` with its neighbour, or return false and leave it. */
bool walk_by_time(const struct walk *walk, struct mark *mark);

/* The same through a lane, and if it holds intervals, through all others of their kind. */
bool walk_kind_by_length(struct trace *trace, lane_id lane, enum direction direction,
                         struct mark *mark);

/* The longest mark that covers a time. */
bool mark_covering(struct tracks tracks, int64_t time_ns, struct mark *mark);

struct wakeup {
    int64_t time_ns;
    owner_id waker; /* 0 for a timer or an interrupt, or if the trace does not say */
    string_id note;
};

/* What ended a thread's wait: the one that `state` is, or else the last before it. */
bool find_wakeup(struct trace *trace, const struct mark *state, struct wakeup *wakeup);

#endif

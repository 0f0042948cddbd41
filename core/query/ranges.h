/* Sets of time, and the marks that touch them. */
#ifndef CORE_QUERY_RANGES_H
#define CORE_QUERY_RANGES_H

#include "core/index/track.h"
#include "core/query/pace.h"

/* In order, with gaps between them, and none empty. A zeroed set holds no time. */
struct range_set {
    struct range *items;
    size_t count, capacity;
};

/* Ranges may be added in any order and may overlap, if range_set_tidy() follows. */
void range_set_add(struct range_set *set, struct range range);
void range_set_tidy(struct range_set *set);

void range_set_intersect(struct range_set *set, const struct range_set *other);

int64_t range_set_length(const struct range_set *set);

/* How much of `range` is in the set. */
int64_t range_set_overlap(const struct range_set *set, struct range range);

/* Whether any of it is, which is quicker to tell. */
bool range_set_meets(const struct range_set *set, struct range range);

/* From the first start to the last end. */
struct range range_set_hull(const struct range_set *set);

/* Visits each mark that touches a set once, a row at a time, and seeks over long gaps. Start with
 * only the first three members set. */
struct scan {
    struct tracks tracks;
    const struct range_set *time;
    struct pace *pace;

    int next_row;
    bool is_in_row;
    struct track_cursor cursor;
    size_t position;    /* of the first range that a mark may yet touch */
    int64_t seen_to_ns; /* marks that start before this were visited before the last seek */
};

/* The next mark, valid until the next call. NULL at the end, or once the pace is cancelled. */
const struct mark *scan_next(struct scan *scan);
void scan_clear(struct scan *scan);

#endif

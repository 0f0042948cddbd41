/* Sorts marks by lane and time, in bounded memory.
 *
 * Marks wait in memory until there are too many, and then go to a scratch database as sorted runs,
 * which are merged when a lane is read back. Input that is already in order makes a single run.
 * A thread of its own does this once there are many.
 *
 * It is not an external_sort, since marks come nearly in order within each lane, and pack into 7
 * bytes. Two million marks of 32 lanes take 80 ns each here, and 300 ns there. */
#ifndef CORE_INDEX_MARK_SORT_H
#define CORE_INDEX_MARK_SORT_H

#include "core/base/worker.h"
#include "core/index/track.h"

#include <stdatomic.h>

/* 8 MB of marks. */
#define MARK_SORT_DEFAULT_LIMIT 200000

#define MARK_SORT_SLOTS 4

struct unsorted_marks {
    struct unsorted_mark *items;
    size_t count, capacity;
};

/* It must not move. */
struct mark_sort {
    struct unsorted_marks added; /* since the last job */
    struct unsorted_marks jobs[MARK_SORT_SLOTS];
    struct worker worker;
    bool is_working;
    atomic_bool has_failed;

    /* The worker's, while it is working. */
    struct db db;
    ARRAY(struct sorted_lane) lanes;
    size_t waiting_count;
    size_t waiting_limit;
    lane_id next_to_spill; /* lanes go in turn, since all at once would stall a stream */
};

void mark_sort_init(struct mark_sort *sort, size_t waiting_limit);
void mark_sort_add(struct mark_sort *sort, lane_id lane, const struct mark *mark);

/* Makes all that was added for the lane a source of `merge`. */
void mark_sort_read(struct mark_sort *sort, lane_id lane, struct merge *merge);

/* Most lanes come in order and never overlap, so their one run is already the track that packing
 * them would make. This gives that, or else no tracks. */
struct tracks mark_sort_track(struct mark_sort *sort, lane_id lane);

/* Why marks are lost, or NULL. Ask after reading too. */
const char *mark_sort_failure(const struct mark_sort *sort);

void mark_sort_clear(struct mark_sort *sort);

#endif

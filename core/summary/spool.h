/* Sorts marks by lane and time, in bounded memory.
 *
 * Marks wait in memory until there are too many, and then go to a scratch database as sorted runs,
 * which are merged when a lane is read back. Input that is already in order makes a single run. */
#ifndef CORE_SUMMARY_SPOOL_H
#define CORE_SUMMARY_SPOOL_H

#include "core/summary/track.h"

/* 8 MB of marks. */
#define SPOOL_DEFAULT_LIMIT 200000

struct spool {
    struct db db; /* check its error after reading */
    ARRAY(struct spooled_lane) lanes;
    size_t waiting_count;
    size_t waiting_limit;
    lane_id next_to_spill; /* lanes go in turn, since all at once would stall a stream */
};

void spool_init(struct spool *spool, size_t waiting_limit);
void spool_add(struct spool *spool, lane_id lane, const struct mark *mark);

/* Makes all that was added for the lane a source of `merge`. */
void spool_read(struct spool *spool, lane_id lane, struct merge *merge);

void spool_clear(struct spool *spool);

#endif

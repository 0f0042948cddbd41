/* The half of a preview that needs the database: it appends fresh marks to the lanes' tracks, and
 * commits. It runs on the writing thread while the importer goes on, so it has its own copy of the
 * lanes. */
#ifndef CORE_LIVE_LIVE_INDEX_H
#define CORE_LIVE_LIVE_INDEX_H

#include "core/index/packer.h"

/* Start with only `db` set. */
struct live_index {
    struct db *db;

    /* What the next round is to show. */
    struct marks fresh; /* of any lanes, in any order; left empty */
    int64_t now_ns, sample_ns;

    ARRAY(struct lane) lanes;         /* by id; the titles are borrowed */
    ARRAY(struct live_lane *) states; /* by id */
    struct tail tail;
    size_t next_to_page; /* a position in `states` */
    int64_t index_bytes, log_bytes;
    int64_t disk_bytes; /* of the database, with the room that finishing it will take */
};

/* Lanes must come in the order of their ids. */
void live_index_copy_lane(struct live_index *index, const struct lane *lane);

/* One round. It leaves the next transaction open. */
void live_index_commit(struct live_index *index);

void live_index_clear(struct live_index *index);

#endif

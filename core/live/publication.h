/* The half of a preview that needs the database: it appends fresh marks to the lanes' tracks, and
 * commits. It runs on the bulk's thread while the importer goes on, so it has its own copy of the
 * lanes. For the files of core/write/ alone. */
#ifndef CORE_LIVE_PUBLICATION_H
#define CORE_LIVE_PUBLICATION_H

#include "core/live/growing.h"

#include <stdatomic.h>

/* Start with only `db` and `relay` set. While `is_pending`, nothing else of it may be touched. */
struct publication {
    struct db *db;
    struct edge_relay *relay;
    atomic_bool is_pending;

    /* What to show. */
    struct marks fresh; /* of any lanes; left empty */
    int64_t now_ns, sample_ns;
    uint32_t interval_count, signpost_count; /* the rows past these are tips */
    void (*on_shown)(void *context);
    void *context;

    ARRAY(struct lane) lanes;            /* by id; the titles are borrowed */
    ARRAY(struct published_lane) extras; /* by id */
    struct edge edge;
    struct db mirror;
    int64_t count;
    int64_t index_bytes, log_bytes;
    int64_t disk_bytes; /* of the database, with the room that finishing it will take */
};

/* Lanes must come in the order of their ids. */
void publication_copy_lane(struct publication *publication, const struct lane *lane);

/* A task for bulk_run(). Afterwards it deletes the tips' rows, in the next transaction. */
void publication_run(void *publication);

void publication_clear(struct publication *publication);

#endif

/* Builds the pyramids of the tracks that are being added to a database, keeping up with them. It
 * knows of them only what is stored, so it can run on another thread than their packer. */
#ifndef CORE_INDEX_SUMMARIZER_H
#define CORE_INDEX_SUMMARIZER_H

#include "core/index/track.h"

struct summarizer {
    struct db *db;
    int64_t chunk_id; /* the last one seen */
    lane_id lane;
    ARRAY(struct summarized_track) tracks; /* of that lane */
};

/* Call before the first chunk is stored. One lane must be stored whole before the next begins.
 * One whose pages were stored before its chunks is passed over. */
void summarizer_init(struct summarizer *summarizer, struct db *db);

/* Adds the pages that the chunks so far complete. */
void summarizer_catch_up(struct summarizer *summarizer);

/* Adds the rest, and clears the summarizer. */
void summarizer_finish(struct summarizer *summarizer);

/* Builds the pyramid of one track that is already whole. */
void summarize_track(struct track track);

#endif

/* Turns a lane's marks, in time order, into its tracks: for a file all at once, and for a stream a
 * round at a time. */
#ifndef CORE_INDEX_PACKER_H
#define CORE_INDEX_PACKER_H

#include "core/base/progress.h"
#include "core/index/sweep.h"
#include "core/index/track.h"

enum packing {
    PACK_ROWS,   /* each mark goes in the first row that is free at its start */
    PACK_LEVELS, /* each level holds until the next */
    PACK_ROUNDS, /* each of a thread's samples weighs as much as the gap to its next */
    PACK_LOAD,   /* counts what is running at each moment */
};

/* With PACK_ROUNDS, a longer gap is a pause in the recording, and counts as one round. A thread
 * that was waiting most likely went on doing so, but one that was running soon stops. */
#define LONGEST_WAITING_GAP_IN_ROUNDS 100
#define LONGEST_RUNNING_GAP_IN_ROUNDS 8

/* Start with the first four members set. */
struct packer {
    struct db *db;
    lane_id lane;
    enum packing packing;
    int64_t sample_ns;  /* how long a sample stands for */
    struct marks *echo; /* or NULL; gets each mark as it is drawn */

    ARRAY(struct packed_row) rows;
    int64_t mark_count; /* without those that are open */
    double low, high;   /* of the levels */
    int64_t busy;       /* of the rounds */
    struct mark held;   /* until the next tells how long it lasts */
    bool is_holding;
    struct sweep sweep;
};

/* The packing for a lane of that kind. */
enum packing packing_for(enum lane_kind kind);

/* A stream's mark may come late. One that is open keeps its row from others until the round ends,
 * so marks are packed as if all had been known at once. */
void packer_add(struct packer *packer, const struct mark *mark);

/* For a file: packs all the marks, sets the lane's figures, and clears the packer. The last level
 * holds for its own duration, or else until `end_ns`. A summarizer adds the pyramids. False if
 * `progress` cancels. */
bool packer_pack_all(struct packer *packer, struct merge *marks, int64_t end_ns, struct lane *lane,
                     const struct progress *progress);

/* For a stream: draws what is held as open until `now_ns`, and sets the lane's figures. */
void packer_catch_up(struct packer *packer, int64_t now_ns, struct lane *lane);

/* Between a stream's rounds: extends the pyramids. Readers are exact without it, only slower. */
void packer_add_pages(struct packer *packer);

/* Ends a stream's round. What is open, and what fills no chunk yet, goes in the tail. Call it for
 * every lane, in the order of their ids. */
void packer_end_round(struct packer *packer, struct tail *tail);

/* Stores the chunks that are not full. */
void packer_flush(struct packer *packer);

void packer_clear(struct packer *packer);

#endif

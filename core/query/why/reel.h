/* A window on some tracks, for a reader that asks what comes at one time after another. It is quick
 * while those times lie near each other, in either direction. */
#ifndef CORE_QUERY_WHY_REEL_H
#define CORE_QUERY_WHY_REEL_H

#include "core/index/track.h"

/* Start with only the first three members set. */
struct reel {
    struct tracks tracks;
    int first_row, row_count;

    struct merge rest;
    struct marks marks; /* each ends after the one before; any that would not is left out */
    int64_t from_ns;    /* no mark that ends after this comes before them */
    bool is_open, is_spent;
};

static inline struct reel reel_of(struct tracks tracks)
{
    return (struct reel){tracks, 0, tracks.count};
}

/* Finds the first mark that ends after a time, and may also start after it. A point lasts 1 ns. */
bool reel_find(struct reel *reel, int64_t time_ns, struct mark *mark);

/* The same, if it covers the time. */
bool reel_find_covering(struct reel *reel, int64_t time_ns, struct mark *mark);

void reel_clear(struct reel *reel);

#endif

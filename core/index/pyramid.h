/* The stored summaries that make a frame's cost follow the screen and not the trace.
 *
 * At each `shift`, time is cut into buckets of 2^shift ns, and 256 buckets make a page. A page is
 * stored only where it is dense, which means that it spares the reader several chunks of marks.
 * So the pyramid is deep under a burst, absent under a quiet stretch, and smaller than its track.
 * A reader takes the pages that exist and counts marks in between; either way the result is exact.
 */
#ifndef CORE_INDEX_PYRAMID_H
#define CORE_INDEX_PYRAMID_H

#include "core/index/tally.h"
#include "core/index/track.h"

/* A page is dense when more chunks than this begin in it. */
enum pyramid_detail {
    PYRAMID_FULL = 4,
    PYRAMID_COARSE =
        16, /* a stream does without two levels, which are three quarters of the pages */
};

/* Adds the pages that end after the start of `ends` and by its end. All marks that start before
 * that must be in the stored `chunks`. */
void pyramid_extend(struct track track, const struct chunk_spans *chunks, struct range ends,
                    enum pyramid_detail detail);

/* Adds one row of a lane to `tallies`, one for each cell. This is quickest where `cell_ns` is a
 * small multiple of a power of two. */
void pyramid_read(struct tracks tracks, int row, struct cells cells, struct tally *tallies);

/* Adds the rows from `first_row` on. */
void pyramid_read_rows(struct tracks tracks, int first_row, struct cells cells,
                       struct tally *tallies);

/* Everything that touches a range, whatever its edges, at a cost that grows only with the
 * logarithm of its length. */
struct tally pyramid_sum(struct tracks tracks, struct range range);

#endif

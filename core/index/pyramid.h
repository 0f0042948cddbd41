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

/* Summarizes a track that has just been written and flushed. */
void pyramid_build(const struct track_writer *written);

/* For a track that is still growing: adds the pages that end after `after_ns` and by `until_ns`.
 * All marks that start before that must be in stored chunks. */
void pyramid_extend(const struct track_writer *written, int64_t after_ns, int64_t until_ns);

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

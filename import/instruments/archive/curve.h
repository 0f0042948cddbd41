/* Live bytes over time, thinned to a bounded number of points that keep every peak and trough.
 *
 * Points are cut into slices of a few events and a short time. Of each slice there stay the last
 * point and those where the heap, the VM or their sum is at its highest or lowest. Every point has
 * both parts, so the lanes add up wherever they are read. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_CURVE_H
#define IMPORT_INSTRUMENTS_ARCHIVE_CURVE_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

struct live_bytes {
    int64_t time_ns;
    int64_t heap, vm;
};

struct curve {
    size_t slice_limit; /* in points */
    int64_t slice_limit_ns;
    ARRAY(struct live_bytes) slice;
    ARRAY(struct live_bytes) kept;
};

/* A zeroed curve keeps everything. This one is fit for so many points over so long. */
struct curve curve_for(uint64_t point_count, int64_t duration_ns);

/* Times must not fall. */
void curve_add(struct curve *curve, struct live_bytes point);

/* Without `has_vm`, only the heap gets a lane. */
void curve_write(struct curve *curve, struct writer *writer, bool has_vm);

void curve_clear(struct curve *curve);

#endif

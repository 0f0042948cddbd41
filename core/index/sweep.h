/* A sweep along time that counts how much is running, and gives that as stretches of equal load. */
#ifndef CORE_INDEX_SWEEP_H
#define CORE_INDEX_SWEEP_H

#include "core/base/alloc.h"
#include "core/index/mark.h"

typedef void stretch_sink(void *context, const struct mark *stretch);

struct sweep {
    stretch_sink *put;
    void *context;
    ARRAY(struct load_end) endings; /* a heap, earliest first */
    int64_t now_ns;
    int64_t load;
    struct mark stretch; /* not yet given, since the same load may go on */
};

void sweep_init(struct sweep *sweep, lane_id lane, stretch_sink *put, void *context);

/* In time order. The part of a mark that the sweep has passed does not count. A sample stands for
 * the `sample_ns` around it. */
void sweep_add(struct sweep *sweep, const struct mark *mark, int64_t sample_ns);

void sweep_advance(struct sweep *sweep, int64_t to_ns);
void sweep_clear(struct sweep *sweep);

/* The scale for a graph whose peak is this many CPUs. */
double load_scale(double peak);

#endif

/* How much time a sample stands for.
 *
 * That is its weight, unless the profiler visits waiting threads too. Then it visits all of them in
 * rounds, which on a busy device come later than planned, and only the gaps tell the time. */
#ifndef CORE_WRITE_SPACING_H
#define CORE_WRITE_SPACING_H

#include "core/base/alloc.h"
#include "core/write/writer.h"

/* An even selection from any number of values. */
struct selected_values {
    ARRAY(int64_t) kept;
    int64_t seen_count;
    int stride_log2;
};

/* A zeroed one has seen no sample. */
struct spacing {
    struct selected_values stated_ns; /* the weights if they are times, and otherwise the gaps */
    struct selected_values rounds_ns; /* the gaps between two samples of a waiting thread */
    int64_t waiter_count;             /* of the threads that have such a gap */
    int64_t weight;                   /* of the last sample that had any */
    bool weights_vary;                /* so that they were measured, and are no timer's setting */
};

/* A thread's previous sample. */
struct last_sample {
    bool is_there, may_wait, has_waited;
    int64_t time_ns;
};

void spacing_note(struct spacing *spacing, struct last_sample *last, const struct sample *sample,
                  enum unit unit, bool is_wall_time);

int64_t spacing_stated_ns(const struct spacing *spacing);

/* The mean time from round to round, or 0 if the weights are right as they are. */
int64_t spacing_measured_ns(const struct spacing *spacing, bool is_wall_time);

void spacing_clear(struct spacing *spacing);

#endif

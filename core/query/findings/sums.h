/* Events added up, as a whole or by some name that they have. */
#ifndef CORE_QUERY_FINDINGS_SUMS_H
#define CORE_QUERY_FINDINGS_SUMS_H

#include "core/query/findings/finder.h"

struct event_sum {
    uint32_t key;
    int64_t count, total_ns;
    struct mark longest; /* the earliest, of several */
};

void event_sum_add(struct event_sum *sum, const struct mark *mark);

/* A zeroed one is empty. */
struct event_sums {
    struct event_sum *items;
    size_t count, capacity;
    struct map positions;
};

/* Made on first use, and valid until the next call. */
struct event_sum *event_sums_at(struct event_sums *sums, uint32_t key);

/* The greatest total first. No more may be added afterwards. */
void event_sums_sort(struct event_sums *sums);
void event_sums_clear(struct event_sums *sums);

/* Adds the selected events of a kind, as --during names it; none if the trace has no such kind.
 * False if it was cancelled. */
bool gather_events(struct inquiry *inquiry, const char *kind, struct instance_list *events);

#endif

/* A stable sort by tick of records that are nearly in order, in bounded memory.
 *
 * Records that arrive in order, which is most of them, only pass through a ring. The stragglers
 * wait in a heap. A record comes out in its place if it is at most `window` records late.
 *
 * It is not an external_sort, which gives nothing until it has all, and so cannot serve a stream.
 * With one record in 50 late, that would also take 150 ns for each in place of 20, and make a whole
 * import a fifth slower. */
#ifndef IMPORT_KDEBUG_SORTER_H
#define IMPORT_KDEBUG_SORTER_H

#include "core/base/alloc.h"
#include "import/kdebug/record.h"

struct sorter {
    size_t window;
    struct record *ring; /* no larger than it has had to be, so that it stays in the cache */
    size_t capacity, first, ring_count;
    ARRAY(struct straggler) heap;
    uint64_t straggler_count;
};

void sorter_init(struct sorter *sorter, size_t window);
void sorter_clear(struct sorter *sorter);

static inline bool sorter_is_full(const struct sorter *sorter)
{
    return sorter->ring_count + sorter->heap.count == sorter->window;
}

/* The sorter must not be full. */
void sorter_add(struct sorter *sorter, const struct record *record);

/* Of the earliest record. The sorter must not be empty. */
uint64_t sorter_earliest_tick(const struct sorter *sorter);

/* Takes out the earliest record, if there is any. */
bool sorter_take(struct sorter *sorter, struct record *record);

#endif

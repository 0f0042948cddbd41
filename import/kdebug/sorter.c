#include "import/kdebug/sorter.h"

#include "core/base/arith.h"
#include "core/base/min_heap.h"

#include <assert.h>

#define FIRST_CAPACITY 1024

struct straggler {
    struct record record;
    uint64_t arrival;
};

void sorter_init(struct sorter *sorter, size_t window)
{
    *sorter = (struct sorter){.window = window};
}

void sorter_clear(struct sorter *sorter)
{
    free(sorter->ring);
    ARRAY_CLEAR(&sorter->heap);
    *sorter = (struct sorter){0};
}

static bool precedes(const void *left, const void *right)
{
    const struct straggler *a = left, *b = right;
    return a->record.tick != b->record.tick ? a->record.tick < b->record.tick
                                            : a->arrival < b->arrival;
}

static struct record *ring_at(const struct sorter *sorter, size_t position)
{
    const size_t index = sorter->first + position;
    return &sorter->ring[index < sorter->capacity ? index : index - sorter->capacity];
}

/* The ring is full, so what lies before its first record is its tail, and moves to the new end. */
static void grow_ring(struct sorter *sorter)
{
    const size_t old_capacity = sorter->capacity;
    sorter->capacity = MAX(2 * old_capacity, FIRST_CAPACITY);
    sorter->ring = xrealloc(sorter->ring, sorter->capacity, sizeof *sorter->ring);
    memcpy(sorter->ring + old_capacity, sorter->ring, sorter->first * sizeof *sorter->ring);
}

void sorter_add(struct sorter *sorter, const struct record *record)
{
    assert(!sorter_is_full(sorter));
    if (sorter->ring_count == sorter->capacity)
        grow_ring(sorter);
    if (sorter->ring_count && record->tick < ring_at(sorter, sorter->ring_count - 1)->tick)
        MIN_HEAP_PUSH(&sorter->heap, (&(struct straggler){*record, sorter->straggler_count++}),
                      precedes);
    else
        *ring_at(sorter, sorter->ring_count++) = *record;
}

uint64_t sorter_earliest_tick(const struct sorter *sorter)
{
    const uint64_t tick = ring_at(sorter, 0)->tick;
    return sorter->heap.count ? MIN(tick, sorter->heap.items[0].record.tick) : tick;
}

/* The ring's last record is later than every straggler, so the ring empties last. And of two equal
 * ticks the ring's came first, or it would have been a straggler too. */
bool sorter_take(struct sorter *sorter, struct record *record)
{
    if (!sorter->ring_count)
        return false;
    if (sorter->heap.count && sorter->heap.items[0].record.tick < ring_at(sorter, 0)->tick) {
        *record = sorter->heap.items[0].record;
        MIN_HEAP_POP(&sorter->heap, precedes);
    } else {
        *record = *ring_at(sorter, 0);
        sorter->first = (size_t)(ring_at(sorter, 1) - sorter->ring);
        sorter->ring_count--;
    }
    return true;
}

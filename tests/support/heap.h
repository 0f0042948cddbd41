/* A made-up process that allocates, saved as the Allocations instrument would save it. */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include "tests/support/archiving.h"
#include "tests/support/testing.h"

#define HEAP_EVENTS_FILE "Trace1.run/event_data_501.oa"
#define HEAP_BUCKET_NS (20 * NS_PER_MS)

enum heap_category {
    HEAP_SMALL = 4,   /* "Malloc 16 Bytes" */
    HEAP_STRING,      /* "CFString" */
    HEAP_STACK,       /* "VM: Stack" */
    HEAP_ZONE,        /* "VM: MALLOC_TINY" */
    HEAP_FIRST_CLASS, /* "Class8" and so on */
    HEAP_CATEGORY_LIMIT = 40,
};

struct heap_event {
    int64_t time_ns;
    int32_t size_bytes;
    uint32_t next;
    uint32_t creator; /* of its block; its own id if it creates one */
    uint32_t ended;   /* the creator of a block that it ends, or UINT32_MAX */
    uint8_t category, backtrace;
};

/* A zeroed heap is empty, and saves as Xcode 9.3 would. Events must be added in time order. */
struct heap {
    ARRAY(struct heap_event) events;
    ARRAY(int64_t) marks_ns;
    int run_version;         /* of XRRun; 6 is Xcode 4's, with no sums but the heap's */
    bool has_signed_sizes;   /* as before Xcode 9.3 */
    const char *events_file; /* what the archive calls it, if not its true name */
    const char *stack_name;  /* in place of "VM: Stack" */
    int64_t bucket_overlap_ns;
    struct archived_process process; /* if not ARCHIVED_PROCESS */
};

/* Each returns its event's id. `previous` is the block's latest event. */
uint32_t heap_allocate(struct heap *heap, int64_t time_ns, enum heap_category category,
                       int32_t size_bytes, int backtrace);
uint32_t heap_retain(struct heap *heap, int64_t time_ns, uint32_t previous);
uint32_t heap_reallocate(struct heap *heap, int64_t time_ns, uint32_t previous, int32_t size_bytes);
uint32_t heap_free(struct heap *heap, int64_t time_ns, uint32_t previous);

/* Adds events of every sort, about `step_ns` apart. Of a hundred, `create_percent` allocate; the
 * rest befall live blocks of any age. */
void heap_churn(struct heap *heap, struct rng *rng, size_t count, int64_t step_ns,
                int create_percent);

/* heap_save() writes run 1 of a bundle, whole. The other writes only the .oa file. */
void heap_save(const struct heap *heap, const char *bundle);
void heap_save_events(const struct heap *heap, const char *bundle);

void heap_clear(struct heap *heap);

#endif

/* What the Memory view and the `memory` report ask about Allocations.
 *
 * A recording has one of several levels of detail, and each query answers from the best there is:
 *
 *                          categories              generations  blocks, stacks  live bytes
 *   LEVEL_EVENTS           exact                   exact        yes             any category
 *   LEVEL_PARTIAL_EVENTS   as buckets              net          those read      any category
 *   LEVEL_BUCKETS          net, unless whole run   net          no              any category
 *   LEVEL_LIST             the blocks listed       no           never freed     no
 *   LEVEL_STATISTICS       the whole run only      no           no              no
 *   LEVEL_CURVE            no                      no           no              the three sums
 *
 * Each query overwrites its result, which starts zeroed, and leaves it empty unless it answers.
 * A damaged database shows in trace_error(). */
#ifndef CORE_QUERY_MEMORY_MEMORY_H
#define CORE_QUERY_MEMORY_MEMORY_H

#include "core/model/allocation.h"
#include "core/query/calls/profile.h"

/* allocation_level_name() has the words for it. */
enum allocation_level memory_level(struct trace *trace);

enum memory_scope {
    MEMORY_HEAP_AND_VM,
    MEMORY_HEAP,
    MEMORY_ANONYMOUS_VM,
    MEMORY_VM_REGIONS, /* also those that back heaps or map files */
    MEMORY_SCOPE_LIMIT,
};

enum lifespan {
    LIFESPAN_ALL,
    LIFESPAN_PERSISTENT, /* still live at the end of the range */
    LIFESPAN_TRANSIENT,
    LIFESPAN_LIMIT,
};

/* Instruments' words: "All Heap Allocations", "Created & Persistent". */
const char *memory_scope_name(enum memory_scope scope);
const char *lifespan_name(enum lifespan lifespan);

/* Picks among the blocks that were created in `range`. One that covers trace->extent, as ALL_TIME
 * does, is the whole run. */
struct memory_filter {
    struct range range;
    enum memory_scope scope;
    enum lifespan lifespan;
    const char *category;    /* any row's name, a sum's too, in place of `scope`; or NULL */
    struct range generation; /* unless it is zeroed, only blocks that were also created in it */
};

enum memory_status {
    MEMORY_ANSWERED,
    MEMORY_CANNOT_TELL,
    MEMORY_CANCELLED,
};

struct memory_answer {
    enum memory_status status;
    const char *remark; /* a constant sentence: why not, or what to bear in mind; or NULL */
};

struct memory_amount {
    int64_t bytes, count;
};

/* By lifespan, so that `figures.of[filter.lifespan]` is what a filter picks. */
struct memory_figures {
    struct memory_amount of[LIFESPAN_LIMIT];
};

/* ---- Categories ---- */

struct memory_category {
    char *name;
    enum allocation_kind kind;
    struct memory_figures figures;
};

struct memory_categories {
    /* The scope's sum, the sums within that, and then the categories, which during.h sorts. Those
     * with no block of the lifespan are left out, but still count toward the sums. */
    ARRAY(struct memory_category) rows;
    size_t sum_count;

    /* "Persistent" is then the net change, created less freed, which can be negative and must be
     * labelled as net. "Transient" is not known, and is 0. */
    bool is_net;
};

struct memory_answer memory_categories(struct trace *trace, const struct memory_filter *filter,
                                       const struct progress *progress,
                                       struct memory_categories *result);
void memory_categories_clear(struct memory_categories *result);

/* ---- Generations ---- */

struct memory_generation {
    char *name;
    struct range range; /* as `generation` of a filter, it leads to the categories and blocks */
    struct memory_figures figures; /* its growth is LIFESPAN_PERSISTENT */
};

struct memory_generations {
    ARRAY(struct memory_generation) rows; /* those that overlap the range, in time order */
    bool is_net;
};

/* Ignores the filter's lifespan and generation. */
struct memory_answer memory_generations(struct trace *trace, const struct memory_filter *filter,
                                        const struct progress *progress,
                                        struct memory_generations *result);
void memory_generations_clear(struct memory_generations *result);

/* ---- Blocks and their stacks ---- */

enum block_order {
    BLOCKS_LARGEST_FIRST,
    BLOCKS_EARLIEST_FIRST,
};

struct memory_blocks {
    ARRAY(struct allocation) rows;
    struct memory_amount matched; /* with those that `most` left out */
};

struct memory_answer memory_blocks(struct trace *trace, const struct memory_filter *filter,
                                   enum block_order order, size_t most,
                                   const struct progress *progress, struct memory_blocks *result);
void memory_blocks_clear(struct memory_blocks *result);

/* Adds the filter's blocks, weighed in bytes. They have no thread and no state. */
struct memory_answer profile_add_blocks(struct profile *profile, struct trace *trace,
                                        const struct memory_filter *filter,
                                        const struct progress *progress);

/* ---- Live bytes ---- */

typedef void live_bytes_visitor(void *context, int64_t time_ns, int64_t live_bytes);

/* Gives each change in a category or a sum over the whole run, at strictly rising times. Before the
 * first, nothing is live. `visit` may use the trace, but not the queries of this file. */
struct memory_answer memory_live_bytes(struct trace *trace, const char *category,
                                       const struct progress *progress, live_bytes_visitor *visit,
                                       void *context);

/* ---- Names that the user typed ---- */

/* Whether some block of the run has that category, or it names a sum. */
bool memory_find_category(struct trace *trace, const char *name, const struct progress *progress,
                          struct error *error);

bool memory_find_generation(struct trace *trace, const char *name, struct range *range,
                            struct error *error);

#endif

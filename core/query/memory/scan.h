/* The reading of blocks and buckets that the queries of memory.h share. */
#ifndef CORE_QUERY_MEMORY_SCAN_H
#define CORE_QUERY_MEMORY_SCAN_H

#include "core/base/arith.h"
#include "core/query/memory/memory.h"

#define LIST_REMARK "The list has no frees, so every block in it counts as persistent"

/* A filter, worked out against a trace. */
struct memory_scan {
    struct trace *trace;
    const struct progress *progress;
    enum allocation_level level;
    enum lifespan lifespan;
    struct range created;
    int64_t judged_ns; /* a block that ends before this is transient */
    bool is_whole_run;
    enum allocation_kind sum; /* the kind whose sum is wanted, unless there is a category */
    const char *category;

    sqlite3_stmt *row;
    double fraction;
    int64_t first_id, id_limit; /* of the rows being read */
    bool is_cancelled;
};

struct memory_scan memory_scan_of(struct trace *trace, const struct memory_filter *filter,
                                  const struct progress *progress);

/* What a query adds to its WHERE, to read the scan's rows of a table. */
#define SCANNED_ROWS                                                          \
    " id >= ?1 AND id < ?2 AND iif(?3 IS NULL, (?4 >> kind) & 1, category IN" \
    " (SELECT id FROM ls_string WHERE text = ?3))"

/* Each starts a query that uses SCANNED_ROWS. Blocks from outside the range may come too. Buckets
 * count where their middle lies, and the rows that sum others are among them. */
void memory_scan_query_blocks(struct memory_scan *scan, const char *sql);
void memory_scan_query_buckets(struct memory_scan *scan, const char *sql);

/* Whether `scan->row` has another row. */
bool memory_scan_step(struct memory_scan *scan);

/* Reads the blocks of the scan's lifespan. */
void memory_scan_blocks(struct memory_scan *scan);
bool memory_scan_next_block(struct memory_scan *scan, struct allocation *block);

/* The lane that draws a sum's live bytes, or 0. */
lane_id memory_lane_of_sum(struct trace *trace, enum allocation_kind sum);

/* For sorting blocks, the largest first. */
int memory_compare_sizes(const void *left, const void *right);

bool memory_has_buckets(enum allocation_level level);
bool memory_has_blocks(enum allocation_level level);

struct memory_answer memory_answered(const struct memory_scan *scan, const char *remark);

/* Where the level is LEVEL_NONE, it says that instead. */
struct memory_answer memory_cannot_tell(const struct memory_scan *scan, const char *why);

static inline enum lifespan memory_lifespan_of(const struct memory_scan *scan,
                                               const struct allocation *block)
{
    return block->end_ns == NO_TIME || block->end_ns >= scan->judged_ns ? LIFESPAN_PERSISTENT
                                                                        : LIFESPAN_TRANSIENT;
}

static inline void memory_amount_add(struct memory_amount *sum, struct memory_amount part)
{
    sum->bytes = saturating_add(sum->bytes, part.bytes);
    sum->count = saturating_add(sum->count, part.count);
}

static inline enum allocation_kind memory_kind_at(sqlite3_stmt *row, int column)
{
    return (enum allocation_kind)MIN(db_id(row, column), ALLOCATION_TOTAL);
}

#endif

/* The categories of Allocations, and Instruments' own account of them: buckets of 20 ms. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_LEDGER_H
#define IMPORT_INSTRUMENTS_ARCHIVE_LEDGER_H

#include "core/write/allocations.h"
#include "import/instruments/archive/run.h"

#define NO_CATEGORY UINT32_MAX

struct category {
    uint32_t id;
    struct text name; /* borrowed from an archive; no text if none names it */
    enum allocation_kind kind;
    bool is_sum;      /* of the categories that `kind` stands for */
    string_id string; /* 0 until it is used */
    struct allocation_change whole_run;
};

struct bucket_row {
    uint32_t category; /* a position in the ledger's categories */
    struct allocation_change change;
};

struct bucket {
    struct range range;
    uint32_t last_event;
    struct ts_value object;
};

struct ledger {
    struct writer *writer;
    bool has_vm;          /* false for Xcode 4, which knows only the heap */
    struct map positions; /* id -> position in `categories`, from 1 */
    ARRAY(struct category) categories;
    ARRAY(struct bucket) buckets; /* in time order; those with no events are left out */
};

void ledger_init(struct ledger *ledger, struct writer *writer, bool has_vm);

/* So many categories, the first both by id and by position, are sums. Xcode 4 has the heap's. */
static inline uint32_t ledger_sum_count(const struct ledger *ledger)
{
    return ledger->has_vm ? ALLOCATION_TOTAL + 1 : 1;
}

/* NO_TIME if there are no buckets. */
static inline int64_t ledger_end_ns(const struct ledger *ledger)
{
    return ledger->buckets.count ? ledger->buckets.items[ledger->buckets.count - 1].range.end_ns
                                 : NO_TIME;
}

/* The position of a category, which is added if it is new. */
uint32_t ledger_find(struct ledger *ledger, uint32_t id);

/* The first name for a category stands. */
void ledger_name(struct ledger *ledger, uint32_t id, struct text name);

string_id ledger_string(struct ledger *ledger, uint32_t position);

/* Takes an array of XROAEventAggregate. */
void ledger_add_buckets(struct ledger *ledger, struct ts_value aggregates);

/* Start with `*cursor` at 0. */
bool ledger_next_row(struct ledger *ledger, const struct bucket *bucket, size_t *cursor,
                     struct bucket_row *row);

/* Writes each category's `whole_run` to `allocation_stats`. */
void ledger_write_statistics(struct ledger *ledger);

void ledger_clear(struct ledger *ledger);

/* These wrap around, so that subtracting undoes adding whatever the input. */
void change_add(struct allocation_change *sum, const struct allocation_change *part);
void change_subtract(struct allocation_change *sum, const struct allocation_change *part);

static inline bool change_is_zero(const struct allocation_change *change)
{
    return !(change->total_bytes | change->total_count | change->net_bytes | change->net_count);
}

#endif

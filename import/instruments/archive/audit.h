/* Checks that the events of Allocations add up to Instruments' own buckets, one bucket at a time.
 * On the way, it sums them into the `whole_run` of the ledger's categories. */
#ifndef IMPORT_INSTRUMENTS_ARCHIVE_AUDIT_H
#define IMPORT_INSTRUMENTS_ARCHIVE_AUDIT_H

#include "import/instruments/archive/ledger.h"

struct disagreement {
    int64_t bucket_count;
    int64_t first_ns;
    uint32_t first_category; /* a position in the ledger */
};

/* Start with only `ledger` set. */
struct audit {
    struct ledger *ledger;
    size_t bucket;                  /* the one that events now fall in */
    ARRAY(struct balance) balances; /* by category */
    ARRAY(uint32_t) touched;        /* the categories that have a balance in this bucket */

    /* Where only the sums differ, the events are right but the split into heap and VM is not. */
    struct disagreement of_categories, of_sums;
};

/* Call this before the changes that an event makes. */
void audit_reach(struct audit *audit, uint32_t event);

void audit_add(struct audit *audit, uint32_t category, const struct allocation_change *change);

/* Call this after the last event. Of a cut file, what the cut left out is not held against it.
 */
void audit_finish(struct audit *audit, bool is_cut);

void audit_clear(struct audit *audit);

#endif

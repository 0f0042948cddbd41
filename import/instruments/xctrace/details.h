/* The details of tracks: Allocations, Leaks and the VM Tracker.
 *
 * They have no schema. A row's values are its attributes, which also tell what kind it is. */
#ifndef IMPORT_INSTRUMENTS_XCTRACE_DETAILS_H
#define IMPORT_INSTRUMENTS_XCTRACE_DETAILS_H

#include "core/write/allocations.h"
#include "import/instruments/xctrace/table_loader.h"
#include "import/instruments/xctrace/xml.h"

/* A row's attributes, copied before its children are read. */
struct detail_row {
    struct xml_attribute attributes[XML_MAX_ATTRIBUTES];
    size_t count;
    struct buffer bytes;
    stack_id stack;
};

void detail_row_copy(struct detail_row *row, const struct xml *xml);

struct detail_sums {
    int64_t count, bytes;
};

struct statistics {
    struct interner categories;
    ARRAY(struct allocation_stat) rows; /* by number in `categories`, from 0 */
};

/* Start with only `loader` and `writer` set. */
struct details {
    struct table_loader *loader;
    struct writer *writer;
    const struct detail_kind *kind; /* of the current node, once it has had a row */

    struct statistics stated; /* by Instruments */
    uint32_t stating_node;
    struct statistics listed; /* summed from the Allocations List */
    ARRAY(struct survivor) survivors;
    struct detail_sums leaks, resident_regions;
    struct buffer scratch;
};

static inline void details_begin_node(struct details *details)
{
    details->kind = NULL;
}

/* False if the row lacks what its kind must have. */
bool details_add_row(struct details *details, const struct detail_row *row);

/* Writes what is summed over all files. */
void details_finish(struct details *details);
void details_clear(struct details *details);

#endif

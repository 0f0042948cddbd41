/* Entries put in time order, in bounded memory: sorted runs go to a temporary file, and are merged.
 * Entries of the same time keep the order that they came in. */
#ifndef IMPORT_COMMON_EXTERNAL_SORT_H
#define IMPORT_COMMON_EXTERNAL_SORT_H

#include "core/base/alloc.h"
#include "core/base/min_heap.h"
#include "import/common/entry.h"

#include <stdio.h>

#define BACKLOG_DEFAULT_BYTES ((size_t)24 << 20)

/* Start with only `limit_bytes` set. Add, then take until none is left, and then it is empty. */
struct backlog {
    size_t limit_bytes;
    int64_t count;

    struct buffer records;
    ARRAY(struct backlog_place) places;
    FILE *file;
    uint64_t file_bytes;
    ARRAY(struct backlog_run) runs;

    bool is_being_taken;
    size_t places_taken;
    struct min_heap heap; /* positions of the runs that have more, earliest on top */
    struct error error;
};

void backlog_add(struct backlog *backlog, const struct entry *entry, struct text payload);

/* The payload is valid until the next call. */
bool backlog_take(struct backlog *backlog, struct entry *entry, struct text *payload);

void backlog_clear(struct backlog *backlog);

#endif

/* What an export needs to repeat a trace, and no view does: text in full, and nothing made up. */
#ifndef CORE_QUERY_RAW_EVENTS_H
#define CORE_QUERY_RAW_EVENTS_H

#include "core/store/trace.h"

struct owner_record {
    int64_t pid, tid;
    char *name, *process; /* "" if not recorded */
};

/* By owner_id; 0 is what names no thread. */
struct owner_records {
    struct owner_record *items;
    size_t count, capacity;
};

void raw_events_read_owners(struct trace *trace, struct owner_records *owners);
void raw_events_clear_owners(struct owner_records *owners);

/* Adds the members of an interval's `fields` as JSON, without the braces, and safe to print. False
 * if it has none, or is not a JSON object. */
bool raw_events_add_fields(struct trace *trace, string_id fields, struct buffer *out);

/* The marks that a lane of ROLE_HIDDEN would have, had it any tracks. */
void raw_events_read_hidden(struct trace *trace, lane_id lane, struct marks *marks);

#endif

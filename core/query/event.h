/* The whole row behind a mark, and who it belongs to. */
#ifndef CORE_QUERY_EVENT_H
#define CORE_QUERY_EVENT_H

#include "core/model/notation.h"
#include "core/store/trace.h"

/* What a table has no column for is 0, or NO_CPU, or NO_DURATION. */
struct event {
    int64_t start_ns;
    int64_t duration_ns;
    bool is_open;
    bool is_ongoing;   /* it is open only because the stream has got no further */
    string_id name;    /* of a sample, its state; of a log line, its level */
    string_id message; /* of an interval, its detail */
    string_id end_message;
    string_id subsystem, category;
    string_id fields;
    string_id kind; /* of an interval */
    owner_id owner, waker;
    int32_t cpu;
    stack_id stack;
};

/* For a mark of a counter or a load, this only repeats the mark's time. */
struct event event_of_mark(struct trace *trace, const struct mark *mark);

/* Reads many rows, and is several times quicker if they come in the order of their ids. Start with
 * only the first two members set. Only one can be in use at a time, and it needs no clearing. */
struct event_cursor {
    struct trace *trace;
    bool reads_only_stacks; /* and owners */

    const char *sql;
    sqlite3_stmt *row;
    int64_t id;
};

struct event event_cursor_read(struct event_cursor *cursor, const struct mark *mark);

/* The mark as it is now. One that was open when it was read has since grown. */
struct mark mark_renewed(struct trace *trace, const struct mark *mark);

/* Calls `visit` with each member of an interval's `fields`. */
void event_visit_fields(struct trace *trace, string_id fields,
                        void (*visit)(void *context, struct text name, struct value value),
                        void *context);

enum notation event_field_notation(struct trace *trace, string_id kind, struct text name);

/* Adds the value of one of those, as the intervals of that kind mean it. */
void event_add_field(struct buffer *out, struct trace *trace, string_id kind, struct text name,
                     struct value value);

struct owner_info {
    int64_t pid, tid;
    struct label name; /* of the thread, or its id in hex; for a process, its name */
    struct label process;
};

struct owner_info owner_lookup(struct trace *trace, owner_id owner);

/* Adds what a thread would be called in another recording too, so with no id: "worker (PhotoLab)".
 * Several may share that. */
void owner_add_lasting_name(struct buffer *out, struct trace *trace, owner_id owner);

#endif

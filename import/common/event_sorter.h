/* Takes entries in the order of the input, and writes them in the order of time.
 *
 * Traces are written a thread's buffer at a time, so an end may come before its beginning, the
 * earliest event may come last, and stacks are described after everything. Entries therefore wait
 * until the input ends; or, if it is being watched, until the next showing. */
#ifndef IMPORT_COMMON_EVENT_SORTER_H
#define IMPORT_COMMON_EVENT_SORTER_H

#include "import/common/call_nodes.h"
#include "import/common/external_sort.h"
#include "import/common/importer.h"
#include "import/common/unfinished.h"

/* The payload of a profile's chunk is a row of these. */
struct profile_step {
    int64_t delta_ns; /* since the sample before */
    call_id call;
};

struct relay {
    struct writer *writer;
    struct calls calls;
    struct error error;

    /* What the input's clock read at the start of the run: the time of its earliest entry. A stream
     * is shown before that is known, and then the run starts `lead_ns` before the earliest so far,
     * or at 0 if that is later. */
    int64_t origin_ns, lead_ns, earliest_ns;
    bool has_origin;

    struct backlog backlog;
    struct backlog stackless;  /* a stream's entries whose stacks are yet to come */
    struct backlog early_ends; /* a stream's ends whose beginnings may be yet to come */
    bool is_last_turn;
    bool nests_signposts; /* the format says that those of one id do, so the latest ends first */
    struct unfinished unfinished;
    ARRAY(struct interval_kind) kinds;
    ARRAY(struct entry) held;             /* the latest of each counter and profile */
    struct map held_values, held_samples; /* lane or key -> position in `held`, from 1 */
    struct buffer merged;
};

/* The relay stays where this finds it, since the writer's hooks point to it. */
void relay_init(struct relay *relay, const struct import *import, int64_t lead_ns);

/* For times that count from the start of the run already. */
void relay_keep_clock(struct relay *relay);

/* The number that entries know a kind of interval by. */
uint32_t relay_kind(struct relay *relay, struct interval_kind kind);

void relay_add(struct relay *relay, const struct entry *entry, struct text payload);

/* Writes all that waits, unless `error` is set already, and frees all but the clock. */
bool relay_finish(struct relay *relay, struct error *error);

#endif

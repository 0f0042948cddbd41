/* What the command line says is to be recorded. */
#ifndef IMPORT_RECORD_OPTIONS_H
#define IMPORT_RECORD_OPTIONS_H

#include "core/base/error.h"
#include "core/load/options.h"
#include "import/kdebug/record.h"

/* X(id, name): what can be recorded. */
#define EVENT_KINDS(X)    \
    X(STATES, "states")   \
    X(SAMPLES, "samples") \
    X(WAITS, "waits")     \
    X(CALLS, "calls")     \
    X(FAULTS, "faults")   \
    X(DISK, "disk")       \
    X(DYLD, "dyld")       \
    X(SIGNPOSTS, "signposts")

enum event_kind {
#define X(id, name) EVENTS_##id,
    EVENT_KINDS(X)
#undef X
    EVENT_KIND_LIMIT
};

#define EVENTS_BIT(id) (1U << EVENTS_##id)
#define EVENTS_WITH_STACKS (EVENTS_BIT(SAMPLES) | EVENTS_BIT(WAITS))
#define ALL_EVENTS ((1U << EVENT_KIND_LIMIT) - 1)

#define MIN_BUFFER_RECORDS 32768
#define MAX_BUFFER_RECORDS (1 << 26)

struct record_options {
    unsigned kinds; /* EVENTS_BIT() of each */
    struct event_patterns other_events;
    int64_t sample_period_ns;
    int buffer_records; /* in the kernel, and as many again for a slow reader */
};

/* The caller clears `other_events`, whether or not this succeeds. */
bool record_options_read(struct record_options *options, const struct import_options *given,
                         bool has_pid, struct error *error);

#endif

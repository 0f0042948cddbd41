/* Making a kdebug stream, from the kernel or from a file. import/capture/ does it, and the commands
 * reach it through the loader. */
#ifndef CORE_CAPTURE_H
#define CORE_CAPTURE_H

#include "core/load.h"

#include <stdio.h>

/* X(id, name): what can be recorded. */
#define EVENT_KINDS(X)    \
    X(STATES, "states")   \
    X(SAMPLES, "samples") \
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
#define ALL_EVENTS ((1U << EVENT_KIND_LIMIT) - 1)

/* The events whose debugid, under the mask, is the given one. */
struct event_pattern {
    uint32_t mask, debugid;
};

struct event_patterns {
    struct event_pattern *items;
    size_t count, capacity;
};

#define MIN_BUFFER_RECORDS 32768
#define MAX_BUFFER_RECORDS (1 << 26)

struct record_request {
    struct output_request file; /* with no path, `output` is written to */
    int output;

    /* With neither, the whole system is recorded. */
    int pid;
    struct path_list command;

    unsigned kinds; /* EVENTS_BIT() of each */
    struct event_patterns other_events;
    struct path_list packages;
    int64_t sample_period_ns;
    int64_t duration_ns; /* or NO_DURATION */
    int buffer_records;  /* in the kernel, and as many again for a slow reader */
    int viewer_pid;      /* a process whose calls are not worth recording, or 0 */

    bool (*should_stop)(void);
    void (*on_start)(void *context); /* once nothing can keep the stream from beginning */
    void *context;
};

struct record_result {
    int64_t duration_ns;
    int64_t record_count;
    int64_t dropped_count;  /* of records that the reader was too slow for */
    int64_t overflow_count; /* of times that the kernel lost some */
    int command_status;     /* as from wait(), if the command ended by itself; else 0 */
    int surviving_pid;      /* of a command that did not end when asked to, or 0 */
};

struct replay_request {
    const char *path; /* "-" is stdin */
    double speed;     /* 1 for the recorded pace */
    struct {
        int numerator, denominator; /* ns for each tick; zeros to trust the file */
    } timebase;
    bool (*should_stop)(void);
};

struct capturer {
    const struct kernel *kernel; /* NULL on a system that has no kdebug */

    /* Writes a version 2 stream until it is told to stop, the time is up, the target ends or the
     * reader leaves. However it returns, tracing is off and the kernel has its buffers back. */
    bool (*record)(const struct kernel *kernel, const struct record_request *request,
                   struct record_result *result, struct error *error);

    /* Becomes, for good, the user who ran sudo. */
    bool (*give_up_root)(struct error *error);

    /* Copies a capture to `out`, each record when its time has come. */
    bool (*replay)(const struct replay_request *request, FILE *out, struct error *error);
};

#endif

/* What a run of a recording is known by, whatever its files are called and wherever they lie.
 *
 * There are two keys, since neither would do alone. The events are the same in a folder, its zip, a
 * pipe and a saved database, but another release may import them otherwise. The files are the same
 * to every release. Both take a time that does not grow with the events. */
#ifndef CORE_STATE_FINGERPRINT_H
#define CORE_STATE_FINGERPRINT_H

#include "core/load/load.h"

/* Zeroed while a trace is growing, and so has none yet. */
struct fingerprint {
    uint64_t of_events;
    uint64_t of_files; /* the same as the other if there are none, as for a pipe */
};

/* Take it as soon as the trace is open: later, the paths may lead to another recording. */
struct fingerprint fingerprint_take(struct trace *trace, const struct load_request *request);

#endif

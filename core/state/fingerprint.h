/* What a run of a recording is known by, whatever its files are called and wherever they lie.
 *
 * There are two keys, since neither would do alone. The events are the same in a folder, its zip, a
 * pipe and a saved database, but another release may import them otherwise; so where a run has an
 * exact date, that and its length stand for them. The files are the same to every release. Both
 * take a time that does not grow with the events.
 *
 * A part of a recording, such as a file that is still being written, is also filed under its first
 * events, by which the whole finds it. Others are not, since generated traces often start alike.
 * If a later part has an event from before them all, every time shifts, and nothing is found. */
#ifndef CORE_STATE_FINGERPRINT_H
#define CORE_STATE_FINGERPRINT_H

#include "core/load/load.h"

#define START_KEY_COUNT 12

struct fingerprint {
    uint64_t of_events;                 /* these two are 0 while a trace is growing */
    uint64_t of_files;                  /* the same as the other if there are none, as for a pipe */
    uint64_t of_start[START_KEY_COUNT]; /* what its parts may be filed under; or 0 */
    uint64_t of_part;                   /* one of those, if it is a part itself */
};

/* Take it as soon as the trace is open: later, the paths may lead to another recording. */
struct fingerprint fingerprint_take(struct trace *trace, const struct load_request *request,
                                    bool is_part);

/* Is the same whichever run is loaded. Zeroed unless another can be. */
struct fingerprint fingerprint_of_all_runs(const struct trace *trace,
                                           const struct load_request *request);

#endif

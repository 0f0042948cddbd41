/* Moves records from the kernel, through the filter, to the queue, and marks every gap.
 *
 * After a gap, a new thread's calls and samples are missed for up to half a second. With --pid, a
 * turn's worth of calls after an exec are missed, and the process counts as running until its
 * parent has waited for it. */
#ifndef IMPORT_RECORD_PUMP_H
#define IMPORT_RECORD_PUMP_H

#include "core/load/recorder.h"
#include "import/record/event_filter.h"
#include "import/record/message.h"
#include "import/record/output_queue.h"
#include "import/record/preamble.h"

#define BATCH_RECORDS 8192

/* The caller sets and owns the members of the first group. */
struct pump {
    struct tracing tracing;
    struct event_filter filter;
    struct preamble preamble;
    struct output_queue *queue;
    size_t queue_bytes;
    int only_pid;                /* as the kernel was told */
    struct kernel_record *batch; /* BATCH_RECORDS of them */
    struct record_result *result;

    uint64_t last_tick;   /* the latest of any record that has been handed on or dropped */
    uint64_t logged_tick; /* the latest that the kernel gave, kept or not: tracing was on then */
    bool is_behind;       /* the last read filled the batch */
    int silent_turns;
    bool is_dropping;
    bool is_preamble_stale;
};

/* Waits a few hundredths of a second at most, and moves one batch. */
bool pump_turn(struct pump *pump, struct error *error);

/* False, with nothing done, while there is no room for it. */
bool pump_add_message(struct pump *pump, const struct recorder_message *message);

/* Stops tracing, and moves what is left. */
bool pump_stop(struct pump *pump, struct error *error);

/* If the stream ends within a gap, marks it. Call this once the queue has been drained. */
void pump_mark_end(struct pump *pump);

#endif

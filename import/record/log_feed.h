/* Brings the unified log's events into the stream, on the kernel's clock. Whatever becomes of
 * `log`, the recording goes on, and the stream and the result say what is missing. */
#ifndef IMPORT_RECORD_LOG_FEED_H
#define IMPORT_RECORD_LOG_FEED_H

#include "import/record/companion.h"
#include "import/record/pump.h"

/* A zeroed one does nothing. */
struct log_feed {
    struct pump *pump;
    struct companion reader;
    bool keeps_all_signposts;
    uint64_t first_tick, stop_tick;

    /* How far the log's clock is ahead, and was before the machine last slept. */
    uint64_t lead_ticks, earlier_lead_ticks;
    uint64_t awake_tick, woken_log_tick;

    bool has_lost_events, has_other_clock, is_end_explained;
    struct error untold; /* trouble that is not yet in the stream */
};

/* Starts `log` if the request needs it, and gives it a moment to begin listening. */
void log_feed_start(struct log_feed *feed, struct pump *pump, const struct record_request *request,
                    bool wants_signposts, const struct invoker *invoker);

/* After each turn of the pump. An event waits until the kernel's records have reached its time, by
 * when the filter knows its process. */
void log_feed_forward(struct log_feed *feed);

/* Once tracing has stopped: waits a moment for the events that are still on their way. */
void log_feed_finish(struct log_feed *feed);

void log_feed_clear(struct log_feed *feed);

#endif

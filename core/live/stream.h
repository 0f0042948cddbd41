/* An import that runs on a thread of its own, so that its input can be browsed as it arrives.
 *
 * The database is a temporary file in TMPDIR, which ends with the stream. Readers see it through
 * previews (preview.h). However the input ends, what has come is then finished like any
 * import. If haste has made the result differ from a file's, a copy of the input is imported
 * afresh. */
#ifndef CORE_LIVE_STREAM_H
#define CORE_LIVE_STREAM_H

#include "core/load/load.h"

#define DEFAULT_DISK_CAP_BYTES (INT64_C(4) << 30)

enum stream_phase {
    STREAM_WAITING, /* for the first byte */
    STREAM_READING,
    STREAM_INDEXING,
    STREAM_DONE,
    STREAM_FAILED, /* the last preview, if there was one, can still be read */
};

enum stream_ending {
    ENDING_OF_INPUT,
    ENDING_STOPPED,
    ENDING_DISK_CAP,
};

struct stream_status {
    enum stream_phase phase;
    enum stream_ending ending; /* once it is no longer reading */
    bool has_preview;
    bool is_reread; /* so that the result is another database than the previews' */
    struct label stage;
    double fraction;

    double events_per_s;
    int64_t lag_ns;     /* the longest that an event has lately waited to be shown */
    int64_t late_count; /* of events that are left out until it is reread */
    int64_t disk_bytes, disk_cap_bytes;
    struct error error;
};

struct stream;

/* Whether the request names something that arrives over time, such as a pipe. */
bool stream_suits(const struct load_request *request);

/* The request's strings must outlive the stream. Of its feed, only `follows` counts. */
struct stream *stream_start(const struct loader *loader, const struct load_request *request,
                            int64_t disk_cap_bytes, struct error *error);

/* Becomes readable when there is news. stream_status() takes that back. */
int stream_descriptor(const struct stream *stream);

struct stream_status stream_status(struct stream *stream);

/* When there is a preview or it is done, and again if it is then reread. See trace_resume() for
 * what comes in between. */
struct trace *stream_open(struct stream *stream, struct error *error);

/* Reads no more, and finishes the database. */
void stream_stop(struct stream *stream);

/* Cancels whatever is left to do. Close the trace first. */
void stream_free(struct stream *stream);

#endif

/* A process that works for the recorder, having become the invoking user for good. Whatever a
 * target can have chosen, such as a path, a program's symbols or a log line, is parsed in one.
 *
 * The recorder never blocks on it, and knows its messages only by their kind, numbers and length.
 */
#ifndef IMPORT_RECORD_COMPANION_H
#define IMPORT_RECORD_COMPANION_H

#include "import/kdebug/recorder_events.h"
#include "import/record/invoker.h"

/* A zeroed one never began. */
struct companion {
    pid_t pid;
    int socket;
    bool has_ended; /* it will send no more than is in `received` */
    struct buffer received;
    size_t taken;
};

/* Calls `serve` in the new process, which has no terminal, no other descriptor than its socket, and
 * a copy of the recorder's memory. Call this before any thread starts. Sets errno on failure. */
bool companion_start(struct companion *companion, const struct invoker *invoker,
                     void (*serve)(int socket, const void *context), const void *context);

/* Sends what the socket takes of `unsent`, which may be NULL, and receives what has come. Waits
 * that long at most for either to be possible. */
void companion_exchange(struct companion *companion, struct buffer *unsent, int timeout_ms);

/* The first whole message, until the next exchange. Taking it moves on to the next. */
bool companion_peek(struct companion *companion, struct recorder_message *message);
void companion_take(struct companion *companion, const struct recorder_message *message);

/* Ends it, with any process that it started. */
void companion_stop(struct companion *companion);

/* For the companion itself. The second empties the buffer, and fails if the recorder has gone. */
void companion_add_message(struct buffer *replies, const struct recorder_message *message);
bool companion_reply(int socket, struct buffer *replies);

#endif

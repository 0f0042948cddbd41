/* The companion that runs `log stream`, and turns its lines into EVENT_LOG messages, whose ticks
 * are still on the log's clock. It sends an EVENT_HEARTBEAT once `log` is listening, and an
 * EVENT_TROUBLE if that fails. It ends `log` when the recorder shuts its side of the socket. */
#ifndef IMPORT_RECORD_LOG_READER_H
#define IMPORT_RECORD_LOG_READER_H

#include "core/base/text.h"

struct log_options {
    const char *program;
    bool wants_signposts, wants_lines;
    int pid_of_signposts, pid_of_lines; /* each 0 for any */
};

/* For companion_start(). */
void log_reader_serve(int socket, const void *options);

#endif

/* The recorder in a process of its own, which keeps root while its reader gives root up. */
#ifndef TUI_COMMANDS_RECORDER_PROCESS_H
#define TUI_COMMANDS_RECORDER_PROCESS_H

#include "tui/cli/command.h"

/* Reads the stream to its end, or as far as it likes, and closes it. */
typedef enum exit_status stream_reader(struct invocation *invocation, int stream,
                                       const struct record_request *request);

/* Records, and has the stream read as the user who ran sudo. There is no way back to root. */
enum exit_status record_and_read(struct invocation *invocation, struct record_request *request,
                                 stream_reader *read_stream);

/* Records in this process. */
bool run_recorder(const struct invocation *invocation, const struct record_request *request,
                  struct record_result *result, struct error *error);

void warn_of_losses(FILE *err, const struct record_result *result);

#endif

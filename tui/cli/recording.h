/* What `record` and `live` share: their options, and what they say afterwards. */
#ifndef TUI_CLI_RECORDING_H
#define TUI_CLI_RECORDING_H

#include "core/capture.h"
#include "tui/cli/options.h"

#define RECORDING_OPTIONS                                                              \
    (OPTION_BIT(PID) | OPTION_BIT(DURATION) | OPTION_BIT(EVENTS) | OPTION_BIT(CLASS) | \
     OPTION_BIT(PACKAGE) | OPTION_BIT(SAMPLE_EVERY) | OPTION_BIT(BUFFER))

/* The caller clears `request->other_events`, whether or not this succeeds. */
bool recording_read_options(const struct arguments *arguments, struct record_request *request,
                            struct error *error);

void recording_warn(FILE *err, const struct record_result *result);

#endif

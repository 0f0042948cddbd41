/* The options that open the screen on a comparison. */
#ifndef TUI_COMMANDS_BROWSE_BASELINE_H
#define TUI_COMMANDS_BROWSE_BASELINE_H

#include "tui/app/app.h"
#include "tui/cli/command.h"

#define BASELINE_OPTIONS                                                                   \
    OPTION_BASELINE, OPTION_BASELINE_RUN, OPTION_BASELINE_RANGE, OPTION_BASELINE_SIGNPOST, \
        OPTION_PER

/* Before anything is loaded. Both set the invocation's error on failure. */
bool browse_check_baseline(struct invocation *invocation);

/* Loads any other recording, and sets the app's baseline. */
bool browse_open_baseline(struct invocation *invocation, struct app *app);

#endif

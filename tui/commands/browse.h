/* The commands that draw the screen. */
#ifndef TUI_COMMANDS_BROWSE_H
#define TUI_COMMANDS_BROWSE_H

#include "tui/cli/command.h"

extern const struct command browse_command;
extern const struct command demo_command;
extern const struct command render_command;

#define SCREEN_OPTIONS                                                                            \
    OPTION_ASCII, OPTION_UNICODE, OPTION_COLOR, OPTION_NO_COLOR, OPTION_NO_MOUSE, OPTION_SOURCES, \
        OPTION_NO_INLINE

/* Browses what arrives on a descriptor, as it arrives, and closes it. It takes the place of stdin.
 */
enum exit_status browse_descriptor(struct invocation *invocation, int descriptor,
                                   const char *title);

#endif

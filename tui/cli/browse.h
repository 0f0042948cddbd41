/* The commands that draw the screen. */
#ifndef TUI_CLI_BROWSE_H
#define TUI_CLI_BROWSE_H

#include "tui/cli/command.h"

extern const struct command browse_command;
extern const struct command demo_command;
extern const struct command render_command;

#endif

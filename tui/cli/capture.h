/* The commands that make a kdebug stream. */
#ifndef TUI_CLI_CAPTURE_H
#define TUI_CLI_CAPTURE_H

#include "tui/cli/command.h"

extern const struct command record_command;
extern const struct command live_command;
extern const struct command replay_command;

#endif

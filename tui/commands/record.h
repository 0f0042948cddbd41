/* The commands that make a kdebug stream. */
#ifndef TUI_COMMANDS_RECORD_H
#define TUI_COMMANDS_RECORD_H

#include "tui/cli/command.h"

extern const struct command record_command;
extern const struct command live_command;
extern const struct command replay_command;

#endif

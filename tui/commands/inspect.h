/* The commands that need no screen. */
#ifndef TUI_COMMANDS_INSPECT_H
#define TUI_COMMANDS_INSPECT_H

#include "tui/cli/command.h"

extern const struct command import_command;
extern const struct command info_command;
extern const struct command sql_command;

/* Saves the request's database as the invocation's --output. */
enum exit_status save_database(struct invocation *invocation);

#endif

/* The views' answers, for scripts and CI. */
#ifndef TUI_REPORTS_COMMANDS_H
#define TUI_REPORTS_COMMANDS_H

#include "tui/cli/command.h"

extern const struct command summary_command;
extern const struct command top_command;
extern const struct command tree_command;
extern const struct command callers_command;
extern const struct command source_command;
extern const struct command threads_command;
extern const struct command why_command;
extern const struct command signposts_command;
extern const struct command events_command;
extern const struct command memory_command;
extern const struct command diff_command;

#endif

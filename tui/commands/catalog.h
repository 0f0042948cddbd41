/* The one list of commands. Dispatch, --help, the manual and the completions all read it. */
#ifndef TUI_COMMANDS_CATALOG_H
#define TUI_COMMANDS_CATALOG_H

#include "tui/cli/command.h"

/* Browsing comes first, and NULL last. */
extern const struct command *const catalog[];

/* The one that the first word names, or else browsing. */
const struct command *catalog_find(const struct arguments *arguments);

void catalog_print_help(FILE *out, const struct command *command);

/* "lanescope sql", and "-o, --output OUT". */
struct label catalog_command_words(const struct command *command);
struct label catalog_option_forms(enum option option);

#endif

/* The program, apart from its entry point, so that tests can run it in their own process. */
#ifndef TUI_COMMANDS_DISPATCH_H
#define TUI_COMMANDS_DISPATCH_H

#include "core/load/load.h"

#include <stdio.h>

/* Returns the exit status. */
int cli_run(int argc, const char *const *argv, const struct loader *loader, FILE *out, FILE *err);

#endif

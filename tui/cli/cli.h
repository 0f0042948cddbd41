/* The program, apart from its entry point, so that tests can run it in their own process. */
#ifndef TUI_CLI_CLI_H
#define TUI_CLI_CLI_H

#include "core/load.h"

#include <stdio.h>

/* Returns the exit status. */
int cli_run(int argc, const char *const *argv, const struct loader *loader, FILE *out, FILE *err);

#endif

#include "tui/report/commands.h"

const struct command export_command = {.name = "export", .synopsis = "", .summary = ""};

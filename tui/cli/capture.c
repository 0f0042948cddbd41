#include "tui/cli/capture.h"

const struct command record_command = {.name = "record", .synopsis = "", .summary = ""};

const struct command live_command = {.name = "live", .synopsis = "", .summary = ""};

const struct command replay_command = {.name = "replay", .synopsis = "", .summary = ""};

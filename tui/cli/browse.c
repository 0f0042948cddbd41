#include "tui/cli/browse.h"

#include "tui/cli/inspect.h"

const struct command browse_command = {.synopsis = "FILE...",
                                       .summary = "",
                                       .options = LOADING_OPTIONS | OPTION_BIT(OUTPUT),
                                       .run = save_database};
const struct command demo_command = {.name = "demo",
                                     .synopsis = "-o OUT",
                                     .summary = "",
                                     .options = OPTION_BIT(OUTPUT),
                                     .takes_no_files = true,
                                     .run = save_database};
const struct command render_command = {
    .name = "render", .synopsis = "FILE...", .summary = "", .run = save_database};

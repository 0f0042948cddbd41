/* What can be typed at the `:` prompt, besides the name of an action. */
#ifndef TUI_APP_TYPED_COMMANDS_H
#define TUI_APP_TYPED_COMMANDS_H

#include "tui/app/view.h"

/* The table ends with a zeroed command. */
struct typed_command {
    const char *name;
    const char *operand;
    const char *help;
    void (*run)(struct app *app, struct text operand);
    enum choice choice; /* with no `run`: what the operand is the name of */
};

extern const struct typed_command typed_commands[];

void typed_command_run(struct app *app, struct text line);

#endif

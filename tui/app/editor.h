/* The user's editor. No shell is involved, since the path comes from a trace. */
#ifndef TUI_APP_EDITOR_H
#define TUI_APP_EDITOR_H

#include "core/base/alloc.h"
#include "core/base/text.h"

/* Terminated by NULL. */
struct editor_command {
    ARRAY(char *) words;
};

/* `editor` is the value of $EDITOR: a program and its options, with quotes around what has spaces.
 * `path` must be absolute, so that it cannot read as an option. */
void editor_command_init(struct editor_command *command, const char *editor, const char *path,
                         uint32_t line);
void editor_command_clear(struct editor_command *command);

/* Lends it the terminal, and returns when it has ended. */
bool editor_run(const char *path, uint32_t line, struct error *error);

#endif

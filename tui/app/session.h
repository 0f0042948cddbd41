/* Runs the app in the terminal until the user quits. */
#ifndef TUI_APP_SESSION_H
#define TUI_APP_SESSION_H

#include "tui/app/app.h"
#include "tui/screen/terminal.h"

bool session_run(struct app *app, const struct terminal_options *options, bool forces_ascii,
                 struct error *error);

#endif

/* Runs the app in the terminal until the user quits. */
#ifndef TUI_APP_SESSION_H
#define TUI_APP_SESSION_H

#include "tui/app/app.h"
#include "tui/screen/terminal.h"

/* Fails if there is no terminal, or if the app's arguments name a place that is not there. */
bool session_run(struct app *app, const struct terminal_options *options, bool forces_ascii,
                 struct error *error);

#endif

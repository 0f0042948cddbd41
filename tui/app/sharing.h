/* Taking the screen elsewhere: to the clipboard, to a file, or to the next visit. */
#ifndef TUI_APP_SHARING_H
#define TUI_APP_SHARING_H

#include "tui/app/view.h"

/* What `y` copies and :write writes: text that needs no screen beside it. */
void sharing_write_report(struct app *app, struct buffer *out);

/* Keeps the way to this screen for the next visit, unless the user has not left the first. */
bool sharing_end_visit(struct app *app, struct error *error);

/* Whether there is a visit to return to, and the user has not gone anywhere yet. */
bool sharing_offers_return(struct app *app);

/* Actions. */
void sharing_copy_report(struct app *app, int unused);
void sharing_copy_command(struct app *app, int unused);
void sharing_return(struct app *app, int unused);

#endif

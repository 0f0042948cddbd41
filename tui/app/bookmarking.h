/* Bookmarks on screen: naming one, and their list. */
#ifndef TUI_APP_BOOKMARKING_H
#define TUI_APP_BOOKMARKING_H

#include "core/state/bookmarks.h"
#include "tui/app/view.h"
#include "tui/screen/sheet.h"

struct bookmarking {
    struct range range; /* that the prompt is naming */
    bool has_warned;    /* that leaving would lose some */
    bool has_unsaved;   /* changes since the last :save */
};

/* Reads what was kept of the document's recording, and says so if that fails. */
void bookmarking_begin(struct app *app);

/* Takes in what other viewers have changed. False, with a message, if the store fails. */
bool bookmarking_sync(struct app *app);

/* If leaving the trace would lose bookmarks, says so and returns false; but only once. */
bool bookmarking_allows_leaving(struct app *app);

/* What was typed at the prompt. */
void bookmarking_take_name(struct app *app, struct text typed);

/* The list, as an overlay. */
void bookmarking_write_list(struct app *app, struct sheet *sheet);

/* Actions. The last three are the list's. */
void bookmarking_add(struct app *app, int unused);
void bookmarking_open_list(struct app *app, int unused);
void bookmarking_go(struct app *app, int unused);
void bookmarking_rename(struct app *app, int unused);
void bookmarking_delete(struct app *app, int unused);

#endif

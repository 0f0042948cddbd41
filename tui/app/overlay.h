/* Pages that cover the view for a moment: help, warnings, and lists of runs and bookmarks. */
#ifndef TUI_APP_OVERLAY_H
#define TUI_APP_OVERLAY_H

#include "tui/app/view.h"
#include "tui/screen/sheet.h"

enum overlay_kind {
    OVERLAY_NONE,
    OVERLAY_HELP,
    OVERLAY_WARNINGS,
    OVERLAY_RUNS,
    OVERLAY_BOOKMARKS,
};

struct overlay {
    enum overlay_kind kind;
    struct sheet sheet;
    int chosen;       /* position in a list of runs or bookmarks */
    struct area page; /* as last drawn */
};

void overlay_open(struct app *app, enum overlay_kind kind);
void overlay_close(struct overlay *overlay);
void overlay_handle(struct app *app, const struct user_input *input);
void overlay_draw(struct app *app, struct area area);
const struct action *overlay_actions(const struct overlay *overlay);

#endif

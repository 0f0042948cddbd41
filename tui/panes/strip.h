/* A row of tabs in groups, such as " Main Thread: [States] Samples  │ Signposts: Summary". */
#ifndef TUI_PANES_STRIP_H
#define TUI_PANES_STRIP_H

#include "core/base/alloc.h"
#include "tui/screen/grid.h"
#include "tui/screen/input.h"

struct strip_tab {
    struct label heading; /* of the group that it begins, or empty */
    struct label title;
    struct area area; /* as last drawn */
};

/* A zeroed strip has no tabs. */
struct strip {
    ARRAY(struct strip_tab) tabs;
    size_t current;
};

/* `heading` may be NULL. */
void strip_add(struct strip *strip, const char *heading, const char *title);

/* Goes round at the ends. */
void strip_step(struct strip *strip, int direction);

/* Scrolls as far as it takes to show the current tab. */
void strip_draw(struct strip *strip, struct area row);

/* Returns whether the input was a click on a tab. */
bool strip_mouse(struct strip *strip, const struct user_input *input);

#endif

/* A row of tabs in groups, such as " Main Thread: [States] Samples  │ Signposts: Summary". */
#ifndef TUI_WIDGETS_TAB_STRIP_H
#define TUI_WIDGETS_TAB_STRIP_H

#include "core/base/alloc.h"
#include "tui/screen/grid.h"
#include "tui/screen/input.h"

struct strip_tab {
    struct label heading; /* of the group that it begins, or empty */
    struct label title;
    struct area area; /* as last drawn */
};

/* A zeroed strip has no tabs. */
struct tab_strip {
    ARRAY(struct strip_tab) tabs;
    size_t current;
};

/* `heading` may be NULL. */
void tab_strip_add(struct tab_strip *strip, const char *heading, const char *title);

/* Goes round at the ends. */
void tab_strip_step(struct tab_strip *strip, int direction);

/* Scrolls as far as it takes to show the current tab. */
void tab_strip_draw(struct tab_strip *strip, struct area row);

/* Returns whether the input was a click on a tab. */
bool tab_strip_mouse(struct tab_strip *strip, const struct user_input *input);

#endif

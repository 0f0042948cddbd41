/* The groups of a drill's current step, a row for each. */
#ifndef TUI_VIEWS_EVENTS_GROUP_LIST_H
#define TUI_VIEWS_EVENTS_GROUP_LIST_H

#include "tui/views/events/drill.h"
#include "tui/views/events/group_rows.h"

struct group_pane {
    struct pane pane;
    struct drill *drill;
    struct grouping grouping;
    struct group_table table;
    void (*open)(struct app *app, const struct group *group); /* what Enter does */
};

extern const struct pane_type group_pane_type;

#endif

/* The groups of a drill's current step, a row for each. */
#ifndef TUI_VIEWS_EVENTS_GROUP_LIST_H
#define TUI_VIEWS_EVENTS_GROUP_LIST_H

#include "tui/views/events/group_changes.h"

struct group_pane {
    struct pane pane;
    struct drill *drill;
    struct grouping grouping;
    struct group_table table;
    struct group_changes changes; /* the rows in a comparison; else it has no table */
    void (*open)(struct app *app, const struct group *group); /* what Enter does */
};

extern const struct pane_type group_pane_type;

#endif

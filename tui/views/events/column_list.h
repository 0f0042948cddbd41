/* The columns that a drill's events can be grouped by, to choose from. */
#ifndef TUI_VIEWS_EVENTS_COLUMN_LIST_H
#define TUI_VIEWS_EVENTS_COLUMN_LIST_H

#include "tui/views/events/drill.h"
#include "tui/views/events/event_rows.h"

struct column_choice {
    bool is_grouping; /* and not the choice of none */
    enum event_field field;
    struct buffer examples;
};

struct column_pane {
    struct pane pane;
    struct drill *drill;
    ARRAY(struct column_choice) choices;
    void (*choose)(struct app *app, const struct column_choice *choice); /* what Enter does */
};

extern const struct pane_type column_pane_type;

#endif

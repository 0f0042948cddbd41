/* The events that a drill has come down to, a row for each. */
#ifndef TUI_VIEWS_EVENTS_EVENT_LIST_H
#define TUI_VIEWS_EVENTS_EVENT_LIST_H

#include "tui/views/events/drill.h"
#include "tui/views/events/event_rows.h"

struct event_pane {
    struct pane pane;
    struct drill *drill;
    struct event_table table;
    enum event_field sort_field;
    struct buffer sort_name; /* finds an own field again among those of another listing */
};

extern const struct pane_type event_pane_type;

/* Also replaces the filter. The longest come first, or else the earliest. */
void event_pane_start_over(struct event_pane *events, struct text filter, bool sorts_by_length);

void event_pane_select(struct event_pane *events, const struct mark *mark);

#endif

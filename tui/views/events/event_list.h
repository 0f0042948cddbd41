/* One source's events in the range, a row for each. */
#ifndef TUI_VIEWS_EVENTS_EVENT_LIST_H
#define TUI_VIEWS_EVENTS_EVENT_LIST_H

#include "core/query/events/listing.h"
#include "tui/widgets/pane.h"

struct event_pane {
    struct pane pane;
    struct event_source source;
    struct listing listing;
    int64_t edition, revision; /* of the app and the trace, when the listing was begun */
    bool has_columns;
    struct label sort_title;    /* finds the sorted column again among those of another listing */
    struct listed_event wanted; /* to select once it is listed */
    struct buffer scratch;
};

void event_pane_init(struct event_pane *events, struct app *app);
void event_pane_clear(struct event_pane *events);

/* The filter and the sort carry over to a source of the same sort, such as another thread's. */
void event_pane_show(struct event_pane *events, struct event_source source);

void event_pane_sort_by_length(struct event_pane *events);
void event_pane_select(struct event_pane *events, const struct mark *mark);

/* Only once pane_has_selection(). */
struct mark event_pane_selected(const struct event_pane *events);

#endif

/* One source's events in the range, a row for each. */
#ifndef TUI_VIEWS_EVENTS_EVENT_LIST_H
#define TUI_VIEWS_EVENTS_EVENT_LIST_H

#include "core/query/events/listing.h"
#include "tui/widgets/pane.h"

struct event_pane {
    struct pane pane;
    struct event_source source;
    struct listing listing;
    int64_t revision;        /* of the trace, when the listing was begun */
    uint32_t numeric_fields; /* a bit for each of its own fields */
    struct label sort_title; /* finds the sorted column again among those of another listing */
    struct buffer scratch;
};

extern const struct pane_type event_pane_type;

/* The filter and the sort carry over to a source of the same sort, such as another thread's. */
void event_pane_show(struct event_pane *events, struct event_source source);

void event_pane_sort_by_length(struct event_pane *events);
void event_pane_select(struct event_pane *events, const struct mark *mark);

#endif

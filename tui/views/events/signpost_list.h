/* The signposts of the range, a row for each subsystem, category and name. */
#ifndef TUI_VIEWS_EVENTS_SIGNPOST_LIST_H
#define TUI_VIEWS_EVENTS_SIGNPOST_LIST_H

#include "core/query/events/signposts.h"
#include "tui/widgets/pane.h"

struct signpost_table {
    struct trace *trace;
    struct signpost_list signposts;
    struct map name_uses; /* how many of them have each name; only the screen needs it */
};

struct rows signpost_rows(struct signpost_table *table);

struct signpost_pane {
    struct pane pane;
    struct signpost_table table;
    lane_id lane;                                    /* it lists those at or under this one */
    void (*open)(struct app *app, lane_id signpost); /* what Enter does */
};

extern const struct pane_type signpost_pane_type;

#endif

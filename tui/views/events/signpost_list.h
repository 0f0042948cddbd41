/* The signposts of the range, a row for each subsystem, category and name. */
#ifndef TUI_VIEWS_EVENTS_SIGNPOST_LIST_H
#define TUI_VIEWS_EVENTS_SIGNPOST_LIST_H

#include "core/query/events/signposts.h"
#include "tui/widgets/table.h"

struct sums_pane {
    struct table_pane table;
    lane_id lane;
    struct signpost_list signposts;                  /* by row */
    void (*open)(struct app *app, lane_id signpost); /* what Enter does */
};

void sums_pane_init(struct sums_pane *sums, struct app *app,
                    void (*open)(struct app *app, lane_id signpost));
void sums_pane_clear(struct sums_pane *sums);

/* Those at or under the lane. */
void sums_pane_show(struct sums_pane *sums, lane_id lane);

/* Only once pane_has_selection(). */
const struct signpost_stats *sums_pane_selected(const struct sums_pane *sums);

#endif

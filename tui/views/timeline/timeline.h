/* View 1, the swimlanes, and the ways in which other views can point at something on it.
 *
 * Each timeline_show_ function switches to the timeline, as one step that Esc takes back. */
#ifndef TUI_VIEWS_TIMELINE_TIMELINE_H
#define TUI_VIEWS_TIMELINE_TIMELINE_H

#include "core/query/extra_lane.h"
#include "tui/app/app.h"

extern const struct view timeline_view;

/* Puts the cursor there, and selects the lane unless that is 0. */
void timeline_show_time(struct app *app, int64_t time_ns, lane_id lane);

/* Zooms to a range, and makes it the range. */
void timeline_show_range(struct app *app, struct range range);

/* Selects an event in its lane; one that lasts is zoomed to, and becomes the range. */
void timeline_show_event(struct app *app, const struct mark *mark);

/* Finishes a lane made on demand, and selects it; see extra_lane_finish(). A LANE_MATCHES replaces
 * the one before, and `n` walks it. Returns false, and stays, if there was nothing to show. */
bool timeline_show_lane(struct app *app, struct extra_lane *extra, const struct lane *model);

#endif

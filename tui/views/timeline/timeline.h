/* View 1, the swimlanes, and the ways in which other views can point at something on it.
 *
 * Each timeline_show_ function switches to the timeline, as one step that Esc takes back. */
#ifndef TUI_VIEWS_TIMELINE_TIMELINE_H
#define TUI_VIEWS_TIMELINE_TIMELINE_H

#include "core/query/extra_lane.h"
#include "tui/app/app.h"

/* Puts the cursor there, and selects the lane unless that is 0. */
void timeline_show_time(struct app *app, int64_t time_ns, lane_id lane);

/* Zooms to a range, and makes it the range. */
void timeline_show_range(struct app *app, struct range range);

/* Selects an event in its lane; one that lasts is zoomed to, and becomes the range. */
void timeline_show_event(struct app *app, const struct mark *mark);

/* Finishes a lane made on demand and selects it, or unless `is_complete`, discards it. The kind is
 * LANE_COUNTER, for bytes, or LANE_MATCHES, which replaces the one before and which `n` walks.
 * Returns whether it was shown; a lane with no marks is not, and `if_empty` is said instead. */
bool timeline_show_lane(struct app *app, struct extra_lane *extra, bool is_complete,
                        enum lane_kind kind, const char *title, const char *if_empty);

/* The same for a critical path, whose pieces are parts of threads' states or samples. They are lit
 * in those threads' lanes, and the range is zoomed to. */
void timeline_show_path(struct app *app, struct extra_lane *pieces, struct range range);

/* As part of a step that one of the others has begun. Does nothing for 0. */
void timeline_select_lane(struct app *app, lane_id lane);

#endif

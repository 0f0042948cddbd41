/* How other views open a call tree. */
#ifndef TUI_VIEWS_CALLTREE_VIEW_H
#define TUI_VIEWS_CALLTREE_VIEW_H

#include "core/query/calls/profile.h"
#include "core/query/events/sources.h"
#include "core/query/memory/memory.h"
#include "tui/app/app.h"

/* Makes the tree the whole tree of those blocks. */
void tree_weigh_blocks(struct app *app, const struct memory_filter *blocks, const char *caption);

/* Makes it the whole tree of the samples, and goes down the stack that changed most. */
void tree_weigh_changes(struct app *app);

/* Switches to the Tree view, with the whole tree of those events or samples. */
void tree_show_events(struct app *app, struct event_source source);

/* Makes the tree that of some time which another view has picked out of the range, until the range
 * changes or Esc leaves this place. It takes the profile, and selects the function. */
void tree_weigh_excerpt(struct app *app, struct profile *profile, const char *caption,
                        const char *function);

#endif

/* How other views open a call tree. */
#ifndef TUI_VIEWS_CALLTREE_VIEW_H
#define TUI_VIEWS_CALLTREE_VIEW_H

#include "core/query/memory/memory.h"
#include "tui/app/app.h"

/* Switches to the Tree or the Flame view, with the whole tree of those blocks. */
void tree_show_blocks(struct app *app, enum view_id view, const struct memory_filter *blocks,
                      const char *caption);

#endif

/* How other views open a call tree. */
#ifndef TUI_VIEWS_CALLTREE_VIEW_H
#define TUI_VIEWS_CALLTREE_VIEW_H

#include "core/query/memory/memory.h"
#include "tui/app/app.h"

/* Makes the tree the whole tree of those blocks. */
void tree_weigh_blocks(struct app *app, const struct memory_filter *blocks, const char *caption);

#endif

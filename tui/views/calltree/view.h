#ifndef TUI_VIEWS_CALLTREE_VIEW_H
#define TUI_VIEWS_CALLTREE_VIEW_H

#include "tui/app/app.h"

extern const struct view tree_view;
extern const struct view flame_view;

#endif

#ifndef TUI_VIEWS_MEMORY_VIEW_H
#define TUI_VIEWS_MEMORY_VIEW_H

#include "tui/app/app.h"

extern const struct view memory_view;

#endif

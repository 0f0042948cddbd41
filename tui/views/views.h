/* The views that answer for the range. */
#ifndef TUI_VIEWS_VIEWS_H
#define TUI_VIEWS_VIEWS_H

#include "tui/app.h"

extern const struct view tree_view;
extern const struct view flame_view;
extern const struct view events_view;
extern const struct view threads_view;
extern const struct view memory_view;
extern const struct view sql_view;

#endif

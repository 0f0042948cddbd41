#ifndef TUI_VIEWS_EVENTS_VIEW_H
#define TUI_VIEWS_EVENTS_VIEW_H

#include "tui/app/app.h"

extern const struct view events_view;

#endif

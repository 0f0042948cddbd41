#ifndef TUI_VIEWS_THREADS_VIEW_H
#define TUI_VIEWS_THREADS_VIEW_H

#include "tui/app/app.h"

extern const struct view threads_view;

#endif

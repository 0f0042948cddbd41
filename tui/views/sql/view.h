#ifndef TUI_VIEWS_SQL_VIEW_H
#define TUI_VIEWS_SQL_VIEW_H

#include "tui/app/app.h"

extern const struct view sql_view;

#endif

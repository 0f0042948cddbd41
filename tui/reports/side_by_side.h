/* `top` with several metrics: a row for each function, and columns for each metric. */
#ifndef TUI_REPORTS_SIDE_BY_SIDE_H
#define TUI_REPORTS_SIDE_BY_SIDE_H

#include "tui/reports/report.h"

bool side_by_side_is_asked_for(const struct report *report);

/* `functions` are those of the report's tree, in order. Those that only other metrics have are
 * added to it. */
bool side_by_side_print(struct report *report, struct function_list *functions);

#endif

/* A report's selection in the formats of other tools. Each returns false if it was cancelled. */
#ifndef TUI_EXPORT_EXPORT_H
#define TUI_EXPORT_EXPORT_H

#include "tui/reports/report.h"

extern const struct command export_command;

bool export_chrome(struct report *report, FILE *file);

/* Of `report->tree`. */
bool export_folded(struct report *report, FILE *file);

/* Whether a file that begins so is an earlier export. */
bool export_is_chrome(struct text head);

#endif

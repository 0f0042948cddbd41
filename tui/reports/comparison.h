/* The rows of a comparison, for `diff` and `signposts --slowest`. */
#ifndef TUI_REPORTS_COMPARISON_H
#define TUI_REPORTS_COMPARISON_H

#include "core/query/compare/measures.h"
#include "tui/reports/report.h"

/* Scripts get every figure. People get a table for each kind, under these two headings, with only
 * those parts of a whole that may have changed. */
void report_print_comparison(const struct report *report, const struct comparison *comparison,
                             const char *before, const char *after);

#endif

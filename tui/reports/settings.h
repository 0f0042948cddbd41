/* The reports' options that are numbers, checked before anything is loaded. */
#ifndef TUI_REPORTS_SETTINGS_H
#define TUI_REPORTS_SETTINGS_H

#include "tui/app/document.h"
#include "tui/cli/command.h"

/* A report sets the first four. */
struct report_settings {
    size_t row_limit;       /* of a table, unless --limit is given; other formats have none */
    bool lists_signposts;   /* --signpost picks its rows, and does not narrow the time */
    bool lists_metrics;     /* --metric may be repeated, or be `all` */
    bool breaks_down_focus; /* --focus names its subject, and does not narrow the tree */

    struct range range;
    uint32_t depth_limit;
    double least_percent;
    double failing_percent; /* negative without --fail-over */
    bool is_flat;           /* it lists functions, whose totals folding must not change */
};

bool report_read_settings(struct report_settings *settings, struct invocation *invocation);

/* Once the trace is open: reads a --range that names its bookmarks. */
bool report_find_bookmarks(struct report_settings *settings, struct invocation *invocation,
                           struct document *document);

#endif

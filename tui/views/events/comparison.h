/* Why one instance of a signpost took as long as it did: its samples beside the mean of the
 * others', as a call tree or by function. */
#ifndef TUI_VIEWS_EVENTS_COMPARISON_H
#define TUI_VIEWS_EVENTS_COMPARISON_H

#include "core/query/compare/call_changes.h"
#include "tui/widgets/pane.h"

/* Reload the pane after changing the instance or either flag. */
struct comparison_pane {
    struct pane pane;
    struct mark instance;
    bool shows_functions, counts_waits;

    bool has_profiles; /* clear it for another instance */
    struct instance_profiles profiles;
    struct calltree tree, others_tree;
    struct call_changes changes;
    int64_t largest_change; /* the scale of the bars */
};

extern const struct pane_type comparison_pane_type;

#endif

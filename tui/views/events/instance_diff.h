/* Why one instance of a signpost took as long as it did: its samples beside the mean of the
 * others', as a call tree or by function. */
#ifndef TUI_VIEWS_EVENTS_INSTANCE_DIFF_H
#define TUI_VIEWS_EVENTS_INSTANCE_DIFF_H

#include "core/query/compare/call_changes.h"
#include "tui/widgets/table.h"

struct diff_pane {
    struct table_pane table;
    struct mark instance;
    bool shows_functions, counts_waits;

    struct stack_table *stacks;
    struct instance_diff samples;
    bool has_samples;
    struct calltree tree, others_tree;
    ARRAY(struct function_change) changes; /* by row */
    int64_t largest;                       /* change, as the scale of the bars */
};

void diff_pane_init(struct diff_pane *diff, struct app *app);
void diff_pane_clear(struct diff_pane *diff);

void diff_pane_show(struct diff_pane *diff, const struct mark *instance);
void diff_pane_set_shape(struct diff_pane *diff, bool shows_functions);
void diff_pane_toggle_waits(struct diff_pane *diff);

#endif

/* Why one instance of a signpost took as long as it did: its samples beside the mean of the
 * others', as a call tree or by function. */
#ifndef TUI_PANES_CONTRAST_H
#define TUI_PANES_CONTRAST_H

#include "core/query/call_changes.h"
#include "tui/panes/table.h"

struct contrast_pane {
    struct table table;
    struct mark instance;
    bool shows_functions, counts_waits;

    struct stack_table stacks;
    struct contrast samples;
    bool has_samples;
    struct calltree tree, others_tree;
    ARRAY(struct function_change) changes; /* by row */
    int64_t largest;                       /* change, as the scale of the bars */
};

void contrast_pane_init(struct contrast_pane *contrast, struct app *app);
void contrast_pane_clear(struct contrast_pane *contrast);

void contrast_pane_show(struct contrast_pane *contrast, const struct mark *instance);
void contrast_pane_set_shape(struct contrast_pane *contrast, bool shows_functions);
void contrast_pane_toggle_waits(struct contrast_pane *contrast);

#endif

/* The threads of the range, each with its time in every state. */
#ifndef TUI_VIEWS_THREADS_STATES_H
#define TUI_VIEWS_THREADS_STATES_H

#include "core/query/threads/threads.h"
#include "tui/widgets/table.h"

struct states_pane {
    struct table_pane table;
    struct thread_list threads; /* by row */
    double longest;             /* total of any thread, as the scale of the bars */
    bool has_waits;
};

void states_pane_init(struct states_pane *states, struct app *app);
void states_pane_clear(struct states_pane *states);

void states_pane_select(struct states_pane *states, owner_id thread);

/* Or 0, while it has no rows. */
owner_id states_pane_selected(const struct states_pane *states);

#endif

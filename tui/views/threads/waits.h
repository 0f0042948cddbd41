/* The longest waits in the range, of one thread or of all. */
#ifndef TUI_VIEWS_THREADS_WAITS_H
#define TUI_VIEWS_THREADS_WAITS_H

#include "core/query/threads/waits.h"
#include "tui/widgets/table.h"

struct waits_pane {
    struct table_pane table;
    owner_id thread;
    bool is_of_all, shows_parked;
    struct waits waits;
};

void waits_pane_init(struct waits_pane *pane, struct app *app);
void waits_pane_clear(struct waits_pane *pane);

/* With `shows_parked`, the sleeps of threads that had no work, and otherwise all the rest. */
void waits_pane_show(struct waits_pane *pane, owner_id thread, bool is_of_all, bool shows_parked);

/* Only once pane_has_selection(). */
const struct thread_wait *waits_pane_selected(const struct waits_pane *pane);

#endif

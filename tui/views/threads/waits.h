/* The longest waits in the range, of one thread or of all. */
#ifndef TUI_VIEWS_THREADS_WAITS_H
#define TUI_VIEWS_THREADS_WAITS_H

#include "core/query/threads/waits.h"
#include "tui/widgets/pane.h"

struct wait_table {
    const struct selection *selection;
    struct frames *frames;
    struct range range; /* decides how finely times are shown */
    struct waits waits;
    bool is_of_one_thread;
    bool shows_parked; /* the sleeps of threads that had no work, and not all the rest */
};

struct rows wait_rows(struct wait_table *table);

struct waits_pane {
    struct pane pane;
    struct selection selection;
    struct wait_table table;
    owner_id thread;
};

extern const struct pane_type waits_pane_type;

void waits_pane_show(struct waits_pane *waits, owner_id thread, bool is_of_all, bool shows_parked);

#endif

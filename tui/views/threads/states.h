/* The threads of the range, each with its time in every state. */
#ifndef TUI_VIEWS_THREADS_STATES_H
#define TUI_VIEWS_THREADS_STATES_H

#include "core/query/threads/threads.h"
#include "tui/widgets/pane.h"

struct thread_table {
    const struct selection *selection;
    struct thread_list threads;
    const char *running_title;
    bool weighs_cpu;
    bool has_waits, has_sampled_waits;
    double in_state[STATE_LIMIT]; /* of all the threads, for the states that are not Running */
    double longest;               /* total of any thread, as the scale of the bars */
};

/* Fills a zeroed table, which borrows the selection. The caller clears `threads` either way. */
bool thread_table_fill(struct thread_table *table, const struct selection *selection,
                       const struct progress *progress);
struct rows thread_rows(struct thread_table *table);

/* A row's identity is its thread's owner_id + 1. */
struct states_pane {
    struct pane pane;
    struct selection selection;
    struct thread_table table;
};

extern const struct pane_type states_pane_type;

#endif

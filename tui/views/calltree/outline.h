/* The open part of a call tree, as rows of a list. */
#ifndef TUI_VIEWS_CALLTREE_OUTLINE_H
#define TUI_VIEWS_CALLTREE_OUTLINE_H

#include "tui/views/calltree/tree_state.h"
#include "tui/widgets/list.h"

#define ALL_THE_ROOM 1000 /* as a `paint_width` */

struct outline_row {
    struct rung rung;
    int indent; /* the forks above it: a chain does not indent */
    bool is_head;
};

/* Start with only `state` set. */
struct outline {
    struct tree_state *state;
    struct list list;
    ARRAY(struct outline_row) rows;
    bool was_compared; /* and so had other columns */
};

void outline_clear(struct outline *outline);

/* Lists the rows afresh, and selects the cursor's. The tree must not be empty. */
void outline_update(struct outline *outline);

/* Its name, in a cell that the list may have lit. Returns the x after it. */
int outline_paint_name(struct tree_state *state, node_id id, struct area cell, int x);

#endif

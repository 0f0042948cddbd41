/* The open part of a call tree, as rows of a list. */
#ifndef TUI_EXPLORER_OUTLINE_H
#define TUI_EXPLORER_OUTLINE_H

#include "tui/explorer/explorer.h"
#include "tui/views/list.h"

struct outline_row {
    struct rung rung;
    int indent; /* the forks above it: a chain does not indent */
    bool is_head;
};

struct outline {
    struct explorer *explorer;
    struct list list;
    ARRAY(struct outline_row) rows;
};

enum outline_column {
    OUTLINE_TOTAL,
    OUTLINE_PERCENT,
    OUTLINE_SELF,
    OUTLINE_NAME,
};

void outline_init(struct outline *outline, struct explorer *explorer);
void outline_clear(struct outline *outline);

/* Lists the rows afresh, and selects the cursor's. The tree must not be empty. */
void outline_update(struct outline *outline);

/* Its name, in a cell that the list may have lit. Returns the x after it. */
int outline_paint_name(struct explorer *explorer, node_id id, struct area cell, int x);

#endif

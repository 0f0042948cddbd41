/* The Memory view's state, which its keys (tui/views/memory/view.c) and its drawing share. */
#ifndef TUI_VIEWS_MEMORY_STATE_H
#define TUI_VIEWS_MEMORY_STATE_H

#include "tui/views/memory/pages.h"

enum memory_chip {
    CHIP_SCOPE,
    CHIP_LIFESPAN,
    CHIP_GENERATIONS,
    CHIP_LIMIT,
};

struct memory_state {
    struct memory_pages pages;
    size_t history_count; /* the app's, when a row was last entered: Esc goes up until then */
    enum lifespan lifespan_outside; /* of the generation that was entered */
    struct buffer search;

    struct list stack_list;
    struct frame_list stack; /* of the selected block */
    bool is_in_stack;

    struct area chips[CHIP_LIMIT]; /* as last drawn, for the mouse */
};

static inline struct memory_state *memory_state_of(struct app *app)
{
    return app_state(app, VIEW_MEMORY);
}

void memory_draw(struct app *app, struct area area);

/* Lists the stack of the selected block, on a page of blocks that has some. */
void memory_update_stack(struct memory_state *state);

/* Adds "Generation B · Malloc 48 Bytes": the rows that were entered on the way here. */
void memory_describe_path(const struct memory_pages *pages, struct buffer *out);

#endif

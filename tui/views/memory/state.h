/* The Memory view's state, which its keys and its drawing share. A generation leads to its
 * categories, and a category to its blocks; each is a pane. */
#ifndef TUI_VIEWS_MEMORY_STATE_H
#define TUI_VIEWS_MEMORY_STATE_H

#include "tui/views/memory/columns.h"
#include "tui/widgets/pane.h"

enum memory_chip {
    CHIP_SCOPE,
    CHIP_LIFESPAN,
    CHIP_GENERATIONS,
    CHIP_LIMIT,
};

/* Which blocks are meant. Its names are those of the rows that were entered, or NULL. It borrows
 * them from their panes, which are not asked again until the user is back there. */
struct memory_path {
    struct memory_filter filter; /* the range is always the app's */
    const char *generation_name;
};

struct memory_state {
    enum allocation_level level;
    struct memory_path path;
    bool lists_generations, lists_leaks;
    enum block_order block_order;
    size_t history_count; /* the app's, when a row was last entered: Esc goes up until then */
    enum lifespan lifespan_outside; /* of the generation that was entered */

    struct memory_table table;
    struct memory_pane {
        struct pane pane;
        struct memory_answer answer;
    } * generations, *categories, *blocks, *leaks;

    struct list stack_list;
    struct frame_list stack; /* of the selected block */
    bool is_in_stack;

    struct area chips[CHIP_LIMIT]; /* as last drawn, for the mouse */
};

static inline struct memory_state *memory_state_of(struct app *app)
{
    return app_state(app, VIEW_MEMORY);
}

static inline struct memory_pane *memory_current(const struct memory_state *state)
{
    if (state->lists_leaks)
        return state->leaks;
    if (state->path.filter.category)
        return state->blocks;
    return state->lists_generations && !state->path.generation_name ? state->generations
                                                                    : state->categories;
}

void memory_draw(struct app *app, struct area area);

/* Lists the stack of the selected block, of which there must be one. */
void memory_update_stack(struct memory_state *state);

/* Adds "Generation B · Malloc 48 Bytes". */
void memory_describe_path(const struct memory_path *path, struct buffer *out);

#endif

/* What a view is, and how keys reach it. A new view is a folder and a row of the table in views.c.
 *
 * Dispatch, the footer, help, `:` commands and the manual all read the same tables of actions. A
 * view's table gets the first try at a key, and the app's takes the rest. */
#ifndef TUI_APP_VIEW_H
#define TUI_APP_VIEW_H

#include "core/model/model.h"
#include "tui/screen/grid.h"
#include "tui/screen/input.h"

struct app;
struct pane;
struct spot;

/* Tables end with a zeroed action. One with no `run` is a heading in help. */
struct action {
    const char *keys; /* between spaces, spelt as for input_next() */
    const char *name; /* for the `:` prompt */
    const char *help;
    void (*run)(struct app *app, int argument);
    int argument;
    const char *hint; /* in the footer, as "keys what"; earlier hints win the room */
    bool (*is_useful)(struct app *app); /* in this trace, or the hint is left out; may be NULL */
};

enum view_id {
    VIEW_TIMELINE,
    VIEW_TREE,
    VIEW_FLAME,
    VIEW_EVENTS,
    VIEW_THREADS,
    VIEW_MEMORY,
    VIEW_WHY,
    VIEW_SQL,
    VIEW_SOURCE,
    VIEW_CALLERS,
    VIEW_LIMIT,
};

/* The views before this one have a tab, and a number for their key. */
#define TABBED_VIEW_LIMIT VIEW_SQL

/* For a trace that is growing. */
enum follow_step {
    FOLLOW_BEGIN,
    FOLLOW_RESUME,
    FOLLOW_ON, /* moves the viewport, if the user is following */
};

/* What `u` and `B` open: a frame, or with none, the most telling one of the stack. */
struct frame_choice {
    frame_id frame;
    bool is_at_line; /* its own line is meant, and not its function's heaviest */
    stack_id stack;  /* that it is in, or 0 */
    uint32_t depth;  /* there, from the innermost */
};

/* What a typed name is of. The timeline takes the first four, and the tree the rest. */
enum choice {
    CHOOSE_SIGNPOST,
    CHOOSE_EVENTS,
    CHOOSE_THREAD,
    CHOOSE_PROCESS,
    CHOOSE_KIND,
    CHOOSE_FOCUS,
    CHOOSE_CHARGE,
    CHOOSE_PRUNE,
};

/* All but `name`, `actions`, `new_state`, `free_state` and `draw` may be NULL. */
struct view {
    const char *name;
    const struct action *actions;
    const char *const *legend; /* for help: pairs of a sign and its meaning, and then NULL */
    bool may_weigh_bytes;      /* from any other view, `u` and `B` weigh samples */
    bool compares;             /* with the baseline, if there is one */

    /* The state lives as long as the trace, and app_state() gives it. */
    void *(*new_state)(struct app *app);
    void (*free_state)(void *state);

    /* A stream has added to the trace. What is kept for a range need not be made again. */
    void (*refresh)(struct app *app);

    void (*draw)(struct app *app, struct area area);

    /* Work that can wait until a frame is on screen. Returns whether there is more to draw. */
    bool (*work)(struct app *app);

    /* False if the trace has nothing for it, so that the footer offers none of its keys. */
    bool (*has_content)(struct app *app);

    void (*mouse)(struct app *app, const struct user_input *input);

    /* For a view that is made of panes: the one that has the keys. */
    struct pane *(*focused_pane)(struct app *app);

    /* Another table for as long as the view is in a mode of its own, or NULL. */
    const struct action *(*mode_actions)(struct app *app);

    /* Esc. Returns whether the view had a step of its own to take back. */
    bool (*back)(struct app *app);

    /* What was typed at the `/` and `&` prompts; a filter comes with each keystroke. Empty text
     * clears. For VIEW_SQL, the text after `:sql` comes to `submit`. */
    void (*search)(struct app *app, struct text text);
    void (*filter)(struct app *app, struct text text);
    void (*submit)(struct app *app, struct text text);

    /* The name lasts as long as the app. False with no error if it was cancelled. */
    bool (*choose)(struct app *app, enum choice choice, const char *name, struct error *error);

    /* The tree's alone: whether it weighs the blocks that persist. */
    bool (*weighs_stock)(struct app *app);

    /* The timeline's alone. An empty range is a moment, to put the cursor on. */
    void (*go_to)(struct app *app, struct range range);
    void (*follow)(struct app *app, enum follow_step step);
    struct range (*pointed_time)(struct app *app); /* that `m` names */
    void (*spell)(struct app *app, struct spot *spot);

    /* What is selected, for `u` and `B`; zeroed if nothing is. The views that they show `open`,
     * and the Memory view opens on its leaks. */
    struct frame_choice (*chosen_frame)(struct app *app);
    void (*open)(struct app *app, enum view_id view);

    /* In place of `chosen_frame`, for a view that has its own weights to show there. */
    void (*open_function)(struct app *app, enum view_id view);

    /* What `y` copies below the screen: the selection, or the rows, with nothing cut short. */
    void (*copy)(struct app *app, struct buffer *out);
};

/* Each is defined in its folder of views/. */
extern const struct view timeline_view, tree_view, flame_view, events_view, threads_view,
    memory_view, why_view, sql_view, source_view, callers_view;

extern const struct view *const views[VIEW_LIMIT];
extern const struct action app_actions[];

/* In any case. VIEW_LIMIT if there is none. */
enum view_id view_named(const char *name);

const struct action *action_for_key(const struct action *table, uint32_t key);
const struct action *action_named(const struct action *table, struct text name);

/* The action's keys as help shows them: "w + =", "Esc Backspace". */
struct label action_keys_label(const struct action *action);

#endif

/* The call tree that the Tree and Flame views both show, and the user's place in it.
 *
 * Keys only change what is wanted. explorer_refresh() then redoes as little as it must: the weights
 * for a new range, or only the tree for new options. */
#ifndef TUI_EXPLORER_EXPLORER_H
#define TUI_EXPLORER_EXPLORER_H

#include "core/base/arith.h"
#include "core/query/calltree.h"
#include "tui/explorer/weights.h"

enum explorer_option {
    OPTION_INVERT,
    OPTION_TOP_FUNCTIONS,
    OPTION_BY_THREAD,
    OPTION_ALL_STATES,
    OPTION_BY_STATE,
    OPTION_HIDE_SYSTEM,
    OPTION_FLATTEN_RECURSION,
    OPTION_ONE_LANE,
    OPTION_BYTES,
    EXPLORER_OPTION_LIMIT,
};

struct node_flags {
    bool is_open;     /* counts on the first node of a chain */
    bool is_unfolded; /* counts on the last */
};

/* How to take back a narrowing, while the app's history is no longer than it was then. */
struct narrowing {
    size_t history_count;
    function_id focus;
    uint32_t top_depth;
    bool had_filter;
};

struct explorer {
    struct stack_table stacks;
    struct weights weights;
    struct tree_options options;
    struct buffer filter, search;
    bool flips_folding; /* of chains, from what suits the shape */

    struct calltree tree;
    bool is_stale;
    node_id top;    /* ROOT_NODE, or the subtree in focus */
    node_id cursor; /* the top, or below it */
    ARRAY(struct node_flags) flags;
    ARRAY(struct narrowing) narrowings;

    struct area chips[EXPLORER_OPTION_LIMIT]; /* as last drawn, for the mouse */
};

/* ---- explorer.c ---- */

/* It is a part of the Tree view's state. */
struct explorer *explorer_of(struct app *app);
void explorer_init(struct explorer *explorer, struct app *app);
void explorer_clear(struct explorer *explorer);

/* False if it was interrupted. */
bool explorer_refresh(struct app *app, struct progress progress);

/* For an action that needs the tree: NULL if it is empty, or the user would not wait for it. */
struct explorer *explorer_ready(struct app *app);

static inline const struct tree_node *explorer_node(const struct explorer *explorer, node_id id)
{
    return calltree_node(&explorer->tree, id);
}

struct node_flags *explorer_flags(struct explorer *explorer, node_id id);

/* The node itself if it is no deeper than that. */
node_id explorer_ancestor(const struct explorer *explorer, node_id id, uint32_t depth);

/* Opens the nodes above one. */
void explorer_open_to(struct explorer *explorer, node_id id);

/* Moves the cursor, and opens, unfolds and widens what it takes to show it. */
void explorer_select(struct explorer *explorer, node_id id);

/* ---- chains.c ----
 *
 * A chain is a run of functions that each pass all their weight to the next. It is shown as rungs:
 * one for each function, except that long stretches are folded into one. The first, the last
 * and the last of the program's own functions are never folded away. */

struct rung {
    node_id node;          /* the first, if several are folded */
    uint32_t folded_count; /* or 0 */
};

struct rungs {
    struct rung *items;
    size_t count, capacity;
};

node_id chain_head(const struct explorer *explorer, node_id id);
node_id chain_tail(struct explorer *explorer, node_id id);

/* Replaces the list with the rungs of the chain that begins at `head`. */
void chain_rungs(struct explorer *explorer, node_id head, struct rungs *rungs);

/* The rung that shows a node. */
struct rung chain_rung_of(struct explorer *explorer, node_id id);

/* Returns false if the node was not folded away. */
bool chain_unfold(struct explorer *explorer, node_id id);

/* Adds "12 calls: main → run", with as many of their names as fit. */
void chain_describe(struct explorer *explorer, struct rung rung, int columns, struct buffer *out);

/* ---- frame.c: what both views draw around the tree ---- */

/* Refreshes, and draws the heading, the options and the details of the cursor's node. Returns the
 * room that is left, which is none if it has said why there is no tree. */
struct area explorer_draw_frame(struct app *app, struct area area);

/* Whether it was a click on an option. */
bool explorer_mouse(struct app *app, const struct user_input *input);

/* The function of a node, or one with no name. */
struct function explorer_function(const struct explorer *explorer, node_id id);
bool explorer_matches(const struct explorer *explorer, node_id id);
struct label explorer_weight(const struct explorer *explorer, int64_t weight);

/* Adds "file.c:12", if the trace has it. */
void explorer_describe_source(struct explorer *explorer, node_id id, struct buffer *out);

/* ---- actions.c ---- */

bool explorer_has_option(const struct explorer *explorer, enum explorer_option option);
void explorer_toggle(struct app *app, int option);
void explorer_toggle_chains(struct app *app, int unused);
void explorer_focus_subtree(struct app *app, int unused);
void explorer_focus_function(struct app *app, int unused);
void explorer_widen(struct app *app, int unused);
void explorer_widen_fully(struct app *app, int unused);
void explorer_follow_heaviest(struct app *app, int unused);
void explorer_step_match(struct app *app, int is_backward);
void explorer_enter(struct app *app, int unused);

/* Switches to the Tree or the Flame view, with the whole tree of those blocks. */
void explorer_show_blocks(struct app *app, enum view_id view, const struct memory_filter *blocks,
                          const char *caption);

/* For `struct view`. */
bool explorer_back(struct app *app);
void explorer_search(struct app *app, struct text text);
void explorer_filter(struct app *app, struct text text);
void explorer_copy(struct app *app, struct buffer *out);

/* The end of both views' tables. */
/* clang-format off */
#define EXPLORER_ACTIONS \
    {"e", "heaviest", "Go to the end of the heaviest stack from here", explorer_follow_heaviest}, \
    {"<Enter>", "where", "Mark on the timeline where the function ran; unfold a chain", \
     explorer_enter, .hint = "Enter where"}, \
    {"n", "next-match", "Go to the next match of the search", explorer_step_match, false}, \
    {"N", "previous-match", "Go to the previous match", explorer_step_match, true}, \
    {.help = "Focus"}, \
    {"w + = f", "focus", "Zoom in on this subtree", explorer_focus_subtree, .hint = "w/s zoom"}, \
    {"s -", "widen", "Zoom out to the caller", explorer_widen, .hint = "/ search"}, \
    {"F", "focus-function", "Focus on this function, with all its calls merged", \
     explorer_focus_function, .hint = "F function"}, \
    {"0", "whole-tree", "Drop the focus, the filter and the search", explorer_widen_fully, \
     .hint = "& filter"}, \
    {.help = "Options"}, \
    {"i", "invert", "Invert: innermost functions first, callers below", explorer_toggle, \
     OPTION_INVERT}, \
    {"T", "top-functions", "List every function by its total", explorer_toggle, \
     OPTION_TOP_FUNCTIONS}, \
    {"t", "by-thread", "Separate the threads, or merge them", explorer_toggle, OPTION_BY_THREAD}, \
    {"a", "all-states", "Count waiting threads too, or only Running", explorer_toggle, \
     OPTION_ALL_STATES}, \
    {"S", "by-state", "Separate the states", explorer_toggle, OPTION_BY_STATE}, \
    {"H", "hide-system", "Hide system libraries, and charge their callers", explorer_toggle, \
     OPTION_HIDE_SYSTEM}, \
    {"r", "flatten-recursion", "Flatten recursion", explorer_toggle, OPTION_FLATTEN_RECURSION}, \
    {"L", "one-lane", "Keep to the thread or process selected on the timeline", explorer_toggle, \
     OPTION_ONE_LANE}, \
    {"b", "bytes", "Weigh by bytes allocated, or by samples", explorer_toggle, OPTION_BYTES}, \
    {"c", "chains", "Fold or unfold every chain of single calls", explorer_toggle_chains}
/* clang-format on */

#endif

/* The call tree that the Tree and Flame views both show, and the user's place in it.
 *
 * Keys only change what is wanted. tree_state_refresh() then redoes as little as it must: the
 * weights for a new range, or only the tree for new options. */
#ifndef TUI_VIEWS_CALLTREE_TREE_STATE_H
#define TUI_VIEWS_CALLTREE_TREE_STATE_H

#include "core/base/arith.h"
#include "core/query/calls/calltree.h"
#include "tui/views/calltree/weights.h"
#include "tui/widgets/change_columns.h"

enum tree_toggle {
    TOGGLE_INVERT,
    TOGGLE_TOP_FUNCTIONS,
    TOGGLE_BY_THREAD,
    TOGGLE_ALL_STATES,
    TOGGLE_BY_STATE,
    TOGGLE_HIDE_SYSTEM,
    TOGGLE_FLATTEN_RECURSION,
    TOGGLE_ONE_LANE,
    TOGGLE_BYTES,
    TOGGLE_EVENTS,
    TOGGLE_COUNT,
    TREE_TOGGLE_LIMIT,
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
    size_t cut_count;
    bool by_image, folds_recursion;
};

struct tree_state {
    struct stack_table *stacks; /* the document's */
    struct weights weights;
    struct tree_options options;
    struct buffer filter, search;
    bool flips_folding; /* of chains, from what suits the shape */

    struct calltree tree;
    struct yardstick yardstick; /* these two if it has a baseline */
    struct change_scale scale;
    int64_t edition; /* counts the times that it has been built */
    bool is_stale;
    bool has_been_drawn, is_put_off;
    node_id top;    /* ROOT_NODE, or the subtree in focus */
    node_id cursor; /* the top, or below it */
    ARRAY(struct node_flags) flags;
    ARRAY(struct narrowing) narrowings;

    struct area chips[TREE_TOGGLE_LIMIT], metric_chip; /* as last drawn, for the mouse */
};

/* ---- tree_state.c ---- */

/* The Tree view owns it, and the Flame view borrows it. */
struct tree_state *tree_state_of(struct app *app);

/* False while the tree is empty in a trace that has no samples to fill it. */
bool tree_has_content(struct app *app);
void tree_state_init(struct tree_state *state, struct document *document);
void tree_state_clear(struct tree_state *state);

/* Builds any tree of the same weights, through the same filter. */
bool tree_state_build(struct tree_state *state, struct calltree *tree, struct tree_options options,
                      const struct progress *progress);

/* False if it was interrupted. */
bool tree_state_refresh(struct app *app, struct progress progress);

/* Call it once for each frame. A profile with no clock opens on its tree, so if that is large, the
 * first frame goes without, and tree_work() then asks for another. */
bool tree_state_puts_off(struct app *app);
bool tree_work(struct app *app);

/* For an action that needs the tree: NULL if it is empty, or the user would not wait for it. */
struct tree_state *tree_state_ready(struct app *app);

static inline const struct tree_node *tree_node(const struct tree_state *state, node_id id)
{
    return calltree_node(&state->tree, id);
}

static inline bool tree_is_compared(const struct tree_state *state)
{
    return state->tree.before_root;
}

/* In a node's total. */
struct difference tree_difference(const struct tree_state *state, node_id id);

/* A node's total, and with a baseline that one's too, so that what is gone still has a size. */
double tree_size(const struct tree_state *state, node_id id);

struct node_flags *tree_flags(struct tree_state *state, node_id id);

/* The node itself if it is no deeper than that. */
node_id tree_ancestor(const struct tree_state *state, node_id id, uint32_t depth);

/* Opens the nodes above one. */
void tree_open_to(struct tree_state *state, node_id id);

/* Moves the cursor, and opens, unfolds and widens what it takes to show it. */
void tree_select(struct tree_state *state, node_id id);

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

node_id chain_head(const struct tree_state *state, node_id id);

/* Replaces the list with the rungs of the chain that begins at `head`. */
void chain_rungs(struct tree_state *state, node_id head, struct rungs *rungs);

/* The rung that shows a node. */
struct rung chain_rung_of(struct tree_state *state, node_id id);

/* Returns false if the node was not folded away. */
bool chain_unfold(struct tree_state *state, node_id id);

/* Adds "12 calls: main → run", with as many of their names as fit. */
void chain_describe(struct tree_state *state, struct rung rung, int columns, struct buffer *out);

/* ---- frame.c: what both views draw around the tree ---- */

/* Refreshes, and draws the heading, the options and the details of the cursor's node. Returns the
 * room that is left, which is none if it has said why there is no tree. */
struct area tree_draw_frame(struct app *app, struct area area);

/* Adds what keeps the weights from being all of the range's: the lane, the filter and the cuts. */
void tree_describe_weighing(struct app *app, struct buffer *out);

/* Whether it was a click on an option. */
bool tree_mouse(struct app *app, const struct user_input *input);

/* The function of a node, or one with no name. */
struct function tree_function(const struct tree_state *state, node_id id);
bool tree_is_inlined(const struct tree_state *state, node_id id);
bool tree_matches(const struct tree_state *state, node_id id);
struct label tree_weight(const struct tree_state *state, int64_t weight);

/* Adds "file.c:12", if the trace has it. */
void tree_describe_source(struct tree_state *state, node_id id, struct buffer *out);

/* ---- actions.c ---- */

bool tree_toggle_is_on(const struct tree_state *state, enum tree_toggle toggle);
void tree_toggle(struct app *app, int toggle);
void tree_toggle_inlined(struct app *app, int unused);
void tree_toggle_chains(struct app *app, int unused);
void tree_focus_subtree(struct app *app, int unused);
void tree_focus_function(struct app *app, int unused);
void tree_widen(struct app *app, int unused);
void tree_widen_fully(struct app *app, int unused);
void tree_follow_heaviest(struct app *app, int unused);
void tree_step_match(struct app *app, int is_backward);
void tree_enter(struct app *app, int unused);

/* Call before a narrowing that Esc should take back. */
void tree_remember(struct app *app);

/* For `struct view`. */
struct frame_choice tree_chosen_frame(struct app *app);
bool tree_back(struct app *app);
void tree_search(struct app *app, struct text text);
void tree_filter(struct app *app, struct text text);
void tree_copy(struct app *app, struct buffer *out);

/* ---- choosing.c ---- */

bool tree_choose(struct app *app, enum choice choice, const char *name, struct error *error);

/* ---- surgery.c ---- */

/* The first two take an enum cut_kind. */
void tree_cut_function(struct app *app, int kind);
void tree_cut_image(struct app *app, int kind);
void tree_toggle_by_image(struct app *app, int unused);
void tree_toggle_folding(struct app *app, int unused);

/* The end of both views' tables. */
/* clang-format off */
#define TREE_ACTIONS \
    {"e", "heaviest", "Go to the end of the heaviest stack from here", tree_follow_heaviest, \
     .hint = "u source"}, \
    {"<Enter>", "where", "Mark on the timeline where the function ran; unfold a chain", \
     tree_enter, .hint = "Enter where"}, \
    {"n", "next-match", "Go to the next match of the search", tree_step_match, false}, \
    {"N", "previous-match", "Go to the previous match", tree_step_match, true}, \
    {.help = "Focus"}, \
    {"w + = f", "focus", "Zoom in on this subtree", tree_focus_subtree, .hint = "w/s zoom"}, \
    {"s -", "widen", "Zoom out to the caller", tree_widen, .hint = "/ search"}, \
    {"F", "focus-function", "Focus on this function, with all its calls merged", \
     tree_focus_function, .hint = "F function"}, \
    {"0", "whole-tree", "Drop the focus, surgery, filter and search", tree_widen_fully, \
     .hint = "& filter"}, \
    {.help = "Surgery, which Esc undoes"}, \
    {"d", "charge", "Charge this function to its callers", tree_cut_function, CUT_CHARGE, \
     "B callers"}, \
    {"D", "charge-image", "Charge its whole image to its callers", tree_cut_image, CUT_CHARGE}, \
    {"p", "prune", "Prune the stacks that hold this function", tree_cut_function, CUT_PRUNE}, \
    {"P", "prune-image", "Prune the stacks that hold its image", tree_cut_image, CUT_PRUNE}, \
    {"A", "by-image", "Sum by image, or by function", tree_toggle_by_image}, \
    {"R", "fold-recursion", "Fold recursion through other functions too", tree_toggle_folding}, \
    {.help = "Options"}, \
    {"i", "invert", "Invert: innermost functions first, callers below", tree_toggle, \
     TOGGLE_INVERT}, \
    {"T", "top-functions", "List every function by its total", tree_toggle, \
     TOGGLE_TOP_FUNCTIONS}, \
    {"t", "by-thread", "Separate the threads, or merge them", tree_toggle, TOGGLE_BY_THREAD}, \
    {"a", "all-states", "Count waiting threads too, or only Running", tree_toggle, \
     TOGGLE_ALL_STATES}, \
    {"S", "by-state", "Separate the states", tree_toggle, TOGGLE_BY_STATE}, \
    {"H", "hide-system", "Hide system libraries, and charge their callers", tree_toggle, \
     TOGGLE_HIDE_SYSTEM}, \
    {"I", "inlined", "Hide inlined functions, or show them", tree_toggle_inlined}, \
    {"r", "flatten-recursion", "Flatten recursion", tree_toggle, TOGGLE_FLATTEN_RECURSION}, \
    {"L", "one-lane", "Keep to the thread or process selected on the timeline", tree_toggle, \
     TOGGLE_ONE_LANE}, \
    {"b", "bytes", "Weigh by bytes allocated, or by samples", tree_toggle, TOGGLE_BYTES}, \
    {"E", "stacks-of", "Take the stacks of the next sort of event, or the samples", tree_toggle, \
     TOGGLE_EVENTS}, \
    {"#", "by-count", "Count the events, or weigh them by their lengths", tree_toggle, \
     TOGGLE_COUNT}, \
    {"c", "chains", "Fold or unfold every chain of single calls", tree_toggle_chains}
/* clang-format on */

#endif

/* One function of a call tree, with all its calls merged: its weight by caller, by callee and by
 * line. The tree's shape does not matter, but it should fold no recursion and have no focus.
 *
 * A stack counts once towards each figure, however often it holds that call or that line. So under
 * recursion the parts can add up to more than the function's total, but no part is more.
 *
 * If the tree has a baseline, each figure has one too, and "heaviest" means changed most. */
#ifndef CORE_QUERY_CALLS_BREAKDOWN_H
#define CORE_QUERY_CALLS_BREAKDOWN_H

#include "core/query/calls/calltree.h"

enum neighbour_role {
    NEIGHBOUR_CALLER,
    NEIGHBOUR_SELF,
    NEIGHBOUR_CALLEE,
};

struct neighbour {
    enum neighbour_role role;
    function_id function;
    frame_id frame; /* a caller's is where it calls; any other's is on its own heaviest line */
    uint32_t line_position; /* among `line_calls`: the line that makes the call */
    BOTH_SUMS;              /* with no self */
    double rank;
    const char *name;
};

struct neighbour_list {
    struct neighbour *items;
    size_t count, capacity;
};

struct line_weight {
    const char *file; /* "" if it is not known */
    uint32_t line;    /* 0 likewise */
    frame_id frame;   /* one that lies on it */
    BOTH_SUMS;
    double rank;                   /* see calltree_rank() */
    size_t first_call, call_count; /* among `line_calls`, heaviest first */
};

/* It borrows its texts from the tree's frames. */
struct breakdown {
    function_id function;
    BOTH_SUMS;

    /* The callers, the function and the callees, each heaviest first. Empty if it is not in the
     * tree. A function that calls itself is in all three. */
    struct neighbour_list neighbours;
    double greatest_rank; /* among those */

    ARRAY(struct line_weight) lines; /* in no order */
    struct neighbour_list line_calls;
};

/* Replaces what it held. */
void breakdown_make(struct breakdown *breakdown, const struct calltree *tree, function_id function);
void breakdown_clear(struct breakdown *breakdown);

/* The options for such a tree, which weighs the same stacks as one with `options`, but for their
 * focus. */
struct tree_options breakdown_tree_options(struct tree_options options, function_id function);

#endif

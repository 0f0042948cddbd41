/* Private to the call tree: the layer under its nodes.
 *
 * Calls are the profile's stacks as a prefix tree, with the options applied and the weights summed.
 * Two calls of one function from different lines stay apart, so building needs no lookups; a node
 * merges them as its members. Callers come before callees, and a group's calls follow it.
 * A baseline's calls come last, under a root of their own, and are merged in the same way. */
#ifndef CORE_QUERY_CALLS_CALLS_H
#define CORE_QUERY_CALLS_CALLS_H

#include "core/base/arith.h"
#include "core/query/calls/calltree.h"

typedef uint32_t call_id;

#define ROOT_CALL ((call_id)1)

#define TREE_STAGE "Building the call tree"

struct call {
    call_id parent, first_child, next_sibling;
    uint32_t key; /* as for a node */
    frame_id frame;
    uint32_t count, self_count;
    enum node_kind kind;
    int64_t total, self;
};

struct call_squares {
    double total, self;
};

struct member {
    call_id call;

    /* Whose weight it carries: its own, or in an inverted tree that of the innermost call. Among
     * top functions it is 0 for a recursive call, whose total is already counted. */
    call_id source;
};

bool calls_build(struct calltree *tree, const struct profile *profile,
                 const struct tree_baseline *baseline, const struct progress *progress);

static inline bool call_is_before(const struct calltree *tree, call_id id)
{
    return tree->before_root && id >= tree->before_root;
}

static inline double squares_of_equal(int64_t weight, int64_t count)
{
    return count ? (double)weight * (double)weight / (double)count : 0;
}

static inline struct sums call_sums(const struct calltree *tree, call_id id)
{
    const struct call *call = &tree->calls.items[id];
    struct sums sums = {call->total, call->self, call->count, call->self_count};
    if (tree->squares.count) {
        sums.squares = tree->squares.items[id].total;
        sums.self_squares = tree->squares.items[id].self;
    } else if (tree->before_root) {
        const double square = tree->equal_squares[call_is_before(tree, id)];
        sums.squares = square * call->count;
        sums.self_squares = square * call->self_count;
    }
    return sums;
}

static inline void sums_add_total(struct sums *sums, struct sums part)
{
    sums->total = saturating_add(sums->total, part.total);
    sums->count += part.count;
    sums->squares += part.squares;
}

static inline void sums_add_self(struct sums *sums, struct sums part)
{
    sums->self = saturating_add(sums->self, part.self);
    sums->self_count += part.self_count;
    sums->self_squares += part.self_squares;
}

/* Counts the calls of each class at and above one call. */
struct call_path {
    const uint32_t *classes; /* by call_id; or NULL, for functions */
    uint32_t *counts;
    call_id end;
};

static inline uint32_t call_class(const struct call *calls, const uint32_t *classes, call_id id)
{
    return classes ? classes[id] : calls[id].kind == NODE_FUNCTION ? calls[id].key : 0;
}

/* Callers have lower ids, so the two ends climb by turns to the caller that they share. Calls are
 * made in the order of their samples, so that is seldom far. */
static inline void call_path_move(struct call_path *path, const struct call *calls, call_id end)
{
    for (call_id old = path->end, new = end; old != new;) {
        if (old > new) {
            path->counts[call_class(calls, path->classes, old)]--;
            old = calls[old].parent;
        } else {
            path->counts[call_class(calls, path->classes, new)]++;
            new = calls[new].parent;
        }
    }
    path->end = end;
}

typedef void call_visitor(void *context, call_id id, bool is_outermost);

/* Visits each function's call below `top`, callers first, and tells whether no caller is of that
 * function. */
void calls_walk(const struct calltree *tree, call_id top, call_visitor *visit, void *context);

/* The same for both sides of the tree, with other classes than functions. They are given by
 * call_id, from 1 to `class_count`, and a call with 0 is not visited. */
void calls_walk_classes(const struct calltree *tree, const uint32_t *classes, size_t class_count,
                        call_visitor *visit, void *context);

#endif

/* The call tree behind the Tree and Flame views and the `top`, `tree` and `diff` reports.
 *
 *     profile_add_samples(&profile, &selection, &progress);
 *     calltree_build(&tree, &stacks, &profile, &options, &progress);
 *     const struct node_span children = calltree_children(&tree, ROOT_NODE);
 *
 * A node's children are made when they are first asked for, since an inverted tree in full can be
 * thirty times the size of its stacks. Node ids last as long as the tree; pointers do not.
 *
 * A tree that is built against a baseline has the nodes of both sides, each with both weights. */
#ifndef CORE_QUERY_CALLS_CALLTREE_H
#define CORE_QUERY_CALLS_CALLTREE_H

#include "core/query/calls/cuts.h"
#include "core/query/calls/line_contest.h"
#include "core/query/calls/profile.h"

enum tree_shape {
    TREE_TOP_DOWN,
    TREE_INVERTED,      /* the innermost functions first, and their callers below them */
    TREE_TOP_FUNCTIONS, /* every function first, and all that it calls below it */
};

/* Zeroed options give one top-down tree of what was running. */
struct tree_options {
    enum tree_shape shape;
    bool by_thread;
    bool all_states;         /* and not only what state_uses_cpu() */
    bool by_state;           /* implies all states; within each thread, if by thread */
    bool hides_system;       /* a system function's time goes to the code that called it */
    bool flattens_recursion; /* a function that calls itself is one node */
    function_id focus;       /* only stacks that hold it, from its outermost call inwards */

    bool folds_recursion; /* a stack goes back to a function that it meets again: a b a c is a c */
    bool by_image;        /* each run of calls within an image is one node */
    struct cut_list cuts; /* borrowed, and read only while a tree is built */
    function_id spared;   /* is neither hidden nor charged */
};

/* Folding takes stacks from functions' totals, which a list of all functions must keep. */
static inline bool tree_folds_recursion(const struct tree_options *options)
{
    return options->folds_recursion && options->shape != TREE_TOP_FUNCTIONS;
}

typedef uint32_t node_id; /* 0 means none */

#define ROOT_NODE ((node_id)1)

enum node_kind {
    NODE_ROOT,
    NODE_THREAD,
    NODE_STATE,
    NODE_FUNCTION,
};

/* What some calls weigh. */
struct sums {
    int64_t total, self;          /* in an inverted tree, only the innermost functions have self */
    int64_t count, self_count;    /* the samples behind those */
    double squares, self_squares; /* of their weights, summed; only in a comparison */
};

static inline struct sums self_as_total(struct sums sums)
{
    return (struct sums){
        .total = sums.self, .count = sums.self_count, .squares = sums.self_squares};
}

/* Members for what is weighed: `total` and the rest, which are also `after`, and the baseline's. */
#define BOTH_SUMS                                   \
    union {                                         \
        struct sums after;                          \
        struct {                                    \
            int64_t total, self, count, self_count; \
            double squares, self_squares;           \
        };                                          \
    };                                              \
    struct sums before

/* Siblings have consecutive ids. The first is the heaviest, or the one that changed most. */
struct node_span {
    node_id first;
    uint32_t count;
};

struct tree_node {
    enum node_kind kind;
    union {
        uint32_t key;    /* tells it from its siblings */
        owner_id thread; /* see node_thread() */
        enum state state;
        function_id function;
    };
    frame_id frame; /* on the function's heaviest line here that is known; or 0 */
    node_id parent;
    uint32_t depth; /* 0 for the root */
    BOTH_SUMS;
    bool has_children;

    /* Private. */
    struct node_span children;
    size_t first_member, member_count;
};

/* Between two recordings, a node stands for all the threads of one name. Then this is 0. */
static inline owner_id node_thread(const struct tree_node *node)
{
    return node->thread < FIRST_NAMED_FRAME ? node->thread : 0;
}

/* The samples of both sides. */
static inline int64_t node_samples(const struct tree_node *node)
{
    return node->count + node->before.count;
}

/* The old side of a comparison. Functions are matched by name and image, and threads by name. */
struct tree_baseline {
    struct stack_table *stacks;    /* the tree's own, or another trace's */
    const struct profile *profile; /* both should keep their weights apart */
    double divisor;                /* of its weights, to set them beside the others; more than 0 */
};

/* A zeroed tree is fit only to build or to clear. */
struct calltree {
    struct stack_table *stacks;
    struct tree_options options;
    double before_divisor; /* 0 if it has no baseline */
    uint32_t before_root;  /* the call that the baseline's hang from, or 0 */
    ARRAY(struct tree_node) nodes;
    ARRAY(struct call) calls;
    ARRAY(struct call_squares) squares; /* by call, in a comparison of unequal weights */
    double equal_squares[2];            /* or else of each sample: the new side's, the baseline's */
    ARRAY(struct member) members;
    ARRAY(uint32_t) child_numbers; /* by function_id; all 0 but while children are made */
    ARRAY(uint32_t) open_counts;   /* likewise, but while the calls are walked */
    struct line_contest contest;   /* empty but while children are made */
};

/* Replaces what the tree held; a cancel leaves a bare root. The tree borrows `stacks`, which it
 * loads, but not the profile. */
bool calltree_build(struct calltree *tree, struct stack_table *stacks,
                    const struct profile *profile, const struct tree_options *options,
                    const struct progress *progress);

/* The same, with a baseline unless that is NULL. The tree needs nothing of it afterwards. */
bool calltree_build_against(struct calltree *tree, struct stack_table *stacks,
                            const struct profile *profile, const struct tree_baseline *baseline,
                            const struct tree_options *options, const struct progress *progress);
void calltree_clear(struct calltree *tree);

/* Valid until more children are made. To focus on a subtree, draw from its node. */
static inline const struct tree_node *calltree_node(const struct calltree *tree, node_id id)
{
    return &tree->nodes.items[id < tree->nodes.count ? id : 0];
}

struct node_span calltree_children(struct calltree *tree, node_id id);

/* A weight as a share of the root's total, from 0 to 100. */
double calltree_percent(const struct calltree *tree, int64_t weight);

/* The size of the change in the total; with no baseline, that is the total. */
double calltree_rank(const struct calltree *tree, struct sums before, struct sums after);

/* By function_id, for the caller to free. */
struct function_sums {
    struct sums *before, *after;
};

/* Of a tree that has a baseline. */
struct function_sums calltree_sum_functions(const struct calltree *tree);

/* Adds the name of a node's function or state, or its thread's name and process. */
void calltree_describe(const struct calltree *tree, node_id id, struct buffer *out);

/* The end of the heaviest stack through a node; its parents are that stack. */
node_id calltree_heaviest(struct calltree *tree, node_id id);

/* The node of `tree` at the same path as a node of `other`, or 0. Both must share their stacks.
 * It keeps a cursor in place when the range changes. */
node_id calltree_counterpart(struct calltree *tree, const struct calltree *other, node_id id);

/* The next function after `from` whose name contains the text, in the order of a fully opened
 * tree. It wraps around, and gives 0 if there is none. */
node_id calltree_search(struct calltree *tree, node_id from, struct text text, bool is_backward);

struct function_weight {
    function_id function;
    frame_id frame;      /* on its heaviest known line: by self, and then by total */
    int64_t total, self; /* a stack counts once in `total`, however often it holds the function */
    int64_t count, self_count;
};

struct function_list {
    struct function_weight *items;
    size_t count, capacity;
};

/* Replaces the list with every function of the tree, by self and then by total, heaviest first. The
 * baseline does not count. */
void calltree_functions(const struct calltree *tree, struct function_list *list);

/* The most functions that one stack holds, each counted once. */
uint32_t calltree_most_functions_in_a_stack(const struct calltree *tree);

/* The tree's function of that name; of several in different images, the heaviest. Or 0. */
function_id calltree_find_function(const struct calltree *tree, const char *name,
                                   struct error *error);

#endif

#include "core/query/compare/call_changes.h"

#include "core/base/arith.h"

/* Standard errors that make a change real: one call in some hundreds strays this far by chance. */
#define ERRORS_ALLOWED 3

/* Either node may be 0, which weighs nothing and has no children. */
struct call_pair {
    node_id before, after;
    function_id function;
    double growth;
    int branch_depth;
    bool has_siblings;
};

struct call_pairs {
    struct call_pair *items;
    size_t count, capacity;
};

struct tree_comparison {
    struct calltree *before, *after;
    double before_count, least_total;
    struct call_pairs pending; /* a stack, since recursion would go as deep as the input does */
};

static struct node_span children_of(struct calltree *tree, node_id id)
{
    return id ? calltree_children(tree, id) : (struct node_span){0};
}

static void pair_children(struct call_pairs *pairs, const struct tree_comparison *comparison,
                          struct call_pair parent)
{
    const struct node_span before = children_of(comparison->before, parent.before);
    const struct node_span after = children_of(comparison->after, parent.after);
    struct map positions = {0};
    for (node_id id = after.first; id < after.first + after.count; id++) {
        const function_id function = calltree_node(comparison->after, id)->function;
        ARRAY_PUSH(pairs, (struct call_pair){0, id, function});
        map_put(&positions, function, (uint32_t)pairs->count);
    }
    for (node_id id = before.first; id < before.first + before.count; id++) {
        const function_id function = calltree_node(comparison->before, id)->function;
        const uint32_t position = map_get(&positions, function);
        if (position && position <= pairs->count)
            pairs->items[position - 1].before = id;
        else
            ARRAY_PUSH(pairs, (struct call_pair){id, 0, function});
    }
    map_clear(&positions);
}

/* Least first, so that the greatest comes off the stack first. */
static int compare_growth(const void *left, const void *right)
{
    const struct call_pair *a = left, *b = right;
    const int order = COMPARE(a->growth, b->growth);
    return order ? order : COMPARE(b->function, a->function);
}

static void push_children(struct tree_comparison *comparison, struct call_pair parent)
{
    struct call_pairs children = {0};
    pair_children(&children, comparison, parent);
    size_t kept = 0;
    ARRAY_EACH (struct call_pair, child, &children) {
        const double before = (double)calltree_node(comparison->before, child->before)->total /
                              comparison->before_count;
        const double after = (double)calltree_node(comparison->after, child->after)->total;
        child->growth = after - before;
        if (MAX(before, after) >= comparison->least_total)
            children.items[kept++] = *child;
    }
    children.count = kept;
    ARRAY_SORT(&children, compare_growth);
    ARRAY_EACH (struct call_pair, child, &children) {
        child->has_siblings = kept > 1;
        child->branch_depth = parent.branch_depth + child->has_siblings;
        ARRAY_PUSH(&comparison->pending, *child);
    }
    ARRAY_CLEAR(&children);
}

static struct call_change change_of(const struct tree_comparison *comparison, struct call_pair pair)
{
    const struct tree_node *a = calltree_node(comparison->before, pair.before);
    const struct tree_node *b = calltree_node(comparison->after, pair.after);
    const struct function_change change = {
        stack_table_function(comparison->after->stacks, pair.function),
        pair.after ? pair.function : 0,
        sampled_difference((struct sampled){a->self, a->self_count}, comparison->before_count,
                           (struct sampled){b->self, b->self_count}, ERRORS_ALLOWED),
        sampled_difference((struct sampled){a->total, a->count}, comparison->before_count,
                           (struct sampled){b->total, b->count}, ERRORS_ALLOWED),
        b->frame,
    };
    return (struct call_change){change, pair.branch_depth, pair.has_siblings};
}

void changes_of_calls(struct call_changes *changes, struct calltree *before, double before_count,
                      struct calltree *after, double least_share)
{
    struct tree_comparison comparison = {before, after, before_count > 0 ? before_count : 1};
    comparison.least_total =
        least_share * MAX((double)calltree_node(before, ROOT_NODE)->total / comparison.before_count,
                          (double)calltree_node(after, ROOT_NODE)->total);
    comparison.least_total = MAX(comparison.least_total, 1 / comparison.before_count);
    push_children(&comparison, (struct call_pair){ROOT_NODE, ROOT_NODE});
    while (comparison.pending.count) {
        const struct call_pair pair = comparison.pending.items[--comparison.pending.count];
        ARRAY_PUSH(changes, change_of(&comparison, pair));
        push_children(&comparison, pair);
    }
    ARRAY_CLEAR(&comparison.pending);
}

/* Nodes. Each stands for some calls, its members, and its children come from merging the calls next
 * to those by function: their callees, or in an inverted tree their callers. */
#include "core/base/arith.h"
#include "core/query/calls/calls.h"
#include "core/query/event.h"

#include <math.h>

#define PREFETCH_DISTANCE 8

/* The children of one node while they are gathered. */
struct brood {
    struct calltree *tree;
    struct pace *pace;
    ARRAY(struct gathered) gathered;
    ARRAY(struct child) children;
    struct map group_numbers; /* as `child_numbers`, for threads and states */
};

struct child {
    struct tree_node node;
    double rank;
    const char *name; /* orders equal weights, so that the order does not follow the ids */
};

struct gathered {
    struct member member;
    uint32_t position; /* of its child */
};

/* Returns its position, from 1. */
static uint32_t add_child(struct brood *brood, const struct call *call)
{
    const function_id function = call->kind == NODE_FUNCTION ? call->key : 0;
    ARRAY_PUSH(&brood->children,
               (struct child){.node = {.kind = call->kind, .key = call->key},
                              .name = stack_table_function(brood->tree->stacks, function).name});
    return (uint32_t)brood->children.count;
}

static uint32_t position_for(struct brood *brood, const struct call *call)
{
    if (call->kind != NODE_FUNCTION) {
        if (!map_get(&brood->group_numbers, call->key))
            map_put(&brood->group_numbers, call->key, add_child(brood, call));
        return map_get(&brood->group_numbers, call->key) - 1;
    }
    uint32_t *number = &brood->tree->child_numbers.items[call->key];
    if (!*number)
        *number = add_child(brood, call);
    return *number - 1;
}

static inline void gather(struct brood *brood, struct member member)
{
    const struct call *calls = brood->tree->calls.items;
    const struct call *call = &calls[member.call], *source = &calls[member.source];
    const bool is_inverted =
        brood->tree->options.shape == TREE_INVERTED && call->kind == NODE_FUNCTION;
    const int64_t weight = is_inverted ? source->self : source->total;
    const uint32_t position = position_for(brood, call);
    pace_step(brood->pace);

    struct tree_node *node = &brood->children.items[position].node;
    const bool is_before = call_is_before(brood->tree, member.call);
    struct sums *sums = is_before ? &node->before : &node->after;
    const struct sums carried = call_sums(brood->tree, member.source);
    sums_add_total(sums, is_inverted ? self_as_total(carried) : carried);
    if (!is_inverted || call == source)
        sums_add_self(sums, call_sums(brood->tree, member.call));
    /* Members serve only to make children. */
    if (is_inverted ? calls[call->parent].kind == NODE_FUNCTION : source->first_child != 0) {
        ARRAY_PUSH(&brood->gathered, (struct gathered){member, position});
        node->member_count++;
        node->has_children = true;
    }
    if (!is_before)
        line_contest_add(&brood->tree->contest, brood->tree->stacks,
                         (struct contender){position, call->frame, weight});
    else if (!node->frame && call->frame < FIRST_NAMED_FRAME)
        node->frame = call->frame; /* it stays only if the function is gone */
}

/* Thousands of functions' sums do not fit in the nearest caches. */
static inline __attribute__((always_inline)) void prefetch_sums(const struct brood *brood,
                                                                size_t id)
{
    const struct calltree *tree = brood->tree;
    if (id >= tree->calls.count || tree->calls.items[id].kind != NODE_FUNCTION)
        return;
    const uint32_t number = tree->child_numbers.items[tree->calls.items[id].key];
    if (number) {
        __builtin_prefetch(&brood->children.items[number - 1].node.after, 1);
        __builtin_prefetch(&brood->children.items[number - 1].node.member_count, 1);
    }
}

static void gather_any(void *context, call_id id, bool is_outermost)
{
    struct brood *brood = context;
    prefetch_sums(brood, (size_t)id + PREFETCH_DISTANCE);
    if (is_outermost || brood->tree->calls.items[id].self_count)
        gather(brood, (struct member){id, is_outermost ? id : 0});
}

static void gather_innermost(struct brood *brood, call_id group)
{
    const struct calltree *tree = brood->tree;
    for (call_id id = group + 1;
         id < tree->calls.count && tree->calls.items[id].kind == NODE_FUNCTION; id++)
        if (tree->calls.items[id].self_count)
            gather(brood, (struct member){id, id});
}

static void gather_next_to(struct brood *brood, struct member member)
{
    const struct call *calls = brood->tree->calls.items, *call = &calls[member.call];
    const enum tree_shape shape = brood->tree->options.shape;
    const bool holds_stacks =
        call->kind != NODE_FUNCTION && calls[call->first_child].kind == NODE_FUNCTION;
    if (shape == TREE_INVERTED && call->kind == NODE_FUNCTION) {
        if (calls[call->parent].kind == NODE_FUNCTION)
            gather(brood, (struct member){call->parent, member.source});
    } else if (shape == TREE_INVERTED && holds_stacks) {
        gather_innermost(brood, member.call);
    } else if (shape == TREE_TOP_FUNCTIONS && holds_stacks) {
        calls_walk(brood->tree, member.call, gather_any, brood);
    } else if (member.source) {
        for (call_id id = call->first_child; id; id = calls[id].next_sibling)
            if (calls[id].count)
                gather(brood, (struct member){id, id});
    }
}

/* Moves the members into the tree, with each child's together. */
static void store_members(struct brood *brood)
{
    struct calltree *tree = brood->tree;
    ARRAY_RESERVE(&tree->members, tree->members.count + brood->gathered.count);
    prefer_large_pages(tree->members.items + tree->members.count,
                       brood->gathered.count * sizeof(struct member));
    ARRAY_EACH (struct child, child, &brood->children) {
        child->node.first_member = tree->members.count;
        tree->members.count += child->node.member_count;
        child->node.member_count = 0;
        if (child->node.kind == NODE_FUNCTION)
            tree->child_numbers.items[child->node.function] = 0;
    }
    ARRAY_EACH (const struct gathered, gathered, &brood->gathered) {
        struct tree_node *node = &brood->children.items[gathered->position].node;
        tree->members.items[node->first_member + node->member_count++] = gathered->member;
        pace_step(brood->pace);
    }
}

static int compare_children(const void *left, const void *right)
{
    const struct child *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    if (a->node.total != b->node.total)
        return COMPARE(b->node.total, a->node.total);
    const int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->node.key, b->node.key);
}

static struct node_span make_children(struct calltree *tree, node_id id, struct pace *pace)
{
    const struct tree_node parent = *calltree_node(tree, id);
    if (!parent.has_children || parent.children.first)
        return parent.children;

    struct brood brood = {tree, pace};
    for (size_t i = 0; i < parent.member_count; i++)
        gather_next_to(&brood, tree->members.items[parent.first_member + i]);
    store_members(&brood);
    line_contest_decide(&tree->contest, tree->stacks->frames);
    ARRAY_EACH (const struct contender, winner, &tree->contest.contenders)
        if (winner->owner < brood.children.count)
            brood.children.items[winner->owner].node.frame = winner->frame;
    tree->contest.contenders.count = 0;
    ARRAY_EACH (struct child, child, &brood.children)
        child->rank = calltree_rank(tree, child->node.before, child->node.after);
    ARRAY_SORT(&brood.children, compare_children);

    const struct node_span span = {(node_id)tree->nodes.count, (uint32_t)brood.children.count};
    ARRAY_EACH (struct child, child, &brood.children) {
        child->node.parent = id;
        child->node.depth = parent.depth + 1;
        ARRAY_PUSH(&tree->nodes, child->node);
    }
    tree->nodes.items[id].children = span;
    ARRAY_CLEAR(&brood.gathered);
    ARRAY_CLEAR(&brood.children);
    map_clear(&brood.group_numbers);
    return span;
}

struct node_span calltree_children(struct calltree *tree, node_id id)
{
    return make_children(tree, id, &(struct pace){&(struct progress){0}});
}

/* The first functions are made from every call, which takes long enough to need progress. */
static bool make_first_functions(struct calltree *tree, const struct progress *progress)
{
    struct pace pace = {progress, TREE_STAGE};
    for (node_id id = ROOT_NODE; id < tree->nodes.count && !pace.is_cancelled; id++)
        if (tree->nodes.items[id].kind != NODE_FUNCTION)
            make_children(tree, id, &pace);
    return !pace.is_cancelled;
}

static void make_root(struct calltree *tree)
{
    ARRAY_RESIZE(&tree->child_numbers, tree->stacks->functions.count);
    ARRAY_RESIZE(&tree->open_counts, tree->stacks->functions.count);
    ARRAY_PUSH(&tree->members, (struct member){ROOT_CALL, ROOT_CALL});
    if (tree->before_root)
        ARRAY_PUSH(&tree->members, (struct member){tree->before_root, tree->before_root});
    struct tree_node root = {.after = call_sums(tree, ROOT_CALL),
                             .before = call_sums(tree, tree->before_root),
                             .member_count = tree->members.count};
    root.has_children = node_samples(&root) > 0;
    ARRAY_PUSH(&tree->nodes, (struct tree_node){0});
    ARRAY_PUSH(&tree->nodes, root);
}

bool calltree_build(struct calltree *tree, struct stack_table *stacks,
                    const struct profile *profile, const struct tree_options *options,
                    const struct progress *progress)
{
    return calltree_build_against(tree, stacks, profile, NULL, options, progress);
}

bool calltree_build_against(struct calltree *tree, struct stack_table *stacks,
                            const struct profile *profile, const struct tree_baseline *baseline,
                            const struct tree_options *options, const struct progress *progress)
{
    calltree_clear(tree);
    tree->stacks = stacks;
    tree->options = *options;
    if (stack_table_load(stacks, progress) &&
        (!baseline || stack_table_load(baseline->stacks, progress)) &&
        calls_build(tree, profile, baseline, progress)) {
        make_root(tree);
        if (make_first_functions(tree, progress))
            return true;
    }
    calltree_clear(tree);
    ARRAY_RESIZE(&tree->nodes, ROOT_NODE + 1);
    return false;
}

void calltree_clear(struct calltree *tree)
{
    ARRAY_CLEAR(&tree->nodes);
    ARRAY_CLEAR(&tree->calls);
    ARRAY_CLEAR(&tree->squares);
    ARRAY_CLEAR(&tree->members);
    ARRAY_CLEAR(&tree->child_numbers);
    ARRAY_CLEAR(&tree->open_counts);
    line_contest_clear(&tree->contest);
    tree->before_root = 0;
    tree->before_divisor = 0;
}

double calltree_percent(const struct calltree *tree, int64_t weight)
{
    const int64_t whole = calltree_node(tree, ROOT_NODE)->total;
    return whole ? 100 * (double)weight / (double)whole : 0;
}

double calltree_rank(const struct calltree *tree, struct sums before, struct sums after)
{
    return fabs((double)after.total -
                (tree->before_root ? (double)before.total / tree->before_divisor : 0));
}

static void describe_thread(struct trace *trace, owner_id thread, struct buffer *out)
{
    const struct lane *lane = trace_lane(trace, trace_thread_lane(trace, thread));
    const struct owner_info owner = owner_lookup(trace, thread);
    buffer_add_string(out, lane->id ? lane->title : thread ? owner.name.text : "Unknown thread");
    if (owner.process.text[0])
        buffer_printf(out, " (%s)", owner.process.text);
}

void calltree_describe(const struct calltree *tree, node_id id, struct buffer *out)
{
    const struct tree_node *node = calltree_node(tree, id);
    switch (node->kind) {
    case NODE_ROOT:
        buffer_add_string(out, "All");
        break;
    case NODE_THREAD:
        if (node->key >= FIRST_NAMED_FRAME)
            buffer_add_string(out, frames_get(tree->stacks->frames, node->key)->name);
        else
            describe_thread(tree->stacks->frames->trace, node->thread, out);
        break;
    case NODE_STATE:
        buffer_add_string(out, node->state ? state_name(node->state) : "(no state)");
        break;
    case NODE_FUNCTION:
        buffer_add_string(out, stack_table_function(tree->stacks, node->function).name);
        break;
    }
}

node_id calltree_heaviest(struct calltree *tree, node_id id)
{
    for (struct node_span children; (children = calltree_children(tree, id)).count;)
        id = children.first;
    return id;
}

static node_id child_like(struct calltree *tree, node_id parent, const struct tree_node *model)
{
    const enum node_kind kind = model->kind;
    const uint32_t key = model->key;
    const struct node_span children = calltree_children(tree, parent);
    for (node_id id = children.first; id < children.first + children.count; id++)
        if (tree->nodes.items[id].kind == kind && tree->nodes.items[id].key == key)
            return id;
    return 0;
}

node_id calltree_counterpart(struct calltree *tree, const struct calltree *other, node_id id)
{
    ARRAY(node_id) path = {0};
    for (; id > ROOT_NODE; id = calltree_node(other, id)->parent)
        ARRAY_PUSH(&path, id);
    while (id && path.count)
        id = child_like(tree, id, calltree_node(other, path.items[--path.count]));
    ARRAY_CLEAR(&path);
    return id;
}

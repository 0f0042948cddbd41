/* A call tree by function: the flat list, and search. */
#include "core/base/arith.h"
#include "core/base/thread.h"
#include "core/query/calls/calls.h"
#include "core/query/suggestions.h"

struct function_sum {
    struct function_weight weight;
    const char *name;
};

struct function_totals {
    const struct calltree *tree;
    struct function_sum *sums; /* by function_id */
    struct line_contest contest;
};

static void count_call(void *context, call_id id, bool is_outermost)
{
    struct function_totals *totals = context;
    const struct call *call = &totals->tree->calls.items[id];
    struct function_sum *sum = &totals->sums[call->key];
    line_contest_add(
        &totals->contest, totals->tree->stacks,
        (struct contender){call->key, call->frame, call->self, is_outermost ? call->total : 0});
    sum->weight.function = call->key;
    sum->weight.self = saturating_add(sum->weight.self, call->self);
    sum->weight.self_count += call->self_count;
    if (is_outermost) {
        sum->weight.total = saturating_add(sum->weight.total, call->total);
        sum->weight.count += call->count;
    }
}

static int compare_sums(const void *left, const void *right)
{
    const struct function_sum *a = left, *b = right;
    if (a->weight.self != b->weight.self)
        return COMPARE(b->weight.self, a->weight.self);
    if (a->weight.total != b->weight.total)
        return COMPARE(b->weight.total, a->weight.total);
    const int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->weight.function, b->weight.function);
}

void calltree_functions(const struct calltree *tree, struct function_list *list)
{
    list->count = 0;
    if (!tree->calls.count)
        return;
    const size_t count = tree->stacks->functions.count;
    struct function_totals totals = {tree, xcalloc(count, sizeof *totals.sums)};
    calls_walk(tree, ROOT_CALL, count_call, &totals);
    line_contest_decide(&totals.contest, tree->stacks->frames);
    ARRAY_EACH (const struct contender, winner, &totals.contest.contenders)
        totals.sums[winner->owner].weight.frame = winner->frame;
    line_contest_clear(&totals.contest);
    for (function_id id = 0; id < count; id++)
        totals.sums[id].name = stack_table_function(tree->stacks, id).name;
    qsort(totals.sums, count, sizeof *totals.sums, compare_sums);
    for (size_t i = 0; i < count; i++)
        if (totals.sums[i].weight.function)
            ARRAY_PUSH(list, totals.sums[i].weight);
    free(totals.sums);
}

struct side_sums {
    const struct calltree *tree;
    call_id root;
    struct sums *by_function;
};

static void sum_call(void *context, call_id id, bool is_outermost)
{
    const struct side_sums *side = context;
    struct sums *sums = &side->by_function[side->tree->calls.items[id].key];
    const struct sums part = call_sums(side->tree, id);
    sums_add_self(sums, part);
    if (is_outermost)
        sums_add_total(sums, part);
}

static void *sum_side(void *context)
{
    struct side_sums *side = context;
    struct calltree copy = *side->tree; /* with counts of its own, for the other side's sake */
    const size_t count = copy.stacks->functions.count;
    copy.open_counts.items = xcalloc(count, sizeof *copy.open_counts.items);
    side->by_function = xcalloc(count, sizeof *side->by_function);
    calls_walk(&copy, side->root, sum_call, side);
    free(copy.open_counts.items);
    return NULL;
}

struct function_sums calltree_sum_functions(const struct calltree *tree)
{
    struct side_sums before = {tree, tree->before_root}, after = {tree, ROOT_CALL};
    pthread_t helper;
    const bool has_helper = thread_start(&helper, sum_side, &before);
    sum_side(&after);
    if (has_helper)
        pthread_join(helper, NULL);
    else
        sum_side(&before);
    return (struct function_sums){before.by_function, after.by_function};
}

struct depths {
    const struct call *calls;
    uint32_t *counts; /* by call_id: of the functions at and above it */
    uint32_t most;
};

static void count_function(void *context, call_id id, bool is_outermost)
{
    struct depths *depths = context;
    depths->counts[id] = depths->counts[depths->calls[id].parent] + is_outermost;
    depths->most = MAX(depths->most, depths->counts[id]);
}

uint32_t calltree_most_functions_in_a_stack(const struct calltree *tree)
{
    if (!tree->calls.count)
        return 0;
    struct depths depths = {tree->calls.items, xcalloc(tree->calls.count, sizeof(uint32_t))};
    calls_walk(tree, ROOT_CALL, count_function, &depths);
    free(depths.counts);
    return depths.most;
}

/* Knows where the matches lie among the calls, so that it opens only nodes that lead to one. */
struct tree_search {
    struct calltree *tree;
    bool *function_matches; /* by function_id */
    bool *leads_to_match;   /* by call_id: whether one lies beyond it, as the tree is shown */
};

static bool call_matches(const struct tree_search *search, const struct call *call)
{
    return call->kind == NODE_FUNCTION && search->function_matches[call->key];
}

static void find_leads(struct tree_search *search)
{
    const struct calltree *tree = search->tree;
    const struct call *calls = tree->calls.items;
    bool *leads = search->leads_to_match;
    for (size_t id = tree->calls.count - 1; id > ROOT_CALL; id--)
        leads[calls[id].parent] |= leads[id] || call_matches(search, &calls[id]);
    leads[ROOT_CALL] |= tree->before_root && leads[tree->before_root];
    for (size_t id = ROOT_CALL; tree->options.shape == TREE_INVERTED && id < tree->calls.count;
         id++) {
        const struct call *caller = &calls[calls[id].parent];
        if (calls[id].kind == NODE_FUNCTION)
            leads[id] = caller->kind == NODE_FUNCTION &&
                        (leads[calls[id].parent] || call_matches(search, caller));
    }
}

static struct node_span children_worth_opening(const struct tree_search *search, node_id id)
{
    const struct tree_node *node = calltree_node(search->tree, id);
    const struct member *members = search->tree->members.items + node->first_member;
    for (size_t i = 0; i < node->member_count; i++)
        if (members[i].source && search->leads_to_match[members[i].call])
            return calltree_children(search->tree, id);
    return (struct node_span){0};
}

static struct node_span siblings_of(const struct calltree *tree, node_id id)
{
    return calltree_node(tree, calltree_node(tree, id)->parent)->children;
}

static node_id step_forward(const struct tree_search *search, node_id id)
{
    const struct node_span children = children_worth_opening(search, id);
    if (children.count)
        return children.first;
    for (; id != ROOT_NODE; id = calltree_node(search->tree, id)->parent) {
        const struct node_span siblings = siblings_of(search->tree, id);
        if (id + 1 < siblings.first + siblings.count)
            return id + 1;
    }
    return ROOT_NODE;
}

static node_id step_backward(const struct tree_search *search, node_id id)
{
    if (id == siblings_of(search->tree, id).first)
        return calltree_node(search->tree, id)->parent;
    id -= id != ROOT_NODE;
    for (struct node_span children; (children = children_worth_opening(search, id)).count;)
        id = children.first + children.count - 1;
    return id;
}

node_id calltree_search(struct calltree *tree, node_id from, struct text text, bool is_backward)
{
    if (!tree->calls.count)
        return 0;
    const size_t function_count = tree->stacks->functions.count;
    struct tree_search search = {tree, xcalloc(function_count, sizeof(bool)),
                                 xcalloc(tree->calls.count, sizeof(bool))};
    for (function_id id = 1; id < function_count; id++)
        search.function_matches[id] =
            text_contains(text_of(stack_table_function(tree->stacks, id).name), text);
    find_leads(&search);

    node_id found = 0, id = from && from < tree->nodes.count ? from : ROOT_NODE;
    for (int laps = 0; !found && laps < 2 && search.leads_to_match[ROOT_CALL];) {
        id = is_backward ? step_backward(&search, id) : step_forward(&search, id);
        const struct tree_node *node = calltree_node(tree, id);
        laps += id == ROOT_NODE;
        if (node->kind == NODE_FUNCTION && search.function_matches[node->function])
            found = id;
    }
    free(search.function_matches);
    free(search.leads_to_match);
    return found;
}

/* 0 if there are none of that name, or several. */
static function_id only_function_named(const struct calltree *tree, const char *name)
{
    function_id found = 0;
    const size_t end = tree->before_root ? tree->before_root : tree->calls.count;
    for (size_t id = ROOT_CALL; id < end; id++) {
        const struct call *call = &tree->calls.items[id];
        if (call->kind != NODE_FUNCTION || !call->count || call->key == found ||
            strcmp(stack_table_function(tree->stacks, call->key).name, name) != 0)
            continue;
        if (found)
            return 0;
        found = call->key;
    }
    return found;
}

function_id calltree_find_function(const struct calltree *tree, const char *name,
                                   struct error *error)
{
    /* That spares ranking them all. */
    const function_id only = only_function_named(tree, name);
    if (only)
        return only;
    struct suggestions suggestions = {name};
    struct function_list functions = {0};
    struct function_weight found = {0};
    calltree_functions(tree, &functions);
    ARRAY_EACH (const struct function_weight, weight, &functions) {
        const char *candidate = stack_table_function(tree->stacks, weight->function).name;
        if (strcmp(candidate, name) == 0 && (!found.function || weight->total > found.total))
            found = *weight;
        else if (!found.function)
            suggestions_add(&suggestions, candidate);
    }
    ARRAY_CLEAR(&functions);
    suggestions_finish(&suggestions, found.function != 0, "sampled function", error);
    return found.function;
}

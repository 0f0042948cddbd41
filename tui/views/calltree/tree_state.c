/* Keeps the tree up to date, and the user's place in it across rebuilds. */
#include "tui/views/calltree/tree_state.h"

#include "core/query/calls/stack_search.h"

void tree_state_init(struct tree_state *shown, struct app *app)
{
    *shown = (struct tree_state){.stacks.frames = &app->frames, .is_stale = true};
    weights_init(&shown->weights, app->trace);
    ARRAY_RESIZE(&shown->tree.nodes, ROOT_NODE + 1); /* so that any node can be asked for */
}

void tree_state_clear(struct tree_state *shown)
{
    calltree_clear(&shown->tree);
    stack_table_clear(&shown->stacks);
    weights_clear(&shown->weights);
    buffer_clear(&shown->filter);
    buffer_clear(&shown->search);
    ARRAY_CLEAR(&shown->flags);
    ARRAY_CLEAR(&shown->narrowings);
}

struct node_flags *tree_flags(struct tree_state *shown, node_id id)
{
    if (id >= shown->flags.count)
        ARRAY_RESIZE(&shown->flags, (size_t)id + 1);
    return &shown->flags.items[id];
}

node_id tree_ancestor(const struct tree_state *shown, node_id id, uint32_t depth)
{
    while (tree_node(shown, id)->depth > depth)
        id = tree_node(shown, id)->parent;
    return id;
}

void tree_open_to(struct tree_state *shown, node_id id)
{
    while ((id = tree_node(shown, id)->parent))
        tree_flags(shown, id)->is_open = true;
}

void tree_select(struct tree_state *shown, node_id id)
{
    const uint32_t top_depth = tree_node(shown, shown->top)->depth;
    if (tree_ancestor(shown, id, top_depth) != shown->top)
        shown->top = ROOT_NODE;
    tree_open_to(shown, id);
    chain_unfold(shown, id);
    shown->cursor = id;
}

static bool build(struct tree_state *shown, struct calltree *tree, const struct progress *progress)
{
    struct profile filtered = {0};
    const struct profile *all = &shown->weights.profile;
    const struct text filter = buffer_text(&shown->filter);
    struct tree_options options = shown->options;
    if (shown->weights.is_bytes)
        options.by_thread = options.by_state = false; /* blocks have neither */
    const bool is_done =
        (!filter.length || stack_search_text(&filtered, all, &shown->stacks, filter, progress)) &&
        calltree_build(tree, &shown->stacks, filter.length ? &filtered : all, &options, progress);
    profile_clear(&filtered);
    return is_done;
}

/* The same function below the same callers, or 0. Between shapes, a path means something else. */
static node_id carry_over(struct calltree *tree, const struct calltree *old, node_id id)
{
    return id && old->options.shape == tree->options.shape ? calltree_counterpart(tree, old, id)
                                                           : 0;
}

/* Where the first level lists functions by weight, that list is the answer, so it stays closed. */
static void open_heaviest(struct tree_state *shown)
{
    node_id id = shown->top;
    const bool is_list = shown->options.shape != TREE_TOP_DOWN && id == ROOT_NODE;
    while (tree_node(shown, id)->has_children &&
           !(is_list && tree_node(shown, id)->kind == NODE_FUNCTION))
        id = calltree_children(&shown->tree, id).first;
    tree_open_to(shown, id);
}

static void adopt(struct tree_state *shown, struct calltree *tree)
{
    const node_id top = carry_over(tree, &shown->tree, shown->top);
    const bool had_moved = tree_node(shown, shown->cursor)->depth > 1;
    node_id cursor = had_moved ? carry_over(tree, &shown->tree, shown->cursor) : 0;
    calltree_clear(&shown->tree);
    shown->tree = *tree;
    shown->is_stale = false;
    shown->flags.count = 0;
    shown->top = shown->cursor = top ? top : ROOT_NODE;
    if (shown->top == ROOT_NODE && tree_node(shown, ROOT_NODE)->has_children)
        shown->cursor = calltree_children(&shown->tree, ROOT_NODE).first;
    open_heaviest(shown);
    if (cursor) {
        tree_open_to(shown, cursor);
        shown->cursor = cursor;
    } else if (shown->filter.length && shown->top == ROOT_NODE &&
               (cursor = calltree_search(&shown->tree, 0, buffer_text(&shown->filter), 0))) {
        tree_select(shown, cursor);
    }
}

bool tree_state_refresh(struct app *app, struct progress progress)
{
    struct tree_state *shown = tree_state_of(app);
    if (!weights_are_current(&shown->weights, app)) {
        shown->is_stale = true;
        if (!weights_gather(&shown->weights, app, &progress))
            return false;
    }
    if (shown->is_stale) {
        struct calltree tree = {0};
        if (build(shown, &tree, &progress))
            adopt(shown, &tree);
        else
            calltree_clear(&tree);
    }
    return !shown->is_stale;
}

struct tree_state *tree_state_ready(struct app *app)
{
    struct tree_state *shown = tree_state_of(app);
    const bool is_built = tree_state_refresh(app, app_progress(app));
    return is_built && tree_node(shown, ROOT_NODE)->has_children ? shown : NULL;
}

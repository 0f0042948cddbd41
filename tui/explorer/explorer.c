/* Keeps the tree up to date, and the user's place in it across rebuilds. */
#include "tui/explorer/explorer.h"

#include "core/query/involving.h"

void explorer_init(struct explorer *explorer, struct app *app)
{
    *explorer = (struct explorer){.stacks.frames = &app->frames, .is_stale = true};
    weights_init(&explorer->weights, app->trace);
    ARRAY_RESIZE(&explorer->tree.nodes, ROOT_NODE + 1); /* so that any node can be asked for */
}

void explorer_clear(struct explorer *explorer)
{
    calltree_clear(&explorer->tree);
    stack_table_clear(&explorer->stacks);
    weights_clear(&explorer->weights);
    buffer_clear(&explorer->filter);
    buffer_clear(&explorer->search);
    ARRAY_CLEAR(&explorer->flags);
    ARRAY_CLEAR(&explorer->narrowings);
}

struct node_flags *explorer_flags(struct explorer *explorer, node_id id)
{
    if (id >= explorer->flags.count)
        ARRAY_RESIZE(&explorer->flags, (size_t)id + 1);
    return &explorer->flags.items[id];
}

node_id explorer_ancestor(const struct explorer *explorer, node_id id, uint32_t depth)
{
    while (explorer_node(explorer, id)->depth > depth)
        id = explorer_node(explorer, id)->parent;
    return id;
}

void explorer_open_to(struct explorer *explorer, node_id id)
{
    while ((id = explorer_node(explorer, id)->parent))
        explorer_flags(explorer, id)->is_open = true;
}

void explorer_select(struct explorer *explorer, node_id id)
{
    const uint32_t top_depth = explorer_node(explorer, explorer->top)->depth;
    if (explorer_ancestor(explorer, id, top_depth) != explorer->top)
        explorer->top = ROOT_NODE;
    explorer_open_to(explorer, id);
    chain_unfold(explorer, id);
    explorer->cursor = id;
}

static bool build(struct explorer *explorer, struct calltree *tree, const struct progress *progress)
{
    struct profile filtered = {0};
    const struct profile *all = &explorer->weights.profile;
    const struct text filter = buffer_text(&explorer->filter);
    struct tree_options options = explorer->options;
    if (explorer->weights.is_bytes)
        options.by_thread = options.by_state = false; /* blocks have neither */
    const bool is_done =
        (!filter.length || involving_text(&filtered, all, &explorer->stacks, filter, progress)) &&
        calltree_build(tree, &explorer->stacks, filter.length ? &filtered : all, &options,
                       progress);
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
static void open_heaviest(struct explorer *explorer)
{
    node_id id = explorer->top;
    const bool is_list = explorer->options.shape != TREE_TOP_DOWN && id == ROOT_NODE;
    while (explorer_node(explorer, id)->has_children &&
           !(is_list && explorer_node(explorer, id)->kind == NODE_FUNCTION))
        id = calltree_children(&explorer->tree, id).first;
    explorer_open_to(explorer, id);
}

static void adopt(struct explorer *explorer, struct calltree *tree)
{
    const node_id top = carry_over(tree, &explorer->tree, explorer->top);
    const bool had_moved = explorer_node(explorer, explorer->cursor)->depth > 1;
    node_id cursor = had_moved ? carry_over(tree, &explorer->tree, explorer->cursor) : 0;
    calltree_clear(&explorer->tree);
    explorer->tree = *tree;
    explorer->is_stale = false;
    explorer->flags.count = 0;
    explorer->top = explorer->cursor = top ? top : ROOT_NODE;
    if (explorer->top == ROOT_NODE && explorer_node(explorer, ROOT_NODE)->has_children)
        explorer->cursor = calltree_children(&explorer->tree, ROOT_NODE).first;
    open_heaviest(explorer);
    if (cursor) {
        explorer_open_to(explorer, cursor);
        explorer->cursor = cursor;
    } else if (explorer->filter.length && explorer->top == ROOT_NODE &&
               (cursor = calltree_search(&explorer->tree, 0, buffer_text(&explorer->filter), 0))) {
        explorer_select(explorer, cursor);
    }
}

bool explorer_refresh(struct app *app, struct progress progress)
{
    struct explorer *explorer = explorer_of(app);
    if (!weights_are_current(&explorer->weights, app)) {
        explorer->is_stale = true;
        if (!weights_gather(&explorer->weights, app, &progress))
            return false;
    }
    if (explorer->is_stale) {
        struct calltree tree = {0};
        if (build(explorer, &tree, &progress))
            adopt(explorer, &tree);
        else
            calltree_clear(&tree);
    }
    return !explorer->is_stale;
}

struct explorer *explorer_ready(struct app *app)
{
    struct explorer *explorer = explorer_of(app);
    const bool is_built = explorer_refresh(app, app_progress(app));
    return is_built && explorer_node(explorer, ROOT_NODE)->has_children ? explorer : NULL;
}

/* Keeps the tree up to date, and the user's place in it across rebuilds. */
#include "tui/views/calltree/tree_state.h"

#include "core/query/calls/stack_search.h"
#include "core/query/overview.h"
#include "tui/views/calltree/columns.h"

/* A report from the field holds the whole machine or every thread, but is about one of them, whose
 * waits count as much as its running. */
static bool is_about_one_lane(struct trace *trace)
{
    return overview_property(trace, PROPERTY_BLAMED)[0];
}

/* Up to these, a tree takes no longer to build than the first frame may. */
#define FEW_FRAMES 10000
#define FEW_STACK_NODES 200000
#define FEW_SAMPLES 200000

void tree_state_init(struct tree_state *state, struct document *document)
{
    *state = (struct tree_state){&document->stacks, .is_stale = true};
    weights_init(&state->weights, document->trace);
    if (is_about_one_lane(document->trace))
        state->weights.keeps_to_lane = state->options.all_states = true;
    ARRAY_RESIZE(&state->tree.nodes, ROOT_NODE + 1); /* so that any node can be asked for */
}

void tree_state_clear(struct tree_state *state)
{
    calltree_clear(&state->tree);
    yardstick_clear(&state->yardstick);
    weights_clear(&state->weights);
    buffer_clear(&state->filter);
    buffer_clear(&state->search);
    ARRAY_CLEAR(&state->flags);
    ARRAY_CLEAR(&state->narrowings);
    ARRAY_CLEAR(&state->options.cuts);
}

struct difference tree_difference(const struct tree_state *state, node_id id)
{
    const struct tree_node *node = tree_node(state, id);
    return id == ROOT_NODE ? difference_in_whole(&state->yardstick)
                           : difference_in_total(&state->yardstick, node->before, node->after);
}

double tree_size(const struct tree_state *state, node_id id)
{
    const struct tree_node *node = tree_node(state, id);
    return (double)node->total +
           (tree_is_compared(state) ? (double)node->before.total / state->tree.before_divisor : 0);
}

struct node_flags *tree_flags(struct tree_state *state, node_id id)
{
    if (id >= state->flags.count)
        ARRAY_RESIZE(&state->flags, (size_t)id + 1);
    return &state->flags.items[id];
}

node_id tree_ancestor(const struct tree_state *state, node_id id, uint32_t depth)
{
    while (tree_node(state, id)->depth > depth)
        id = tree_node(state, id)->parent;
    return id;
}

void tree_open_to(struct tree_state *state, node_id id)
{
    while ((id = tree_node(state, id)->parent))
        tree_flags(state, id)->is_open = true;
}

void tree_select(struct tree_state *state, node_id id)
{
    const uint32_t top_depth = tree_node(state, state->top)->depth;
    if (tree_ancestor(state, id, top_depth) != state->top)
        state->top = ROOT_NODE;
    tree_open_to(state, id);
    chain_unfold(state, id);
    state->cursor = id;
}

/* Points to the stacks that pass the filter, which it may put in `kept`. */
static bool apply_filter(const struct tree_state *state, const struct profile **profile,
                         struct stack_table *stacks, struct profile *kept,
                         const struct progress *progress)
{
    const struct profile *all = *profile;
    if (!state->filter.length)
        return true;
    *profile = kept;
    return stack_search_text(kept, all, stacks, buffer_text(&state->filter), progress);
}

bool tree_state_build(struct tree_state *state, struct calltree *tree, struct tree_options options,
                      const struct progress *progress)
{
    const struct weights *weights = &state->weights;
    const struct profile *profile = &weights->profile;
    struct tree_baseline old = {weights->old_stacks, &weights->old_profile, weights->divisor};
    struct profile kept = {0}, old_kept = {0};
    if (weights->is_bytes)
        options.by_thread = options.by_state = false; /* blocks have neither */
    if (weights->is_compared)
        old.stacks->frames->hides_inlined = state->stacks->frames->hides_inlined;
    const bool is_done =
        apply_filter(state, &profile, state->stacks, &kept, progress) &&
        (!weights->is_compared ||
         apply_filter(state, &old.profile, old.stacks, &old_kept, progress)) &&
        calltree_build_against(tree, state->stacks, profile, weights->is_compared ? &old : NULL,
                               &options, progress);
    profile_clear(&kept);
    profile_clear(&old_kept);
    return is_done;
}

/* The same function below the same callers, or 0. Between shapes, a path means something else. */
static node_id carry_over(struct calltree *tree, const struct calltree *old, node_id id)
{
    return id && old->options.shape == tree->options.shape ? calltree_counterpart(tree, old, id)
                                                           : 0;
}

/* Where the first level lists functions by weight, that list is the answer, so it stays closed. */
static void open_heaviest(struct tree_state *state)
{
    node_id id = state->top;
    const bool is_list = state->options.shape != TREE_TOP_DOWN && id == ROOT_NODE;
    while (tree_node(state, id)->has_children &&
           !(is_list && tree_node(state, id)->kind == NODE_FUNCTION))
        id = calltree_children(&state->tree, id).first;
    tree_open_to(state, id);
}

static void replace_tree(struct tree_state *state, struct calltree *tree)
{
    const node_id top = carry_over(tree, &state->tree, state->top);
    const bool had_moved = tree_node(state, state->cursor)->depth > 1;
    node_id cursor = had_moved ? carry_over(tree, &state->tree, state->cursor) : 0;
    calltree_clear(&state->tree);
    state->tree = *tree;
    state->scale = (struct change_scale){state->weights.unit, tree_has_short_weights(tree)};
    state->edition++;
    state->is_stale = false;
    state->flags.count = 0;
    state->top = state->cursor = top ? top : ROOT_NODE;
    if (state->top == ROOT_NODE && tree_node(state, ROOT_NODE)->has_children)
        state->cursor = calltree_children(&state->tree, ROOT_NODE).first;
    open_heaviest(state);
    if (cursor) {
        tree_open_to(state, cursor);
        state->cursor = cursor;
    } else if (state->filter.length && state->top == ROOT_NODE &&
               (cursor = calltree_search(&state->tree, 0, buffer_text(&state->filter), 0))) {
        tree_select(state, cursor);
    }
}

/* Nothing is drawn from the old tree while the state is stale, so its yardstick can go first. */
static bool make_yardstick(struct app *app, const struct calltree *tree,
                           const struct progress *progress)
{
    struct tree_state *state = tree_state_of(app);
    if (!state->weights.is_compared)
        return true;
    const struct sides *sides =
        baseline_sides(app, weights_are_stock(&state->weights), progress, &(struct error){0});
    return sides && yardstick_make(&state->yardstick, tree, sides, state->weights.terms, progress);
}

bool tree_state_refresh(struct app *app, struct progress progress)
{
    struct tree_state *state = tree_state_of(app);
    weights_follow_lane(&state->weights, app);
    if (!weights_are_current(&state->weights, app)) {
        state->is_stale = true;
        if (!weights_gather(&state->weights, app, &progress))
            return false;
    }
    if (state->is_stale) {
        struct calltree tree = {0};
        if (tree_state_build(state, &tree, state->options, &progress) &&
            make_yardstick(app, &tree, &progress))
            replace_tree(state, &tree);
        else
            calltree_clear(&tree);
    }
    return !state->is_stale;
}

static bool is_large(struct trace *trace)
{
    return trace_lane(trace, ROOT_LANE)->event_count > FEW_SAMPLES ||
           db_number(&trace->db, "SELECT max(id) FROM ls_frame") > FEW_FRAMES ||
           db_number(&trace->db, "SELECT max(id) FROM ls_node") > FEW_STACK_NODES;
}

bool tree_state_puts_off(struct app *app)
{
    struct tree_state *state = tree_state_of(app);
    struct trace *trace = app_trace(app);
    state->is_put_off = !state->has_been_drawn && state->is_stale && !trace->has_clock &&
                        app->place.view == VIEW_TREE && is_large(trace);
    state->has_been_drawn = true;
    return state->is_put_off;
}

bool tree_work(struct app *app)
{
    return tree_state_of(app)->is_put_off;
}

struct tree_state *tree_state_ready(struct app *app)
{
    struct tree_state *state = tree_state_of(app);
    const bool is_built = tree_state_refresh(app, app_progress(app));
    return is_built && tree_node(state, ROOT_NODE)->has_children ? state : NULL;
}

bool tree_has_content(struct app *app)
{
    const struct calltree *tree = &tree_state_of(app)->tree;
    return app_trace(app)->default_metric ||
           (tree->nodes.count && calltree_node(tree, ROOT_NODE)->has_children);
}

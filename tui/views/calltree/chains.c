#include "tui/screen/abridge.h"
#include "tui/views/calltree/tree_state.h"

/* Folding fewer would hide names to save a single row. */
#define MIN_FOLDED_COUNT 3
#define MIN_NAME_COLUMNS 24

static bool continues_chain(const struct tree_state *state, node_id id)
{
    const struct tree_node *node = tree_node(state, id);
    const struct tree_node *parent = tree_node(state, node->parent);
    return id != state->top && parent->kind == NODE_FUNCTION &&
           node_samples(parent) == node_samples(node);
}

node_id chain_head(const struct tree_state *state, node_id id)
{
    while (continues_chain(state, id))
        id = tree_node(state, id)->parent;
    return id;
}

static node_id next_link(struct tree_state *state, node_id id)
{
    const struct node_span children = calltree_children(&state->tree, id);
    return children.count == 1 && continues_chain(state, children.first) ? children.first : 0;
}

static node_id chain_tail(struct tree_state *state, node_id id)
{
    for (node_id next; (next = next_link(state, id));)
        id = next;
    return id;
}

/* In an inverted tree the chains are the callers that were asked for, so they start unfolded. */
static bool is_folded(struct tree_state *state, node_id head)
{
    const bool is_inverted = state->tree.options.shape == TREE_INVERTED;
    return state->flips_folding == is_inverted &&
           !tree_flags(state, chain_tail(state, head))->is_unfolded;
}

/* Adds the links after `from`, up to and including `to`. */
static void add_rungs(struct tree_state *state, node_id from, node_id to, bool folds,
                      struct rungs *rungs)
{
    const uint32_t steps = tree_node(state, to)->depth - tree_node(state, from)->depth;
    if (folds && steps > MIN_FOLDED_COUNT) {
        ARRAY_PUSH(rungs, (struct rung){next_link(state, from), steps - 1});
        from = tree_node(state, to)->parent;
    }
    while (from != to) {
        from = next_link(state, from);
        ARRAY_PUSH(rungs, (struct rung){from});
    }
}

void chain_rungs(struct tree_state *state, node_id head, struct rungs *rungs)
{
    const node_id tail = chain_tail(state, head);
    const bool folds = is_folded(state, head);
    node_id last_own = tail;
    while (last_own != head && tree_function(state, last_own).is_system)
        last_own = tree_node(state, last_own)->parent;
    rungs->count = 0;
    ARRAY_PUSH(rungs, (struct rung){head});
    add_rungs(state, head, last_own, folds, rungs);
    add_rungs(state, last_own, tail, folds, rungs);
}

struct rung chain_rung_of(struct tree_state *state, node_id id)
{
    struct rungs rungs = {0};
    struct rung found = {id};
    chain_rungs(state, chain_head(state, id), &rungs);
    ARRAY_EACH (const struct rung, rung, &rungs)
        if (tree_node(state, rung->node)->depth <= tree_node(state, id)->depth)
            found = *rung;
    ARRAY_CLEAR(&rungs);
    return found;
}

bool chain_unfold(struct tree_state *state, node_id id)
{
    if (!chain_rung_of(state, id).folded_count)
        return false;
    tree_flags(state, chain_tail(state, id))->is_unfolded = true;
    return true;
}

void chain_describe(struct tree_state *state, struct rung rung, int columns, struct buffer *out)
{
    /* The program's own functions are the ones worth naming, if there are any. */
    uint32_t own_count = 0;
    node_id id = rung.node;
    for (uint32_t i = 0; i < rung.folded_count; i++, id = next_link(state, id))
        own_count += !tree_function(state, id).is_system;
    const int share = columns / (int)MAX(own_count ? own_count : rung.folded_count, 1);

    buffer_printf(out, "%s: ", format_counted(rung.folded_count, "call").text);
    id = rung.node;
    for (uint32_t i = 0; i < rung.folded_count; i++, id = next_link(state, id)) {
        const struct function function = tree_function(state, id);
        const bool is_named = !own_count || !function.is_system;
        if (shown_width(buffer_text(out)) > columns)
            break;
        if (!is_named && text_ends_with(buffer_text(out), " …"))
            continue;
        buffer_add_string(out, i ? " → " : "");
        abridge_name(out, text_of(is_named ? function.name : "…"), MAX(share, MIN_NAME_COLUMNS));
    }
}

#include "tui/explorer/explorer.h"
#include "tui/screen/abridge.h"

/* Folding fewer would hide names to save a single row. */
#define MIN_FOLDED_COUNT 3
#define MIN_NAME_COLUMNS 24

static bool continues_chain(const struct explorer *explorer, node_id id)
{
    const struct tree_node *node = explorer_node(explorer, id);
    const struct tree_node *parent = explorer_node(explorer, node->parent);
    return id != explorer->top && parent->kind == NODE_FUNCTION && parent->count == node->count;
}

node_id chain_head(const struct explorer *explorer, node_id id)
{
    while (continues_chain(explorer, id))
        id = explorer_node(explorer, id)->parent;
    return id;
}

static node_id next_link(struct explorer *explorer, node_id id)
{
    const struct node_span children = calltree_children(&explorer->tree, id);
    return children.count == 1 && continues_chain(explorer, children.first) ? children.first : 0;
}

node_id chain_tail(struct explorer *explorer, node_id id)
{
    for (node_id next; (next = next_link(explorer, id));)
        id = next;
    return id;
}

/* In an inverted tree the chains are the callers that were asked for, so they start unfolded. */
static bool is_folded(struct explorer *explorer, node_id head)
{
    const bool is_inverted = explorer->tree.options.shape == TREE_INVERTED;
    return explorer->flips_folding == is_inverted &&
           !explorer_flags(explorer, chain_tail(explorer, head))->is_unfolded;
}

/* Adds the links after `from`, up to and including `to`. */
static void add_rungs(struct explorer *explorer, node_id from, node_id to, bool folds,
                      struct rungs *rungs)
{
    const uint32_t steps =
        explorer_node(explorer, to)->depth - explorer_node(explorer, from)->depth;
    if (folds && steps > MIN_FOLDED_COUNT) {
        ARRAY_PUSH(rungs, (struct rung){next_link(explorer, from), steps - 1});
        from = explorer_node(explorer, to)->parent;
    }
    while (from != to) {
        from = next_link(explorer, from);
        ARRAY_PUSH(rungs, (struct rung){from});
    }
}

void chain_rungs(struct explorer *explorer, node_id head, struct rungs *rungs)
{
    const node_id tail = chain_tail(explorer, head);
    const bool folds = is_folded(explorer, head);
    node_id last_own = tail;
    while (last_own != head && explorer_function(explorer, last_own).is_system)
        last_own = explorer_node(explorer, last_own)->parent;
    rungs->count = 0;
    ARRAY_PUSH(rungs, (struct rung){head});
    add_rungs(explorer, head, last_own, folds, rungs);
    add_rungs(explorer, last_own, tail, folds, rungs);
}

struct rung chain_rung_of(struct explorer *explorer, node_id id)
{
    struct rungs rungs = {0};
    struct rung found = {id};
    chain_rungs(explorer, chain_head(explorer, id), &rungs);
    ARRAY_EACH (const struct rung, rung, &rungs)
        if (explorer_node(explorer, rung->node)->depth <= explorer_node(explorer, id)->depth)
            found = *rung;
    ARRAY_CLEAR(&rungs);
    return found;
}

bool chain_unfold(struct explorer *explorer, node_id id)
{
    if (!chain_rung_of(explorer, id).folded_count)
        return false;
    explorer_flags(explorer, chain_tail(explorer, id))->is_unfolded = true;
    return true;
}

void chain_describe(struct explorer *explorer, struct rung rung, int columns, struct buffer *out)
{
    /* The program's own functions are the ones worth naming, if there are any. */
    uint32_t own_count = 0;
    node_id id = rung.node;
    for (uint32_t i = 0; i < rung.folded_count; i++, id = next_link(explorer, id))
        own_count += !explorer_function(explorer, id).is_system;
    const int share = columns / (int)MAX(own_count ? own_count : rung.folded_count, 1);

    buffer_printf(out, "%s: ", format_counted(rung.folded_count, "call").text);
    id = rung.node;
    for (uint32_t i = 0; i < rung.folded_count; i++, id = next_link(explorer, id)) {
        const struct function function = explorer_function(explorer, id);
        const bool is_named = !own_count || !function.is_system;
        if (shown_width(buffer_text(out)) > columns)
            break;
        if (!is_named && text_ends_with(buffer_text(out), " …"))
            continue;
        buffer_add_string(out, i ? " → " : "");
        abridge_name(out, text_of(is_named ? function.name : "…"), MAX(share, MIN_NAME_COLUMNS));
    }
}

#include "tui/explorer/explorer.h"
#include "tui/screen/abridge.h"

/* With its first and last, a chain of five is the shortest that folding shortens by two. */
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
static uint32_t folded_count(struct explorer *explorer, node_id head, node_id tail)
{
    const uint32_t steps =
        explorer_node(explorer, tail)->depth - explorer_node(explorer, head)->depth;
    const bool is_inverted = explorer->tree.options.shape == TREE_INVERTED;
    const bool is_whole =
        explorer->flips_folding != is_inverted || explorer_flags(explorer, tail)->is_unfolded;
    return is_whole || steps <= MIN_FOLDED_COUNT ? 0 : steps - 1;
}

void chain_rungs(struct explorer *explorer, node_id head, struct rungs *rungs)
{
    const node_id tail = chain_tail(explorer, head);
    const uint32_t count = folded_count(explorer, head, tail);
    rungs->count = 0;
    ARRAY_PUSH(rungs, (struct rung){head});
    for (node_id id = head; id != tail;) {
        id = next_link(explorer, id);
        ARRAY_PUSH(rungs, (struct rung){id, count});
        if (count)
            ARRAY_PUSH(rungs, (struct rung){id = tail});
    }
}

struct rung chain_rung_of(struct explorer *explorer, node_id id)
{
    const node_id head = chain_head(explorer, id), tail = chain_tail(explorer, id);
    const uint32_t count = id == head || id == tail ? 0 : folded_count(explorer, head, tail);
    return (struct rung){count ? next_link(explorer, head) : id, count};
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
    const int share = columns / (int)(own_count ? own_count : rung.folded_count);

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

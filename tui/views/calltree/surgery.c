/* The keys that cut the tree or sum it differently. Each is a step that Esc takes back. */
#include "tui/views/calltree/tree_state.h"

static bool is_outermost(const struct tree_state *state, node_id id)
{
    return tree_node(state, tree_node(state, id)->parent)->kind != NODE_FUNCTION;
}

/* The cursor goes to the nearest node that the cut leaves, which is where the weight changes. */
static void add_cut(struct app *app, struct tree_state *state, struct cut cut)
{
    struct cut_list *cuts = &state->options.cuts;
    const bool is_charged = cuts_kind_for(cuts, tree_function(state, state->cursor)) == CUT_CHARGE;
    if (cut.kind == CUT_CHARGE && cut.function &&
        (is_charged ||
         (state->options.shape == TREE_TOP_DOWN && is_outermost(state, state->cursor)))) {
        app_say(app, STYLE_DIM, "It has no caller here to be charged to");
        return;
    }
    tree_remember(app);
    ARRAY_PUSH(cuts, cut);
    for (node_id id = state->cursor; tree_node(state, id)->kind == NODE_FUNCTION;) {
        const bool is_cut = cuts_kind_for(cuts, tree_function(state, id)) != CUT_NONE;
        id = tree_node(state, id)->parent;
        state->cursor = is_cut ? id : state->cursor;
    }
    if (tree_node(state, state->cursor)->depth < tree_node(state, state->top)->depth)
        state->top = state->cursor;
    state->is_stale = true;
}

void tree_cut_function(struct app *app, int kind)
{
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return;
    const struct function function = tree_function(state, state->cursor);
    if (function.is_image)
        tree_cut_image(app, kind);
    else if (tree_node(state, state->cursor)->frame)
        add_cut(app, state, (struct cut){(enum cut_kind)kind, function.name, function.image});
    else
        app_say(app, STYLE_DIM, "This is not a function");
}

void tree_cut_image(struct app *app, int kind)
{
    struct tree_state *state = tree_state_ready(app);
    if (!state)
        return;
    const char *image = tree_function(state, state->cursor).image;
    if (image[0])
        add_cut(app, state, (struct cut){(enum cut_kind)kind, .image = image});
    else
        app_say(app, STYLE_DIM, "No image is known for this");
}

void tree_toggle_by_image(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_of(app);
    tree_remember(app);
    state->options.by_image ^= true;
    if (state->options.focus && stack_table_function(state->stacks, state->options.focus).is_image)
        state->options.focus = 0;
    state->is_stale = true;
}

void tree_toggle_folding(struct app *app, int unused)
{
    (void)unused;
    tree_remember(app);
    tree_state_of(app)->options.folds_recursion ^= true;
    tree_state_of(app)->is_stale = true;
}

/* View 2: the call tree as an outline, and beside it the heaviest stack through the cursor. */
#include "tui/views/calltree/outline.h"

#define MIN_WIDTH_FOR_STACK 112
#define WIDTH_OF_CHANGES 40
#define MAX_STACK_WIDTH 70

/* Opening a whole subtree stops at what has less than this part of its weight. */
#define OPENED_SHARE_DIVISOR 200

struct outline_view {
    struct tree_state state;
    struct outline outline;

    struct list stack_list;
    ARRAY(node_id) stack; /* outermost first */
    bool is_in_stack;
};

static struct outline_view *view_of(struct app *app)
{
    return app_state(app, VIEW_TREE);
}

struct tree_state *tree_state_of(struct app *app)
{
    return &view_of(app)->state;
}

static void paint_stack(void *context, const void *item, struct area cell)
{
    outline_paint_name(context, *(const node_id *)item, cell, 0);
}

static void describe_stack(struct row *row, void *context, const void *item)
{
    const struct tree_state *state = context;
    const struct tree_node *node = tree_node(state, *(const node_id *)item);
    const bool repeats = node->depth > 1 && tree_node(state, node->parent)->total == node->total;
    struct row_cell total = weight_cell(node->total, state->weights.unit);
    total.label = tree_weight(state, node->total);
    if (tree_is_compared(state))
        add_change_column(row, &state->scale, tree_difference(state, *(const node_id *)item),
                          (struct column){.title = "Change"});
    else
        ROW_ADD(row, total, NULL, "Total", .style = repeats ? STYLE_DIM : STYLE_PLAIN);
    ROW_ADD_TEXT(row, NULL, tree_is_compared(state) ? "Stack that changed most" : "Heaviest stack",
                 .cut_width = 16, .paint = paint_stack, .paint_width = ALL_THE_ROOM);
}

static void *new_state(struct app *app)
{
    struct outline_view *view = xcalloc(1, sizeof *view);
    tree_state_init(&view->state, app->document);
    view->outline.state = &view->state;
    return view;
}

static void free_state(void *untyped)
{
    struct outline_view *view = untyped;
    tree_state_clear(&view->state);
    outline_clear(&view->outline);
    list_clear(&view->stack_list);
    ARRAY_CLEAR(&view->stack);
    free(view);
}

/* While the user walks along the stack, it keeps its end. */
static void update_stack(struct outline_view *view)
{
    struct tree_state *state = &view->state;
    const uint32_t cursor_depth = tree_node(state, state->cursor)->depth;
    node_id id = view->stack.count ? view->stack.items[view->stack.count - 1] : 0;
    if (!view->is_in_stack || tree_ancestor(state, id, cursor_depth) != state->cursor)
        id = state->cursor;
    id = calltree_heaviest(&state->tree, id);
    ARRAY_RESIZE(&view->stack, tree_node(state, id)->depth);
    for (size_t row = view->stack.count; row--; id = tree_node(state, id)->parent)
        view->stack.items[row] = id;
    list_show(&view->stack_list, ROWS(describe_stack, state, &view->stack));
    list_select(&view->stack_list, cursor_depth - 1);
}

static void update(struct outline_view *view)
{
    outline_update(&view->outline);
    update_stack(view);
    view->outline.list.is_unfocused = view->is_in_stack;
    view->stack_list.is_unfocused = !view->is_in_stack;
}

/* With its rows listed afresh, since keys can come faster than frames. NULL if there is no tree. */
static struct outline_view *ready(struct app *app)
{
    if (!tree_state_ready(app))
        return NULL;
    update(view_of(app));
    return view_of(app);
}

static void draw(struct app *app, struct area area)
{
    struct outline_view *view = view_of(app);
    area = tree_draw_frame(app, area);
    view->outline.list.body = view->stack_list.body = area_part(area, 0, 0, 0, 0);
    if (!area.height)
        return;
    update(view);
    if (area.width < MIN_WIDTH_FOR_STACK + tree_is_compared(&view->state) * WIDTH_OF_CHANGES) {
        list_draw(view->is_in_stack ? &view->stack_list : &view->outline.list, area);
        return;
    }
    const int x = area.width - MIN(area.width / 3, MAX_STACK_WIDTH);
    list_draw(&view->outline.list, area_part(area, 0, 0, x, area.height));
    area_fill(area_part(area, x, 0, 1, area.height), U'│', STYLE_DIM);
    list_draw(&view->stack_list, area_part(area, x + 1, 0, area.width, area.height));
}

static struct list *focused_list(struct outline_view *view)
{
    return view->is_in_stack ? &view->stack_list : &view->outline.list;
}

static void follow_selection(struct outline_view *view)
{
    const size_t row = focused_list(view)->selected;
    if (view->is_in_stack)
        tree_select(&view->state, view->stack.items[row]);
    else
        view->state.cursor = view->outline.rows.items[row].rung.node;
}

static void move(struct app *app, int motion)
{
    struct outline_view *view = ready(app);
    if (!view)
        return;
    list_move(focused_list(view), (enum list_motion)motion);
    follow_selection(view);
}

static bool is_open(struct tree_state *state, node_id head)
{
    return tree_node(state, head)->has_children && tree_flags(state, head)->is_open;
}

static void open_or_descend(struct app *app, int unused)
{
    (void)unused;
    if (!ready(app))
        return;
    struct tree_state *state = tree_state_of(app);
    const node_id head = chain_head(state, state->cursor);
    if (!is_open(state, head))
        tree_flags(state, head)->is_open = true;
    else if (!chain_unfold(state, state->cursor) && tree_node(state, state->cursor)->has_children)
        move(app, LIST_DOWN);
}

static void close_or_ascend(struct app *app, int unused)
{
    (void)unused;
    if (!ready(app))
        return;
    struct tree_state *state = tree_state_of(app);
    const node_id head = chain_head(state, state->cursor);
    if (head != state->cursor)
        state->cursor = head;
    else if (is_open(state, head))
        tree_flags(state, head)->is_open = false;
    else if (head != state->top && tree_node(state, head)->parent != ROOT_NODE)
        state->cursor = tree_node(state, head)->parent;
}

static void toggle_open(struct app *app, int unused)
{
    (void)unused;
    struct tree_state *state = tree_state_of(app);
    if (!ready(app) || chain_unfold(state, state->cursor))
        return;
    state->cursor = chain_head(state, state->cursor);
    tree_flags(state, state->cursor)->is_open ^= true;
}

static void step_sibling(struct app *app, int direction)
{
    struct outline_view *view = ready(app);
    if (!view)
        return;
    const struct outline *outline = &view->outline;
    const int indent = outline->rows.items[outline->list.selected].indent;
    for (size_t row = outline->list.selected; (row += (size_t)direction) < outline->rows.count;) {
        if (outline->rows.items[row].is_head && outline->rows.items[row].indent <= indent) {
            view->state.cursor = outline->rows.items[row].rung.node;
            return;
        }
    }
}

static void open_subtree(struct app *app, int unused)
{
    (void)unused;
    if (!ready(app))
        return;
    struct tree_state *state = tree_state_of(app);
    const double least = tree_size(state, state->cursor) / OPENED_SHARE_DIVISOR;
    const struct progress progress = app_progress(app);
    struct pace pace = {&progress, "Opening"};
    ARRAY(node_id) pending = {0};
    ARRAY_PUSH(&pending, state->cursor);
    while (pending.count && pace_steps(&pace, STEPS_PER_SEEK)) {
        const node_id id = pending.items[--pending.count];
        tree_flags(state, id)->is_open = true;
        const struct node_span children = calltree_children(&state->tree, id);
        for (node_id child = children.first; child < children.first + children.count; child++)
            if (tree_size(state, child) > least)
                ARRAY_PUSH(&pending, child);
    }
    ARRAY_CLEAR(&pending);
}

static void close_all(struct app *app, int unused)
{
    (void)unused;
    if (!ready(app))
        return;
    struct tree_state *state = tree_state_of(app);
    const uint32_t top_depth = tree_node(state, state->top)->depth;
    state->cursor = tree_ancestor(state, state->cursor, MAX(top_depth, 1));
    state->flags.count = 0;
}

static void toggle_stack(struct app *app, int unused)
{
    (void)unused;
    view_of(app)->is_in_stack = ready(app) && !view_of(app)->is_in_stack;
}

static bool mouse_in_list(struct app *app, const struct user_input *input, bool is_stack)
{
    struct outline_view *view = view_of(app);
    struct list *list = is_stack ? &view->stack_list : &view->outline.list;
    const bool acts = input->key != MOUSE_MOVE && input->key != MOUSE_RELEASE;
    if (!acts || !area_contains(list->body, input->x, input->y) || !ready(app))
        return false;
    const struct list_click click = list_mouse(list, input);
    view->is_in_stack = is_stack;
    follow_selection(view);
    if (click.kind == CLICK_AGAIN && !is_stack)
        toggle_open(app, 0);
    return true;
}

static void mouse(struct app *app, const struct user_input *input)
{
    if (!tree_mouse(app, input) && !mouse_in_list(app, input, false))
        mouse_in_list(app, input, true);
}

static const struct action stack_actions[] = {
    {.help = "In the heaviest stack"},
    {"j <Down> l <Right>", NULL, "Go to the next function", move, LIST_DOWN, "j/k walk"},
    {"k <Up> h <Left>", NULL, "Go to the one before", move, LIST_UP},
    {"<Tab>", NULL, "Go back to the tree", toggle_stack, .hint = "Tab tree"},
    {0},
};

static const struct action actions[] = {
    {.help = "Tree"},
    LIST_ACTIONS(move),
    {"l <Right>", "open", "Open the row, or go into it", open_or_descend, .hint = "h/l fold"},
    {"h <Left>", "close", "Close the row, or go to the one it is under", close_or_ascend},
    {"<Space>", "fold", "Open or close the row", toggle_open},
    {"J", "next-sibling", "Skip over what is under the row", step_sibling, 1},
    {"K", "previous-sibling", "Go to the sibling above", step_sibling, -1},
    {"O", "open-all", "Open all that matters under the row", open_subtree},
    {"C", "close-all", "Close every row", close_all},
    {"<Tab>", "stack", "Walk the heaviest stack through the row", toggle_stack,
     .hint = "Tab stack"},
    TREE_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "▸ ▾ ·",       "A closed row, an open one, and one with nothing under it",
    "└",           "Has all the weight of the row above, so it is not indented",
    "◀ ▶",         "Indented less or more than there is room to show",
    CHANGE_LEGEND, NULL,
};

static const struct action *mode_actions(struct app *app)
{
    return view_of(app)->is_in_stack ? stack_actions : NULL;
}

static bool back(struct app *app)
{
    const bool was_in_stack = view_of(app)->is_in_stack;
    view_of(app)->is_in_stack = false;
    return was_in_stack || tree_back(app);
}

static bool weighs_stock(struct app *app)
{
    return weights_are_stock(&tree_state_of(app)->weights);
}

const struct view tree_view = {
    .name = "Tree",
    .actions = actions,
    .legend = legend,
    .may_weigh_bytes = true,
    .compares = true,
    .new_state = new_state,
    .free_state = free_state,
    .draw = draw,
    .work = tree_work,
    .has_content = tree_has_content,
    .mouse = mouse,
    .mode_actions = mode_actions,
    .back = back,
    .search = tree_search,
    .filter = tree_filter,
    .chosen_frame = tree_chosen_frame,
    .choose = tree_choose,
    .weighs_stock = weighs_stock,
    .copy = tree_copy,
};

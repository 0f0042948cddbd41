/* View 3: the same tree as a flame graph that hangs from its root, heaviest at the left. */
#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/tree_state.h"

#define UNDRAWN_WIDTH 78
#define MARGIN_ROWS 2 /* that stay in sight around the cursor */
#define WHEEL_ROWS 3
#define FAR_ROWS 1000000
#define MIN_WIDTH_FOR_MARK 10
#define MIN_WIDTH_FOR_PERCENT 30
#define MATCH_STYLE ((enum style)(STYLE_FILL + hue_for(TINT_PURPLE, 0)))

/* One with no node is a crowd of functions that are each narrower than a column. */
struct box {
    struct rung rung;
    int row, x, width;
};

struct flame {
    ARRAY(struct box) boxes;
    size_t selected;
    int row_count, scroll;
    node_id trail; /* where the cursor was before it went up, so that it comes down the same way */
    struct area area; /* as last drawn */
};

/* A chain that is still to be placed, and where its share of the width begins. */
struct unplaced_chain {
    node_id head;
    int row;
    double x;
};

struct flame_layout {
    struct flame *flame;
    struct tree_state *state;
    int width;
    double columns_per_weight;
    ARRAY(struct unplaced_chain) unplaced;
};

static struct flame *flame_of(struct app *app)
{
    return app_state(app, VIEW_FLAME);
}

static void *new_state(struct app *app)
{
    (void)app;
    return xcalloc(1, sizeof(struct flame));
}

static void free_state(void *state)
{
    struct flame *flame = state;
    ARRAY_CLEAR(&flame->boxes);
    free(flame);
}

static int column_at(const struct flame_layout *layout, double x)
{
    return (int)CLAMP(x + 0.5, 0, layout->width);
}

static double width_of(const struct flame_layout *layout, node_id id)
{
    return tree_size(layout->state, id) * layout->columns_per_weight;
}

/* The cursor's stack always has boxes, however narrow, so that a match can be seen. */
static void place_children(struct flame_layout *layout, node_id parent, int row, double x)
{
    struct tree_state *state = layout->state;
    const struct node_span children = calltree_children(&state->tree, parent);
    const node_id toward_cursor =
        tree_ancestor(state, state->cursor, tree_node(state, parent)->depth + 1);
    const node_id end = children.first + children.count;
    for (node_id id = children.first; id < end; id++) {
        if (width_of(layout, id) >= 1) {
            ARRAY_PUSH(&layout->unplaced, (struct unplaced_chain){id, row, x});
            x += width_of(layout, id);
        }
    }
    const double crowd_x = x;
    for (node_id id = children.first; id < end; id++) {
        if (width_of(layout, id) >= 1)
            continue;
        if (id == toward_cursor)
            ARRAY_PUSH(&layout->unplaced, (struct unplaced_chain){id, row, x});
        x += width_of(layout, id);
    }
    const int left = column_at(layout, crowd_x), right = column_at(layout, x);
    if (right > left)
        ARRAY_PUSH(&layout->flame->boxes, (struct box){{0}, row, left, right - left});
}

static void lay_out(struct flame *flame, struct tree_state *state)
{
    const int width = flame->area.width ? flame->area.width : UNDRAWN_WIDTH;
    struct flame_layout layout = {flame, state, width,
                                  width / MAX(tree_size(state, state->top), 1)};
    const node_id selected = chain_rung_of(state, state->cursor).node;
    struct rungs rungs = {0};
    flame->boxes.count = flame->selected = 0;
    flame->row_count = 0;
    ARRAY_PUSH(&layout.unplaced, (struct unplaced_chain){state->top});
    for (size_t i = 0; i < layout.unplaced.count; i++) {
        struct unplaced_chain chain = layout.unplaced.items[i];
        const int x = MIN(column_at(&layout, chain.x), width - 1);
        const int end = column_at(&layout, chain.x + width_of(&layout, chain.head));
        chain_rungs(state, chain.head, &rungs);
        ARRAY_EACH (const struct rung, rung, &rungs) {
            if (rung->node == selected)
                flame->selected = flame->boxes.count;
            ARRAY_PUSH(&flame->boxes, (struct box){*rung, chain.row++, x, MAX(end - x, 1)});
        }
        flame->row_count = MAX(flame->row_count, chain.row + 1);
        place_children(&layout, rungs.items[rungs.count - 1].node, chain.row, chain.x);
    }
    ARRAY_CLEAR(&rungs);
    ARRAY_CLEAR(&layout.unplaced);
}

/* Laid out afresh, since keys can come faster than frames. NULL if there is no tree. */
static struct flame *ready(struct app *app)
{
    if (!tree_state_ready(app))
        return NULL;
    lay_out(flame_of(app), tree_state_of(app));
    return flame_of(app);
}

static enum style change_fill(const struct tree_state *state, node_id id)
{
    const struct difference difference = tree_difference(state, id);
    const bool has_grown = difference.after > difference.before;
    if (difference_is_real(difference))
        return (enum style)(STYLE_FILL + hue_for(has_grown ? TINT_RED : TINT_GREEN, 0));
    if (difference_verdict(difference) == VERDICT_UNKNOWN)
        return (enum style)(STYLE_FILL + hue_for(has_grown ? TINT_ORANGE : TINT_BLUE, 0));
    return style_for_routine(tree_node(state, id)->key);
}

static enum style style_of(struct tree_state *state, struct rung rung)
{
    const struct tree_node *node = tree_node(state, rung.node);
    bool matches = false;
    node_id id = rung.node;
    for (uint32_t i = 0; i < MAX(rung.folded_count, 1) && !matches; i++) {
        matches = tree_matches(state, id);
        id = rung.folded_count ? calltree_children(&state->tree, id).first : 0;
    }
    if (state->search.length)
        return matches ? MATCH_STYLE : style_for_routine(node->key);
    if (tree_is_compared(state))
        return change_fill(state, rung.node);
    if (node->kind != NODE_FUNCTION || rung.folded_count)
        return STYLE_FADED_FILL;
    const struct function function = tree_function(state, rung.node);
    return style_for_function(function.name,
                              function.is_system ||
                                  frames_get(state->stacks->frames, node->frame)->is_system);
}

/* It gives way to the name, first by shrinking. */
static const char *mark_of(const struct tree_state *state, node_id id, int name_columns,
                           int columns)
{
    if (!tree_is_inlined(state, id) || columns < MIN_WIDTH_FOR_MARK)
        return "";
    return name_columns + (int)strlen(INLINED_MARK) <= columns ? INLINED_MARK : SHORT_INLINED_MARK;
}

/* It comes first, so that a narrow box keeps it. */
static const char *sign_of(const struct tree_state *state, node_id id)
{
    if (!tree_is_compared(state))
        return "";
    const struct difference difference = tree_difference(state, id);
    if (difference_verdict(difference) == VERDICT_UNKNOWN)
        return difference.after > difference.before ? "+" : "–";
    return difference_is_real(difference) ? change_mark(difference) : "";
}

static struct label figure_of(const struct tree_state *state, node_id id, int columns)
{
    if (!tree_is_compared(state))
        return format_percent(calltree_percent(&state->tree, tree_node(state, id)->total));
    const struct difference difference = tree_difference(state, id);
    const struct label change = format_change(&state->scale, difference);
    const struct label both = label_printf("%s %s", change.text, format_growth(difference).text);
    return difference_is_real(difference) && shown_width(text_of(both.text)) <= columns ? both
                                                                                        : change;
}

static void describe_box(struct tree_state *state, const struct box *box, struct buffer *out)
{
    const char *sign = sign_of(state, box->rung.node);
    if (sign[0])
        buffer_printf(out, "%s ", sign);
    const int columns = box->width - 2 - shown_width(buffer_text(out));
    if (box->rung.folded_count) {
        chain_describe(state, box->rung, box->width - 2, out);
        return;
    }
    struct buffer name = {0};
    calltree_describe(&state->tree, box->rung.node, &name);
    const char *mark = mark_of(state, box->rung.node, shown_width(buffer_text(&name)), columns);
    abridge_name(out, buffer_text(&name), columns - (int)strlen(mark));
    buffer_add_string(out, mark);
    buffer_clear(&name);
    const int room = box->width - 4 - shown_width(buffer_text(out));
    const struct label figure = figure_of(state, box->rung.node, room);
    if ((columns >= MIN_WIDTH_FOR_PERCENT || sign[0]) && shown_width(text_of(figure.text)) <= room)
        buffer_printf(out, "  %s", figure.text);
}

static void draw_box(const struct flame *flame, struct tree_state *state, const struct box *box)
{
    const struct area bar = area_part(flame->area, box->x, box->row - flame->scroll, box->width, 1);
    if (!bar.height)
        return;
    if (!box->rung.node) {
        area_fill(bar, U'░', STYLE_DIM);
        return;
    }
    const bool is_selected = box == &flame->boxes.items[flame->selected];
    struct buffer label = {0};
    describe_box(state, box, &label);
    const enum style style = is_selected ? STYLE_SELECTED : style_of(state, box->rung);
    area_bar(bar, buffer_text(&label), style);
    /* A label that is cut loses its end. */
    if (shown_width(buffer_text(&label)) >= bar.width &&
        text_ends_with(buffer_text(&label), SHORT_INLINED_MARK))
        area_text_right(bar, 0, TEXT("…[i]"), area_glyph(bar, bar.width - 1, 0)->style);
    if (is_selected || (bar.grid->palette == PALETTE_NONE && tree_matches(state, box->rung.node)))
        area_put(bar, 0, 0, is_selected ? '>' : '*', is_selected ? STYLE_SELECTED : STYLE_BOLD);
    buffer_clear(&label);
}

static void draw(struct app *app, struct area area)
{
    struct flame *flame = flame_of(app);
    struct tree_state *state = tree_state_of(app);
    area = tree_draw_frame(app, area);
    flame->area = area_part(area, 1, 0, area.width - 2, area.height);
    if (!area.height)
        return;
    lay_out(flame, state);
    const int row = flame->boxes.items[flame->selected].row;
    const int margin = MIN(MARGIN_ROWS, (area.height - 1) / 2);
    flame->scroll = CLAMP(flame->scroll, row + margin + 1 - area.height, row - margin);
    flame->scroll = CLAMP(flame->scroll, 0, flame->row_count - area.height);
    ARRAY_EACH (const struct box, box, &flame->boxes)
        draw_box(flame, state, box);
    draw_box(flame, state, &flame->boxes.items[flame->selected]); /* a narrow one may overlap */
    if (flame->scroll)
        area_put(area, area.width - 1, 0, U'▲', STYLE_ACCENT);
    if (flame->scroll + area.height < flame->row_count - 1)
        area_put(area, area.width - 1, area.height - 1, U'▼', STYLE_ACCENT);
}

static bool go_down(struct flame *flame, struct tree_state *state)
{
    const struct rung rung = chain_rung_of(state, state->cursor);
    node_id last = rung.node;
    for (uint32_t i = 1; i < rung.folded_count; i++)
        last = calltree_children(&state->tree, last).first;
    const struct node_span children = calltree_children(&state->tree, last);
    const node_id way = tree_ancestor(state, flame->trail, tree_node(state, last)->depth + 1);
    if (children.count)
        state->cursor = tree_node(state, way)->parent == last ? way : children.first;
    return children.count;
}

static bool go_up(struct flame *flame, struct tree_state *state)
{
    if (state->cursor == state->top)
        return false;
    const uint32_t depth = tree_node(state, state->cursor)->depth;
    if (tree_ancestor(state, flame->trail, depth) != state->cursor)
        flame->trail = state->cursor;
    state->cursor = tree_node(state, chain_rung_of(state, state->cursor).node)->parent;
    return true;
}

static void climb(struct app *app, int rows)
{
    struct tree_state *state = tree_state_ready(app);
    if (state && rows == -1 && state->cursor == state->top && state->top != ROOT_NODE)
        tree_widen(app, 0);
    for (int i = 0; state && i < abs(rows); i++)
        if (!(rows > 0 ? go_down : go_up)(flame_of(app), state))
            break;
}

static void climb_page(struct app *app, int pages)
{
    climb(app, pages * MAX(flame_of(app)->area.height - 1, 2));
}

/* To the nearest box in the row; past the last, on through siblings too narrow to have one. */
static void go_sideways(struct app *app, int direction)
{
    const struct flame *flame = ready(app);
    if (!flame)
        return;
    struct tree_state *state = tree_state_of(app);
    const struct box *from = &flame->boxes.items[flame->selected], *nearest = NULL;
    ARRAY_EACH (const struct box, box, &flame->boxes)
        if (box->rung.node && box->row == from->row && (box->x - from->x) * direction > 0 &&
            (!nearest || (nearest->x - box->x) * direction > 0))
            nearest = box;
    const node_id id = from->rung.node, sibling = id + (node_id)direction;
    const bool has_sibling =
        id != state->top && tree_node(state, sibling)->parent == tree_node(state, id)->parent;
    /* In a comparison, a narrow sibling may come between two wide ones. */
    const bool is_in_order = !tree_is_compared(state) || from->width == 1;
    if (has_sibling && ((direction < 0 && is_in_order) || !nearest))
        state->cursor = sibling;
    else if (nearest)
        state->cursor = nearest->rung.node;
}

/* A click selects a box, and a second one zooms to it, or out of it if it is the top. */
static void click(struct app *app, int x, int row)
{
    const struct flame *flame = ready(app);
    for (size_t i = 0; flame && i < flame->boxes.count; i++) {
        const struct box *box = &flame->boxes.items[i];
        struct tree_state *state = tree_state_of(app);
        if (!box->rung.node || box->row != row || x < box->x || x >= box->x + box->width)
            continue;
        if (i != flame->selected)
            state->cursor = box->rung.node;
        else if (!chain_unfold(state, box->rung.node))
            (box->rung.node == state->top ? tree_widen : tree_focus_subtree)(app, 0);
        return;
    }
}

static void mouse(struct app *app, const struct user_input *input)
{
    const struct flame *flame = flame_of(app);
    if (tree_mouse(app, input) || !area_contains(flame->area, input->x, input->y))
        return;
    if (input->key == MOUSE_PRESS)
        click(app, input->x - flame->area.x, input->y - flame->area.y + flame->scroll);
    else if (input->key == MOUSE_WHEEL_UP || input->key == MOUSE_WHEEL_DOWN)
        climb(app, input->key == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
}

static const struct action actions[] = {
    {.help = "Flame graph"},
    {"j <Down>", "down", "Go down to the heaviest callee", climb, 1, "hjkl walk"},
    {"k <Up>", "up", "Go up to the caller", climb, -1},
    {"h <Left>", "left", "Go left in the row", go_sideways, -1},
    {"l <Right>", "right", "Go right in the row", go_sideways, 1},
    {"<PgDn>", "page-down", "Go down a page", climb_page, 1},
    {"<PgUp>", "page-up", "Go up a page", climb_page, -1},
    {"g <Home>", "first", "Go to the top", climb, -FAR_ROWS},
    {"G <End>", "last", "Go to the bottom", climb, FAR_ROWS},
    TREE_ACTIONS,
    {0},
};

static const char *const legend[] = {
    "Width", "The share of the weight; left to right is by weight, not by time",
    "Grey",  "System libraries, threads, states and folded chains",
    "░░░",   "Functions too narrow to draw: zoom in on the one above",
    "▲ ▼",   "In a comparison: slower (red) or faster (green); grey is within the noise",
    "+ –",   "More (orange) or less (blue), but the noise cannot be judged",
    NULL,
};

const struct view flame_view = {
    .name = "Flame",
    .actions = actions,
    .legend = legend,
    .may_weigh_bytes = true,
    .compares = true,
    .new_state = new_state,
    .free_state = free_state,
    .draw = draw,
    .has_content = tree_has_content,
    .mouse = mouse,
    .back = tree_back,
    .search = tree_search,
    .filter = tree_filter,
    .chosen_frame = tree_chosen_frame,
    .copy = tree_copy,
};

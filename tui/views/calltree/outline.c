#include "tui/views/calltree/outline.h"

#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"
#include "tui/views/calltree/columns.h"

#define MIN_WIDTH_FOR_LONG_MARK 70
#define MARK_COLUMNS 2

static enum style name_style(const struct tree_state *state, node_id id)
{
    const struct tree_node *node = tree_node(state, id);
    if (node->kind != NODE_FUNCTION)
        return node->kind == NODE_STATE ? style_for_state(node->state) : STYLE_BOLD;
    if (tree_matches(state, id))
        return STYLE_WARNING;
    return tree_function(state, id).is_system ? STYLE_DIM : STYLE_PLAIN;
}

static enum style unless_lit(struct area cell, enum style style)
{
    return area_glyph(cell, 0, 0)->style == STYLE_SELECTED ? STYLE_SELECTED : style;
}

int outline_paint_name(struct tree_state *state, node_id id, struct area cell, int x)
{
    struct buffer name = {0};
    calltree_describe(&state->tree, id, &name);
    const struct text mark = !tree_is_inlined(state, id)             ? TEXT("")
                             : cell.width >= MIN_WIDTH_FOR_LONG_MARK ? TEXT(INLINED_MARK)
                                                                     : TEXT(SHORT_INLINED_MARK);
    x = area_name(area_part(cell, 0, 0, cell.width - (int)mark.length, 1), x, 0, buffer_text(&name),
                  unless_lit(cell, name_style(state, id)));
    x = area_text(cell, x, 0, mark, unless_lit(cell, STYLE_DIM));
    buffer_clear(&name);
    return x;
}

/* Indents take at most a third of the room. Deeper trees slide left, as far as keeps the selected
 * row's place, and a row that is still out of bounds gets an arrow. Returns the x after. */
static int paint_indent(const struct outline *outline, int indent, struct area cell)
{
    const struct list *list = &outline->list;
    const int step = cell.width >= 70 ? 2 : 1, most = MAX(cell.width / 3 / step, 1);
    int deepest = 0;
    for (size_t row = list->top; row < MIN(list->top + (size_t)list->body.height, list->rows.count);
         row++)
        deepest = MAX(deepest, outline->rows.items[row].indent);
    indent -= CLAMP(deepest - most, 0, outline->rows.items[list->selected].indent - 2);
    if (indent < 0 || indent > most)
        area_put(cell, indent < 0 ? 0 : most * step, 0, indent < 0 ? U'◀' : U'▶',
                 unless_lit(cell, STYLE_DIM));
    return indent < 0 ? 1 : MIN(indent, most) * step + (indent > most);
}

static uint32_t mark_of(struct tree_state *state, const struct outline_row *line)
{
    if (!line->is_head)
        return U'└';
    if (!tree_node(state, line->rung.node)->has_children)
        return U'·';
    return tree_flags(state, line->rung.node)->is_open ? U'▾' : U'▸';
}

/* The file and line, or else the library, if the name has left room. */
static void paint_source(struct tree_state *state, node_id id, struct area cell, int x)
{
    struct buffer source = {0};
    const struct function function = tree_function(state, id);
    tree_describe_source(state, id, &source);
    if (!source.length && function.is_system &&
        !text_starts_with(text_of(function.name), function.image))
        buffer_add_string(&source, function.image);
    if (x + shown_width(buffer_text(&source)) <= cell.width)
        area_text_right(cell, 0, buffer_text(&source), unless_lit(cell, STYLE_DIM));
    buffer_clear(&source);
}

static void paint(void *context, const void *item, struct area cell)
{
    const struct outline *outline = context;
    struct tree_state *state = outline->state;
    const struct outline_row *line = item;
    int x = paint_indent(outline, line->indent, cell);
    area_put(cell, x, 0, mark_of(state, line), unless_lit(cell, STYLE_DIM));
    x += MARK_COLUMNS;
    if (line->rung.folded_count) {
        struct buffer text = {0};
        chain_describe(state, line->rung, cell.width - x, &text);
        area_text(cell, x, 0, buffer_text(&text), unless_lit(cell, STYLE_LOAD));
        buffer_clear(&text);
    } else {
        x = outline_paint_name(state, line->rung.node, cell, x);
        paint_source(state, line->rung.node, cell, x + 2);
    }
}

static void describe(struct row *row, void *context, const void *item)
{
    const struct tree_state *state = ((const struct outline *)context)->state;
    const struct outline_row *line = item;
    const struct tree_node *node = tree_node(state, line->rung.node);
    if (tree_is_compared(state)) {
        add_change_columns(row, &state->scale, tree_difference(state, line->rung.node));
        add_change_column(row, &state->scale,
                          difference_in_self(&state->yardstick, node->before, node->after),
                          (struct column){.title = "Self change", .drop_order = 2});
    } else {
        add_node_columns(row, &state->tree, line->rung.node, state->weights.unit,
                         line->is_head ? STYLE_PLAIN : STYLE_DIM);
    }
    ROW_ADD_TEXT(row, NULL, "Function", .cut_width = tree_is_compared(state) ? 44 : 28,
                 .paint = paint, .paint_width = ALL_THE_ROOM);
}

void outline_clear(struct outline *outline)
{
    list_clear(&outline->list);
    ARRAY_CLEAR(&outline->rows);
}

/* Siblings that are still to be listed. A stack may be deeper than recursion could follow. */
struct pending {
    struct node_span siblings;
    int indent;
};

static void list_rows(struct outline *outline)
{
    struct tree_state *state = outline->state;
    ARRAY(struct pending) pending = {0};
    struct rungs rungs = {0};
    ARRAY_PUSH(&pending,
               (struct pending){state->top == ROOT_NODE ? calltree_children(&state->tree, ROOT_NODE)
                                                        : (struct node_span){state->top, 1}});
    while (pending.count) {
        struct pending *next = &pending.items[pending.count - 1];
        const node_id head = next->siblings.first++;
        const int indent = next->indent;
        pending.count -= --next->siblings.count == 0;
        ARRAY_PUSH(&outline->rows, (struct outline_row){{head}, indent, .is_head = true});
        if (!tree_flags(state, head)->is_open)
            continue;
        chain_rungs(state, head, &rungs);
        for (size_t i = 1; i < rungs.count; i++)
            ARRAY_PUSH(&outline->rows, (struct outline_row){rungs.items[i], indent});
        const struct node_span children =
            calltree_children(&state->tree, rungs.items[rungs.count - 1].node);
        if (children.count)
            ARRAY_PUSH(&pending, (struct pending){children, indent + 1});
    }
    ARRAY_CLEAR(&rungs);
    ARRAY_CLEAR(&pending);
}

void outline_update(struct outline *outline)
{
    struct tree_state *state = outline->state;
    if (state->cursor == ROOT_NODE)
        state->cursor = calltree_children(&state->tree, ROOT_NODE).first;
    tree_open_to(state, state->cursor);
    outline->rows.count = 0;
    list_rows(outline);
    if (outline->was_compared != tree_is_compared(state))
        list_forget_widths(&outline->list);
    outline->was_compared = tree_is_compared(state);
    double largest = 0;
    ARRAY_EACH (const struct outline_row, line, &outline->rows) {
        const struct tree_node *node = tree_node(state, line->rung.node);
        largest = MAX(largest, calltree_rank(&state->tree, node->before, node->after));
    }
    state->scale.largest = rounded_figure(largest);
    list_show(&outline->list, ROWS(describe, outline, &outline->rows));
    const node_id selected = chain_rung_of(state, state->cursor).node;
    for (size_t row = 0; row < outline->rows.count; row++)
        if (outline->rows.items[row].rung.node == selected)
            list_select(&outline->list, row);
}

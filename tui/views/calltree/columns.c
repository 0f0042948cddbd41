#include "tui/views/calltree/columns.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "tui/screen/abridge.h"

#define LEAST_SHORTENED_TOTAL 10000000

bool tree_has_short_weights(const struct calltree *tree)
{
    const struct tree_node *root = calltree_node(tree, ROOT_NODE);
    return MAX(root->total, root->before.total) >= LEAST_SHORTENED_TOTAL;
}

struct label format_tree_weight(const struct calltree *tree, int64_t weight, enum unit unit)
{
    return (tree_has_short_weights(tree) ? format_short_weight : format_weight)(weight, unit);
}

static struct row_cell tree_weight_cell(const struct row *row, const struct calltree *tree,
                                        int64_t weight, enum unit unit)
{
    struct row_cell cell = weight_cell(weight, unit);
    if (row->medium == ON_SCREEN)
        cell.label = format_tree_weight(tree, weight, unit);
    return cell;
}

/* A call tree with no clock tells how many samples it had only if they are what it weighs. */
static struct row_cell samples_cell(const struct trace *trace, int64_t count, int64_t weight)
{
    return trace->has_clock ? count_cell(count)
                            : cell_if(trace->weight_unit == UNIT_SAMPLES, count_cell(weight));
}

static void add_source_columns(struct row *row, const struct frame_info *frame)
{
    ROW_ADD(row, text_cell(frame->file), "file");
    ROW_ADD(row, number_cell(id_value(frame->line)), "line");
    ROW_ADD(row, number_cell(int_value(frame->is_inlined)), "is_inlined");
}

void add_node_columns(struct row *row, const struct calltree *tree, node_id id, enum unit unit,
                      enum style style)
{
    static const char *const kinds[] = {
        [NODE_THREAD] = "thread", [NODE_STATE] = "state", [NODE_FUNCTION] = "function"};
    struct frames *frames = tree->stacks->frames;
    const struct tree_node *node = calltree_node(tree, id);
    const function_id function = node->kind == NODE_FUNCTION ? node->function : 0;
    ROW_ADD(row, count_cell(node->depth - INT64_C(1)), "depth");
    ROW_ADD(row, text_cell(kinds[node->kind]), "kind");
    calltree_describe(tree, id, ROW_ADD_TEXT(row, "name"));
    ROW_ADD(row, text_cell(stack_table_function(tree->stacks, function).image), "image");
    ROW_ADD(row, tree_weight_cell(row, tree, node->total, unit), "total", "Total", .style = style);
    ROW_ADD(row, percent_cell(calltree_percent(tree, node->total)), "total_percent", "%",
            .style = style, .drop_order = 1);
    ROW_ADD(row,
            cell_if(node->self || row->medium != ON_SCREEN,
                    tree_weight_cell(row, tree, node->self, unit)),
            "self", "Self", .drop_order = 2);
    ROW_ADD(row, text_cell(unit_name(unit)), "unit");
    ROW_ADD(row, samples_cell(frames->trace, node->count, node->total), "total_samples");
    ROW_ADD(row, samples_cell(frames->trace, node->self_count, node->self), "self_samples");
    add_source_columns(row, frames_get(frames, node->frame));
}

void describe_printed_function(struct buffer *out, const struct stack_table *stacks,
                               function_id function, frame_id frame)
{
    struct buffer name = {0};
    abridge_name(&name, text_of(stack_table_function(stacks, function).name), PRINTED_NAME_COLUMNS);
    struct frame_info info = *frames_get(stacks->frames, frame);
    info.name = name.data ? name.data : info.name;
    describe_frame(out, &info);
    buffer_clear(&name);
}

void describe_node(struct buffer *out, const struct calltree *tree, node_id id)
{
    const struct tree_node *node = calltree_node(tree, id);
    if (node->kind == NODE_FUNCTION)
        describe_printed_function(out, tree->stacks, node->function, node->frame);
    else
        calltree_describe(tree, id, out);
}

void add_function_column(struct row *row, const struct calltree *tree,
                         const struct function_weight *weight)
{
    describe_printed_function(
        ROW_ADD_TEXT(row, NULL, tree->options.by_image ? "Image" : "Function"), tree->stacks,
        weight->function, weight->frame);
}

static void describe_function(struct row *row, void *context, const void *item)
{
    const struct function_table *table = context;
    const struct calltree *tree = table->tree;
    const struct function_weight *weight = item;
    const struct trace *trace = tree->stacks->frames->trace;
    const struct function function = stack_table_function(tree->stacks, weight->function);
    const struct frame_info *frame = frames_get(tree->stacks->frames, weight->frame);
    ROW_ADD(row, text_cell(function.is_image ? NULL : function.name), "function");
    ROW_ADD(row, text_cell(function.image), "image");
    ROW_ADD(row, weight_cell(weight->self, table->unit), "self", "Self");
    ROW_ADD(row, percent_cell(calltree_percent(tree, weight->self)), "self_percent", "%");
    ROW_ADD(row, weight_cell(weight->total, table->unit), "total", "Total");
    ROW_ADD(row, percent_cell(calltree_percent(tree, weight->total)), "total_percent", "%");
    ROW_ADD(row, text_cell(unit_name(table->unit)), "unit");
    ROW_ADD(row, samples_cell(trace, weight->self_count, weight->self), "self_samples");
    ROW_ADD(row, samples_cell(trace, weight->count, weight->total), "total_samples");
    add_source_columns(row, frame);
    add_function_column(row, tree, weight);
}

struct rows function_rows(struct function_table *table, const struct function_list *functions)
{
    return ROWS(describe_function, table, functions);
}

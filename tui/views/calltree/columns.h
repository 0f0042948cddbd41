/* A call tree's columns, for the Tree view and the `tree` and `top` reports. */
#ifndef TUI_VIEWS_CALLTREE_COLUMNS_H
#define TUI_VIEWS_CALLTREE_COLUMNS_H

#include "core/query/calls/calltree.h"
#include "tui/cli/row.h"

/* Tables for people abridge a function's name to this. */
#define PRINTED_NAME_COLUMNS 80

/* Adds "name  (image)  file:line" with the name abridged, or with no frame the name alone. */
void describe_printed_function(struct buffer *out, const struct stack_table *stacks,
                               function_id function, frame_id frame);

/* All of a tree's counts are shortened or none, so that a longer figure is never the less. */
bool tree_has_short_weights(const struct calltree *tree);
struct label format_tree_weight(const struct calltree *tree, int64_t weight, enum unit unit);

/* All but the last column, in which each medium draws the tree in its own way. `style` is that of
 * the total. */
void add_node_columns(struct row *row, const struct calltree *tree, node_id id, enum unit unit,
                      enum style style);

/* Adds "name  (image)  file:line" for a function, and otherwise the node's name. */
void describe_node(struct buffer *out, const struct calltree *tree, node_id id);

struct function_table {
    const struct calltree *tree;
    enum unit unit;
};

/* The last column of function_rows(), which is for people only. */
void add_function_column(struct row *row, const struct calltree *tree,
                         const struct function_weight *weight);

struct rows function_rows(struct function_table *table, const struct function_list *functions);

#endif

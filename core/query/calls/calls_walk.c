/* Visits calls depth first, and knows which of them are recursive. */
#include "core/query/calls/calls.h"

static inline uint32_t class_of(const struct call *calls, const uint32_t *classes, call_id id)
{
    return classes ? classes[id] : calls[id].kind == NODE_FUNCTION ? calls[id].key : 0;
}

static void walk(const struct calltree *tree, call_id top, const uint32_t *classes,
                 size_t class_count, call_visitor *visit, void *context)
{
    const struct call *calls = tree->calls.items;
    uint32_t *open_counts = xcalloc(class_count + 1, sizeof *open_counts);
    for (call_id id = calls[top].first_child; id;) {
        const uint32_t class = class_of(calls, classes, id);
        const bool is_outermost = open_counts[class]++ == 0;
        if (class)
            visit(context, id, is_outermost);
        call_id next = calls[id].first_child;
        for (; !next && id != top; id = calls[id].parent) {
            open_counts[class_of(calls, classes, id)]--;
            next = calls[id].next_sibling;
        }
        id = next;
    }
    free(open_counts);
}

void calls_walk(const struct calltree *tree, call_id top, call_visitor *visit, void *context)
{
    walk(tree, top, NULL, tree->stacks->functions.count, visit, context);
}

void calls_walk_classes(const struct calltree *tree, const uint32_t *classes, size_t class_count,
                        call_visitor *visit, void *context)
{
    walk(tree, ROOT_CALL, classes, class_count, visit, context);
    if (tree->before_root)
        walk(tree, tree->before_root, classes, class_count, visit, context);
}

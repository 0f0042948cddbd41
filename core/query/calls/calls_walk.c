/* Visits calls, and knows which of them are recursive. */
#include "core/query/calls/calls.h"

#define PREFETCH_DISTANCE 48

/* A stack that comes back to an old caller finds that one, and those above it, out of the cache. */
static inline __attribute__((always_inline)) void prefetch_callers(const struct calltree *tree,
                                                                   call_id id)
{
    const struct call *calls = tree->calls.items;
    if (id + (size_t)PREFETCH_DISTANCE >= tree->calls.count)
        return;
    __builtin_prefetch(&calls[calls[id + PREFETCH_DISTANCE].parent]);
    __builtin_prefetch(&calls[calls[calls[id + PREFETCH_DISTANCE / 2].parent].parent]);
}

/* In the order of memory, which is quicker than by the links. It leaves the counts at 0 again. */
static void walk(const struct calltree *tree, call_id top, struct call_path path,
                 call_visitor *visit, void *context)
{
    const struct call *calls = tree->calls.items;
    for (call_id id = top + 1; id < tree->calls.count && calls[id].parent >= top; id++) {
        prefetch_callers(tree, id);
        if (!calls[id].count)
            continue;
        call_path_move(&path, calls, calls[id].parent);
        const uint32_t class = call_class(calls, path.classes, id);
        const bool is_outermost = path.counts[class]++ == 0;
        path.end = id;
        if (class)
            visit(context, id, is_outermost);
    }
    call_path_move(&path, calls, 0);
}

void calls_walk(const struct calltree *tree, call_id top, call_visitor *visit, void *context)
{
    walk(tree, top, (struct call_path){NULL, tree->open_counts.items}, visit, context);
}

void calls_walk_classes(const struct calltree *tree, const uint32_t *classes, size_t class_count,
                        call_visitor *visit, void *context)
{
    const struct call_path path = {classes, xcalloc(class_count + 1, sizeof *path.counts)};
    walk(tree, ROOT_CALL, path, visit, context);
    if (tree->before_root)
        walk(tree, tree->before_root, path, visit, context);
    free(path.counts);
}

/* How two call trees differ, call by call. */
#ifndef CORE_QUERY_COMPARE_CALL_CHANGES_H
#define CORE_QUERY_COMPARE_CALL_CHANGES_H

#include "core/query/compare/changes.h"

struct call_change {
    struct function_change change;
    int branch_depth;  /* how many calls on the way here, with this one, have siblings */
    bool has_siblings; /* in the list */
};

struct call_changes {
    struct call_change *items;
    size_t count, capacity;
};

/* Lists the calls of either tree, each before its callees, and siblings by their growth. Those that
 * are under `least_share` of the larger whole on both sides are left out. The trees are top-down
 * and share their stacks; `before_count` is as for changes_of_functions(). */
void changes_of_calls(struct call_changes *changes, struct calltree *before, double before_count,
                      struct calltree *after, double least_share);

#endif

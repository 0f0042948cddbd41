/* Surgery on a call tree: functions or whole images that are taken out of it. */
#ifndef CORE_QUERY_CALLS_CUTS_H
#define CORE_QUERY_CALLS_CUTS_H

#include "core/query/calls/stack_table.h"

/* Of two cuts that meet one function, the later in this list counts. */
enum cut_kind {
    CUT_NONE,
    CUT_CHARGE, /* its own weight and its callees go to its caller, if it has one */
    CUT_PRUNE,  /* the stacks that hold it are dropped */
};

/* It borrows the names. One that is NULL stands for any. */
struct cut {
    enum cut_kind kind;
    const char *function, *image;
};

struct cut_list {
    struct cut *items;
    size_t count, capacity;
};

enum cut_kind cuts_kind_for(const struct cut_list *cuts, struct function function);

/* Aims a cut at the trace's functions of that name, or if there are none, at its image of that
 * name. The stacks must be loaded. */
bool cut_aim(struct cut *cut, struct stack_table *stacks, const char *name, struct error *error);

#endif

/* Trees of calls as Chrome's traces have them: each node has an id, a frame and a parent, and may
 * be described after the events that name it, or after its children. */
#ifndef IMPORT_COMMON_CALL_NODES_H
#define IMPORT_COMMON_CALL_NODES_H

#include "core/base/hash.h"
#include "core/write/writer.h"

/* A node of such a tree. 0 is none. */
typedef uint32_t call_id;

/* A zeroed table is empty. */
struct calls {
    struct map by_id, by_stack;
    ARRAY(struct call_node) nodes; /* by call_id */
    ARRAY(call_id) path;
};

/* The node with that id in that tree, which need not be described yet. No id gives 0. */
call_id calls_named(struct calls *calls, uint64_t tree, struct text id);

/* A node that stands for a stack that is known already. */
call_id calls_of_stack(struct calls *calls, stack_id stack);

/* A frame of 0 adds nothing to its stacks. `state` is that of a thread that is sampled there. */
void calls_describe(struct calls *calls, call_id call, frame_id frame, enum state state);
void calls_set_parent(struct calls *calls, call_id call, call_id parent);

/* In its parent. */
void calls_set_inlined(struct calls *calls, call_id call);

bool calls_is_described(const struct calls *calls, call_id call);
enum state calls_state(const struct calls *calls, call_id call);

/* What is missing from it, or goes in a circle, is left out with a warning. */
stack_id calls_stack(struct calls *calls, struct writer *writer, call_id call);

void calls_clear(struct calls *calls);

#endif

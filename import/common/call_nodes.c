#include "import/common/call_nodes.h"

struct call_node {
    call_id parent;
    frame_id frame;
    stack_id stack;
    uint8_t state;
    bool is_described, is_inlined, is_on_path, has_stack;
};

static call_id find_or_add(struct calls *calls, struct map *map, uint64_t key)
{
    call_id call = map_get(map, key);
    if (!call) {
        call = calls->nodes.count ? (call_id)calls->nodes.count : 1;
        ARRAY_RESIZE(&calls->nodes, call + 1);
        map_put(map, key, call);
    }
    return call;
}

call_id calls_named(struct calls *calls, uint64_t tree, struct text id)
{
    return id.length ? find_or_add(calls, &calls->by_id, hash_combine(tree, hash_text(id))) : 0;
}

call_id calls_of_stack(struct calls *calls, stack_id stack)
{
    if (!stack)
        return 0;
    const call_id call = find_or_add(calls, &calls->by_stack, stack);
    calls->nodes.items[call] =
        (struct call_node){.stack = stack, .is_described = true, .has_stack = true};
    return call;
}

void calls_describe(struct calls *calls, call_id call, frame_id frame, enum state state)
{
    if (!call)
        return;
    struct call_node *node = &calls->nodes.items[call];
    node->frame = frame;
    node->state = (uint8_t)state;
    node->is_described = true;
}

void calls_set_inlined(struct calls *calls, call_id call)
{
    if (call)
        calls->nodes.items[call].is_inlined = true;
}

void calls_set_parent(struct calls *calls, call_id call, call_id parent)
{
    if (call && parent)
        calls->nodes.items[call].parent = parent;
}

bool calls_is_described(const struct calls *calls, call_id call)
{
    return !call || calls->nodes.items[call].is_described;
}

enum state calls_state(const struct calls *calls, call_id call)
{
    return call ? calls->nodes.items[call].state : STATE_NONE;
}

stack_id calls_stack(struct calls *calls, struct writer *writer, call_id call)
{
    struct call_node *nodes = calls->nodes.items;
    /* An inlined call is joined to its host, whose own stack is thus of no use to it. */
    for (size_t inlined_count = 0;
         call && (!nodes[call].has_stack || (inlined_count && inlined_count <= MAX_INLINE_DEPTH));
         call = nodes[call].parent) {
        if (!nodes[call].is_described || nodes[call].is_on_path) {
            writer_warn(writer, "chrome-frame-missing",
                        "stacks were cut at a frame that is not described or is its own caller");
            break;
        }
        nodes[call].is_on_path = true;
        ARRAY_PUSH(&calls->path, call);
        inlined_count = nodes[call].is_inlined ? inlined_count + 1 : 0;
    }
    stack_id stack = call ? nodes[call].stack : 0;
    frame_id chain[1 + MAX_INLINE_DEPTH];
    for (size_t length = 0; calls->path.count;) {
        struct call_node *node = &nodes[calls->path.items[--calls->path.count]];
        node->is_on_path = false;
        if (node->frame)
            chain[length++] = node->frame;
        if (calls->path.count && nodes[calls->path.items[calls->path.count - 1]].is_inlined &&
            length <= MAX_INLINE_DEPTH)
            continue;
        if (length)
            stack = writer_stack_push(writer, stack, writer_join_frames(writer, chain, length));
        length = 0;
        node->stack = stack;
        node->has_stack = true;
    }
    return stack;
}

void calls_clear(struct calls *calls)
{
    map_clear(&calls->by_id);
    map_clear(&calls->by_stack);
    ARRAY_CLEAR(&calls->nodes);
    ARRAY_CLEAR(&calls->path);
}

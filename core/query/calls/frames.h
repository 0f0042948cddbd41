/* Stacks and their frames, read on demand and remembered. */
#ifndef CORE_QUERY_CALLS_FRAMES_H
#define CORE_QUERY_CALLS_FRAMES_H

#include "core/store/trace.h"

struct frame_info {
    char *name;  /* the symbol, or else image + offset, or else the address */
    char *image; /* "" if not known, like `file` */
    char *file;
    uint32_t line;
    bool is_system;
    uint32_t function; /* equal for frames with the same name and image */
};

struct frame_list {
    frame_id *items;
    size_t count, capacity;
};

/* Start with only `trace` set. */
struct frames {
    struct trace *trace;
    struct map info_positions;
    ARRAY(struct frame_info *) infos;
    struct interner functions;
    struct map node_positions;
    ARRAY(struct stack_node) nodes;
};

/* Never NULL, and valid until frames_clear(). */
const struct frame_info *frames_get(struct frames *frames, frame_id frame);

/* Replaces the list with a stack's frames, innermost first. */
void frames_of_stack(struct frames *frames, stack_id stack, struct frame_list *list);

/* Adds "inner < outer < ...", stopping soon after `most_bytes`. */
void frames_describe_stack(struct frames *frames, stack_id stack, size_t most_bytes,
                           struct buffer *out);

void frames_clear(struct frames *frames);

#endif

/* Stacks and their frames, read on demand and remembered.
 *
 * A stored stack holds real functions. Those inlined at a frame's address are frames too, each with
 * its own file and line, and they come between it and its callee. */
#ifndef CORE_QUERY_CALLS_FRAMES_H
#define CORE_QUERY_CALLS_FRAMES_H

#include "core/store/trace.h"

/* Frames from here on are copies of another trace's: see frames_copy_from(). */
#define FIRST_COPIED_FRAME ((frame_id)1 << 30)

/* Frames from here on are not stored, and are nothing but names. */
#define FIRST_NAMED_FRAME ((frame_id)1 << 31)

/* Outermost first. */
struct inlined_frames {
    frame_id *items;
    size_t count;
};

struct frame_info {
    char *name;  /* the symbol, or else image + offset, or else the address */
    char *image; /* "" if not known, like `file` */
    char *file;
    uint32_t line;
    bool is_inlined;
    bool is_system; /* by its image, or if it is inlined, by its source file too */
    bool has_system_image;
    bool has_symbol;
    bool is_in_kernel; /* by its address */
    uint32_t function; /* equal for frames with the same name and image */

    struct inlined_frames inlined; /* private: see frames_inlined_in() */
    struct frame_info *lineless;   /* private: stands in while inlined ones are hidden; or NULL */
};

struct frame_list {
    frame_id *items;
    size_t count, capacity;
};

/* Start with only `trace` set. */
struct frames {
    struct trace *trace;
    bool hides_inlined; /* may change at any time, and no id or function changes with it */

    bool has_read_inlined;
    struct map info_positions;
    ARRAY(struct frame_info *) infos;
    struct interner functions;
    struct interner names, copies;
    struct map node_positions;
    ARRAY(struct stack_node) nodes;
};

/* Never NULL, and valid until frames_clear(). With `hides_inlined`, it has no line if that may be
 * an inlined function's. */
const struct frame_info *frames_get(struct frames *frames, frame_id frame);

/* A frame for what is no code, such as a slice. Equal names get one. */
frame_id frames_add_name(struct frames *frames, struct text name);
bool frames_have_name(const struct frames *frames, struct text name);

/* A frame like one of another trace, but with nothing inlined in it. It outlasts that trace. */
frame_id frames_copy_from(struct frames *frames, struct frames *other, frame_id frame);

/* What is inlined at a stored frame; nothing if `hides_inlined`. Valid until frames_clear(). */
struct inlined_frames frames_inlined_in(struct frames *frames, frame_id frame);

/* The opposite: what `hides_inlined` keeps from that. */
struct inlined_frames frames_hidden_in(struct frames *frames, frame_id frame);

/* A real function's frame that an inlined one lies in. Any other frame is its own. */
frame_id frames_host_of(struct frames *frames, frame_id frame);

/* Replaces the list with a stack's frames, inlined ones among them, innermost first. */
void frames_of_stack(struct frames *frames, stack_id stack, struct frame_list *list);

/* The same for a wait, from the call that waits. See TRAIT_WAITS_IN_KERNEL. */
void frames_of_wait(struct frames *frames, stack_id stack, struct frame_list *list);

/* Of such frames, the depth of the first that is the program's own, since every block comes from
 * malloc and every call from the system. 0 if there is none. */
size_t frames_own_depth(struct frames *frames, const struct frame_list *stack);

/* Adds "inner < outer < ...", stopping soon after `most_bytes`. */
void frames_describe_stack(struct frames *frames, stack_id stack, size_t most_bytes,
                           struct buffer *out);

void frames_clear(struct frames *frames);

#endif

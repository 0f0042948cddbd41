/* All the stacks of a trace, in memory, and the functions that their frames lie in.
 *
 * Keep one for as long as the trace is open: the first call tree reads the stacks, and the rest
 * find them here. */
#ifndef CORE_QUERY_CALLS_STACK_TABLE_H
#define CORE_QUERY_CALLS_STACK_TABLE_H

#include "core/base/progress.h"
#include "core/query/calls/frames.h"

/* Frames with the same name and image are one function. The id 0 means none. */
typedef uint32_t function_id;

/* Stand-ins, so that all weight has a place in a tree. */
#define FUNCTION_NO_STACK ((function_id)1)
#define FUNCTION_SYSTEM ((function_id)2) /* every frame of the stack is hidden */

struct function {
    const char *name;
    const char *image;
    bool is_system; /* by its image; an inlined copy may be so by its source: see frame_info */
    bool is_image;  /* it stands for all the functions of its image */
};

struct stack_link {
    stack_id caller; /* always less than the stack's own id */
    frame_id frame;  /* a real function, which stack_table_inlined_in() may continue */
};

/* Start with only `frames` set, and perhaps `merges_unnamed`. */
struct stack_table {
    struct frames *frames;
    bool merges_unnamed; /* an image's unnamed frames are one function, as they move in a build */

    ARRAY(struct stack_link) links; /* by stack_id */
    struct map pushed;              /* the last of those, by caller and frame */
    int64_t blocks_read;
    int64_t revision; /* of the trace, which adds stacks as it grows */
    bool is_loaded;
    ARRAY(function_id) function_of_frame; /* filled in on demand */
    ARRAY(function_id) image_of_function; /* likewise */
    ARRAY(struct function) functions;     /* by function_id */
    struct interner function_keys;
};

/* The functions below need this to have succeeded. After a cancel, it goes on where it stopped. */
bool stack_table_load(struct stack_table *stacks, const struct progress *progress);
void stack_table_clear(struct stack_table *stacks);

/* Changes `merges_unnamed` in a table that is in use. Function ids keep their meanings. */
void stack_table_merge_unnamed(struct stack_table *stacks, bool merges);

static inline struct stack_link stack_table_link(const struct stack_table *stacks, stack_id stack)
{
    return stacks->links.items[stack < stacks->links.count ? stack : 0];
}

/* A stack that is not stored: `caller`, or nothing, calling one of frames_add_name(). It lasts
 * until the trace's revision changes, since a stream's new stacks need its id. */
stack_id stack_table_push(struct stack_table *stacks, stack_id caller, frame_id frame);

/* Reads what stack_table_function_of() does not yet know. */
function_id stack_table_read_function(struct stack_table *stacks, frame_id frame);

static inline function_id stack_table_function_of(struct stack_table *stacks, frame_id frame)
{
    if (frame >= stacks->function_of_frame.count)
        return stack_table_read_function(stacks, frame < FIRST_COPIED_FRAME ? 0 : frame);
    const function_id known = stacks->function_of_frame.items[frame];
    return known ? known : stack_table_read_function(stacks, frame);
}

/* As frames_inlined_in(), but at no cost for a trace that has none. */
static inline struct inlined_frames stack_table_inlined_in(struct stack_table *stacks,
                                                           frame_id frame)
{
    stack_table_function_of(stacks, frame); /* so that the frame has been read */
    return stacks->frames->has_read_inlined ? frames_inlined_in(stacks->frames, frame)
                                            : (struct inlined_frames){0};
}

/* Whether --hide-system hides the frame. */
static inline bool stack_table_is_system(struct stack_table *stacks, frame_id frame)
{
    const function_id function = stack_table_function_of(stacks, frame);
    return stacks->functions.items[function].is_system ||
           (stacks->frames->has_read_inlined && frames_get(stacks->frames, frame)->is_system);
}

static inline struct function stack_table_function(const struct stack_table *stacks, function_id id)
{
    return stacks->functions.items[id < stacks->functions.count ? id : 0];
}

/* The stand-in for a function's whole image. */
function_id stack_table_image_of(struct stack_table *stacks, function_id function);

/* Tells which stacks hold a function, and remembers, so that millions of samples can be asked.
 * Start with only `stacks` and `function` set. */
struct stack_test {
    struct stack_table *stacks;
    function_id function;
    ARRAY(uint8_t) answers; /* by stack_id */
};

bool stack_test_passes(struct stack_test *test, stack_id stack);
void stack_test_clear(struct stack_test *test);

#endif

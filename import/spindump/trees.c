#include "import/spindump/trees.h"

#include "core/base/arith.h"

#include <inttypes.h>

/* An inlined function has a row of its own, below its host and with the same address. */
struct open_call {
    const struct spin_call *call;
    size_t host;      /* the position in the path of the real function: its own, if it is one */
    stack_id callers; /* of that function */
    int64_t rest;     /* of its count, after its callees so far */
    bool has_callees;
};

static struct open_call *innermost(const struct spin_trees *trees)
{
    return trees->path.count ? &trees->path.items[trees->path.count - 1] : NULL;
}

static stack_id stack_of_path(struct spin_trees *trees, enum pc_kind pc_kind)
{
    const struct open_call *last = innermost(trees);
    frame_id chain[1 + MAX_INLINE_DEPTH];
    size_t count = 0;
    for (const struct open_call *open = &trees->path.items[last->host]; open <= last; open++)
        chain[count++] = spin_process_frame(trees->process, open->call, pc_kind);
    struct writer *writer = trees->reader->writer;
    return writer_stack_push(writer, last->callers, writer_join_frames(writer, chain, count));
}

static void add_stretch(struct spin_trees *trees, struct stretch stretch, int64_t last_step)
{
    const int64_t step_ns = trees->timeline.step_ns;
    if (last_step < stretch.step_count || last_step > TIME_LIMIT_NS / step_ns) {
        clockless_skip_line(trees->reader, "a frame with the numbers of its samples");
        return;
    }
    stretch.time = (struct range){(last_step - stretch.step_count) * step_ns, last_step * step_ns};
    sampled_states_add(&trees->timeline, &stretch);
    trees->reader->total_weight =
        saturating_add(trees->reader->total_weight, range_length(stretch.time));
}

/* Only a leaf has a state, so one that has lost its callees has lost that too. */
static void add_own_samples(struct spin_trees *trees, const struct open_call *open)
{
    struct writer *writer = trees->reader->writer;
    const struct spin_block *block = trees->block;
    const struct spin_call *call = open->call;
    const struct spin_state said =
        spin_parse_state(call->state ? writer_name_text(writer, call->state) : TEXT(""),
                         writer_pid(writer, block->owner));
    const bool is_leaf = !open->has_callees && !call->may_lack_callees;
    const enum state state = block->state             ? block->state
                             : is_leaf || call->state ? said.state
                                                      : STATE_UNKNOWN;
    const struct stretch stretch = {
        .owner = block->owner,
        .state = state,
        .stack = stack_of_path(trees, PC_EXACT),
        .step_count = open->rest,
        .detail = state == STATE_BLOCKED ? call->state : 0,
        .fields = block->fields,
        .blocker = writer_thread(writer, said.blocker_pid, said.blocker_tid),
    };
    trees->reader->line_number = call->line_number;
    if (trees->timeline.writer)
        add_stretch(trees, stretch, call->last_step);
    else
        clockless_add(trees->reader, (struct call_site){block->owner, state, stretch.stack},
                      saturating_multiply(open->rest, trees->sample_weight));
}

static void close_to(struct spin_trees *trees, uint32_t indent)
{
    for (; trees->path.count && innermost(trees)->call->indent >= indent; trees->path.count--)
        if (innermost(trees)->rest)
            add_own_samples(trees, innermost(trees));
}

/* A recursive call has the same address too, but repeats the real function. */
static bool is_inlined_in_path(const struct spin_trees *trees, const struct spin_call *call)
{
    const struct open_call *parent = innermost(trees);
    return call->address && call->address == parent->call->address &&
           call->label != trees->path.items[parent->host].call->label &&
           trees->path.count - parent->host <= MAX_INLINE_DEPTH;
}

static void open_call(struct spin_trees *trees, const struct spin_call *call, int64_t count)
{
    const struct open_call *parent = innermost(trees);
    struct open_call open = {call, trees->path.count, .rest = count};
    if (!parent) {
        if (trees->block->root)
            open.callers = writer_stack_push(trees->reader->writer, 0, trees->block->root);
    } else if (is_inlined_in_path(trees, call)) {
        open.host = parent->host;
        open.callers = parent->callers;
    } else {
        /* The kernel is entered from where the thread is, by no call. */
        const bool is_call = call->is_in_kernel == parent->call->is_in_kernel;
        open.callers = stack_of_path(trees, is_call ? PC_RETURN : PC_EXACT);
    }
    ARRAY_PUSH(&trees->path, open);
}

/* `block_rest` is what the roots so far leave of the block's count. */
static void add_call(struct spin_trees *trees, const struct spin_call *call, int64_t *block_rest)
{
    struct writer *writer = trees->reader->writer;
    close_to(trees, call->indent);
    if (!stack_has_room(writer, trees->path.count))
        return;
    struct open_call *parent = innermost(trees);
    int64_t *rest = parent ? &parent->rest : block_rest;
    const int64_t count = MIN(call->count, *rest);
    if (count < call->count)
        writer_warn(writer, "calls-outweigh-caller",
                    "calls weigh more than their caller, the first at line %" PRId64
                    ", and the excess was left out; the text may have lost its indentation",
                    call->line_number);
    *rest -= count;
    if (parent)
        parent->has_callees = true;
    if (call->kind == ROW_FRAME)
        open_call(trees, call, count);
    else
        writer_report(writer, SEVERITY_NOTE, "samples-seen-twice", count,
                      "samples that the report shows again under a Swift task were counted once");
}

void spin_trees_write(struct spin_trees *trees, struct spin_process *process)
{
    trees->process = process;
    for (size_t i = 0; i < process->blocks.count; i++) {
        const struct spin_block *block = trees->block = &process->blocks.items[i];
        const size_t end =
            i + 1 < process->blocks.count ? block[1].first_call : process->calls.count;
        int64_t rest = block->count;
        for (size_t position = block->first_call; position < end; position++)
            add_call(trees, &process->calls.items[position], &rest);
        close_to(trees, 0);
    }
}

void spin_trees_finish(struct spin_trees *trees)
{
    sampled_states_finish(&trees->timeline);
    ARRAY_CLEAR(&trees->path);
}

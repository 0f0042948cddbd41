#include "core/query/calls/calls.h"

#include "core/base/arith.h"
#include "core/query/event.h"

#include <sys/mman.h>

/* Threads take turns in making stacks, so one thread's lie far apart in memory. Asking for them
 * this many samples ahead halves the time that a large tree takes. */
#define PREFETCH_DISTANCE 12

/* Likewise, for a pass over the calls that needs their callers. */
#define CALLS_AHEAD 48

/* In place of a call, for a stack that is dropped. It holds in every group. */
#define PRUNED ((call_id)UINT32_MAX)

/* A frame and its function, as the tree's own stacks know them. */
struct own_frame {
    frame_id frame;
    function_id function;
};

/* Adds the calls of one side. */
struct call_builder {
    struct calltree *tree;
    struct stack_table *stacks; /* that the profile is of */
    bool names_threads;         /* as their ids mean nothing in another recording */
    struct pace pace;
    call_id root;
    call_id group; /* the call that the current stacks hang from */
    call_id stand_ins[FUNCTION_SYSTEM + 1];
    struct call_path path; /* for folding recursion */

    /* By stack_id. Entries less than `group` are left from earlier groups, and do not count. */
    call_id *call_of_stack;
    ARRAY(stack_id) unplaced;
    ARRAY(enum cut_kind) cuts;      /* by function_id, as far as they are known */
    ARRAY(struct own_frame) copies; /* by frame_id, if the stacks are another trace's */
};

static inline call_id add_call(struct calltree *tree, call_id parent, enum node_kind kind,
                               uint32_t key, frame_id frame)
{
    const call_id id = (call_id)tree->calls.count;
    const call_id sibling = tree->calls.items[parent].first_child;
    ARRAY_PUSH(&tree->calls, (struct call){parent, 0, sibling, key, frame, .kind = kind});
    tree->calls.items[parent].first_child = id;
    return id;
}

static enum cut_kind cut_of(struct call_builder *builder, function_id function)
{
    const struct calltree *tree = builder->tree;
    while (builder->cuts.count <= function) {
        const struct function next =
            stack_table_function(tree->stacks, (function_id)builder->cuts.count);
        ARRAY_PUSH(&builder->cuts, cuts_kind_for(&tree->options.cuts, next));
    }
    return builder->cuts.items[function];
}

static struct own_frame copy_frame(struct call_builder *builder, frame_id frame)
{
    struct stack_table *own = builder->tree->stacks;
    const frame_id copy = frames_copy_from(own->frames, builder->stacks->frames, frame);
    const struct own_frame site = {copy, stack_table_function_of(own, copy)};
    if (frame < builder->copies.count)
        builder->copies.items[frame] = site;
    return site;
}

static inline struct own_frame site_of(struct call_builder *builder, frame_id frame)
{
    if (builder->stacks == builder->tree->stacks)
        return (struct own_frame){frame, stack_table_function_of(builder->stacks, frame)};
    return frame < builder->copies.count && builder->copies.items[frame].frame
               ? builder->copies.items[frame]
               : copy_frame(builder, frame);
}

/* The caller of the call of `function` at or above `caller`; with none, `caller` itself. */
static call_id unwind(struct call_builder *builder, call_id caller, function_id function)
{
    struct calltree *tree = builder->tree;
    const struct call *calls = tree->calls.items;
    builder->path.counts = ARRAY_RESIZE(&tree->open_counts, tree->stacks->functions.count);
    call_path_move(&builder->path, calls, caller);
    if (!builder->path.counts[function])
        return caller;
    while (calls[caller].key != function)
        caller = calls[caller].parent;
    return calls[caller].parent;
}

/* The call that stands for a frame below `caller`: a new one, or the caller if it is left out. */
static inline call_id place_frame(struct call_builder *builder, call_id caller, frame_id frame)
{
    struct calltree *tree = builder->tree;
    const struct tree_options *options = &tree->options;
    const struct own_frame site = site_of(builder, frame);
    const function_id function = site.function;
    const enum cut_kind cut = options->cuts.count ? cut_of(builder, function) : CUT_NONE;
    if (cut == CUT_PRUNE || caller == PRUNED)
        return PRUNED;

    const function_id key =
        options->by_image ? stack_table_image_of(tree->stacks, function) : function;
    const bool is_outermost = caller == builder->group;
    const bool is_hidden =
        (options->hides_system && stack_table_is_system(builder->stacks, frame)) ||
        (cut == CUT_CHARGE && !is_outermost);
    const bool repeats = (options->flattens_recursion || options->by_image) && !is_outermost &&
                         tree->calls.items[caller].key == key;
    const bool is_left_out = options->focus && is_outermost
                                 ? function != options->focus && key != options->focus
                                 : repeats || (is_hidden && function != options->spared);
    if (is_left_out)
        return caller;
    if (tree_folds_recursion(options))
        caller = unwind(builder, caller, key);
    return add_call(tree, caller, NODE_FUNCTION, key, options->by_image ? 0 : site.frame);
}

/* To hide an inlined function does not bring back the stacks that were pruned for it. */
static bool hides_pruned(struct call_builder *builder, frame_id frame)
{
    const struct inlined_frames hidden = frames_hidden_in(builder->stacks->frames, frame);
    for (size_t i = 0; i < hidden.count; i++)
        if (cut_of(builder, site_of(builder, hidden.items[i]).function) == CUT_PRUNE)
            return true;
    return false;
}

/* Places a stored frame, and then what is inlined in it. */
static call_id place_chain(struct call_builder *builder, call_id caller, frame_id frame)
{
    const struct inlined_frames inlined = stack_table_inlined_in(builder->stacks, frame);
    if (builder->tree->options.cuts.count && hides_pruned(builder, frame))
        return PRUNED;
    call_id call = place_frame(builder, caller, frame);
    for (size_t i = 0; i < inlined.count; i++)
        call = place_frame(builder, call, inlined.items[i]);
    return call;
}

static call_id place_stack(struct call_builder *builder, stack_id stack)
{
    const struct stack_link *links = builder->stacks->links.items;
    for (; stack && builder->call_of_stack[stack] < builder->group; stack = links[stack].caller)
        ARRAY_PUSH(&builder->unplaced, stack);
    call_id call = stack ? builder->call_of_stack[stack] : builder->group;
    while (builder->unplaced.count) {
        stack = builder->unplaced.items[--builder->unplaced.count];
        call = builder->call_of_stack[stack] = place_chain(builder, call, links[stack].frame);
        pace_step(&builder->pace);
    }
    return call;
}

static uint32_t add_counts(uint32_t a, uint32_t b)
{
    return a + MIN(b, UINT32_MAX - a);
}

static void add_stack(struct call_builder *builder, const struct weighted_stack *weighted)
{
    struct calltree *tree = builder->tree;
    const stack_id stack = weighted->stack < builder->stacks->links.count ? weighted->stack : 0;
    call_id id = place_stack(builder, stack);
    if (id == PRUNED)
        return;
    if (id == builder->group) {
        const function_id function = stack ? FUNCTION_SYSTEM : FUNCTION_NO_STACK;
        if (tree->options.focus && (stack || tree->options.focus != function))
            return;
        if (builder->stand_ins[function] < builder->group)
            builder->stand_ins[function] = add_call(tree, id, NODE_FUNCTION, function, 0);
        id = builder->stand_ins[function];
    }
    struct call *call = &tree->calls.items[id];
    call->total = call->self = saturating_add(call->self, weighted->weight);
    call->count = call->self_count = add_counts(call->self_count, weighted->count);
    if (tree->squares.count) {
        ARRAY_RESIZE(&tree->squares, tree->calls.count);
        struct call_squares *squares = &tree->squares.items[id];
        squares->total = squares->self += squares_of_equal(weighted->weight, weighted->count);
    }
}

/* The latest child of `parent` if it has this key, or else a new one. */
static call_id enter_group(struct calltree *tree, call_id parent, enum node_kind kind, uint32_t key)
{
    const call_id latest = tree->calls.items[parent].first_child;
    return latest && tree->calls.items[latest].key == key ? latest
                                                          : add_call(tree, parent, kind, key, 0);
}

/* A stack's nearest callers were often made just before it. */
static inline __attribute__((always_inline)) void prefetch(const struct call_builder *builder,
                                                           stack_id stack)
{
    const struct stack_table *stacks = builder->stacks;
    const stack_id near = 7;
    if (stack < near || stack >= stacks->links.count)
        return;
    __builtin_prefetch(&stacks->links.items[stack]);
    __builtin_prefetch(&stacks->links.items[stack - near]);
    __builtin_prefetch(&builder->call_of_stack[stack]);
    __builtin_prefetch(&builder->call_of_stack[stack - near]);
}

static uint32_t thread_key(const struct call_builder *builder, owner_id thread)
{
    if (!builder->names_threads)
        return thread;
    struct buffer name = {0};
    owner_add_lasting_name(&name, builder->stacks->frames->trace, thread);
    const frame_id key = frames_add_name(builder->tree->stacks->frames, buffer_text(&name));
    buffer_clear(&name);
    return key;
}

struct ordered_strand {
    uint64_t group;
    uint32_t thread; /* its key */
    const struct strand *strand;
    size_t next; /* of its stacks */
};

static stack_id next_stack(const struct ordered_strand *ordered)
{
    return ordered->strand->stacks.items[ordered->next].stack;
}

/* Stacks are numbered as they first occur, so to take the least each time puts a thread's states
 * back in about the order of time. A call is then made near its caller, which makes every pass over
 * the calls quicker. It uses the strands up. */
static void add_interleaved(struct call_builder *builder, struct ordered_strand *strands,
                            size_t count)
{
    while (count && pace_step(&builder->pace)) {
        struct ordered_strand *least = strands;
        for (size_t i = 1; i < count; i++)
            least = next_stack(&strands[i]) < next_stack(least) ? &strands[i] : least;
        const struct weighted_stack *weighted = &least->strand->stacks.items[least->next++];
        const size_t left = least->strand->stacks.count - least->next;
        if (left >= PREFETCH_DISTANCE)
            prefetch(builder, weighted[PREFETCH_DISTANCE].stack);
        add_stack(builder, weighted);
        if (!left)
            *least = strands[--count];
    }
}

/* Those at the start that are of one thread and one group. Returns how many they are. */
static size_t add_first_strands(struct call_builder *builder, struct ordered_strand *strands,
                                size_t count)
{
    struct calltree *tree = builder->tree;
    const struct ordered_strand first = strands[0];
    builder->group = builder->root;
    if (tree->options.by_thread)
        builder->group = enter_group(tree, builder->group, NODE_THREAD, first.thread);
    if (tree->options.by_state)
        builder->group = enter_group(tree, builder->group, NODE_STATE, first.strand->state);
    size_t alike = 1;
    while (alike < count && strands[alike].group == first.group &&
           strands[alike].strand->thread == first.strand->thread)
        alike++;
    add_interleaved(builder, strands, alike);
    return alike;
}

static int compare_strands(const void *left, const void *right)
{
    const struct ordered_strand *a = left, *b = right;
    return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->strand, b->strand);
}

static void add_strands(struct call_builder *builder, const struct profile *profile)
{
    const struct tree_options *options = &builder->tree->options;
    ARRAY(struct ordered_strand) order = {0};
    ARRAY_EACH (const struct strand, strand, &profile->strands) {
        const uint32_t thread = options->by_thread ? thread_key(builder, strand->thread) : 0;
        const uint64_t group = map_key(thread, options->by_state ? strand->state : 0);
        if (strand->stacks.count &&
            (options->all_states || options->by_state || state_uses_cpu(strand->state)))
            ARRAY_PUSH(&order, (struct ordered_strand){group, thread, strand});
    }
    ARRAY_SORT(&order, compare_strands);
    for (size_t done = 0; done < order.count;)
        done += add_first_strands(builder, order.items + done, order.count - done);
    ARRAY_CLEAR(&order);
}

/* Faulting in small pages is a third of the cost of a large tree. This is only a hint. */
static void prefer_huge_pages(void *block, size_t size_bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t page_bytes = 4096, offset = (uintptr_t)block % page_bytes;
    if (size_bytes >= 1024 * page_bytes)
        madvise((char *)block - offset, size_bytes + offset, MADV_HUGEPAGE);
#else
    (void)block, (void)size_bytes;
#endif
}

/* Pruning and folding leave calls behind that no stack ends in or below. */
static void unlink_empty_calls(struct calltree *tree)
{
    struct call *calls = tree->calls.items;
    for (call_id id = ROOT_CALL; id < tree->calls.count; id++) {
        calls[id].first_child = 0;
        if (calls[id].parent && calls[id].count) {
            calls[id].next_sibling = calls[calls[id].parent].first_child;
            calls[calls[id].parent].first_child = id;
        }
    }
}

static void sum_calls(struct call_builder *builder)
{
    struct call *calls = builder->tree->calls.items;
    if (builder->tree->squares.count)
        ARRAY_RESIZE(&builder->tree->squares, builder->tree->calls.count);
    struct call_squares *squares = builder->tree->squares.items;
    for (size_t id = builder->tree->calls.count - 1;
         id > builder->root && pace_step(&builder->pace); id--) {
        if (id > CALLS_AHEAD)
            __builtin_prefetch(&calls[calls[id - CALLS_AHEAD].parent].total, 1);
        struct call *parent = &calls[calls[id].parent];
        parent->total = saturating_add(parent->total, calls[id].total);
        parent->count = add_counts(parent->count, calls[id].count);
        if (squares)
            squares[calls[id].parent].total += squares[id].total;
    }
}

/* As a timer's samples have. Then the sum of their squares follows from their count. */
static bool has_equal_weights(const struct profile *profile, double *square)
{
    double one = -1;
    ARRAY_EACH (const struct strand, strand, &profile->strands) {
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks) {
            if (one < 0)
                one = (double)stack->weight / MAX(stack->count, 1U);
            if ((double)stack->weight != one * stack->count)
                return false;
        }
    }
    *square = one * one;
    return true;
}

static bool add_side(struct calltree *tree, struct stack_table *stacks,
                     const struct profile *profile, bool names_threads,
                     const struct progress *progress)
{
    struct call_builder builder = {
        tree,
        stacks,
        names_threads,
        {progress, TREE_STAGE},
        .root = (call_id)tree->calls.count,
        .call_of_stack = xcalloc(stacks->links.count, sizeof *builder.call_of_stack),
    };
    prefer_huge_pages(builder.call_of_stack, stacks->links.count * sizeof(call_id));
    if (stacks != tree->stacks)
        ARRAY_RESIZE(&builder.copies, stacks->function_of_frame.count);
    ARRAY_PUSH(&tree->calls, (struct call){.kind = NODE_ROOT});
    add_strands(&builder, profile);
    free(builder.call_of_stack);
    call_path_move(&builder.path, tree->calls.items, 0);
    ARRAY_CLEAR(&builder.unplaced);
    ARRAY_CLEAR(&builder.cuts);
    ARRAY_CLEAR(&builder.copies);
    sum_calls(&builder);
    return !builder.pace.is_cancelled;
}

bool calls_build(struct calltree *tree, const struct profile *profile,
                 const struct tree_baseline *baseline, const struct progress *progress)
{
    const bool is_foreign = baseline && baseline->stacks != tree->stacks;
    ARRAY_RESERVE(&tree->calls,
                  tree->stacks->links.count + (baseline ? baseline->stacks->links.count : 0));
    prefer_huge_pages(tree->calls.items, tree->calls.capacity * sizeof *tree->calls.items);
    ARRAY_RESIZE(&tree->calls, ROOT_CALL);
    if (baseline && !(has_equal_weights(profile, &tree->equal_squares[0]) &&
                      has_equal_weights(baseline->profile, &tree->equal_squares[1])))
        ARRAY_RESIZE(&tree->squares, ROOT_CALL);
    if (!add_side(tree, tree->stacks, profile, is_foreign, progress))
        return false;
    if (baseline) {
        tree->before_root = (call_id)tree->calls.count;
        tree->before_divisor = baseline->divisor;
        if (!add_side(tree, baseline->stacks, baseline->profile, is_foreign, progress))
            return false;
    }
    if (tree->options.cuts.count || tree->options.folds_recursion)
        unlink_empty_calls(tree);
    return true;
}

/* The readings of a call tree. */
#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/compare/measures.h"

#include <math.h>

/* A tree adds whole numbers, so squares are scaled to sum to this. */
#define SCALED_SQUARES 0x1p60

static double squares_of(const struct weighted_stack *stack)
{
    return pow((double)stack->weight, 2) / MAX(stack->count, 1U);
}

/* Builds the same tree, but weighed in the squares of the weights. `*unit` is what 1 stands for. */
static bool build_squares(struct calltree *squares, double *unit, struct measured_tree measured,
                          const struct progress *progress)
{
    double sum = 0;
    ARRAY_EACH (const struct strand, strand, &measured.profile->strands)
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
            sum += squares_of(stack);
    *unit = fmax(sum, 1) / SCALED_SQUARES;
    struct profile profile = {0};
    ARRAY_EACH (const struct strand, strand, &measured.profile->strands) {
        struct strand copy = {strand->thread, strand->state};
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
            ARRAY_PUSH(&copy.stacks,
                       (struct weighted_stack){stack->stack, stack->count,
                                               rounded_figure(ceil(squares_of(stack) / *unit))});
        ARRAY_PUSH(&profile.strands, copy);
    }
    const bool is_built =
        calltree_build(squares, measured.tree->stacks, &profile, &measured.tree->options, progress);
    profile_clear(&profile);
    return is_built;
}

static int compare_function_ids(const void *left, const void *right)
{
    return COMPARE(((const struct function_weight *)left)->function,
                   ((const struct function_weight *)right)->function);
}

static struct reading sum_reading(int64_t weight, int64_t squares, double squares_unit)
{
    return (struct reading){.value = (double)weight, .squares = (double)squares * squares_unit};
}

static void note_source(struct comparison *comparison, figure_id id, const struct frame_info *frame)
{
    struct figure *figure = comparison_figure(comparison, id);
    if (figure->source || !frame->file[0] || comparison_latest(comparison)->side != SIDE_NEW)
        return;
    struct buffer source = {0};
    describe_source(&source, frame);
    figure->source = source.data;
}

bool measure_tree(struct comparison *comparison, struct measured_tree measured,
                  const struct progress *progress)
{
    struct calltree squares = {0};
    double unit;
    if (!build_squares(&squares, &unit, measured, progress)) {
        calltree_clear(&squares);
        return false;
    }
    comparison_latest(comparison)->doubt = measured.doubt;
    struct figure like = {
        {FIGURE_TOTAL, "total", measured.is_of_events ? "All events" : "All samples"},
        measured.is_of_events ? MODEL_SUM : MODEL_SAMPLED,
        measured.unit};
    like.whole =
        comparison_add_reading(comparison, &like,
                               sum_reading(calltree_node(measured.tree, ROOT_NODE)->total,
                                           calltree_node(&squares, ROOT_NODE)->total, unit));

    struct function_list weights = {0}, squared = {0};
    calltree_functions(measured.tree, &weights);
    calltree_functions(&squares, &squared);
    ARRAY_SORT(&squared, compare_function_ids);
    struct stack_table *stacks = measured.tree->stacks;
    ARRAY_EACH (const struct function_weight, weight, &weights) {
        const struct function function = stack_table_function(stacks, weight->function);
        const struct function_weight *square =
            bsearch(weight, squared.items, squared.count, sizeof *weight, compare_function_ids);
        for (int is_self = weight->self > 0; square && is_self >= 0; is_self--) {
            like.name = (struct figure_name){FIGURE_FUNCTION, is_self ? "self" : "total",
                                             function.name, function.image};
            like.is_share = is_self;
            const struct reading reading = is_self
                                               ? sum_reading(weight->self, square->self, unit)
                                               : sum_reading(weight->total, square->total, unit);
            note_source(comparison, comparison_add_reading(comparison, &like, reading),
                        frames_get(stacks->frames, weight->frame));
        }
    }
    ARRAY_CLEAR(&weights);
    ARRAY_CLEAR(&squared);
    calltree_clear(&squares);
    return true;
}

#include "core/query/compare/call_changes.h"

#define STAGE "Comparing"

static struct reading reading_of(struct sums sums)
{
    return (struct reading){true, (double)sums.total, sums.squares};
}

static struct figure figure_like(const struct yardstick *yardstick, struct figure_name name)
{
    return (struct figure){name, yardstick->terms.are_samples ? MODEL_SAMPLED : MODEL_SUM,
                           yardstick->terms.unit, yardstick->whole};
}

static void measure_side(struct yardstick *yardstick, const struct calltree *tree,
                         struct sums whole, const struct sums *sums)
{
    struct comparison *comparison = &yardstick->comparison;
    comparison_latest(comparison)->doubt = yardstick->terms.doubt;
    struct figure like = figure_like(yardstick, (struct figure_name){FIGURE_TOTAL, "total"});
    yardstick->whole = like.whole = comparison_add_reading(comparison, &like, reading_of(whole));

    for (function_id id = 1; id < tree->stacks->functions.count; id++) {
        const struct function function = stack_table_function(tree->stacks, id);
        like.name = (struct figure_name){FIGURE_FUNCTION, "total", function.name, function.image};
        like.is_share = false;
        if (sums[id].count)
            comparison_add_reading(comparison, &like, reading_of(sums[id]));
        like.name.measure = "self";
        like.is_share = true;
        if (sums[id].self)
            comparison_add_reading(comparison, &like, reading_of(self_as_total(sums[id])));
    }
}

bool yardstick_make(struct yardstick *yardstick, const struct calltree *tree,
                    const struct sides *sides, struct tree_terms terms,
                    const struct progress *progress)
{
    yardstick_clear(yardstick);
    yardstick->terms = terms;
    if (!progress_report(progress, STAGE, FRACTION_UNKNOWN))
        return false;
    const struct tree_node *root = calltree_node(tree, ROOT_NODE);
    const struct function_sums sums = calltree_sum_functions(tree);
    sides_add_recording(sides, SIDE_OLD, &yardstick->comparison);
    measure_side(yardstick, tree, root->before, sums.before);
    sides_add_recording(sides, SIDE_NEW, &yardstick->comparison);
    measure_side(yardstick, tree, root->after, sums.after);
    free(sums.before);
    free(sums.after);
    yardstick->judge = judge_new(&yardstick->comparison, sides->wish);
    return true;
}

void yardstick_clear(struct yardstick *yardstick)
{
    judge_free(yardstick->judge);
    comparison_clear(&yardstick->comparison);
    *yardstick = (struct yardstick){0};
}

struct difference difference_in_whole(const struct yardstick *yardstick)
{
    return comparison_figure(&yardstick->comparison, yardstick->whole)->difference;
}

struct difference difference_in_total(const struct yardstick *yardstick, struct sums before,
                                      struct sums after)
{
    if (!before.total && !after.total)
        return (struct difference){0};
    struct reading readings[] = {reading_of(before), reading_of(after)};
    struct figure figure = figure_like(yardstick, (struct figure_name){FIGURE_FUNCTION});
    figure.readings.items = readings;
    figure.readings.count = COUNT_OF(readings);
    judge_sum(yardstick->judge, &figure);
    return figure.difference;
}

struct difference difference_in_self(const struct yardstick *yardstick, struct sums before,
                                     struct sums after)
{
    return difference_in_total(yardstick, self_as_total(before), self_as_total(after));
}

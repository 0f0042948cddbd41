#include "core/query/compare/changes.h"

#include "core/base/arith.h"

#include <math.h>

static int64_t size_of(struct difference difference)
{
    return llabs(difference.after - difference.before);
}

enum verdict difference_verdict(struct difference difference)
{
    if (difference.after == difference.before)
        return VERDICT_SAME;
    if (difference.noise == NOISE_UNKNOWN)
        return VERDICT_UNKNOWN;
    if (size_of(difference) <= difference.noise)
        return VERDICT_NOISE;
    return difference.after > difference.before ? VERDICT_SLOWER : VERDICT_FASTER;
}

const char *verdict_name(enum verdict verdict, enum unit unit)
{
    static const char *const names[] = {
        [VERDICT_SAME] = "same",     [VERDICT_NOISE] = "noise",   [VERDICT_UNKNOWN] = "unknown",
        [VERDICT_SLOWER] = "slower", [VERDICT_FASTER] = "faster",
    };
    if (verdict >= VERDICT_SLOWER && unit == UNIT_BYTES)
        return verdict == VERDICT_SLOWER ? "larger" : "smaller";
    return names[verdict];
}

bool difference_is_real(struct difference difference)
{
    return difference_verdict(difference) >= VERDICT_SLOWER;
}

struct difference difference_unless_doubted(struct difference total, struct difference rate)
{
    if (difference_is_real(total) && difference_verdict(rate) != difference_verdict(total))
        total.noise = NOISE_UNKNOWN;
    return total;
}

static struct spread spread_of_group(const struct group *group)
{
    if (!group || !group->span_count)
        return (struct spread){0};
    const double count = (double)group->span_count;
    return (struct spread){count, (double)group->total_ns / count, group->deviation_ns};
}

struct difference difference_of_groups(const struct group *before, const struct group *after,
                                       size_t figure_count)
{
    const struct spread a = spread_of_group(before), b = spread_of_group(after);
    return (struct difference){rounded_figure(a.mean), rounded_figure(b.mean),
                               noise_of_means(a, b, figure_count)};
}

double difference_percent(struct difference difference)
{
    if (!difference.before)
        return difference.after ? INFINITY : 0;
    return 100 * (double)(difference.after - difference.before) / (double)difference.before;
}

/* Samples land in a function much as a Poisson process would, so n of them vary by the root of n.
 * If nothing changed, both sides have the rate that they show together. */
struct difference sampled_difference(struct sampled before, double before_count,
                                     struct sampled after, double errors)
{
    const double count = (double)(before.count + after.count);
    const double weight = (double)before.weight + (double)after.weight;
    const double error = count > 0 ? weight / sqrt(count * before_count) : 0;
    return (struct difference){rounded_figure((double)before.weight / before_count), after.weight,
                               rounded_figure(errors * error)};
}

/* Numbers the things compared by their names, the same on both sides. */
static uint32_t number_of(struct interner *numbers, const char *a, const char *b, const char *c)
{
    struct buffer key = {0};
    buffer_printf(&key, "%zu,%zu,%s%s%s", strlen(a), strlen(b), a, b, c);
    const uint32_t number = interner_add(numbers, buffer_text(&key), NULL);
    buffer_clear(&key);
    return number;
}

enum side {
    BEFORE,
    AFTER,
    SIDE_LIMIT,
};

struct function_pair {
    struct function function;
    struct function_weight weights[SIDE_LIMIT];
};

struct function_pairs {
    struct interner numbers;
    ARRAY(struct function_pair) list;
};

static void pair_functions(struct function_pairs *pairs, const struct calltree *tree,
                           enum side side)
{
    struct function_list weights = {0};
    calltree_functions(tree, &weights);
    ARRAY_EACH (const struct function_weight, weight, &weights) {
        const struct function function = stack_table_function(tree->stacks, weight->function);
        const uint32_t number = number_of(&pairs->numbers, function.name, function.image, "");
        if (number > pairs->list.count)
            ARRAY_PUSH(&pairs->list, (struct function_pair){function});
        pairs->list.items[number - 1].weights[side] = *weight;
    }
    ARRAY_CLEAR(&weights);
}

static int compare_function_changes(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    if (size_of(a->self) != size_of(b->self))
        return COMPARE(size_of(b->self), size_of(a->self));
    if (size_of(a->total) != size_of(b->total))
        return COMPARE(size_of(b->total), size_of(a->total));
    const int order = strcmp(a->function.name, b->function.name);
    return order ? order : strcmp(a->function.image, b->function.image);
}

static struct sampled whole_of(const struct calltree *tree)
{
    const struct tree_node *root = calltree_node(tree, ROOT_NODE);
    return (struct sampled){root->total, root->count};
}

void changes_of_functions(struct function_changes *changes, const struct calltree *before,
                          double before_count, const struct calltree *after)
{
    struct function_pairs pairs = {0};
    pair_functions(&pairs, before, BEFORE);
    pair_functions(&pairs, after, AFTER);
    before_count = before_count > 0 ? before_count : 1;
    changes->whole =
        sampled_difference(whole_of(before), before_count, whole_of(after), errors_allowed(1));

    const double errors = errors_allowed(pairs.list.count);
    ARRAY_EACH (const struct function_pair, pair, &pairs.list) {
        const struct function_weight *a = &pair->weights[BEFORE], *b = &pair->weights[AFTER];
        const struct function_change change = {
            .function = pair->function,
            .after_id = b->function,
            .after_frame = b->frame,
            .self = sampled_difference((struct sampled){a->self, a->self_count}, before_count,
                                       (struct sampled){b->self, b->self_count}, errors),
            .total = sampled_difference((struct sampled){a->total, a->count}, before_count,
                                        (struct sampled){b->total, b->count}, errors),
        };
        ARRAY_PUSH(&changes->functions, change);
    }
    ARRAY_SORT(&changes->functions, compare_function_changes);
    ARRAY_CLEAR(&pairs.list);
    interner_clear(&pairs.numbers);
}

static void pair_signposts(struct signpost_changes *changes, struct interner *numbers,
                           const struct signpost_summary *summary, enum side side)
{
    struct trace *trace = summary->listing.frames->trace;
    ARRAY_EACH (const struct group, group, &summary->grouping.groups) {
        if (!group->span_count)
            continue;
        const struct signpost_name name = signpost_name_of(trace, group->example->lane);
        const uint32_t number =
            number_of(numbers, trace_string(trace, name.subsystem),
                      trace_string(trace, name.category), trace_string(trace, name.name));
        if (number > changes->count)
            ARRAY_PUSH(changes, (struct signpost_change){0});
        struct signpost_change *change = &changes->items[number - 1];
        *(side == BEFORE ? &change->before : &change->after) = group;
    }
}

static int compare_signpost_changes(const void *left, const void *right)
{
    const struct signpost_change *a = left, *b = right;
    if (size_of(a->mean_ns) != size_of(b->mean_ns))
        return COMPARE(size_of(b->mean_ns), size_of(a->mean_ns));
    return COMPARE((a->after ? a->after : a->before)->example->lane,
                   (b->after ? b->after : b->before)->example->lane);
}

void changes_of_signposts(struct signpost_changes *changes, const struct signpost_summary *before,
                          const struct signpost_summary *after)
{
    struct interner numbers = {0};
    changes->count = 0;
    pair_signposts(changes, &numbers, before, BEFORE);
    pair_signposts(changes, &numbers, after, AFTER);
    interner_clear(&numbers);
    ARRAY_EACH (struct signpost_change, change, changes)
        change->mean_ns = difference_of_groups(change->before, change->after, changes->count + 2);
    ARRAY_SORT(changes, compare_signpost_changes);
}

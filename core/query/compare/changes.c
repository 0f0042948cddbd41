#include "core/query/compare/changes.h"

#include "core/base/arith.h"

#include <math.h>

/* The chance that a list of unchanged figures shows any as changed. */
#define FALSE_ALARM_RATE 0.05

static int64_t rounded(double number)
{
    return llround(fmin(number, 0x1p62));
}

static int64_t size_of(struct difference difference)
{
    return llabs(difference.after - difference.before);
}

bool difference_is_real(struct difference difference)
{
    return size_of(difference) > MAX(difference.noise, 0);
}

double difference_percent(struct difference difference)
{
    if (!difference.before)
        return difference.after ? INFINITY : 0;
    return 100 * (double)(difference.after - difference.before) / (double)difference.before;
}

/* How many standard errors make a change real. Among thousands of figures some stray far by chance,
 * so it grows with their number: this is the normal tail's bound, shared out among them. */
static double errors_allowed(size_t figure_count)
{
    return sqrt(2 * log((double)MAX(figure_count, 1) / FALSE_ALARM_RATE));
}

/* Samples land in a function much as a Poisson process would, so n of them vary by the root of n.
 * If nothing changed, both sides have the rate that they show together. */
struct difference sampled_difference(struct sampled before, double before_count,
                                     struct sampled after, double errors)
{
    const double count = (double)(before.count + after.count);
    const double weight = (double)before.weight + (double)after.weight;
    const double error = count > 0 ? weight / sqrt(count * before_count) : 0;
    return (struct difference){rounded((double)before.weight / before_count), after.weight,
                               rounded(errors * error)};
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

/* Welch's test. A side with one instance is taken to vary as the other does. */
static int64_t noise_of_means(const struct group *a, const struct group *b, double errors)
{
    if (!a || !b || a->span_count + b->span_count == 2)
        return NOISE_UNKNOWN;
    const struct group *like_a = a->span_count > 1 ? a : b, *like_b = b->span_count > 1 ? b : a;
    const double variance = pow(like_a->deviation_ns, 2) / (double)a->span_count +
                            pow(like_b->deviation_ns, 2) / (double)b->span_count;
    /* A spread judged from few instances is itself unsure: the first term of Student's t. */
    const double freedom = (double)(MIN(like_a->span_count, like_b->span_count) - 1);
    return rounded(errors * (1 + (errors * errors + 1) / (4 * freedom)) * sqrt(variance));
}

static int64_t mean_of(const struct group *group)
{
    return group ? group->total_ns / group->span_count : 0;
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
    const double errors = errors_allowed(changes->count);
    ARRAY_EACH (struct signpost_change, change, changes)
        change->mean_ns =
            (struct difference){mean_of(change->before), mean_of(change->after),
                                noise_of_means(change->before, change->after, errors)};
    ARRAY_SORT(changes, compare_signpost_changes);
}

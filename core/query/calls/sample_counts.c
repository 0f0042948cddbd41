#include "core/query/calls/sample_counts.h"

#include "core/base/arith.h"
#include "core/query/overview.h"

#include <math.h>

/* Fewer weights than this may share a divisor by chance, or by being rounded. */
#define CONVINCING_STACKS 32

/* N weights share a divisor D by chance about once in D to the power of N - 1. */
#define SUGGESTIVE_ODDS 9
#define CONVINCING_ODDS 1000

/* No profiler takes this many samples of a typical stack, and hardly any has a shorter period. */
#define LEAST_PERIOD 10000

/* perf's first periods are tiny, and fall in a few stacks. Beside one this heavy, so few light
 * stacks are no sign of counts. */
#define HEAVY_STACK 10000000
#define MOST_FIRST_STACKS 50

/* Profilers sample at least this often. */
#define LONGEST_INTERVAL_NS (10 * NS_PER_MS)

struct weight_summary {
    size_t count;
    int64_t divisor, median, heaviest;
};

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static int64_t without_roundness(int64_t number)
{
    while (number && (number % 2 == 0 || number % 5 == 0))
        number /= number % 2 ? 5 : 2;
    return number;
}

static int compare_weights(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static struct weight_summary summarize(const struct profile *profile)
{
    ARRAY(int64_t) weights = {0};
    struct weight_summary summary = {0};
    ARRAY_EACH (const struct strand, strand, &profile->strands) {
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks) {
            ARRAY_PUSH(&weights, stack->weight);
            summary.divisor = common_divisor(stack->weight, summary.divisor);
        }
    }
    ARRAY_SORT(&weights, compare_weights);
    if (summary.divisor) {
        summary.heaviest = weights.items[weights.count - 1];
        size_t first = 0;
        while (summary.heaviest / summary.divisor >= HEAVY_STACK &&
               weights.items[first] / summary.divisor < LEAST_PERIOD)
            first++;
        first = first <= MOST_FIRST_STACKS ? first : 0;
        summary.count = weights.count - first;
        summary.median = weights.items[first + summary.count / 2];
    }
    ARRAY_CLEAR(&weights);
    return summary;
}

static struct count_doubt count_by(struct profile *profile, int64_t one, int64_t longest_period)
{
    ARRAY_EACH (struct strand, strand, &profile->strands)
        ARRAY_EACH (struct weighted_stack, stack, &strand->stacks)
            stack->count = (uint32_t)CLAMP(stack->weight / one, 1, (int64_t)UINT32_MAX);
    return (struct count_doubt){.longest_period = longest_period};
}

/* Folded stacks often hold periods or nanoseconds in place of counts. */
struct count_doubt sample_counts_guess(struct profile *profile, enum unit unit)
{
    const struct count_doubt unknown = {.lacks_counts = true};
    /* Cycles and events differ from sample to sample, and bytes are not sampled. */
    if (unit != UNIT_SAMPLES && unit != UNIT_NS)
        return unknown;
    const struct weight_summary weights = summarize(profile);
    const bool are_many = weights.count >= CONVINCING_STACKS;
    /* Short of proof, the interval is that of Time Profiler, or the longest usual. */
    if (weights.divisor % NS_PER_MS == 0 && !are_many) {
        if (unit == UNIT_NS)
            return count_by(profile, NS_PER_MS, 0);
        const int64_t usual = common_divisor(weights.divisor, LONGEST_INTERVAL_NS);
        return count_by(profile, usual, weights.divisor / usual);
    }
    const int64_t odd_part = MAX(without_roundness(weights.divisor), 1);
    const double odds = pow((double)odd_part, (double)weights.count - 1);
    const bool is_proven = weights.divisor >= LEAST_PERIOD || odds >= CONVINCING_ODDS ||
                           (are_many && weights.divisor > 1);
    const int64_t one = is_proven ? weights.divisor : odds >= SUGGESTIVE_ODDS ? odd_part : 1;
    /* The periods vary. A stack has a sample at least, and in a large profile most have few. */
    if (weights.median / one >= LEAST_PERIOD && weights.divisor % NS_PER_MS != 0)
        return are_many ? count_by(profile, weights.median, 0) : unknown;
    /* The median of a few may lie among shorter first periods. */
    const int64_t typical = MAX(weights.median, are_many ? 0 : weights.heaviest / 10);
    return count_by(profile, one, is_proven ? 0 : typical / one);
}

struct count_doubt sample_counts_restore(struct profile *profile, struct trace *trace)
{
    int64_t interval_ns;
    if (trace->has_clock)
        return (struct count_doubt){0};
    if (trace->weight_unit == UNIT_NS &&
        parse_time(text_of(overview_property(trace, PROPERTY_INTERVAL)), &interval_ns) &&
        interval_ns > 0)
        return count_by(profile, interval_ns, 0);
    return sample_counts_guess(profile, trace->weight_unit);
}

struct count_doubt count_doubt_of_both(struct count_doubt a, struct count_doubt b)
{
    return (struct count_doubt){a.lacks_counts || b.lacks_counts,
                                MAX(a.longest_period, b.longest_period)};
}

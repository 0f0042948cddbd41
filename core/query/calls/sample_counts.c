#include "core/query/calls/sample_counts.h"

#include "core/base/arith.h"

#include <math.h>

/* Fewer weights than this may share a divisor by chance, or by being rounded. */
#define CONVINCING_STACKS 32

/* Weights share a divisor by chance about once in its power of one less than their number. */
#define TELLING_ODDS 9

/* No profiler takes this many samples of a typical stack, and hardly any has a shorter period. */
#define LEAST_PERIOD 10000

/* Profilers sample at least this often. */
#define LONGEST_INTERVAL_NS (10 * NS_PER_MS)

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

/* Folded stacks often hold periods or nanoseconds in place of counts. 0 if there is no telling. */
static int64_t weight_of_one_sample(const struct profile *profile, enum unit unit)
{
    ARRAY(int64_t) weights = {0};
    int64_t divisor = 0;
    ARRAY_EACH (const struct strand, strand, &profile->strands) {
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks) {
            ARRAY_PUSH(&weights, stack->weight);
            divisor = common_divisor(stack->weight, divisor);
        }
    }
    ARRAY_SORT(&weights, compare_weights);
    const int64_t median = weights.count ? weights.items[weights.count / 2] : 0;
    const bool are_many = weights.count >= CONVINCING_STACKS;
    const double odds = pow((double)without_roundness(divisor), (double)weights.count - 1);
    ARRAY_CLEAR(&weights);

    /* Short of proof, the interval is that of Time Profiler and `sample`, or the longest usual. */
    if (!are_many && divisor % NS_PER_MS == 0)
        divisor = common_divisor(divisor, unit == UNIT_NS ? NS_PER_MS : LONGEST_INTERVAL_NS);
    else if (!are_many && divisor < LEAST_PERIOD)
        divisor = odds >= TELLING_ODDS ? without_roundness(divisor) : 1;
    divisor = MAX(divisor, 1);
    if (median / divisor < LEAST_PERIOD)
        return divisor;
    /* The periods vary. A stack has a sample at least, and in a large profile most have few. */
    return are_many ? median : 0;
}

bool sample_counts_restore(struct profile *profile, enum unit unit)
{
    /* Cycles and events differ from sample to sample, and bytes are not sampled. */
    const int64_t one =
        unit == UNIT_SAMPLES || unit == UNIT_NS ? weight_of_one_sample(profile, unit) : 0;
    if (!one)
        return false;
    ARRAY_EACH (struct strand, strand, &profile->strands)
        ARRAY_EACH (struct weighted_stack, stack, &strand->stacks)
            stack->count = (uint32_t)CLAMP(stack->weight / one, 1, (int64_t)UINT32_MAX);
    return true;
}

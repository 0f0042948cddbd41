#include "core/query/calls/sample_counts.h"

#include "core/base/arith.h"

/* Fewer weights than this may share a divisor by chance, or by being rounded. */
#define CONVINCING_STACKS 32

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Folded stacks often hold periods in place of counts, and an interval can be chosen. Short of
 * proof, it is that of Time Profiler and `sample`. */
static int64_t weight_of_one_sample(const struct profile *profile, enum unit unit)
{
    int64_t divisor = 0;
    size_t count = 0;
    ARRAY_EACH (const struct strand, strand, &profile->strands) {
        count += strand->stacks.count;
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
            divisor = common_divisor(stack->weight, divisor);
    }
    if (count < CONVINCING_STACKS)
        divisor = common_divisor(divisor, unit == UNIT_NS ? NS_PER_MS : 1);
    return MAX(divisor, 1);
}

void sample_counts_restore(struct profile *profile, enum unit unit)
{
    if (!sample_counts_are_knowable(unit))
        return;
    const int64_t one = weight_of_one_sample(profile, unit);
    ARRAY_EACH (struct strand, strand, &profile->strands)
        ARRAY_EACH (struct weighted_stack, stack, &strand->stacks)
            stack->count = (uint32_t)CLAMP(stack->weight / one, 1, (int64_t)UINT32_MAX);
}

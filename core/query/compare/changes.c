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

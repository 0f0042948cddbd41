#include "core/query/compare/call_changes.h"

struct yardstick yardstick_of(const struct sides *sides, bool is_sampled)
{
    const struct footing rates =
        footing_of(sides->before.exposure, sides->after.exposure, PER_SECOND);
    return (struct yardstick){sides->footing, rates.before_count,
                              is_sampled ? errors_allowed(1) : 0};
}

struct yardstick yardstick_for_list(struct yardstick yardstick, size_t figure_count)
{
    yardstick.errors = yardstick.errors ? errors_allowed(figure_count) : 0;
    return yardstick;
}

static struct difference measure(const struct yardstick *yardstick, struct sampled before,
                                 struct sampled after)
{
    struct difference difference =
        sampled_difference(before, yardstick->footing.before_count, after, yardstick->errors);
    if (!yardstick->errors)
        difference.noise = NOISE_UNKNOWN;
    if (!yardstick->footing.is_in_doubt)
        return difference;
    return difference_unless_doubted(
        difference, sampled_difference(before, yardstick->rate_count, after, yardstick->errors));
}

struct difference difference_in_total(const struct yardstick *yardstick, struct sums before,
                                      struct sums after)
{
    return measure(yardstick, (struct sampled){before.total, before.count},
                   (struct sampled){after.total, after.count});
}

struct difference difference_in_self(const struct yardstick *yardstick, struct sums before,
                                     struct sums after)
{
    return measure(yardstick, (struct sampled){before.self, before.self_count},
                   (struct sampled){after.self, after.self_count});
}

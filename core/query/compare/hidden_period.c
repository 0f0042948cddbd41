#include "core/query/compare/hidden_period.h"

#include "core/base/arith.h"

#include <math.h>

/* This share of the parts, which changed least, tells the period. The rest may really change. */
#define QUIET_SHARE 0.6
#define QUIET_SQUARE 0.708 /* the quantile of chi-square(1) at that share */

/* More would hardly sharpen the test. */
#define MOST_PARTS 100

/* So many parts can spare one to tell how much longer a recording is. */
#define ENOUGH_PARTS 10

/* Fewer are tried both as they are and scaled, so the second test is so many times stricter. */
#define SECOND_TEST_DIVISOR 4

/* Counts of one or two stray as a period just over 1 would. */
#define SHORTEST_PERIOD 2

/* Parts that are so many times lighter than the heaviest may hold only perf's first periods. */
#define FAINTEST_PART 1000

struct weighed_part {
    double old, new, squares;
};

struct weighed_parts {
    struct weighed_part *items;
    size_t count, capacity;
};

static struct weighed_parts parts_of(const struct comparison *comparison, figure_id whole)
{
    struct weighed_parts parts = {0};
    double heaviest = 0;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
        if (figure->whole != whole || !figure->is_share || a.squares + b.squares <= 0)
            continue;
        ARRAY_PUSH(&parts, (struct weighed_part){a.value, b.value, a.squares + b.squares});
        heaviest = fmax(heaviest, a.value + b.value);
    }
    size_t count = 0;
    ARRAY_EACH (const struct weighed_part, part, &parts)
        if (FAINTEST_PART * (part->old + part->new) >= heaviest)
            parts.items[count++] = *part;
    parts.count = count;
    return parts;
}

static double median_ratio(const struct weighed_parts *parts)
{
    struct measurements ratios = {0};
    ARRAY_EACH (const struct weighed_part, part, parts)
        if (part->old > 0 && part->new > 0)
            ARRAY_PUSH(&ratios, part->new / part->old);
    const double median = ratios.count ? measurements_median(&ratios) : 1;
    ARRAY_CLEAR(&ratios);
    return median;
}

static size_t quiet_rank(size_t count)
{
    return MIN((size_t)ceil(QUIET_SHARE * (double)count), MAX(count, 2) - 1);
}

/* Unless the sides are taken to be alike, one part is spent on telling how long each is. */
static struct hidden_period period_of(const struct weighed_parts *parts, bool has_like_sides)
{
    if (parts->count < 2)
        return (struct hidden_period){.needed_errors = INFINITY};
    const double scale = has_like_sides ? 1 : median_ratio(parts);
    struct measurements squares = {0};
    ARRAY_EACH (const struct weighed_part, part, parts)
        ARRAY_PUSH(&squares, pow(part->new - scale * part->old, 2) / (scale * part->squares));
    measurements_sort(&squares);
    const size_t scaling_parts = has_like_sides ? 0 : 1;
    const double square =
        squares.items[scaling_parts + quiet_rank(parts->count - scaling_parts) - 1];
    ARRAY_CLEAR(&squares);

    const size_t count = CLAMP(parts->count - scaling_parts, 2, MOST_PARTS);
    const size_t divisor = scaling_parts && parts->count < ENOUGH_PARTS ? SECOND_TEST_DIVISOR : 1;
    const double ratio = ratio_allowed_to_rank(quiet_rank(count), count - 1, count * divisor);
    return (struct hidden_period){square / QUIET_SQUARE, .needed_errors = sqrt(square) * ratio,
                                  .has_like_sides = has_like_sides};
}

struct hidden_period hidden_period_of(const struct comparison *comparison, figure_id whole)
{
    const struct recording *recordings = comparison->recordings.items;
    const struct count_doubt doubt = count_doubt_of_both(recordings[0].doubt, recordings[1].doubt);
    if (doubt.lacks_counts || !doubt.longest_period)
        return (struct hidden_period){0};
    struct weighed_parts parts = parts_of(comparison, whole);
    struct hidden_period period = period_of(&parts, false);
    const double longest = (double)doubt.longest_period;
    if (parts.count < ENOUGH_PARTS) {
        /* Parts that stray as far as the longest period would make them show no likeness. */
        const struct hidden_period unscaled = period_of(&parts, true);
        if (unscaled.needed_errors <= fmin(period.needed_errors, errors_allowed(1) * sqrt(longest)))
            period = unscaled;
    }
    ARRAY_CLEAR(&parts);
    period.longest_period = longest;
    period.likely_period = fmin(period.likely_period, longest);
    return period;
}

double hidden_period_widening(struct hidden_period period, size_t rivals)
{
    const double longest =
        fmin(fmax(period.likely_period, pow(period.needed_errors / errors_allowed(rivals), 2)),
             period.longest_period);
    return longest < SHORTEST_PERIOD ? 1 : sqrt(longest);
}

#include "core/query/compare/scatter.h"

#include "core/base/arith.h"

#include <math.h>

#define FEWEST_PARTS 5

/* Every pair of them is looked at. A whole has no more notable parts than this. */
#define MOST_PARTS 100

/* A mean of squared standard errors that sampling alone seldom reaches. */
#define TELLING_DISPERSION 1.4

/* The variance of a mean is itself an estimate, so more is asked of means. */
#define TELLING_DISPERSION_OF_MEANS 2.2

/* A quarter of a normal variable's values lie within this many deviations of its mean. */
#define FIRST_QUARTILE 0.3186

/* A part that strays by this many deviations of the scatter really changed, so is no sign of it. */
#define OUTLYING_DEVIATIONS 3

struct part_change {
    double log_ratio;
    double variance; /* that sampling gives it */
};

struct part_changes {
    struct part_change *items;
    size_t count, capacity;
};

/* The mean of their squared standard errors, without the few that stray most. An estimate of the
 * scatter is too rough to show by itself that there is any. */
static double dispersion_about_median(const struct part_changes *parts, double excess)
{
    struct measurements numbers = {0};
    ARRAY_EACH (const struct part_change, part, parts)
        ARRAY_PUSH(&numbers, part->log_ratio);
    const double median = measurements_median(&numbers);
    size_t outlier_count = 0;
    numbers.count = 0;
    ARRAY_EACH (const struct part_change, part, parts) {
        const double square = pow(part->log_ratio - median, 2);
        ARRAY_PUSH(&numbers, square / part->variance);
        outlier_count += square > pow(OUTLYING_DEVIATIONS, 2) * (part->variance + excess);
    }
    measurements_sort(&numbers);
    const size_t left_out = MAX(MAX(outlier_count, numbers.count / 8), (size_t)1);
    const double dispersion = spread_of(numbers.items, numbers.count - left_out).mean;
    ARRAY_CLEAR(&numbers);
    return dispersion;
}

/* Rousseeuw and Croux's Qn, which goes by the closest quarter of all pairs. So it is not misled if
 * even half of the parts really changed. */
static double excess_variance(const struct part_change *parts, size_t count)
{
    struct measurements excesses = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            ARRAY_PUSH(&excesses,
                       pow((parts[i].log_ratio - parts[j].log_ratio) / FIRST_QUARTILE, 2) -
                           parts[i].variance - parts[j].variance);
    measurements_sort(&excesses);
    const double excess = excesses.count ? excesses.items[excesses.count / 4] / 2 : 0;
    ARRAY_CLEAR(&excesses);
    /* It counts only if they prove dispersed, which less than this would not have shown. */
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, parts[i].variance);
    return fmax(excess, least);
}

/* Clears the parts. */
static struct scatter scatter_of(struct part_changes *parts, double telling, double most)
{
    struct scatter scatter = {0};
    /* Under ten parts, chance often looks like scatter, and its margin would be very wide. */
    telling *= fmax(1, 75 / pow((double)MAX(parts->count, 1), 2));
    const double excess = excess_variance(parts->items, parts->count);
    if (parts->count >= FEWEST_PARTS && dispersion_about_median(parts, excess) > telling) {
        scatter.of_part = fmin(sqrt(excess), most);
        scatter.freedom = 0.8 * (double)(parts->count - 1); /* the efficiency of Qn */
    }
    ARRAY_CLEAR(parts);
    return scatter;
}

struct scatter scatter_of_parts(const struct comparison *comparison, figure_id whole, double period)
{
    const double total = figure_reading(comparison_figure(comparison, whole), 0).value;
    struct part_changes parts = {0};
    double share_squares = 0;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
        if (figure->whole != whole || !figure->is_share || total <= 0 || b.value <= 0 ||
            a.squares <= 0 || b.squares <= 0 || a.value < LEAST_NOTABLE_SHARE * total)
            continue;
        ARRAY_PUSH(&parts, (struct part_change){log(b.value / a.value),
                                                period * (a.squares / pow(a.value, 2) +
                                                          b.squares / pow(b.value, 2))});
        share_squares += pow(a.value / total, 2);
    }
    struct scatter scatter = scatter_of(&parts, TELLING_DISPERSION, MOST_SCATTER);
    scatter.of_whole = scatter.of_part * sqrt(share_squares);
    return scatter;
}

static double relative_variance_of_mean(struct spread lengths)
{
    return pow(lengths.deviation / lengths.mean, 2) / lengths.count;
}

/* Means have no whole that would show them all getting slower, each by its own factor. But chance
 * goes both ways, so runs are taken to vary only about as far as the second best mean fell. The
 * best may have been made faster. */
struct scatter scatter_of_means(const struct comparison *comparison, enum figure_kind kind)
{
    struct part_changes parts = {0};
    double deepest_fall = 0, second_fall = 0;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct spread a = figure_reading(figure, 0).lengths;
        const struct spread b = figure_reading(figure, 1).lengths;
        if (figure->name.kind != kind || a.deviation == 0 || b.deviation == 0 ||
            parts.count == MOST_PARTS)
            continue;
        const struct part_change part = {log(b.mean / a.mean), relative_variance_of_mean(a) +
                                                                   relative_variance_of_mean(b)};
        ARRAY_PUSH(&parts, part);
        const double fall = -part.log_ratio - sqrt(part.variance);
        second_fall = fmax(second_fall, fmin(deepest_fall, fall));
        deepest_fall = fmax(deepest_fall, fall);
    }
    double variance = 0;
    ARRAY_EACH (const struct part_change, part, &parts)
        variance += pow(fmin(fabs(part->log_ratio), 3 * second_fall), 2) / (double)parts.count;
    return scatter_of(&parts, TELLING_DISPERSION_OF_MEANS, fmin(sqrt(variance), MOST_SCATTER));
}

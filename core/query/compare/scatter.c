#include "core/query/compare/scatter.h"

#include "core/base/arith.h"

#include <math.h>

#define FEWEST_PARTS 5

/* A mean of squared standard errors that sampling alone seldom reaches. */
#define TELLING_DISPERSION 1.4

/* A quarter of a normal variable's values lie within this many deviations of its mean. */
#define FIRST_QUARTILE 0.3186

/* Runs that differ by more are of different work, which is what a comparison should show. */
#define MOST_SCATTER 0.25

struct part_change {
    double log_ratio;
    double variance; /* that sampling gives it */
};

static int compare_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

static int compare_ratios(const void *left, const void *right)
{
    return COMPARE(((const struct part_change *)left)->log_ratio,
                   ((const struct part_change *)right)->log_ratio);
}

/* Whether the parts stray from their median further than sampling explains, even without the few
 * that stray most. An estimate of the scatter is too rough to show that by itself. */
static bool is_dispersed(struct part_change *parts, size_t count)
{
    qsort(parts, count, sizeof *parts, compare_ratios);
    const double median = (parts[count / 2].log_ratio + parts[(count - 1) / 2].log_ratio) / 2;
    double *squares = xcalloc(count, sizeof *squares);
    for (size_t i = 0; i < count; i++)
        squares[i] = pow(parts[i].log_ratio - median, 2) / parts[i].variance;
    qsort(squares, count, sizeof *squares, compare_doubles);
    const double dispersion = spread_of(squares, count - MAX(count / 8, (size_t)1)).mean;
    free(squares);
    return dispersion > TELLING_DISPERSION;
}

/* Rousseeuw and Croux's Qn, which goes by the closest quarter of all pairs. So it is not misled if
 * even half of the parts really changed. */
static double excess_variance(const struct part_change *parts, size_t count)
{
    ARRAY(double) excesses = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            ARRAY_PUSH(&excesses,
                       pow((parts[i].log_ratio - parts[j].log_ratio) / FIRST_QUARTILE, 2) -
                           parts[i].variance - parts[j].variance);
    ARRAY_SORT(&excesses, compare_doubles);
    const double excess = excesses.count ? excesses.items[excesses.count / 4] / 2 : 0;
    ARRAY_CLEAR(&excesses);
    /* They are known to be dispersed, which less than this would not have shown. */
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, parts[i].variance);
    return fmax(excess, least);
}

struct scatter scatter_of_parts(const struct comparison *comparison, figure_id whole)
{
    const double total = figure_reading(comparison_figure(comparison, whole), 0).value;
    ARRAY(struct part_change) parts = {0};
    double share_squares = 0;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
        if (figure->whole != whole || !figure->is_share || total <= 0 || b.value <= 0 ||
            a.squares <= 0 || b.squares <= 0 || a.value < LEAST_NOTABLE_SHARE * total)
            continue;
        ARRAY_PUSH(&parts,
                   (struct part_change){log(b.value / a.value),
                                        a.squares / pow(a.value, 2) + b.squares / pow(b.value, 2)});
        share_squares += pow(a.value / total, 2);
    }
    struct scatter scatter = {0};
    if (parts.count >= FEWEST_PARTS && is_dispersed(parts.items, parts.count)) {
        scatter.of_part = fmin(sqrt(excess_variance(parts.items, parts.count)), MOST_SCATTER);
        scatter.of_whole = scatter.of_part * sqrt(share_squares);
        scatter.freedom = 0.8 * (double)(parts.count - 1); /* the efficiency of Qn */
    }
    ARRAY_CLEAR(&parts);
    return scatter;
}

#include "core/query/compare/noise.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"

#include <math.h>

/* The chance that a list of unchanged figures shows any as changed. */
#define FALSE_ALARM_RATE 0.05

/* A long series is cut into this many runs, whose means are far less alike than neighbours are. */
#define MOST_BATCHES 20

/* A steady trend has a correlation near 1, and still says something of its mean. */
#define MOST_CORRELATION 0.8

/* Means get a second test, which is so many times stricter, so that it adds few false alarms. */
#define SECOND_TEST_DIVISOR 8

#define HALF_TURN 3.14159265358979323846

int64_t rounded_figure(double number)
{
    return llround(fmax(fmin(number, 0x1p61), -0x1p61));
}

static int compare_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

void measurements_sort(struct measurements *numbers)
{
    ARRAY_SORT(numbers, compare_doubles);
}

double measurements_median(struct measurements *numbers)
{
    measurements_sort(numbers);
    const size_t count = numbers->count;
    return count ? (numbers->items[count / 2] + numbers->items[(count - 1) / 2]) / 2 : 0;
}

struct spread spread_of(const double *values, size_t count)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double step = values[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (values[i] - mean);
    }
    return (struct spread){(double)count, mean,
                           count > 1 ? sqrt(squares / (double)(count - 1)) : 0};
}

/* Between each value and the next. Few values understate it, by a known amount. */
static double serial_correlation(const double *values, size_t count, struct spread spread)
{
    if (count < 4 || spread.deviation == 0)
        return 0;
    double products = 0;
    for (size_t i = 1; i < count; i++)
        products += (values[i - 1] - spread.mean) * (values[i] - spread.mean);
    const double seen = products / (pow(spread.deviation, 2) * (spread.count - 1));
    return CLAMP(seen + (1 + 3 * seen) / spread.count, 0, MOST_CORRELATION);
}

struct spread spread_of_series(const double *values, size_t count)
{
    double batches[MOST_BATCHES] = {0};
    const size_t batch_count = MIN(count, (size_t)MOST_BATCHES);
    for (size_t i = 0; i < batch_count; i++) {
        const size_t first = i * count / batch_count, end = (i + 1) * count / batch_count;
        batches[i] = spread_of(values + first, end - first).mean;
    }
    struct spread series = spread_of(values, count);
    const struct spread batched = spread_of(batches, batch_count);
    const double correlation = serial_correlation(batches, batch_count, batched);
    if (batched.deviation > 0) {
        const double worth = batched.count * pow(series.deviation / batched.deviation, 2) *
                             (1 - correlation) / (1 + correlation);
        series.count = CLAMP(worth, MIN(series.count, 3), series.count);
    }
    return series;
}

/* Among thousands of figures some stray far by chance, so each gets only its share of the rate. */
static double chance_for_each(size_t figure_count)
{
    return FALSE_ALARM_RATE / (double)MAX(figure_count, 1);
}

/* A bound on the tail, which unlike the normal curve holds for small counts too. */
double errors_allowed(size_t figure_count)
{
    return sqrt(-2 * log(chance_for_each(figure_count)));
}

/* The chance that Student's t lies within ±tan(angle)·√freedom: a finite series in the cosine. */
static double student_within(double angle, int freedom)
{
    const bool is_odd = freedom % 2;
    const double cosine = cos(angle);
    double sum = 0, term = is_odd ? cosine : 1;
    for (int power = is_odd; power < freedom - 1; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? 2 * (angle + sin(angle) * sum) / HALF_TURN : sin(angle) * sum;
}

double estimated_errors_allowed(size_t figure_count, double freedom)
{
    /* More would hardly narrow it, and a series is judged by its batches. */
    const int whole = (int)CLAMP(freedom, 1, 2 * (MOST_BATCHES - 1));
    double low = 0, high = HALF_TURN / 2;
    for (int step = 0; step < 40; step++) {
        const double middle = (low + high) / 2;
        *(1 - student_within(middle, whole) > chance_for_each(figure_count) ? &low : &high) =
            middle;
    }
    return tan(high) * sqrt(whole);
}

/* The midpoint rule sums over the sizes that the ranked change may have, in units of √2 errors.
 * Its quantile has a beta distribution. */
double ratio_allowed_to_rank(size_t rank, size_t other_count, size_t figure_count)
{
    double sizes[200], densities[COUNT_OF(sizes)], all = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sizes[i] = ((double)i + 0.5) / 80;
        const double quantile = erf(sizes[i]);
        densities[i] = pow(quantile, (double)(rank - 1)) *
                       pow(1 - quantile, (double)(other_count - rank)) * exp(-pow(sizes[i], 2));
        all += densities[i];
    }
    double low = 0, high = 256;
    for (int step = 0; step < 15; step++) {
        const double middle = (low + high) / 2;
        double beyond = 0;
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            beyond += densities[i] * erfc(middle * sizes[i]);
        *(beyond / all > chance_for_each(figure_count) ? &low : &high) = middle;
    }
    return high;
}

static double freedom_of(struct spread before, struct spread after)
{
    return before.count + after.count - 2;
}

/* The variance of the difference of the means, given that of each side's values. If nothing
 * changed, both sides vary alike, and the pooled variance is the best guess. But it would hide one
 * wild value on a side that has few. */
static double variance_of_change(struct spread before, struct spread after, double a, double b)
{
    const double pooled =
        ((before.count - 1) * a + (after.count - 1) * b) / freedom_of(before, after);
    return fmax(pooled / before.count + pooled / after.count, a / before.count + b / after.count);
}

static double margin_of_difference(struct spread before, struct spread after, size_t figure_count)
{
    const double errors = estimated_errors_allowed(figure_count, freedom_of(before, after));
    const double margin = errors * sqrt(variance_of_change(before, after, pow(before.deviation, 2),
                                                           pow(after.deviation, 2)));

    /* Lengths have a long upper tail, which cancels only between sides of one size. This is the
     * Cornish-Fisher term for the skew of a log-normal. */
    const double imbalance = fabs(before.count - after.count) / (before.count + after.count);
    const double mean = fmax(before.mean, after.mean);
    const double typical = before.count > after.count ? before.mean : after.mean;
    const double skew = mean > 0 ? imbalance * margin / (2 * (typical > 0 ? typical : mean)) : 0;
    return margin * (1 + fmin(skew, 1));
}

/* What gets slower also varies more, and that must not hide it. So this is a margin for the
 * logarithm of the means' ratio. */
static double margin_of_ratio(struct spread before, struct spread after, size_t figure_count)
{
    return estimated_errors_allowed(SECOND_TEST_DIVISOR * MAX(figure_count, 1),
                                    freedom_of(before, after)) *
           sqrt(variance_of_change(before, after, pow(before.deviation / before.mean, 2),
                                   pow(after.deviation / after.mean, 2)));
}

static bool tell_noise(struct spread before, struct spread after)
{
    return before.count >= 1 && after.count >= 1 && freedom_of(before, after) >= 1;
}

int64_t noise_of_means(struct spread before, struct spread after, size_t figure_count)
{
    if (!tell_noise(before, after))
        return NOISE_UNKNOWN;
    const double margin = margin_of_difference(before, after, figure_count);
    const double least = fmin(before.mean, after.mean);
    return rounded_figure(
        least > 0 ? fmin(margin, least * expm1(margin_of_ratio(before, after, figure_count)))
                  : margin);
}

double relative_noise_of_means(struct spread before, struct spread after, size_t figure_count)
{
    if (!tell_noise(before, after))
        return -1;
    const double size = sqrt(before.mean * after.mean);
    const double share = margin_of_difference(before, after, figure_count) / fmax(size, 1);
    return size > 0 ? fmin(share, 2 * sinh(margin_of_ratio(before, after, figure_count) / 2))
                    : share;
}

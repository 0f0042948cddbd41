#include "core/query/compare/period.h"

#include "core/base/arith.h"

#include <math.h>

/* The yardstick is the part that has this share of them below it. The rest may really change. */
#define QUIET_SHARE 0.6

/* The square of a normal variable at that rank. */
#define USUAL_SQUARE 0.708

/* More would hardly sharpen the test. */
#define MOST_PARTS 100

/* So many parts can spare one to tell how much longer a recording is. */
#define ENOUGH_PARTS 10

/* Fewer are tried both as they are and scaled, so the second test is so many times stricter. */
#define SECOND_TEST_DIVISOR 4

/* Counts of one or two stray as a period just over 1 would. */
#define SHORTEST_PERIOD 2

static bool is_counted_part(const struct figure *figure, figure_id whole)
{
    const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
    return figure->whole == whole && figure->is_share && a.squares >= 0 && b.squares >= 0 &&
           a.squares + b.squares > 0;
}

static size_t quiet_rank(size_t count)
{
    return MIN((size_t)ceil(QUIET_SHARE * (double)count), MAX(count, 2) - 1);
}

/* The old parts are scaled by `ratio`, unless it is 0. It is the ratio of one of them, which then
 * says nothing of the period. */
static struct hidden_period period_at(const struct comparison *comparison, figure_id whole,
                                      double ratio)
{
    struct hidden_period period = {.errors = INFINITY, .has_like_sides = ratio == 0};
    const double scale = period.has_like_sides ? 1 : ratio;
    struct measurements squares = {0};
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
        if (is_counted_part(figure, whole))
            ARRAY_PUSH(&squares,
                       pow(b.value - scale * a.value, 2) / (scale * (a.squares + b.squares)));
    }
    measurements_sort(&squares);
    if (squares.count > 1) {
        const size_t spent = !period.has_like_sides;
        const double square = squares.items[spent + quiet_rank(squares.count - spent) - 1];
        const size_t count = CLAMP(squares.count - spent, 2, MOST_PARTS);
        const size_t divisor = spent && squares.count < ENOUGH_PARTS ? SECOND_TEST_DIVISOR : 1;
        period.likely = square / USUAL_SQUARE;
        period.errors =
            sqrt(square) * ratio_allowed_to_rank(quiet_rank(count), count - 1, count * divisor);
    }
    ARRAY_CLEAR(&squares);
    return period;
}

struct hidden_period hidden_period_of(const struct comparison *comparison, figure_id whole)
{
    struct measurements ratios = {0}, counts = {0};
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        const struct reading a = figure_reading(figure, 0), b = figure_reading(figure, 1);
        if (!is_counted_part(figure, whole))
            continue;
        ARRAY_PUSH(&counts, pow(a.value + b.value, 2) / (a.squares + b.squares));
        if (a.value > 0 && b.value > 0)
            ARRAY_PUSH(&ratios, b.value / a.value);
    }
    struct hidden_period period = period_at(comparison, whole, measurements_median(&ratios));
    if (counts.count < ENOUGH_PARTS) {
        const struct hidden_period unscaled = period_at(comparison, whole, 0);
        period = unscaled.errors <= period.errors ? unscaled : period;
    }
    /* Each part has one sample at least. */
    period.longest = measurements_median(&counts);
    period.likely = fmin(period.likely, period.longest);
    ARRAY_CLEAR(&ratios);
    ARRAY_CLEAR(&counts);
    return period;
}

double hidden_period_widening(struct hidden_period period, size_t rivals)
{
    const double longest =
        fmin(fmax(period.likely, pow(period.errors / errors_allowed(rivals), 2)), period.longest);
    return longest < SHORTEST_PERIOD ? 1 : sqrt(longest);
}

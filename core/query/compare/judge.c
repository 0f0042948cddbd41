/* The noise of each figure of a comparison, and which of them fail. docs/reference/diff.md states
 * the method. */
#include "core/base/arith.h"
#include "core/query/compare/hidden_period.h"
#include "core/query/compare/scatter.h"

#include <math.h>

/* So that a list that stands alone has a margin too. */
#define FEWEST_LISTS 2

#define NEARLY_ALL 0.95

/* As a share of the geometric mean of two means. One that doubled has changed by 0.71 of that. */
#define MOST_DRIFT 0.55

struct judge {
    struct comparison *comparison;
    bool has_repeats; /* some side has several recordings */
    size_t list_count;
    size_t figure_counts[FIGURE_KIND_LIMIT], notable_counts[FIGURE_KIND_LIMIT];
    struct scatter *scatters; /* by the id of a whole */
    struct scatter scatters_of_means[FIGURE_KIND_LIMIT];
    struct hidden_period period; /* of all samples */
    double *amounts, *values;    /* room for one of each recording */
};

static double sum_of_readings(const struct figure *figure)
{
    double sum = 0;
    ARRAY_EACH (const struct reading, reading, &figure->readings)
        sum += fabs(reading->value);
    return sum;
}

static double share_of_whole(const struct comparison *comparison, const struct figure *figure)
{
    const double whole =
        figure->whole ? sum_of_readings(comparison_figure(comparison, figure->whole)) : 0;
    return whole > 0 ? fmin(sum_of_readings(figure) / whole, 1) : 1;
}

/* Trifles cannot fail, so their great number need not blunt the test of those that can. And a part
 * that is nearly the whole, as `main` is, only repeats the whole's test. */
static size_t rivals_of(const struct judge *judge, const struct figure *figure)
{
    const double share = share_of_whole(judge->comparison, figure);
    if (figure->whole && share >= NEARLY_ALL)
        return rivals_of(judge, comparison_figure(judge->comparison, figure->whole));
    const bool is_notable = share >= LEAST_NOTABLE_SHARE / 2;
    return judge->list_count *
           (is_notable ? judge->notable_counts : judge->figure_counts)[figure->name.kind];
}

static bool is_of_side(const struct judge *judge, size_t recording, enum recording_side side)
{
    return judge->comparison->recordings.items[recording].side == side;
}

/* However roughly few parts tell the scatter, it has its limit. */
static double noise_of_scatter(double deviation, double freedom, size_t rivals)
{
    return deviation > 0 ? fmin(deviation * estimated_errors_allowed(rivals, freedom),
                                MOST_SCATTER * errors_allowed(rivals))
                         : 0;
}

/* For a change that exceeds its noise, but that a wider margin might explain. */
static void doubt_within(struct difference *difference, double margin)
{
    if (difference_is_real(*difference) &&
        fabs((double)difference->after - (double)difference->before) <= margin)
        difference->noise = NOISE_UNKNOWN;
}

/* ---- Means, and what a recording has one of ---- */

static struct spread spread_of_recordings(const struct judge *judge, const struct figure *figure,
                                          enum recording_side side, struct spread *lengths)
{
    size_t count = 0;
    for (size_t i = 0; i < figure->readings.count; i++) {
        if (!is_of_side(judge, i, side) || !figure->readings.items[i].is_taken)
            continue;
        judge->values[count++] = figure->readings.items[i].value;
        *lengths = figure->readings.items[i].lengths;
    }
    return spread_of(judge->values, count);
}

static void judge_mean(const struct judge *judge, struct figure *figure)
{
    struct spread old_lengths = {0}, new_lengths = {0};
    const struct spread old = spread_of_recordings(judge, figure, SIDE_OLD, &old_lengths);
    const struct spread new = spread_of_recordings(judge, figure, SIDE_NEW, &new_lengths);
    const size_t rivals = rivals_of(judge, figure);
    figure->is_one_sided = old.count == 0 || new.count == 0;
    figure->difference = (struct difference){
        rounded_figure(old.mean), rounded_figure(new.mean),
        old.count + new.count > 2 ? noise_of_means(old, new, rivals)
                                  : noise_of_means(old_lengths, new_lengths, rivals)};
    const struct scatter scatter = judge->scatters_of_means[figure->name.kind];
    const double drift =
        fmin(noise_of_scatter(scatter.of_part, scatter.freedom, rivals), MOST_DRIFT);
    if (drift > 0)
        doubt_within(&figure->difference,
                     hypot((double)figure->difference.noise, drift * sqrt(old.mean * new.mean)));
}

/* ---- Sums ---- */

struct scaled_side {
    struct spread spread; /* of its recordings */
    double leverage;      /* the variance of its mean, for each unit of squares in one amount */
};

/* Each recording's value is scaled to one amount. */
static struct scaled_side scale_side(const struct judge *judge, const struct figure *figure,
                                     enum recording_side side)
{
    size_t count = 0;
    double inverses = 0;
    for (size_t i = 0; i < judge->comparison->recordings.count; i++) {
        if (!is_of_side(judge, i, side) || judge->amounts[i] <= 0)
            continue;
        judge->values[count++] = figure_reading(figure, i).value / judge->amounts[i];
        inverses += 1 / judge->amounts[i];
    }
    return (struct scaled_side){spread_of(judge->values, count),
                                count ? inverses / (double)(count * count) : 0};
}

/* Makes the amounts relative to the mean of the new side's, which is the scale that is shown. */
static void normalize_amounts(const struct judge *judge)
{
    const size_t count = judge->comparison->recordings.count;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += is_of_side(judge, i, SIDE_NEW) ? judge->amounts[i] : 0;
    const double mean = sum / (double)comparison_count_recordings(judge->comparison, SIDE_NEW);
    for (size_t i = 0; i < count && mean > 0; i++)
        judge->amounts[i] /= mean;
}

static void scale_by_exposure(const struct judge *judge, enum per per)
{
    for (size_t i = 0; i < judge->comparison->recordings.count; i++)
        judge->amounts[i] = exposure_amount(judge->comparison->recordings.items[i].exposure, per);
    normalize_amounts(judge);
}

/* Terms arrive much as in a Poisson process, so a sum's variance is the sum of their squares. If
 * nothing changed, all recordings have the rate that they show together. Negative if unknown. */
static double noise_of_terms(const struct judge *judge, const struct figure *figure,
                             struct scaled_side old, struct scaled_side new, double free_share)
{
    double squares = 0, amount = 0;
    for (size_t i = 0; i < judge->comparison->recordings.count; i++) {
        if (judge->comparison->recordings.items[i].doubt.lacks_counts)
            return -1;
        squares += figure_reading(figure, i).squares;
        amount += judge->amounts[i];
    }
    const double sum = sum_of_readings(figure), errors = errors_allowed(rivals_of(judge, figure));
    if (sum == 0 || amount == 0)
        return 0;
    /* Few terms make a long upper tail, which cancels only between sides of one size. */
    const double skew = errors * errors / 6 * squares / sum * fabs(old.leverage - new.leverage);
    return errors * sqrt(free_share * squares / amount * (old.leverage + new.leverage)) + skew;
}

/* What one pair of recordings shows of how runs vary, as a share of the figure. Negative if the
 * figure is of instances that give no idea of it. */
static double noise_of_runs(const struct judge *judge, const struct figure *figure)
{
    const struct comparison *comparison = judge->comparison;
    if (comparison->is_of_one_run)
        return 0;
    const size_t rivals = rivals_of(judge, figure);
    const figure_id id = (figure_id)(figure - comparison->figures.items) + 1;
    const struct scatter scatter = judge->scatters[figure->whole ? figure->whole : id];
    const double share = share_of_whole(comparison, figure);
    const double deviation =
        share > 0 ? fmin(scatter.of_part, scatter.of_whole / share) : scatter.of_part;
    const double noise = noise_of_scatter(deviation, scatter.freedom, rivals);
    if (comparison->footing.per != PER_INSTANCE)
        return noise;
    const struct spread a = comparison->recordings.items[0].instances;
    const struct spread b = comparison->recordings.items[1].instances;
    const double jitter = relative_noise_of_means(a, b, rivals);
    return jitter < 0 ? -1 : fmax(noise, jitter);
}

/* On the scale of the amounts. `free_share` is the part of the variance that those leave. */
static struct difference difference_of_sums(const struct judge *judge, const struct figure *figure,
                                            double free_share)
{
    const struct scaled_side old = scale_side(judge, figure, SIDE_OLD);
    const struct scaled_side new = scale_side(judge, figure, SIDE_NEW);
    struct difference difference = {rounded_figure(old.spread.mean),
                                    rounded_figure(new.spread.mean), NOISE_UNKNOWN};
    difference.was_scant = old.spread.mean > 0 && !difference.before;
    const double terms = noise_of_terms(judge, figure, old, new, free_share);
    if (judge->has_repeats) {
        /* Few samples can agree by chance, but what is all recorded may really be that steady. */
        const bool is_steady =
            figure->model != MODEL_SAMPLED && old.spread.count > 1 && new.spread.count > 1;
        const int64_t noise = noise_of_means(old.spread, new.spread, rivals_of(judge, figure));
        if (noise != NOISE_UNKNOWN)
            difference.noise = MAX(noise, is_steady ? 1 : rounded_figure(terms));
        return difference;
    }
    const double runs = noise_of_runs(judge, figure);
    const double size = sqrt(fabs(old.spread.mean * new.spread.mean));
    /* So few terms that no outcome could have stood out. */
    const bool is_too_few =
        figure->model != MODEL_SAMPLED && terms >= fabs(old.spread.mean) + fabs(new.spread.mean);
    if (terms >= 0 && runs >= 0 && !is_too_few)
        difference.noise = rounded_figure(hypot(terms, sqrt(free_share) * runs * size));
    /* Shares are tested only in case the sides differ in length. */
    const bool is_share = free_share < 1, is_settled = is_share && judge->period.has_like_sides;
    if (figure->model == MODEL_SAMPLED && judge->period.longest_period > 0 && !is_settled)
        doubt_within(&difference,
                     terms * hidden_period_widening(judge->period, rivals_of(judge, figure)));
    return difference;
}

/* A longer recording of the same work has the same rates, and its parts the same shares. Nothing
 * stays nothing, however long it is. */
static bool is_borne_out(const struct judge *judge, const struct figure *figure)
{
    const struct comparison *comparison = judge->comparison;
    const enum verdict verdict = difference_verdict(figure->difference);
    const bool has_rates = comparison_exposure(comparison, SIDE_OLD).duration_ns &&
                           comparison_exposure(comparison, SIDE_NEW).duration_ns;
    scale_by_exposure(judge, PER_SECOND);
    if (has_rates ? difference_verdict(difference_of_sums(judge, figure, 1)) == verdict
                  : !figure->whole && (!figure->difference.before || !figure->difference.after))
        return true;
    if (!figure->whole || figure->model != MODEL_SAMPLED)
        return false;
    for (size_t i = 0; i < comparison->recordings.count; i++)
        judge->amounts[i] = figure_reading(comparison_figure(comparison, figure->whole), i).value;
    normalize_amounts(judge);
    const double free_share = 1 - share_of_whole(comparison, figure);
    return difference_verdict(difference_of_sums(judge, figure, free_share)) == verdict;
}

void judge_sum(const struct judge *judge, struct figure *figure)
{
    struct footing footing = judge->comparison->footing;
    if (figure->model == MODEL_STOCK && footing.per == PER_SECOND)
        footing = (struct footing){PER_RUN, 1, .is_in_doubt = true};
    scale_by_exposure(judge, footing.per);
    figure->difference = difference_of_sums(judge, figure, 1);
    figure->is_doubted = footing.is_in_doubt && difference_is_real(figure->difference) &&
                         !is_borne_out(judge, figure);
    if (figure->is_doubted)
        figure->difference.noise = NOISE_UNKNOWN;
}

/* An instance is not overdue if another recording shows that some take about as long. */
static void excuse_slow_instances(struct figure *figure)
{
    int64_t longest_ns = 0;
    ARRAY_EACH (const struct reading, reading, &figure->readings)
        longest_ns = MAX(longest_ns, reading->longest_ns);
    ARRAY_EACH (struct reading, reading, &figure->readings)
        if (reading->open_ns / OVERDUE_FACTOR <= longest_ns)
            reading->value = reading->squares = 0;
}

/* Where all the old instances ended, one that does not is no matter of chance. */
static void judge_unended(const struct judge *judge, struct figure *figure)
{
    double instance_count = 0;
    for (size_t i = 0; i < judge->comparison->recordings.count; i++) {
        judge->amounts[i] = figure_reading(figure, i).instance_count;
        instance_count += judge->amounts[i];
    }
    const double ended_share = 1 - sum_of_readings(figure) / instance_count;
    normalize_amounts(judge);
    const struct scaled_side old = scale_side(judge, figure, SIDE_OLD);
    const struct scaled_side new = scale_side(judge, figure, SIDE_NEW);
    const bool is_certain = old.spread.mean == 0 || new.spread.mean == 0;
    figure->is_one_sided = old.spread.count == 0 || new.spread.count == 0;
    /* Rounding must not make it seem that none hung. */
    figure->difference = (struct difference){
        rounded_figure(old.spread.mean > 0 ? fmax(old.spread.mean, 1) : 0),
        rounded_figure(new.spread.mean > 0 ? fmax(new.spread.mean, 1) : 0),
        is_certain ? 0 : rounded_figure(noise_of_terms(judge, figure, old, new, ended_share))};
}

/* ---- All of them ---- */

static void count_figures(struct judge *judge)
{
    const struct comparison *comparison = judge->comparison;
    ARRAY_EACH (const struct figure, figure, &comparison->figures) {
        if (figure->is_left_out || (figure->model == MODEL_UNENDED && sum_of_readings(figure) == 0))
            continue;
        judge->list_count += !judge->figure_counts[figure->name.kind]++;
        judge->notable_counts[figure->name.kind] +=
            share_of_whole(comparison, figure) >= LEAST_NOTABLE_SHARE / 2;
    }
    judge->list_count = MAX(judge->list_count, (size_t)FEWEST_LISTS);
}

static void find_scatters(struct judge *judge)
{
    const struct comparison *comparison = judge->comparison;
    for (figure_id id = 1; id <= comparison->figures.count; id++) {
        const struct figure *figure = comparison_figure(comparison, id);
        if (figure->whole || figure->model > MODEL_STOCK)
            continue;
        if (figure->model == MODEL_SAMPLED)
            judge->period = hidden_period_of(comparison, id);
        judge->scatters[id] =
            scatter_of_parts(comparison, id, fmax(judge->period.likely_period, 1));
    }
    for (enum figure_kind kind = 0; kind < FIGURE_KIND_LIMIT && !comparison->is_of_one_run; kind++)
        judge->scatters_of_means[kind] = scatter_of_means(comparison, kind);
}

struct judge *judge_new(struct comparison *comparison, enum per wish)
{
    const size_t count = comparison->recordings.count;
    comparison->footing = footing_of(comparison_exposure(comparison, SIDE_OLD),
                                     comparison_exposure(comparison, SIDE_NEW), wish);
    struct judge *judge = xcalloc(1, sizeof *judge);
    *judge = (struct judge){
        comparison,
        .has_repeats = count > 2,
        .scatters = xcalloc(comparison->figures.count + 1, sizeof *judge->scatters),
        .amounts = xcalloc(count, sizeof *judge->amounts),
        .values = xcalloc(count, sizeof *judge->values),
    };
    ARRAY_EACH (struct figure, figure, &comparison->figures)
        if (figure->model == MODEL_UNENDED)
            excuse_slow_instances(figure);
    count_figures(judge);
    if (!judge->has_repeats)
        find_scatters(judge);
    ARRAY_EACH (struct figure, figure, &comparison->figures) {
        if (figure->model <= MODEL_STOCK)
            judge_sum(judge, figure);
        else if (figure->model == MODEL_UNENDED)
            judge_unended(judge, figure);
        else
            judge_mean(judge, figure);
    }
    return judge;
}

void judge_free(struct judge *judge)
{
    if (!judge)
        return;
    free(judge->scatters);
    free(judge->amounts);
    free(judge->values);
    free(judge);
}

void comparison_judge(struct comparison *comparison, enum per wish)
{
    judge_free(judge_new(comparison, wish));
}

/* Whether a part's growth says little of the program: it is trifling, or it is work that moved
 * there, in a whole that shrank or to a part that is new or was renamed. */
static bool is_excused(struct difference part, const struct figure *whole, double percent)
{
    const struct difference all = whole->difference;
    const int64_t growth = part.after - part.before;
    if ((double)growth < LEAST_NOTABLE_SHARE * (double)all.before)
        return true;
    if (difference_is_real(all) || whole->is_doubted)
        return all.after < all.before;
    return !part.before &&
           (difference_percent(all) <= percent || all.after - all.before < growth / 2);
}

static bool has_grown(const struct comparison *comparison, const struct figure *figure,
                      double percent)
{
    const struct difference difference = figure->difference;
    return !figure->is_one_sided && !figure->is_left_out && difference.after > difference.before &&
           fabs(difference_percent(difference)) > percent &&
           !(figure->whole &&
             is_excused(difference, comparison_figure(comparison, figure->whole), percent));
}

int64_t comparison_fail_over(struct comparison *comparison, double percent)
{
    int64_t count = 0;
    ARRAY_EACH (struct figure, figure, &comparison->figures) {
        figure->fails =
            difference_is_real(figure->difference) && has_grown(comparison, figure, percent);
        count += figure->fails;
    }
    return count;
}

bool figure_is_undecided(const struct comparison *comparison, const struct figure *figure,
                         double percent)
{
    return difference_verdict(figure->difference) == VERDICT_UNKNOWN &&
           has_grown(comparison, figure, percent);
}

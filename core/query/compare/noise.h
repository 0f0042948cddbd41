/* How far chance alone moves a figure. docs/reference/diff.md states the method. */
#ifndef CORE_QUERY_COMPARE_NOISE_H
#define CORE_QUERY_COMPARE_NOISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOISE_UNKNOWN INT64_C(-1)

struct measurements {
    double *items;
    size_t count, capacity;
};

void measurements_sort(struct measurements *numbers);

/* Sorts them. 0 if there are none. */
double measurements_median(struct measurements *numbers);

/* Some measurements of one thing: the lengths of instances, or a figure of several recordings. */
struct spread {
    double count; /* of independent measurements, so it need not be whole */
    double mean;
    double deviation; /* the sample standard deviation; 0 for fewer than two */
};

struct spread spread_of(const double *values, size_t count);

/* For values in time order, where neighbours may be alike for a reason, such as a busy spell. They
 * then count for fewer. */
struct spread spread_of_series(const double *values, size_t count);

/* How many standard errors make a change real in a list of so many figures, if the error is known
 * exactly, or if it was estimated with so many degrees of freedom. */
double errors_allowed(size_t figure_count);
double estimated_errors_allowed(size_t figure_count, double freedom);

/* If nothing is known of the error: how many times as large as the `rank`th smallest of so many
 * other changes a change must be. `rank` is from 1. */
double ratio_allowed_to_rank(size_t rank, size_t other_count, size_t figure_count);

/* Of the difference of the means, in a list of so many figures. NOISE_UNKNOWN if a side is empty or
 * neither has two measurements. */
int64_t noise_of_means(struct spread before, struct spread after, size_t figure_count);

/* The same as a share of the means' geometric mean; negative if it is unknown. */
double relative_noise_of_means(struct spread before, struct spread after, size_t figure_count);

/* Rounds, and stays far enough from the limits for two to be added. */
int64_t rounded_figure(double number);

#endif

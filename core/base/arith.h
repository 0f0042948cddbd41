/* Small arithmetic that C leaves out. The macros evaluate their arguments more than once. */
#ifndef CORE_BASE_ARITH_H
#define CORE_BASE_ARITH_H

#include <stdint.h>

#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Where the bounds cross, `low` wins. */
#define CLAMP(value, low, high) MAX(MIN(value, high), low)

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sums of numbers from input can overflow; these stop at the largest value instead. */
static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t saturating_multiply(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

#endif

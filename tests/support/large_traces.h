/* Inputs of any size for the benchmarks, in the formats that make-trace does not write. */
#ifndef TESTS_SUPPORT_LARGE_TRACES_H
#define TESTS_SUPPORT_LARGE_TRACES_H

#include "tests/support/testing.h"

struct chrome_totals {
    int64_t slice_count, slice_us, signpost_count;
};

/* The events are mixed as in a browser's trace, about 170 bytes each, and come a thread's buffer
 * at a time, so that they are far from being in order. */
struct chrome_totals write_large_chrome(const char *path, int64_t size_mb, bool has_fractions);

/* Samples, wake-ups and context switches in equal numbers. Returns that number. */
int64_t write_large_perf(const char *path, int64_t size_mb, bool has_chains);

#endif

/* Measuring for `make bench`. A benchmark calls bench_begin() and returns bench_end(). */
#ifndef TESTS_SUPPORT_BENCH_H
#define TESTS_SUPPORT_BENCH_H

#include "tests/support/testing.h"

void bench_begin(const char *title);

/* The exit status: 1 if a target was missed. */
int bench_end(void);

struct cost {
    double seconds;
    double peak_mb;
};

/* Runs a program with its stdout sent to `output_path`, and returns the best of some runs. The list
 * ends with NULL, and "lanescope" at its head means the one just built. Exits if it fails. */
struct cost bench_measure(int runs, const char *output_path, const char *const *arguments);

#define MEASURE(runs, ...) \
    bench_measure(runs, "/dev/null", (const char *const[]){__VA_ARGS__, NULL})

/* A path under the SHARED folder, for the caller to free. NULL, with a line that says what is
 * skipped, if it is not there. */
char *bench_shared_path(const char *path);

/* A file from make-trace, and the totals that an importer must find in it. */
struct workload {
    char *path;
    struct buffer totals; /* as JSON */
};

/* Generating takes minutes, so files are kept in the folder BENCH_TRACES if that is set. */
struct workload make_workload(const char *generator, const char *kind, const char *rows);
void clear_workload(struct workload *workload);

void bench_at_most(const char *what, double measured, double target, const char *unit);
void bench_at_least(const char *what, double measured, double target, const char *unit);

/* A figure with no target, such as a baseline. */
void bench_show(const char *what, double measured, const char *unit);

#endif

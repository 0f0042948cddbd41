/* Real recordings: perf runs this very program again, which then works on a few threads. */
#ifndef TESTS_SUPPORT_PERF_RECORDING_H
#define TESTS_SUPPORT_PERF_RECORDING_H

#include <stdbool.h>
#include <stdio.h>

#define WORKER_COUNT 4

/* Each worker, named "worker N", adds a line of "TID CPU_NS" to this file as it ends. */
#define CLOCKS_FILE "clocks.txt"

/* Call this first in main(). In the program that perf has started, it works and exits. */
void work_if_recorded(void);

/* Starts the pipeline of docs/formats/linux-perf.md, with more options for `perf record`, and
 * returns its text for pclose(). Each worker computes and sleeps `rounds` times. NULL where perf is
 * not allowed. */
FILE *record_workers(const char *options, int rounds);

#endif

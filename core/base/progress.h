/* How long work tells its caller where it is, and learns that it should stop. */
#ifndef CORE_BASE_PROGRESS_H
#define CORE_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define FRACTION_UNKNOWN (-1.0)

/* A zeroed progress reports to nobody and never cancels. */
struct progress {
    /* Called often, so it limits its own rate. Returns false to cancel. */
    bool (*report)(void *context, const char *stage, double fraction);
    void *context;
};

static inline bool progress_report(const struct progress *progress, const char *stage,
                                   double fraction)
{
    return !progress->report || progress->report(progress->context, stage, fraction);
}

static inline int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif

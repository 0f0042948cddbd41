/* The threads of a selection, each with its time in every state. */
#ifndef CORE_QUERY_THREADS_THREADS_H
#define CORE_QUERY_THREADS_THREADS_H

#include "core/query/thread_time.h"

struct thread_list {
    struct thread_time *items;
    size_t count, capacity;
};

/* The selected threads of which something was recorded, by Running time. */
bool threads_measure(struct thread_list *threads, const struct selection *selection,
                     const struct progress *progress);

/* Parts each thread's Running time by kind of core, if the trace tells of any. It reads a row for
 * every running sample or state, since marks have no CPU. */
bool threads_measure_cores(struct thread_list *threads, const struct selection *selection,
                           const struct progress *progress);

/* The percentage of Running that was on that kind, or negative if none of it has a known kind. */
double thread_core_percent(const struct thread_time *time, enum cpu_kind kind);

#endif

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

#endif

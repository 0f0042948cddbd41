/* Narrows a selection to the threads and processes that the user named. */
#ifndef CORE_QUERY_FILTER_H
#define CORE_QUERY_FILTER_H

#include "core/query/selection.h"

/* Keeps the threads with any of these names, or tids in decimal or hex. */
bool filter_threads(struct selection *selection, const char *const *names, size_t count,
                    struct error *error);

/* Keeps the threads of the processes with any of these names or pids. */
bool filter_processes(struct selection *selection, const char *const *names, size_t count,
                      struct error *error);

#endif

/* Narrowing a selection by names that the user typed. A name must match whole; one that matches
 * nothing is an error that lists the nearest. */
#ifndef CORE_QUERY_FILTER_H
#define CORE_QUERY_FILTER_H

#include "core/query/calltree.h"

/* Keeps the threads with any of these names, or tids in decimal or hex. */
bool filter_threads(struct selection *selection, const char *const *names, size_t count,
                    struct error *error);

/* Keeps the threads of the processes with any of these names or pids. */
bool filter_processes(struct selection *selection, const char *const *names, size_t count,
                      struct error *error);

struct lane_list {
    lane_id *items;
    size_t count, capacity;
};

/* Adds the lanes, unless they are there, of NAME, CATEGORY:NAME or SUBSYSTEM:CATEGORY:NAME. */
bool filter_find_signposts(struct lane_list *lanes, struct trace *trace, const char *name,
                           struct error *error);

/* The tree's function of that name; of several in different images, the heaviest. Or 0. */
function_id filter_find_function(const struct calltree *tree, const char *name,
                                 struct error *error);

/* Whether some block of the run has that category, or it names a sum. */
bool filter_find_category(struct trace *trace, const char *name, const struct progress *progress,
                          struct error *error);

bool filter_find_generation(struct trace *trace, const char *name, struct range *range,
                            struct error *error);

#endif

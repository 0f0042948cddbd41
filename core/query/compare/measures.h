/* Takes the readings of a comparison's latest recording. Those that return false were cancelled. */
#ifndef CORE_QUERY_COMPARE_MEASURES_H
#define CORE_QUERY_COMPARE_MEASURES_H

#include "core/query/compare/figures.h"

/* Of a selection that was narrowed to these instances, which may be none. */
struct recording recording_of(enum recording_side side, const struct selection *selection,
                              const struct instance_list *instances);

struct measured_tree {
    const struct calltree *tree;
    const struct profile *profile; /* that it was built from; see `keeps_weights_apart` */
    enum unit unit;
    bool is_of_events;
    struct count_doubt doubt;
};

/* The whole, and each function by self and by total. */
bool measure_tree(struct comparison *comparison, struct measured_tree measured,
                  const struct progress *progress);

/* The listing's kept events by signpost, or else by name: their mean length, and how many of them
 * never end. */
void measure_instances(struct comparison *comparison, struct listing *listing);

/* The same of one group, under a name of the caller's. Either figure may be none. */
struct length_figures {
    figure_id mean, unended;
};

struct length_figures measure_group(struct comparison *comparison, const struct grouping *grouping,
                                    const struct group *group, const char *name);

/* Hangs and hitches. */
bool measure_stalls(struct comparison *comparison, const struct selection *selection,
                    const struct progress *progress);

/* Launches and their phases, the peak of memory, and leaks. */
bool measure_findings(struct comparison *comparison, const struct selection *selection,
                      struct stack_table *stacks, const struct progress *progress);

/* The bytes that were allocated and that persist, in all and by category. */
bool measure_allocations(struct comparison *comparison, const struct selection *selection,
                         const struct progress *progress);

#endif

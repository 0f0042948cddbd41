/* Who allocated a block, and live bytes as lanes. */
#ifndef CORE_QUERY_MEMORY_PROFILE_H
#define CORE_QUERY_MEMORY_PROFILE_H

#include "core/query/calls/stack_table.h"
#include "core/query/extra_lane.h"
#include "core/query/memory/scan.h"

/* Each adds live bytes over time, for a LANE_COUNTER: of a category or a sum, */
struct memory_answer memory_graph_category(struct extra_lane *lane, const char *category,
                                           const struct progress *progress);

/* or of the filter's blocks whose stacks pass a test. False if it was cancelled. */
bool memory_graph_stacks(struct extra_lane *lane, const struct memory_filter *filter,
                         struct stack_test *test, const struct progress *progress);

#endif

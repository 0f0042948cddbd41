/* The queries of memory.h over several ranges, such as the instances of a signpost. Each range is
 * asked about in place of the filter's, so a block is persistent if it outlives its own. */
#ifndef CORE_QUERY_MEMORY_DURING_H
#define CORE_QUERY_MEMORY_DURING_H

#include "core/query/memory/memory.h"
#include "core/query/ranges.h"

/* After the sums, the most bytes come first: transient ones if those are wanted, else persistent.
 */
struct memory_answer memory_categories_during(struct trace *trace,
                                              const struct memory_filter *filter,
                                              const struct range_set *time,
                                              const struct progress *progress,
                                              struct memory_categories *result);

/* The largest first. */
struct memory_answer memory_blocks_during(struct trace *trace, const struct memory_filter *filter,
                                          const struct range_set *time, size_t most,
                                          const struct progress *progress,
                                          struct memory_blocks *result);

#endif

/* The part of a trace that is worth showing first. */
#ifndef CORE_QUERY_FINDINGS_OPENING_H
#define CORE_QUERY_FINDINGS_OPENING_H

#include "core/store/trace.h"

/* The whole extent, unless the events would fill about one column of that: then a range that holds
 * them, and little more. Tables of no known meaning count only where there is nothing else. */
struct range opening_range(struct trace *trace);

#endif

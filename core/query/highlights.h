/* Small facts for the first frame, each found without reading the events. */
#ifndef CORE_QUERY_HIGHLIGHTS_H
#define CORE_QUERY_HIGHLIGHTS_H

#include "core/store/trace.h"

bool highlights_has_allocations(struct trace *trace);

/* A value of `properties`, until the next is asked for; or no text. */
struct text highlights_property(struct trace *trace, const char *name);

#endif

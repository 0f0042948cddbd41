/* Finds text in the names, messages and symbols of all events. */
#ifndef CORE_QUERY_EVENTS_SEARCH_H
#define CORE_QUERY_EVENTS_SEARCH_H

#include "core/query/extra_lane.h"

/* Adds a mark for each event that holds the text, whatever its case. False if it was cancelled. */
bool search_events(struct trace *trace, struct text needle, struct progress progress,
                   struct extra_lane *matches);

#endif

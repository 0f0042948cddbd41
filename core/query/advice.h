/* What to tell someone whose trace lacks what they asked for. */
#ifndef CORE_QUERY_ADVICE_H
#define CORE_QUERY_ADVICE_H

#include "core/store/trace.h"

/* Adds a clause with no capital and no full stop: why the recording failed or was not all read, or
 * else how the tool that made it would record that. */
void advice_add(struct buffer *out, struct trace *trace, enum lack lack);

/* Only the second of those, or "". Valid until the next query. */
const char *advice_remedy(struct trace *trace, enum lack lack);

#endif

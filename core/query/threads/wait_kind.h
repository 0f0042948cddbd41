/* What a wait was for, going by its call and its stack. */
#ifndef CORE_QUERY_THREADS_WAIT_KIND_H
#define CORE_QUERY_THREADS_WAIT_KIND_H

#include "core/query/calls/frames.h"

struct wait_kind {
    const char
        *part; /* of the name of a call, or of a system function above one that serves many ends */
    const char *object;       /* "a mutex" */
    const char *before_waker; /* "a mutex held by" */
};

/* Or NULL. */
const struct wait_kind *wait_kind_of(struct frames *frames, string_id call, stack_id stack);

#endif

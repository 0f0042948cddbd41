/* Who had the CPU while a thread was preempted. The thread that took it may have kept it only for a
 * moment. */
#ifndef CORE_QUERY_WHY_HOLDER_H
#define CORE_QUERY_WHY_HOLDER_H

#include "core/query/why/causes.h"

/* The owner that ran longest on the CPUs that a thread lost, during its Preempted steps; or 0 if
 * the trace does not say what ran there. */
struct leader cpu_holder_of(const struct path *path, const struct selection *selection,
                            owner_id thread);

#endif

/* What a critical path explains: some time of one thread. */
#ifndef CORE_QUERY_WHY_SUBJECTS_H
#define CORE_QUERY_WHY_SUBJECTS_H

#include "core/query/selection.h"

struct path_subject {
    struct range range;
    owner_id thread;
    owner_id began_on; /* of a signpost that ended on `thread` and began on another; or 0 */
};

struct subject_list {
    struct path_subject *items;
    size_t count, capacity;
};

/* Of the selected threads, a main thread if there is one, or else the busiest; or 0. */
owner_id leading_thread(const struct selection *selection);

/* Adds each instance that lasts, as far as it lies within a range. Its thread is the one on which
 * it ended, or where it names none, the leading thread of its process. */
void subjects_add_instances(struct subject_list *subjects, const struct selection *selection,
                            const struct instance_list *instances, struct range within);

#endif

#include "core/query/why/subjects.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/store/format.h"

static int rank_of(const struct trace *trace, const struct lane *thread)
{
    const lane_id process = trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS);
    return 2 * (process && trace_lane_is_within(trace, thread->id, process)) +
           (thread->role == ROLE_MAIN_THREAD);
}

owner_id leading_thread(const struct selection *selection, int64_t pid)
{
    struct trace *trace = selection->trace;
    const struct lane *best = NULL;
    for (owner_id owner = 0; owner < selection->owners.count; owner++) {
        const struct lane *lane = trace_lane(trace, selection_lane_of(selection, owner));
        if (!selection_has_owner(selection, owner) || !lane->id)
            continue;
        const int order = best ? COMPARE(rank_of(trace, lane), rank_of(trace, best)) : 1;
        if ((order ? order > 0 : lane->busy > best->busy) &&
            (pid == NO_PID || owner_lookup(trace, lane->owner).pid == pid))
            best = lane;
    }
    return best ? best->owner : 0;
}

static owner_id ending_thread(struct trace *trace, const struct mark *mark)
{
    if (trace_lane(trace, mark->lane)->kind != LANE_SIGNPOSTS)
        return 0;
    sqlite3_stmt *row = DB_QUERY(&trace->db, "SELECT end_owner FROM ls_signpost" OPEN_OR_ENDED,
                                 id_value(mark->event));
    return db_step(&trace->db, row) ? db_id(row, 0) : 0;
}

/* A thread stands for itself even if nothing else was recorded of it. `known` remembers answers. */
static owner_id thread_for(const struct selection *selection, owner_id owner, struct map *known)
{
    if (!map_get(known, owner)) {
        const struct owner_info info = owner_lookup(selection->trace, owner);
        const owner_id thread = info.tid == NO_TID ? leading_thread(selection, info.pid) : owner;
        map_put(known, owner, (thread ? thread : owner) + 1);
    }
    return map_get(known, owner) - 1;
}

void subjects_add_instances(struct subject_list *subjects, const struct selection *selection,
                            const struct instance_list *instances, struct range within)
{
    struct map known = {0};
    ARRAY_EACH (const struct instance, instance, instances) {
        const struct range range = {MAX(instance->mark.start_ns, within.start_ns),
                                    MIN(mark_end(&instance->mark), within.end_ns)};
        if (range_length(range) <= 0)
            continue;
        const owner_id first = thread_for(selection, instance->owner, &known);
        const owner_id ender = ending_thread(selection->trace, &instance->mark);
        const owner_id last = ender ? thread_for(selection, ender, &known) : first;
        ARRAY_PUSH(subjects, (struct path_subject){range, last, last == first ? 0 : first});
    }
    map_clear(&known);
}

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

static bool leads(const struct trace *trace, const struct lane *thread, const struct lane *other)
{
    const int order = other->id ? COMPARE(rank_of(trace, thread), rank_of(trace, other)) : 1;
    return thread->id && (order ? order > 0 : thread->busy > other->busy);
}

static const struct lane *selected_lane(const struct selection *selection, owner_id owner)
{
    const bool is_selected = selection_has_owner(selection, owner);
    return trace_lane(selection->trace, is_selected ? selection_lane_of(selection, owner) : 0);
}

owner_id leading_thread(const struct selection *selection)
{
    const struct lane *best = trace_lane(selection->trace, 0);
    for (owner_id owner = 0; owner < selection->owners.count; owner++)
        if (leads(selection->trace, selected_lane(selection, owner), best))
            best = selected_lane(selection, owner);
    return best->owner;
}

/* Maps each pid to the lane of its leading thread, and NO_PID to that of all. */
static void find_leaders(struct map *leaders, const struct selection *selection)
{
    struct trace *trace = selection->trace;
    for (owner_id owner = 0; owner < selection->owners.count; owner++) {
        const struct lane *thread = selected_lane(selection, owner);
        const int64_t pids[] = {NO_PID, thread->id ? owner_lookup(trace, owner).pid : NO_PID};
        for (size_t i = 0; i < COUNT_OF(pids); i++)
            if (leads(trace, thread, trace_lane(trace, map_get(leaders, (uint64_t)pids[i]))))
                map_put(leaders, (uint64_t)pids[i], thread->id);
    }
}

static owner_id ending_thread(struct trace *trace, const struct mark *mark)
{
    if (trace_lane(trace, mark->lane)->kind != LANE_SIGNPOSTS)
        return 0;
    sqlite3_stmt *row = DB_QUERY(&trace->db, "SELECT end_owner FROM ls_signpost" OPEN_OR_ENDED,
                                 id_value(mark->event));
    return db_step(&trace->db, row) ? db_id(row, 0) : 0;
}

struct stand_ins {
    struct map known;   /* answers, plus 1 */
    struct map leaders; /* found when they are first needed */
    bool has_leaders;
};

/* A thread stands for itself even if nothing else was recorded of it. */
static owner_id thread_for(const struct selection *selection, owner_id owner,
                           struct stand_ins *stand_ins)
{
    if (map_get(&stand_ins->known, owner))
        return map_get(&stand_ins->known, owner) - 1;
    const struct owner_info info = owner_lookup(selection->trace, owner);
    owner_id thread = 0;
    if (info.tid == NO_TID) {
        if (!stand_ins->has_leaders)
            find_leaders(&stand_ins->leaders, selection);
        stand_ins->has_leaders = true;
        thread =
            trace_lane(selection->trace, map_get(&stand_ins->leaders, (uint64_t)info.pid))->owner;
    }
    thread = thread ? thread : owner;
    map_put(&stand_ins->known, owner, thread + 1);
    return thread;
}

void subjects_add_instances(struct subject_list *subjects, const struct selection *selection,
                            const struct instance_list *instances, struct range within)
{
    struct stand_ins stand_ins = {0};
    ARRAY_EACH (const struct instance, instance, instances) {
        const struct range range = {MAX(instance->mark.start_ns, within.start_ns),
                                    MIN(mark_end(&instance->mark), within.end_ns)};
        if (range_length(range) <= 0)
            continue;
        const owner_id first = thread_for(selection, instance->owner, &stand_ins);
        const owner_id ender = ending_thread(selection->trace, &instance->mark);
        const owner_id last = ender ? thread_for(selection, ender, &stand_ins) : first;
        ARRAY_PUSH(subjects, (struct path_subject){range, last, last == first ? 0 : first});
    }
    map_clear(&stand_ins.known);
    map_clear(&stand_ins.leaders);
}

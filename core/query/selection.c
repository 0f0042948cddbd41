#include "core/query/selection.h"

#include "core/query/event.h"

void selection_init(struct selection *selection, struct trace *trace, struct range range)
{
    *selection = (struct selection){.trace = trace, .metric = trace->metric};
    range_set_add(&selection->time, range);

    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT count(*) FROM ls_owner");
    ARRAY_RESIZE(&selection->owners, (size_t)(db_step(&trace->db, row) ? db_int(row, 0) : 0) + 1);
    memset(selection->owners.items, true, selection->owners.count);
}

static void forget_own_times(struct selection *selection)
{
    ARRAY_EACH (struct range_set, time, &selection->own_times)
        ARRAY_CLEAR(time);
    ARRAY_CLEAR(&selection->own_times);
}

void selection_clear(struct selection *selection)
{
    forget_own_times(selection);
    ARRAY_CLEAR(&selection->owners);
    ARRAY_CLEAR(&selection->time);
}

void selection_keep_thread(struct selection *selection, owner_id thread)
{
    for (owner_id owner = 0; owner < selection->owners.count; owner++)
        selection->owners.items[owner] &= owner == thread;
}

lane_id selection_lane_of(const struct selection *selection, owner_id owner)
{
    return lane_table_find_thread(selection->trace->lanes, owner);
}

static bool is_related(const struct selection *selection, owner_id owner, lane_id lane)
{
    const struct trace *trace = selection->trace;
    const lane_id own = selection_lane_of(selection, owner);
    return trace_lane_is_within(trace, own, lane) || trace_lane_is_within(trace, lane, own);
}

void selection_keep_lane(struct selection *selection, lane_id lane)
{
    bool has_threads = false;
    for (owner_id owner = 0; lane != ROOT_LANE && !has_threads && owner < selection->owners.count;
         owner++)
        has_threads = is_related(selection, owner, lane);
    for (owner_id owner = 0; has_threads && owner < selection->owners.count; owner++)
        selection->owners.items[owner] &= is_related(selection, owner, lane);
}

void selection_keep_instances(struct selection *selection, const struct instance_list *instances)
{
    struct range_set covered = {0};
    forget_own_times(selection);
    ARRAY_RESIZE(&selection->own_times, selection->owners.count);
    ARRAY_EACH (const struct instance, instance, instances) {
        const struct range range = mark_range(&instance->mark);
        range_set_add(&covered, range);
        if (instance->owner < selection->owners.count)
            range_set_add(&selection->own_times.items[instance->owner], range);
    }
    range_set_tidy(&covered);
    range_set_intersect(&selection->time, &covered);
    ARRAY_CLEAR(&covered);
    ARRAY_EACH (struct range_set, time, &selection->own_times) {
        range_set_tidy(time);
        range_set_intersect(time, &selection->time);
    }
}

bool selection_has_all_owners(const struct selection *selection)
{
    return !memchr(selection->owners.items, false, selection->owners.count);
}

const struct range_set *selection_own_time(const struct selection *selection, owner_id owner)
{
    static const struct range_set none = {0};
    if (!selection->own_times.count)
        return &none;
    return &selection->own_times.items[owner < selection->own_times.count ? owner : 0];
}

const struct range_set *selection_time_of(const struct selection *selection, owner_id owner)
{
    return selection->is_own_time_only ? selection_own_time(selection, owner) : &selection->time;
}

struct tracks selection_tracks(const struct selection *selection, owner_id thread,
                               enum lane_kind kind)
{
    struct trace *trace = selection->trace;
    const lane_id lane = selection_lane_of(selection, thread);
    return trace_tracks(trace, kind == LANE_SAMPLES
                                   ? trace_samples_of(trace, lane, selection->metric)
                                   : trace_child_of_kind(trace, lane, kind));
}

char *selection_thread_name(const struct selection *selection, owner_id thread)
{
    const lane_id lane = selection_lane_of(selection, thread);
    return xstrdup(lane ? trace_lane(selection->trace, lane)->title
                        : owner_lookup(selection->trace, thread).name.text);
}

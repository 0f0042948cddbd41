#include "core/query/selection.h"

#include "core/query/event.h"

void selection_init(struct selection *selection, struct trace *trace, struct range range)
{
    *selection = (struct selection){.trace = trace, .metric = trace->metric};
    range_set_add(&selection->time, range);

    sqlite3_stmt *row = DB_ROWS(&trace->db, "SELECT count(*) FROM ls_owner");
    ARRAY_RESIZE(&selection->owners, (size_t)(db_step(&trace->db, row) ? db_int(row, 0) : 0) + 1);
    ARRAY_EACH (struct selected_owner, owner, &selection->owners)
        owner->is_selected = true;
    ARRAY_EACH (const struct lane, lane, &trace->lanes)
        if (lane->kind == LANE_THREAD && lane->owner < selection->owners.count)
            selection->owners.items[lane->owner].lane = lane->id;
}

void selection_clear(struct selection *selection)
{
    ARRAY_EACH (struct selected_owner, owner, &selection->owners)
        ARRAY_CLEAR(&owner->own_time);
    ARRAY_CLEAR(&selection->owners);
    ARRAY_CLEAR(&selection->time);
}

void selection_keep_thread(struct selection *selection, owner_id thread)
{
    for (owner_id owner = 0; owner < selection->owners.count; owner++)
        selection->owners.items[owner].is_selected &= owner == thread;
}

static bool lanes_are_related(const struct trace *trace, lane_id a, lane_id b)
{
    return trace_lane_is_within(trace, a, b) || trace_lane_is_within(trace, b, a);
}

void selection_keep_lane(struct selection *selection, lane_id lane)
{
    bool has_threads = false;
    ARRAY_EACH (const struct selected_owner, owner, &selection->owners)
        has_threads |= lanes_are_related(selection->trace, owner->lane, lane);
    if (has_threads && lane != ROOT_LANE)
        ARRAY_EACH (struct selected_owner, owner, &selection->owners)
            owner->is_selected &= lanes_are_related(selection->trace, owner->lane, lane);
}

void selection_keep_instances(struct selection *selection, const struct instance_list *instances)
{
    struct range_set covered = {0};
    ARRAY_EACH (struct selected_owner, owner, &selection->owners)
        owner->own_time.count = 0;
    ARRAY_EACH (const struct instance, instance, instances) {
        const struct range range = {instance->mark.start_ns, mark_end(&instance->mark)};
        range_set_add(&covered, range);
        if (instance->owner < selection->owners.count)
            range_set_add(&selection->owners.items[instance->owner].own_time, range);
    }
    range_set_tidy(&covered);
    range_set_intersect(&selection->time, &covered);
    ARRAY_CLEAR(&covered);
    ARRAY_EACH (struct selected_owner, owner, &selection->owners) {
        range_set_tidy(&owner->own_time);
        range_set_intersect(&owner->own_time, &selection->time);
    }
}

const struct range_set *selection_time_of(const struct selection *selection, owner_id owner)
{
    if (!selection->is_own_time_only)
        return &selection->time;
    return &selection->owners.items[owner < selection->owners.count ? owner : 0].own_time;
}

static lane_id lane_of(const struct selection *selection, owner_id thread)
{
    return thread < selection->owners.count ? selection->owners.items[thread].lane : 0;
}

struct tracks selection_tracks(const struct selection *selection, owner_id thread,
                               enum lane_kind kind)
{
    struct trace *trace = selection->trace;
    const lane_id lane = lane_of(selection, thread);
    return trace_tracks(trace, kind == LANE_SAMPLES
                                   ? trace_samples_of(trace, lane, selection->metric)
                                   : trace_child_of_kind(trace, lane, kind));
}

char *selection_thread_name(const struct selection *selection, owner_id thread)
{
    const lane_id lane = lane_of(selection, thread);
    return xstrdup(lane ? trace_lane(selection->trace, lane)->title
                        : owner_lookup(selection->trace, thread).name.text);
}

bool trace_has_lanes_of_kind(const struct trace *trace, enum lane_kind kind)
{
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++)
        if (trace_lane(trace, id)->kind == kind && trace_lane(trace, id)->event_count)
            return true;
    return false;
}

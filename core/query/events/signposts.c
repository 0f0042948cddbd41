#include "core/query/events/signposts.h"

#include "core/base/arith.h"
#include "core/query/suggestions.h"
#include "core/store/format.h"

#include <math.h>

#define STAGE "Reading signposts"

static bool lane_is_one_signpost(const struct lane *lane)
{
    return lane->kind == LANE_SIGNPOSTS && !lane->first_child && lane->drawn_from;
}

static struct signpost_name signpost_name_of(const struct trace *trace, lane_id lane)
{
    const struct lane *name = trace_lane(trace, lane), *category = trace_lane(trace, name->parent);
    return (struct signpost_name){trace_lane(trace, category->parent)->name, category->name,
                                  name->name};
}

static void read_instances(struct instance_list *instances, const struct selection *selection,
                           lane_id lane, struct pace *pace)
{
    struct db *db = &selection->trace->db;
    struct scan scan = {trace_tracks(selection->trace, lane), &selection->time, pace};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        sqlite3_stmt *row =
            DB_QUERY(db, "SELECT owner FROM ls_signpost" OPEN_OR_ENDED, id_value(mark->event));
        const owner_id owner = db_step(db, row) ? db_id(row, 0) : 0;
        if (selection_has_owner(selection, owner))
            ARRAY_PUSH(instances, (struct instance){*mark, owner});
    }
    scan_clear(&scan);
}

bool signpost_instances(struct instance_list *instances, const struct selection *selection,
                        lane_id lane, const struct progress *progress)
{
    struct pace pace = {progress, STAGE};
    read_instances(instances, selection, lane, &pace);
    return !pace.is_cancelled;
}

static void keep_ended(struct signpost_stats *stats, struct instance_list *instances)
{
    ARRAY_EACH (const struct instance, instance, instances) {
        stats->point_count += instance->mark.shape == MARK_POINT;
        stats->open_count += instance->mark.shape == MARK_STUB;
        if (instance->mark.shape == MARK_SPAN)
            instances->items[stats->count++] = *instance;
    }
    instances->count = (size_t)stats->count;
}

/* Of equal lengths the earliest comes last, to be the slowest. */
static int compare_lengths(const void *left, const void *right)
{
    const struct mark *a = &((const struct instance *)left)->mark;
    const struct mark *b = &((const struct instance *)right)->mark;
    const int order = COMPARE(a->duration_ns, b->duration_ns);
    return order ? order : COMPARE(b->start_ns, a->start_ns);
}

static void measure_lengths(struct signpost_stats *stats, struct instance_list *instances)
{
    ARRAY_SORT(instances, compare_lengths);
    const struct instance *sorted = instances->items;
    const size_t count = instances->count;
    stats->slowest = sorted[count - 1];
    stats->min_ns = sorted[0].mark.duration_ns;
    stats->median_ns =
        (sorted[(count - 1) / 2].mark.duration_ns + sorted[count / 2].mark.duration_ns) / 2;
    stats->p95_ns = sorted[(count * 95 + 99) / 100 - 1].mark.duration_ns;
    stats->max_ns = stats->slowest.mark.duration_ns;
    for (size_t i = 0; i < count; i++)
        stats->total_ns = saturating_add(stats->total_ns, sorted[i].mark.duration_ns);

    const double mean_ns = (double)stats->total_ns / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow((double)sorted[i].mark.duration_ns - mean_ns, 2);
    stats->deviation_ns = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
}

/* Times that are not in one unit cannot be summed, so then the exact ones stand alone. */
static void add_cpu(struct signpost_stats *stats, const struct trace *trace,
                    const struct thread_time *time)
{
    if (!time->basis)
        return;
    if (stats->cpu_basis && basis_unit(trace, stats->cpu_basis) != basis_unit(trace, time->basis)) {
        if (time->basis == BASIS_ESTIMATED)
            return;
        stats->cpu = 0;
        stats->cpu_basis = BASIS_NONE;
    }
    stats->cpu = saturating_add(stats->cpu, time->in_state[STATE_RUNNING]);
    stats->cpu_basis = MAX(stats->cpu_basis, time->basis);
}

struct thread_share {
    owner_id thread;
    struct range_set time;
};

static void measure_cpu(struct signpost_stats *stats, const struct instance_list *instances,
                        const struct selection *selection, struct pace *pace)
{
    ARRAY(struct thread_share) shares = {0};
    struct map positions = {0};
    ARRAY_EACH (const struct instance, instance, instances) {
        if (!map_get(&positions, instance->owner)) {
            ARRAY_PUSH(&shares, (struct thread_share){instance->owner});
            map_put(&positions, instance->owner, (uint32_t)shares.count);
        }
        range_set_add(&shares.items[map_get(&positions, instance->owner) - 1].time,
                      (struct range){instance->mark.start_ns, mark_end(&instance->mark)});
    }
    ARRAY_EACH (struct thread_share, share, &shares) {
        range_set_tidy(&share->time);
        const struct thread_time time =
            thread_time_during(selection, share->thread, &share->time, pace);
        add_cpu(stats, selection->trace, &time);
        ARRAY_CLEAR(&share->time);
    }
    ARRAY_CLEAR(&shares);
    map_clear(&positions);
}

static int compare_stats(const void *left, const void *right)
{
    const struct signpost_stats *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    const int order = COMPARE(b->point_count, a->point_count);
    return order ? order : COMPARE(a->lane, b->lane);
}

bool signposts_measure(struct signpost_list *signposts, const struct selection *selection,
                       lane_id lane, const struct progress *progress)
{
    const struct trace *trace = selection->trace;
    struct pace pace = {progress, STAGE};
    struct instance_list instances = {0};
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit && !pace.is_cancelled; id++) {
        if (!lane_is_one_signpost(trace_lane(trace, id)) || !trace_lane_is_within(trace, id, lane))
            continue;
        instances.count = 0;
        read_instances(&instances, selection, id, &pace);
        if (!instances.count)
            continue;
        struct signpost_stats stats = {id, signpost_name_of(trace, id)};
        keep_ended(&stats, &instances);
        measure_cpu(&stats, &instances, selection, &pace);
        if (instances.count)
            measure_lengths(&stats, &instances);
        ARRAY_PUSH(signposts, stats);
    }
    ARRAY_CLEAR(&instances);
    ARRAY_SORT(signposts, compare_stats);
    return !pace.is_cancelled;
}

/* Narrows the selection to the other instances, and returns how many their time is worth. */
static double keep_others(struct selection *selection, struct instance_list *instances,
                          const struct mark *one)
{
    double count = 0, total_ns = 0;
    ARRAY_EACH (const struct instance, other, instances) {
        if (other->mark.shape == MARK_SPAN && !mark_is_same_event(&other->mark, one)) {
            count++;
            total_ns += (double)other->mark.duration_ns;
        }
    }
    selection->time.count = 0;
    range_set_add(&selection->time, (struct range){0, one->start_ns});
    range_set_add(&selection->time, (struct range){mark_end(one), ALL_TIME.end_ns});
    range_set_tidy(&selection->time);
    selection_keep_instances(selection, instances);
    return total_ns > 0 ? count * ((double)range_set_length(&selection->time) / total_ns) : 0;
}

bool signpost_profile_instance(struct instance_profiles *profiles, struct trace *trace,
                               const struct mark *instance, const struct progress *progress)
{
    struct selection one, others;
    struct instance_list instances = {0};
    selection_init(&one, trace, (struct range){instance->start_ns, mark_end(instance)});
    selection_init(&others, trace, ALL_TIME);
    bool is_done = signpost_instances(&instances, &others, instance->lane, progress);
    profiles->other_count = keep_others(&others, &instances, instance);
    is_done = is_done && profile_add_samples(&profiles->instance, &one, progress) &&
              profile_add_samples(&profiles->others, &others, progress);
    ARRAY_CLEAR(&instances);
    selection_clear(&one);
    selection_clear(&others);
    return is_done;
}

void instance_profiles_clear(struct instance_profiles *profiles)
{
    profile_clear(&profiles->instance);
    profile_clear(&profiles->others);
}

static bool lane_list_has(const struct lane_list *lanes, lane_id lane)
{
    ARRAY_EACH (const lane_id, member, lanes)
        if (*member == lane)
            return true;
    return false;
}

static bool matches_signpost(struct trace *trace, struct signpost_name identity, const char *wanted)
{
    const char *subsystem = trace_string(trace, identity.subsystem);
    const char *name = trace_string(trace, identity.name);
    char *whole =
        string_printf("%s:%s:%s", subsystem, trace_string(trace, identity.category), name);
    const bool is_match = strcmp(wanted, name) == 0 || strcmp(wanted, whole) == 0 ||
                          strcmp(wanted, whole + strlen(subsystem) + 1) == 0;
    free(whole);
    return is_match;
}

bool signposts_find(struct lane_list *lanes, struct trace *trace, const char *name,
                    struct error *error)
{
    if (!trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
        return FAIL(error, "there are no signposts, so none is named '%s'", name);
    struct suggestions suggestions = {name};
    bool is_found = false;
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        if (!lane_is_one_signpost(trace_lane(trace, id)))
            continue;
        const struct signpost_name identity = signpost_name_of(trace, id);
        suggestions_add(&suggestions, trace_string(trace, identity.name));
        if (!matches_signpost(trace, identity, name))
            continue;
        is_found = true;
        if (!lane_list_has(lanes, id))
            ARRAY_PUSH(lanes, id);
    }
    return suggestions_finish(&suggestions, is_found, "signpost", error);
}

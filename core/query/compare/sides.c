#include "core/query/compare/sides.h"

#include "core/query/compare/measures.h"
#include "core/query/event.h"
#include "core/query/events/signposts.h"
#include "core/query/metrics.h"
#include "core/query/overview.h"

bool baselines_are_equal(struct baseline a, struct baseline b)
{
    return a.trace == b.trace && ranges_are_equal(a.range, b.range) && a.signpost == b.signpost &&
           a.per == b.per;
}

/* ---- What answers to what ---- */

/* The titles of threads and processes hold ids, which the next recording does not keep. */
static void spell_lane(struct buffer *out, struct trace *trace, lane_id id)
{
    const struct lane *lane = trace_lane(trace, id);
    buffer_truncate(out, 0);
    buffer_printf(out, "%d %d ", (int)lane->kind, (int)lane->role);
    if (lane->owner && lane->kind <= LANE_THREAD)
        owner_add_lasting_name(out, trace, lane->owner);
    else
        buffer_add_string(out, lane->title);
}

static lane_id only_child_spelt(struct trace *trace, lane_id parent, struct text spelling)
{
    struct buffer candidate = {0};
    lane_id found = 0;
    size_t count = 0;
    EACH_CHILD_LANE (child, trace, parent) {
        spell_lane(&candidate, trace, child);
        if (text_equal(buffer_text(&candidate), spelling)) {
            found = child;
            count++;
        }
    }
    buffer_clear(&candidate);
    return count == 1 ? found : 0;
}

lane_id lane_counterpart(struct trace *other, struct trace *trace, lane_id lane)
{
    if (other == trace || lane <= ROOT_LANE)
        return lane;
    const lane_id parent = trace_lane(trace, lane)->parent;
    const lane_id other_parent = lane_counterpart(other, trace, parent);
    struct buffer spelling = {0};
    spell_lane(&spelling, trace, lane);
    const lane_id found = other_parent && only_child_spelt(trace, parent, buffer_text(&spelling))
                              ? only_child_spelt(other, other_parent, buffer_text(&spelling))
                              : 0;
    buffer_clear(&spelling);
    return found;
}

bool sides_find_lane(const struct sides *sides, lane_id *lane, struct error *error)
{
    struct trace *trace = sides->after.selection.trace;
    const char *title = trace_lane(trace, *lane)->title;
    *lane = lane_counterpart(sides->before.selection.trace, trace, *lane);
    return *lane || FAIL(error, "no one lane of the baseline answers to '%s'", title);
}

bool sides_find_source(const struct sides *sides, struct event_source *source, struct error *error)
{
    struct trace *old = sides->before.selection.trace, *new = sides->after.selection.trace;
    if (!sides_find_lane(sides, &source->lane, error))
        return false;
    if (old == new || source->kind == LANE_GROUP)
        return true;
    if (is_kind_of_samples(source->kind) && !sides_have_like_samples(sides, error))
        return false;
    const char *name = trace_string(new, source->name);
    EACH_LANE (lane, old) {
        if (lane->kind == source->kind &&
            (!source->name || strcmp(trace_string(old, lane->name), name) == 0)) {
            source->name = source->name ? lane->name : 0;
            return true;
        }
    }
    return FAIL(error, "the baseline has no events of the kind '%s'",
                event_source_kind(*source, new));
}

bool sides_have_like_samples(const struct sides *sides, struct error *error)
{
    struct trace *old = sides->before.selection.trace, *new = sides->after.selection.trace;
    if (!old->metric != !new->metric)
        return FAIL(error, "only the %s recording has samples", old->metric ? "old" : "new");
    if (overview_is_wall_time(old) != overview_is_wall_time(new))
        return FAIL(error, "only the %s samples include threads that wait",
                    overview_is_wall_time(old) ? "old" : "new");
    const struct metric_info *a = trace_metric(old, old->metric),
                             *b = trace_metric(new, new->metric);
    return !old->metric || metrics_are_alike(a, b) ||
           FAIL(error, "the old samples are weighed in %s and the new ones in %s",
                metric_counted(a), metric_counted(b));
}

/* ---- Selecting ---- */

static struct range range_of(const struct instance *instance)
{
    return mark_range(&instance->mark);
}

/* Keeps those with a length that lie in the range; if one is the range, that alone. */
static void keep_within(struct instance_list *instances, struct range range)
{
    size_t count = 0;
    ARRAY_EACH (const struct instance, instance, instances) {
        const struct range own = range_of(instance);
        if (instance->mark.shape != MARK_SPAN || own.start_ns < range.start_ns ||
            own.end_ns > range.end_ns)
            continue;
        const bool is_the_range = ranges_are_equal(own, range);
        count = is_the_range ? 0 : count;
        instances->items[count++] = *instance;
        if (is_the_range)
            break;
    }
    instances->count = count;
}

static void leave_out(struct instance_list *instances, const struct instance_list *taken)
{
    struct map is_taken = {0};
    ARRAY_EACH (const struct instance, instance, taken)
        map_put(&is_taken, instance->mark.event, 1);
    size_t count = 0;
    ARRAY_EACH (const struct instance, instance, instances)
        if (!map_get(&is_taken, instance->mark.event))
            instances->items[count++] = *instance;
    instances->count = count;
    map_clear(&is_taken);
}

static void keep_outside(struct selection *selection, struct range range)
{
    struct range_set outside = {0};
    range_set_add(&outside, (struct range){0, range.start_ns});
    range_set_add(&outside, (struct range){range.end_ns, ALL_TIME.end_ns});
    range_set_tidy(&outside);
    range_set_intersect(&selection->time, &outside);
    ARRAY_CLEAR(&outside);
}

/* Within one run, instances that overlap share their samples, and so count for less than one. */
static void keep_instances(struct compared_side *side, const struct instance_list *instances,
                           bool is_of_one_run)
{
    double total_ns = 0;
    ARRAY_EACH (const struct instance, instance, instances)
        total_ns += (double)instance->mark.duration_ns;
    selection_keep_instances(&side->selection, instances);
    side->recording = recording_of(side->recording.side, &side->selection, instances);
    if (is_of_one_run && total_ns > 0)
        side->recording.exposure.instance_count *=
            (double)range_set_length(&side->selection.time) / total_ns;
}

static bool keep_to_signpost(struct sides *sides, struct baseline baseline, struct range range,
                             const struct progress *progress, struct error *error)
{
    struct selection *before = &sides->before.selection, *after = &sides->after.selection;
    const char *name = trace_lane(after->trace, baseline.signpost)->title;
    const lane_id old_lane = lane_counterpart(before->trace, after->trace, baseline.signpost);
    const bool is_of_one_run = before->trace == after->trace;
    struct instance_list old = {0}, new = {0};
    const bool is_read = signpost_instances(&old, before, old_lane, progress) &&
                         signpost_instances(&new, after, baseline.signpost, progress);
    keep_within(&old, baseline.range);
    keep_within(&new, range);
    keep_instances(&sides->after, &new, is_of_one_run);
    if (is_of_one_run) {
        leave_out(&old, &new);
        keep_outside(before, range_set_hull(&after->time));
    }
    keep_instances(&sides->before, &old, is_of_one_run);
    ARRAY_CLEAR(&old);
    ARRAY_CLEAR(&new);
    if (!is_read)
        return false;
    if (sides->after.recording.exposure.instance_count == 0)
        return FAIL(error, "no whole instance of %s lies in this range", name);
    return sides->before.recording.exposure.instance_count > 0 ||
           FAIL(error,
                is_of_one_run ? "no other instance of %s ended and ran at another time"
                              : "no instance of %s ended in the baseline",
                name);
}

static void side_init(struct compared_side *side, enum recording_side which, struct trace *trace,
                      struct range range)
{
    selection_init(&side->selection, trace, range);
    side->recording = recording_of(which, &side->selection, &(struct instance_list){0});
    side->recording.doubt.lacks_counts = !trace->has_clock; /* until they are restored */
}

bool sides_select(struct sides *sides, struct baseline baseline, struct trace *trace,
                  struct range range, const struct progress *progress, struct error *error)
{
    sides_clear(sides);
    if (baseline.trace != trace)
        trace_choose_metric(baseline.trace, trace_metric(trace, trace->metric)->name);
    side_init(&sides->before, SIDE_OLD, baseline.trace, baseline.range);
    side_init(&sides->after, SIDE_NEW, trace, range);
    if (baseline.per == PER_INSTANCE && baseline.trace != trace &&
        !ranges_are_equal(baseline.range, ALL_TIME) &&
        range_length(range) < range_length(trace->extent))
        sides->before.recording.exposure.instance_count =
            sides->after.recording.exposure.instance_count = 1;
    const bool is_selected =
        !baseline.signpost || keep_to_signpost(sides, baseline, range, progress, error);
    sides->wish = baseline.per;
    sides->footing =
        footing_of(sides->before.recording.exposure, sides->after.recording.exposure, baseline.per);
    return is_selected;
}

void sides_add_recording(const struct sides *sides, enum recording_side side,
                         struct comparison *comparison)
{
    comparison->is_of_one_run = sides->before.selection.trace == sides->after.selection.trace;
    comparison_add_recording(comparison,
                             side == SIDE_OLD ? sides->before.recording : sides->after.recording);
}

void sides_clear(struct sides *sides)
{
    selection_clear(&sides->before.selection);
    selection_clear(&sides->after.selection);
}

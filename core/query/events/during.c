#include "core/query/events/during.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/events/signposts.h"
#include "core/query/suggestions.h"

#define STAGE "Finding events"
#define LAUNCH "launch"

/* Of two rows for one word, the first that the trace has counts: both tell of the same events. */
static const struct {
    const char *word, *kind;
} usual_kinds[] = {
    {"hangs", "potential-hangs"},
    {"hitches", "hitches"},
    {"hitches", "hitches-summary"},
    {LAUNCH, "life-cycle-period"},
};

/* Empty unless the lane holds intervals of its own. */
static const char *kind_of(struct trace *trace, const struct lane *lane)
{
    const bool has_intervals =
        lane->kind == LANE_INTERVALS || lane->kind == LANE_STATES || lane->kind == LANE_CPU;
    return has_intervals && !lane->first_child ? trace_string(trace, lane->name) : "";
}

static bool has_kind(struct trace *trace, struct text kind)
{
    for (lane_id id = ROOT_LANE; kind.length && id < trace->stored_lane_limit; id++)
        if (text_is(kind, kind_of(trace, trace_lane(trace, id))))
            return true;
    return false;
}

/* What a word stands for in this trace, or no text. */
static struct text find_kind(struct trace *trace, struct text word)
{
    for (size_t i = 0; i < COUNT_OF(usual_kinds); i++)
        if (text_is(word, usual_kinds[i].word) && has_kind(trace, text_of(usual_kinds[i].kind)))
            return text_of(usual_kinds[i].kind);
    return has_kind(trace, word) ? word : NO_TEXT;
}

static bool refuse_kind(struct trace *trace, struct text word, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(usual_kinds); i++)
        if (text_is(word, usual_kinds[i].word))
            return FAIL(error, "it records no %s", usual_kinds[i].word);
    char *wanted = text_copy(word);
    struct suggestions suggestions = {wanted};
    for (size_t i = 0; i < COUNT_OF(usual_kinds); i++)
        if (has_kind(trace, text_of(usual_kinds[i].kind)))
            suggestions_add(&suggestions, usual_kinds[i].word);
    if (trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
        suggestions_add(&suggestions, "signposts");
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++)
        if (kind_of(trace, trace_lane(trace, id))[0])
            suggestions_add(&suggestions, kind_of(trace, trace_lane(trace, id)));
    suggestions_finish(&suggestions, false, "kind of event", error);
    free(wanted);
    return false;
}

static bool is_phase_of_launch(const char *name)
{
    return text_starts_with(text_of(name), "Initializing") ||
           text_starts_with(text_of(name), "Launching");
}

struct wanted {
    const char *name; /* or NULL for any */
    bool is_launch;
};

/* An event that belongs to nobody, as a hitch may, is everybody's. */
static void add_lane(struct instance_list *instances, const struct selection *selection,
                     const struct range_set *time, lane_id lane, struct wanted wanted,
                     struct pace *pace)
{
    struct trace *trace = selection->trace;
    struct scan scan = {trace_tracks(trace, lane), time, pace};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        if (mark->shape != MARK_SPAN || !mark->duration_ns)
            continue;
        const struct event event = event_of_mark(trace, mark);
        const char *name = trace_string(trace, event.name);
        if ((!wanted.name || strcmp(name, wanted.name) == 0) &&
            (!wanted.is_launch || is_phase_of_launch(name)) &&
            (!event.owner || selection_has_owner(selection, event.owner)))
            ARRAY_PUSH(instances, (struct instance){*mark, event.owner});
    }
    scan_clear(&scan);
}

/* A launch lasts from the first phase of a process to its last, with any time between them. */
static void add_launches(struct instance_list *instances, const struct selection *selection,
                         lane_id lane, struct pace *pace)
{
    struct instance_list phases = {0}, launches = {0};
    struct map positions = {0};
    add_lane(&phases, selection, &(struct range_set){&ALL_TIME, 1}, lane,
             (struct wanted){.is_launch = true}, pace);
    ARRAY_EACH (const struct instance, phase, &phases) {
        const uint64_t pid = (uint64_t)owner_lookup(selection->trace, phase->owner).pid;
        struct mark *launch = &MAP_ITEM(&positions, pid, &launches, *phase)->mark;
        const int64_t end_ns = MAX(mark_end(launch), mark_end(&phase->mark));
        launch->start_ns = MIN(launch->start_ns, phase->mark.start_ns);
        launch->duration_ns = end_ns - launch->start_ns;
        launch->label = 0; /* no phase names it */
    }
    ARRAY_EACH (const struct instance, launch, &launches)
        if (range_set_overlap(&selection->time, mark_range(&launch->mark)))
            ARRAY_PUSH(instances, *launch);
    map_clear(&positions);
    ARRAY_CLEAR(&launches);
    ARRAY_CLEAR(&phases);
}

static bool add_signposts(struct instance_list *instances, const struct selection *selection,
                          const char *name, struct pace *pace, struct error *error)
{
    struct trace *trace = selection->trace;
    struct lane_list lanes = {0};
    const bool is_found = !name || signposts_find(&lanes, trace, name, error);
    for (lane_id id = ROOT_LANE; !name && id < trace->stored_lane_limit; id++)
        if (trace_lane(trace, id)->kind == LANE_SIGNPOSTS && !trace_lane(trace, id)->first_child)
            ARRAY_PUSH(&lanes, id);
    ARRAY_EACH (const lane_id, lane, &lanes)
        add_lane(instances, selection, &selection->time, *lane, (struct wanted){0}, pace);
    ARRAY_CLEAR(&lanes);
    return is_found;
}

bool during_instances(struct instance_list *instances, const struct selection *selection,
                      const char *words, const struct progress *progress, struct error *error)
{
    struct trace *trace = selection->trace;
    struct pace pace = {progress, STAGE};
    /* A kind may have a colon of its own. */
    const char *colon = has_kind(trace, text_of(words)) ? NULL : strchr(words, ':');
    const struct text word = {words, colon ? (size_t)(colon - words) : strlen(words)};
    const struct wanted wanted = {colon ? colon + 1 : NULL, text_is(word, LAUNCH)};
    if (text_is(word, "signposts"))
        return add_signposts(instances, selection, wanted.name, &pace, error) && !pace.is_cancelled;

    const struct text kind = find_kind(trace, word);
    if (!kind.length)
        return refuse_kind(trace, word, error);
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        if (!text_is(kind, kind_of(trace, trace_lane(trace, id))))
            continue;
        if (wanted.is_launch && !wanted.name)
            add_launches(instances, selection, id, &pace);
        else
            add_lane(instances, selection, &selection->time, id, wanted, &pace);
    }
    return !pace.is_cancelled;
}

size_t during_longest(struct mark *longest, struct trace *trace, struct range range,
                      const char *words, const struct progress *progress, struct error *error)
{
    struct selection selection;
    selection_init(&selection, trace, range);
    struct instance_list instances = {0};
    const bool is_read = during_instances(&instances, &selection, words, progress, error);
    const size_t count = is_read ? instances.count : 0;
    if (is_read && !count)
        error_set(error, "'%s' has no instance with a beginning and an end%s", words,
                  ranges_are_equal(range, ALL_TIME) ? "" : " in the range");
    for (size_t i = 0; i < count; i++)
        if (!i || instances.items[i].mark.duration_ns > longest->duration_ns)
            *longest = instances.items[i].mark;
    ARRAY_CLEAR(&instances);
    selection_clear(&selection);
    return count;
}

static int compare_instances(const void *a, const void *b)
{
    return mark_compare(&((const struct instance *)a)->mark, &((const struct instance *)b)->mark);
}

void instances_drop_repeats(struct instance_list *instances)
{
    ARRAY_SORT(instances, compare_instances);
    size_t count = 0;
    ARRAY_EACH (const struct instance, instance, instances)
        if (!count || compare_instances(instance, &instances->items[count - 1]))
            instances->items[count++] = *instance;
    instances->count = count;
}

bool instances_like(struct instance_list *instances, const struct selection *selection,
                    const struct mark *event, const struct progress *progress)
{
    struct trace *trace = selection->trace;
    struct pace pace = {progress, STAGE};
    const struct lane *lane = trace_lane(trace, event->lane);
    const bool takes_all = lane->kind == LANE_SIGNPOSTS || lane->role == ROLE_HANGS;
    const char *name = takes_all ? NULL : trace_string(trace, event_of_mark(trace, event).name);
    add_lane(instances, selection, &selection->time, lane->id, (struct wanted){name}, &pace);
    return !pace.is_cancelled;
}

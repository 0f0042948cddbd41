#include "core/query/events/sources.h"

#include "core/query/suggestions.h"

#define MAX_LISTED_KINDS 12

static bool holds_events(const struct lane *lane)
{
    return !lane->first_child && lane->drawn_from == lane->id && lane->kind > LANE_THREAD;
}

static bool holds_intervals(const struct lane *lane)
{
    return (holds_events(lane) || lane->role == ROLE_HIDDEN) && is_kind_of_intervals(lane->kind);
}

static bool has_a_kind(const struct trace *trace, const struct lane *lane)
{
    if (is_kind_of_samples(lane->kind))
        return holds_events(lane) && lane->metric == trace->metric;
    return holds_intervals(lane) ||
           (holds_events(lane) && (lane->kind == LANE_SIGNPOSTS || lane->kind == LANE_LOGS));
}

static struct event_source source_of(const struct lane *leaf, lane_id top)
{
    static const char *const titles[LANE_KIND_LIMIT] = {
        [LANE_SAMPLES] = "Samples",     [LANE_STATES] = "States", [LANE_CPU] = "CPU states",
        [LANE_SIGNPOSTS] = "Instances", [LANE_LOGS] = "Lines",    [LANE_COUNTER] = "Values",
        [LANE_MATCHES] = "Matches",
    };
    if (leaf->kind == LANE_INTERVALS || leaf->kind == LANE_WEIGHTS)
        return (struct event_source){top, leaf->kind, leaf->name, leaf->title};
    return (struct event_source){top, leaf->kind, 0, titles[leaf->kind]};
}

static void add_sources(struct event_sources *sources, const struct trace *trace, lane_id top,
                        lane_id id)
{
    EACH_CHILD_LANE (child, trace, id)
        add_sources(sources, trace, top, child);
    if (!holds_events(trace_lane(trace, id)))
        return;
    const struct event_source source = source_of(trace_lane(trace, id), top);
    ARRAY_EACH (struct event_source, known, sources) {
        if (known->lane != top || !event_sources_are_alike(*known, source))
            continue;
        if (strcmp(known->title, source.title) != 0) /* one table, split into lanes */
            known->title = trace_lane(trace, trace_lane(trace, id)->parent)->title;
        return;
    }
    ARRAY_PUSH(sources, source);
}

void event_sources_find(struct event_sources *sources, const struct trace *trace, lane_id lane)
{
    add_sources(sources, trace, lane, lane);
}

bool event_source_holds(struct event_source source, const struct trace *trace, lane_id lane)
{
    const struct lane *leaf = trace_lane(trace, lane);
    if (source.kind == LANE_GROUP)
        return has_a_kind(trace, leaf);
    if (source.is_whole_kind)
        return holds_intervals(leaf) && leaf->name == source.name;
    return holds_events(leaf) && event_sources_are_alike(source_of(leaf, 0), source) &&
           trace_lane_is_within(trace, lane, source.lane);
}

static const char *kind_name(struct trace *trace, enum lane_kind kind, string_id name)
{
    if (is_kind_of_samples(kind))
        return "samples";
    if (kind == LANE_SIGNPOSTS || kind == LANE_LOGS)
        return kind == LANE_LOGS ? "logs" : "signposts";
    return kind <= LANE_INTERVALS ? trace_string(trace, name) : "";
}

const char *lane_event_kind(struct trace *trace, lane_id lane)
{
    return kind_name(trace, trace_lane(trace, lane)->kind, trace_lane(trace, lane)->name);
}

const char *event_source_kind(struct event_source source, struct trace *trace)
{
    return kind_name(trace, source.kind, source.name);
}

/* A few are all named. Of many, only the nearest to what was typed. */
static bool fail_with_kinds(const struct interner *kinds, const char *wanted, struct error *error)
{
    struct suggestions suggestions = {wanted ? wanted : ""};
    struct buffer names = {0};
    for (uint32_t number = 1; number <= kinds->ends.count; number++) {
        char *name = text_copy(interner_key(kinds, number));
        suggestions_add(&suggestions, name);
        if (number <= MAX_LISTED_KINDS)
            buffer_printf(&names, "%s%s", number > 1 ? ", " : "", name);
        free(name);
    }
    const bool are_few = kinds->ends.count <= MAX_LISTED_KINDS;
    if (!wanted)
        error_set(error, "name a kind of event with --kind; it has %s%s",
                  names.length ? names.data : "none", are_few ? "" : " and more");
    else if (are_few)
        error_set(error, "there are no events of the kind '%s'; it has %s", wanted,
                  names.length ? names.data : "none");
    buffer_clear(&names);
    return suggestions_finish(&suggestions, false, "kind of event", error);
}

bool event_source_named(struct event_source *source, struct trace *trace, const char *kind,
                        struct error *error)
{
    struct interner kinds = {0};
    *source = (struct event_source){0};
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        const struct lane *lane = trace_lane(trace, id);
        if (!has_a_kind(trace, lane))
            continue;
        const char *name = lane_event_kind(trace, id);
        interner_add(&kinds, text_of(name), NULL);
        if (!kind || strcmp(name, kind) != 0)
            continue;
        if (!source->lane)
            *source = source_of(lane, ROOT_LANE);
        else if (strcmp(source->title, source_of(lane, 0).title) != 0)
            source->title = "Events";
        source->is_whole_kind = holds_intervals(lane);
        if (source->is_whole_kind)
            source->name = lane->name;
    }
    const bool is_found = source->lane || fail_with_kinds(&kinds, kind, error);
    interner_clear(&kinds);
    return is_found;
}

#include "tui/views/calltree/weights.h"

#include "core/query/advice.h"
#include "core/query/calls/sample_counts.h"
#include "core/query/memory/scan.h"

void weights_init(struct weights *weights, struct trace *trace)
{
    *weights = (struct weights){.offers_bytes = memory_has_blocks(memory_level(trace))};
    weights->is_bytes = weights->offers_bytes && !trace_has_lanes_of_kind(trace, LANE_SAMPLES);
}

void weights_clear(struct weights *weights)
{
    buffer_clear(&weights->advice);
    buffer_clear(&weights->excerpt.caption);
    profile_clear(&weights->excerpt.profile);
    weights_use_samples(weights);
    profile_clear(&weights->profile);
    profile_clear(&weights->old_profile);
}

void weights_use_samples(struct weights *weights)
{
    free(weights->category);
    free(weights->caption);
    weights->category = weights->caption = NULL;
    weights->excerpt.range = (struct range){0};
    weights->is_bytes = weights->is_gathered = false;
}

void weights_use_blocks(struct weights *weights, const struct memory_filter *blocks,
                        const char *caption)
{
    weights_use_samples(weights);
    weights->is_bytes = true;
    weights->blocks = *blocks;
    weights->blocks.category = weights->category =
        blocks->category ? xstrdup(blocks->category) : NULL;
    weights->caption = caption ? xstrdup(caption) : NULL;
}

void weights_use_events(struct weights *weights, struct event_source source)
{
    weights_use_samples(weights);
    weights->events = is_kind_of_samples(source.kind) ? (struct event_source){0} : source;
    weights->is_chosen = true;
}

bool weights_use_next(struct weights *weights, struct trace *trace)
{
    struct event_sources all = {0}, choices = {0};
    if (trace_has_lanes_of_kind(trace, LANE_SAMPLES))
        ARRAY_PUSH(&choices, (struct event_source){0});
    event_sources_find(&all, trace, ROOT_LANE);
    ARRAY_EACH (const struct event_source, source, &all)
        if (event_source_makes_trees(*source, trace))
            ARRAY_PUSH(&choices, *source);
    size_t next = 0;
    for (size_t i = 0; !weights->is_bytes && i < choices.count; i++)
        if (event_sources_are_equal(choices.items[i], weights->events))
            next = i + 1;
    const bool has_other = choices.count > (next > 0);
    if (has_other)
        weights_use_events(weights, choices.items[next % choices.count]);
    ARRAY_CLEAR(&all);
    ARRAY_CLEAR(&choices);
    return has_other;
}

/* A lane of events that have stacks shows those, unless one of them has become the range: then the
 * question is what went on during it. Otherwise samples come first. */
static struct event_source source_for(struct trace *trace, lane_id id, bool is_item_range)
{
    const struct lane *lane = trace_lane(trace, id);
    const bool is_of_events =
        (lane->kind == LANE_INTERVALS || lane->kind == LANE_LOGS) && lane->role != ROLE_HANGS;
    struct event_source source = {0};
    if (is_of_events && !is_item_range && event_source_for_tree(&source, trace, id))
        return source;
    if (!trace_has_lanes_of_kind(trace, LANE_SAMPLES))
        event_source_for_tree(&source, trace, ROOT_LANE);
    return source;
}

void weights_follow_lane(struct weights *weights, const struct app *app)
{
    struct trace *trace = app_trace(app);
    const lane_id lane = app->place.lane;
    const bool is_as_before = weights->followed.lane == lane &&
                              weights->followed.is_item_range == app_range_is_item(app) &&
                              weights->followed.lane_count == trace_lane_limit(trace);
    /* Enter on a function selects a lane made on demand, which should not change the tree. */
    const bool is_passing = weights->followed.lane_count && lane >= trace->stored_lane_limit;
    if (weights->is_chosen || is_as_before || is_passing)
        return;
    weights->followed.lane = lane;
    weights->followed.is_item_range = app_range_is_item(app);
    weights->followed.lane_count = trace_lane_limit(trace);
    const struct event_source source = source_for(trace, lane, app_range_is_item(app));
    weights->is_gathered &= weights->is_bytes || event_sources_are_equal(source, weights->events);
    weights->events = source;
}

const char *weights_noun(const struct weights *weights)
{
    return weights->is_bytes ? "block" : weights_are_events(weights) ? "event" : "sample";
}

void weights_use_excerpt(struct weights *weights, struct app *app, struct profile *profile,
                         const char *caption)
{
    weights_use_samples(weights);
    profile_clear(&weights->excerpt.profile);
    weights->excerpt.profile = *profile;
    weights->excerpt.range = app_range(app);
    buffer_set(&weights->excerpt.caption, text_of(caption));
    app->place.excerpt = ++weights->excerpt.number;
}

static bool wants_excerpt(const struct weights *weights, const struct app *app)
{
    return app->place.excerpt && app->place.excerpt == weights->excerpt.number &&
           ranges_are_equal(weights->excerpt.range, app_range(app));
}

static bool gather_excerpt(struct weights *weights)
{
    ARRAY_EACH (const struct strand, strand, &weights->excerpt.profile.strands) {
        struct strand copy = {strand->thread, strand->state};
        ARRAY_EACH (const struct weighted_stack, stack, &strand->stacks)
            ARRAY_PUSH(&copy.stacks, *stack);
        ARRAY_PUSH(&weights->profile.strands, copy);
    }
    weights->unit = UNIT_NS;
    weights->remark =
        weights->baseline.trace ? "This time is not compared; 0 shows the range" : NULL;
    return weights->is_gathered = true;
}

static lane_id wanted_lane(const struct weights *weights, const struct app *app)
{
    if (!weights->keeps_to_lane || weights->is_bytes || wants_excerpt(weights, app))
        return 0;
    const struct trace *trace = app_trace(app);
    const struct lane *lane = trace_lane(trace, app->place.lane);
    const struct lane *process =
        trace_lane(trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
    const lane_id main_thread = trace_child_with_role(trace, process->id, ROLE_MAIN_THREAD);
    if (lane->role == ROLE_HANGS && main_thread)
        return main_thread;
    /* A process with no known threads has one lane that stands in for them, and has no name. */
    const bool stands_in = process->id && process->first_child == lane->id && !lane->next_sibling &&
                           lane->owner == process->owner;
    return stands_in ? process->id : app->place.lane;
}

bool weights_are_current(const struct weights *weights, const struct app *app)
{
    return weights->is_gathered && weights->edition == app->document->live.edition &&
           weights->lane == wanted_lane(weights, app) &&
           (!weights->has_pushed_stacks || weights->revision == app_trace(app)->revision) &&
           weights->is_excerpt == wants_excerpt(weights, app) &&
           baselines_are_equal(weights->baseline, baseline_of(app)) &&
           ranges_are_equal(weights->range, app_range(app));
}

/* What is weighed on one side, in the terms of its trace. */
struct side_request {
    struct document *document;
    const struct range_set *time;
    lane_id lane;
    struct event_source events;
};

static enum unit unit_of(const struct weights *weights, const struct side_request *side)
{
    const struct trace *trace = side->document->trace;
    return weights->is_bytes             ? UNIT_BYTES
           : weights_are_events(weights) ? event_stacks_unit(side->events, trace, weights->by_count)
                                         : trace->weight_unit;
}

static bool gather_blocks(struct weights *weights, const struct side_request *side,
                          struct profile *profile, const struct progress *progress)
{
    struct memory_filter blocks = weights->blocks;
    ARRAY_EACH (const struct range, range, side->time) {
        blocks.range = *range;
        const struct memory_answer answer =
            profile_add_blocks(profile, side->document->trace, &blocks, progress);
        weights->remark = answer.remark ? answer.remark : weights->remark;
        weights->is_refused |= answer.status == MEMORY_CANNOT_TELL && weights->baseline.trace;
        if (answer.status == MEMORY_CANCELLED)
            return false;
    }
    return true;
}

static bool gather_side(struct weights *weights, const struct side_request *side,
                        struct profile *profile, const struct progress *progress)
{
    if (weights->is_bytes)
        return gather_blocks(weights, side, profile, progress);
    struct selection selection;
    selection_init(&selection, side->document->trace, ALL_TIME);
    range_set_intersect(&selection.time, side->time);
    if (side->lane)
        selection_keep_lane(&selection, side->lane);
    const struct event_stacks request = {&side->document->stacks, side->events, &selection,
                                         weights->by_count};
    const bool is_done = weights_are_events(weights)
                             ? profile_add_events(profile, &request, progress)
                             : profile_add_samples(profile, &selection, progress);
    selection_clear(&selection);
    return is_done;
}

static void advise_on_samples(struct weights *weights, struct trace *trace)
{
    buffer_set(&weights->advice, TEXT("This trace has no samples; "));
    if (trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
        buffer_add_string(&weights->advice, "t in view 4 shows a tree of signposts; ");
    advice_add(&weights->advice, trace, LACK_SAMPLES);
    weights->remark = weights->advice.data;
}

/* Turns a copy of the new side's request into the old side's, unless the two would be unlike. */
static bool aim_at_baseline(const struct weights *weights, const struct sides *sides,
                            struct side_request *side, struct document *old, struct error *error)
{
    const bool is_foreign = old != side->document;
    side->document = old;
    side->time = &sides->before.selection.time;
    if (weights->is_bytes && is_foreign && range_length(weights->blocks.generation))
        return FAIL(error, "a generation belongs to one recording");
    if (weights->is_bytes)
        return memory_level(old->trace) == memory_level(sides->after.selection.trace) ||
               FAIL(error, memory_level(old->trace) == LEVEL_NONE
                               ? "the baseline has no allocations"
                               : "the two record their allocations in different detail");
    if (side->lane && !sides_find_lane(sides, &side->lane, error))
        return false;
    if (!weights_are_events(weights))
        return sides_have_like_samples(sides, error);
    return sides_find_source(sides, &side->events, error) &&
           (unit_of(weights, side) == weights->unit ||
            FAIL(error, "only one side has lengths for these events, but # counts them"));
}

static bool gather_both(struct weights *weights, struct app *app, struct side_request new,
                        const struct progress *progress)
{
    struct error error = {0};
    struct side_request old = new;
    const struct sides *sides = baseline_sides(app, weights_are_stock(weights), progress, &error);
    if (!sides || !aim_at_baseline(weights, sides, &old, baseline_document(app), &error)) {
        baseline_explain(&weights->advice, &error);
        weights->remark = weights->advice.data;
        return weights->is_refused = error_is_set(&error);
    }
    new.time = &sides->after.selection.time;
    if (!gather_side(weights, &new, &weights->profile, progress) ||
        !gather_side(weights, &old, &weights->old_profile, progress))
        return false;
    if (weights->is_refused)
        profile_clear(&weights->profile);
    weights->is_compared = !weights->is_refused;
    weights->old_stacks = &old.document->stacks;
    weights->divisor = sides->footing.before_count;
    weights->terms =
        (struct tree_terms){weights->unit, !weights->is_bytes && !weights_are_events(weights)};
    if (weights->terms.are_samples)
        weights->terms.doubt =
            count_doubt_of_both(sample_counts_restore(&weights->profile, new.document->trace),
                                sample_counts_restore(&weights->old_profile, old.document->trace));
    return true;
}

bool weights_gather(struct weights *weights, struct app *app, const struct progress *progress)
{
    struct trace *trace = app_trace(app);
    profile_clear(&weights->profile);
    profile_clear(&weights->old_profile);
    weights->range = app_range(app);
    weights->edition = app->document->live.edition;
    weights->lane = wanted_lane(weights, app);
    weights->baseline = baseline_of(app);
    weights->profile.keeps_weights_apart = weights->old_profile.keeps_weights_apart =
        weights->baseline.trace != NULL;
    weights->remark = NULL;
    weights->revision = trace->revision;
    weights->has_pushed_stacks = weights->is_compared = weights->is_refused = false;
    weights->is_excerpt = wants_excerpt(weights, app);
    if (weights->is_excerpt)
        return gather_excerpt(weights);

    const struct range_set time = {&weights->range, range_length(weights->range) > 0};
    const struct side_request side = {app->document, &time, weights->lane, weights->events};
    weights->unit = unit_of(weights, &side);
    if (!weights->is_bytes && !weights_are_events(weights) &&
        !trace_has_lanes_of_kind(trace, LANE_SAMPLES))
        advise_on_samples(weights, trace);
    weights->is_gathered = weights->baseline.trace
                               ? gather_both(weights, app, side, progress)
                               : gather_side(weights, &side, &weights->profile, progress);
    weights->has_pushed_stacks = weights_are_events(weights) && app->document->stacks.pushed.count;
    return weights->is_gathered;
}

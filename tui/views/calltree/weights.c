#include "tui/views/calltree/weights.h"

#include "core/query/advice.h"
#include "core/query/calls/stack_search.h"
#include "core/query/memory/profile.h"
#include "tui/screen/abridge.h"
#include "tui/views/timeline/timeline.h"

#define LANE_TITLE_COLUMNS 40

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
    buffer_truncate(&weights->excerpt.caption, 0);
    buffer_add_string(&weights->excerpt.caption, caption);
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
    return weights->is_gathered = true;
}

static lane_id wanted_lane(const struct weights *weights, const struct app *app)
{
    return weights->keeps_to_lane && !weights->is_bytes && !wants_excerpt(weights, app)
               ? app->place.lane
               : 0;
}

bool weights_are_current(const struct weights *weights, const struct app *app)
{
    return weights->is_gathered && weights->edition == app->document->live.edition &&
           weights->lane == wanted_lane(weights, app) &&
           (!weights->has_pushed_stacks || weights->revision == app_trace(app)->revision) &&
           weights->is_excerpt == wants_excerpt(weights, app) &&
           ranges_are_equal(weights->range, app_range(app));
}

static bool gather_samples(struct weights *weights, struct trace *trace,
                           const struct progress *progress)
{
    struct selection selection;
    selection_init(&selection, trace, weights->range);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    const bool is_done = profile_add_samples(&weights->profile, &selection, progress);
    selection_clear(&selection);
    weights->unit = trace->weight_unit;
    if (!trace_has_lanes_of_kind(trace, LANE_SAMPLES)) {
        buffer_truncate(&weights->advice, 0);
        buffer_add_string(&weights->advice, "This trace has no samples; ");
        if (trace_has_lanes_of_kind(trace, LANE_SIGNPOSTS))
            buffer_add_string(&weights->advice, "t in view 4 shows a tree of signposts; ");
        advice_add(&weights->advice, trace, LACK_SAMPLES);
        weights->remark = weights->advice.data;
    }
    return is_done;
}

static bool gather_events(struct weights *weights, struct document *document,
                          const struct progress *progress)
{
    struct selection selection;
    selection_init(&selection, document->trace, weights->range);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    const struct event_stacks request = {&document->stacks, weights->events, &selection,
                                         weights->by_count};
    const bool is_done = profile_add_events(&weights->profile, &request, progress);
    selection_clear(&selection);
    weights->unit = event_stacks_unit(weights->events, document->trace, weights->by_count);
    weights->has_pushed_stacks = document->stacks.pushed.count;
    return is_done;
}

static bool gather_blocks(struct weights *weights, struct trace *trace,
                          const struct progress *progress)
{
    weights->blocks.range = weights->range;
    const struct memory_answer answer =
        profile_add_blocks(&weights->profile, trace, &weights->blocks, progress);
    weights->unit = UNIT_BYTES;
    weights->remark = answer.remark;
    return answer.status != MEMORY_CANCELLED;
}

bool weights_gather(struct weights *weights, struct app *app, const struct progress *progress)
{
    profile_clear(&weights->profile);
    weights->range = app_range(app);
    weights->edition = app->document->live.edition;
    weights->lane = wanted_lane(weights, app);
    weights->remark = NULL;
    weights->revision = app_trace(app)->revision;
    weights->has_pushed_stacks = false;
    weights->is_excerpt = wants_excerpt(weights, app);
    if (weights->is_excerpt)
        return gather_excerpt(weights);
    weights->is_gathered = weights_are_events(weights)
                               ? gather_events(weights, app->document, progress)
                               : (weights->is_bytes ? gather_blocks : gather_samples)(
                                     weights, app_trace(app), progress);
    return weights->is_gathered;
}

static void show_marks(const struct weights *weights, struct app *app, struct whereabouts *part,
                       const char *title)
{
    struct selection selection;
    selection_init(&selection, app_trace(app), app_trace(app)->extent);
    if (weights->lane)
        selection_keep_lane(&selection, weights->lane);
    if (part->thread)
        selection_keep_thread(&selection, part->thread);
    struct extra_lane extra;
    extra_lane_begin(&extra, app_trace(app));
    const struct progress progress = app_progress(app);
    const struct event_stacks events = {part->test.stacks, weights->events, &selection};
    const bool is_done =
        weights_are_events(weights)
            ? event_stacks_search(&extra, &events, &part->test, &progress)
            : stack_search_samples(&extra, &selection, &part->test, part->states, &progress);
    selection_clear(&selection);
    if (timeline_show_lane(app, &extra, is_done, LANE_MATCHES, title,
                           "It has no samples with a place on the timeline"))
        app_say(app, STYLE_PLAIN, "%s in %s; n goes to the next, Esc back", title,
                format_counted(extra.mark_count, weights_noun(weights)).text);
}

static void show_blocks(const struct weights *weights, struct app *app, struct whereabouts *part,
                        const char *title)
{
    struct memory_filter blocks = weights->blocks;
    blocks.range = ALL_TIME;
    struct extra_lane extra;
    extra_lane_begin(&extra, app_trace(app));
    const struct progress progress = app_progress(app);
    const bool is_done = memory_graph_stacks(&extra, &blocks, &part->test, &progress);
    if (timeline_show_lane(app, &extra, is_done, LANE_COUNTER, title,
                           "Its blocks have no place on the timeline"))
        app_say(app, STYLE_PLAIN, "Live bytes allocated in %s; D removes the lane", title);
}

void weights_show(const struct weights *weights, struct app *app, struct whereabouts *part)
{
    if (!app_trace(app)->has_clock) {
        app_say(app, STYLE_DIM, "This profile has no clock, so there is no timeline to mark");
        return;
    }
    struct buffer title = {0};
    const struct function function = stack_table_function(part->test.stacks, part->test.function);
    abridge_name(&title, text_of(function.name), LANE_TITLE_COLUMNS);
    (weights->is_bytes ? show_blocks : show_marks)(weights, app, part, buffer_string(&title));
    buffer_clear(&title);
}

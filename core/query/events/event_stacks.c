#include "core/query/events/event_stacks.h"

#include "core/base/arith.h"
#include "core/query/events/listing.h"

#define MARKS_TO_PROBE 4 /* of each track */

/* ---- Choosing a source ---- */

enum tree_worth {
    WORTH_NOTHING,
    WORTH_SLICES,
    WORTH_STACKS,
};

static bool has_stacks(struct trace *trace, lane_id lane)
{
    const struct tracks tracks = trace_tracks(trace, lane);
    bool is_found = false;
    for (int row = 0; row < tracks.count && !is_found; row++) {
        struct track_cursor cursor;
        track_cursor_init(&cursor, track_at(tracks, row), ALL_TIME);
        for (int i = 0; i < MARKS_TO_PROBE && !is_found && track_cursor_next(&cursor); i++)
            is_found = event_of_mark(trace, &cursor.mark).stack;
        track_cursor_clear(&cursor);
    }
    return is_found;
}

static enum tree_worth worth_of(struct event_source source, struct trace *trace,
                                int64_t *event_count)
{
    enum tree_worth worth = WORTH_NOTHING;
    if (source.kind < LANE_INTERVALS || source.kind > LANE_LOGS)
        return worth;
    for (lane_id id = ROOT_LANE; id < trace->stored_lane_limit; id++) {
        if (!event_source_holds(source, trace, id))
            continue;
        const struct lane *lane = trace_lane(trace, id);
        *event_count = saturating_add(*event_count, lane->event_count);
        if (worth == WORTH_STACKS || has_stacks(trace, id))
            worth = WORTH_STACKS;
        else if (lane->busy && trace_lane(trace, lane->parent)->kind == LANE_THREAD)
            worth = WORTH_SLICES;
    }
    return worth;
}

bool event_source_makes_trees(struct event_source source, struct trace *trace)
{
    return worth_of(source, trace, &(int64_t){0}) != WORTH_NOTHING;
}

bool event_source_for_tree(struct event_source *source, struct trace *trace, lane_id lane)
{
    struct event_sources sources = {0};
    enum tree_worth best_worth = WORTH_NOTHING;
    int64_t best_count = 0;
    event_sources_find(&sources, trace, lane);
    ARRAY_EACH (const struct event_source, next, &sources) {
        int64_t count = 0;
        const enum tree_worth worth = worth_of(*next, trace, &count);
        if (worth > best_worth || (worth && worth == best_worth && count > best_count)) {
            *source = *next;
            best_worth = worth;
            best_count = count;
        }
    }
    ARRAY_CLEAR(&sources);
    return best_worth != WORTH_NOTHING;
}

enum unit event_stacks_unit(struct event_source source, const struct trace *trace, bool by_count)
{
    for (lane_id id = ROOT_LANE; !by_count && id < trace->stored_lane_limit; id++)
        if (event_source_holds(source, trace, id) &&
            (trace_lane(trace, id)->busy || source.kind == LANE_STATES || source.kind == LANE_CPU))
            return UNIT_NS;
    return UNIT_EVENTS;
}

/* ---- Giving each event its stack ---- */

struct placed_event {
    int64_t weight;
    stack_id stack;
    owner_id owner;
    bool is_selected, was_recorded; /* the stack was */
};

struct thread_nest {
    bool is_known, is_thread;
    struct positions open; /* the spans around the latest event, outermost first */
};

struct placing {
    const struct event_stacks *request;
    struct pace pace;
    struct listing listing;
    struct placed_event *events; /* as the listing's */
    bool weighs_time;
    ARRAY(struct thread_nest) nests; /* by owner_id */
    struct map frame_of_name;
};

static void read_stacks(struct placing *placing)
{
    const struct listing *listing = &placing->listing;
    struct event_cursor cursor = {listing->frames->trace, .reads_only_stacks = true};
    struct positions order = {0};
    listing_order_by_row(listing, &order, &placing->pace);
    for (size_t i = 0; i < order.count && pace_step(&placing->pace); i++) {
        const struct mark mark = listed_mark(&listing->events.items[order.items[i]]);
        const struct event event = event_cursor_read(&cursor, &mark);
        placing->events[order.items[i]] =
            (struct placed_event){0, event.stack, event.owner, .was_recorded = event.stack};
    }
    ARRAY_CLEAR(&order);
}

/* A log line's message is no name, so its subsystem stands in, as any nameless event's lane does.
 */
static frame_id frame_for(struct placing *placing, const struct listed_event *event)
{
    struct frames *frames = placing->request->stacks->frames;
    const struct lane *lane = trace_lane(frames->trace, event->lane);
    const bool is_named = event->label && lane->kind != LANE_LOGS && lane->kind != LANE_CPU;
    const uint64_t key = is_named ? event->label : map_key(event->lane, 0);
    frame_id frame = map_get(&placing->frame_of_name, key);
    if (!frame) {
        const char *name = is_named ? trace_string(frames->trace, event->label) : lane->title;
        frame = frames_add_name(frames, text_of(name[0] ? name : "(no name)"));
        map_put(&placing->frame_of_name, key, frame);
    }
    return frame;
}

/* NULL for what belongs to no thread: there one event lies within another only by chance. */
static struct positions *open_spans_of(struct placing *placing, owner_id owner)
{
    if (owner >= placing->nests.count)
        return NULL;
    struct thread_nest *nest = &placing->nests.items[owner];
    if (!nest->is_known)
        *nest = (struct thread_nest){
            true, owner_lookup(placing->listing.frames->trace, owner).tid != NO_TID};
    return nest->is_thread ? &nest->open : NULL;
}

static bool encloses(const struct listed_event *span, const struct listed_event *event)
{
    const int64_t end_ns = listed_range(span).end_ns;
    return event->start_ns < end_ns && listed_range(event).end_ns <= end_ns;
}

static int64_t selected_length(const struct placing *placing, owner_id owner, struct range range)
{
    return range_set_overlap(selection_time_of(placing->request->selection, owner), range);
}

/* Takes from a span what it holds of `*rest`, which then begins after it. */
static void take_time(struct placing *placing, uint32_t holder, const struct placed_event *taker,
                      struct range *rest)
{
    struct placed_event *span = &placing->events[holder];
    const int64_t end_ns =
        MIN(listed_range(&placing->listing.events.items[holder]).end_ns, rest->end_ns);
    if (end_ns <= rest->start_ns)
        return;
    if (placing->weighs_time && !(span->was_recorded && taker->was_recorded)) {
        const struct range shared = {rest->start_ns, end_ns};
        span->weight = MAX(span->weight - selected_length(placing, span->owner, shared), 0);
    }
    rest->start_ns = end_ns;
}

/* Gives an event its time, out of the spans that held it so far, and returns the innermost span
 * around it, or NULL. They must come in time order. */
static const struct placed_event *nest_event(struct placing *placing, uint32_t position)
{
    const struct listed_event *events = placing->listing.events.items;
    struct positions *open = open_spans_of(placing, placing->events[position].owner);
    if (!open)
        return NULL;
    const struct placed_event *around = NULL;
    struct range rest = listed_range(&events[position]);
    while (open->count && !around) {
        const uint32_t holder = open->items[open->count - 1];
        take_time(placing, holder, &placing->events[position], &rest);
        if (encloses(&events[holder], &events[position]))
            around = &placing->events[holder];
        else
            open->count--;
    }
    if (events[position].shape == MARK_SPAN)
        ARRAY_PUSH(open, position);
    return around;
}

/* clang's -ftime-trace ends with a slice for each name that sums the others, such as "Total
 * Source". Each lies on a thread of its own, and would count that time again. */
static bool is_sum_of_others(struct placing *placing, const struct listed_event *event)
{
    struct trace *trace = placing->listing.frames->trace;
    const struct lane *lane = trace_lane(trace, event->lane);
    return lane->kind == LANE_INTERVALS && lane->event_count == 1 &&
           text_starts_with(text_of(trace_string(trace, event->label)), "Total ") &&
           strstr(trace_string(trace, listing_event(&placing->listing, event).fields),
                  "\"avg ms\"");
}

static void place(struct placing *placing, uint32_t position)
{
    const struct selection *selection = placing->request->selection;
    const struct listed_event *listed = &placing->listing.events.items[position];
    struct placed_event *event = &placing->events[position];
    event->is_selected =
        listed_is_selected(listed, event->owner, selection) && !is_sum_of_others(placing, listed);
    if (!event->is_selected)
        return;
    event->weight =
        placing->weighs_time ? selected_length(placing, event->owner, listed_range(listed)) : 1;
    const struct placed_event *around = nest_event(placing, position);
    if (!event->was_recorded)
        event->stack = stack_table_push(placing->request->stacks, around ? around->stack : 0,
                                        frame_for(placing, listed));
}

/* Places the spans that have one start and length, and returns the position after them. Rows are
 * written as they end, so the last is the outermost. */
static uint32_t place_ties(struct placing *placing, uint32_t first)
{
    const struct listed_event *events = placing->listing.events.items;
    const int64_t length_ns = listed_length(&events[first]);
    uint32_t end = first + 1;
    while (length_ns && end < placing->listing.events.count &&
           events[end].start_ns == events[first].start_ns &&
           listed_length(&events[end]) == length_ns)
        end++;
    for (uint32_t position = end; position > first && pace_step(&placing->pace);)
        place(placing, --position);
    return end;
}

static bool place_all(struct placing *placing, const struct event_stacks *request,
                      const struct progress *progress)
{
    const struct selection *selection = request->selection;
    *placing = (struct placing){request, {progress, "Reading the events' stacks"}};
    placing->weighs_time =
        event_stacks_unit(request->source, selection->trace, request->by_count) == UNIT_NS;
    listing_init(&placing->listing, request->stacks->frames, request->source,
                 range_set_hull(&selection->time));
    if (!stack_table_load(request->stacks, progress) || !listing_load(&placing->listing, progress))
        return false;
    const size_t count = placing->listing.events.count;
    placing->events = xcalloc(count, sizeof *placing->events);
    ARRAY_RESIZE(&placing->nests, selection->owners.count);
    read_stacks(placing);
    for (uint32_t position = 0; position < count && !placing->pace.is_cancelled;)
        position = place_ties(placing, position);
    return !placing->pace.is_cancelled;
}

static void placing_clear(struct placing *placing)
{
    listing_clear(&placing->listing);
    free(placing->events);
    ARRAY_EACH (struct thread_nest, nest, &placing->nests)
        ARRAY_CLEAR(&nest->open);
    ARRAY_CLEAR(&placing->nests);
    map_clear(&placing->frame_of_name);
}

bool profile_add_events(struct profile *profile, const struct event_stacks *request,
                        const struct progress *progress)
{
    struct placing placing;
    const bool is_done = place_all(&placing, request, progress);
    const size_t count = is_done ? placing.listing.events.count : 0;
    listing_clear(&placing.listing); /* to make room for the profile */
    for (size_t i = 0; i < count; i++) {
        const struct placed_event *event = &placing.events[i];
        if (event->is_selected)
            profile_add(profile, event->stack, event->owner, event->weight);
    }
    placing_clear(&placing);
    return is_done;
}

bool event_stacks_search(struct extra_lane *lane, const struct event_stacks *request,
                         struct stack_test *test, const struct progress *progress)
{
    struct placing placing;
    const bool is_done = place_all(&placing, request, progress);
    for (size_t i = 0; is_done && i < placing.listing.events.count; i++) {
        const struct mark mark = listed_mark(&placing.listing.events.items[i]);
        if (placing.events[i].is_selected && stack_test_passes(test, placing.events[i].stack))
            extra_lane_add(lane, &mark);
    }
    placing_clear(&placing);
    return is_done;
}

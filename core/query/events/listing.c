/* Finding a listing's events, and reading their rows. */
#include "core/query/events/listing.h"

#include "core/base/arith.h"
#include "core/query/raw_events.h"

#define STEPS_PER_ROW 4

void listing_init(struct listing *listing, struct frames *frames, struct event_source source,
                  struct range range)
{
    struct trace *trace = frames->trace;
    *listing = (struct listing){frames, source, range, .most_events = UINT32_MAX};
    size_t lane_count = 0;
    EACH_LANE (lane, trace) {
        if (event_source_holds(source, trace, lane->id)) {
            merge_add_tracks(&listing->unread, trace_tracks(trace, lane->id), range);
            lane_count++;
        }
    }
    listing->has_one_lane = lane_count == 1 && source.kind != LANE_MATCHES;
    listing->has_one_thread = trace_lane(trace, source.lane)->kind == LANE_THREAD;
}

void listing_clear(struct listing *listing)
{
    ARRAY_CLEAR(&listing->events);
    ARRAY_CLEAR(&listing->kept);
    ARRAY_CLEAR(&listing->order);
    ARRAY_EACH (struct own_field, field, &listing->own_fields) {
        free(field->name);
        free(field->long_name);
        buffer_clear(&field->text);
    }
    ARRAY_CLEAR(&listing->own_fields);
    merge_clear(&listing->unread);
    interner_clear(&listing->facts);
    ARRAY_CLEAR(&listing->facts_of_event);
    ARRAY_CLEAR(&listing->stack_of_event);
    ARRAY_CLEAR(&listing->by_row);
    interner_clear(&listing->thread_names);
    map_clear(&listing->name_of_thread);
    ARRAY_CLEAR(&listing->stack);
}

static void add_event(struct listing *listing, const struct mark *mark)
{
    const struct trace *trace = listing->frames->trace;
    struct listed_event event = {mark->start_ns, {mark->duration_ns}, mark->lane,  mark->event,
                                 mark->label,    mark->shape,         mark->state, mark->tint};
    /* The marks of a counter that was made on demand need not know their lane. */
    if (listing->source.kind == LANE_COUNTER && listing->source.lane >= trace->stored_lane_limit)
        event.lane = listing->source.lane;
    const enum lane_kind kind = trace_lane(trace, event.lane)->kind;
    if (kind == LANE_COUNTER) {
        event.level = mark->level;
        event.shape = MARK_LEVEL;
    } else if (is_kind_of_samples(kind)) {
        event.weight = mark->weight;
        event.shape = MARK_POINT;
    }
    event.is_open = mark->is_open && is_kind_of_intervals(kind);
    ARRAY_PUSH(&listing->events, event);
}

static int compare_times(const void *left, const void *right)
{
    const struct mark a = listed_mark(left), b = listed_mark(right);
    return mark_compare(&a, &b);
}

/* Rows with no place on the timeline are still rows of their kind. */
static void add_hidden_events(struct listing *listing)
{
    struct trace *trace = listing->frames->trace;
    struct marks marks = {0};
    EACH_LANE (lane, trace)
        if (lane->role == ROLE_HIDDEN && event_source_holds(listing->source, trace, lane->id))
            raw_events_read_hidden(trace, lane->id, &marks);
    ARRAY_EACH (const struct mark, mark, &marks)
        if (mark_touches(mark, listing->range))
            add_event(listing, mark);
    if (marks.count)
        ARRAY_SORT(&listing->events, compare_times);
    ARRAY_CLEAR(&marks);
}

bool listing_load(struct listing *listing, const struct progress *progress)
{
    if (listing->is_loaded)
        return true;
    struct pace pace = {progress, "Listing events"};
    for (const struct mark *mark; pace_step(&pace) && (mark = merge_next(&listing->unread));) {
        listing->is_cut_short = listing->events.count == listing->most_events;
        if (listing->is_cut_short)
            break;
        add_event(listing, mark);
    }
    if (pace.is_cancelled)
        return false;
    merge_clear(&listing->unread);
    add_hidden_events(listing);
    listing_survey_some(listing);
    listing_keep_all(listing);
    listing->is_loaded = true;
    return true;
}

static bool is_interval(const struct listing *listing, const struct listed_event *event)
{
    return event->shape == MARK_SPAN &&
           is_kind_of_intervals(trace_lane(listing->frames->trace, event->lane)->kind);
}

void listing_find_open(struct listing *listing)
{
    if (listing->knows_open)
        return;
    event_id first = UINT32_MAX, last = 0;
    ARRAY_EACH (const struct listed_event, event, &listing->events) {
        if (is_interval(listing, event)) {
            first = MIN(first, event->event);
            last = MAX(last, event->event);
        }
    }
    struct db *db = &listing->frames->trace->db;
    struct map open = {0};
    sqlite3_stmt *row =
        DB_QUERY(db, "SELECT id FROM ls_interval WHERE id BETWEEN ? AND ? AND is_open",
                 int_value(first), int_value(last));
    while (db_step(db, row))
        map_put(&open, db_id(row, 0), true);
    ARRAY_EACH (struct listed_event, event, &listing->events)
        event->is_open |= map_get(&open, event->event) && is_interval(listing, event);
    map_clear(&open);
    listing->knows_open = true;
}

bool listed_is_selected(const struct listed_event *event, owner_id owner,
                        const struct selection *selection)
{
    /* What has no length touches the time that it lies in. */
    const struct range range = listed_range(event);
    const struct range reach = {range.start_ns, range.end_ns + (range.end_ns == range.start_ns)};
    return selection_has_owner(selection, owner) &&
           range_set_meets(selection_time_of(selection, owner), reach);
}

struct mark listing_mark(const struct listing *listing, const struct listed_event *event)
{
    struct mark found = listed_mark(event);
    struct merge marks = {0};
    merge_add_tracks(&marks, trace_tracks(listing->frames->trace, event->lane),
                     (struct range){event->start_ns, event->start_ns + 1});
    for (const struct mark *mark; (mark = merge_next(&marks));)
        if (mark->start_ns == event->start_ns && mark->event == event->event)
            found = *mark;
    merge_clear(&marks);
    found.lane = event->lane;
    return found;
}

static struct mark row_mark(const struct listed_event *event)
{
    return (struct mark){event->start_ns, NO_DURATION, .lane = event->lane, .event = event->event};
}

struct event listing_event(const struct listing *listing, const struct listed_event *event)
{
    const struct mark mark = row_mark(event);
    return event_of_mark(listing->frames->trace, &mark);
}

static struct event_facts facts_of_row(const struct listing *listing, lane_id lane,
                                       const struct event *row)
{
    const enum lane_kind kind = trace_lane(listing->frames->trace, lane)->kind;
    const bool needs_name = !row->name && !listing->has_one_lane && kind != LANE_LOGS &&
                            !is_kind_of_samples(listing->source.kind) &&
                            !listing->source.is_whole_kind;
    return (struct event_facts){
        .name = row->name,
        .message = row->message,
        .end_message = row->end_message,
        .subsystem = row->subsystem,
        .category = row->category,
        .fields = row->fields,
        .named_after = needs_name ? lane : 0,
        .owner = listing->has_one_thread ? 0 : row->owner,
        .waker = row->waker,
        .cpu = row->cpu,
        .stack = row->stack,
        .is_sample = is_kind_of_samples(kind),
    };
}

struct event_facts listing_facts(const struct listing *listing, const struct listed_event *event)
{
    if (event->lane && listing->facts_of_event.count) {
        const ptrdiff_t position = event - listing->events.items;
        const struct text known =
            interner_key(&listing->facts, listing->facts_of_event.items[position]);
        if (known.data) {
            struct event_facts facts;
            memcpy(&facts, known.data, sizeof facts);
            facts.stack = listing->stack_of_event.items[position];
            return facts;
        }
    }
    const struct event row = listing_event(listing, event);
    return facts_of_row(listing, event->lane, &row);
}

void listing_order_by_row(const struct listing *listing, struct positions *order, struct pace *pace)
{
    uint64_t *keys = xcalloc(listing->events.count, sizeof *keys);
    ARRAY_RESIZE(order, listing->events.count);
    for (uint32_t i = 0; i < order->count; i++) {
        const struct listed_event *event = &listing->events.items[i];
        order->items[i] = i;
        keys[i] = map_key(trace_lane(listing->frames->trace, event->lane)->kind, event->event);
    }
    radix_sort(order, keys, pace);
    free(keys);
    if (pace->is_cancelled)
        ARRAY_CLEAR(order);
}

bool listing_load_facts(struct listing *listing, struct pace *pace)
{
    const size_t count = listing->events.count;
    if (listing->facts_read < count && !listing->by_row.count)
        listing_order_by_row(listing, &listing->by_row, pace);
    ARRAY_RESIZE(&listing->facts_of_event, count);
    ARRAY_RESIZE(&listing->stack_of_event, count);
    struct event_cursor cursor = {listing->frames->trace};
    while (listing->facts_read < count && pace_steps(pace, STEPS_PER_ROW)) {
        const uint32_t position = listing->by_row.items[listing->facts_read++];
        const struct mark mark = row_mark(&listing->events.items[position]);
        const struct event row = event_cursor_read(&cursor, &mark);
        struct event_facts facts = facts_of_row(listing, mark.lane, &row);
        listing->stack_of_event.items[position] = facts.stack;
        /* Few events would share their facts otherwise. A filter looks only at a sample's. */
        if (!facts.is_sample)
            facts.stack = 0;
        listing->facts_of_event.items[position] =
            interner_add(&listing->facts, KEY_OF(facts), NULL);
    }
    if (listing->facts_read == count)
        ARRAY_CLEAR(&listing->by_row);
    return !pace->is_cancelled;
}

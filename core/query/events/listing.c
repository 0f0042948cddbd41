/* Finding a listing's events, and reading their cells. */
#include "core/query/events/listing.h"

#include "core/base/arith.h"

#define EVENTS_TO_SURVEY 256 /* for the names of their fields */
#define STACK_CELL_BYTES 300

static bool holds_events(const struct lane *lane)
{
    return !lane->first_child && lane->drawn_from == lane->id && lane->kind > LANE_THREAD;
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
    EACH_CHILD (child, trace->lanes.items, trace_lane(trace, id)->id)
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
    return holds_events(leaf) && event_sources_are_alike(source_of(leaf, 0), source) &&
           trace_lane_is_within(trace, lane, source.lane);
}

void listing_init(struct listing *listing, struct frames *frames, struct event_source source,
                  struct range range)
{
    struct trace *trace = frames->trace;
    *listing = (struct listing){frames, source, range};
    size_t lane_count = 0;
    ARRAY_EACH (const struct lane, lane, &trace->lanes) {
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
    ARRAY_CLEAR(&listing->order);
    ARRAY_EACH (char *, name, &listing->own_fields)
        free(*name);
    ARRAY_CLEAR(&listing->own_fields);
    merge_clear(&listing->unread);
    interner_clear(&listing->facts);
    ARRAY_CLEAR(&listing->facts_of_event);
    interner_clear(&listing->thread_names);
    map_clear(&listing->name_of_thread);
}

static struct listed_event listed(const struct listing *listing, const struct mark *mark)
{
    const struct trace *trace = listing->frames->trace;
    struct listed_event event = {mark->start_ns, {mark->duration_ns}, mark->lane, mark->event};
    /* The marks of a counter that was made on demand need not know their lane. */
    if (listing->source.kind == LANE_COUNTER && listing->source.lane >= trace->stored_lane_limit)
        event.lane = listing->source.lane;
    const enum lane_kind kind = trace_lane(trace, event.lane)->kind;
    if (kind == LANE_COUNTER)
        event.level = mark->level;
    else if (is_kind_of_samples(kind))
        event.weight = mark->weight;
    return event;
}

static void note_field(void *context, struct text name, struct value value)
{
    struct listing *listing = context;
    ARRAY_EACH (char *const, known, &listing->own_fields)
        if (text_is(name, *known))
            return;
    if (value.type != VALUE_NULL && listing->own_fields.count < MAX_OWN_FIELDS)
        ARRAY_PUSH(&listing->own_fields, text_copy(name));
}

static void survey_fields(struct listing *listing)
{
    const size_t count = listing->events.count;
    for (size_t i = 0; i < count; i += count / EVENTS_TO_SURVEY + 1)
        event_visit_fields(listing->frames->trace,
                           listing_event(listing, &listing->events.items[i]).fields, note_field,
                           listing);
}

bool listing_load(struct listing *listing, const struct progress *progress)
{
    if (listing->is_loaded)
        return true;
    struct pace pace = {progress, "Listing events"};
    for (const struct mark *mark; pace_step(&pace) && (mark = merge_next(&listing->unread));) {
        listing->is_cut_short = listing->events.count == MAX_LISTED_EVENTS;
        if (listing->is_cut_short)
            break;
        ARRAY_PUSH(&listing->events, listed(listing, mark));
    }
    if (pace.is_cancelled)
        return false;
    merge_clear(&listing->unread);
    survey_fields(listing);
    listing->is_loaded = true;
    return true;
}

struct mark listing_mark(const struct listing *listing, const struct listed_event *event)
{
    struct mark found = {event->start_ns, .lane = event->lane, .shape = MARK_POINT};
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

struct event listing_event(const struct listing *listing, const struct listed_event *event)
{
    const struct mark mark = {event->start_ns, NO_DURATION, .lane = event->lane,
                              .event = event->event};
    return event_of_mark(listing->frames->trace, &mark);
}

struct event_facts listing_facts(const struct listing *listing, const struct listed_event *event)
{
    const enum lane_kind kind = trace_lane(listing->frames->trace, event->lane)->kind;
    const struct event row = listing_event(listing, event);
    const bool needs_name = !row.name && !listing->has_one_lane && kind != LANE_LOGS &&
                            !is_kind_of_samples(listing->source.kind);
    return (struct event_facts){
        .name = row.name,
        .message = row.message,
        .end_message = row.end_message,
        .subsystem = row.subsystem,
        .category = row.category,
        .fields = row.fields,
        .named_after = needs_name ? event->lane : 0,
        .owner = listing->has_one_thread ? 0 : row.owner,
        .waker = row.waker,
        .cpu = row.cpu,
        .stack = row.stack,
        .is_sample = is_kind_of_samples(kind),
    };
}

/* Within one process, its name goes without saying. */
static struct text thread_name(struct listing *listing, owner_id thread)
{
    struct trace *trace = listing->frames->trace;
    if (thread && !map_get(&listing->name_of_thread, thread)) {
        const struct owner_info owner = owner_lookup(trace, thread);
        const lane_id lane = trace_thread_lane(trace, thread);
        const lane_id top = listing->source.lane;
        const lane_id process = listing->has_one_thread ? trace_lane(trace, top)->parent : top;
        const bool is_near =
            trace_lane(trace, process)->owner && trace_lane_is_within(trace, lane, process);
        struct buffer name = {0};
        buffer_add_string(&name, lane ? trace_lane(trace, lane)->title : owner.name.text);
        if (!is_near && owner.tid != NO_TID && owner.process.text[0])
            buffer_printf(&name, " of %s", owner.process.text);
        map_put(&listing->name_of_thread, thread,
                interner_add(&listing->thread_names, buffer_text(&name), NULL));
        buffer_clear(&name);
    }
    return interner_key(&listing->thread_names, map_get(&listing->name_of_thread, thread));
}

static void add_messages(struct trace *trace, const struct event_facts *facts, struct buffer *out)
{
    const struct text first = text_trim(text_of(trace_string(trace, facts->message)));
    const struct text last = text_trim(text_of(trace_string(trace, facts->end_message)));
    buffer_add(out, first);
    if (last.length && !text_equal(first, last))
        buffer_printf(out, "%s%.*s", first.length ? " → " : "", TEXT_ARGS(last));
}

struct field_reader {
    const char *name;
    struct value value;
    struct buffer *text;
};

static void read_field(void *context, struct text name, struct value value)
{
    struct field_reader *reader = context;
    if (!text_is(name, reader->name))
        return;
    if (value.type == VALUE_TEXT)
        buffer_add(reader->text, value.text);
    else
        reader->value = value;
}

struct value listing_value(struct listing *listing, const struct event_facts *facts,
                           enum event_field field, struct buffer *scratch)
{
    struct trace *trace = listing->frames->trace;
    struct field_reader reader = {.value = NULL_VALUE, .text = scratch};
    buffer_truncate(scratch, 0);
    switch (field) {
    case FIELD_NAME:
        buffer_add_string(scratch, facts->name ? trace_string(trace, facts->name)
                                               : trace_lane(trace, facts->named_after)->title);
        break;
    case FIELD_MESSAGE:
        add_messages(trace, facts, scratch);
        break;
    case FIELD_SUBSYSTEM:
    case FIELD_CATEGORY:
        buffer_add_string(scratch, trace_string(trace, field == FIELD_CATEGORY ? facts->category
                                                                               : facts->subsystem));
        break;
    case FIELD_THREAD:
    case FIELD_WAKER:
        buffer_add(scratch,
                   thread_name(listing, field == FIELD_WAKER ? facts->waker : facts->owner));
        break;
    case FIELD_CPU:
        return int_or_null(facts->cpu, NO_CPU);
    case FIELD_STACK:
        frames_describe_stack(listing->frames, facts->stack, STACK_CELL_BYTES, scratch);
        break;
    default:
        reader.name = listing->own_fields.items[field - FIELD_OWN];
        event_visit_fields(trace, facts->fields, read_field, &reader);
    }
    return scratch->length ? text_value(buffer_text(scratch)) : reader.value;
}

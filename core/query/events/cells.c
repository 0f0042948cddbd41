/* What the cells of a listing hold. */
#include "core/query/events/listing.h"

#include <math.h>

#define EVENTS_TO_SURVEY 256
#define MAX_FIELDS_OF_SOME 32
#define MAX_FIELDS_OF_ALL 256
#define STACK_CELL_BYTES 300
#define STEPS_PER_SURVEY 16
#define SIGNPOST_NAME_PARTS 3 /* with its category and subsystem */

/* ---- Own fields ---- */

static struct own_field *find_field(const struct listing *listing, struct text name)
{
    ARRAY_EACH (struct own_field, field, &listing->own_fields)
        if (text_is(name, field->name))
            return field;
    return NULL;
}

static struct own_field *add_field(struct listing *listing, struct text name)
{
    ARRAY_PUSH(&listing->own_fields,
               (struct own_field){text_copy(name), string_printf("fields.%.*s", TEXT_ARGS(name))});
    listing->fields_read = 0;
    return &listing->own_fields.items[listing->own_fields.count - 1];
}

enum event_field listing_field_named(struct listing *listing, const char *name)
{
    const struct own_field *field = find_field(listing, text_of(name));
    if (!field)
        field = add_field(listing, text_of(name));
    return (enum event_field)(FIELD_OWN + (field - listing->own_fields.items));
}

struct field_survey {
    struct listing *listing;
    size_t most_fields;
    const char *wanted;
    string_id kind;
};

static void note_field(void *context, struct text name, struct value value)
{
    const struct field_survey *survey = context;
    struct listing *listing = survey->listing;
    const bool has_room = listing->own_fields.count < survey->most_fields ||
                          (survey->wanted && text_is(name, survey->wanted));
    if (value.type == VALUE_NULL || !has_room || find_field(listing, name))
        return;
    struct own_field *field = add_field(listing, name);
    field->is_numeric = value.type == VALUE_INTEGER || value.type == VALUE_REAL;
    field->notation = event_field_notation(listing->frames->trace, survey->kind, name);
}

static void survey_event(struct field_survey *survey, const struct listed_event *event,
                         string_id fields)
{
    struct trace *trace = survey->listing->frames->trace;
    survey->kind = trace_lane(trace, event->lane)->name;
    event_visit_fields(trace, fields, note_field, survey);
}

void listing_survey_some(struct listing *listing)
{
    struct field_survey survey = {listing, MAX_FIELDS_OF_SOME};
    const size_t count = listing->source.kind == LANE_GROUP ? 0 : listing->events.count;
    for (size_t i = 0; i < count; i += count / EVENTS_TO_SURVEY + 1) {
        const struct listed_event *event = &listing->events.items[i];
        survey_event(&survey, event, listing_event(listing, event).fields);
    }
}

bool listing_survey_all(struct listing *listing, const char *wanted,
                        const struct progress *progress)
{
    struct pace pace = {progress, "Finding the columns"};
    struct field_survey survey = {listing, MAX_FIELDS_OF_ALL, wanted};
    struct map seen = {0};
    listing_load_facts(listing, &pace);
    for (size_t i = 0; i < listing->events.count && pace_steps(&pace, STEPS_PER_SURVEY); i++) {
        const string_id fields = listing_facts(listing, &listing->events.items[i]).fields;
        if (fields && !map_get(&seen, fields)) {
            map_put(&seen, fields, 1);
            survey_event(&survey, &listing->events.items[i], fields);
        }
    }
    map_clear(&seen);
    return !pace.is_cancelled;
}

static void keep_value(void *context, struct text name, struct value value)
{
    struct listing *listing = context;
    listing->fields_are_totals |= text_is(name, KEY_COUNTS_FROM_BOOT);
    struct own_field *field = find_field(listing, name);
    if (!field)
        return;
    field->value = value;
    buffer_truncate(&field->text, 0);
    if (value.type == VALUE_TEXT)
        buffer_add(&field->text, value.text);
}

/* A row's own fields are asked for one after another, so they are read together. */
static void read_fields(struct listing *listing, string_id fields)
{
    if (fields == listing->fields_read)
        return;
    ARRAY_EACH (struct own_field, own, &listing->own_fields)
        own->value = NULL_VALUE;
    listing->fields_are_totals = false;
    event_visit_fields(listing->frames->trace, fields, keep_value, listing);
    listing->fields_read = fields;
}

bool listing_holds_totals(struct listing *listing, const struct event_facts *facts)
{
    if (!facts->fields)
        return false;
    read_fields(listing, facts->fields);
    return listing->fields_are_totals;
}

static struct value own_value(struct listing *listing, string_id fields, enum event_field field,
                              struct buffer *scratch)
{
    if (!fields)
        return NULL_VALUE;
    read_fields(listing, fields);
    const struct own_field *own = listing_own_field(listing, field);
    if (own->value.type != VALUE_TEXT)
        return own->value;
    buffer_add(scratch, buffer_text(&own->text));
    return text_value(scratch->length ? buffer_text(scratch) : TEXT(""));
}

/* ---- The others ---- */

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
        if (!is_near && !listing->is_for_scripts && owner.tid != NO_TID && owner.process.text[0])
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

/* Reads the stack into the listing's, and returns the depth at which the field begins. */
static size_t read_stack(struct listing *listing, const struct event_facts *facts,
                         enum event_field field)
{
    frames_of_stack(listing->frames, facts->stack, &listing->stack);
    const bool is_whole = field == FIELD_STACK && facts->is_sample;
    return is_whole ? 0 : frames_own_depth(listing->frames, &listing->stack);
}

static void add_stack(struct listing *listing, const struct event_facts *facts,
                      enum event_field field, struct buffer *out)
{
    const size_t most_bytes = field == FIELD_CALLER       ? 0
                              : listing->has_whole_stacks ? SIZE_MAX
                                                          : STACK_CELL_BYTES;
    for (size_t depth = read_stack(listing, facts, field);
         depth < listing->stack.count && out->length <= most_bytes; depth++)
        buffer_printf(out, "%s%s", out->length ? " < " : "",
                      frames_get(listing->frames, listing->stack.items[depth])->name);
}

struct value listing_value(struct listing *listing, const struct event_facts *facts,
                           enum event_field field, struct buffer *scratch)
{
    struct trace *trace = listing->frames->trace;
    buffer_truncate(scratch, 0);
    switch (field) {
    case FIELD_NAME:
        buffer_add_string(scratch, facts->name ? trace_string(trace, facts->name)
                                               : trace_lane(trace, facts->named_after)->title);
        break;
    case FIELD_MESSAGE:
        add_messages(trace, facts, scratch);
        break;
    case FIELD_FIRST_MESSAGE:
        buffer_add_string(scratch, trace_string(trace, facts->message));
        break;
    case FIELD_END_MESSAGE:
        buffer_add_string(scratch, trace_string(trace, facts->end_message));
        break;
    case FIELD_SUBSYSTEM:
        buffer_add_string(scratch, trace_string(trace, facts->subsystem));
        break;
    case FIELD_CATEGORY:
        buffer_add_string(scratch, trace_string(trace, facts->category));
        break;
    case FIELD_THREAD:
        buffer_add(scratch, thread_name(listing, facts->owner));
        break;
    case FIELD_WAKER:
        buffer_add(scratch, thread_name(listing, facts->waker));
        break;
    case FIELD_PROCESS:
        buffer_add_string(scratch, owner_lookup(trace, facts->owner).process.text);
        break;
    case FIELD_PID:
        return int_or_null(owner_lookup(trace, facts->owner).pid, NO_PID);
    case FIELD_TID:
        return int_or_null(owner_lookup(trace, facts->owner).tid, NO_TID);
    case FIELD_CPU:
        return int_or_null(facts->cpu, NO_CPU);
    case FIELD_CALLER:
    case FIELD_STACK:
        add_stack(listing, facts, field, scratch);
        break;
    default:
        return own_value(listing, facts->fields, field, scratch);
    }
    return scratch->length ? text_value(buffer_text(scratch)) : NULL_VALUE;
}

struct value listing_cell(struct listing *listing, const struct listed_event *event,
                          enum event_field field, struct buffer *scratch)
{
    struct trace *trace = listing->frames->trace;
    const struct lane *lane = trace_lane(trace, event->lane);
    switch (field) {
    case FIELD_TIME:
        return trace->has_clock ? int_value(event->start_ns) : NULL_VALUE;
    case FIELD_DURATION:
        return event->shape == MARK_SPAN ? int_value(event->duration_ns) : NULL_VALUE;
    case FIELD_WEIGHT:
        return is_kind_of_samples(lane->kind) ? int_value(event->weight) : NULL_VALUE;
    case FIELD_VALUE:
        return lane->kind == LANE_COUNTER ? real_value(event->level) : NULL_VALUE;
    case FIELD_KIND:
    case FIELD_LANE:
        buffer_truncate(scratch, 0);
        buffer_add_string(scratch,
                          field == FIELD_LANE ? lane->title : lane_event_kind(trace, lane->id));
        return scratch->length ? text_value(buffer_text(scratch)) : NULL_VALUE;
    default: {
        const struct event_facts facts = listing_facts(listing, event);
        return listing_value(listing, &facts, field, scratch);
    }
    }
}

/* As in SQL, 1.0 is 1 and neither is "1". Text is already in `out`. */
static void spell_value(struct value value, struct buffer *out)
{
    if (value.type == VALUE_REAL && fabs(value.real) < 0x1p62 && value.real == trunc(value.real))
        value = int_value((int64_t)value.real);
    if (value.type != VALUE_TEXT)
        buffer_truncate(out, 0);
    if (value.type == VALUE_INTEGER || value.type == VALUE_REAL)
        buffer_add(out, KEY_OF(value.integer));
    buffer_add_char(out, (char)value.type);
}

static void spell_name(struct listing *listing, const struct listed_event *event,
                       enum event_field field, struct buffer *out)
{
    struct trace *trace = listing->frames->trace;
    if (field == FIELD_LANE && trace_lane(trace, event->lane)->kind == LANE_SIGNPOSTS) {
        lane_id id = event->lane;
        for (int part = 0; part < SIGNPOST_NAME_PARTS; part++, id = trace_lane(trace, id)->parent)
            buffer_printf(out, "%s\n", trace_string(trace, trace_lane(trace, id)->name));
    } else if (field == FIELD_STACK) {
        const struct event_facts facts = listing_facts(listing, event);
        for (size_t i = read_stack(listing, &facts, field); i < listing->stack.count; i++)
            buffer_printf(out, "%s\n", frames_get(listing->frames, listing->stack.items[i])->name);
    } else {
        spell_value(listing_cell(listing, event, field, out), out);
    }
}

void listing_spell(struct listing *listing, const struct listed_event *event,
                   enum event_field field, struct buffer *out)
{
    buffer_truncate(out, 0);
    if (listing->spells_names) {
        spell_name(listing, event, field, out);
    } else if (field == FIELD_LANE) {
        buffer_add(out, KEY_OF(event->lane));
    } else if (field == FIELD_THREAD || field == FIELD_WAKER) {
        const struct event_facts facts = listing_facts(listing, event);
        buffer_add(out, field == FIELD_THREAD ? KEY_OF(facts.owner) : KEY_OF(facts.waker));
    } else if (field == FIELD_STACK) {
        const struct event_facts facts = listing_facts(listing, event);
        for (size_t i = read_stack(listing, &facts, field); i < listing->stack.count; i++)
            buffer_add(out, KEY_OF(frames_get(listing->frames, listing->stack.items[i])->function));
    } else {
        spell_value(listing_cell(listing, event, field == FIELD_PROCESS ? FIELD_PID : field, out),
                    out);
    }
}

#include "core/query/events/group_keys.h"

#include "core/query/events/groups.h"

#define STEPS_PER_CELL 16

static bool marks_hold_names(enum lane_kind kind)
{
    return kind == LANE_INTERVALS || kind == LANE_SIGNPOSTS || kind == LANE_STATES;
}

struct key_reader key_reader_of(struct listing *listing, enum event_field field, struct pace *pace)
{
    const bool needs_facts =
        field > FIELD_NAME || (field == FIELD_NAME && !marks_hold_names(listing->source.kind));
    if (needs_facts)
        listing_load_facts(listing, pace);
    return (struct key_reader){listing, field, pace, needs_facts};
}

void key_reader_clear(struct key_reader *reader)
{
    interner_clear(&reader->spellings);
    map_clear(&reader->number_of_origin);
    buffer_clear(&reader->scratch);
}

static uint64_t origin_in_mark(const struct listed_event *event, enum event_field field)
{
    switch (field) {
    case FIELD_TIME:
        return (uint64_t)event->start_ns;
    case FIELD_DURATION:
        return event->shape == MARK_SPAN ? (uint64_t)event->duration_ns + 1 : 0;
    case FIELD_WEIGHT:
    case FIELD_VALUE:
        return (uint64_t)event->weight; /* or the bits of its level */
    case FIELD_NAME:
        return event->label ? event->label : map_key(event->lane, 0);
    default:
        return event->lane;
    }
}

static uint64_t origin_in_facts(const struct listing *listing, uint32_t position,
                                enum event_field field)
{
    const struct event_facts facts = listing_facts(listing, &listing->events.items[position]);
    switch (field) {
    case FIELD_NAME:
        return map_key(facts.name, facts.named_after);
    case FIELD_SUBSYSTEM:
    case FIELD_CATEGORY:
        return map_key(facts.subsystem, facts.category);
    case FIELD_MESSAGE:
    case FIELD_FIRST_MESSAGE:
    case FIELD_END_MESSAGE:
        return map_key(facts.message, facts.end_message);
    case FIELD_THREAD:
    case FIELD_PROCESS:
    case FIELD_PID:
    case FIELD_TID:
        return facts.owner;
    case FIELD_CPU:
    case FIELD_WAKER:
        return map_key((uint32_t)facts.cpu, facts.waker);
    case FIELD_STACK:
    case FIELD_CALLER:
        return map_key(facts.is_sample, facts.stack);
    default:
        return facts.fields;
    }
}

uint32_t key_reader_number(struct key_reader *reader, uint32_t position)
{
    struct listing *listing = reader->listing;
    const struct listed_event *event = &listing->events.items[position];
    const uint64_t origin = reader->needs_facts ? origin_in_facts(listing, position, reader->field)
                                                : origin_in_mark(event, reader->field);
    uint32_t number = map_get(&reader->number_of_origin, origin);
    if (!number) {
        trace_trim_strings(listing->frames->trace);
        pace_steps(reader->pace, STEPS_PER_CELL);
        listing_spell(listing, event, reader->field, &reader->scratch);
        number = interner_add(&reader->spellings, buffer_text(&reader->scratch), NULL);
        map_put(&reader->number_of_origin, origin, number);
    }
    return number;
}

bool listing_keep_group(struct listing *listing, enum event_field field, struct text key,
                        const struct progress *progress)
{
    struct pace pace = {progress, "Finding the group"};
    struct key_reader reader = key_reader_of(listing, field, &pace);
    const uint32_t wanted = interner_add(&reader.spellings, key, NULL);
    struct positions *kept = &listing->kept;
    size_t count = 0;
    for (size_t i = 0; i < kept->count && pace_step(&pace); i++)
        if (key_reader_number(&reader, kept->items[i]) == wanted)
            kept->items[count++] = kept->items[i];
    kept->count = count;
    key_reader_clear(&reader);
    return !pace.is_cancelled;
}

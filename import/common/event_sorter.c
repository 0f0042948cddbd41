#include "import/common/event_sorter.h"

#include "core/base/arith.h"
#include "import/common/importer.h"
#include "import/common/json/values.h"

#define EVENTS_PER_REPORT 4096
#define MAX_OPEN_BYTES ((size_t)128 << 20)
#define MAX_EARLY_ENDS 16384

uint64_t signpost_part_key(const struct writer *writer, const struct pending_event *signpost_part,
                           uint64_t id, struct text scope)
{
    const owner_id owner = signpost_part->owner;
    const uint64_t key[] = {
        id,
        map_key(signpost_part->subsystem, signpost_part->category),
        signpost_part->name,
        text_contains(scope, TEXT("system")) ? 0 : (uint64_t)writer_pid(writer, owner),
        text_contains(scope, TEXT("thread")) ? owner : 0,
    };
    return hash_text(KEY_OF(key));
}

static void add_by_time(struct external_sort *sort, const struct pending_event *event,
                        struct text payload)
{
    external_sort_add(sort, (struct order_key){event->time_ns}, event, payload);
}

uint32_t event_sorter_add_kind(struct event_sorter *sorter, struct interval_kind kind)
{
    ARRAY_PUSH(&sorter->kinds, kind);
    return (uint32_t)sorter->kinds.count - 1;
}

string_id event_sorter_text(struct event_sorter *sorter, struct text text)
{
    if (sorter->has_parts)
        sorter->text_hash = hash_combine(sorter->text_hash, hash_text(text));
    return writer_text(sorter->writer, text);
}

/* The ids of messages differ from one input to the next, and a stack may not be described yet. */
static uint64_t fingerprint_of(const struct event_sorter *sorter, const struct pending_event *event,
                               struct text payload)
{
    const bool is_interval = event->type == PENDING_INTERVAL;
    const bool has_category = event->type == PENDING_SIGNPOST || event->type == PENDING_LOG;
    const uint64_t key[] = {
        map_key(event->type, event->part),
        map_key(event->owner, event->name),
        (uint64_t)event->duration_ns,
        event->key,
        is_interval    ? map_key(sorter->kinds.items[event->kind].name, (uint32_t)event->cpu)
        : has_category ? map_key(event->subsystem, event->category)
                       : event->counter,
        sorter->text_hash,
        event->type == PENDING_PROFILE ? payload.length : hash_text(payload),
    };
    return hash_text(KEY_OF(key));
}

void event_sorter_add(struct event_sorter *sorter, const struct pending_event *event,
                      struct text payload)
{
    if (sorter->has_parts) {
        const uint64_t fingerprint = fingerprint_of(sorter, event, payload);
        parts_add(&sorter->parts,
                  (struct part_event){event->time_ns, fingerprint, event->is_timeless}, event,
                  payload);
        sorter->text_hash = 0;
        struct input_clock *clock = clocks_current(sorter->clocks);
        if (!event->time_ns && !clock->opening.thread) {
            clock->opening.thread = event->owner;
            clock->opening.fingerprint = fingerprint;
        }
        return;
    }
    if (!sorter->has_origin)
        clock_note_time(clocks_current(sorter->clocks), event->time_ns);
    add_by_time(&sorter->waiting, event, payload);
}

static stack_id stack_of(struct event_sorter *sorter, const struct pending_event *event)
{
    if (!sorter->has_input_ended && !calls_is_described(&sorter->calls, event->call))
        return 0;
    return calls_stack(&sorter->calls, sorter->writer, event->call);
}

/* What a span has once it is more than one event of the input. */
struct span_parts {
    string_id end_message;
    owner_id end_owner;
    event_id id;
};

static event_id write_event(struct event_sorter *sorter, const struct pending_event *event,
                            struct span_parts span)
{
    struct writer *writer = sorter->writer;
    const int64_t time_ns = event->time_ns - sorter->origin_ns;
    const stack_id stack = stack_of(sorter, event);
    switch (event->type) {
    case PENDING_INTERVAL:
        return writer_add_interval(
            writer, &sorter->kinds.items[event->kind],
            &(struct interval){time_ns, event->duration_ns, event->is_open, event->name,
                               event->message ? event->message : span.end_message, event->fields,
                               event->owner, event->waker, event->cpu, stack, event->cpu_state,
                               event->tint, span.id});
    case PENDING_SIGNPOST:
        return writer_add_signpost(
            writer,
            &(struct signpost){time_ns, event->duration_ns, event->is_open, event->name,
                               event->subsystem, event->category, event->message, span.end_message,
                               event->owner, stack, event->tint, span.end_owner, span.id});
    case PENDING_LOG:
        writer_add_log(writer,
                       &(struct log_line){time_ns, event->name, event->subsystem, event->category,
                                          event->message, event->owner, stack});
        break;
    case PENDING_SAMPLE:
        writer_add_sample(writer, &(struct sample){event->is_timeless ? NO_TIME : time_ns,
                                                   event->owner, event->cpu, event->name,
                                                   event->weight, stack, event->metric});
        break;
    case PENDING_VALUE:
        writer_add_value(writer, event->counter, time_ns, NO_DURATION, event->value);
        break;
    default: /* the beginning of a profile, or nothing */
        break;
    }
    return 0;
}

static void write_whole(struct event_sorter *sorter, const struct pending_event *event,
                        struct span_parts span)
{
    if (sorter->has_input_ended || span.end_message || span.id ||
        calls_is_described(&sorter->calls, event->call))
        write_event(sorter, event, span);
    else
        add_by_time(&sorter->stackless, event, NO_TEXT);
}

/* ---- Beginnings and ends ---- */

struct beginning {
    struct pending_event event;
    size_t fields_bytes;
    event_id id; /* once a preview has shown it */
    char fields[];
};

static struct span_keys keys_of(const struct event_sorter *sorter, const struct pending_event *part)
{
    if (part->type == PENDING_SIGNPOST)
        return span_keys_by_owner(sorter->writer, part->key, part->owner);
    if (!part->name)
        return ONLY_KEY(part->key);
    return (struct span_keys){2, {span_key_with(part->key, SAME_NAME, part->name), part->key}};
}

/* In a stream, an end can come after beginnings that are later than it. */
static bool fits(const void *span, const void *end_part)
{
    const struct pending_event *begin = span, *end = end_part;
    return begin->time_ns <= end->time_ns &&
           (end->type != PENDING_SIGNPOST || !end->name || end->name == begin->name);
}

static struct pending_event made_whole(struct event_sorter *sorter,
                                       const struct beginning *beginning, struct text end_fields)
{
    struct pending_event event = beginning->event;
    struct text fields = {beginning->fields, beginning->fields_bytes};
    if (fields.length && end_fields.length) {
        buffer_truncate(&sorter->merged_fields, 0);
        json_add_merged(&sorter->merged_fields, &sorter->parser, fields, end_fields);
        fields = buffer_text(&sorter->merged_fields);
    }
    fields = fields.length ? fields : end_fields;
    if (fields.length)
        event.fields = writer_text(sorter->writer, fields);
    event.part = PART_WHOLE;
    return event;
}

static void write_open(struct event_sorter *sorter, struct beginning *beginning)
{
    struct pending_event event = made_whole(sorter, beginning, NO_TEXT);
    event.duration_ns = NO_DURATION;
    event.is_open = true;
    beginning->id = write_event(sorter, &event, (struct span_parts){.id = beginning->id});
}

static void write_all_open(void *context)
{
    struct event_sorter *sorter = context;
    for (void *open = open_spans_first(&sorter->open); open; open = open_spans_next(open))
        write_open(sorter, open);
}

static void begin(struct event_sorter *sorter, const struct pending_event *event,
                  struct text fields)
{
    struct beginning *beginning =
        open_spans_add(&sorter->open, keys_of(sorter, event), sizeof *beginning + fields.length);
    *beginning = (struct beginning){*event, fields.length};
    memcpy(beginning->fields, fields.data, fields.length);
    while (sorter->open.bytes > MAX_OPEN_BYTES) {
        writer_warn(
            sorter->writer, "too-many-unfinished",
            "events that had not ended passed the limit of %zu MiB, so the oldest were left open",
            MAX_OPEN_BYTES >> 20);
        write_open(sorter, open_spans_first(&sorter->open));
        open_spans_remove(&sorter->open, open_spans_first(&sorter->open));
    }
}

static void warn_unmatched(struct event_sorter *sorter, const struct pending_event *end)
{
    const bool is_signpost = end->type == PENDING_SIGNPOST;
    writer_warn(sorter->writer, is_signpost ? "signpost-end-unmatched" : "slice-end-unmatched",
                "ends of %s whose beginning was not recorded, the first of \"%.*s\" at %s",
                is_signpost ? "signposts" : "slices",
                TEXT_ARGS(writer_name_text(sorter->writer, end->name)),
                format_time(MAX(end->time_ns - sorter->origin_ns, 0), NS_PER_US).text);
}

static void end(struct event_sorter *sorter, const struct pending_event *event, struct text fields)
{
    bool has_rival = false;
    struct beginning *beginning =
        open_spans_find(&sorter->open, keys_of(sorter, event), fits, event,
                        event->type == PENDING_SIGNPOST ? &has_rival : NULL);
    if (beginning) {
        if (has_rival && !(sorter->nests_signposts && beginning->event.owner == event->owner))
            warn_of_ambiguous_signpost(sorter->writer, beginning->event.name);
        struct pending_event whole = made_whole(sorter, beginning, fields);
        whole.duration_ns = event->time_ns - whole.time_ns;
        write_whole(sorter, &whole,
                    (struct span_parts){event->message, event->owner, beginning->id});
        open_spans_remove(&sorter->open, beginning);
    } else if (!sorter->has_input_ended && sorter->early_ends.count < MAX_EARLY_ENDS) {
        add_by_time(&sorter->early_ends, event, fields);
    } else {
        warn_unmatched(sorter, event);
    }
}

/* ---- What is held until the next of its kind ---- */

static struct pending_event *held_event(struct event_sorter *sorter, struct map *positions,
                                        uint64_t key)
{
    return MAP_ITEM(positions, key, &sorter->held, (struct pending_event){0});
}

/* Of several values at one time, the last stands. */
static void hold_value(struct event_sorter *sorter, const struct pending_event *event)
{
    struct pending_event *held = held_event(sorter, &sorter->held_values, event->counter);
    if (held->type == PENDING_VALUE && held->time_ns == event->time_ns)
        writer_report(sorter->writer, SEVERITY_NOTE, "counter-repeated", 1,
                      "of a counter's values at one time, only the last was loaded");
    else
        write_event(sorter, held, (struct span_parts){0});
    *held = *event;
}

/* A profile's sample weighs the time until the next, and the last as much as the one before. */
static void hold_samples(struct event_sorter *sorter, const struct pending_event *chunk,
                         struct text steps)
{
    struct pending_event *held = held_event(sorter, &sorter->held_samples, chunk->key);
    if (chunk->part == PART_BEGIN) {
        write_event(sorter, held, (struct span_parts){0});
        *held = *chunk;
    } else if (!held->owner) {
        writer_warn_of_loss(sorter->writer, "chrome-profile-unbegun",
                            "chunks of a profile whose beginning was not recorded were left out");
        return;
    }
    for (struct profile_step step; steps.length; steps = text_skip(steps, sizeof step)) {
        memcpy(&step, steps.data, sizeof step);
        held->weight = MAX(step.delta_ns, 0);
        write_event(sorter, held, (struct span_parts){0});
        held->type = PENDING_SAMPLE;
        held->time_ns = CLAMP(held->time_ns + step.delta_ns, -TIME_LIMIT_NS, TIME_LIMIT_NS);
        held->call = step.call;
        held->name = calls_state(&sorter->calls, step.call);
    }
}

static void release_held(struct event_sorter *sorter)
{
    ARRAY_EACH (struct pending_event, held, &sorter->held) {
        if (held->type == PENDING_VALUE || sorter->has_input_ended) {
            write_event(sorter, held, (struct span_parts){0});
            held->type = PENDING_NOTHING;
        }
    }
}

/* ---- From the sort to the writer ---- */

static void pass_on(struct event_sorter *sorter, const struct pending_event *event,
                    struct text payload)
{
    if (event->type == PENDING_PROFILE)
        hold_samples(sorter, event, payload);
    else if (event->type == PENDING_VALUE)
        hold_value(sorter, event);
    else if (event->part == PART_BEGIN)
        begin(sorter, event, payload);
    else if (event->part == PART_END)
        end(sorter, event, payload);
    else
        write_whole(sorter, event, (struct span_parts){0});
}

/* `error` is NULL for a preview, which calls from within the writer and so can report nothing. */
static bool drain(struct event_sorter *sorter, struct external_sort *sort, struct error *error)
{
    const double count = (double)sort->count;
    struct pending_event event;
    struct text payload;
    for (int64_t done = 1; external_sort_take(sort, &event, &payload); done++) {
        pass_on(sorter, &event, payload);
        if (error && done % EVENTS_PER_REPORT == 0 &&
            !writer_progress(sorter->writer, "Ordering events", (double)done / count, error))
            return false;
    }
    return true;
}

static bool write_waiting(struct event_sorter *sorter, int64_t lead_ns, struct error *error)
{
    if (!sorter->has_origin && sorter->waiting.count) {
        struct input_clock *clock = clocks_current(sorter->clocks);
        clock->earliest_ns -= CLAMP(clock->earliest_ns, 0, lead_ns);
        clocks_settle(sorter->clocks, &(struct error){0}); /* one input always fits */
        sorter->origin_ns = -clock->shift_ns;
        sorter->has_origin = true;
    }
    struct pending_event event;
    for (struct text fields; external_sort_take(&sorter->early_ends, &event, &fields);)
        add_by_time(&sorter->waiting, &event, fields);
    const bool is_written = drain(sorter, &sorter->waiting, error);
    release_held(sorter);
    return is_written;
}

static void catch_up(void *context)
{
    struct event_sorter *sorter = context;
    if (!sorter->waiting.count)
        return;
    writer_ask_to_reread(sorter->writer, 0); /* the earliest event, and so the clock, is a guess */
    write_waiting(sorter, sorter->lead_ns, NULL);
}

void event_sorter_init(struct event_sorter *sorter, struct writer *writer)
{
    *sorter = (struct event_sorter){writer, .has_origin = true};
    external_sort_init(&sorter->waiting, sizeof(struct pending_event), writer_spill_error(writer));
    sorter->stackless = sorter->early_ends = sorter->waiting;
}

void event_sorter_init_for_inputs(struct event_sorter *sorter, struct import *import,
                                  int64_t lead_ns)
{
    event_sorter_init(sorter, import->writer);
    sorter->clocks = &import->clocks;
    sorter->has_origin = sorter->has_parts = !import_is_alone(import);
    if (sorter->has_parts) {
        parts_init(&sorter->parts, sorter->clocks, sizeof(struct pending_event));
        return;
    }
    sorter->lead_ns = lead_ns;
    sorter->has_hooks = true;
    writer_set_stream_hooks(sorter->writer,
                            (struct stream_hooks){catch_up, write_all_open, sorter});
}

static void receive_joined(void *context, const struct part_event *joined, const void *item,
                           struct text payload)
{
    struct pending_event event = *(const struct pending_event *)item;
    event.time_ns = joined->time_ns;
    pass_on(context, &event, payload);
}

bool event_sorter_finish(struct event_sorter *sorter, struct error *error)
{
    sorter->has_input_ended = true;
    if (sorter->has_parts && !parts_join(&sorter->parts, receive_joined, sorter, error))
        return false;
    if (!drain(sorter, &sorter->stackless, error) || !write_waiting(sorter, 0, error))
        return false;
    write_all_open(sorter);
    return true;
}

void event_sorter_clear(struct event_sorter *sorter)
{
    if (sorter->has_hooks)
        writer_set_stream_hooks(sorter->writer, (struct stream_hooks){0});
    if (sorter->has_parts)
        parts_clear(&sorter->parts);
    calls_clear(&sorter->calls);
    external_sort_clear(&sorter->waiting);
    external_sort_clear(&sorter->stackless);
    external_sort_clear(&sorter->early_ends);
    open_spans_clear(&sorter->open);
    ARRAY_CLEAR(&sorter->kinds);
    ARRAY_CLEAR(&sorter->held);
    map_clear(&sorter->held_values);
    map_clear(&sorter->held_samples);
    buffer_clear(&sorter->merged_fields);
    json_parser_clear(&sorter->parser);
}

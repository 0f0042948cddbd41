#include "import/common/event_sorter.h"

#include "core/base/arith.h"
#include "import/common/json/values.h"
#include "import/common/pairing.h"

#define ENTRIES_PER_REPORT 4096
#define MAX_UNFINISHED_BYTES ((size_t)64 << 20)
#define MAX_EARLY_ENDS 16384

void relay_keep_clock(struct relay *relay)
{
    relay->has_origin = true;
}

uint32_t relay_kind(struct relay *relay, struct interval_kind kind)
{
    ARRAY_PUSH(&relay->kinds, kind);
    return (uint32_t)relay->kinds.count - 1;
}

void relay_add(struct relay *relay, const struct entry *entry, struct text payload)
{
    relay->earliest_ns = MIN(relay->earliest_ns, entry->time_ns);
    backlog_add(&relay->backlog, entry, payload);
}

static stack_id stack_of(struct relay *relay, const struct entry *entry)
{
    if (!relay->is_last_turn && !calls_is_described(&relay->calls, entry->call))
        return 0;
    return calls_stack(&relay->calls, relay->writer, entry->call);
}

static void write_entry(struct relay *relay, const struct entry *entry, string_id end_message)
{
    struct writer *writer = relay->writer;
    const int64_t time_ns = entry->time_ns - relay->origin_ns;
    const stack_id stack = stack_of(relay, entry);
    switch (entry->type) {
    case ENTRY_INTERVAL:
        writer_add_interval(writer, &relay->kinds.items[entry->kind],
                            &(struct interval){time_ns, entry->duration_ns, entry->is_open,
                                               entry->name,
                                               entry->message ? entry->message : end_message,
                                               entry->fields, entry->owner, entry->waker,
                                               entry->cpu, stack, entry->cpu_state, entry->tint});
        break;
    case ENTRY_SIGNPOST:
        writer_add_signpost(writer, &(struct signpost){time_ns, entry->duration_ns, entry->is_open,
                                                       entry->name, entry->subsystem,
                                                       entry->category, entry->message, end_message,
                                                       entry->owner, stack, entry->tint});
        break;
    case ENTRY_LOG:
        writer_add_log(writer,
                       &(struct log_line){time_ns, entry->name, entry->subsystem, entry->category,
                                          entry->message, entry->owner, stack});
        break;
    case ENTRY_SAMPLE:
        writer_add_sample(writer,
                          &(struct sample){entry->is_timeless ? NO_TIME : time_ns, entry->owner,
                                           entry->cpu, entry->name, entry->weight, stack});
        break;
    case ENTRY_VALUE:
        writer_add_value(writer, entry->counter, time_ns, NO_DURATION, entry->value);
        break;
    default: /* the beginning of a profile, or nothing */
        break;
    }
}

static void write_whole(struct relay *relay, const struct entry *entry, string_id end_message)
{
    if (relay->is_last_turn || end_message || calls_is_described(&relay->calls, entry->call))
        write_entry(relay, entry, end_message);
    else
        backlog_add(&relay->stackless, entry, NO_TEXT);
}

/* ---- Beginnings and ends ---- */

static struct entry entry_of(struct relay *relay, const struct beginning *beginning,
                             struct text end_fields)
{
    struct entry entry = beginning->entry;
    struct text fields = {beginning->payload, beginning->payload_bytes};
    if (fields.length && end_fields.length) {
        buffer_truncate(&relay->merged, 0);
        json_add_merged(&relay->merged, fields, end_fields);
        fields = buffer_text(&relay->merged);
    }
    fields = fields.length ? fields : end_fields;
    if (fields.length)
        entry.fields = writer_text(relay->writer, fields);
    entry.part = PART_WHOLE;
    return entry;
}

static void write_open(struct relay *relay, const struct beginning *beginning)
{
    struct entry entry = entry_of(relay, beginning, NO_TEXT);
    entry.duration_ns = NO_DURATION;
    entry.is_open = true;
    write_entry(relay, &entry, 0);
}

static void add_unfinished(void *context)
{
    struct relay *relay = context;
    for (const struct beginning *open = relay->unfinished.oldest; open; open = open->newer)
        write_open(relay, open);
}

static void begin(struct relay *relay, const struct entry *entry, struct text fields)
{
    struct unfinished *unfinished = &relay->unfinished;
    unfinished_add(unfinished, entry, writer_pid(relay->writer, entry->owner), fields);
    while (unfinished->bytes > MAX_UNFINISHED_BYTES) {
        writer_warn(relay->writer, "too-many-unfinished",
                    "unfinished events passed the limit of %zu MiB, so the oldest were left open",
                    MAX_UNFINISHED_BYTES >> 20);
        write_open(relay, unfinished->oldest);
        unfinished_remove(unfinished, unfinished->oldest);
    }
}

static void warn_unmatched(struct relay *relay, const struct entry *end)
{
    const bool is_signpost = end->type == ENTRY_SIGNPOST;
    writer_warn(relay->writer, is_signpost ? "signpost-end-unmatched" : "slice-end-unmatched",
                "ends of %s whose beginning was not recorded, the first of \"%.*s\" at %s",
                is_signpost ? "signposts" : "slices",
                TEXT_ARGS(writer_name_text(relay->writer, end->name)),
                format_time(MAX(end->time_ns - relay->origin_ns, 0), NS_PER_US).text);
}

static void end(struct relay *relay, const struct entry *entry, struct text fields)
{
    bool has_rival;
    struct beginning *beginning = unfinished_find(
        &relay->unfinished, entry, writer_pid(relay->writer, entry->owner), &has_rival);
    if (beginning) {
        if (has_rival && !(relay->nests_signposts && beginning->entry.owner == entry->owner))
            pairing_warn_of_overlap(relay->writer, beginning->entry.name);
        struct entry whole = entry_of(relay, beginning, fields);
        whole.duration_ns = entry->time_ns - whole.time_ns;
        write_whole(relay, &whole, entry->message);
        unfinished_remove(&relay->unfinished, beginning);
    } else if (!relay->is_last_turn && relay->early_ends.count < MAX_EARLY_ENDS) {
        backlog_add(&relay->early_ends, entry, fields);
    } else {
        warn_unmatched(relay, entry);
    }
}

/* ---- What is held until the next of its kind ---- */

static struct entry *held_entry(struct relay *relay, struct map *positions, uint64_t key)
{
    if (!map_get(positions, key)) {
        ARRAY_PUSH(&relay->held, (struct entry){.type = ENTRY_PROFILE});
        map_put(positions, key, (uint32_t)relay->held.count);
    }
    return &relay->held.items[map_get(positions, key) - 1];
}

/* Of several values at one time, the last stands. */
static void hold_value(struct relay *relay, const struct entry *entry)
{
    struct entry *held = held_entry(relay, &relay->held_values, entry->counter);
    if (held->type == ENTRY_VALUE && held->time_ns == entry->time_ns)
        writer_report(relay->writer, SEVERITY_NOTE, "counter-repeated", 1,
                      "of a counter's values at one time, only the last was loaded");
    else
        write_entry(relay, held, 0);
    *held = *entry;
}

/* A profile's sample weighs the time until the next, and the last as much as the one before. */
static void hold_samples(struct relay *relay, const struct entry *chunk, struct text steps)
{
    struct entry *held = held_entry(relay, &relay->held_samples, chunk->key);
    if (chunk->part == PART_BEGIN) {
        write_entry(relay, held, 0);
        *held = *chunk;
    } else if (!held->owner) {
        writer_warn(relay->writer, "chrome-profile-unbegun",
                    "chunks of a profile whose beginning was not recorded were left out");
        return;
    }
    for (struct profile_step step; steps.length; steps = text_skip(steps, sizeof step)) {
        memcpy(&step, steps.data, sizeof step);
        held->weight = MAX(step.delta_ns, 0);
        write_entry(relay, held, 0);
        held->type = ENTRY_SAMPLE;
        held->time_ns = CLAMP(held->time_ns + step.delta_ns, -TIME_LIMIT_NS, TIME_LIMIT_NS);
        held->call = step.call;
        held->name = calls_state(&relay->calls, step.call);
    }
}

static void release_held(struct relay *relay)
{
    ARRAY_EACH (struct entry, held, &relay->held) {
        if (held->type == ENTRY_VALUE || relay->is_last_turn) {
            write_entry(relay, held, 0);
            held->type = ENTRY_PROFILE;
        }
    }
}

/* ---- Turns ---- */

static void pass_on(struct relay *relay, const struct entry *entry, struct text payload)
{
    if (entry->type == ENTRY_PROFILE)
        hold_samples(relay, entry, payload);
    else if (entry->type == ENTRY_VALUE)
        hold_value(relay, entry);
    else if (entry->part == PART_BEGIN)
        begin(relay, entry, payload);
    else if (entry->part == PART_END)
        end(relay, entry, payload);
    else
        write_whole(relay, entry, 0);
}

static void drain(struct relay *relay, struct backlog *backlog)
{
    const double count = (double)backlog->count;
    struct entry entry;
    struct text payload;
    for (int64_t done = 1; backlog_take(backlog, &entry, &payload); done++) {
        pass_on(relay, &entry, payload);
        /* Any other turn is taken from within the writer. */
        if (relay->is_last_turn && done % ENTRIES_PER_REPORT == 0 &&
            !writer_progress(relay->writer, "Ordering events", (double)done / count, &relay->error))
            return;
    }
}

static void take_turn(void *context)
{
    struct relay *relay = context;
    if (!relay->backlog.count && !relay->is_last_turn)
        return;
    if (!relay->is_last_turn) /* the earliest event, and so the clock, is not known yet */
        writer_ask_to_reread(relay->writer, 0);
    if (!relay->has_origin && relay->backlog.count) {
        const int64_t lead_ns = relay->is_last_turn ? 0 : relay->lead_ns;
        relay->origin_ns = relay->earliest_ns - CLAMP(relay->earliest_ns, 0, lead_ns);
        relay->has_origin = true;
    }
    struct entry entry;
    for (struct text fields; backlog_take(&relay->early_ends, &entry, &fields);)
        backlog_add(&relay->backlog, &entry, fields);
    drain(relay, &relay->backlog);
    release_held(relay);
}

void relay_init(struct relay *relay, const struct import *import, int64_t lead_ns)
{
    *relay = (struct relay){
        .writer = import->writer,
        .lead_ns = lead_ns,
        .earliest_ns = TIME_LIMIT_NS,
        .backlog.limit_bytes = BACKLOG_DEFAULT_BYTES,
        .early_ends.limit_bytes = BACKLOG_DEFAULT_BYTES,
        .stackless.limit_bytes = BACKLOG_DEFAULT_BYTES,
    };
    /* Several inputs share a clock, and none knows when the others start. */
    if (import->request->inputs.count > 1)
        relay_keep_clock(relay);
    writer_set_stream_hooks(relay->writer, (struct stream_hooks){take_turn, add_unfinished, relay});
}

static bool has_failed(const struct relay *relay, struct error *error)
{
    const struct error *causes[] = {&relay->error, &relay->backlog.error, &relay->stackless.error,
                                    &relay->early_ends.error};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (error_is_set(causes[i]))
            error_set(error, "%s", causes[i]->message);
    return error_is_set(error);
}

bool relay_finish(struct relay *relay, struct error *error)
{
    writer_set_stream_hooks(relay->writer, (struct stream_hooks){0});
    relay->is_last_turn = true;
    if (!has_failed(relay, error)) {
        drain(relay, &relay->stackless);
        take_turn(relay);
        add_unfinished(relay);
    }
    calls_clear(&relay->calls);
    backlog_clear(&relay->backlog);
    backlog_clear(&relay->stackless);
    backlog_clear(&relay->early_ends);
    unfinished_clear(&relay->unfinished);
    ARRAY_CLEAR(&relay->kinds);
    ARRAY_CLEAR(&relay->held);
    map_clear(&relay->held_values);
    map_clear(&relay->held_samples);
    buffer_clear(&relay->merged);
    return !has_failed(relay, error);
}

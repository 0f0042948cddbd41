/* os_signposts and log lines, which the recorder took from `log stream`.
 *
 * They reach the recorder a while after they happened, so each states its own tick. Those of
 * different threads can overtake each other, so a signpost waits to be sorted before it is paired.
 * They do not pass through the kernel's buffer, so they outlast its gaps. */
#include "core/base/min_heap.h"
#include "import/common/event_sorter.h"
#include "import/kdebug/machine.h"

#define HOLD_NS (200 * NS_PER_MS)

struct held_signpost {
    struct pending_event is;
    uint64_t arrival;
    bool is_loss;
};

static bool precedes(const void *left, const void *right)
{
    const struct held_signpost *a = left, *b = right;
    return a->is.time_ns != b->is.time_ns ? a->is.time_ns < b->is.time_ns : a->arrival < b->arrival;
}

static void write_open(struct machine *machine, struct signpost *open)
{
    struct signpost signpost = *open;
    signpost.duration_ns = machine->now_ns > open->start_ns ? machine->now_ns - open->start_ns : 0;
    signpost.is_open = true;
    open->id = writer_add_signpost(machine->writer, &signpost);
}

void log_events_show(struct machine *machine)
{
    for (void *open = open_spans_first(&machine->log.open); open; open = open_spans_next(open))
        write_open(machine, open);
}

/* Any of their ends may be among what was lost, and a later one would then be taken for it. */
static void cut_open_signposts(struct machine *machine, int64_t time_ns)
{
    struct open_spans *spans = &machine->log.open;
    for (struct signpost *open = open_spans_first(spans); open; open = open_spans_next(open)) {
        open->duration_ns = time_ns > open->start_ns ? time_ns - open->start_ns : 0;
        open->is_open = true;
        writer_add_signpost(machine->writer, open);
    }
    open_spans_clear(spans);
}

static bool began_before(const void *open, const void *end)
{
    return ((const struct signpost *)open)->start_ns <=
           ((const struct pending_event *)end)->time_ns;
}

static void end_signpost(struct machine *machine, const struct pending_event *end)
{
    bool has_rival;
    struct signpost *open = open_spans_find(
        &machine->log.open, span_keys_by_owner(machine->writer, end->key, end->owner), began_before,
        end, &has_rival);
    if (!open) {
        writer_warn(machine->writer, "signpost-end-unmatched",
                    "ends of signposts whose beginning was not recorded, the first of \"%.*s\"",
                    TEXT_ARGS(writer_name_text(machine->writer, end->name)));
        return;
    }
    if (has_rival)
        warn_of_ambiguous_signpost(machine->writer, open->name);
    open->duration_ns = end->time_ns - open->start_ns;
    open->end_message = end->message;
    open->end_owner = end->owner;
    writer_add_signpost(machine->writer, open);
    open_spans_remove(&machine->log.open, open);
}

static void begin_signpost(struct machine *machine, const struct signpost *signpost, uint64_t key)
{
    struct open_spans *spans = &machine->log.open;
    if (spans->count == MAX_OPEN_SPANS) {
        warn_of_too_many_open(machine, EVENT_LOG, MAX_OPEN_SPANS);
        write_open(machine, open_spans_first(spans));
        open_spans_remove(spans, open_spans_first(spans));
    }
    const struct span_keys keys = span_keys_by_owner(machine->writer, key, signpost->owner);
    *(struct signpost *)open_spans_add(spans, keys, sizeof *signpost) = *signpost;
}

static void release_first(struct machine *machine)
{
    const struct held_signpost held = machine->log.held.items[0];
    const struct pending_event *event = &held.is;
    const struct signpost signpost = {
        .start_ns = event->time_ns,
        .duration_ns = NO_DURATION,
        .name = event->name,
        .subsystem = event->subsystem,
        .category = event->category,
        .message = event->message,
        .owner = event->owner,
    };
    MIN_HEAP_POP(&machine->log.held, precedes);
    if (held.is_loss)
        cut_open_signposts(machine, event->time_ns);
    else if (event->part == PART_BEGIN)
        begin_signpost(machine, &signpost, event->key);
    else if (event->part == PART_END)
        end_signpost(machine, event);
    else
        writer_add_signpost(machine->writer, &signpost);
}

void log_events_catch_up(struct machine *machine)
{
    const struct log_events *log = &machine->log;
    while (log->held.count && (log->held.items[0].is.time_ns <= machine->now_ns - HOLD_NS ||
                               log->held.count > MAX_OPEN_SPANS))
        release_first(machine);
}

/* The log has "" for what it lacks. */
static void split_fields(struct text bytes, struct text fields[LOG_FIELD_COUNT])
{
    for (size_t i = 0; i < LOG_FIELD_COUNT; i++) {
        const size_t length =
            i == LOG_FIELD_MESSAGE ? bytes.length : strnlen(bytes.data, bytes.length);
        fields[i] = length ? (struct text){bytes.data, length} : NO_TEXT;
        bytes = text_skip(bytes, length + (length < bytes.length));
    }
}

/* Negative if it is before the capture, or decades away. */
static int64_t time_of(const struct machine *machine, uint64_t tick, uint64_t now_tick)
{
    const int64_t distance_ns =
        ticks_to_ns(machine->timebase, tick < now_tick ? now_tick - tick : tick - now_tick);
    if (distance_ns == NO_TIME)
        return -1;
    return tick < now_tick ? machine->now_ns - distance_ns : machine->now_ns + distance_ns;
}

void log_events_add(struct machine *machine, const struct recorder_message *message, uint64_t tick)
{
    struct writer *writer = machine->writer;
    struct text fields[LOG_FIELD_COUNT];
    split_fields(message->bytes, fields);
    const struct text type = fields[LOG_FIELD_TYPE];
    struct held_signpost held = {
        {time_of(machine, message->numbers[0], tick)}, machine->log.count++, text_is(type, "loss")};
    struct pending_event *event = &held.is;
    if (event->time_ns < 0 || message->numbers[1] > INT32_MAX) {
        writer_warn_of_loss(writer, "recorder-log-impossible",
                            "events of the log with an impossible time or pid were left out");
        return;
    }
    event->owner =
        thread_in_process(machine, message->numbers[2], (int64_t)message->numbers[1])->owner;
    event->name = writer_name(writer, fields[LOG_FIELD_NAME]);
    event->subsystem = writer_name(writer, fields[LOG_FIELD_SUBSYSTEM]);
    event->category = writer_name(writer, fields[LOG_FIELD_CATEGORY]);
    event->message = writer_text(writer, fields[LOG_FIELD_MESSAGE]);
    if (text_is(type, "line")) {
        writer_add_log(writer, &(struct log_line){event->time_ns, event->name, event->subsystem,
                                                  event->category, event->message, event->owner});
        return;
    }
    if (held.is_loss)
        writer_warn_of_loss(writer, "log-events-lost",
                            "the log says that it lost events, first at %s",
                            format_time(event->time_ns, NS_PER_US).text);
    event->part = text_is(type, "begin") ? PART_BEGIN
                  : text_is(type, "end") ? PART_END
                                         : PART_WHOLE;
    event->key =
        signpost_part_key(writer, event, hash_text(fields[LOG_FIELD_ID]), fields[LOG_FIELD_SCOPE]);
    MIN_HEAP_PUSH(&machine->log.held, &held, precedes);
}

void log_events_finish(struct machine *machine)
{
    while (machine->log.held.count)
        release_first(machine);
    cut_open_signposts(machine, machine->now_ns);
}

void log_events_clear(struct machine *machine)
{
    ARRAY_CLEAR(&machine->log.held);
    open_spans_clear(&machine->log.open);
}

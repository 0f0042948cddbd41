#include "import/perf/order.h"

#include "core/base/arith.h"
#include "import/perf/arguments.h"

#include <inttypes.h>

/* How far the buffers of two CPUs may be out of step in a stream. */
#define JITTER_NS NS_PER_MS

/* Its payload is the texts of its heading, whose lengths alone hold. */
struct waiting_event {
    struct perf_heading heading;
    struct perf_stack stack;
    int64_t line_number;
};

void perf_warn_unreadable(struct writer *writer, int64_t line_number)
{
    writer_warn_of_loss(
        writer, "perf-line-unreadable",
        "lines that are no event or frame of perf's were left out, the first at line "
        "%" PRId64,
        line_number);
}

struct perf_order *perf_order_of(struct import *import)
{
    if (!*import->gathered) {
        struct perf_order *order = *import->gathered = xcalloc(1, sizeof *order);
        perf_events_init(&order->events, import->writer);
        parts_init(&order->parts, &import->clocks, sizeof(struct waiting_event));
        order->parts.grain_ns = NS_PER_US; /* as perf prints times without --ns */
        order->may_start_over = import->request->may_start_over && import_is_alone(import);
        order->is_waiting = !order->may_start_over;
    }
    return *import->gathered;
}

static void write_event(struct perf_order *order, const struct perf_heading *heading,
                        struct perf_stack stack, int64_t line_number)
{
    if (!perf_events_add(&order->events, heading, stack))
        perf_warn_unreadable(order->events.writer, line_number);
}

/* The stack is left out, since the same event may have been printed with and without it. */
static void put_aside(struct perf_order *order, const struct waiting_event *event)
{
    const struct perf_heading *heading = &event->heading;
    const bool is_timeless = heading->clock_ns == NO_TIME;
    buffer_set(&order->texts, heading->comm);
    buffer_add(&order->texts, heading->event);
    buffer_add(&order->texts, heading->rest);
    const uint64_t key[] = {(uint64_t)heading->tid,
                            hash_text(heading->event),
                            hash_text(text_trim(heading->rest)),
                            is_timeless ? event->stack.id : 0,
                            heading->tid > IDLE_TID ? 0 : (uint64_t)heading->cpu,
                            is_timeless ? (uint64_t)heading->period : 0};
    const bool is_sample = !perf_is_record(heading->event) && !perf_is_tracepoint(heading->event);
    const struct part_event part_event = {
        .time_ns = heading->clock_ns,
        .fingerprint = hash_text(KEY_OF(key)),
        .series = is_sample && heading->tid > IDLE_TID ? hash_combine(key[0], key[1]) : 0,
        .detail = (uint8_t)((heading->period != NO_PERIOD) << 2 | event->stack.has_callers << 1 |
                            (heading->clock_ns % NS_PER_US > 0)),
        .is_timeless = is_timeless,
    };
    struct input_clock *clock = clocks_current(order->parts.clocks);
    if (!heading->clock_ns && is_sample && !clock->starts_at_zero) {
        clock->starts_at_zero = true; /* as with --reltime */
        clock->opening.fingerprint = part_event.fingerprint;
    }
    parts_add(&order->parts, part_event, event, buffer_text(&order->texts));
}

/* Whether an event that does not wait has a place in the run, which starts with the first. */
static bool place(struct perf_order *order, int64_t clock_ns)
{
    struct input_clock *clock = clocks_current(order->parts.clocks);
    const int64_t early_ns = clock->earliest_ns - clock_ns;
    if (clock->earliest_ns > clock->latest_ns) {
        clock_note_time(clock, clock_ns);
        order->events.origin_ns = clock_ns;
    } else if (early_ns > JITTER_NS) {
        writer_ask_to_reread(order->events.writer, 1);
        return false;
    }
    return true;
}

void perf_order_add(struct perf_order *order, const struct perf_heading *heading,
                    struct perf_stack stack, int64_t line_number)
{
    if (perf_is_backdated(heading)) {
        write_event(order, heading, stack, line_number);
        return;
    }
    const bool has_time = heading->clock_ns != NO_TIME;
    const bool goes_back = has_time && heading->clock_ns < order->previous_ns;
    if (goes_back && !order->is_waiting)
        writer_ask_to_reread(order->events.writer, 0);
    order->previous_ns = heading->clock_ns;
    if (order->is_waiting) {
        if (goes_back)
            parts_begin_another(&order->parts);
        put_aside(order, &(struct waiting_event){*heading, stack, line_number});
    } else if (goes_back && order->may_start_over) {
        order->must_start_over = true;
    } else if (!has_time || place(order, heading->clock_ns)) {
        write_event(order, heading, stack, line_number);
    }
}

static void receive(void *context, const struct part_event *joined, const void *item,
                    struct text texts)
{
    struct perf_order *order = context;
    struct tasks *tasks = &order->events.tasks;
    const struct waiting_event *event = item;
    struct perf_heading heading = event->heading;
    heading.comm.data = texts.data;
    heading.event.data = heading.comm.data + heading.comm.length;
    heading.rest.data = heading.event.data + heading.event.length;
    if (!joined->is_timeless)
        order->events.origin_ns = heading.clock_ns - joined->time_ns;
    if (joined->follows_gap) {
        tasks_advance(tasks, tasks->now_ns, NO_CPU);
        tasks_break(tasks);
    }
    write_event(order, &heading, event->stack, event->line_number);
}

static bool stop_waiting(struct perf_order *order, struct error *error)
{
    const bool was_waiting = order->is_waiting;
    order->is_waiting = false;
    return !was_waiting || parts_join(&order->parts, receive, order, error);
}

void perf_order_catch_up(struct perf_order *order)
{
    if (order->is_waiting && clocks_settle(order->parts.clocks, &(struct error){0}))
        stop_waiting(order, NULL);
}

bool perf_order_write(void *context, struct error *error)
{
    struct perf_order *order = context;
    if (!stop_waiting(order, error))
        return false;
    tasks_finish(&order->events.tasks);
    return true;
}

void perf_order_free(void *context)
{
    struct perf_order *order = context;
    perf_events_clear(&order->events);
    parts_clear(&order->parts);
    buffer_clear(&order->texts);
    free(order);
}

/* Records are lost in three ways, and each leaves the kernel's own mark of a loss in the stream:
 *
 *   the kernel's buffer wraps between two reads    the kernel writes the mark
 *   it fills during a read, and tracing goes off   only the silence tells for how long
 *   the reader is slow, and the queue fills        the newest are dropped until it is half empty */
#include "import/record/pump.h"

#include "core/base/arith.h"
#include "import/kdebug/record.h"

#define WAIT_MS 25

/* Tracing that is on is never silent, since each wait is itself a context switch. */
#define SILENT_TURNS_WHEN_OFF 2

static uint64_t now_ticks(const struct pump *pump)
{
    return pump->tracing.kernel->now_ticks(pump->tracing.kernel->context);
}

static bool offer(struct pump *pump, const void *records, size_t count)
{
    const bool is_taken = output_queue_offer(
        pump->queue, (struct text){records, count * sizeof(struct kernel_record)});
    if (is_taken)
        pump->result->record_count += (int64_t)count;
    return is_taken;
}

static void end_drop(struct pump *pump)
{
    const struct kernel_record mark = {.tick = pump->last_tick, .debugid = EVENT_LOST};
    if (pump->is_dropping && output_queue_bytes(pump->queue) <= pump->queue_bytes / 2)
        pump->is_dropping = !offer(pump, &mark, 1);
}

static bool hand_on(struct pump *pump, const void *records, size_t count)
{
    end_drop(pump);
    pump->is_dropping = pump->is_dropping || !offer(pump, records, count);
    pump->is_preamble_stale |= pump->is_dropping;
    return !pump->is_dropping;
}

static void add_mark(struct pump *pump, uint32_t event, uint64_t tick)
{
    hand_on(pump, &(struct kernel_record){.tick = tick, .debugid = event}, 1);
    pump->last_tick = tick;
}

static void note_overflow(struct pump *pump)
{
    pump->result->overflow_count++;
    pump->is_preamble_stale = true;
}

static bool move_batch(struct pump *pump, size_t *read_count, struct error *error)
{
    *read_count = BATCH_RECORDS;
    if (!tracing_read(&pump->tracing, pump->batch, read_count, error))
        return false;
    pump->is_behind = *read_count == BATCH_RECORDS;
    if (*read_count)
        pump->logged_tick = MAX(pump->logged_tick, pump->batch[*read_count - 1].tick);
    const size_t count = event_filter_apply(&pump->filter, pump->batch, *read_count);
    if (!count)
        return true;
    if (!hand_on(pump, pump->batch, count))
        pump->result->dropped_count += (int64_t)count;
    pump->last_tick = MAX(pump->last_tick, pump->batch[count - 1].tick);
    for (size_t i = 0; i < count; i++)
        if (debugid_event(pump->batch[i].debugid) == EVENT_LOST)
            note_overflow(pump);
    return true;
}

/* Threads may have come within a gap. */
static bool renew_preamble(struct pump *pump, struct error *error)
{
    struct preamble *preamble = &pump->preamble;
    if (!tracing_list_threads(&pump->tracing, &preamble->threads, error))
        return false;
    event_filter_add_threads(&pump->filter, &preamble->threads, false);
    struct buffer records = {0};
    preamble->tick = pump->last_tick;
    preamble_add_threads(preamble, &records);
    preamble_add_thread_names(preamble, &records);
    pump->is_preamble_stale = !offer(pump, records.data, records.length / sizeof *pump->batch);
    buffer_clear(&records);
    return true;
}

/* A preamble takes a while, which a recorder that has just lost records can seldom spare. */
static bool is_preamble_due(const struct pump *pump)
{
    const struct kernel *kernel = pump->tracing.kernel;
    return pump->is_preamble_stale && !pump->is_dropping &&
           pump->last_tick - pump->preamble.tick >= kernel->ticks_per_second(kernel->context) / 2;
}

static bool heed_silence(struct pump *pump, struct error *error)
{
    if (++pump->silent_turns < SILENT_TURNS_WHEN_OFF)
        return true;
    pump->silent_turns = 0;
    note_overflow(pump);
    add_mark(pump, EVENT_LOST, now_ticks(pump));
    return tracing_resume(&pump->tracing, error);
}

bool pump_turn(struct pump *pump, struct error *error)
{
    if (!pump->is_behind && !tracing_wait(&pump->tracing, WAIT_MS, error))
        return false;
    /* Every turn, since an exec is logged before its new process can be found by the pid. */
    if (pump->only_pid && !tracing_follow_exec(&pump->tracing, pump->only_pid, error))
        return false;
    size_t read_count;
    if (!move_batch(pump, &read_count, error))
        return false;
    if (!read_count)
        return heed_silence(pump, error);
    pump->silent_turns = 0;
    if (pump->logged_tick > pump->last_tick)
        add_mark(pump, EVENT_HEARTBEAT, pump->logged_tick);
    return !is_preamble_due(pump) || renew_preamble(pump, error);
}

bool pump_add_message(struct pump *pump, const struct recorder_message *message)
{
    struct buffer records = {0};
    message_add_records(message, pump->last_tick, &records);
    const bool is_taken =
        !pump->is_dropping && offer(pump, records.data, records.length / sizeof *pump->batch);
    buffer_clear(&records);
    return is_taken;
}

bool pump_stop(struct pump *pump, struct error *error)
{
    const struct kernel *kernel = pump->tracing.kernel;
    const uint64_t wait_ticks = kernel->ticks_per_second(kernel->context) * WAIT_MS / 1000;
    const uint64_t stop_tick = now_ticks(pump);
    size_t read_count = 0;
    bool is_sound = tracing_stop(&pump->tracing, error);
    do
        is_sound = is_sound && move_batch(pump, &read_count, error);
    while (is_sound && read_count);
    if (is_sound && pump->logged_tick + wait_ticks <= stop_tick) { /* it was off already */
        note_overflow(pump);
        add_mark(pump, EVENT_LOST, stop_tick);
    }
    return is_sound;
}

void pump_mark_end(struct pump *pump)
{
    end_drop(pump);
}

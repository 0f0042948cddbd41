#include "import/kdebug/decoder.h"

#include "core/base/arith.h"
#include "import/common/parts.h"
#include "import/kdebug/container.h"
#include "import/kdebug/machine.h"
#include "import/kdebug/sorter.h"

#include <inttypes.h>

#define RECORDS_PER_REPORT 65536

/* A watched record is held back for this much of the capture's own time, so that the result does
 * not depend on when its bytes came. The worst disorder seen in a real capture is 14 ms. Where more
 * turns up, the hold grows, and the capture is read again at its end. */
#define FIRST_HOLD_NS (30 * NS_PER_MS)
#define LONGEST_HOLD_NS (2 * NS_PER_S)

struct decoder {
    struct writer *writer;
    struct decoder_options options;
    struct container container;
    struct sorter sorter;
    struct machine machine;
    struct parts parts;
    uint64_t record_count; /* of all parts */
    bool has_begun;
    int64_t first_ns; /* the run's time at the first tick */
    uint64_t first_tick, last_tick;
    uint64_t hold_ticks;   /* 0 if only the sorter's window limits the wait */
    uint64_t arrived_tick; /* of the record before */
};

static void settle_timebase(struct decoder *decoder)
{
    const struct capture_clock *clock = &decoder->container.clock;
    const struct decoder_options *options = &decoder->options;
    if (options->timebase.numerator && options->timebase.denominator) {
        decoder->machine.timebase = options->timebase;
        return;
    }
    decoder->machine.timebase = (struct timebase){clock->numerator, clock->denominator};
    if (clock->is_assumed)
        writer_warn(decoder->writer, "kdebug-timebase-assumed",
                    "the capture does not say how long a tick is, so %" PRIu32 "/%" PRIu32
                    " ns was assumed; give --timebase 125/3 for Apple silicon or 1/1 for Intel",
                    clock->numerator, clock->denominator);
}

/* `first_tick` is that of the earliest record. */
static void describe_clock(struct decoder *decoder, uint64_t first_tick)
{
    const struct capture_clock *stated = &decoder->container.clock;
    const struct timebase timebase = decoder->machine.timebase;
    struct input_clock *clock = clocks_current(decoder->options.clocks);
    const int64_t first_ns = ticks_to_ns(timebase, first_tick);
    const int64_t dated_ns =
        stated->unix_tick ? ticks_to_ns(timebase, stated->unix_tick) : first_ns;
    clock->sources[0] = label_printf("a machine whose tick is %.6g ns",
                                     (double)timebase.numerator / timebase.denominator);
    if (first_ns == NO_TIME)
        return;
    clock_note_time(clock, first_ns);
    if (dated_ns != NO_TIME && stated->unix_ns > dated_ns)
        clock->zero_unix_ns = stated->unix_ns - dated_ns;
}

static void warn_of_tick(struct decoder *decoder, uint64_t tick)
{
    writer_warn_of_loss(decoder->writer, "kdebug-impossible-tick",
                        "records decades after the first were dropped, the first at tick %" PRIu64,
                        tick);
}

static void interpret(struct decoder *decoder, const struct record *record)
{
    if (!decoder->has_begun) {
        decoder->has_begun = true;
        decoder->first_tick = decoder->last_tick = record->tick;
        if (decoder->options.clocks && !decoder->options.has_parts) {
            describe_clock(decoder, record->tick);
            clocks_settle(decoder->options.clocks, &(struct error){0}); /* one input always fits */
        }
    }
    if (record->tick < decoder->last_tick) {
        if (decoder->hold_ticks)
            writer_ask_to_reread(decoder->writer, 1);
        writer_warn_of_loss(
            decoder->writer, "kdebug-out-of-order",
            "records %s were left out, the first at tick %" PRIu64,
            decoder->hold_ticks
                ? "that came too late to be shown"
                : label_printf("more than %zu places out of order", decoder->sorter.window).text,
            record->tick);
        return;
    }
    const int64_t time_ns =
        ticks_to_ns(decoder->machine.timebase, record->tick - decoder->first_tick);
    if (time_ns == NO_TIME) {
        warn_of_tick(decoder, record->tick);
        return;
    }
    decoder->last_tick = record->tick;
    machine_step(&decoder->machine, decoder->first_ns + time_ns, record);
}

static void show_open(void *context)
{
    struct decoder *decoder = context;
    machine_show_open(&decoder->machine);
}

static void release_all(void *context)
{
    struct decoder *decoder = context;
    for (struct record record; decoder->hold_ticks && sorter_take(&decoder->sorter, &record);)
        interpret(decoder, &record);
}

static void set_hooks(struct decoder *decoder, int64_t held_back_ns)
{
    writer_set_stream_hooks(decoder->writer, (struct stream_hooks){NULL, show_open, decoder,
                                                                   held_back_ns, release_all});
}

static uint64_t ticks_in(const struct decoder *decoder, int64_t duration_ns)
{
    const struct timebase timebase = decoder->machine.timebase;
    return MAX((uint64_t)duration_ns * timebase.denominator / timebase.numerator, 1);
}

/* Time has moved on only when two records in a row say so, since one tick may be damaged. */
static void release_held(struct decoder *decoder, uint64_t arrived_tick)
{
    if (arrived_tick < decoder->arrived_tick) {
        const uint64_t late =
            MIN(decoder->arrived_tick - arrived_tick, ticks_in(decoder, LONGEST_HOLD_NS / 2));
        decoder->hold_ticks = MAX(decoder->hold_ticks, 2 * late);
        set_hooks(decoder, ticks_to_ns(decoder->machine.timebase, decoder->hold_ticks));
    }
    const uint64_t sure_tick = MIN(arrived_tick, decoder->arrived_tick);
    decoder->arrived_tick = arrived_tick;
    struct record earliest;
    while (sure_tick > decoder->hold_ticks &&
           sorter_earliest_tick(&decoder->sorter) < sure_tick - decoder->hold_ticks &&
           sorter_take(&decoder->sorter, &earliest))
        interpret(decoder, &earliest);
}

static void queue_record(struct decoder *decoder, const struct record *record)
{
    struct record earliest;
    if (sorter_is_full(&decoder->sorter) && sorter_take(&decoder->sorter, &earliest))
        interpret(decoder, &earliest);
    if (!machine_foresee(&decoder->machine, record) && decoder->hold_ticks)
        writer_ask_to_reread(decoder->writer, 0);
    sorter_add(&decoder->sorter, record);
    if (decoder->hold_ticks)
        release_held(decoder, record->tick);
}

static void put_aside(struct decoder *decoder, const struct record *record)
{
    const int64_t time_ns = ticks_to_ns(decoder->machine.timebase, record->tick);
    decoder->first_tick = MIN(decoder->first_tick, record->tick);
    if (time_ns == NO_TIME)
        warn_of_tick(decoder, record->tick);
    else
        parts_add(&decoder->parts, (struct part_event){time_ns, hash_text(KEY_OF(*record))}, record,
                  NO_TEXT);
}

static void accept_record(void *context, const struct record *record)
{
    struct decoder *decoder = context;
    if (!decoder->machine.timebase.numerator) {
        settle_timebase(decoder);
        if (decoder->options.is_watched && !decoder->container.is_unordered)
            decoder->hold_ticks = ticks_in(decoder, FIRST_HOLD_NS);
    }
    if (decoder->options.has_parts)
        put_aside(decoder, record);
    else
        queue_record(decoder, record);
}

static void accept_thread(void *context, const struct listed_thread *listed)
{
    struct decoder *decoder = context;
    const struct thread *thread = thread_in_process(&decoder->machine, listed->tid, listed->pid);
    writer_name_owner(decoder->writer, writer_process(decoder->writer, listed->pid),
                      listed->process_name, NAME_RECORDED);
    writer_name_owner(decoder->writer, thread->owner, listed->name, NAME_RECORDED);
}

static void accept_cpu(void *context, uint32_t number, bool is_coprocessor)
{
    struct decoder *decoder = context;
    cpu_describe(&decoder->machine, number, is_coprocessor);
}

static void accept_codes(void *context, struct text table)
{
    struct decoder *decoder = context;
    codes_add(&decoder->machine.codes, table);
}

struct decoder *decoder_new(struct writer *writer, const struct decoder_options *options)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);
    decoder->writer = writer;
    decoder->options = *options;
    if (options->has_parts)
        parts_init(&decoder->parts, options->clocks, sizeof(struct record));
    sorter_init(&decoder->sorter,
                options->sort_window ? options->sort_window : DEFAULT_SORT_WINDOW);
    machine_init(&decoder->machine, writer, &options->observer);
    decoder->machine.symbols.paths = options->symbols;
    decoder->machine.symbols.nearby.inputs = options->inputs;
    writer_set_weight_unit(writer, UNIT_NS); /* unless the first timer says otherwise */
    set_hooks(decoder, FIRST_HOLD_NS);
    return decoder;
}

size_t decoder_add_codes(struct decoder *decoder, struct text table)
{
    return codes_add(&decoder->machine.user_codes, table);
}

/* Interprets the records that wait, and ends what is open. */
static bool drain(struct decoder *decoder, struct error *error)
{
    struct record record;
    for (size_t count = 1; sorter_take(&decoder->sorter, &record); count++) {
        interpret(decoder, &record);
        if (count % RECORDS_PER_REPORT == 0 &&
            !writer_progress(decoder->writer, "Reading kdebug records", 1, error))
            return false;
    }
    machine_end_all(&decoder->machine);
    log_events_finish(&decoder->machine);
    return true;
}

bool decoder_read(struct decoder *decoder, struct source *source, struct error *error)
{
    struct container *container = &decoder->container;
    *container = (struct container){
        {accept_record, accept_thread, accept_cpu, accept_codes, decoder}, decoder->writer};
    decoder->machine.timebase = (struct timebase){0};
    decoder->first_tick = UINT64_MAX;
    if (!container_read(container, source, error))
        return false;
    decoder->record_count += container->record_count;
    char *summary =
        string_printf("kdebug %s, %d-bit, %s", container->format, container->is_64_bit ? 64 : 32,
                      format_counted((int64_t)decoder->record_count, "record").text);
    writer_set_property(decoder->writer, "Capture", text_of(summary));
    free(summary);
    if (!decoder->options.has_parts)
        return drain(decoder, error);
    describe_clock(decoder, decoder->first_tick);
    return true;
}

static void receive_joined(void *context, const struct part_event *joined, const void *record,
                           struct text payload)
{
    (void)payload;
    struct decoder *decoder = context;
    if (decoder->first_ns == NO_TIME)
        decoder->first_ns = joined->time_ns;
    if (joined->follows_gap)
        drain(decoder, &(struct error){0}); /* if that fails, so will the next report */
    queue_record(decoder, record);
}

bool decoder_finish(struct decoder *decoder, struct error *error)
{
    decoder->first_ns = NO_TIME;
    writer_set_weight_unit(decoder->writer, UNIT_NS); /* since other inputs have set theirs */
    return parts_join(&decoder->parts, receive_joined, decoder, error) && drain(decoder, error);
}

int64_t decoder_duration_ns(const struct decoder *decoder)
{
    return decoder->machine.now_ns;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    writer_set_stream_hooks(decoder->writer, (struct stream_hooks){0});
    if (decoder->options.has_parts)
        parts_clear(&decoder->parts);
    sorter_clear(&decoder->sorter);
    machine_clear(&decoder->machine);
    free(decoder);
}

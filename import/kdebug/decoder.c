#include "import/kdebug/decoder.h"

#include "core/base/arith.h"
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
    bool has_begun;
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

static void settle_date(struct decoder *decoder)
{
    const struct capture_clock *clock = &decoder->container.clock;
    const uint64_t first = decoder->first_tick, dated = clock->unix_tick ? clock->unix_tick : first;
    const int64_t apart_ns =
        ticks_to_ns(decoder->machine.timebase, dated < first ? first - dated : dated - first);
    const int64_t start_ns = clock->unix_ns + (dated < first ? apart_ns : -apart_ns);
    if (clock->unix_ns != NO_TIME && apart_ns != NO_TIME && start_ns > 0)
        writer_set_start_date(decoder->writer, start_ns);
}

static void interpret(struct decoder *decoder, const struct record *record)
{
    if (!decoder->has_begun) {
        decoder->has_begun = true;
        decoder->first_tick = decoder->last_tick = record->tick;
        settle_date(decoder);
    }
    if (record->tick < decoder->last_tick) {
        if (decoder->hold_ticks)
            writer_ask_to_reread(decoder->writer, 1);
        writer_warn(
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
        writer_warn(decoder->writer, "kdebug-impossible-tick",
                    "records decades after the first were dropped, the first at tick %" PRIu64,
                    record->tick);
        return;
    }
    decoder->last_tick = record->tick;
    machine_step(&decoder->machine, time_ns, record);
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

static void accept_record(void *context, const struct record *record)
{
    struct decoder *decoder = context;
    if (!decoder->machine.timebase.numerator) {
        settle_timebase(decoder);
        if (decoder->options.is_watched && !decoder->container.is_unordered)
            decoder->hold_ticks = ticks_in(decoder, FIRST_HOLD_NS);
    }
    struct record earliest;
    if (sorter_is_full(&decoder->sorter) && sorter_take(&decoder->sorter, &earliest))
        interpret(decoder, &earliest);
    if (!machine_foresee(&decoder->machine, record) && decoder->hold_ticks)
        writer_ask_to_reread(decoder->writer, 0);
    sorter_add(&decoder->sorter, record);
    if (decoder->hold_ticks)
        release_held(decoder, record->tick);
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
    decoder->container = (struct container){
        {accept_record, accept_thread, accept_cpu, accept_codes, decoder}, writer};
    sorter_init(&decoder->sorter,
                options->sort_window ? options->sort_window : DEFAULT_SORT_WINDOW);
    machine_init(&decoder->machine, writer, &options->observer);
    decoder->machine.symbols.paths = options->symbols;
    writer_set_weight_unit(writer, UNIT_NS); /* unless the first timer says otherwise */
    set_hooks(decoder, FIRST_HOLD_NS);
    return decoder;
}

size_t decoder_add_codes(struct decoder *decoder, struct text table)
{
    return codes_add(&decoder->machine.user_codes, table);
}

bool decoder_read(struct decoder *decoder, struct source *source, struct error *error)
{
    const struct container *container = &decoder->container;
    if (!container_read(&decoder->container, source, error))
        return false;
    struct record record;
    for (size_t count = 1; sorter_take(&decoder->sorter, &record); count++) {
        interpret(decoder, &record);
        if (count % RECORDS_PER_REPORT == 0 &&
            !writer_progress(decoder->writer, "Reading kdebug records", 1, error))
            return false;
    }
    machine_end_all(&decoder->machine);

    char *summary =
        string_printf("kdebug %s, %d-bit, %s", container->format, container->is_64_bit ? 64 : 32,
                      format_counted((int64_t)container->record_count, "record").text);
    writer_set_property(decoder->writer, "Capture", text_of(summary));
    free(summary);
    return true;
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
    sorter_clear(&decoder->sorter);
    machine_clear(&decoder->machine);
    free(decoder);
}

#include "import/common/parts.h"

#include "core/base/arith.h"
#include "core/base/external_sort.h"
#include "import/common/repeats.h"

#define CACHE_BYTES ((size_t)1 << 20)
#define EVENTS_PER_REPORT 4096

/* Between two parts, a pause is one in the recording if it is longer than this, and than twice any
 * pause within a part. */
#define SHORTEST_GAP_NS (100 * NS_PER_MS)

struct recording_part {
    size_t input;
    uint64_t start, end; /* in `events` */
    int64_t earliest_ns, latest_ns;
    uint8_t detail;
};

struct series_span {
    uint64_t series;
    size_t input;
    struct range range;
};

struct joining {
    struct parts *parts;
    part_receiver *receive;
    void *context;
    struct error *error;
    struct repeats repeats;
    struct external_sort sort;
    void *item;
    int64_t step_count;
};

void parts_init(struct parts *parts, struct clocks *clocks, size_t item_bytes)
{
    *parts = (struct parts){
        .clocks = clocks, .item_bytes = item_bytes, .is_broken_off = true, .grain_ns = 1};
    spill_array_init(&parts->events, CACHE_BYTES, writer_spill_error(clocks->writer));
}

void parts_clear(struct parts *parts)
{
    spill_array_clear(&parts->events);
    ARRAY_CLEAR(&parts->list);
    ARRAY_CLEAR(&parts->series);
    map_clear(&parts->series_positions);
    buffer_clear(&parts->record);
}

void parts_begin_another(struct parts *parts)
{
    parts->is_broken_off = true;
}

static struct recording_part *current_part(struct parts *parts, int64_t time_ns)
{
    const size_t input = parts->clocks->inputs.count - 1;
    if (parts->is_broken_off || parts->list.items[parts->list.count - 1].input != input)
        ARRAY_PUSH(&parts->list,
                   (struct recording_part){input, parts->events.length, 0, time_ns, time_ns});
    parts->is_broken_off = false;
    return &parts->list.items[parts->list.count - 1];
}

static void note_series(struct parts *parts, size_t input, const struct part_event *event)
{
    const uint64_t key = hash_combine(event->series, input);
    const struct series_span empty = {event->series, input, {INT64_MAX, INT64_MIN}};
    struct range *range = &MAP_ITEM(&parts->series_positions, key, &parts->series, empty)->range;
    *range =
        (struct range){MIN(range->start_ns, event->time_ns), MAX(range->end_ns, event->time_ns)};
}

/* Two profilers that watched one thread at once have each counted all of its work. */
static bool check_series(const struct parts *parts, struct error *error)
{
    const struct input_clock *inputs = parts->clocks->inputs.items;
    ARRAY_EACH (const struct series_span, span, &parts->series) {
        for (size_t input = 0; input < span->input; input++) {
            const uint32_t position =
                map_get(&parts->series_positions, hash_combine(span->series, input));
            if (!position || inputs[input].recording == inputs[span->input].recording)
                continue;
            const struct range other = parts->series.items[position - 1].range;
            if (other.start_ns < span->range.end_ns && span->range.start_ns < other.end_ns)
                return clocks_refuse(inputs[input].name, inputs[span->input].name,
                                     "each sampled the same thread at the same time", error);
        }
    }
    return true;
}

void parts_add(struct parts *parts, struct part_event event, const void *item, struct text payload)
{
    struct input_clock *clock = clocks_current(parts->clocks);
    event.time_ns = event.is_timeless ? 0 : CLAMP(event.time_ns, -TIME_LIMIT_NS, TIME_LIMIT_NS);
    struct recording_part *part = current_part(parts, event.time_ns);
    if (event.is_timeless) {
        clock->kind = ON_NO_CLOCK;
        clock->digest = hash_combine(clock->digest, event.fingerprint);
    } else {
        clock_note_time(clock, event.time_ns);
    }
    if (event.series && clock->recording)
        note_series(parts, part->input, &event);
    part->detail = MAX(part->detail, event.detail);
    parts->is_disordered |= event.time_ns < part->latest_ns;
    parts->longest_step_ns = MAX(parts->longest_step_ns, event.time_ns - part->latest_ns);
    part->earliest_ns = MIN(part->earliest_ns, event.time_ns);
    part->latest_ns = MAX(part->latest_ns, event.time_ns);

    buffer_set(&parts->record, KEY_OF(event));
    buffer_add(&parts->record, (struct text){item, parts->item_bytes});
    buffer_add(&parts->record, payload);
    spill_array_append_record(&parts->events, buffer_text(&parts->record));
    part->end = parts->events.length;
}

static int compare_parts(const void *first, const void *second)
{
    const struct recording_part *a = first, *b = second;
    if (a->detail != b->detail)
        return a->detail > b->detail ? -1 : 1;
    if (a->earliest_ns != b->earliest_ns)
        return a->earliest_ns < b->earliest_ns ? -1 : 1;
    if (a->latest_ns != b->latest_ns)
        return a->latest_ns < b->latest_ns ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static bool goes_on(struct joining *joining, const char *stage, double fraction)
{
    return !joining->error || ++joining->step_count % EVENTS_PER_REPORT ||
           writer_progress(joining->parts->clocks->writer, stage, fraction, joining->error);
}

/* `body` is the item and then the payload. */
static void hand_over(struct joining *joining, const struct part_event *event, struct text body)
{
    const size_t item_bytes = joining->parts->item_bytes;
    memcpy(joining->item, body.data, item_bytes);
    joining->receive(joining->context, event, joining->item, text_skip(body, item_bytes));
}

static bool admit(struct joining *joining, const struct input_clock *clock,
                  const struct part_event *event)
{
    struct writer *writer = joining->parts->clocks->writer;
    if (event->is_timeless)
        return true; /* so that only whole inputs can be told to be repeats */
    if (event->time_ns < 0) {
        writer_warn(writer, "before-the-run",
                    "events from before the start of the run were left out, the first in %s",
                    clock->name);
        return false;
    }
    /* The grain lies on the input's own clock. */
    const int64_t grain_ns = joining->parts->grain_ns;
    const int64_t coarse_time = (event->time_ns - clock->shift_ns % grain_ns) / grain_ns;
    if (joining->parts->list.count == 1 ||
        repeats_is_new(&joining->repeats, coarse_time, event->fingerprint))
        return true;
    writer_report(writer, SEVERITY_NOTE, "event-repeated", 1,
                  "events that several parts hold were loaded once, the first in %s", clock->name);
    return false;
}

static bool read_part(struct joining *joining, const struct recording_part *part)
{
    struct parts *parts = joining->parts;
    const struct input_clock *clock = &parts->clocks->inputs.items[part->input];
    repeats_begin_source(&joining->repeats, "events");
    for (uint64_t offset = part->start; offset < part->end;) {
        struct part_event event;
        buffer_truncate(&parts->record, 0);
        offset = spill_array_read_record(&parts->events, offset, &parts->record);
        if (error_is_set(parts->events.file.error))
            break; /* which the writer will report */
        memcpy(&event, parts->record.data, sizeof event);
        const struct text body = text_skip(buffer_text(&parts->record), sizeof event);
        event.time_ns += event.is_timeless ? 0 : clock->shift_ns;
        if (!goes_on(joining, "Joining parts", (double)offset / (double)parts->events.length))
            return false;
        if (!admit(joining, clock, &event))
            continue;
        if (parts->list.count == 1 && !parts->is_disordered)
            hand_over(joining, &event, body);
        else
            external_sort_add(&joining->sort, (struct order_key){event.time_ns}, &event, body);
    }
    return true;
}

static bool hand_over_sorted(struct joining *joining)
{
    const struct parts *parts = joining->parts;
    const double count = (double)joining->sort.count;
    const int64_t gap_ns = MAX(SHORTEST_GAP_NS, 2 * MIN(parts->longest_step_ns, TIME_LIMIT_NS));
    struct part_event event;
    struct text body;
    for (int64_t done = 0, previous_ns = 0; external_sort_take(&joining->sort, &event, &body);
         done++) {
        event.follows_gap = done && event.time_ns - previous_ns > gap_ns;
        previous_ns = event.time_ns;
        hand_over(joining, &event, body);
        if (!goes_on(joining, "Ordering events", (double)done / count))
            return false;
    }
    return true;
}

bool parts_join(struct parts *parts, part_receiver *receive, void *context, struct error *error)
{
    struct joining joining = {parts, receive, context, error,
                              .item = xcalloc(1, parts->item_bytes)};
    repeats_init(&joining.repeats, parts->events.file.error);
    external_sort_init(&joining.sort, sizeof(struct part_event), parts->events.file.error);

    /* The sort is stable, so events of one time keep the order that the whole had. */
    ARRAY_EACH (struct recording_part, part, &parts->list) {
        part->earliest_ns += parts->clocks->inputs.items[part->input].shift_ns;
        part->latest_ns += parts->clocks->inputs.items[part->input].shift_ns;
    }
    ARRAY_SORT(&parts->list, compare_parts);
    bool is_joined = !error || check_series(parts, error);
    ARRAY_EACH (const struct recording_part, part, &parts->list)
        if (is_joined && !clocks_is_copy(parts->clocks, part->input))
            is_joined = read_part(&joining, part);
    is_joined = is_joined && hand_over_sorted(&joining);

    free(joining.item);
    repeats_clear(&joining.repeats);
    external_sort_clear(&joining.sort);
    return is_joined;
}

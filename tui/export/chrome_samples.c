/* A thread's samples in a Chrome trace, twice over.
 *
 * Each is a "P" event, which is exact. But Perfetto and speedscope pass over those, so they are
 * also drawn as a flame chart: a slice lasts while its function stays on the stack. */
#include "core/base/arith.h"
#include "core/query/event.h"
#include "tui/export/chrome_writer.h"

struct function_stack {
    function_id *items;
    size_t count, capacity;
};

struct chart {
    struct json_export *export;
    struct json_track track;
    struct function_stack open; /* outermost first */
    struct function_stack next; /* innermost first */
    struct range latest;        /* what the latest sample stands for */
};

static void write_edge(struct chart *chart, char phase, function_id function, int64_t time_ns)
{
    struct json_export *export = chart->export;
    export_event(export, phase, chart->track, time_ns);
    export_text(export, "cat", "sampled");
    export_text(export, "name",
                stack_table_function(&export->report->document->stacks, function).name);
    export_end_event(export);
}

/* A nanosecond early: of an end and a beginning at one time, speedscope may take either first. */
static void close_to(struct chart *chart, size_t depth, int64_t end_ns)
{
    while (chart->open.count > depth)
        write_edge(chart, 'E', chart->open.items[--chart->open.count],
                   MAX(end_ns - 1, chart->latest.start_ns));
}

static void read_stack(struct chart *chart, stack_id stack)
{
    struct stack_table *stacks = &chart->export->report->document->stacks;
    chart->next.count = 0;
    if (!stack)
        ARRAY_PUSH(&chart->next, FUNCTION_NO_STACK);
    for (; stack; stack = stack_table_link(stacks, stack).caller) {
        const frame_id frame = stack_table_link(stacks, stack).frame;
        const struct inlined_frames inlined = stack_table_inlined_in(stacks, frame);
        for (size_t i = inlined.count; i-- > 0;)
            ARRAY_PUSH(&chart->next, stack_table_function_of(stacks, inlined.items[i]));
        ARRAY_PUSH(&chart->next, stack_table_function_of(stacks, frame));
    }
}

static void draw(struct chart *chart, stack_id stack, struct range time)
{
    /* Timers drift, so only a gap of half a sample means that the thread was not sampled. */
    if (time.start_ns - chart->latest.end_ns > range_length(chart->latest) / 2)
        close_to(chart, 0, chart->latest.end_ns);
    read_stack(chart, stack);
    struct function_stack *open = &chart->open, *next = &chart->next;
    size_t depth = 0;
    for (; depth < open->count && next->count && open->items[depth] == next->items[next->count - 1];
         depth++)
        next->count--;
    close_to(chart, depth, time.start_ns);
    while (next->count) {
        const function_id function = next->items[--next->count];
        ARRAY_PUSH(open, function);
        write_edge(chart, 'B', function, time.start_ns);
    }
    chart->latest = time;
}

/* With no clock, samples are laid end to end, and a weight that is not time counts as µs. */
static struct range time_of(const struct trace *trace, const struct mark *sample,
                            int64_t previous_end_ns)
{
    const int64_t weight = MAX(sample->weight, 0);
    const int64_t start_ns = trace->has_clock ? sample->start_ns : previous_end_ns;
    const int64_t length_ns = trace->weight_unit == UNIT_NS ? weight
                              : trace->has_clock            ? trace->sample_ns
                                                 : saturating_multiply(weight, NS_PER_US);
    const int64_t limit_ns = trace->has_clock ? TIME_LIMIT_NS : TIME_LIMIT_NS / 2;
    return (struct range){start_ns, MIN(saturating_add(start_ns, length_ns), limit_ns)};
}

static void write_sample(struct json_export *export, struct json_track track,
                         const struct mark *mark, int64_t time_ns)
{
    const struct event sample = event_of_mark(export->trace, mark);
    export_event(export, 'P', track, time_ns);
    export_text(export, "name", "sample");
    export_int(export, "weight", mark->weight);
    export_stack(export, sample.stack);
    if (sample.cpu != NO_CPU)
        export_int(export, "cpu", sample.cpu);
    export_open(export, "lanescope");
    export_string(export, "state", sample.name);
    export_flag(export, "timeless", !export->trace->has_clock);
    export_close(export, "lanescope");
    export_end_event(export);
}

void export_samples(struct json_export *export, const struct lane *samples, bool is_thread_taken)
{
    const struct selection *selection = &export->report->selection;
    const bool draws_waits = report_has_option(export->report, OPTION_ALL_STATES);
    struct scan scan = {trace_tracks(export->trace, samples->id),
                        selection_time_of(selection, samples->owner), &export->pace};
    struct chart chart = {export};
    struct range time = {0};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        const struct json_track thread = export_thread_track(export, samples->owner);
        if (!chart.track.is_made)
            chart.track = is_thread_taken
                              ? export_lane_track(export, samples->owner, samples->title, "")
                              : thread;
        time = time_of(export->trace, mark, time.end_ns);
        write_sample(export, thread, mark, time.start_ns);
        if (draws_waits || state_uses_cpu(mark->state))
            draw(&chart, mark->label, time);
    }
    close_to(&chart, 0, chart.latest.end_ns);
    scan_clear(&scan);
    ARRAY_CLEAR(&chart.open);
    ARRAY_CLEAR(&chart.next);
}

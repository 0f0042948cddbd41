/* What the detail pane says until the cursor first moves: the trace in a few lines. */
#include "core/query/overview.h"
#include "tui/views/timeline/internal.h"

#define HOT_FUNCTION_COUNT 8
#define MAX_LANES_COMPARED 200

static void write_recording(struct trace *trace, struct sheet *sheet)
{
    static const char *const properties[] = {"Source", "Template", "Device", "System"};
    struct buffer text = {0};
    overview_describe_run(trace_loaded_run(trace), &text);
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        const struct text value = text_of(overview_property(trace, properties[i]));
        if (value.length)
            buffer_printf(&text, "%s%.*s", text.length ? ", " : "", TEXT_ARGS(value));
    }
    if (text.length)
        buffer_add(sheet_add_detail(sheet, "Recording"), buffer_text(&text));
    buffer_clear(&text);
    /* As in an export of leaks. */
    if (trace->has_clock && range_length(trace->extent) == 1 &&
        trace_lane(trace, ROOT_LANE)->event_count)
        buffer_add_string(sheet_add_detail(sheet, "Times"),
                          "all the same, so there is little to draw; 4 lists the events");
}

struct longest_list {
    struct mark *items;
    size_t count, capacity;
};

/* The longest of each lane, or where a group has too many for a first frame, of the group. */
static void collect_longest(struct trace *trace, lane_id id, struct longest_list *list)
{
    size_t child_count = 0;
    EACH_CHILD (child, trace->lanes.items, id)
        child_count++;
    if (child_count && list->count + child_count <= MAX_LANES_COMPARED) {
        EACH_CHILD (child, trace->lanes.items, id)
            collect_longest(trace, child, list);
        return;
    }
    ARRAY_PUSH(list, pyramid_sum(trace_tracks(trace, id), ALL_TIME).top);
}

static int compare_longest_first(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    return a->duration_ns != b->duration_ns ? COMPARE(b->duration_ns, a->duration_ns)
                                            : COMPARE(a->lane, b->lane);
}

static const char *heading_for(const struct lane *lane)
{
    if (lane->kind == LANE_SIGNPOSTS)
        return "Longest signposts";
    return text_contains(text_of(lane->title), TEXT("hitch"))  ? "Longest hitch"
           : text_contains(text_of(lane->title), TEXT("hang")) ? "Longest hang"
                                                               : "Longest";
}

/* To the millisecond, or finer in a trace that has few of them. */
static struct label moment(const struct trace *trace, const struct mark *mark)
{
    return format_time(mark->start_ns, CLAMP(range_length(trace->extent) / 100, 1, NS_PER_MS));
}

static void write_longest(struct trace *trace, enum lane_role role, size_t most,
                          struct sheet *sheet)
{
    struct longest_list list = {0};
    EACH_CHILD (id, trace->lanes.items, ROOT_LANE)
        if (trace_lane(trace, id)->role == role)
            collect_longest(trace, id, &list);
    ARRAY_SORT(&list, compare_longest_first);
    for (size_t i = 0; i < MIN(list.count, most) && list.items[i].duration_ns; i++) {
        const struct mark *mark = &list.items[i];
        const struct lane *lane = trace_lane(trace, mark->lane);
        const char *name = mark->label ? trace_string(trace, mark->label) : lane->title;
        struct buffer *text = sheet_add(sheet, i ? "" : heading_for(lane),
                                        role == ROLE_HANGS ? STYLE_ERROR : STYLE_DIM, STYLE_PLAIN);
        if (!is_named_by_number(trace, mark))
            buffer_printf(text, "%s  ", name);
        buffer_printf(text, "%s at %s%s", format_duration(mark->duration_ns).text,
                      moment(trace, mark).text,
                      lane->event_count > 1
                          ? label_printf(", of %s", format_count(lane->event_count).text).text
                          : "");
    }
    ARRAY_CLEAR(&list);
}

/* Its length comes first, since an instrument's names can fill the line. */
static void write_featured(struct trace *trace, struct sheet *sheet)
{
    const lane_id group = trace_child_with_role(trace, ROOT_LANE, ROLE_FEATURED);
    struct longest_list list = {0};
    if (group)
        collect_longest(trace, group, &list);
    ARRAY_SORT(&list, compare_longest_first);
    if (list.count && list.items[0].duration_ns) {
        const struct mark *mark = &list.items[0];
        buffer_printf(sheet_add_detail(sheet, trace_lane(trace, group)->title),
                      "longest %s: %s, at %s", format_duration(mark->duration_ns).text,
                      mark->label ? trace_string(trace, mark->label)
                                  : trace_lane(trace, mark->lane)->title,
                      moment(trace, mark).text);
    }
    ARRAY_CLEAR(&list);
}

static void write_memory(struct trace *trace, struct sheet *sheet)
{
    const lane_id memory = trace_child_with_role(trace, ROOT_LANE, ROLE_MEMORY);
    const struct tally all = pyramid_sum(trace_tracks(trace, memory), ALL_TIME);
    if (all.is_occupied)
        buffer_printf(sheet_add_detail(sheet, "Peak memory"), "%s at %s",
                      format_bytes(all.top.level).text, moment(trace, &all.top).text);
    const struct text level = text_of(overview_property(trace, "Allocations"));
    if (level.length)
        buffer_add(sheet_add_detail(sheet, "Allocations"), level);
    const struct text leaks = text_of(overview_property(trace, PROPERTY_LEAKS));
    if (leaks.length)
        buffer_add(sheet_add_detail(sheet, "Leaks"), leaks);
}

/* Activity Monitor knows a process only by its counters. */
static void write_peaks(struct trace *trace, const struct lane *process, struct sheet *sheet)
{
    EACH_CHILD (id, trace->lanes.items, process->id) {
        const struct lane *counter = trace_lane(trace, id);
        if (counter->role != ROLE_KEY_COUNTER)
            continue;
        const struct mark peak = pyramid_sum(trace_tracks(trace, id), ALL_TIME).top;
        buffer_printf(sheet_add_detail(sheet, counter->title), "peak %s at %s, in %s",
                      format_quantity(peak.level, counter->unit).text, moment(trace, &peak).text,
                      process->title);
    }
}

static void write_busiest(struct trace *trace, struct sheet *sheet)
{
    const struct lane *process =
        trace_lane(trace, trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS));
    if (trace_drawn_lane(trace, process->id)->kind != LANE_LOAD) {
        write_peaks(trace, process, sheet);
        return;
    }
    if (!overview_metric_is_cpu(trace, trace->default_metric))
        return;
    const struct lane *first =
        trace_drawn_lane(trace, trace_child_of_kind(trace, process->id, LANE_THREAD));
    struct buffer *text =
        sheet_add_detail(sheet, process->unit == UNIT_NS ? "CPU time" : "CPU use");
    overview_describe_load(trace, process, text);
    buffer_printf(text, " in %s, %s", process->title,
                  first->kind == LANE_STATES ? "exact" : "estimated from samples");
}

static void write_hot_functions(struct frames *frames, struct sheet *sheet, size_t room)
{
    struct hot_function functions[HOT_FUNCTION_COUNT];
    const size_t count = overview_hot_functions(frames->trace, frames->hides_inlined, functions,
                                                CLAMP(room, 1, COUNT_OF(functions)));
    for (size_t i = 0; i < count; i++)
        buffer_printf(sheet_add_detail(sheet, i ? "" : "Hottest functions"), "%5s  %s",
                      format_percent(100 * functions[i].share).text,
                      frames_get(frames, functions[i].frame)->name);
}

void write_intro(struct document *document, size_t room, struct sheet *sheet)
{
    struct trace *trace = document->trace;
    const bool has_process = trace_child_with_role(trace, ROOT_LANE, ROLE_MAIN_PROCESS);
    write_longest(trace, ROLE_HANGS, 1, sheet);
    write_featured(trace, sheet);
    write_longest(trace, ROLE_SIGNPOSTS, has_process ? 1 + room / 8 : MAX(room, 3) - 2, sheet);
    write_memory(trace, sheet);
    /* The two lines after it give way to the functions, down to two of those. */
    write_hot_functions(&document->frames, sheet,
                        MAX(room, sheet->lines.count + 4) - sheet->lines.count - 2);
    write_busiest(trace, sheet);
    write_recording(trace, sheet);
    for (size_t i = 0; i < trace->warning_count; i++)
        buffer_add_string(sheet_add(sheet, "Warning", STYLE_WARNING, STYLE_PLAIN),
                          trace->warnings.items[i].detail);
}

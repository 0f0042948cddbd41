/* An event in words: its time, messages, origin, other columns and stack. */
#include "tui/views/timeline/hover.h"

#include "core/query/calls/describe.h"

#define STACK_LINE_BYTES 400

void hover_stack(struct hover *hover, stack_id stack)
{
    struct frames *frames = &hover->app->document->frames;
    if (!stack || stack == hover->written_stack)
        return;
    hover->written_stack = hover->sheet->stack = stack;
    if (hover->depth != ALL_LINES) {
        frames_describe_stack(frames, stack, STACK_LINE_BYTES,
                              hover_next_part(hover, "stack", STYLE_PLAIN));
        return;
    }
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    for (size_t depth = 0; depth < list.count; depth++) {
        const struct frame_info *frame = frames_get(frames, list.items[depth]);
        struct buffer *text = hover_next_part(hover, depth ? "" : "stack",
                                              frame->is_system ? STYLE_DIM : STYLE_PLAIN);
        buffer_printf(text, "%2zu  ", depth);
        describe_frame(text, frame);
    }
    ARRAY_CLEAR(&list);
}

struct hover_fields {
    struct hover *hover;
    string_id kind;
    struct buffer *line; /* that they all share, unless each gets its own */
};

static void write_field(void *context, struct text name, struct value value)
{
    struct hover_fields *writer = context;
    if (writer->hover->depth == ALL_LINES) {
        writer->line =
            hover_next_part(writer->hover, label_printf("%.*s", TEXT_ARGS(name)).text, STYLE_PLAIN);
    } else {
        writer->line = writer->line ? writer->line : hover_next_part(writer->hover, "", STYLE_DIM);
        buffer_printf(writer->line, "%s%.*s ", writer->line->length ? ", " : "", TEXT_ARGS(name));
    }
    event_add_field(writer->line, writer->hover->trace, writer->kind, name, value);
}

void hover_fields(struct hover *hover, const struct event *event)
{
    struct hover_fields writer = {hover, event->kind};
    event_visit_fields(hover->trace, event->fields, write_field, &writer);
}

static void add_span(struct buffer *text, const struct event *event, int64_t cell_ns)
{
    const int64_t resolution_ns =
        event->duration_ns > 0 ? MIN(event->duration_ns / 10, NS_PER_MS) : cell_ns;
    buffer_add_string(text, format_time(event->start_ns, resolution_ns).text);
    if (event->is_ongoing)
        buffer_printf(text, " + %s so far", format_duration(event->duration_ns).text);
    else if (event->is_open)
        buffer_add_string(text, ", never ended");
    else if (event->duration_ns != NO_DURATION)
        buffer_printf(text, " + %s", format_duration(event->duration_ns).text);
}

static void add_cpu_time(struct trace *trace, const struct event *event, struct buffer *text)
{
    const lane_id thread = trace_thread_lane(trace, event->owner);
    const enum lane_kind kind = trace_drawn_lane(trace, thread)->kind;
    const bool is_measurable =
        kind == LANE_STATES ||
        (kind == LANE_SAMPLES && trace_metric(trace, trace->default_metric)->unit == UNIT_NS);
    if (!is_measurable || event->is_open || event->duration_ns <= 0)
        return;
    const struct range range = {event->start_ns, event->start_ns + event->duration_ns};
    const struct tally tally = pyramid_sum(trace_tracks(trace, thread), range);
    buffer_printf(text, "  (its thread's CPU %s%s)", kind == LANE_SAMPLES ? "≈ " : "",
                  format_duration(tally_cpu(&tally)).text);
}

void hover_message(struct hover *hover, const char *label, string_id message)
{
    const struct text text = text_trim(text_of(trace_string(hover->trace, message)));
    if (text.length)
        buffer_add(hover_next_part(hover, label, STYLE_PLAIN), text);
}

static void write_origin(struct hover *hover, const struct event *event)
{
    struct trace *trace = hover->trace;
    if (!event->owner && !event->subsystem)
        return;
    struct buffer *text = hover_next_part(hover, "from", STYLE_DIM);
    const struct owner_info owner = owner_lookup(trace, event->owner);
    if (event->subsystem)
        buffer_printf(text, "%s / %s%s", trace_string(trace, event->subsystem),
                      trace_string(trace, event->category), event->owner ? ", " : "");
    if (owner.tid != NO_TID)
        buffer_printf(text, "%s%s", owner.name.text, owner.process.text[0] ? " of " : "");
    buffer_add_string(text, owner.process.text);
}

void hover_event(struct hover *hover, const struct mark *mark, int64_t others, bool is_brief)
{
    struct trace *trace = hover->trace;
    const struct lane *lane = trace_lane(trace, mark->lane);
    const struct event event = event_of_mark(trace, mark);
    struct buffer *text = hover_next_part(hover, "", STYLE_PLAIN);
    if (lane->kind == LANE_CPU && event.owner) {
        const struct owner_info owner = owner_lookup(trace, event.owner);
        buffer_printf(text, "%s of %s: ", owner.name.text, owner.process.text);
    }
    buffer_printf(text, "%s  ", event.name ? trace_string(trace, event.name) : lane->title);
    add_span(text, &event, hover->app->place.viewport.cell_ns);
    if (lane->kind == LANE_SIGNPOSTS && hover->depth != ONE_LINE)
        add_cpu_time(trace, &event, text);
    if (others > 0)
        buffer_printf(text, "  +%s here", format_count(others).text);
    if (is_brief)
        return;
    hover_message(hover, lane->kind == LANE_INTERVALS ? "detail" : "message", event.message);
    if (strcmp(trace_string(trace, event.end_message), trace_string(trace, event.message)) != 0)
        hover_message(hover, "at its end", event.end_message);
    if (hover->depth == ONE_LINE)
        return;
    write_origin(hover, &event);
    hover_fields(hover, &event);
    hover_stack(hover, event.stack);
}

const struct mark *hover_selected_in(const struct hover *hover, lane_id lane)
{
    const struct place *place = &hover->app->place;
    return place->has_item && trace_lane_is_within(hover->trace, place->item.lane, lane)
               ? &place->item
               : NULL;
}

void hover_events(struct hover *hover, lane_id lane, int chosen_row)
{
    const int row_count = trace_tracks(hover->trace, lane).count;
    const struct mark *selected = hover_selected_in(hover, lane);
    struct tally rows[MAX_TRACKS_PER_LANE];
    int occupied = 0;
    for (int row = 0; row < row_count; row++) {
        rows[occupied] = tally_at_cursor(hover->app, lane, row);
        if (rows[occupied].is_occupied && row == chosen_row && !selected)
            selected = &rows[occupied].top;
        occupied += rows[occupied].is_occupied;
    }
    if (selected)
        hover_event(hover, selected, 0, false);
    for (int i = 0; i < occupied; i++)
        if (!selected || !mark_is_same_event(selected, &rows[i].top))
            hover_event(hover, &rows[i].top, rows[i].starts - 1,
                        hover->depth != ALL_LINES && (selected || occupied > 1));
}

/* What each lane holds at the cursor: the lane in focus first and in full, then a line for each of
 * the others on screen. */
#include "tui/timeline/internal.h"

#include <inttypes.h>

#define STACK_LINE_BYTES 400

/* Larger numbers are addresses and handles, which read better in hex. */
#define MAX_DECIMAL_FIELD INT64_C(0xFFFFFFFF)

enum depth {
    ONE_LINE,
    SOME_LINES, /* the lane in focus */
    ALL_LINES,  /* the same, with the pane entered */
};

struct hover {
    struct app *app;
    struct trace *trace;
    struct sheet *sheet;
    enum depth depth;
    const char *label;      /* for the lane's first line; NULL once that is written */
    stack_id written_stack; /* a wait and its system call have the same, and once is enough */
};

struct range cursor_cell(const struct app *app)
{
    const int64_t cell_ns = app->place.viewport.cell_ns;
    const int64_t start_ns = app->place.cursor_ns - app->place.cursor_ns % cell_ns;
    return (struct range){start_ns, start_ns + cell_ns};
}

struct tally tally_at_cursor(struct app *app, lane_id lane, int row)
{
    const struct range cell = cursor_cell(app);
    const struct cells cells = {cell.start_ns, range_length(cell), 1};
    struct tally tally = {0};
    if (row < 0)
        pyramid_read_rows(trace_tracks(app->trace, lane), 0, cells, &tally);
    else
        pyramid_read(trace_tracks(app->trace, lane), row, cells, &tally);
    return tally;
}

/* Where the next part goes: a new line, or with ONE_LINE the end of the lane's only one. */
static struct buffer *next_part(struct hover *hover, const char *label, enum style style)
{
    struct sheet *sheet = hover->sheet;
    const char *lane_label = hover->label;
    hover->label = NULL;
    if (lane_label)
        return sheet_add(sheet, lane_label, hover->depth == ONE_LINE ? STYLE_DIM : STYLE_BOLD,
                         STYLE_PLAIN);
    if (hover->depth != ONE_LINE)
        return sheet_add(sheet, label_printf("  %s", label).text, STYLE_DIM, style);
    struct buffer *text = &sheet->lines.items[sheet->lines.count - 1].text;
    buffer_add_string(text, "   ");
    return text;
}

static void write_stack(struct hover *hover, stack_id stack)
{
    struct frames *frames = &hover->app->frames;
    if (!stack || stack == hover->written_stack)
        return;
    hover->written_stack = stack;
    if (hover->depth != ALL_LINES) {
        frames_describe_stack(frames, stack, STACK_LINE_BYTES,
                              next_part(hover, "stack", STYLE_PLAIN));
        return;
    }
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    for (size_t depth = 0; depth < list.count; depth++) {
        const struct frame_info *frame = frames_get(frames, list.items[depth]);
        struct buffer *text =
            next_part(hover, depth ? "" : "stack", frame->is_system ? STYLE_DIM : STYLE_PLAIN);
        buffer_printf(text, "%2zu  %s", depth, frame->name);
        if (frame->image[0] && !text_starts_with(text_of(frame->name), frame->image))
            buffer_printf(text, "  (%s)", frame->image);
        if (frame->line)
            buffer_printf(text, "  %.*s:%" PRIu32, TEXT_ARGS(text_basename(text_of(frame->file))),
                          frame->line);
    }
    ARRAY_CLEAR(&list);
}

struct field_writer {
    struct hover *hover;
    struct buffer *line; /* that they all share, unless each gets its own */
};

static void write_field(void *context, struct text name, struct value value)
{
    struct field_writer *writer = context;
    if (writer->hover->depth == ALL_LINES) {
        writer->line =
            next_part(writer->hover, label_printf("%.*s", TEXT_ARGS(name)).text, STYLE_PLAIN);
    } else {
        writer->line = writer->line ? writer->line : next_part(writer->hover, "", STYLE_DIM);
        buffer_printf(writer->line, "%s%.*s ", writer->line->length ? ", " : "", TEXT_ARGS(name));
    }
    if (value.type == VALUE_INTEGER &&
        (value.integer > MAX_DECIMAL_FIELD || value.integer < INT32_MIN))
        buffer_printf(writer->line, "0x%" PRIx64, (uint64_t)value.integer);
    else if (value.type == VALUE_INTEGER)
        buffer_add_int(writer->line, value.integer);
    else if (value.type == VALUE_REAL)
        buffer_add_real(writer->line, value.real);
    else if (value.type == VALUE_TEXT)
        buffer_add(writer->line, value.text);
}

static void write_fields(struct hover *hover, const struct event *event)
{
    struct field_writer writer = {hover, NULL};
    event_visit_fields(hover->trace, event->fields, write_field, &writer);
}

static void add_span(struct buffer *text, const struct event *event, int64_t cell_ns)
{
    const int64_t resolution_ns =
        event->duration_ns > 0 ? MIN(event->duration_ns / 10, NS_PER_MS) : cell_ns;
    buffer_add_string(text, format_time(event->start_ns, resolution_ns).text);
    if (event->is_open)
        buffer_add_string(text, ", never ended");
    else if (event->duration_ns != NO_DURATION)
        buffer_printf(text, " + %s", format_duration(event->duration_ns).text);
}

static void add_cpu_time(struct trace *trace, const struct event *event, struct buffer *text)
{
    const lane_id thread = trace_thread_lane(trace, event->owner);
    const enum lane_kind kind = trace_drawn_lane(trace, thread)->kind;
    const bool is_measurable =
        kind == LANE_STATES || (kind == LANE_SAMPLES && trace->weight_unit == UNIT_NS);
    if (!is_measurable || event->is_open || event->duration_ns <= 0)
        return;
    const struct range range = {event->start_ns, event->start_ns + event->duration_ns};
    const struct tally tally = pyramid_sum(trace_tracks(trace, thread), range);
    buffer_printf(text, "  (its thread's CPU %s%s)", kind == LANE_SAMPLES ? "≈ " : "",
                  format_duration(tally_cpu(&tally)).text);
}

static void write_message(struct hover *hover, const char *label, string_id message)
{
    const struct text text = text_trim(text_of(trace_string(hover->trace, message)));
    if (text.length)
        buffer_add(next_part(hover, label, STYLE_PLAIN), text);
}

static void write_origin(struct hover *hover, const struct event *event)
{
    struct trace *trace = hover->trace;
    if (!event->owner && !event->subsystem)
        return;
    struct buffer *text = next_part(hover, "from", STYLE_DIM);
    const struct owner_info owner = owner_lookup(trace, event->owner);
    if (event->subsystem)
        buffer_printf(text, "%s / %s%s", trace_string(trace, event->subsystem),
                      trace_string(trace, event->category), event->owner ? ", " : "");
    if (owner.tid != NO_TID)
        buffer_printf(text, "%s%s", owner.name.text, owner.process.text[0] ? " of " : "");
    buffer_add_string(text, owner.process.text);
}

/* A signpost, an interval or a log line. `others` is how many more share its cell. */
static void write_event(struct hover *hover, const struct mark *mark, int64_t others, bool is_brief)
{
    struct trace *trace = hover->trace;
    const struct lane *lane = trace_lane(trace, mark->lane);
    const struct event event = event_of_mark(trace, mark);
    struct buffer *text = next_part(hover, "", STYLE_PLAIN);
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
    write_message(hover, lane->kind == LANE_INTERVALS ? "detail" : "message", event.message);
    if (strcmp(trace_string(trace, event.end_message), trace_string(trace, event.message)) != 0)
        write_message(hover, "at its end", event.end_message);
    if (hover->depth == ONE_LINE)
        return;
    write_origin(hover, &event);
    write_fields(hover, &event);
    write_stack(hover, event.stack);
}

static const struct mark *selected_in(const struct hover *hover, lane_id lane)
{
    const struct place *place = &hover->app->place;
    return place->has_item && trace_lane_is_within(hover->trace, place->item.lane, lane)
               ? &place->item
               : NULL;
}

/* The chosen event in full, and then those in the other rows, outermost first. */
static void write_events(struct hover *hover, lane_id lane, int chosen_row)
{
    const int row_count = trace_tracks(hover->trace, lane).count;
    const struct mark *selected = selected_in(hover, lane);
    struct tally rows[MAX_TRACKS_PER_LANE];
    int occupied = 0;
    for (int row = 0; row < row_count; row++) {
        rows[occupied] = tally_at_cursor(hover->app, lane, row);
        if (rows[occupied].is_occupied && row == chosen_row && !selected)
            selected = &rows[occupied].top;
        occupied += rows[occupied].is_occupied;
    }
    if (selected)
        write_event(hover, selected, 0, false);
    for (int i = 0; i < occupied; i++)
        if (!selected || !mark_is_same_event(selected, &rows[i].top))
            write_event(hover, &rows[i].top, rows[i].starts - 1,
                        hover->depth != ALL_LINES && (selected || occupied > 1));
}

static void add_mixture(const struct tally *tally, struct buffer *text)
{
    const size_t start = text->length;
    for (enum state state = 0; state < STATE_LIMIT; state++) {
        const double percent =
            100 * (double)tally->amount[state] / (double)MAX(tally_total(tally), 1);
        if (tally->amount[state])
            buffer_printf(text, "%s%s %s%.0f%%", text->length > start ? ", " : "",
                          state_name(state ? state : STATE_RUNNING), percent < 1 ? "<" : "",
                          MAX(percent, 1));
    }
}

static void add_wakeup(struct trace *trace, const struct mark *state, struct buffer *text)
{
    struct wakeup wakeup;
    if (!find_wakeup(trace, state, &wakeup))
        return;
    if (wakeup.waker)
        buffer_printf(text, ", woken by %s", owner_lookup(trace, wakeup.waker).name.text);
    else
        buffer_printf(text, ", then %s", trace_string(trace, wakeup.note));
}

/* The system call that a thread was in for the middle of a state. */
static bool call_during(struct trace *trace, lane_id thread, const struct mark *state,
                        struct mark *call)
{
    EACH_CHILD (part, trace->lanes.items, thread)
        if (strcmp(trace_string(trace, trace_lane(trace, part)->name), "syscall") == 0)
            return mark_covering(trace_tracks(trace, part),
                                 state->start_ns + state->duration_ns / 2, call);
    return false;
}

/* Returns the stack that a waiting thread waits in, if that is known. */
static stack_id write_state(struct hover *hover, lane_id thread, lane_id states)
{
    struct trace *trace = hover->trace;
    const struct mark *selected = selected_in(hover, states);
    struct tally tally = tally_at_cursor(hover->app, states, -1);
    if (!selected && !tally.is_occupied)
        return 0;
    struct buffer *text = next_part(hover, "", STYLE_PLAIN);
    if (!selected && tally.starts > 1) {
        add_mixture(&tally, text);
        buffer_add_string(text, "; longest: ");
    } else if (!selected) {
        mark_covering(trace_tracks(trace, states), hover->app->place.cursor_ns, &tally.top);
    }
    const struct mark *state = selected ? selected : &tally.top;
    const struct event event = event_of_mark(trace, state);
    buffer_printf(text, "%s %s", trace_string(trace, event.name),
                  format_duration(state->duration_ns).text);
    if (event.cpu != NO_CPU && state->state == STATE_RUNNING)
        buffer_printf(text, " on CPU %" PRId32, event.cpu);

    struct mark call;
    const bool is_waiting = state->state == STATE_BLOCKED || state->state == STATE_IDLE;
    const bool is_in_call = is_waiting && call_during(trace, thread, state, &call);
    if (is_in_call)
        buffer_printf(text, " in %s", trace_string(trace, call.label));
    if (is_waiting)
        add_wakeup(trace, state, text);
    else if (event.waker)
        buffer_printf(text, ", woken by %s", owner_lookup(trace, event.waker).name.text);
    if (hover->depth != ONE_LINE && !event.waker)
        write_message(hover, "note", event.message);
    if (hover->depth == ALL_LINES)
        write_fields(hover, &event);
    return is_in_call ? event_of_mark(trace, &call).stack : 0;
}

/* Close in, the cell may fall between two samples, and then the one before speaks for it. */
static stack_id write_sample(struct hover *hover, lane_id samples, bool has_states)
{
    struct trace *trace = hover->trace;
    const struct mark *selected = selected_in(hover, samples);
    const struct range cell = cursor_cell(hover->app);
    struct tally tally = tally_at_cursor(hover->app, samples, -1);
    if (!tally.is_occupied) {
        const struct walk walk = {trace_tracks(trace, samples), BACKWARD};
        tally.top = mark_at_time(cell.start_ns);
        tally.is_occupied = walk_by_time(&walk, &tally.top) &&
                            cell.start_ns - tally.top.start_ns <= MAX_SAMPLE_AGE * trace->sample_ns;
    }
    if (!selected && !tally.is_occupied)
        return 0;
    const struct mark *sample = selected ? selected : &tally.top;
    if (has_states)
        return sample->label;
    struct buffer *text = next_part(hover, "", STYLE_PLAIN);
    if (!selected && tally.starts > 1) {
        buffer_printf(text, "%s: ", format_counted(tally.starts, "sample").text);
        add_mixture(&tally, text);
        return sample->label;
    }
    const struct event event = event_of_mark(trace, sample);
    buffer_add_string(text, event.name ? trace_string(trace, event.name) : "Sample");
    if (event.cpu != NO_CPU)
        buffer_printf(text, " on CPU %" PRId32, event.cpu);
    if (hover->depth != ONE_LINE)
        buffer_printf(text, ", sampled at %s, weight %s",
                      format_time(sample->start_ns, NS_PER_US).text,
                      format_quantity((double)sample->weight, trace->weight_unit).text);
    return sample->label;
}

static void write_thread(struct hover *hover, lane_id thread)
{
    struct trace *trace = hover->trace;
    const lane_id states = trace_child_of_kind(trace, thread, LANE_STATES);
    const lane_id samples = trace_child_of_kind(trace, thread, LANE_SAMPLES);
    const struct mark *selected = selected_in(hover, thread);
    if (selected && trace_lane(trace, selected->lane)->kind == LANE_INTERVALS) {
        write_event(hover, selected, 0, false);
        return;
    }
    const stack_id waiting = states ? write_state(hover, thread, states) : 0;
    const stack_id sampled = samples && !waiting ? write_sample(hover, samples, states) : 0;
    write_stack(hover, waiting ? waiting : sampled);

    EACH_CHILD (part, trace->lanes.items, thread) {
        if (trace_lane(trace, part)->kind != LANE_INTERVALS ||
            (hover->depth == ONE_LINE && !hover->label))
            continue;
        const struct tally tally = tally_at_cursor(hover->app, part, -1);
        if (tally.is_occupied)
            write_event(hover, &tally.top, tally.starts - 1, hover->depth != ALL_LINES);
    }
}

static void write_counter(struct hover *hover, const struct lane *lane, bool is_borrowed)
{
    struct trace *trace = hover->trace;
    const struct tally tally = tally_at_cursor(hover->app, lane->id, 0);
    if (!tally.is_occupied)
        return;
    struct buffer *text = next_part(hover, "", STYLE_PLAIN);
    const lane_id heap = trace_child_with_role(trace, lane->parent, ROLE_MEMORY_HEAP);
    const lane_id total = trace_child_with_role(trace, lane->parent, ROLE_MEMORY_TOTAL);
    const bool is_live_bytes = lane->role >= ROLE_MEMORY_TOTAL && lane->role <= ROLE_MEMORY_VM;
    if (is_live_bytes && heap && total) {
        /* All three at the instant of the sum's peak, so that they add up. */
        struct mark sum = tally_at_cursor(hover->app, total, 0).top, part = {0};
        mark_covering(trace_tracks(trace, heap),
                      MAX(sum.start_ns, cursor_cell(hover->app).start_ns), &part);
        buffer_printf(text, "%s = heap %s + anonymous VM %s", format_bytes(sum.level).text,
                      format_bytes(part.level).text, format_bytes(sum.level - part.level).text);
        return;
    }
    if (is_borrowed)
        buffer_printf(text, "%s ", lane->title);
    if (tally.low < tally.top.level)
        buffer_printf(text, "%s to ", format_quantity(tally.low, lane->unit).text);
    buffer_add_string(text, format_quantity(tally.top.level, lane->unit).text);
    if (hover->depth != ONE_LINE)
        buffer_printf(next_part(hover, "whole run", STYLE_DIM), "%s to %s  (%s)",
                      format_quantity(lane->low, lane->unit).text,
                      format_quantity(lane->high, lane->unit).text,
                      lane->name ? trace_string(trace, lane->name) : lane->title);
}

static void write_load(struct hover *hover, lane_id lane)
{
    const struct tally tally = tally_at_cursor(hover->app, lane, 0);
    const double load = (double)tally_cpu(&tally) / (double)hover->app->place.viewport.cell_ns;
    if (load > 0)
        buffer_printf(next_part(hover, "", STYLE_PLAIN), "%.0f%% of one CPU", 100 * load);
}

static void write_matches(struct hover *hover, lane_id lane)
{
    const struct tally tally = tally_at_cursor(hover->app, lane, -1);
    const struct lane *origin = trace_lane(hover->trace, tally.top.lane);
    if (!tally.is_occupied)
        return;
    if (origin->kind != LANE_SAMPLES) {
        write_event(hover, &tally.top, tally.starts - 1, false);
        return;
    }
    buffer_printf(next_part(hover, "", STYLE_PLAIN), "%s on %s",
                  format_counted(tally.starts, "sample").text,
                  trace_lane(hover->trace, origin->parent)->title);
    write_stack(hover, tally.top.label);
}

static void write_lane(struct app *app, struct sheet *sheet, lane_id id, enum depth depth)
{
    const struct timeline *timeline = timeline_of(app);
    const struct lane *lane = trace_lane(app->trace, id);
    const struct lane *drawn = trace_drawn_lane(app->trace, id);
    struct hover hover = {app, app->trace, sheet, depth, lane->title};
    if (lane->kind == LANE_THREAD)
        write_thread(&hover, id);
    else if (drawn->kind == LANE_LOAD)
        write_load(&hover, id);
    else if (drawn->kind == LANE_COUNTER)
        write_counter(&hover, drawn, drawn != lane);
    else if (drawn->kind == LANE_MATCHES)
        write_matches(&hover, id);
    else
        write_events(&hover, id, id == timeline->hovered_lane ? timeline->hovered_row : -1);
    if (hover.label && depth != ONE_LINE)
        buffer_add_string(sheet_add(sheet, lane->title, STYLE_BOLD, STYLE_DIM), "nothing here");
}

/* A line that would only repeat what another says. */
static bool is_redundant(const struct trace *trace, const struct line *line)
{
    const struct lane *lane = trace_lane(trace, line->lane);
    const bool is_part_of_sum = (lane->role == ROLE_MEMORY_HEAP || lane->role == ROLE_MEMORY_VM) &&
                                trace_child_with_role(trace, lane->parent, ROLE_MEMORY_TOTAL);
    return is_part_of_sum || line->is_open || is_drawer(lane);
}

void write_hover(struct app *app, struct sheet *sheet, bool is_in_full)
{
    const struct timeline *timeline = timeline_of(app);
    const lane_id focus = timeline->hovered_lane ? timeline->hovered_lane : app->place.lane;
    if (!timeline->lines.count)
        return;
    write_lane(app, sheet, focus, is_in_full ? ALL_LINES : SOME_LINES);
    ARRAY_EACH (const struct line, line, &timeline->lines) {
        if (!is_in_full && sheet->lines.count >= (size_t)timeline->details.height)
            break;
        if (line->lane != focus && (line->area.height || is_in_full) &&
            !is_redundant(app->trace, line))
            write_lane(app, sheet, line->lane, ONE_LINE);
    }
}

/* Lanes of named things: signposts, intervals, log lines, and the threads on a CPU. */
#include "tui/views/timeline/internal.h"

#include <math.h>

#define MAX_NAMELESS_BAR 12
#define MIN_NOTE_WIDTH 5

struct row_painter {
    const struct painter *painter;
    struct trace *trace;
    const struct tally *tallies;
    struct area row;
    struct area message_row; /* empty unless the lane is tall enough */
};

int rows_per_track(const struct trace *trace, lane_id id, int height)
{
    const struct lane *lane = trace_drawn_lane(trace, id);
    const bool has_messages = lane->kind == LANE_SIGNPOSTS || lane->kind == LANE_INTERVALS;
    return has_messages && height >= 2 * lane->track_count ? 2 : 1;
}

/* A hitch is named by the id of its swap, which tells the reader nothing. */
static bool is_named_by_number(struct trace *trace, const struct mark *mark)
{
    return trace_lane(trace, mark->lane)->role == ROLE_HANGS &&
           text_starts_with(text_of(trace_string(trace, mark->label)), "0x");
}

static void add_name(struct trace *trace, const struct mark *mark, struct buffer *out)
{
    const struct lane *lane = trace_lane(trace, mark->lane);
    if (lane->kind == LANE_CPU) {
        const struct owner_info thread = owner_lookup(trace, mark->label);
        buffer_add_string(out, thread.process.text);
        if (strcmp(thread.process.text, thread.name.text) != 0)
            buffer_printf(out, "  %s", thread.name.text);
    } else if (is_named_by_number(trace, mark)) {
        buffer_add_string(out, format_duration(mark->duration_ns).text);
    } else {
        buffer_add_string(out, mark->label ? trace_string(trace, mark->label) : lane->title);
    }
}

static const char *message_of(struct trace *trace, const struct mark *mark)
{
    const enum lane_kind kind = trace_lane(trace, mark->lane)->kind;
    if (kind != LANE_SIGNPOSTS && kind != LANE_INTERVALS)
        return "";
    const struct event event = event_of_mark(trace, mark);
    const char *message = trace_string(trace, event.message);
    return message[0] ? message : trace_string(trace, event.end_message);
}

static bool is_selected(const struct row_painter *self, const struct mark *mark)
{
    const struct place *place = self->painter->place;
    return place->has_item && mark_is_same_event(&place->item, mark);
}

static enum style style_of(const struct row_painter *self, const struct mark *mark, bool is_fill)
{
    const struct lane *lane = trace_lane(self->trace, mark->lane);
    if (is_selected(self, mark))
        return STYLE_SELECTED;
    /* A name is known by its text and not its id, so that it keeps its colour from run to run. */
    const char *name = lane->kind == LANE_CPU || lane->kind == LANE_LOGS
                           ? ""
                           : trace_string(self->trace, mark->label);
    const uint32_t identity = name[0]                  ? (uint32_t)hash_text(text_of(name))
                              : lane->kind == LANE_CPU ? mark->label
                                                       : mark->lane;
    /* What is routine is grey, so as not to outshout the rest: system calls, interrupts, ordinary
     * log lines, and a status that never changes. */
    const bool is_routine = mark->state == STATE_INTERRUPTED || lane->kind == LANE_LOGS ||
                            (trace_lane(self->trace, lane->parent)->kind == LANE_THREAD &&
                             !is_thread_of_slices(self->trace, lane->parent)) ||
                            (lane->role == ROLE_STATUS && lane->event_count == 1);
    if (is_routine && mark->tint == TINT_AUTO)
        return is_fill ? style_for_routine(identity) : STYLE_DIM;
    return (enum style)((is_fill ? STYLE_FILL : STYLE_HUE) + hue_for(mark->tint, identity));
}

/* The columns from `x` up to the next that holds something. */
static int free_columns(const struct row_painter *self, int x)
{
    int end = x;
    while (end < self->painter->cells.count && !self->tallies[end].is_occupied)
        end++;
    return end - x;
}

static void paint_message(const struct row_painter *self, const struct mark *mark, int x, int width)
{
    width += free_columns(self, x + width);
    if (self->message_row.height && width > MIN_NOTE_WIDTH)
        area_text(area_part(self->message_row, x + 1, 0, width - 1, 1), 0, 0,
                  text_trim(text_of(message_of(self->trace, mark))), STYLE_DIM);
}

/* An instrument's lane often has few events, so a name that its bar would cut goes beside it. */
static void paint_name_beside(const struct row_painter *self, const struct mark *mark, int x,
                              int width)
{
    if (trace_lane(self->trace, mark->lane)->role != ROLE_MEMBER || width > MAX_NAMELESS_BAR)
        return;
    int start = x;
    while (start > 0 && !self->tallies[start - 1].is_occupied)
        start--;
    /* Only at the start of the row, since the room after an earlier event is that one's. */
    const int before = start ? 0 : x - 1, after = free_columns(self, x + width) - 2;
    struct buffer name = {0};
    add_name(self->trace, mark, &name);
    const int wanted = shown_width(buffer_text(&name));
    const bool goes_before = after < wanted && before > after;
    const int room = MIN(wanted, goes_before ? before : after);
    if (wanted >= width && room >= MIN(wanted, 2 * MIN_NOTE_WIDTH))
        area_text(area_part(self->row, goes_before ? x - 1 - room : x + width + 1, 0, room, 1), 0,
                  0, buffer_text(&name), STYLE_DIM);
    buffer_clear(&name);
}

static void paint_bar(const struct row_painter *self, const struct mark *mark, int x, int width)
{
    struct buffer label = {0};
    if (width > 2)
        add_name(self->trace, mark, &label);
    if (!self->message_row.height && (size_t)width > label.length + 2 + MIN_NOTE_WIDTH) {
        const struct text message = text_trim(text_of(message_of(self->trace, mark)));
        /* A system call's detail begins with its name. */
        if (label.length && text_starts_with(message, label.data))
            buffer_truncate(&label, 0);
        buffer_printf(&label, "%s%.*s", label.length && message.length ? "  " : "",
                      TEXT_ARGS(message));
    }
    const enum style style = style_of(self, mark, true);
    const struct area bar = area_part(self->row, x, 0, width, 1);
    const struct range shown = cells_range(self->painter->cells);
    area_bar(bar, buffer_text(&label), style);
    paint_name_beside(self, mark, x, width);
    if (mark->start_ns < shown.start_ns)
        area_put(bar, 0, 0, '<', style);
    if (mark_end(mark) > shown.end_ns)
        area_put(bar, width - 1, 0, '>', style);
    buffer_clear(&label);
}

/* A cell that is narrower than a name: a point, a brief span, or a crowd of either. */
static void paint_tick(const struct row_painter *self, const struct tally *tally, int x)
{
    const struct mark *mark = &tally->top;
    const bool is_full = tally_total(tally) > self->painter->cells.cell_ns / 2;
    uint32_t code = mark->shape == MARK_STUB ? U'▷' : U'◆';
    if (mark->shape == MARK_SPAN)
        code = tally->starts > 2 ? (is_full ? U'▓' : U'░') : is_full ? U'▌' : U'▎';
    else if (trace_lane(self->trace, mark->lane)->kind == LANE_LOGS)
        code = tally->starts > 1 ? block_glyph((int)MIN(log2((double)tally->starts), 7)) : U'•';
    area_put(self->row, x, 0, code, style_of(self, mark, false));

    const int room = free_columns(self, x + 1) - 1;
    if (room >= MIN_NOTE_WIDTH + 2 && tally->starts == 1) {
        struct buffer name = {0};
        add_name(self->trace, mark, &name);
        area_text(area_part(self->row, x + 1, 0, room, 1), 0, 0, buffer_text(&name), STYLE_DIM);
        buffer_clear(&name);
    }
}

static void paint_row(const struct row_painter *self)
{
    const int count = self->painter->cells.count;
    for (int x = 0, width; x < count; x += width) {
        const struct tally *tally = &self->tallies[x];
        for (width = 1; x + width < count && tally->is_occupied && tally[width].is_occupied &&
                        mark_is_same_event(&tally->top, &tally[width].top);)
            width++;
        if (!tally->is_occupied)
            continue;
        if (tally->top.state == STATE_IDLE)
            area_fill(area_part(self->row, x, 0, width, 1), U'·', STYLE_DIM);
        else if (width > 1 && tally->top.duration_ns > self->painter->cells.cell_ns)
            paint_bar(self, &tally->top, x, width);
        else
            for (int i = 0; i < width; i++)
                paint_tick(self, &tally[i], x + i);
        paint_message(self, &tally->top, x, width);
    }
}

/* In a row that stands for several, the selected event may lie under a longer one. */
static void raise_selected(const struct painter *painter, lane_id lane, int first_row)
{
    const struct place *place = painter->place;
    struct trace *trace = painter->trace;
    const struct tracks tracks = trace_tracks(trace, lane);
    const struct range shown = cells_range(painter->cells);
    if (!place->has_item || !trace_lane_is_within(trace, place->item.lane, lane) ||
        !mark_touches(&place->item, shown))
        return;
    for (int row = 0; row < first_row; row++) {
        struct tally above = {0};
        pyramid_read(tracks, row, (struct cells){place->item.start_ns, 1, 1}, &above);
        if (above.is_occupied && mark_is_same_event(&above.top, &place->item))
            return;
    }
    const int first = MAX(viewport_column(painter->cells, place->item.start_ns), 0);
    const int last =
        viewport_column(painter->cells, MAX(mark_end(&place->item) - 1, place->item.start_ns));
    for (int x = first; x <= last && x < painter->cells.count; x++)
        painter->timeline->tallies.items[x].top = place->item;
}

/* Of the events of the rows that one stands for, whose tallies are in the scratch. */
static int64_t count_hidden(const struct painter *painter, lane_id lane, int row)
{
    const struct tracks tracks = trace_tracks(painter->trace, lane);
    if (row + 1 >= tracks.count)
        return 0;
    struct map drawn = {0};
    int64_t count = 0;
    ARRAY_EACH (const struct tally, tally, &painter->timeline->tallies) {
        const uint64_t event = map_key(tally->top.lane, tally->top.event);
        count += tally->starts - (tally->is_occupied && !map_get(&drawn, event));
        map_put(&drawn, event, 1);
    }
    map_clear(&drawn);
    const struct cells edge = {painter->cells.start_ns, 1, 1};
    for (int lower = row; lower < tracks.count; lower++) {
        struct tally carried = {0};
        pyramid_read(tracks, lower, edge, &carried);
        count += carried.is_occupied && carried.top.start_ns < edge.start_ns;
    }
    return count;
}

/* The last row also stands for all those that have no room. */
int64_t paint_spans(const struct painter *painter, lane_id lane, struct area graph)
{
    struct trace *trace = painter->trace;
    const int step = rows_per_track(trace, lane, graph.height);
    const int row_count = MIN(graph.height / step, trace_drawn_lane(trace, lane)->track_count);
    for (int row = 0; row < row_count; row++) {
        const bool is_last = row == row_count - 1;
        const struct row_painter self = {
            painter,
            trace,
            painter_read(painter, lane, row, is_last),
            area_row(graph, row * step),
            area_part(graph, 0, row * step + 1, graph.width, step - 1),
        };
        if (is_last)
            raise_selected(painter, lane, row);
        paint_row(&self);
    }
    return row_count ? count_hidden(painter, lane, row_count - 1) : 0;
}

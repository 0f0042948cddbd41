/* A thread: its states or samples, and in a taller lane its system calls and its stacks. */
#include "core/query/event.h"
#include "tui/views/timeline/internal.h"

#include <math.h>

static const struct {
    uint32_t letter, fill;
} state_glyphs[STATE_LIMIT] = {
    [STATE_NONE] = {'R', U'▇'},      [STATE_RUNNING] = {'R', U'▇'},
    [STATE_RUNNABLE] = {'r', U'░'},  [STATE_BLOCKED] = {'B', U'─'},
    [STATE_PREEMPTED] = {'P', U'▒'}, [STATE_INTERRUPTED] = {'I', U'▒'},
    [STATE_IDLE] = {'i', U'·'},      [STATE_TERMINATED] = {'T', ' '},
    [STATE_UNKNOWN] = {'?', ' '},
};

static void put_letter(struct area row, int x, enum state state)
{
    area_put(row, x, 0, state_glyphs[state].letter, style_for_state(state));
}

static void put_fill(struct area row, int x, enum state state)
{
    area_put(row, x, 0, state_glyphs[state].fill, style_for_state(state));
}

/* A cell of many states: a bar of its CPU share, red if more time went on waiting for a CPU. */
static void put_mixture(struct area row, int x, const struct tally *tally, double cpu_share)
{
    const int64_t starved =
        saturating_add(tally->amount[STATE_RUNNABLE], tally->amount[STATE_PREEMPTED]);
    if (tally_cpu(tally))
        area_put(row, x, 0, block_glyph(eighths_of(cpu_share, 1)),
                 starved > tally_cpu(tally) && starved > tally_total(tally) / 4 ? STYLE_RUNNABLE
                                                                                : STYLE_RUNNING);
    else
        put_fill(row, x, tally_dominant_state(tally));
}

/* Of a cell in which exactly one interval begins, that interval's state. */
static enum state beginning_state(const struct tally *tally, struct range cell)
{
    for (enum state state = 0; tally->top.start_ns < cell.start_ns && state < STATE_LIMIT; state++)
        if (state != tally->top.state && tally->amount[state])
            return state;
    return tally->top.state;
}

static void paint_states(const struct painter *painter, lane_id states, struct area row)
{
    const struct tally *tallies = painter_read(painter, states, 0, true);
    const struct cells cells = painter->cells;
    bool needs_letter = true;
    for (int x = 0; x < cells.count; x++) {
        const struct tally *tally = &tallies[x];
        if (!tally->is_occupied)
            continue;
        /* Among crowded cells, a lone letter would be noise. */
        const bool is_crowded =
            tally->starts > 1 || (tally->starts && x + 1 < cells.count && tally[1].starts > 1);
        const bool lasts = x + 1 == cells.count || !tally[1].starts;
        if (painter->timeline->shows_letters)
            put_letter(row, x, tally_dominant_state(tally));
        else if (is_crowded)
            put_mixture(row, x, tally, (double)tally_cpu(tally) / (double)cells.cell_ns);
        else if (tally->starts)
            put_letter(row, x, beginning_state(tally, viewport_cell(cells, x)));
        else if (needs_letter && lasts)
            put_letter(row, x, tally->top.state);
        else
            put_fill(row, x, tally->top.state);
        needs_letter = is_crowded;
    }
}

static void paint_samples(const struct painter *painter, lane_id samples, struct area row)
{
    const struct tally *tallies = painter_read(painter, samples, 0, true);
    const int64_t samples_per_cell = painter->cells.cell_ns / painter->trace->sample_ns;

    bool are_apart = samples_per_cell < MAX_SAMPLE_AGE;
    struct tally all = {0};
    for (int x = 0; x < painter->cells.count; x++) {
        are_apart &= tallies[x].starts <= 1;
        tally_add(&all, &tallies[x]);
    }
    /* Where waiting is sampled too, the samples cover all the time, however many there are. */
    const bool samples_waits = tally_total(&all) - tally_cpu(&all) > tally_total(&all) / 10;
    for (int x = 0; x < painter->cells.count; x++) {
        const struct tally *tally = &tallies[x];
        if (!tally->is_occupied)
            continue;
        if (painter->timeline->shows_letters || samples_per_cell < 2 || are_apart) {
            put_letter(row, x, tally_dominant_state(tally));
            continue;
        }
        /* Weights may be cycles, so they give only the part of the samples that ran. */
        const double running = (double)tally_cpu(tally) / (double)MAX(tally_total(tally), 1);
        const double covered =
            samples_waits ? 1 : fmin((double)tally->starts / (double)samples_per_cell, 1);
        put_mixture(row, x, tally, running * covered);
    }
}

/* The stack that stands for each column. */
struct stack_columns {
    struct frames *frames;
    struct frame_list *stacks; /* innermost first */
    int count;
};

static const struct frame_info *frame_at(const struct stack_columns *columns, int x, size_t depth)
{
    const struct frame_list *stack = &columns->stacks[x];
    return depth < stack->count
               ? frames_get(columns->frames, stack->items[stack->count - 1 - depth])
               : NULL;
}

static uint32_t function_at(const struct stack_columns *columns, int x, size_t depth)
{
    const struct frame_info *frame = frame_at(columns, x, depth);
    return frame ? frame->function : 0;
}

static void read_stacks(const struct painter *painter, lane_id samples,
                        struct stack_columns *columns)
{
    const struct tally *tallies = painter_read(painter, samples, 0, true);
    const int64_t sample_ns = painter->trace->sample_ns;
    const struct cells cells = painter->cells;
    /* Close in, a sample holds until the next is due. */
    struct tally held = pyramid_sum(trace_tracks(painter->trace, samples),
                                    (struct range){cells.start_ns - sample_ns, cells.start_ns});
    for (int x = 0; x < cells.count; x++) {
        if (tallies[x].is_occupied)
            held = tallies[x];
        const int64_t age_ns = viewport_cell(cells, x).start_ns - held.top.start_ns;
        if (held.is_occupied && age_ns < sample_ns + sample_ns / 8)
            frames_of_stack(columns->frames, held.top.label, &columns->stacks[x]);
    }
}

/* Where states are sampled, a wait has one sample however long it is, so its state speaks for it.
 * Nor does a stack outlast the last state. */
static void read_stacks_of_waits(const struct painter *painter, lane_id states,
                                 struct stack_columns *columns)
{
    const struct tally *tallies = painter_read(painter, states, 0, true);
    struct event wait = {0};
    for (int x = 0; x < columns->count; x++) {
        const struct mark *state = &tallies[x].top;
        if (!tallies[x].is_occupied)
            columns->stacks[x].count = 0;
        if (!tallies[x].is_occupied || state_uses_cpu(state->state))
            continue;
        if (!x || state->event != tallies[x - 1].top.event)
            wait = event_of_mark(painter->trace, state);
        frames_of_wait(columns->frames, wait.stack, &columns->stacks[x]);
    }
}

/* Whether nearly all stacks have one function at this depth, so that its row would say nothing. */
static bool is_shared(const struct stack_columns *columns, size_t depth)
{
    uint32_t leader = 0;
    int lead = 0, stack_count = 0, shared = 0;
    for (int x = 0; x < columns->count; x++) {
        if (!columns->stacks[x].count)
            continue;
        leader = lead ? leader : function_at(columns, x, depth);
        lead += function_at(columns, x, depth) == leader ? 1 : -1;
        stack_count++;
    }
    for (int x = 0; leader && x < columns->count; x++)
        shared += function_at(columns, x, depth) == leader;
    return stack_count && shared * 10 >= stack_count * 9;
}

/* Two bars of one function are one only if their callers are too. */
static bool continues_bar(const struct stack_columns *columns, int x, size_t depth)
{
    for (size_t above = 0; above < depth; above++)
        if (function_at(columns, x, above) != function_at(columns, x - 1, above))
            return false;
    return true;
}

static void paint_stack_row(const struct stack_columns *columns, size_t depth, bool shows_innermost,
                            struct area row)
{
    const struct frame_info *run = NULL;
    for (int x = 0, start = 0; x <= columns->count; x++) {
        const size_t count = x < columns->count ? columns->stacks[x].count : 0;
        const struct frame_info *frame =
            depth < count ? frame_at(columns, x, shows_innermost ? count - 1 : depth) : NULL;
        const bool continues =
            run && frame && frame->function == run->function && continues_bar(columns, x, depth);
        if (run && !continues)
            area_bar(area_part(row, start, 0, x - start, 1), text_of(run->name),
                     style_for_function(run->name, run->is_system));
        if (!continues)
            start = x;
        run = frame;
    }
}

/* Outermost at the top. Where stacks are deeper than the room, the rows that they all share go
 * first, and then the last row shows the innermost frame. */
static void paint_stacks(const struct painter *painter, lane_id samples, lane_id states,
                         struct area graph)
{
    struct stack_columns columns = {painter->frames, NULL, painter->cells.count};
    columns.stacks = xcalloc((size_t)columns.count, sizeof *columns.stacks);
    read_stacks(painter, samples, &columns);
    if (states && painter->trace->has_sampled_states)
        read_stacks_of_waits(painter, states, &columns);
    size_t deepest = 0, first = 0;
    for (int x = 0; x < columns.count; x++)
        deepest = MAX(deepest, columns.stacks[x].count);
    while (first + (size_t)graph.height < deepest && is_shared(&columns, first + 1))
        first++;
    for (int y = 0; y < graph.height; y++)
        paint_stack_row(&columns, first + (size_t)y, y == graph.height - 1, area_row(graph, y));
    for (int x = 0; x < columns.count; x++)
        ARRAY_CLEAR(&columns.stacks[x]);
    free(columns.stacks);
}

int64_t paint_thread(const struct painter *painter, lane_id thread, struct area graph,
                     struct area gutter)
{
    const struct trace *trace = painter->trace;
    const lane_id states = trace_child_of_kind(trace, thread, LANE_STATES);
    const lane_id samples = trace_shown_samples(trace, thread);
    if (states)
        paint_states(painter, states, area_row(graph, 0));
    else if (samples)
        paint_samples(painter, samples, area_row(graph, 0));

    if (painter->timeline->path)
        light_path(painter, thread, area_row(graph, 0));

    int y = states || samples;
    int64_t hidden_count = 0;
    EACH_CHILD_LANE (id, trace, thread) {
        const struct lane *part = trace_lane(trace, id);
        if (part->kind != LANE_INTERVALS || y >= graph.height)
            continue;
        /* Each leaves room for what comes after it. */
        const int share = samples ? 4 : part->next_sibling ? 2 : 1;
        const int rows = CLAMP(part->track_count, 1, (graph.height - y) / share);
        hidden_count += paint_spans(painter, id, area_part(graph, 0, y, graph.width, rows));
        if (y)
            area_text_right(gutter, y, text_of(part->title), STYLE_DIM);
        y += rows;
    }
    if (samples && y < graph.height) {
        paint_stacks(painter, samples, states, area_part(graph, 0, y, graph.width, graph.height));
        area_text_right(gutter, y, TEXT("Stacks"), STYLE_DIM);
    }
    return is_thread_of_slices(trace, thread) ? hidden_count : 0;
}

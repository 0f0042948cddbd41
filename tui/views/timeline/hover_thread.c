/* What a thread is doing at the cursor: its state or sample, why it waits, and where. */
#include "tui/views/timeline/hover.h"
#include "tui/widgets/wording.h"

#include "core/query/metrics.h"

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

/* Within one process, its name goes without saying. */
static void add_waker(struct trace *trace, const struct mark *state, owner_id thread,
                      struct buffer *text)
{
    const struct owner_info waker = owner_lookup(trace, thread);
    const lane_id lane = trace_thread_lane(trace, thread);
    buffer_printf(text, ", %s %s", waker_words(trace),
                  lane ? trace_lane(trace, lane)->title : waker.name.text);
    if (waker.process.text[0] &&
        waker.pid != owner_lookup(trace, trace_lane(trace, state->lane)->owner).pid)
        buffer_printf(text, " of %s", waker.process.text);
}

static void add_wakeup(struct trace *trace, const struct mark *state, struct buffer *text)
{
    struct wakeup wakeup;
    if (!find_wakeup(trace, state, &wakeup))
        return;
    if (wakeup.waker)
        add_waker(trace, state, wakeup.waker, text);
    else
        buffer_printf(text, ", then %s", trace_string(trace, wakeup.note));
}

/* The system call that a thread was in for the middle of a state. */
static bool call_during(struct trace *trace, lane_id thread, const struct mark *state,
                        struct mark *call)
{
    EACH_CHILD_LANE (part, trace, thread)
        if (trace_lane(trace, part)->kind == LANE_INTERVALS &&
            strcmp(trace_string(trace, trace_lane(trace, part)->name), "syscall") == 0)
            return mark_covering(trace_tracks(trace, part),
                                 state->start_ns + state->duration_ns / 2, call);
    return false;
}

/* Returns the stack that a waiting thread waits in, if that is known. */
static stack_id write_state(struct hover *hover, lane_id thread, lane_id states)
{
    struct trace *trace = hover->trace;
    const struct mark *selected = hover_selected_in(hover, states);
    struct tally tally = tally_at_cursor(hover->app, states, -1);
    if (!selected && !tally.is_occupied)
        return 0;
    struct buffer *text = hover_next_part(hover, "", STYLE_PLAIN);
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
        buffer_printf(text, " on %s", trace_cpu_title(trace, event.cpu).text);

    struct mark call;
    const bool is_waiting = state->state == STATE_BLOCKED || state->state == STATE_IDLE;
    const bool is_in_call = is_waiting && call_during(trace, thread, state, &call);
    if (is_in_call)
        buffer_printf(text, " in %s", trace_string(trace, call.label));
    if (is_waiting)
        add_wakeup(trace, state, text);
    else if (event.waker)
        add_waker(trace, state, event.waker, text);
    if (hover->depth != ONE_LINE && !event.waker)
        hover_message(hover, "note", event.message);
    if (hover->depth == ALL_LINES)
        hover_fields(hover, &event);
    if (trace->has_sampled_states)
        return event.stack;
    return is_in_call ? event_of_mark(trace, &call).stack : 0;
}

/* Close in, the cell may fall between two samples, and then the one before speaks for it. */
static stack_id write_sample(struct hover *hover, lane_id samples, bool has_states)
{
    struct trace *trace = hover->trace;
    const struct mark *selected = hover_selected_in(hover, samples);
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
    struct buffer *text = hover_next_part(hover, "", STYLE_PLAIN);
    if (trace_lane(trace, samples)->kind == LANE_WEIGHTS)
        buffer_printf(text, "%s only: ", trace_lane(trace, samples)->title);
    if (!selected && tally.starts > 1) {
        buffer_printf(text, "%s: ", format_counted(tally.starts, "sample").text);
        add_mixture(&tally, text);
        return sample->label;
    }
    const struct event event = event_of_mark(trace, sample);
    buffer_add_string(text, event.name ? trace_string(trace, event.name) : "Sample");
    if (event.cpu != NO_CPU)
        buffer_printf(text, " on %s", trace_cpu_title(trace, event.cpu).text);
    if (hover->depth != ONE_LINE)
        buffer_printf(
            text, ", sampled at %s, weight %s", format_time(sample->start_ns, NS_PER_US).text,
            metric_format(trace, trace_lane(trace, samples)->metric, sample->weight).text);
    return sample->label;
}

void hover_thread(struct hover *hover, lane_id thread)
{
    struct trace *trace = hover->trace;
    const lane_id states = trace_child_of_kind(trace, thread, LANE_STATES);
    const lane_id samples = trace_shown_samples(trace, thread);
    const struct mark *selected = hover_selected_in(hover, thread);
    if (selected && trace_lane(trace, selected->lane)->kind == LANE_INTERVALS) {
        hover_event(hover, selected, 0, false);
        return;
    }
    const stack_id waiting = states ? write_state(hover, thread, states) : 0;
    const stack_id sampled = samples && !waiting ? write_sample(hover, samples, states) : 0;
    hover_stack(hover, waiting ? waiting : sampled);

    EACH_CHILD_LANE (part, trace, thread) {
        if (trace_lane(trace, part)->kind != LANE_INTERVALS ||
            (hover->depth == ONE_LINE && !hover->label))
            continue;
        const struct tally tally = tally_at_cursor(hover->app, part, -1);
        if (tally.is_occupied)
            hover_event(hover, &tally.top, tally.starts - 1, hover->depth != ALL_LINES);
    }
}

#include "core/query/events/walk.h"

#include "core/base/arith.h"
#include "core/index/pyramid.h"
#include "core/query/event.h"

#define MAX_STATES_SINCE_WAKEUP 2000

struct mark mark_at_time(int64_t time_ns)
{
    return (struct mark){.start_ns = time_ns, .duration_ns = TIME_LIMIT_NS + 1};
}

static bool is_eligible(const struct walk *walk, const struct mark *from, const struct mark *mark)
{
    return !walk->keeps_label || mark->label == from->label;
}

/* The first mark after `from`, or the last before it, among those that start in the window. */
static bool search_window(const struct walk *walk, struct range window, struct mark *from)
{
    struct merge marks = {0};
    struct mark found = {0};
    bool is_found = false;
    merge_add_tracks(&marks, walk->tracks, window);
    for (const struct mark *mark; (mark = merge_next(&marks));) {
        const bool is_on_that_side =
            walk->direction == FORWARD ? mark_precedes(from, mark) : mark_precedes(mark, from);
        if (is_on_that_side && mark->start_ns >= window.start_ns && is_eligible(walk, from, mark)) {
            found = *mark;
            is_found = true;
            if (walk->direction == FORWARD)
                break;
        }
    }
    merge_clear(&marks);
    if (is_found)
        *from = found;
    return is_found;
}

bool walk_by_time(const struct walk *walk, struct mark *mark)
{
    if (walk->direction == FORWARD)
        return search_window(walk, (struct range){mark->start_ns, ALL_TIME.end_ns}, mark);
    /* Tracks read only forward, so look back through ever wider windows. */
    struct range window = {mark->start_ns + 1, 0};
    for (int64_t width_ns = NS_PER_US; window.start_ns > 0;
         width_ns = saturating_multiply(width_ns, 4)) {
        window = (struct range){MAX(window.start_ns - width_ns, 0), window.start_ns};
        if (search_window(walk, window, mark))
            return true;
    }
    return false;
}

static bool is_longer(const struct mark *a, const struct mark *b)
{
    return a->duration_ns != b->duration_ns ? a->duration_ns > b->duration_ns : mark_precedes(a, b);
}

/* Forward is toward shorter spans; from mark_at_time() it reaches the longest. */
static bool walk_by_length(const struct walk *walk, struct mark *mark)
{
    const struct mark from = *mark;
    const bool is_forward = walk->direction == FORWARD;
    bool is_found = false;
    for (int row = 0; row < walk->tracks.count; row++) {
        struct track_cursor cursor;
        track_cursor_init(&cursor, track_at(walk->tracks, row), ALL_TIME);
        while (track_cursor_next(&cursor)) {
            const struct mark *next = &cursor.mark;
            if (next->shape != MARK_SPAN || !is_eligible(walk, &from, next) ||
                !(is_forward ? is_longer(&from, next) : is_longer(next, &from)))
                continue;
            if (!is_found || is_longer(next, mark) == is_forward)
                *mark = *next;
            is_found = true;
        }
        track_cursor_clear(&cursor);
    }
    return is_found;
}

static bool holds_intervals(const struct lane *lane)
{
    return lane->kind == LANE_INTERVALS && lane->name && !lane->first_child;
}

bool walk_kind_by_length(struct trace *trace, lane_id lane, enum direction direction,
                         struct mark *mark)
{
    const struct lane *model = trace_lane(trace, lane);
    const struct mark from = *mark;
    bool is_found = false;
    EACH_LANE (other, trace) {
        const bool is_alike =
            holds_intervals(model) && holds_intervals(other) && other->name == model->name;
        struct mark next = from;
        if ((other != model && !is_alike) ||
            !walk_by_length(&(struct walk){trace_tracks(trace, other->id), direction}, &next))
            continue;
        if (!is_found || is_longer(&next, mark) == (direction == FORWARD))
            *mark = next;
        is_found = true;
    }
    return is_found;
}

bool mark_covering(struct tracks tracks, int64_t time_ns, struct mark *mark)
{
    const struct tally tally = pyramid_sum(tracks, (struct range){time_ns, time_ns + 1});
    if (tally.is_occupied)
        *mark = tally.top;
    return tally.is_occupied;
}

static bool is_waiting(const struct mark *state)
{
    return state->state == STATE_BLOCKED || state->state == STATE_IDLE;
}

/* The waker is recorded on the state that follows the wait, or with sampled states, on the wait. */
bool find_wakeup(struct trace *trace, const struct mark *state, struct wakeup *wakeup)
{
    if (trace->has_sampled_states) {
        *wakeup = (struct wakeup){mark_end(state), event_of_mark(trace, state).waker};
        return wakeup->waker != 0;
    }
    struct walk walk = {trace_tracks(trace, state->lane), FORWARD};
    struct mark woken = *state;
    if (is_waiting(state)) {
        if (!walk_by_time(&walk, &woken) || is_waiting(&woken))
            return false;
    } else {
        walk.direction = BACKWARD;
        struct mark before = woken;
        for (int steps = 0; walk_by_time(&walk, &before) && !is_waiting(&before); steps++) {
            if (steps == MAX_STATES_SINCE_WAKEUP)
                return false;
            woken = before;
        }
    }
    const struct event event = event_of_mark(trace, &woken);
    *wakeup = (struct wakeup){woken.start_ns, event.waker, event.message};
    return event.waker || event.message;
}

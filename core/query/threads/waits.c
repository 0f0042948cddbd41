#include "core/query/threads/waits.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/events/walk.h"

/* Telling whether a wait is parking takes several lookups, so only the longest are candidates:
 * this many more than were asked for. */
#define SPARE_CANDIDATES 4096

/* How far above the innermost frame a parking place's caller may be. */
#define PARKING_DEPTH 4

/* Where Darwin's threads sleep when they have no work. Both are parts of names. */
static const struct {
    const char *innermost, *caller;
} parking_places[] = {
    {"workq_kernreturn", NULL},
    {"start_wqthread", NULL},
    {"mach_msg", "CFRunLoopServiceMachPort"},
    {"mach_msg", "CFRunLoopRun"},
    {"kevent", "_dispatch_mgr"},
    {"sigsuspend", "_dispatch_sig_thread"},
    {"semaphore_timedwait", "_dispatch_worker_thread"},
};

struct finder {
    const struct selection *selection;
    struct frames *frames;
    struct pace pace;
    struct wait_list candidates;
    size_t most_candidates;
    int64_t least_amount; /* of a wait that can still be among them */
    struct frame_list stack;
};

static bool is_wait(enum state state)
{
    return state == STATE_BLOCKED || state == STATE_RUNNABLE || state == STATE_PREEMPTED ||
           state == STATE_IDLE;
}

static int compare_waits(const void *left, const void *right)
{
    const struct thread_wait *a = left, *b = right;
    if (a->amount != b->amount)
        return COMPARE(b->amount, a->amount);
    if (a->mark.start_ns != b->mark.start_ns)
        return COMPARE(a->mark.start_ns, b->mark.start_ns);
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return COMPARE(map_key(a->stack, a->state), map_key(b->stack, b->state));
}

static void keep_longest(struct finder *finder)
{
    ARRAY_SORT(&finder->candidates, compare_waits);
    if (finder->candidates.count > finder->most_candidates) {
        finder->candidates.count = finder->most_candidates;
        finder->least_amount = finder->candidates.items[finder->most_candidates - 1].amount + 1;
    }
}

static void offer(struct finder *finder, const struct thread_wait *wait)
{
    if (wait->amount < finder->least_amount)
        return;
    ARRAY_PUSH(&finder->candidates, *wait);
    if (finder->candidates.count / 2 > finder->most_candidates)
        keep_longest(finder);
}

/* Returns whether the thread has any states in the selection. */
static bool offer_intervals(struct finder *finder, owner_id thread)
{
    const struct range_set *time = selection_time_of(finder->selection, thread);
    struct scan scan = {selection_tracks(finder->selection, thread, LANE_STATES), time,
                        &finder->pace};
    bool has_states = false;
    for (const struct mark *mark; (mark = scan_next(&scan)); has_states = true) {
        const struct range whole = mark_range(mark);
        if (is_wait(mark->state) && mark->duration_ns >= finder->least_amount)
            offer(finder, &(struct thread_wait){thread, mark->state, BASIS_EXACT,
                                                range_set_overlap(time, whole), .mark = *mark});
    }
    scan_clear(&scan);
    return has_states;
}

static void offer_samples(struct finder *finder, owner_id thread)
{
    struct wait_list groups = {0};
    struct map positions = {0};
    struct scan scan = {selection_tracks(finder->selection, thread, LANE_SAMPLES),
                        selection_time_of(finder->selection, thread), &finder->pace};
    for (const struct mark *sample; (sample = scan_next(&scan));) {
        if (!is_wait(sample->state))
            continue;
        struct thread_wait *group = MAP_ITEM(
            &positions, map_key(sample->label, sample->state), &groups,
            (struct thread_wait){thread, sample->state, BASIS_ESTIMATED, .stack = sample->label});
        group->amount = MIN(saturating_add(group->amount, sample->weight), TIME_LIMIT_NS);
        group->sample_count++;
    }
    for (size_t i = 0; i < groups.count && pace_step(&finder->pace); i++)
        offer(finder, &groups.items[i]);
    scan_clear(&scan);
    map_clear(&positions);
    ARRAY_CLEAR(&groups);
}

static struct range instant(int64_t time_ns)
{
    return (struct range){time_ns, time_ns + 1};
}

/* The thread that ended a mark of a LANE_STATES, or made it Runnable, or blocks it; or 0. */
static owner_id wait_waker(struct trace *trace, const struct mark *state)
{
    if (state->state == STATE_RUNNABLE || trace->has_sampled_states)
        return event_of_mark(trace, state).waker;
    if (state->state != STATE_BLOCKED && state->state != STATE_IDLE)
        return 0;
    owner_id waker = 0;
    struct merge following = {0};
    merge_add_tracks(&following, trace_tracks(trace, state->lane), instant(mark_end(state)));
    for (const struct mark *next; !waker && (next = merge_next(&following));)
        if (next->start_ns == mark_end(state))
            waker = event_of_mark(trace, next).waker;
    merge_clear(&following);
    return waker;
}

/* The innermost of the thread's system calls and faults that is under way in mid-wait. */
static struct mark enclosing_call(struct trace *trace, const struct mark *wait)
{
    struct merge calls = {0};
    EACH_CHILD_LANE (lane, trace, trace_lane(trace, wait->lane)->parent)
        if (trace_lane(trace, lane)->kind == LANE_INTERVALS)
            merge_add_tracks(&calls, trace_tracks(trace, lane),
                             instant(wait->start_ns + wait->duration_ns / 2));
    struct mark innermost = {0};
    for (const struct mark *call; (call = merge_next(&calls));)
        if (call->duration_ns)
            innermost = *call;
    merge_clear(&calls);
    return innermost;
}

static void find_call(struct trace *trace, struct thread_wait *wait)
{
    const struct mark call = enclosing_call(trace, &wait->mark);
    wait->call = call.label;
    wait->stack = event_of_mark(trace, &call).stack;
    if (!wait->stack)
        wait->stack = event_of_mark(trace, &wait->mark).stack;
}

static bool frame_is_named(struct finder *finder, size_t depth, const char *part)
{
    return depth < finder->stack.count &&
           strstr(frames_get(finder->frames, finder->stack.items[depth])->name, part);
}

/* spindump's hang may be spent in a nested run loop, which looks like an idle one. */
static bool is_in_hang(struct trace *trace, const struct thread_wait *wait)
{
    const lane_id hangs = trace_child_with_role(trace, ROOT_LANE, ROLE_HANGS);
    struct mark hang;
    return trace->has_sampled_states && hangs &&
           mark_covering(trace_tracks(trace, hangs), wait->mark.start_ns, &hang) &&
           event_of_mark(trace, &hang).owner == wait->thread;
}

static bool is_parked(struct finder *finder, const struct thread_wait *wait)
{
    if (wait->state != STATE_BLOCKED)
        return wait->state == STATE_IDLE;
    if (is_in_hang(finder->selection->trace, wait))
        return false;
    frames_of_wait(finder->frames, wait->stack, &finder->stack);
    const char *call = trace_string(finder->selection->trace, wait->call);
    for (size_t i = 0; i < COUNT_OF(parking_places); i++) {
        const char *innermost = parking_places[i].innermost, *caller = parking_places[i].caller;
        if (!strstr(call, innermost) && !frame_is_named(finder, 0, innermost))
            continue;
        for (size_t depth = 1; depth <= PARKING_DEPTH; depth++)
            if (!caller || frame_is_named(finder, depth, caller))
                return true;
    }
    return false;
}

static void sort_out(struct finder *finder, struct waits *waits, size_t most)
{
    struct trace *trace = finder->selection->trace;
    ARRAY_EACH (struct thread_wait, wait, &finder->candidates) {
        if (!pace_steps(&finder->pace, STEPS_PER_SEEK) ||
            (waits->held_up.count == most && waits->parked.count == most))
            break;
        if (wait->basis == BASIS_EXACT)
            find_call(trace, wait);
        struct wait_list *list = is_parked(finder, wait) ? &waits->parked : &waits->held_up;
        if (list->count < most) {
            wait->waker = wait->basis == BASIS_EXACT ? wait_waker(trace, &wait->mark) : 0;
            wait->rival = rival_of_state(trace, &wait->mark);
            ARRAY_PUSH(list, *wait);
        }
    }
}

bool waits_find(struct waits *waits, const struct selection *selection, struct frames *frames,
                size_t most, const struct progress *progress)
{
    struct finder finder = {
        .selection = selection,
        .frames = frames,
        .pace = {progress, "Finding waits"},
        .most_candidates = MIN(most, SIZE_MAX - SPARE_CANDIDATES) + SPARE_CANDIDATES,
        .least_amount = 1,
    };
    for (owner_id thread = 0; thread < selection->owners.count; thread++)
        if (selection_has_owner(selection, thread) && !offer_intervals(&finder, thread))
            offer_samples(&finder, thread);
    keep_longest(&finder);
    sort_out(&finder, waits, most);
    ARRAY_CLEAR(&finder.candidates);
    ARRAY_CLEAR(&finder.stack);
    return !finder.pace.is_cancelled;
}

void waits_clear(struct waits *waits)
{
    ARRAY_CLEAR(&waits->held_up);
    ARRAY_CLEAR(&waits->parked);
}

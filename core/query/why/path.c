#include "core/query/why/path.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/why/reel.h"

/* It bounds the recursion. A wait that lies deeper stays on the path. */
#define MAX_CHAIN_LENGTH 1000

/* Of the subjects of one thread that have steps of their own. */
#define MAX_OVERLAP 16

/* How a wait ended. A change of priority can split one wait into several states. */
struct ending {
    struct range wait;
    owner_id waker;     /* 0 unless the path goes on there */
    struct mark waking; /* the waker's state then */
    string_id words;
};

/* The first samples of a thread, as far as they speak only for the time before a subject. */
struct passed_samples {
    int64_t next_ns; /* from where the others lie; 0 if none is passed */
    int64_t end_ns;  /* of the time that they speak for */
};

struct followed_thread {
    owner_id id;
    struct reel states, samples;
    ARRAY(struct reel) calls; /* one for each row of its system calls and faults */
    struct ending ending;     /* the last that was looked for */
    bool is_in_chain;
    struct passed_samples passed;
    int64_t subject_ends_ns[MAX_OVERLAP];
};

/* A beginning or an end of a subject that shares its steps. */
struct subject_bound {
    owner_id thread;
    bool was_handed_over;
    int64_t time_ns;
    int32_t difference;
};

struct follower {
    struct path *path;
    const struct selection *selection;
    struct trace *trace;
    struct pace pace;
    struct followed_thread **threads; /* by owner_id, made on first use */
    struct interner links;
    struct map scheduling_positions;
    bool has_only_samples;
    ARRAY(struct subject_bound) shared_bounds;

    /* What is being followed. */
    uint32_t subject, subject_count;
    bool was_handed_over; /* it began on another thread */
    int64_t stretch_start_ns;
    uint32_t staying_count; /* of the subjects, those that the stretch before had too */
    int chain_length;
};

static bool holds_calls(struct trace *trace, const struct lane *lane)
{
    const struct text kind = text_of(trace_string(trace, lane->name));
    return lane->kind == LANE_INTERVALS &&
           (text_is(kind, "syscall") || text_is(kind, "virtual-memory"));
}

static struct followed_thread *thread_of(struct follower *self, owner_id id)
{
    id = id < self->selection->owners.count ? id : 0;
    if (self->threads[id])
        return self->threads[id];
    struct trace *trace = self->trace;
    const lane_id lane = selection_lane_of(self->selection, id);
    struct followed_thread *thread = self->threads[id] = xcalloc(1, sizeof *thread);
    thread->id = id;
    thread->states = reel_of(selection_tracks(self->selection, id, LANE_STATES));
    thread->samples =
        reel_of(trace_tracks(trace, trace_samples_of(trace, lane, trace->default_metric)));
    EACH_CHILD_LANE (part, trace, lane) {
        const struct tracks tracks = trace_tracks(trace, part);
        for (int row = 0; row < tracks.count && holds_calls(trace, trace_lane(trace, part)); row++)
            ARRAY_PUSH(&thread->calls, (struct reel){tracks, row, 1});
    }
    return thread;
}

static void free_thread(struct followed_thread *thread)
{
    if (!thread)
        return;
    reel_clear(&thread->states);
    reel_clear(&thread->samples);
    ARRAY_EACH (struct reel, reel, &thread->calls)
        reel_clear(reel);
    ARRAY_CLEAR(&thread->calls);
    free(thread);
}

/* Its position in the path's, from 1. */
static uint32_t find_scheduling(struct follower *self, string_id fields)
{
    return MAP_POSITION(&self->scheduling_positions, fields, &self->path->schedulings,
                        scheduling_of(self->trace, fields));
}

static struct priority priority_in(struct follower *self, string_id fields)
{
    const uint32_t position = find_scheduling(self, fields);
    return self->path->schedulings.items[position - 1].priority;
}

/* ---- From samples ---- */

static void add_estimate(struct follower *self, struct critical_step step, struct range within)
{
    step.range.start_ns = MAX(step.range.start_ns, within.start_ns);
    step.range.end_ns = MIN(step.range.end_ns, within.end_ns);
    if (range_length(step.range) <= 0)
        return;
    struct path *path = self->path;
    struct critical_step *last =
        step.range.start_ns > within.start_ns ? &path->steps.items[path->steps.count - 1] : NULL;
    if (last && last->state == step.state)
        last->range.end_ns = step.range.end_ns;
    else
        ARRAY_PUSH(&path->steps, step);
}

static int64_t span_of(const struct mark *sample)
{
    return CLAMP(sample->weight, 1, TIME_LIMIT_NS);
}

static int64_t end_of(const struct mark *sample)
{
    return sample->start_ns + (span_of(sample) + 1) / 2;
}

/* Weights can vary, as perf's do, so any earlier sample may be heavy enough to reach the time.
 * Subjects come in order, so each goes on from the one before. */
static void pass_samples(struct follower *self, struct followed_thread *thread, int64_t time_ns)
{
    struct passed_samples *passed = &thread->passed;
    if (passed->end_ns > time_ns)
        *passed = (struct passed_samples){0};
    for (struct mark sample; reel_find(&thread->samples, passed->next_ns, &sample) &&
                             end_of(&sample) <= time_ns && pace_step(&self->pace);)
        *passed =
            (struct passed_samples){sample.start_ns + 1, MAX(passed->end_ns, end_of(&sample))};
}

/* A sample speaks for the time around it, and reaches back to one that came a little early. Those
 * just outside the range count too, or a subject that is shorter than their spacing would mostly
 * seem not to run. One that counts anything else, even cycles, speaks for no time at all. */
static void estimate(struct follower *self, struct followed_thread *thread, struct range range)
{
    struct trace *trace = self->trace;
    const struct critical_step gap = {.subject = self->subject,
                                      .thread = thread->id,
                                      .subject_count = self->subject_count,
                                      .basis = BASIS_ESTIMATED};
    if (trace_metric(trace, trace->default_metric)->unit != UNIT_NS) {
        struct critical_step untimed = gap;
        untimed.range = range;
        untimed.state = STATE_UNKNOWN;
        add_estimate(self, untimed, range);
        return;
    }
    pass_samples(self, thread, range.start_ns);
    bool follows_sample = thread->passed.next_ns > 0;
    int64_t done_ns = follows_sample ? thread->passed.end_ns : range.start_ns;
    struct mark sample = {.start_ns = thread->passed.next_ns - 1};
    while (done_ns < range.end_ns && pace_step(&self->pace) &&
           reel_find(&thread->samples, sample.start_ns + 1, &sample)) {
        const int64_t span_ns = span_of(&sample);
        const bool is_on_time = follows_sample && sample.start_ns - span_ns <= done_ns;
        const int64_t start_ns = is_on_time ? done_ns : MAX(sample.start_ns - span_ns / 2, done_ns);
        struct critical_step step = gap;
        step.range = (struct range){done_ns, start_ns};
        add_estimate(self, step, range);

        done_ns = MAX(end_of(&sample), start_ns);
        step.range = (struct range){start_ns, done_ns};
        step.state = state_uses_cpu(sample.state) ? STATE_RUNNING : sample.state;
        step.lane = sample.lane;
        step.event = sample.event;
        add_estimate(self, step, range);
        follows_sample = true;
    }
    struct critical_step rest = gap;
    rest.range = (struct range){done_ns, range.end_ns};
    add_estimate(self, rest, range);
}

/* ---- From states ---- */

static void follow(struct follower *self, struct followed_thread *thread, struct range range,
                   link_id link);

static bool is_asleep(enum state state)
{
    return state == STATE_BLOCKED || state == STATE_IDLE;
}

/* Who made a thread enter this state. An idle CPU's thread, or one under an interrupt, only
 * happened to be there. */
static struct ending ending_at(struct follower *self, const struct mark *woken)
{
    const struct event event = event_of_mark(self->trace, woken);
    struct ending ending = {.words = woken->state == STATE_RUNNABLE ? event.message : 0};
    struct mark waking;
    if (event.waker &&
        reel_find_covering(&thread_of(self, event.waker)->states, woken->start_ns - 1, &waking) &&
        waking.state != STATE_IDLE && waking.state != STATE_INTERRUPTED) {
        ending.waker = event.waker;
        ending.waking = waking;
    }
    return ending;
}

static struct ending find_ending(struct follower *self, struct followed_thread *thread,
                                 const struct mark *wait)
{
    struct ending *known = &thread->ending;
    if (wait->start_ns >= known->wait.start_ns && mark_end(wait) <= known->wait.end_ns)
        return *known;
    struct range whole = mark_range(wait);
    struct mark next;
    bool has_next;
    while ((has_next = reel_find_covering(&thread->states, whole.end_ns, &next)) &&
           is_asleep(next.state) && pace_step(&self->pace))
        whole.end_ns = mark_end(&next);
    *known = has_next ? ending_at(self, &next) : (struct ending){0};
    known->wait = whole;
    return *known;
}

/* The innermost system call or fault that is under way in mid-wait. */
static void find_call(struct follower *self, struct followed_thread *thread,
                      const struct mark *wait, struct critical_step *step)
{
    struct mark innermost = {0}, call;
    ARRAY_EACH (struct reel, row, &thread->calls)
        if (reel_find_covering(row, wait->start_ns + wait->duration_ns / 2, &call) &&
            (!innermost.lane || mark_precedes(&innermost, &call)))
            innermost = call;
    if (!innermost.lane)
        return;
    const struct event event = event_of_mark(self->trace, &innermost);
    step->call = innermost.label;
    step->detail = event.message;
    step->stack = event.stack ? event.stack : step->stack;
}

/* Puts what the waker did in the place of a step, if the path can go there. */
static bool descend(struct follower *self, const struct critical_step *wait,
                    struct priority priority, const struct ending *ending)
{
    struct followed_thread *waker = thread_of(self, ending->waker);
    if (!ending->waker || waker->is_in_chain || self->chain_length == MAX_CHAIN_LENGTH)
        return false;
    const uint32_t key[] = {wait->link, wait->thread, waker->id, wait->call};
    bool is_new;
    const link_id id = interner_add(&self->links, KEY_OF(key), &is_new);
    if (is_new)
        ARRAY_PUSH(&self->path->links,
                   (struct path_link){wait->link, wait->thread, waker->id, wait->call});
    struct path_link *link = &self->path->links.items[id];
    const int64_t waited_ns = range_length(wait->range);
    link->total_ns = saturating_add(link->total_ns, step_total_ns(wait));
    if (waited_ns > link->longest_ns) {
        link->longest_ns = waited_ns;
        link->stack = wait->stack;
    }
    const struct priority waker_priority =
        priority.scale ? priority_in(self, event_of_mark(self->trace, &ending->waking).fields)
                       : priority;
    if (priority_is_lower(waker_priority, priority)) {
        link->inverted_ns = saturating_add(link->inverted_ns, step_total_ns(wait));
        link->waiter_priority = priority;
        link->waker_priority = waker_priority;
    }
    follow(self, waker, wait->range, id);
    return true;
}

/* A sampled wait names the thread that it is blocked on, whether or not it ever ends. */
static bool follow_blocker(struct follower *self, const struct mark *state,
                           struct critical_step *step)
{
    const struct event event = event_of_mark(self->trace, state);
    step->detail = event.message;
    step->stack = event.stack;
    struct ending ending = {.waker = event.waker};
    return event.waker &&
           reel_find(&thread_of(self, event.waker)->states, step->range.start_ns, &ending.waking) &&
           ending.waking.start_ns < step->range.end_ns &&
           descend(self, step, priority_in(self, event.fields), &ending);
}

static void add_state(struct follower *self, struct followed_thread *thread,
                      const struct mark *state, struct critical_step step)
{
    step.state = state->state;
    step.basis = basis_of_states(self->trace);
    step.lane = state->lane;
    step.event = state->event;
    if (step.range.start_ns == self->stretch_start_ns && state->start_ns < step.range.start_ns)
        step.repeat_count = self->staying_count;
    if (step.state == STATE_PREEMPTED) {
        const struct event event = event_of_mark(self->trace, state);
        step.rival = find_scheduling(self, event.fields);
        step.detail = event.message;
        step.stack = event.stack;
    } else if (self->trace->has_sampled_states) {
        if (follow_blocker(self, state, &step))
            return;
    } else if (is_asleep(step.state)) {
        const struct event event = event_of_mark(self->trace, state);
        step.call = step.state == STATE_BLOCKED ? event.message : 0;
        step.stack = event.stack;
        find_call(self, thread, state, &step);
        const struct ending ending = find_ending(self, thread, state);
        /* A thread with no work is held up by nobody, whatever its priority. */
        const string_id fields = step.state == STATE_BLOCKED ? event.fields : 0;
        if (descend(self, &step, priority_in(self, fields), &ending))
            return;
        step.ending = ending.words;
    }
    ARRAY_PUSH(&self->path->steps, step);
}

/* Work that is handed to a thread before its first state waits for whoever starts that thread. */
static void add_gap(struct follower *self, struct followed_thread *thread, struct critical_step gap)
{
    struct mark first;
    if ((gap.link || self->was_handed_over) && reel_find(&thread->states, 0, &first) &&
        first.start_ns >= gap.range.end_ns) {
        const struct ending ending = ending_at(self, &first);
        if (descend(self, &gap, (struct priority){0}, &ending))
            return;
    }
    ARRAY_PUSH(&self->path->steps, gap);
}

static void follow(struct follower *self, struct followed_thread *thread, struct range range,
                   link_id link)
{
    thread->is_in_chain = true;
    self->chain_length++;
    for (int64_t now_ns = range.start_ns; now_ns < range.end_ns && pace_step(&self->pace);) {
        struct critical_step step = {
            {now_ns, range.end_ns}, self->subject, link, thread->id, self->subject_count};
        struct mark state;
        const bool has_more = reel_find(&thread->states, now_ns, &state);
        if (has_more && state.start_ns <= now_ns && state.duration_ns) {
            step.range.end_ns = MIN(mark_end(&state), range.end_ns);
            add_state(self, thread, &state, step);
        } else {
            if (has_more)
                step.range.end_ns = CLAMP(state.start_ns, now_ns + 1, range.end_ns);
            add_gap(self, thread, step);
        }
        now_ns = step.range.end_ns;
    }
    self->chain_length--;
    thread->is_in_chain = false;
}

static int compare_subjects(const void *left, const void *right)
{
    const struct path_subject *a = left, *b = right;
    if (a->range.start_ns != b->range.start_ns)
        return COMPARE(a->range.start_ns, b->range.start_ns);
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(b->range.end_ns, a->range.end_ns);
}

static void follow_from(struct follower *self, owner_id id, struct range range)
{
    struct followed_thread *thread = thread_of(self, id);
    if (!thread->states.row_count && (thread->samples.row_count || self->has_only_samples))
        estimate(self, thread, range);
    else
        follow(self, thread, range, 0);
}

static bool takes_own_steps(struct followed_thread *thread, struct range range)
{
    for (size_t i = 0; i < MAX_OVERLAP; i++) {
        if (thread->subject_ends_ns[i] <= range.start_ns) {
            thread->subject_ends_ns[i] = range.end_ns;
            return true;
        }
    }
    return false;
}

static void follow_subject(struct follower *self, uint32_t position)
{
    const struct path_subject *subject = &self->path->subjects.items[position];
    const struct range range = subject->range;
    const bool was_handed_over = subject->began_on != 0;
    if (!takes_own_steps(thread_of(self, subject->thread), range) &&
        position != self->path->slowest) {
        ARRAY_PUSH(&self->shared_bounds,
                   (struct subject_bound){subject->thread, was_handed_over, range.start_ns, 1});
        ARRAY_PUSH(&self->shared_bounds,
                   (struct subject_bound){subject->thread, was_handed_over, range.end_ns, -1});
        return;
    }
    self->subject = position;
    self->subject_count = 1;
    self->was_handed_over = was_handed_over;
    follow_from(self, subject->thread, range);
}

static int compare_bounds(const void *left, const void *right)
{
    const struct subject_bound *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->was_handed_over != b->was_handed_over
               ? COMPARE(a->was_handed_over, b->was_handed_over)
               : COMPARE(a->time_ns, b->time_ns);
}

/* Each stretch between two bounds is followed once, and counts for all that are under way. */
static void follow_shared(struct follower *self)
{
    ARRAY_SORT(&self->shared_bounds, compare_bounds);
    int64_t count = 0, begun_count = 0;
    for (size_t i = 0; i + 1 < self->shared_bounds.count && pace_step(&self->pace); i++) {
        const struct subject_bound *bound = &self->shared_bounds.items[i];
        count += bound->difference;
        begun_count += bound->difference > 0;
        if (count <= 0 || bound[1].time_ns == bound->time_ns)
            continue;
        self->stretch_start_ns = bound->time_ns;
        self->staying_count = (uint32_t)MAX(count - begun_count, 0);
        begun_count = 0;
        self->subject = SHARED_STEP;
        self->subject_count = (uint32_t)count;
        self->was_handed_over = bound->was_handed_over;
        follow_from(self, bound->thread, (struct range){bound->time_ns, bound[1].time_ns});
    }
    ARRAY_CLEAR(&self->shared_bounds);
}

static void measure_subjects(struct path *path)
{
    const struct path_subject *subjects = path->subjects.items;
    for (uint32_t i = 0; i < path->subjects.count; i++) {
        path->total_ns = saturating_add(path->total_ns, range_length(subjects[i].range));
        if (range_length(subjects[i].range) > range_length(subjects[path->slowest].range))
            path->slowest = i;
    }
}

bool path_follow(struct path *path, const struct selection *selection,
                 const struct progress *progress)
{
    struct trace *trace = selection->trace;
    struct follower self = {
        .path = path,
        .selection = selection,
        .trace = trace,
        .pace = {progress, "Following the critical path"},
        .threads = xcalloc(selection->owners.count, sizeof(struct followed_thread *)),
        .has_only_samples = trace_has_lanes_of_kind(trace, LANE_SAMPLES) &&
                            !trace_has_lanes_of_kind(trace, LANE_STATES),
    };
    ARRAY_SORT(&path->subjects, compare_subjects);
    ARRAY_RESIZE(&path->links, 1);
    measure_subjects(path);
    for (uint32_t i = 0; i < path->subjects.count && pace_step(&self.pace); i++)
        follow_subject(&self, i);
    follow_shared(&self);
    path->links.items[0].total_ns = path->total_ns;

    for (size_t id = 0; id < selection->owners.count; id++)
        free_thread(self.threads[id]);
    free(self.threads);
    interner_clear(&self.links);
    map_clear(&self.scheduling_positions);
    return !self.pace.is_cancelled;
}

void path_clear(struct path *path)
{
    ARRAY_CLEAR(&path->subjects);
    ARRAY_CLEAR(&path->steps);
    ARRAY_CLEAR(&path->links);
    ARRAY_CLEAR(&path->schedulings);
    *path = (struct path){0};
}

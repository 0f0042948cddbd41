#include "core/query/why/causes.h"

#include "core/base/arith.h"
#include "core/query/calls/describe.h"
#include "core/query/why/reel.h"

/* What the steps of a pool have in common. The slowest subject has pools of its own, so that it can
 * be set against the others. It has no padding. */
struct pool_key {
    link_id link;
    owner_id thread;
    uint32_t state, basis;
    string_id call;
    stack_id stack;
    uint32_t is_slowest;
};

struct pool {
    struct pool_key key;
    int64_t total_ns, longest_ns;
    uint32_t step_count, longest_step;
    struct leader detail, ending, rival;
    double weight, shared_weight; /* of its samples, and of those that have been given their time */
    int64_t shared_ns;
};

/* The samples of one stack in one pool. */
struct sighting {
    uint32_t pool;
    stack_id stack;
    uint32_t count;
    double weight;
};

/* A function's weight in the last step in which it was sampled. */
struct standing {
    size_t step_number;
    double weight;
};

enum contest {
    POOL_DETAIL,
    POOL_ENDING,
    POOL_RIVAL,
    CAUSE_LINK,
    CAUSE_STACK,
    CAUSE_DETAIL,
    CAUSE_ENDING,
    CAUSE_RIVAL,
};

struct summer {
    struct causes *causes;
    struct path *path;
    const struct selection *selection;
    struct frames *frames;
    struct pace pace;
    struct interner pool_numbers, cause_numbers, vote_numbers;
    ARRAY(struct pool) pools;
    ARRAY(int64_t) votes;
    struct map sighting_positions, telling_frames, count_positions;
    ARRAY(struct sighting) sightings;
    ARRAY(struct standing) standings; /* by function */
    ARRAY(struct reel) samples;       /* by owner_id */
};

static bool is_entry_point(const char *name)
{
    return strcmp(name, "main") == 0 || strcmp(name, "_start") == 0 || strstr(name, "$main");
}

frame_id telling_frame(struct frames *frames, stack_id stack, enum state state)
{
    const bool is_running = state == STATE_RUNNING;
    struct frame_list list = {0};
    frames_of_stack(frames, stack, &list);
    frame_id innermost = 0, own = 0;
    bool is_entry = false; /* Swift's $main is inlined in a function named after the module */
    for (size_t depth = 0; depth < list.count && !own; depth++) {
        const struct frame_info *frame = frames_get(frames, list.items[depth]);
        is_entry |= is_entry_point(frame->name);
        if (frame->is_inlined)
            continue;
        innermost = innermost ? innermost : list.items[depth];
        if (frame_is_own(frame))
            own = is_running && is_entry ? innermost : list.items[depth];
        is_entry = false;
    }
    ARRAY_CLEAR(&list);
    return own || !is_running ? own : innermost;
}

static frame_id frame_of(struct summer *self, stack_id stack, enum state state)
{
    const uint64_t key = map_key(stack, state);
    if (!map_get(&self->telling_frames, key))
        map_put(&self->telling_frames, key, telling_frame(self->frames, stack, state) + 1);
    return map_get(&self->telling_frames, key) - 1;
}

static uint32_t function_of(struct summer *self, frame_id frame)
{
    return frame ? frames_get(self->frames, frame)->function : 0;
}

static void vote(struct summer *self, enum contest contest, uint32_t holder, struct leader *leader,
                 struct leader ballot)
{
    if (!ballot.value && contest != CAUSE_LINK)
        return;
    const uint32_t key[] = {contest, holder, ballot.value};
    bool is_new;
    const uint32_t number = interner_add(&self->vote_numbers, KEY_OF(key), &is_new);
    if (is_new)
        ARRAY_PUSH(&self->votes, 0);
    int64_t *sum_ns = &self->votes.items[number - 1];
    *sum_ns = saturating_add(*sum_ns, ballot.total_ns);
    if (*sum_ns > leader->total_ns)
        *leader = (struct leader){ballot.value, *sum_ns};
}

/* ---- From steps to pools ---- */

static uint32_t find_pool(struct summer *self, struct pool_key key)
{
    bool is_new;
    const uint32_t number = interner_add(&self->pool_numbers, KEY_OF(key), &is_new);
    if (is_new)
        ARRAY_PUSH(&self->pools, (struct pool){key});
    return number - 1;
}

static void add_sighting(struct summer *self, uint32_t pool, const struct mark *sample,
                         uint32_t count)
{
    struct sighting *sighting = MAP_ITEM(&self->sighting_positions, map_key(pool, sample->label),
                                         &self->sightings, (struct sighting){pool, sample->label});
    sighting->count += count;
    sighting->weight += (double)sample->weight * count;
    self->pools.items[pool].weight += (double)sample->weight * count;
}

/* The weight so far, within the step, of the sample's function. */
static double add_standing(struct summer *self, const struct critical_step *step,
                           const struct mark *sample)
{
    const size_t step_number = (size_t)(step - self->path->steps.items) + 1;
    const uint32_t function = function_of(self, frame_of(self, sample->label, step->state));
    if (function >= self->standings.count)
        ARRAY_RESIZE(&self->standings, (size_t)function + 1);
    struct standing *standing = &self->standings.items[function];
    if (standing->step_number != step_number)
        *standing = (struct standing){step_number};
    return standing->weight += (double)sample->weight;
}

static bool is_on_cpu(enum state state)
{
    return state == STATE_RUNNING || state == STATE_INTERRUPTED;
}

static struct reel *samples_of(struct summer *self, owner_id thread)
{
    struct trace *trace = self->selection->trace;
    struct reel *reel = &self->samples.items[thread];
    if (!reel->is_open)
        *reel = reel_of(trace_tracks(
            trace, trace_shown_samples(trace, selection_lane_of(self->selection, thread))));
    return reel;
}

/* Page faults, say, tell nothing of how running time divides among functions. */
static bool keeps_pace_with_time(enum unit unit)
{
    return unit == UNIT_NS || unit == UNIT_CYCLES || unit == UNIT_SAMPLES;
}

static void count_samples(struct summer *self, const struct critical_step *step)
{
    struct reel *samples = samples_of(self, step->thread);
    const struct trace *trace = self->selection->trace;
    if (trace_lane(trace, samples->tracks.lane)->metric != trace->default_metric)
        return;
    struct causes *causes = self->causes;
    struct mark sample = {.start_ns = step->range.start_ns - 1};
    while (reel_find(samples, sample.start_ns + 1, &sample) &&
           sample.start_ns < step->range.end_ns && pace_step(&self->pace)) {
        const frame_id frame = frame_of(self, sample.label, STATE_RUNNING);
        struct function_count *count = MAP_ITEM(&self->count_positions, function_of(self, frame),
                                                &causes->counts, (struct function_count){frame});
        count->weight += (double)sample.weight * step->subject_count;
    }
}

/* A profiler's timer interrupts the thread, so that is where the samples of its running fall. */
static void read_samples(struct summer *self, struct critical_step *step, struct pool_key key)
{
    if (key.basis == BASIS_EXACT && key.state == STATE_INTERRUPTED)
        key.state = STATE_RUNNING;
    struct reel *samples = samples_of(self, step->thread);
    const struct trace *trace = self->selection->trace;
    if (!keeps_pace_with_time(
            trace_metric(trace, trace_lane(trace, samples->tracks.lane)->metric)->unit))
        return;
    struct mark sample = {.start_ns = step->range.start_ns - 1};
    double most = 0;
    while (reel_find(samples, sample.start_ns + 1, &sample) &&
           sample.start_ns < step->range.end_ns && pace_step(&self->pace)) {
        const enum state state = sample.state ? sample.state : STATE_RUNNING;
        if (sample.weight <= 0 ||
            (is_on_cpu(state) ? !is_on_cpu(step->state) : state != step->state))
            continue;
        add_sighting(self, find_pool(self, key), &sample, step->subject_count);
        const double weight = add_standing(self, step, &sample);
        if (weight > most) {
            most = weight;
            step->stack = sample.label;
        }
    }
}

static void pool_step(struct summer *self, struct critical_step *step)
{
    /* Where a thread was when it lost the CPU is chance, and no cause. */
    const struct pool_key key = {step->link,
                                 step->thread,
                                 step->state,
                                 step->basis,
                                 step->call,
                                 step->state == STATE_PREEMPTED ? 0 : step->stack,
                                 step->subject == self->path->slowest};
    const uint32_t position = find_pool(self, key);
    struct pool *pool = &self->pools.items[position];
    const int64_t step_ns = step_total_ns(step);
    pool->total_ns = saturating_add(pool->total_ns, step_ns);
    pool->step_count += step->subject_count - step->repeat_count;
    if (range_length(step->range) > pool->longest_ns) {
        pool->longest_ns = range_length(step->range);
        pool->longest_step = (uint32_t)(step - self->path->steps.items);
    }
    vote(self, POOL_DETAIL, position, &pool->detail, (struct leader){step->detail, step_ns});
    vote(self, POOL_ENDING, position, &pool->ending, (struct leader){step->ending, step_ns});
    vote(self, POOL_RIVAL, position, &pool->rival, (struct leader){step->rival, step_ns});
    const bool lacks_cpu = step->state == STATE_PREEMPTED || step->state == STATE_RUNNABLE;
    if (step_is_untimed(step))
        count_samples(self, step);
    else if (step->state && !step->stack && !lacks_cpu)
        read_samples(self, step, key);
}

/* ---- From pools to causes ---- */

static frame_id innermost_frame(struct frames *frames, stack_id stack)
{
    struct frame_list list = {0};
    frames_of_wait(frames, stack, &list);
    const frame_id frame = list.count ? list.items[0] : 0;
    ARRAY_CLEAR(&list);
    return frame;
}

static struct cause *find_cause(struct summer *self, const struct pool *pool, stack_id stack)
{
    const struct pool_key *common = &pool->key;
    const bool names_call = common->state == STATE_BLOCKED && !common->call &&
                            (!common->stack || common->basis == BASIS_ESTIMATED);
    struct cause cause = {
        .thread = common->thread,
        .state = (enum state)common->state,
        .basis = (enum basis)common->basis,
        .call = common->call,
        .call_frame = names_call ? innermost_frame(self->frames, stack) : 0,
        .function = frame_of(self, stack, (enum state)common->state),
        .longest_step = pool->longest_step,
    };
    const uint32_t key[] = {cause.thread, cause.state, cause.call,
                            function_of(self, cause.call_frame), function_of(self, cause.function)};
    bool is_new;
    cause.number = interner_add(&self->cause_numbers, KEY_OF(key), &is_new);
    if (is_new)
        ARRAY_PUSH(&self->causes->list, cause);
    return &self->causes->list.items[cause.number - 1];
}

static void add_part(struct summer *self, const struct pool *pool, struct cause_part part)
{
    if (part.total_ns <= 0)
        return;
    struct cause *cause = find_cause(self, pool, part.stack);
    const uint32_t number = cause->number;
    part.cause = number - 1;
    part.link = pool->key.link;
    ARRAY_PUSH(&self->causes->parts, part);

    cause->total_ns = saturating_add(cause->total_ns, part.total_ns);
    if (pool->key.is_slowest)
        cause->slowest_ns += part.total_ns;
    if (part.stack && !pool->key.stack)
        cause->basis = BASIS_ESTIMATED;
    if (pool->longest_ns > range_length(self->path->steps.items[cause->longest_step].range))
        cause->longest_step = pool->longest_step;
    vote(self, CAUSE_LINK, number, &cause->link, (struct leader){part.link, part.total_ns});
    vote(self, CAUSE_STACK, number, &cause->stack, (struct leader){part.stack, part.total_ns});
    vote(self, CAUSE_DETAIL, number, &cause->detail, pool->detail);
    vote(self, CAUSE_ENDING, number, &cause->ending, pool->ending);
    vote(self, CAUSE_RIVAL, number, &cause->rival, pool->rival);
}

/* Each share ends where the weight so far falls, so that rounding loses no nanosecond. */
static void share_out(struct summer *self)
{
    for (size_t i = 0; i < self->sightings.count && pace_step(&self->pace); i++) {
        const struct sighting *sighting = &self->sightings.items[i];
        struct pool *pool = &self->pools.items[sighting->pool];
        pool->shared_weight += sighting->weight;
        const double due_ns = (double)pool->total_ns * (pool->shared_weight / pool->weight);
        const int64_t end_ns = due_ns < (double)pool->total_ns ? (int64_t)due_ns : pool->total_ns;
        add_part(self, pool,
                 (struct cause_part){.stack = sighting->stack,
                                     .count = sighting->count,
                                     .total_ns = end_ns - pool->shared_ns});
        pool->shared_ns = end_ns;
    }
    ARRAY_EACH (const struct pool, pool, &self->pools)
        add_part(self, pool,
                 (struct cause_part){.stack = pool->key.stack,
                                     .count = pool->step_count,
                                     .total_ns = pool->total_ns - pool->shared_ns});
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->number, b->number);
}

static int compare_counts(const void *left, const void *right)
{
    const struct function_count *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->frame, b->frame);
}

static void sort_causes(struct causes *causes)
{
    ARRAY_SORT(&causes->counts, compare_counts);
    ARRAY_SORT(&causes->list, compare_causes);
    uint32_t *positions = xcalloc(causes->list.count + 1, sizeof *positions);
    for (uint32_t i = 0; i < causes->list.count; i++)
        positions[causes->list.items[i].number - 1] = i;
    ARRAY_EACH (struct cause_part, part, &causes->parts)
        part->cause = positions[part->cause];
    free(positions);
}

bool causes_sum(struct causes *causes, struct path *path, const struct selection *selection,
                struct frames *frames, const struct progress *progress)
{
    struct summer self = {causes, path, selection, frames, {progress, "Summing the causes"}};
    ARRAY_RESIZE(&self.samples, selection->owners.count);
    for (size_t i = 0; i < path->steps.count && pace_step(&self.pace); i++)
        pool_step(&self, &path->steps.items[i]);
    share_out(&self);
    sort_causes(causes);

    ARRAY_EACH (struct reel, reel, &self.samples)
        reel_clear(reel);
    ARRAY_CLEAR(&self.samples);
    ARRAY_CLEAR(&self.standings);
    ARRAY_CLEAR(&self.sightings);
    ARRAY_CLEAR(&self.votes);
    ARRAY_CLEAR(&self.pools);
    map_clear(&self.sighting_positions);
    map_clear(&self.telling_frames);
    map_clear(&self.count_positions);
    interner_clear(&self.pool_numbers);
    interner_clear(&self.cause_numbers);
    interner_clear(&self.vote_numbers);
    return !self.pace.is_cancelled;
}

const char *cause_call(const struct cause *cause, struct frames *frames)
{
    if (!cause->call_frame)
        return trace_string(frames->trace, cause->call);
    /* The stub of a system call has its name, after underscores. */
    const char *name = frames_get(frames, cause->call_frame)->name;
    return name + strspn(name, "_");
}

void cause_add_profile(struct profile *profile, const struct causes *causes,
                       const struct cause *cause)
{
    /* With no state, a tree shows the stacks of waits without being asked to. */
    struct strand strand = {cause->thread, STATE_NONE};
    ARRAY_EACH (const struct cause_part, part, &causes->parts)
        if (&causes->list.items[part->cause] == cause && part->stack)
            ARRAY_PUSH(&strand.stacks,
                       (struct weighted_stack){part->stack, part->count, part->total_ns});
    if (strand.stacks.count)
        ARRAY_PUSH(&profile->strands, strand);
}

void causes_clear(struct causes *causes)
{
    ARRAY_CLEAR(&causes->list);
    ARRAY_CLEAR(&causes->parts);
    ARRAY_CLEAR(&causes->counts);
}

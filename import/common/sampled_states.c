#include "import/common/sampled_states.h"

#include "core/base/arith.h"

struct sampled_states sampled_states_begin(struct writer *writer, int64_t step_ns)
{
    writer_set_weight_unit(writer, UNIT_NS);
    writer_set_sampled_states(writer, step_ns);
    const string_id name = writer_name(writer, TEXT("thread-state"));
    return (struct sampled_states){
        writer, step_ns, {name, writer_name(writer, TEXT("States")), PLACE_THREAD_STATE}};
}

static bool prolongs(const struct interval *state, const struct interval *last)
{
    return state->owner == last->owner && state->name == last->name &&
           state->start_ns == last->start_ns + last->duration_ns && state->stack == last->stack &&
           state->detail == last->detail && state->fields == last->fields;
}

static void add_state(struct sampled_states *states, const struct stretch *stretch)
{
    const struct interval state = {
        .start_ns = stretch->time.start_ns,
        .duration_ns = range_length(stretch->time),
        .name = stretch->state,
        .detail = stretch->detail,
        .fields = stretch->fields,
        .owner = stretch->owner,
        .waker = stretch->blocker,
        .cpu = NO_CPU,
        .stack = stretch->state == STATE_RUNNING ? 0 : stretch->stack,
    };
    if (prolongs(&state, &states->held)) {
        states->held.duration_ns += state.duration_ns;
    } else {
        sampled_states_finish(states);
        states->held = state;
    }
}

static void add_samples(struct sampled_states *states, const struct stretch *stretch, int64_t count)
{
    if (count - 1 > MAX_SPREAD_SAMPLES - states->spread_count) {
        writer_warn(states->writer, "samples-lumped",
                    "past the limit of %d samples, each stretch of one stack lies at its start",
                    MAX_SPREAD_SAMPLES);
        count = 1;
    }
    states->spread_count += count - 1;
    struct sample sample = {
        .time_ns = stretch->time.start_ns,
        .owner = stretch->owner,
        .cpu = NO_CPU,
        .state = stretch->state,
        .weight = saturating_multiply(stretch->step_count / count, states->step_ns),
        .stack = stretch->stack,
    };
    for (int64_t i = 0; i < count; i++, sample.time_ns += range_length(stretch->time) / count)
        writer_add_sample(states->writer, &sample);
}

void sampled_states_add(struct sampled_states *states, const struct stretch *stretch)
{
    const bool is_thread = writer_tid(states->writer, stretch->owner) != NO_TID;
    if (is_thread && range_length(stretch->time) > 0)
        add_state(states, stretch);
    add_samples(states, stretch,
                is_thread && stretch->state != STATE_RUNNING ? 1 : stretch->step_count);
}

void sampled_states_finish(struct sampled_states *states)
{
    if (states->held.owner)
        writer_add_interval(states->writer, &states->kind, &states->held);
    states->held = (struct interval){0};
}

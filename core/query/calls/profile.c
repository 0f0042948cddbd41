#include "core/query/calls/profile.h"

#include "core/base/arith.h"
#include "core/query/event.h"
#include "core/query/thread_time.h"

/* Its position, from 1. */
static uint32_t strand_number(struct profile *profile, owner_id thread, enum state state)
{
    return MAP_POSITION(&profile->strand_positions, map_key(thread, state), &profile->strands,
                        (struct strand){thread, state});
}

static inline void add_to(struct profile *profile, uint32_t number, stack_id stack, int64_t weight)
{
    struct strand *strand = &profile->strands.items[number - 1];
    const size_t count = strand->stacks.count;
    struct weighted_stack *last = count ? &strand->stacks.items[count - 1] : NULL;
    weight = MAX(weight, 0);
    if (last && last->stack == stack && last->count < UINT32_MAX &&
        (!profile->keeps_weights_apart || last->weight / last->count == weight)) {
        last->count++;
        last->weight = saturating_add(last->weight, weight);
    } else {
        ARRAY_PUSH(&strand->stacks, (struct weighted_stack){stack, 1, weight});
    }
}

void profile_add(struct profile *profile, stack_id stack, owner_id thread, int64_t weight)
{
    add_to(profile, strand_number(profile, thread, STATE_NONE), stack, weight);
}

/* Where states are sampled, a wait has one sample however long it is, so its state tells how much
 * of it is selected. Returns whether the thread has any such states. */
static bool add_sampled_waits(struct profile *profile, const struct selection *selection,
                              owner_id thread, struct pace *pace)
{
    struct trace *trace = selection->trace;
    if (!trace->has_sampled_states)
        return false;
    const struct range_set *time = selection_time_of(selection, thread);
    struct scan scan = {selection_tracks(selection, thread, LANE_STATES), time, pace};
    for (const struct mark *state; (state = scan_next(&scan));) {
        const int64_t waited_ns = mark_amount_within(state, time);
        if (state_uses_cpu(state->state) || !waited_ns)
            continue;
        const int64_t count = CLAMP(waited_ns / trace->sample_ns, 1, UINT32_MAX);
        const uint32_t number = strand_number(profile, thread, state->state);
        ARRAY_PUSH(
            &profile->strands.items[number - 1].stacks,
            (struct weighted_stack){event_of_mark(trace, state).stack, (uint32_t)count, waited_ns});
    }
    scan_clear(&scan);
    return selection_tracks(selection, thread, LANE_STATES).count > 0;
}

bool profile_add_samples(struct profile *profile, const struct selection *selection,
                         const struct progress *progress)
{
    struct pace pace = {progress, "Reading samples"};
    for (owner_id thread = 0; thread < selection->owners.count; thread++) {
        if (!selection_has_owner(selection, thread))
            continue;
        const bool has_waits = add_sampled_waits(profile, selection, thread, &pace);
        struct scan scan = {selection_tracks(selection, thread, LANE_SAMPLES),
                            selection_time_of(selection, thread), &pace};
        uint32_t numbers[STATE_LIMIT] = {0};
        for (const struct mark *sample; (sample = scan_next(&scan));) {
            if (has_waits && !state_uses_cpu(sample->state))
                continue;
            if (!numbers[sample->state])
                numbers[sample->state] = strand_number(profile, thread, sample->state);
            add_to(profile, numbers[sample->state], sample->label, sample->weight);
        }
        scan_clear(&scan);
    }
    return !pace.is_cancelled;
}

bool profile_knows_states(const struct profile *profile)
{
    ARRAY_EACH (const struct strand, strand, &profile->strands)
        if (strand->state != STATE_NONE)
            return true;
    return false;
}

bool profile_has_waits(const struct profile *profile)
{
    ARRAY_EACH (const struct strand, strand, &profile->strands)
        if (!state_uses_cpu(strand->state))
            return true;
    return false;
}

void profile_clear(struct profile *profile)
{
    ARRAY_EACH (struct strand, strand, &profile->strands)
        ARRAY_CLEAR(&strand->stacks);
    ARRAY_CLEAR(&profile->strands);
    map_clear(&profile->strand_positions);
}

#include "core/query/profile.h"

#include "core/base/arith.h"

static struct strand *strand_for(struct profile *profile, owner_id thread, enum state state)
{
    uint32_t position = map_get(&profile->strand_positions, map_key(thread, state));
    if (!position) {
        ARRAY_PUSH(&profile->strands, (struct strand){thread, state});
        position = (uint32_t)profile->strands.count;
        map_put(&profile->strand_positions, map_key(thread, state), position);
    }
    return &profile->strands.items[position - 1];
}

void profile_add(struct profile *profile, stack_id stack, owner_id thread, enum state state,
                 int64_t weight)
{
    struct strand *strand = strand_for(profile, thread, state);
    const size_t count = strand->stacks.count;
    struct weighted_stack *last = count ? &strand->stacks.items[count - 1] : NULL;
    weight = MAX(weight, 0);
    if (last && last->stack == stack && last->count < UINT32_MAX) {
        last->count++;
        last->weight = saturating_add(last->weight, weight);
    } else {
        ARRAY_PUSH(&strand->stacks, (struct weighted_stack){stack, 1, weight});
    }
}

bool profile_add_samples(struct profile *profile, const struct selection *selection,
                         const struct progress *progress)
{
    struct pace pace = {progress, "Reading samples"};
    for (owner_id thread = 0; thread < selection->owners.count; thread++) {
        if (!selection_has_owner(selection, thread))
            continue;
        struct scan scan = {selection_tracks(selection, thread, LANE_SAMPLES),
                            selection_time_of(selection, thread), &pace};
        for (const struct mark *sample; (sample = scan_next(&scan));)
            profile_add(profile, sample->label, thread, sample->state, sample->weight);
        scan_clear(&scan);
    }
    return !pace.is_cancelled;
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

#include "core/query/calls/stack_search.h"

/* `verdicts` maps a function to 1 + whether it matches. */
static bool frame_matches(struct stack_table *stacks, frame_id frame, struct text text,
                          struct map *verdicts)
{
    const function_id id = stack_table_function_of(stacks, frame);
    if (!map_get(verdicts, id)) {
        const struct function function = stack_table_function(stacks, id);
        const bool matches = text_contains(text_of(function.name), text) ||
                             text_contains(text_of(function.image), text);
        map_put(verdicts, id, 1U + matches);
    }
    return map_get(verdicts, id) > 1;
}

/* Sets `involves` by stack_id. Callers come first, so one pass reaches all below a match. */
static void flag_stacks(bool *involves, struct stack_table *stacks, struct text text,
                        struct pace *pace)
{
    struct map verdicts = {0};
    for (stack_id stack = 1; stack < stacks->links.count && pace_step(pace); stack++) {
        const struct stack_link link = stack_table_link(stacks, stack);
        const struct inlined_frames inlined = stack_table_inlined_in(stacks, link.frame);
        involves[stack] =
            involves[link.caller] || frame_matches(stacks, link.frame, text, &verdicts);
        for (size_t i = 0; i < inlined.count && !involves[stack]; i++)
            involves[stack] = frame_matches(stacks, inlined.items[i], text, &verdicts);
    }
    map_clear(&verdicts);
}

bool stack_search_text(struct profile *kept, const struct profile *all, struct stack_table *stacks,
                       struct text text, const struct progress *progress)
{
    if (!stack_table_load(stacks, progress))
        return false;
    struct pace pace = {progress, "Filtering stacks"};
    bool *involves = xcalloc(stacks->links.count, sizeof *involves);
    flag_stacks(involves, stacks, text, &pace);
    ARRAY_EACH (const struct strand, strand, &all->strands) {
        struct strand part = {strand->thread, strand->state};
        ARRAY_EACH (const struct weighted_stack, weighted, &strand->stacks)
            if (weighted->stack < stacks->links.count && involves[weighted->stack])
                ARRAY_PUSH(&part.stacks, *weighted);
        if (part.stacks.count)
            ARRAY_PUSH(&kept->strands, part);
    }
    free(involves);
    return !pace.is_cancelled;
}

bool stack_search_samples(struct extra_lane *lane, const struct selection *selection,
                          struct stack_test *test, unsigned states, const struct progress *progress)
{
    struct pace pace = {progress, "Finding its samples"};
    for (owner_id thread = 0; thread < selection->owners.count; thread++) {
        if (!selection_has_owner(selection, thread))
            continue;
        struct scan scan = {selection_tracks(selection, thread, LANE_SAMPLES),
                            selection_time_of(selection, thread), &pace};
        for (const struct mark *sample; (sample = scan_next(&scan));)
            if (states >> state_named(sample->state) & 1 && stack_test_passes(test, sample->label))
                extra_lane_add(lane, sample);
        scan_clear(&scan);
    }
    return !pace.is_cancelled;
}

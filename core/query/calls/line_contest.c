#include "core/query/calls/line_contest.h"

void line_contest_enter(struct line_contest *contest, const struct stack_table *stacks,
                        uint32_t owner, frame_id frame)
{
    if (frame >= contest->numbers.count)
        ARRAY_RESIZE(&contest->numbers, stacks->function_of_frame.count);
    ARRAY_PUSH(&contest->contenders, (struct contender){owner, frame});
    contest->numbers.items[frame] = (uint32_t)contest->contenders.count;
}

static int compare_places(const struct contender *a, const struct contender *b)
{
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->info->line != b->info->line ? COMPARE(a->info->line, b->info->line)
                                          : strcmp(a->info->file, b->info->file);
}

static int compare_weights(const struct contender *a, const struct contender *b)
{
    return a->weight != b->weight ? COMPARE(a->weight, b->weight)
                                  : COMPARE(a->tie_break, b->tie_break);
}

/* The heaviest frame of a line comes first, and so stands for it. */
static int compare_contenders(const void *left, const void *right)
{
    const struct contender *a = left, *b = right;
    int order = compare_places(a, b);
    order = order ? order : compare_weights(b, a);
    return order ? order : COMPARE(a->frame, b->frame);
}

static bool beats(const struct contender *a, const struct contender *b)
{
    return !a->info->line != !b->info->line ? a->info->line != 0 : compare_weights(a, b) > 0;
}

void line_contest_decide(struct line_contest *contest, struct frames *frames)
{
    ARRAY_EACH (struct contender, contender, &contest->contenders) {
        contender->info = frames_get(frames, contender->frame);
        contest->numbers.items[contender->frame] = 0;
    }
    ARRAY_SORT(&contest->contenders, compare_contenders);
    struct contender *all = contest->contenders.items;
    size_t winner_count = 0;
    for (size_t next = 0; next < contest->contenders.count;) {
        struct contender line = all[next++];
        while (next < contest->contenders.count && compare_places(&line, &all[next]) == 0)
            contender_add(&line, all[next++]);
        if (!winner_count || all[winner_count - 1].owner != line.owner)
            all[winner_count++] = line;
        else if (beats(&line, &all[winner_count - 1]))
            all[winner_count - 1] = line;
    }
    contest->contenders.count = winner_count;
}

void line_contest_clear(struct line_contest *contest)
{
    ARRAY_CLEAR(&contest->contenders);
    ARRAY_CLEAR(&contest->numbers);
}

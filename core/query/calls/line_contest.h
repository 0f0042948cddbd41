/* Picks the frame that stands for a function: one on its heaviest line that is known.
 *
 * A line is many addresses, so the heaviest address may well lie on another. Several functions are
 * judged at once, each under a number of the caller's choosing. A zeroed contest is empty. */
#ifndef CORE_QUERY_CALLS_LINE_CONTEST_H
#define CORE_QUERY_CALLS_LINE_CONTEST_H

#include "core/base/arith.h"
#include "core/query/calls/stack_table.h"

struct contender {
    uint32_t owner;
    frame_id frame;
    int64_t weight, tie_break;
    const struct frame_info *info;
};

struct line_contest {
    ARRAY(struct contender) contenders;
    ARRAY(uint32_t) numbers; /* by frame_id: its position among those, from 1 */
};

static inline void contender_add(struct contender *sum, struct contender part)
{
    sum->weight = saturating_add(sum->weight, part.weight);
    sum->tie_break = saturating_add(sum->tie_break, part.tie_break);
}

/* Makes the place that line_contest_add() needs for a new frame. */
void line_contest_enter(struct line_contest *contest, const struct stack_table *stacks,
                        uint32_t owner, frame_id frame);

/* Adds to a frame's weights. A frame must always come with the same owner. */
static inline void line_contest_add(struct line_contest *contest, const struct stack_table *stacks,
                                    struct contender entry)
{
    if (!entry.frame || entry.frame >= stacks->function_of_frame.count)
        return;
    if (entry.frame >= contest->numbers.count || !contest->numbers.items[entry.frame])
        line_contest_enter(contest, stacks, entry.owner, entry.frame);
    contender_add(&contest->contenders.items[contest->numbers.items[entry.frame] - 1], entry);
}

/* Leaves one contender for each owner. Set their count to 0 to begin another contest. */
void line_contest_decide(struct line_contest *contest, struct frames *frames);

void line_contest_clear(struct line_contest *contest);

#endif

#include "core/query/thread_time.h"

#include "core/base/arith.h"
#include "core/index/pyramid.h"

/* Summing a range from the pyramid takes about as long as reading this many marks. */
#define MARKS_PER_PYRAMID_SUM 8192

const char *basis_name(enum basis basis)
{
    return basis == BASIS_EXACT ? "exact" : basis == BASIS_ESTIMATED ? "estimated" : NULL;
}

enum basis basis_of_states(const struct trace *trace)
{
    return trace->has_sampled_states ? BASIS_ESTIMATED : BASIS_EXACT;
}

enum unit basis_unit(const struct trace *trace, enum basis basis)
{
    return basis == BASIS_ESTIMATED ? trace->weight_unit : UNIT_NS;
}

int64_t mark_amount_within(const struct mark *mark, const struct range_set *time)
{
    return mark->shape == MARK_POINT ? mark->weight : range_set_overlap(time, mark_range(mark));
}

static struct tally sum_marks(struct tracks tracks, const struct range_set *time, struct pace *pace)
{
    struct tally sum = {0};
    struct scan scan = {tracks, time, pace};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        const int64_t amount = mark_amount_within(mark, time);
        sum.amount[mark->state] = saturating_add(sum.amount[mark->state], amount);
        sum.is_occupied = true;
    }
    scan_clear(&scan);
    return sum;
}

static struct tally sum_tracks(struct tracks tracks, const struct range_set *time,
                               struct pace *pace)
{
    if ((int64_t)time->count > tracks.mark_count / MARKS_PER_PYRAMID_SUM)
        return sum_marks(tracks, time, pace);
    struct tally sum = {0};
    for (size_t i = 0; i < time->count && pace_steps(pace, MARKS_PER_PYRAMID_SUM); i++) {
        const struct tally part = pyramid_sum(tracks, time->items[i]);
        tally_add(&sum, &part);
    }
    return sum;
}

struct thread_time thread_time_during(const struct selection *selection, owner_id thread,
                                      const struct range_set *time, struct pace *pace)
{
    struct thread_time result = {thread, basis_of_states(selection->trace)};
    struct tally sum = sum_tracks(selection_tracks(selection, thread, LANE_STATES), time, pace);
    if (!sum.is_occupied) {
        sum = sum_tracks(selection_tracks(selection, thread, LANE_SAMPLES), time, pace);
        result.basis = sum.is_occupied ? BASIS_ESTIMATED : BASIS_NONE;
    }
    memcpy(result.in_state, sum.amount, sizeof result.in_state);
    result.in_state[STATE_RUNNING] = tally_cpu(&sum);
    result.in_state[STATE_NONE] = 0;
    return result;
}

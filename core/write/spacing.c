#include "core/write/spacing.h"

#include "core/base/arith.h"
#include "core/index/packer.h"

#define VALUES_KEPT 4096

/* A recording of running threads alone still has a sample of each other at its start and end, and
 * now and then catches one as it blocks. */
#define LEAST_ROUNDS 8
#define LEAST_WAITING_PERCENT 10

#define TOLERATED_PERCENT 5

static void select_value(struct selected_values *values, int64_t value)
{
    if (values->seen_count++ & ((INT64_C(1) << values->stride_log2) - 1))
        return;
    if (values->kept.count == VALUES_KEPT) {
        for (size_t i = 0; i < VALUES_KEPT / 2; i++)
            values->kept.items[i] = values->kept.items[2 * i];
        values->kept.count /= 2;
        values->stride_log2++;
    }
    ARRAY_PUSH(&values->kept, value);
}

static int compare_int64(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* There must be a value. */
static int64_t median_of(const struct selected_values *values)
{
    int64_t sorted[VALUES_KEPT];
    memcpy(sorted, values->kept.items, values->kept.count * sizeof *sorted);
    qsort(sorted, values->kept.count, sizeof *sorted, compare_int64);
    return MIN(sorted[values->kept.count / 2], NS_PER_S);
}

void spacing_note(struct spacing *spacing, struct last_sample *last, const struct sample *sample,
                  enum unit unit, bool is_wall_time)
{
    const int64_t gap_ns = last->is_there ? sample->time_ns - last->time_ns : 0;
    const int64_t stated_ns = unit == UNIT_NS ? sample->weight : gap_ns;
    if (stated_ns > 0)
        select_value(&spacing->stated_ns, stated_ns);
    if (!sample->weight && unit == UNIT_NS)
        return; /* it was taken by no timer */
    const bool may_wait = is_wall_time || sample->state == STATE_BLOCKED;
    const bool is_round = gap_ns > 0 && last->may_wait && may_wait && unit == UNIT_NS;
    if (is_round)
        select_value(&spacing->rounds_ns, gap_ns);
    spacing->weights_vary |= spacing->weight && spacing->weight != sample->weight;
    spacing->weight = sample->weight;
    spacing->waiter_count += is_round && !last->has_waited;
    *last = (struct last_sample){true, may_wait, last->has_waited || is_round, sample->time_ns};
}

int64_t spacing_stated_ns(const struct spacing *spacing)
{
    return spacing->stated_ns.kept.count ? median_of(&spacing->stated_ns) : NS_PER_MS;
}

int64_t spacing_measured_ns(const struct spacing *spacing, bool is_wall_time)
{
    const struct selected_values *rounds = &spacing->rounds_ns;
    const bool has_rounds =
        is_wall_time ||
        (rounds->seen_count >= LEAST_ROUNDS * spacing->waiter_count &&
         rounds->seen_count * 100 >= spacing->stated_ns.seen_count * LEAST_WAITING_PERCENT);
    if (!has_rounds || rounds->seen_count < LEAST_ROUNDS || spacing->weights_vary)
        return 0;
    const int64_t median_ns = median_of(rounds), stated_ns = spacing_stated_ns(spacing);
    int64_t sum_ns = 0;
    ARRAY_EACH (const int64_t, gap_ns, &rounds->kept)
        sum_ns += *gap_ns <= LONGEST_WAITING_GAP_IN_ROUNDS * median_ns ? *gap_ns : median_ns;
    const int64_t mean_ns = sum_ns / (int64_t)rounds->kept.count;
    return llabs(mean_ns - stated_ns) * 100 > stated_ns * TOLERATED_PERCENT ? mean_ns : 0;
}

void spacing_clear(struct spacing *spacing)
{
    ARRAY_CLEAR(&spacing->stated_ns.kept);
    ARRAY_CLEAR(&spacing->rounds_ns.kept);
}

#include "core/query/findings/sums.h"

#include "core/query/events/during.h"

void event_sum_add(struct event_sum *sum, const struct mark *mark)
{
    if (!sum->count || mark->duration_ns > sum->longest.duration_ns ||
        (mark->duration_ns == sum->longest.duration_ns && mark_precedes(mark, &sum->longest)))
        sum->longest = *mark;
    sum->count++;
    sum->total_ns = saturating_add(sum->total_ns, mark->duration_ns);
}

struct event_sum *event_sums_at(struct event_sums *sums, uint32_t key)
{
    return MAP_ITEM(&sums->positions, key, sums, (struct event_sum){key});
}

static int compare_totals(const void *left, const void *right)
{
    const struct event_sum *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : mark_compare(&a->longest, &b->longest);
}

void event_sums_sort(struct event_sums *sums)
{
    ARRAY_SORT(sums, compare_totals);
}

void event_sums_clear(struct event_sums *sums)
{
    map_clear(&sums->positions);
    ARRAY_CLEAR(sums);
}

bool gather_events(struct inquiry *inquiry, const char *kind, struct instance_list *events)
{
    struct error lack = {0};
    return during_instances(events, inquiry->selection, kind, inquiry->pace.progress, &lack) ||
           error_is_set(&lack);
}

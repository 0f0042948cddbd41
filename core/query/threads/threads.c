#include "core/query/threads/threads.h"

#include "core/base/arith.h"
#include "core/query/event.h"

/* Looking up a row takes about as long as reading this many marks. */
#define MARKS_PER_ROW 32

static int compare_threads(const void *left, const void *right)
{
    const struct thread_time *a = left, *b = right;
    const int order = COMPARE(b->in_state[STATE_RUNNING], a->in_state[STATE_RUNNING]);
    return order ? order : COMPARE(a->thread, b->thread);
}

bool threads_measure(struct thread_list *threads, const struct selection *selection,
                     const struct progress *progress)
{
    struct pace pace = {progress, "Measuring threads"};
    for (owner_id thread = 0; thread < selection->owners.count; thread++) {
        if (!selection_has_owner(selection, thread))
            continue;
        struct thread_time time =
            thread_time_during(selection, thread, selection_time_of(selection, thread), &pace);
        const struct range_set *own_time = selection_own_time(selection, thread);
        if (own_time->count) {
            const struct thread_time own = thread_time_during(selection, thread, own_time, &pace);
            time.own_running = own.in_state[STATE_RUNNING];
            time.own_basis = own.basis;
        }
        if (time.basis)
            ARRAY_PUSH(threads, time);
    }
    ARRAY_SORT(threads, compare_threads);
    return !pace.is_cancelled;
}

static void measure_cores(struct thread_time *time, const struct selection *selection,
                          struct pace *pace)
{
    struct trace *trace = selection->trace;
    const struct range_set *selected = selection_time_of(selection, time->thread);
    const enum lane_kind kind = time->basis == BASIS_EXACT ? LANE_STATES : LANE_SAMPLES;
    struct scan scan = {selection_tracks(selection, time->thread, kind), selected, pace};
    for (const struct mark *mark; (mark = scan_next(&scan));) {
        if (!state_uses_cpu(mark->state) || !pace_steps(pace, MARKS_PER_ROW))
            continue;
        int64_t *sum = &time->on_cores[trace_cpu_kind(trace, event_of_mark(trace, mark).cpu)];
        *sum = saturating_add(*sum, mark_amount_within(mark, selected));
    }
    scan_clear(&scan);
}

bool threads_measure_cores(struct thread_list *threads, const struct selection *selection,
                           const struct progress *progress)
{
    struct pace pace = {progress, "Measuring cores"};
    if (selection->trace->cpu_kinds.count)
        ARRAY_EACH (struct thread_time, time, threads)
            measure_cores(time, selection, &pace);
    return !pace.is_cancelled;
}

double thread_core_percent(const struct thread_time *time, enum cpu_kind kind)
{
    const double known =
        (double)time->on_cores[CPU_PERFORMANCE] + (double)time->on_cores[CPU_EFFICIENCY];
    return known > 0 ? 100 * (double)time->on_cores[kind] /
                           (known + (double)time->on_cores[CPU_KIND_UNKNOWN])
                     : -1;
}

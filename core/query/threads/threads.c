#include "core/query/threads/threads.h"

#include "core/base/arith.h"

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
        const struct range_set *own_time = &selection->owners.items[thread].own_time;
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

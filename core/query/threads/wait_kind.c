#include "core/query/threads/wait_kind.h"

#include "core/base/arith.h"

/* How far above the innermost frame the function that takes a lock may be, kernel frames and all.
 */
#define LOCKING_DEPTH 24

static const struct wait_kind kinds[] = {
    {"psynch_mutexwait", "a mutex", "a mutex held by"},
    {"psynch_rw_", "a read-write lock", "a read-write lock held by"},
    {"psynch_cvwait", "a signal", "a signal from"},
    {"pthread_cond_", "a signal", "a signal from"},
    {"pthread_mutex_lock", "a mutex", "a mutex held by"},
    {"lll_lock_wait", "a mutex", "a mutex held by"},
    {"os_unfair_lock_lock", "a lock", "a lock held by"},
    {"pthread_join", "the end of a thread", "the end of"},
    {"workq_kernreturn", "work", "work from"},
};

static const struct wait_kind *kind_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(name, kinds[i].part))
            return &kinds[i];
    return NULL;
}

const struct wait_kind *wait_kind_of(struct frames *frames, string_id call, stack_id stack)
{
    const struct wait_kind *kind = kind_named(trace_string(frames->trace, call));
    struct frame_list list = {0};
    frames_of_wait(frames, stack, &list);
    for (size_t depth = 0; !kind && depth < MIN(list.count, LOCKING_DEPTH); depth++) {
        const struct frame_info *frame = frames_get(frames, list.items[depth]);
        if (!frame->is_system)
            break;
        kind = kind_named(frame->name);
    }
    ARRAY_CLEAR(&list);
    return kind;
}

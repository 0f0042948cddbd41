#include "import/record/tracing.h"

#include "core/base/alloc.h"
#include "core/base/text.h"

#include <errno.h>

#define FIRST_THREAD_ROOM 4096
#define MAX_THREAD_ROOM (1 << 20)
#define RELEASE_ATTEMPTS 3

/* kperf counts actions from 1 and timers from 0. */
#define ACTION 1
#define TIMER 0
#define SAMPLE_THREAD_AND_USER_STACK 0x9
#define SAMPLE_DEPTH 256

static int exchange(const struct tracing *tracing, enum kdebug_operation operation, void *buffer,
                    size_t *length)
{
    return tracing->kernel->kdebug(tracing->kernel->context, operation, 0, buffer, length);
}

static int order(const struct tracing *tracing, enum kdebug_operation operation, int value)
{
    return tracing->kernel->kdebug(tracing->kernel->context, operation, value, NULL, &(size_t){0});
}

static int mark_pid(const struct tracing *tracing, enum kdebug_operation operation, int pid)
{
    struct kernel_pid_switch mark = {.pid = (uint32_t)pid, .is_on = true};
    return exchange(tracing, operation, &mark, &(size_t){sizeof mark});
}

static int set_number(const struct tracing *tracing, const char *name, int number)
{
    return tracing->kernel->set(tracing->kernel->context, name, &number, sizeof number);
}

static bool fail_as_busy(const struct tracing *tracing, struct error *error)
{
    const struct kernel *kernel = tracing->kernel;
    char name[256] = "";
    int pid = 0;
    if (kernel->get(kernel->context, "ktrace.owning_pid", &pid, sizeof pid) || pid <= 0)
        return FAIL(error, "another process is tracing the kernel, and only one can; end "
                           "Instruments, ktrace or fs_usage and try again");
    const bool is_named =
        !kernel->get(kernel->context, "ktrace.configured_by", name, sizeof name - 1) && *name;
    return FAIL(error,
                "%s (pid %d) is tracing the kernel, and only one process can; end it and try again",
                is_named ? name : "another process", pid);
}

static bool check(const struct tracing *tracing, int code, const char *deed, struct error *error)
{
    if (code == EPERM)
        return FAIL(error, "only root can trace the kernel; run this with sudo");
    if (code == EBUSY)
        return fail_as_busy(tracing, error);
    return !code || FAIL(error, "the kernel would not %s: %s", deed, strerror(code));
}

static bool check_sampler(int code, const char *name, struct error *error)
{
    return !code ||
           FAIL(error,
                "the kernel would not sample (%s: %s); leave samples and waits out of --events",
                name, strerror(code));
}

static bool set_sampler(const struct tracing *tracing, const char *name, int number,
                        struct error *error)
{
    return check_sampler(set_number(tracing, name, number), name, error);
}

static bool set_sampler_of(const struct tracing *tracing, const char *name, uint64_t id,
                           uint64_t value, struct error *error)
{
    const uint64_t pair[] = {id, value};
    return check_sampler(tracing->kernel->set(tracing->kernel->context, name, pair, sizeof pair),
                         name, error);
}

bool tracing_claim(struct tracing *tracing, struct error *error)
{
    int code = set_number(tracing, "kperf.reset", 1);
    tracing->is_claimed = code != EPERM && code != EBUSY;
    tracing->has_touched_sampler = tracing->is_claimed && code != ENOENT;
    if (!code || code == ENOENT) /* a kernel without kperf can still trace */
        code = order(tracing, KDEBUG_REMOVE, 0);
    return check(tracing, code, "reset tracing", error);
}

static bool prepare_action(struct tracing *tracing, const struct tracing_plan *plan,
                           struct error *error)
{
    const struct kernel *kernel = tracing->kernel;
    const char *const count_name = "kperf.action.count";
    int count = 0; /* which outlasts a reset, and cannot be lowered */
    return check_sampler(kernel->get(kernel->context, count_name, &count, sizeof count), count_name,
                         error) &&
           (count >= ACTION || set_sampler(tracing, count_name, ACTION, error)) &&
           set_sampler_of(tracing, "kperf.action.samplers", ACTION, SAMPLE_THREAD_AND_USER_STACK,
                          error) &&
           set_sampler_of(tracing, "kperf.action.ucallstack_depth", ACTION, SAMPLE_DEPTH, error) &&
           (!plan->only_pid || set_sampler_of(tracing, "kperf.action.filter_by_pid", ACTION,
                                              (uint64_t)plan->only_pid, error));
}

static bool prepare_timer(struct tracing *tracing, uint64_t period_ticks, struct error *error)
{
    return set_sampler(tracing, "kperf.timer.count", TIMER + 1, error) &&
           set_sampler_of(tracing, "kperf.timer.period", TIMER, period_ticks, error) &&
           set_sampler_of(tracing, "kperf.timer.action", TIMER, ACTION, error);
}

/* It runs from the moment that it has an action, so the threshold comes first. */
static bool sample_waits(struct tracing *tracing, uint64_t threshold_ticks, struct error *error)
{
    const struct kernel *kernel = tracing->kernel;
    const char *const name = "kperf.lazy.wait_time_threshold";
    return check_sampler(
               kernel->set(kernel->context, name, &threshold_ticks, sizeof threshold_ticks), name,
               error) &&
           set_sampler(tracing, "kperf.lazy.wait_action", ACTION, error);
}

bool tracing_prepare(struct tracing *tracing, struct tracing_plan *plan, struct error *error)
{
    size_t filter_bytes = sizeof plan->types;
    return check(tracing, order(tracing, KDEBUG_SET_BUFFER, plan->buffer_records),
                 "size its buffer", error) &&
           check(tracing, order(tracing, KDEBUG_SET_UP, 0), "make a buffer of that size (--buffer)",
                 error) &&
           check(tracing, order(tracing, KDEBUG_SET_FLAGS, KDEBUG_NO_COPROCESSORS),
                 "leave out coprocessors", error) &&
           check(tracing, exchange(tracing, KDEBUG_SET_TYPE_FILTER, &plan->types, &filter_bytes),
                 "filter events", error) &&
           (!plan->only_pid || check(tracing, mark_pid(tracing, KDEBUG_ONLY_PID, plan->only_pid),
                                     "filter by process", error)) &&
           (!(plan->sample_period_ticks || plan->long_wait_ticks) ||
            prepare_action(tracing, plan, error)) &&
           (!plan->sample_period_ticks ||
            prepare_timer(tracing, plan->sample_period_ticks, error)) &&
           (!plan->long_wait_ticks || sample_waits(tracing, plan->long_wait_ticks, error));
}

bool tracing_exclude(struct tracing *tracing, int pid, struct error *error)
{
    const int code = mark_pid(tracing, KDEBUG_EXCLUDE_PID, pid);
    return code == ESRCH || check(tracing, code, "filter by process", error);
}

bool tracing_resume(struct tracing *tracing, struct error *error)
{
    return check(tracing, order(tracing, KDEBUG_ENABLE, 1), "start tracing", error);
}

bool tracing_start(struct tracing *tracing, const struct tracing_plan *plan, struct error *error)
{
    tracing->is_sampling = plan->sample_period_ticks != 0;
    return tracing_resume(tracing, error) &&
           (!tracing->is_sampling || set_sampler(tracing, "kperf.sampling", 1, error));
}

bool tracing_wait(struct tracing *tracing, int timeout_ms, struct error *error)
{
    const int code = exchange(tracing, KDEBUG_WAIT, NULL, &(size_t){(size_t)timeout_ms});
    return code == EINTR || check(tracing, code, "wait for events", error);
}

bool tracing_read(struct tracing *tracing, struct kernel_record *records, size_t *count,
                  struct error *error)
{
    size_t length = *count * sizeof *records;
    const int code = exchange(tracing, KDEBUG_READ, records, &length);
    *count = code ? 0 : length;
    return check(tracing, code, "give its events", error);
}

int kernel_thread_pid(const struct kernel_thread *thread)
{
    return thread->pid == 1 && strcmp(thread->process_name, "kernel_task") == 0 ? 0 : thread->pid;
}

bool tracing_list_threads(struct tracing *tracing, struct kernel_threads *threads,
                          struct error *error)
{
    /* The kernel does not say how much room it wants, only that this is too little. */
    int code = EINVAL;
    for (size_t room = FIRST_THREAD_ROOM; code == EINVAL && room <= MAX_THREAD_ROOM; room *= 2) {
        ARRAY_RESERVE(threads, room);
        size_t length = room * sizeof *threads->items;
        code = exchange(tracing, KDEBUG_READ_THREADS, threads->items, &length);
        threads->count = code ? 0 : length / sizeof *threads->items;
    }
    return check(tracing, code, "list its threads", error);
}

bool tracing_follow_exec(struct tracing *tracing, int pid, struct error *error)
{
    const int code = mark_pid(tracing, KDEBUG_ONLY_PID, pid);
    return code == ESRCH || check(tracing, code, "filter by process", error);
}

bool tracing_stop(struct tracing *tracing, struct error *error)
{
    return (!tracing->is_sampling || set_sampler(tracing, "kperf.sampling", 0, error)) &&
           check(tracing, order(tracing, KDEBUG_ENABLE, 0), "stop tracing", error);
}

/* Each reset also stops its part, and the second gives up ownership. */
static int reset_both(const struct tracing *tracing)
{
    const int sampler_code =
        tracing->has_touched_sampler ? set_number(tracing, "kperf.reset", 1) : 0;
    const int code = order(tracing, KDEBUG_REMOVE, 0);
    return code ? code : sampler_code;
}

bool tracing_release(struct tracing *tracing, struct error *error)
{
    int code = 0;
    for (int attempt = 0; tracing->is_claimed && attempt < RELEASE_ATTEMPTS; attempt++) {
        code = reset_both(tracing);
        tracing->is_claimed = code && code != EBUSY; /* which makes it another's to reset */
    }
    if (!tracing->is_claimed)
        return true;
    /* This matters more than whatever went wrong before. */
    const struct error earlier = *error;
    *error = (struct error){0};
    return FAIL(error,
                "%s%stracing could not be reset (%s) and may still be on; run `sudo ktrace reset`",
                earlier.message, error_is_set(&earlier) ? "; " : "", strerror(code));
}

/* A Mac's kernel as the recorder sees it, with the rules of xnu's kdebug.c, kern_ktrace.c and
 * kperf. A call that the real one would refuse gets the same errno. One that it would accept to the
 * caller's harm is noted in `violation`.
 *
 * Its clock stands still but for waits, during which the script's records fall due. */
#ifndef TESTS_SUPPORT_SIMULATED_KERNEL_H
#define TESTS_SUPPORT_SIMULATED_KERNEL_H

#include "core/base/hash.h"
#include "import/record/kernel.h"
#include "tests/support/capture.h"

/* In a script, the place where a thread comes on a CPU. The kernel logs a lazy sample there if it
 * is set to, and the thread has waited for long enough. */
#define SCRIPT_ON_CPU 0xFF000000

/* Comes before the records of a user stack, which are logged only if such a sample asked for one.
 */
#define SCRIPT_PENDED_STACK 0xFF000004

#define SIMULATED_TICKS_PER_MS 24000
#define SIMULATED_FIRST_TICK 1000000

/* The tick at that many milliseconds into the recording. */
#define TICK_AT_MS(ms) (SIMULATED_FIRST_TICK + (uint64_t)(ms)*SIMULATED_TICKS_PER_MS)

struct simulated_thread {
    uint64_t tid;
    int32_t pid;
    const char *process, *name;
    uint64_t born_tick;
};

struct simulated_sampler {
    int action_count, timer_count;
    uint64_t samplers, timer_action, period_ticks;
    int only_pid; /* -1 for all */
    bool is_on;
    int wait_action;
    uint64_t long_wait_ticks;
};

struct simulated_cache {
    uint64_t slide;
    uint8_t uuid[16];
};

struct simulation {
    struct kernel kernel;

    /* The machine, which a test describes. */
    ARRAY(struct simulated_thread) threads;
    ARRAY(struct kernel_region) regions;
    struct capture script; /* in order of time; the filters decide what is logged */
    struct simulated_cache system_cache, own_cache; /* the second if a process has another */
    uint64_t slept_ticks;                           /* by which the log's clock is ahead */
    const char *own_path;
    bool is_unprivileged, lacks_sampler, is_translated;
    int rival_pid; /* another process that owns tracing, or 0 */
    void (*before)(struct simulation *simulation, enum kdebug_operation operation);

    /* What goes wrong. */
    int failing_call; /* counted from 1 */
    int failure_count, failure_code;
    uint64_t overflow_tick; /* the first read from then on finds the buffer filling under it */

    /* The kernel's state. */
    uint64_t now_tick;
    bool owns_tracing, owns_sampler;
    size_t wanted_records, capacity; /* the second is 0 while there are no buffers */
    bool is_on, has_wrapped, has_filter;
    struct type_filter filter;
    enum kdebug_operation pid_mode; /* KDEBUG_ONLY_PID, KDEBUG_EXCLUDE_PID or 0 */
    ARRAY(int) marked_pids;
    int execing_pid;
    uint64_t exec_done_tick;
    struct simulated_sampler sampler;
    struct map left_cpu_tick, woken_tick; /* by tid, and from SIMULATED_FIRST_TICK - 1 */
    struct map has_pending_stack;
    bool is_in_lazy_block, skips_block;
    ARRAY(struct kernel_record) logged;
    size_t first_unread, next_in_script;

    /* For a test to look at. */
    int call_count;
    int64_t logged_count;
    size_t longest_wait_ms;
    const char *violation;
};

void simulation_init(struct simulation *simulation);
void simulation_clear(struct simulation *simulation);

/* Nothing runs, nothing is allocated and nobody is kept out. */
bool simulation_is_at_rest(const struct simulation *simulation);

/* The program's loader, with this kernel in place of the host's. Valid until the next call. */
const struct loader *simulation_loader(struct simulation *simulation);

#endif

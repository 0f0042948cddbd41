/* The threads of a perf recording: who they are, their states, and the CPUs that they run on.
 *
 * A recording of one program tells only what happened while its own threads were on a CPU. It names
 * other tasks, which are switched to or woken and never heard of again. So a task's rows are
 * written only once it has been seen at work, which is also when its process becomes known. */
#ifndef IMPORT_PERF_TASKS_H
#define IMPORT_PERF_TASKS_H

#include "core/base/hash.h"
#include "core/write/writer.h"

/* The idle tasks of all CPUs share it. They have no states. */
#define IDLE_TID 0

struct task {
    int64_t pid, tid;
    owner_id owner; /* 0 until it has been seen at work */
    struct buffer name;
    int64_t last_seen_ns;
    int32_t last_cpu;
    bool is_exiting;
    bool is_listed; /* in `active` */

    struct interval state; /* the present one; its name is 0 if that is not known */
    event_id cpu_row_id;   /* of its twin on a CPU, once a preview has shown that */
    struct interval held;  /* the one before, while there is no owner to write it for */

    /* A task can be woken on its way to sleep, before it has left the CPU. */
    struct {
        int64_t time_ns; /* or NO_TIME */
        owner_id waker;
    } early_wake;
};

typedef ARRAY(struct task *) task_list;

struct cpu_use {
    struct task *task;
    int64_t last_event_ns;
};

struct tasks {
    struct writer *writer;
    struct interval_kind thread_state, cpu_state;
    int64_t now_ns, previous_ns;
    int32_t cpu; /* of the event in hand, or NO_CPU */
    int64_t end_ns;

    bool has_switches;       /* without which no states are written */
    bool has_switch_records; /* which, unlike sched_switch, tell of every return to a CPU */
    bool has_task_records;   /* and so tells of every exit */
    bool is_partial;         /* it is known not to be of the whole system */

    struct map by_tid;        /* positions in `all`, from 1 */
    struct map by_kernel_tid; /* the same, where a PID namespace makes the two differ */
    task_list all;
    task_list active; /* all that have a state, and some that had */
    ARRAY(struct cpu_use) cpus;
};

void tasks_init(struct tasks *tasks, struct writer *writer);
void tasks_clear(struct tasks *tasks);

/* Call this for each event, before the rest. */
void tasks_advance(struct tasks *tasks, int64_t time_ns, int32_t cpu);

/* ---- Who is who. For NO_TID these give NULL, which all other functions accept. ---- */

/* A task that is at work, or that a record describes. The pid and the name may be missing. */
struct task *tasks_meet(struct tasks *tasks, int64_t pid, int64_t tid, struct text name);

/* A task that a tracepoint's arguments mention. */
struct task *tasks_mention(struct tasks *tasks, int64_t kernel_tid, struct text name);
void tasks_alias(struct tasks *tasks, const struct task *task, int64_t kernel_tid);

/* The one on the CPU of the event in hand. */
struct task *tasks_current(const struct tasks *tasks);

static inline owner_id task_owner(const struct task *task)
{
    return task ? task->owner : 0;
}

/* ---- States ---- */

/* It logged an event, so it is running. */
void tasks_see_running(struct tasks *tasks, struct task *task);

void tasks_switch_in(struct tasks *tasks, struct task *task);
void tasks_switch_out(struct tasks *tasks, struct task *task, enum state state, string_id reason,
                      stack_id stack);

/* Gives the task's present state its `fields`, if it is that state. */
void tasks_describe(struct task *task, enum state state, string_id fields);

/* What a wake-up's stack tells. In an interrupt, the task that logs it has no part in it. */
enum wake_source {
    WAKE_UNSURE,
    WAKE_BY_TASK,
    WAKE_BY_INTERRUPT,
};

void tasks_wake(struct tasks *tasks, struct task *task, const struct task *waker,
                enum wake_source source);
void tasks_exit(struct tasks *tasks, struct task *task);

/* Ends every state, since events of this CPU were lost. Returns when the loss may have begun. */
int64_t tasks_break(struct tasks *tasks);

/* Writes the present states as open intervals, and changes nothing. */
void tasks_show_open(const struct tasks *tasks);

/* The same, for good. */
void tasks_finish(struct tasks *tasks);

#endif

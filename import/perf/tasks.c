#include "import/perf/tasks.h"

#include "core/base/arith.h"

/* A switch takes a moment, in which the task that is leaving can still be sampled or woken. */
#define SWITCH_NS (50 * NS_PER_US)

#define LEAST_TIMER_LAG_NS (35 * NS_PER_US)
#define MOST_TIMER_LAG_NS (100 * NS_PER_US)

void tasks_init(struct tasks *tasks, struct writer *writer)
{
    *tasks = (struct tasks){.writer = writer, .cpu = NO_CPU};
    tasks->thread_state.name = writer_name(writer, TEXT("thread-state"));
    tasks->thread_state.title = writer_name(writer, TEXT("States"));
    tasks->thread_state.placement = PLACE_THREAD_STATE;
    tasks->cpu_state.name = writer_name(writer, TEXT("cpu-state"));
    tasks->cpu_state.placement = PLACE_CPU;
}

void tasks_clear(struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->all.count; i++) {
        buffer_clear(&tasks->all.items[i]->name);
        free(tasks->all.items[i]);
    }
    ARRAY_CLEAR(&tasks->all);
    ARRAY_CLEAR(&tasks->active);
    ARRAY_CLEAR(&tasks->cpus);
    map_clear(&tasks->by_tid);
    map_clear(&tasks->by_kernel_tid);
}

void tasks_advance(struct tasks *tasks, int64_t time_ns, int32_t cpu)
{
    if (tasks->cpu != NO_CPU)
        tasks->cpus.items[tasks->cpu].last_event_ns = tasks->now_ns;
    if (cpu != NO_CPU && (size_t)cpu >= tasks->cpus.count)
        ARRAY_RESIZE(&tasks->cpus, (size_t)cpu + 1);
    tasks->previous_ns = tasks->now_ns;
    tasks->now_ns = time_ns;
    tasks->cpu = cpu;
    tasks->end_ns = MAX(tasks->end_ns, time_ns);
}

/* ---- Who is who ---- */

static struct task *find_or_add(struct tasks *tasks, int64_t tid)
{
    const uint32_t position = map_get(&tasks->by_tid, (uint64_t)tid);
    if (position)
        return tasks->all.items[position - 1];
    struct task *task = xcalloc(1, sizeof *task);
    *task = (struct task){.pid = NO_PID, .tid = tid, .early_wake.time_ns = NO_TIME};
    ARRAY_PUSH(&tasks->all, task);
    map_put(&tasks->by_tid, (uint64_t)tid, (uint32_t)tasks->all.count);
    return task;
}

/* Whether the name is news. perf calls a task ":1234" if it knows no better. */
static bool rename_task(struct task *task, struct text name)
{
    if (!name.length || name.data[0] == ':' || text_equal(name, buffer_text(&task->name)))
        return false;
    buffer_set(&task->name, name);
    return true;
}

/* A process goes by the name of its first thread. */
static void write_name(struct writer *writer, const struct task *task)
{
    const struct text name = buffer_text(&task->name);
    const bool is_main = task->pid == task->tid;
    writer_name_owner(writer, task->owner, name, NAME_RECORDED);
    writer_name_owner(writer, writer_process(writer, task->pid), name,
                      is_main ? NAME_RECORDED : NAME_FALLBACK);
    if (is_main && task->tid != IDLE_TID)
        writer_set_main_thread(writer, task->owner);
}

struct task *tasks_meet(struct tasks *tasks, int64_t pid, int64_t tid, struct text name)
{
    if (tid == NO_TID)
        return NULL;
    struct task *task = find_or_add(tasks, tid);
    /* Another pid means that the tid has been used again. */
    const bool is_new = !task->owner || (pid != NO_PID && task->pid != NO_PID && pid != task->pid);
    if (is_new) {
        task->pid = pid;
        task->owner = writer_thread(tasks->writer, pid, tid);
    }
    if (rename_task(task, name) || is_new)
        write_name(tasks->writer, task);
    if (task->held.name) {
        task->held.owner = task->owner;
        writer_add_interval(tasks->writer, &tasks->thread_state, &task->held);
        task->held.name = STATE_NONE;
    }
    return task;
}

struct task *tasks_mention(struct tasks *tasks, int64_t kernel_tid, struct text name)
{
    if (kernel_tid == NO_TID)
        return NULL;
    const uint32_t position = map_get(&tasks->by_kernel_tid, (uint64_t)kernel_tid);
    struct task *task = position ? tasks->all.items[position - 1] : find_or_add(tasks, kernel_tid);
    if (!task->owner)
        rename_task(task, name);
    return task;
}

void tasks_alias(struct tasks *tasks, const struct task *task, int64_t kernel_tid)
{
    if (task && task->tid != kernel_tid)
        map_put(&tasks->by_kernel_tid, (uint64_t)kernel_tid,
                map_get(&tasks->by_tid, (uint64_t)task->tid));
}

struct task *tasks_current(const struct tasks *tasks)
{
    return tasks->cpu == NO_CPU ? NULL : tasks->cpus.items[tasks->cpu].task;
}

/* ---- States ---- */

static bool has_states(const struct task *task)
{
    return task && task->tid != IDLE_TID;
}

static void write_state(const struct tasks *tasks, struct task *task, bool is_open, int64_t end_ns)
{
    struct interval row = task->state;
    row.owner = task->owner;
    row.is_open |= is_open;
    row.duration_ns = end_ns - row.start_ns;
    if (!row.name || row.duration_ns <= 0 || !tasks->has_switches)
        return;
    task->state.id = writer_add_interval(tasks->writer, &tasks->thread_state, &row);
    if (row.cpu != NO_CPU) {
        row.cpu_state = STATE_RUNNING;
        row.id = task->cpu_row_id;
        task->cpu_row_id = writer_add_interval(tasks->writer, &tasks->cpu_state, &row);
    }
}

static void end_state(struct tasks *tasks, struct task *task, int64_t end_ns)
{
    struct interval *row = &task->state;
    if (row->name == STATE_RUNNING && row->cpu != NO_CPU)
        tasks->cpus.items[row->cpu].task = NULL;
    row->owner = task->owner;
    if (task->owner) {
        write_state(tasks, task, false, end_ns);
    } else {
        task->held = *row;
        task->held.duration_ns = end_ns - row->start_ns;
        if (row->name != STATE_RUNNABLE || end_ns <= row->start_ns)
            task->held.name = STATE_NONE;
    }
    /* Events may be a little out of order, but a task's states never overlap. */
    *row = (struct interval){.start_ns = MAX(end_ns, row->start_ns), .cpu = NO_CPU};
    task->cpu_row_id = 0;
}

/* For a state whose real end was not recorded. */
static void abandon_state(struct tasks *tasks, struct task *task, int64_t end_ns)
{
    task->state.is_open = true;
    end_state(tasks, task, end_ns);
}

static void enter(struct tasks *tasks, struct task *task, enum state state)
{
    end_state(tasks, task, tasks->now_ns);
    task->state.name = state;
    if (!task->is_listed)
        ARRAY_PUSH(&tasks->active, task);
    task->is_listed = true;
}

static void run(struct tasks *tasks, struct task *task)
{
    struct task *ousted = tasks_current(tasks);
    if (ousted)
        abandon_state(tasks, ousted, ousted->last_seen_ns);
    enter(tasks, task, STATE_RUNNING);
    task->state.cpu = task->last_cpu = tasks->cpu;
    task->last_seen_ns = tasks->now_ns;
    task->early_wake.time_ns = NO_TIME;
    if (tasks->cpu != NO_CPU)
        tasks->cpus.items[tasks->cpu].task = task;
}

static bool is_running_here(const struct tasks *tasks, const struct task *task)
{
    return task->state.name == STATE_RUNNING && task->state.cpu == tasks->cpu;
}

void tasks_see_running(struct tasks *tasks, struct task *task)
{
    if (!has_states(task))
        return;
    const enum state state = task->state.name;
    if (state == STATE_RUNNING && (tasks->has_switches || is_running_here(tasks, task))) {
        task->last_seen_ns = tasks->now_ns;
    } else if (!state || !tasks->has_switches) {
        run(tasks, task);
    } else if (!tasks->has_switch_records && tasks->now_ns - task->state.start_ns > SWITCH_NS) {
        writer_warn(tasks->writer, "perf-switch-missing",
                    "threads ran with no switch to them, first at %s, so their Running time is a "
                    "guess; record with --switch-events, and print with --show-switch-events",
                    format_time(tasks->now_ns, NS_PER_US).text);
        tasks->is_partial = true;
        run(tasks, task);
    }
}

/* Whether it has been Blocked since a wake-up that came just too early to keep it on its CPU. */
static bool was_woken_early(const struct task *task)
{
    return task->state.name == STATE_BLOCKED && task->early_wake.time_ns != NO_TIME &&
           task->state.start_ns - task->early_wake.time_ns <= SWITCH_NS;
}

void tasks_switch_in(struct tasks *tasks, struct task *task)
{
    tasks->has_switches = true;
    if (!has_states(task) || is_running_here(tasks, task))
        return;
    if (was_woken_early(task))
        task->state = (struct interval){.start_ns = task->state.start_ns,
                                        .name = STATE_RUNNABLE,
                                        .waker = task->early_wake.waker,
                                        .id = task->state.id,
                                        .cpu = NO_CPU};
    run(tasks, task);
}

void tasks_switch_out(struct tasks *tasks, struct task *task, enum state state, string_id reason,
                      stack_id stack)
{
    tasks->has_switches = true;
    tasks_see_running(tasks, task);
    /* Where both are recorded, a switch record repeats what sched_switch has just said. */
    if (!has_states(task) || (tasks->has_switch_records && task->state.name != STATE_RUNNING))
        return;
    enter(tasks, task, state);
    task->state.detail = reason;
    task->state.stack = stack;
    task->is_exiting &= state != STATE_TERMINATED;
}

void tasks_describe(struct task *task, enum state state, string_id fields)
{
    if (task && task->state.name == state)
        task->state.fields = fields;
}

/* A timer fires on the CPU where it was set, when the kernel's slack of 50 µs has passed too. Most
 * are set for whole milliseconds, and few other waits end at just such a moment. */
static bool looks_like_timeout(const struct tasks *tasks, const struct task *task)
{
    const int64_t waited_ns = tasks->now_ns - task->state.start_ns, over_ns = waited_ns % NS_PER_MS;
    return task->state.name == STATE_BLOCKED && task->last_cpu == tasks->cpu &&
           waited_ns > NS_PER_MS && over_ns >= LEAST_TIMER_LAG_NS && over_ns <= MOST_TIMER_LAG_NS;
}

void tasks_wake(struct tasks *tasks, struct task *task, const struct task *waker,
                enum wake_source source)
{
    if (!has_states(task) || task->state.name == STATE_RUNNABLE ||
        task->state.name == STATE_PREEMPTED)
        return;
    const owner_id waker_owner =
        has_states(waker) && source != WAKE_BY_INTERRUPT ? waker->owner : 0;
    if (task->state.name == STATE_RUNNING) {
        task->early_wake.time_ns = tasks->now_ns;
        task->early_wake.waker = waker == task ? 0 : waker_owner;
        return;
    }
    const bool may_be_timer =
        source == WAKE_UNSURE && waker_owner && looks_like_timeout(tasks, task);
    enter(tasks, task, STATE_RUNNABLE);
    task->state.waker = may_be_timer ? 0 : waker_owner;
    if (may_be_timer)
        task->state.detail = writer_name(tasks->writer, TEXT("probably made runnable by a timer"));
    else if (source == WAKE_BY_INTERRUPT || (waker && waker->tid == IDLE_TID))
        task->state.detail = writer_name(tasks->writer, TEXT("made runnable by an interrupt"));
}

/* A recording of the whole system goes on to the task's last switch. Any other ends here. */
void tasks_exit(struct tasks *tasks, struct task *task)
{
    if (has_states(task) && tasks->is_partial)
        enter(tasks, task, STATE_TERMINATED);
    else if (has_states(task))
        task->is_exiting = true;
}

int64_t tasks_break(struct tasks *tasks)
{
    const int64_t last_ns =
        tasks->cpu == NO_CPU ? tasks->previous_ns : tasks->cpus.items[tasks->cpu].last_event_ns;
    for (size_t i = 0; i < tasks->active.count; i++) {
        struct task *task = tasks->active.items[i];
        const bool runs_elsewhere =
            task->state.name == STATE_RUNNING && task->state.cpu != tasks->cpu;
        abandon_state(tasks, task, runs_elsewhere ? tasks->now_ns : last_ns);
        task->is_listed = false;
    }
    tasks->active.count = 0;
    return MIN(last_ns, tasks->now_ns);
}

void tasks_show_open(const struct tasks *tasks)
{
    /* Then a task that has fallen silent may well be gone. */
    const bool hides_exits = tasks->is_partial && !tasks->has_task_records;
    for (size_t i = 0; i < tasks->active.count; i++) {
        struct task *task = tasks->active.items[i];
        const bool may_be_gone =
            task->state.name == STATE_RUNNING && (hides_exits || task->is_exiting);
        if (task->owner)
            write_state(tasks, task, true, may_be_gone ? task->last_seen_ns : tasks->end_ns);
    }
}

void tasks_finish(struct tasks *tasks)
{
    /* Of the whole system, the tasks that were only mentioned at the very end are as real as any.
     */
    for (size_t i = 0; tasks->has_switches && !tasks->is_partial && i < tasks->active.count; i++) {
        const struct task *task = tasks->active.items[i];
        if (!task->owner && task->state.name && task->state.start_ns < tasks->end_ns)
            tasks_meet(tasks, NO_PID, task->tid, NO_TEXT);
    }
    tasks_show_open(tasks);
}

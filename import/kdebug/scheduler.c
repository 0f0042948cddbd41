/* Thread states and CPU lanes, from the scheduler's records. The rules follow xnu's sched_prim.c,
 * and give the rows that Instruments gives.
 *
 * A thread that is about to wait logs BLOCK and goes on running until the switch. It can be woken
 * in between, and then leaves the CPU Runnable. A state's name is its `enum state`. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

enum {
    EVENT_SWITCH = 0x01400000,
    EVENT_HANDOFF = 0x01400008,
    EVENT_MAKE_RUNNABLE = 0x01400018,
    EVENT_IDLE = 0x01400024,
    EVENT_BLOCK = 0x0140003C,
    EVENT_DISPATCH = 0x01400080,
    EVENT_QUANTUM_EXPIRED = 0x014000BC,
    EVENT_URGENT_AST = 0x0140011C,
};

/* Preempted, out of quantum, urgent or yielding. */
#define REASONS_TO_STAY_RUNNABLE 0x17

/* What DISPATCH says of the thread that has just left. */
enum {
    THREAD_WAITING = 0x01,
    THREAD_RUNNABLE = 0x04,
    THREAD_TERMINATING = 0x10,
    THREAD_IDLE = 0x80,
};

#define WAKE_TIMED_OUT 1

static event_id close_row(struct machine *machine, const struct interval_kind *kind,
                          struct interval *row)
{
    row->duration_ns = machine->now_ns - row->start_ns;
    const event_id id =
        row->name && row->duration_ns ? writer_add_interval(machine->writer, kind, row) : 0;
    *row = (struct interval){.start_ns = machine->now_ns, .cpu = NO_CPU};
    return id;
}

static bool has_states(const struct thread *thread)
{
    return thread->owner && !thread->is_idle;
}

static string_id wait_reason(const struct thread *thread)
{
    return thread->in_fault ? thread->in_fault : thread->in_call;
}

static void scheduler_write_wait(struct machine *machine, struct thread *thread)
{
    if (thread->last_wait.name && thread->last_wait.duration_ns)
        writer_add_interval(machine->writer, &machine->kinds.thread_state, &thread->last_wait);
    thread->last_wait.name = STATE_NONE;
    thread->is_wait_sampled = false;
}

/* kperf samples a wait as the thread comes back on a CPU, so its row is kept until that is past. */
static void keep_wait(struct machine *machine, struct thread *thread)
{
    struct interval *row = &thread->state;
    if (row->name != STATE_RUNNABLE)
        scheduler_write_wait(machine, thread);
    if (row->name == STATE_BLOCKED) {
        thread->last_wait = *row;
        thread->last_wait.duration_ns = machine->now_ns - row->start_ns;
        row->name = STATE_NONE;
    }
}

static void enter(struct machine *machine, struct thread *thread, enum state state)
{
    struct interval *row = &thread->state;
    if (row->name == state || !has_states(thread))
        return;
    if (machine->samples_waits)
        keep_wait(machine, thread);
    close_row(machine, &machine->kinds.thread_state, row);
    row->name = state;
    row->owner = thread->owner;
    if (state == STATE_RUNNING || state == STATE_INTERRUPTED) {
        row->cpu = machine->cpu->number;
    } else if (state == STATE_BLOCKED) {
        row->detail = wait_reason(thread);
    } else if (state == STATE_RUNNABLE && thread->is_woken) {
        row->waker = thread->waker;
        row->detail = thread->wake_reason;
    }
}

/* An idle CPU has no row. */
static void occupy_cpu(struct machine *machine, const struct thread *thread, enum state state)
{
    struct cpu *cpu = machine->cpu;
    const owner_id owner = has_states(thread) ? thread->owner : 0;
    if (cpu->number == NO_CPU || (cpu->state.name == state && cpu->state.owner == owner))
        return;
    close_row(machine, &machine->kinds.cpu_state, &cpu->state);
    if (state == STATE_RUNNING && thread->state.name != STATE_RUNNING)
        return;
    cpu->state.name = cpu->state.cpu_state = state;
    cpu->state.owner = owner;
    cpu->state.cpu = cpu->number;
}

static string_id priority_fields(struct machine *machine, uint64_t priority)
{
    if (priority >= PRIORITY_COUNT)
        return 0;
    string_id *fields = &machine->priority_fields[priority];
    if (!*fields)
        *fields = constant_name(machine, label_printf("{\"priority\":%d}", (int)priority).text);
    return *fields;
}

/* A switch tells the priorities of both threads. The idle thread preempts nobody. */
static string_id preemption_fields(struct machine *machine, const struct record *record,
                                   const struct thread *incoming)
{
    const uint64_t *args = record->args;
    if (incoming->is_idle || args[1] > INT64_MAX || args[2] >= PRIORITY_COUNT ||
        args[3] >= PRIORITY_COUNT)
        return priority_fields(machine, args[2]);
    char json[128];
    snprintf(json, sizeof json,
             "{\"priority\":%d,\"preempted-by-thread\":%" PRIu64 ",\"preempted-by-priority\":%d}",
             (int)args[2], args[1], (int)args[3]);
    return constant_name(machine, json);
}

static void switch_threads(struct machine *machine, const struct record *record)
{
    struct thread *outgoing = machine->thread, *incoming = thread_find(machine, record->args[1]);
    if (incoming != outgoing) {
        if (outgoing->is_blocking)
            enter(machine, outgoing, outgoing->is_woken ? STATE_RUNNABLE : STATE_BLOCKED);
        else
            enter(machine, outgoing,
                  record->args[0] & REASONS_TO_STAY_RUNNABLE ? STATE_PREEMPTED : STATE_BLOCKED);
        outgoing->priority = record->args[2];
        outgoing->state.fields = outgoing->state.name == STATE_PREEMPTED
                                     ? preemption_fields(machine, record, incoming)
                                     : priority_fields(machine, record->args[2]);
    }
    outgoing->is_blocking = outgoing->is_woken = false;
    machine->cpu->interrupt_depth = 0;
    enter(machine, incoming, STATE_RUNNING);
    incoming->state.fields = priority_fields(machine, record->args[3]);
    occupy_cpu(machine, incoming, STATE_RUNNING);
}

static void wake(struct machine *machine, const struct record *record)
{
    struct thread *woken = thread_find(machine, record->args[0]);
    const bool is_on_cpu =
        woken->state.name == STATE_RUNNING || woken->state.name == STATE_INTERRUPTED;
    if (is_on_cpu && !woken->is_blocking)
        return;
    /* In an interrupt, the thread that logs the record only happens to be there. */
    const bool is_by_interrupt = machine->cpu->interrupt_depth > 0;
    woken->is_woken = true;
    woken->waker = is_by_interrupt ? 0 : machine->thread->owner;
    woken->wake_reason = record->args[2] == WAKE_TIMED_OUT
                             ? constant_name(machine, "made runnable by a timeout")
                         : is_by_interrupt ? constant_name(machine, "made runnable by an interrupt")
                                           : 0;
    if (!is_on_cpu) {
        enter(machine, woken, STATE_RUNNABLE);
        woken->is_woken = false;
    }
}

/* The thread that has come on tells what really became of the one that left. */
static void dispatch(struct machine *machine, const struct record *record)
{
    struct thread *left = thread_find(machine, record->args[0]);
    const uint64_t bits = record->args[2];
    if (bits & THREAD_TERMINATING) {
        enter(machine, left, STATE_TERMINATED);
    } else if (bits & THREAD_WAITING && left->state.name == STATE_PREEMPTED) {
        left->state.name = STATE_BLOCKED;
        left->state.detail = wait_reason(left);
        left->state.fields = priority_fields(machine, left->priority);
    } else if ((bits & (THREAD_WAITING | THREAD_RUNNABLE)) == THREAD_RUNNABLE &&
               left->state.name == STATE_BLOCKED) {
        enter(machine, left, STATE_RUNNABLE);
    }
}

/* One CPU asks and another answers, so the pair belongs to the one that both name. */
static bool ask_for_preemption(struct machine *machine, const struct record *record)
{
    struct cpu *asked = cpu_find(machine, record->args[0]);
    if (asked)
        spans_step(machine, &asked->spans, SPAN_GENERIC, record);
    return asked != NULL;
}

/* It is logged as a START, and need have no END. */
static void expire_quantum(struct machine *machine, struct record record)
{
    record.debugid = debugid_event(record.debugid);
    spans_step(machine, &machine->thread->spans, SPAN_GENERIC, &record);
}

bool scheduler_foresee(struct machine *machine, const struct record *record)
{
    const uint32_t event = debugid_event(record->debugid);
    if (event != EVENT_IDLE && !(event == EVENT_DISPATCH && record->args[2] & THREAD_IDLE))
        return true;
    struct thread *idle = thread_find(machine, event == EVENT_IDLE ? record->tid : record->args[0]);
    const bool is_in_time = idle->is_idle || !(idle->has_logged || idle->state.name);
    idle->is_idle = true;
    idle->state.name = STATE_NONE;
    return is_in_time;
}

bool scheduler_step(struct machine *machine, const struct record *record)
{
    switch (debugid_event(record->debugid)) {
    case EVENT_SWITCH:
    case EVENT_HANDOFF:
        switch_threads(machine, record);
        return true;
    case EVENT_MAKE_RUNNABLE:
        wake(machine, record);
        return true;
    case EVENT_BLOCK:
        machine->thread->is_blocking = true;
        return true;
    case EVENT_DISPATCH:
        dispatch(machine, record);
        return true;
    case EVENT_IDLE:
        return true;
    case EVENT_URGENT_AST:
        return ask_for_preemption(machine, record);
    case EVENT_QUANTUM_EXPIRED:
        expire_quantum(machine, *record);
        return true;
    default:
        return false;
    }
}

static void resume_as(struct machine *machine, struct thread *thread, enum state state)
{
    const string_id priority = thread->state.fields;
    enter(machine, thread, state);
    thread->state.fields = priority;
}

void scheduler_interrupt(struct machine *machine, const struct record *record)
{
    struct thread *thread = machine->thread;
    struct cpu *cpu = machine->cpu;
    const uint32_t function = debugid_function(record->debugid);
    if (function == FUNCTION_START) {
        cpu->interrupt_depth += cpu->interrupt_depth < INT16_MAX;
        /* A thread of which nothing is known may be an idle one, unless it was in user mode. */
        if (thread->state.name || record->args[2])
            resume_as(machine, thread, STATE_INTERRUPTED);
        occupy_cpu(machine, thread, STATE_INTERRUPTED);
    } else if (function == FUNCTION_END) {
        cpu->interrupt_depth -= cpu->interrupt_depth > 0;
        if (cpu->interrupt_depth)
            return;
        if (thread->state.name == STATE_INTERRUPTED)
            resume_as(machine, thread, STATE_RUNNING);
        occupy_cpu(machine, thread, STATE_RUNNING);
    }
}

void scheduler_show(struct machine *machine, const struct interval_kind *kind,
                    struct interval *state)
{
    struct interval open = *state;
    open.is_open = true;
    state->id = close_row(machine, kind, &open);
}

void scheduler_end_thread(struct machine *machine, struct thread *thread)
{
    scheduler_write_wait(machine, thread);
    thread->state.is_open = true;
    close_row(machine, &machine->kinds.thread_state, &thread->state);
    thread->is_blocking = thread->is_woken = false;
}

void scheduler_end_cpu(struct machine *machine, struct cpu *cpu)
{
    cpu->state.is_open = true;
    close_row(machine, &machine->kinds.cpu_state, &cpu->state);
    cpu->interrupt_depth = 0;
}

/* Finds the thread and the CPU of a record. A record has no pid: that comes from the thread map,
 * or from whichever later record gives it away. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

#define MAX_THREADS (1 << 18)

static void meet_process(struct machine *machine, int64_t pid)
{
    if (!map_get(&machine->serial_of_pid, (uint64_t)pid))
        map_put(&machine->serial_of_pid, (uint64_t)pid, SERIAL_UNKNOWN);
}

static struct thread *add_thread(struct machine *machine, uint64_t tid, int64_t pid)
{
    struct thread *thread = xcalloc(1, sizeof *thread);
    *thread = (struct thread){.tid = tid, .pid = pid, .announced_pid = NO_PID};
    ARRAY_PUSH(&machine->threads, thread);
    if (tid) {
        thread->owner = writer_thread(machine->writer, pid, (int64_t)tid);
        meet_process(machine, pid);
        map_put(&machine->thread_of_tid, tid, (uint32_t)machine->threads.count);
    }
    return thread;
}

void threads_init(struct machine *machine)
{
    machine->thread = machine->nobody = add_thread(machine, 0, NO_PID);
}

static struct thread *find_or_add(struct machine *machine, uint64_t tid, int64_t pid)
{
    if (tid == machine->thread->tid && tid)
        return machine->thread;
    const uint32_t position = map_get(&machine->thread_of_tid, tid);
    if (position)
        return machine->threads.items[position - 1];
    if (!tid || (int64_t)tid == NO_TID)
        return machine->nobody;
    if (machine->threads.count < MAX_THREADS)
        return add_thread(machine, tid, pid);
    writer_warn(machine->writer, "kdebug-too-many-threads",
                "the events of threads past the first %d have no thread", MAX_THREADS);
    return machine->nobody;
}

struct thread *thread_find(struct machine *machine, uint64_t tid)
{
    return find_or_add(machine, tid, NO_PID);
}

void thread_learn_pid(struct machine *machine, struct thread *thread, uint64_t pid)
{
    if (thread->pid != NO_PID || !thread->owner || pid > INT32_MAX)
        return;
    thread->pid = (int64_t)pid;
    meet_process(machine, thread->pid);
    writer_move_thread(machine->writer, thread->owner, thread->pid);
}

struct thread *thread_in_process(struct machine *machine, uint64_t tid, int64_t pid)
{
    struct thread *thread = find_or_add(machine, tid, pid);
    thread_learn_pid(machine, thread, (uint64_t)pid);
    return thread;
}

static struct cpu *cpu_in_slot(struct cpu **slot, int32_t number)
{
    if (!*slot) {
        *slot = xcalloc(1, sizeof **slot);
        (*slot)->number = number;
    }
    return *slot;
}

struct cpu *cpu_find(struct machine *machine, uint64_t number)
{
    return number < MAX_CPUS ? cpu_in_slot(&machine->cpus[number], (int32_t)number) : NULL;
}

void cpu_describe(struct machine *machine, uint32_t number, bool is_coprocessor)
{
    struct cpu *cpu = cpu_find(machine, number);
    if (!cpu)
        return;
    cpu->is_described = true;
    cpu->is_coprocessor = is_coprocessor;
}

/* Coprocessors are numbered after the CPUs and run no kernel. What they log as a tid is not one. */
static bool is_from_coprocessor(const struct machine *machine, const struct record *record)
{
    if (machine->cpu->is_described)
        return machine->cpu->is_coprocessor;
    return machine->last_kernel_cpu != NO_CPU && record->cpu > machine->last_kernel_cpu &&
           !map_get(&machine->thread_of_tid, record->tid);
}

void threads_locate(struct machine *machine, const struct record *record)
{
    if (record->cpu >= MAX_CPUS)
        writer_warn(machine->writer, "kdebug-impossible-cpu",
                    "CPU numbers such as %" PRId32 " were left out", record->cpu);
    if (record->cpu == NO_CPU || record->cpu >= MAX_CPUS) {
        /* An interrupt or a sample stays on one thread as it does on one CPU. */
        machine->thread = thread_find(machine, record->tid);
        machine->cpu = cpu_in_slot(&machine->thread->own_cpu, NO_CPU);
        return;
    }
    struct cpu *cpu = machine->cpu = cpu_in_slot(&machine->cpus[record->cpu], record->cpu);
    if (record->tid && !is_from_coprocessor(machine, record)) {
        machine->thread = thread_find(machine, record->tid);
        return;
    }
    if (!cpu->no_thread)
        cpu->no_thread = add_thread(machine, 0, NO_PID);
    machine->thread = cpu->no_thread;
}

static void free_cpu(struct cpu *cpu)
{
    if (!cpu)
        return;
    spans_clear(&cpu->spans);
    kperf_forget_cpu(cpu);
    free(cpu);
}

void threads_clear(struct machine *machine)
{
    for (size_t i = 0; i < machine->threads.count; i++) {
        struct thread *thread = machine->threads.items[i];
        spans_clear(&thread->spans);
        texts_forget(thread);
        kperf_clear_thread(thread);
        free_cpu(thread->own_cpu);
        free(thread);
    }
    for (size_t i = 0; i < MAX_CPUS; i++)
        free_cpu(machine->cpus[i]);
    ARRAY_CLEAR(&machine->threads);
    map_clear(&machine->thread_of_tid);
}

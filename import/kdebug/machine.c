/* Hands each record to the part that understands it, and ends everything at a gap. */
#include "import/kdebug/machine.h"

#include "core/base/arith.h"

#include <inttypes.h>

#define CLASS_MACH 1

enum family {
    FAMILY_INTERRUPT = 0x0105,
    FAMILY_MACH_TRAP = 0x010C,
    FAMILY_VM = 0x0130,
    FAMILY_FAULT_ADDRESS = 0x0132,
    FAMILY_SCHEDULER = 0x0140,
    FAMILY_FILE_SYSTEM = 0x0301,
    FAMILY_DISK = 0x0302,
    FAMILY_BSD_CALL = 0x040C,
    FAMILY_TRACE_DATA = 0x0700,
    FAMILY_TRACE_STRING = 0x0701,
    FAMILY_DYLD_IMAGE = 0x1F05,
    FAMILY_DYLD_LAUNCH = 0x1F07,
    FAMILY_DYLD_API = 0x1F08,
    FAMILY_SIGNPOST = 0x210A,
    FAMILY_KPERF_BLOCK = 0x2500,
    FAMILY_KPERF_THREAD = 0x2501,
    FAMILY_KPERF_STACK = 0x2502,
    FAMILY_KPERF_TIMER = 0x2503,
    FAMILY_KPERF_LAZY = 0x2509,
};

enum {
    EVENT_INTERRUPT = 0x01050000,
    EVENT_FAULT = 0x01300008,
    EVENT_PATH = 0x03010090,
    EVENT_PATH_DONE = 0x0301009C,
    EVENT_STRING = 0x07010000,
    EVENT_LOST = 0x07020008,
};

int64_t ticks_to_ns(struct timebase timebase, uint64_t ticks)
{
    uint64_t ns;
    if (!__builtin_mul_overflow(ticks, timebase.numerator, &ns))
        ns /= timebase.denominator;
    else if (__builtin_mul_overflow(ticks / timebase.denominator, timebase.numerator, &ns) ||
             ns > TIME_LIMIT_NS)
        return NO_TIME;
    else
        ns += ticks % timebase.denominator * timebase.numerator / timebase.denominator;
    return ns > TIME_LIMIT_NS ? NO_TIME : (int64_t)ns;
}

static struct interval_kind make_kind(struct machine *machine, const char *name, const char *title,
                                      enum placement placement)
{
    const string_id name_id = constant_name(machine, name);
    return (struct interval_kind){name_id, constant_name(machine, title), placement};
}

void machine_init(struct machine *machine, struct writer *writer,
                  const struct decoder_observer *observer)
{
    *machine = (struct machine){.writer = writer, .observer = *observer, .last_kernel_cpu = NO_CPU};
    struct kinds *kinds = &machine->kinds;
    kinds->thread_state = make_kind(machine, "thread-state", "States", PLACE_THREAD_STATE);
    kinds->cpu_state = make_kind(machine, "cpu-state", NULL, PLACE_CPU);
    kinds->call = make_kind(machine, "syscall", "System calls", PLACE_IN_THREAD);
    kinds->fault = make_kind(machine, "virtual-memory", "Faults", PLACE_IN_THREAD);
    kinds->interrupt = make_kind(machine, "interrupt", "Interrupts", PLACE_IN_THREAD);
    kinds->disk = make_kind(machine, "disk-io", "Disk I/O", PLACE_IN_THREAD);
    kinds->dyld = make_kind(machine, "dyld", "dyld", PLACE_IN_THREAD);
    kinds->lifecycle = make_kind(machine, "lifecycle", "Processes and threads", PLACE_GENERIC);
    kinds->gap = make_kind(machine, "lost-events", "Lost events", PLACE_HANGS);
    codes_add_builtin(&machine->codes);
    threads_init(machine);
}

static bool foresee_cpu(struct machine *machine, int32_t number)
{
    bool is_in_time = true;
    while (machine->last_kernel_cpu < number) {
        const struct cpu *cpu = machine->cpus[++machine->last_kernel_cpu];
        is_in_time &= !cpu || cpu->is_described || !cpu->no_thread;
    }
    return is_in_time;
}

/* The sorter's window lets some things be known before the first record that depends on them. */
bool machine_foresee(struct machine *machine, const struct record *record)
{
    bool is_in_time = true;
    if (debugid_class(record->debugid) == CLASS_MACH && record->cpu < MAX_CPUS)
        is_in_time = foresee_cpu(machine, record->cpu);
    if (debugid_family(record->debugid) == FAMILY_SCHEDULER)
        is_in_time &= scheduler_foresee(machine, record);
    else if (debugid_family(record->debugid) == FAMILY_KPERF_TIMER ||
             debugid_family(record->debugid) == FAMILY_KPERF_LAZY)
        is_in_time &= kperf_foresee(machine, record);
    else if (debugid_family(record->debugid) == FAMILY_TRACE_DATA)
        is_in_time &= messages_foresee(machine, record);
    return is_in_time;
}

/* False if the record has no meaning of its own here. */
static bool understand(struct machine *machine, const struct record *record)
{
    const uint32_t event = debugid_event(record->debugid);
    switch (debugid_family(event)) {
    case FAMILY_SCHEDULER:
        return scheduler_step(machine, record);
    case FAMILY_BSD_CALL:
    case FAMILY_MACH_TRAP:
        calls_step(machine, record);
        return true;
    case FAMILY_INTERRUPT:
        if (event != EVENT_INTERRUPT)
            return false;
        scheduler_interrupt(machine, record);
        spans_step(machine, &machine->cpu->spans, SPAN_INTERRUPT, record);
        return true;
    case FAMILY_VM:
        if (event != EVENT_FAULT)
            return false;
        faults_step(machine, record);
        return true;
    case FAMILY_FAULT_ADDRESS:
        return faults_read_address(machine, record);
    case FAMILY_FILE_SYSTEM:
        if (event != EVENT_PATH && event != EVENT_PATH_DONE)
            return false;
        calls_read_path(machine, record);
        return true;
    case FAMILY_DISK:
        disk_step(machine, record);
        return true;
    case FAMILY_TRACE_DATA:
    case FAMILY_TRACE_STRING:
        if (event != EVENT_STRING)
            return names_step(machine, record);
        texts_read_string(machine, record);
        return true;
    case FAMILY_DYLD_IMAGE:
        return dyld_read_image(machine, record);
    case FAMILY_DYLD_LAUNCH:
    case FAMILY_DYLD_API:
        dyld_step(machine, record);
        return true;
    case FAMILY_SIGNPOST:
        signposts_step(machine, record);
        return true;
    case FAMILY_KPERF_BLOCK:
    case FAMILY_KPERF_THREAD:
    case FAMILY_KPERF_STACK:
    case FAMILY_KPERF_TIMER:
    case FAMILY_KPERF_LAZY:
        return kperf_step(machine, record);
    default:
        return false;
    }
}

/* Nothing is known from the last record until `resumed_ns`. */
static void mark_gap(struct machine *machine, int64_t resumed_ns)
{
    const struct interval gap = {
        .start_ns = machine->now_ns,
        .duration_ns = resumed_ns > machine->now_ns ? resumed_ns - machine->now_ns : NO_DURATION,
        .name = constant_name(machine, "Lost events"),
        .cpu = NO_CPU,
        .tint = TINT_RED,
    };
    machine_end_all(machine);
    writer_add_interval(machine->writer, &machine->kinds.gap, &gap);
    writer_warn_of_loss(
        machine->writer, "kdebug-events-lost",
        "the kernel dropped events, first at %s; record with a larger buffer or fewer "
        "classes",
        format_time(gap.start_ns, NS_PER_US).text);
}

void machine_step(struct machine *machine, int64_t time_ns, const struct record *record)
{
    const bool is_loss = debugid_event(record->debugid) == EVENT_LOST;
    if (is_loss)
        mark_gap(machine, time_ns);
    machine->now_ns = time_ns;
    if (machine->log.held.count)
        log_events_catch_up(machine);
    threads_locate(machine, record);
    if (machine->observer.see_record)
        machine->observer.see_record(machine->observer.context, time_ns, record,
                                     machine->thread->owner);
    if (is_loss)
        return;
    machine->has_news = machine->thread->has_logged = true;
    if (!understand(machine, record))
        spans_step(machine, &machine->thread->spans, SPAN_GENERIC, record);
}

static void end_cpu(struct machine *machine, struct cpu *cpu)
{
    if (!cpu)
        return;
    scheduler_end_cpu(machine, cpu);
    spans_end_all(machine, &cpu->spans);
    kperf_forget_cpu(cpu);
}

void machine_end_all(struct machine *machine)
{
    if (machine->observer.see_break)
        machine->observer.see_break(machine->observer.context, machine->now_ns);
    if (!machine->has_news)
        return;
    machine->has_news = false;
    for (size_t i = 0; i < machine->threads.count; i++) {
        struct thread *thread = machine->threads.items[i];
        scheduler_end_thread(machine, thread);
        spans_end_all(machine, &thread->spans);
        kperf_end_thread(machine, thread);
        texts_forget(thread);
        end_cpu(machine, thread->own_cpu);
        thread->in_call = thread->in_fault = 0;
        thread->announced_pid = NO_PID;
        thread->image_record.debugid = 0;
    }
    for (size_t i = 0; i < MAX_CPUS; i++)
        end_cpu(machine, machine->cpus[i]);
    disk_show(machine);
    signposts_show(machine);
    open_spans_clear(&machine->transfers);
    open_spans_clear(&machine->signposts);
}

void machine_show_open(struct machine *machine)
{
    for (size_t i = 0; i < machine->threads.count; i++) {
        struct thread *thread = machine->threads.items[i];
        if (thread->state.name == STATE_TERMINATED)
            continue; /* there come to be thousands, and they have no more to show */
        scheduler_show(machine, &machine->kinds.thread_state, &thread->state);
        spans_show(machine, &thread->spans);
    }
    for (size_t i = 0; i < MAX_CPUS; i++)
        if (machine->cpus[i])
            scheduler_show(machine, &machine->kinds.cpu_state, &machine->cpus[i]->state);
    disk_show(machine);
    signposts_show(machine);
    log_events_show(machine);
}

void machine_clear(struct machine *machine)
{
    threads_clear(machine);
    images_clear(&machine->images);
    messages_clear(machine);
    sent_names_clear(&machine->names);
    log_events_clear(machine);
    map_clear(&machine->serial_of_pid);
    symbol_files_clear(&machine->symbols);
    codes_clear(&machine->codes);
    codes_clear(&machine->user_codes);
    map_clear(&machine->name_of_event);
    buffer_clear(&machine->detail);
    buffer_clear(&machine->fields);
    string_table_clear(&machine->strings);
    open_spans_clear(&machine->transfers);
    open_spans_clear(&machine->signposts);
}

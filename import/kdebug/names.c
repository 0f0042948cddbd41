/* Threads and processes as they come, go and are renamed. Each keeps its last name, and every
 * change is a point in the `lifecycle` lane. */
#include "import/kdebug/machine.h"

enum {
    EVENT_NEW_THREAD = 0x07000004,
    EVENT_EXEC = 0x07000008,
    EVENT_THREAD_GONE = 0x0700000C,
    EVENT_THREAD_EXITING = 0x07000010,
    EVENT_NEW_THREAD_PROCESS_NAME = 0x07010004,
    EVENT_EXEC_NAME = 0x07010008,
    EVENT_PROCESS_EXIT = 0x0701000C,
    EVENT_THREAD_NAME = 0x07010010,
    EVENT_PREVIOUS_THREAD_NAME = 0x07010014,
};

static int64_t pid_in(uint64_t argument)
{
    return argument <= INT32_MAX ? (int64_t)argument : NO_PID;
}

static void note_change(struct machine *machine, const struct thread *thread, const char *change,
                        struct text name)
{
    struct interval point = {.start_ns = machine->now_ns,
                             .duration_ns = NO_DURATION,
                             .name = constant_name(machine, change),
                             .owner = thread->owner,
                             .cpu = machine->cpu->number};
    buffer_add(&machine->detail, name);
    write_described(machine, &machine->kinds.lifecycle, &point);
}

/* The name follows the record with the pid, from the same thread. */
static void name_announced_process(struct machine *machine, struct text name)
{
    writer_name_owner(machine->writer,
                      writer_process(machine->writer, machine->thread->announced_pid), name,
                      NAME_PREFERRED);
    machine->thread->announced_pid = NO_PID;
}

static void create_thread(struct machine *machine, const struct record *record)
{
    const int64_t pid = machine->thread->announced_pid = pid_in(record->args[1]);
    /* dyld announces nothing after a fork. An exec, if one follows, takes the images away. */
    const uint32_t known = map_get(&machine->serial_of_pid, (uint64_t)pid);
    const uint32_t serial = record->args[3] ? (uint32_t)record->args[3] : SERIAL_UNKNOWN;
    const bool is_for_exec = record->args[2];
    const bool is_reused = known != SERIAL_UNKNOWN && serial != SERIAL_UNKNOWN && known != serial;
    if (!is_for_exec && pid != machine->thread->pid && (!known || is_reused))
        images_inherit(&machine->images, pid, machine->thread->pid);
    map_put(&machine->serial_of_pid, (uint64_t)pid, is_for_exec ? SERIAL_UNKNOWN : serial);
    if (machine->thread->owner)
        add_field(machine, "creator-tid", (int64_t)machine->thread->tid);
    note_change(machine, thread_in_process(machine, record->args[0], pid), "thread created",
                NO_TEXT);
}

static void rename_thread(struct machine *machine, const struct record *record)
{
    const struct text name = texts_assemble(machine, TEXT_THREAD_NAME, record);
    if (!name.data)
        return;
    writer_name_owner(machine->writer, machine->thread->owner, name, NAME_PREFERRED);
    note_change(machine, machine->thread, "thread named", name);
}

/* What the recorder found already there is no change, and gives no point. */
static bool read_preamble(struct machine *machine, const struct record *record)
{
    struct writer *writer = machine->writer;
    char bytes[32];
    const int64_t pid = pid_in(record->args[0]);
    const struct text process_name = text_of_args(record, 1, bytes);
    switch (debugid_event(record->debugid)) {
    case EVENT_TARGET:
        writer_set_target(writer, pid);
        writer_name_target(writer, process_name);
        return true;
    case EVENT_LISTED_THREAD:
        thread_learn_pid(machine, machine->thread, record->args[0]);
        writer_name_owner(writer, writer_process(writer, pid), process_name, NAME_RECORDED);
        return true;
    case EVENT_LISTED_THREAD_NAME:
        writer_name_owner(writer, machine->thread->owner,
                          texts_assemble(machine, TEXT_THREAD_NAME, record), NAME_PREFERRED);
        return true;
    case EVENT_WAITS_SAMPLED:
        machine->samples_waits = true;
        return true;
    case EVENT_HEARTBEAT:
        return true;
    default:
        return messages_step(machine, record);
    }
}

bool names_step(struct machine *machine, const struct record *record)
{
    struct thread *thread = machine->thread;
    char bytes[32];
    const struct text name = text_of_args(record, 0, bytes);
    switch (debugid_event(record->debugid)) {
    case EVENT_NEW_THREAD:
        create_thread(machine, record);
        return true;
    case EVENT_NEW_THREAD_PROCESS_NAME:
        name_announced_process(machine, name);
        return true;
    case EVENT_EXEC:
        thread->announced_pid = pid_in(record->args[0]);
        thread_learn_pid(machine, thread, record->args[0]);
        images_remove_all(&machine->images, thread->announced_pid);
        writer_set_main_thread(machine->writer, thread->owner);
        return true;
    case EVENT_EXEC_NAME:
        name_announced_process(machine, name);
        note_change(machine, thread, "exec", name);
        return true;
    case EVENT_THREAD_EXITING:
        thread_learn_pid(machine, thread, record->args[0]);
        return true;
    case EVENT_THREAD_GONE:
        note_change(machine, thread_find(machine, record->args[0]), "thread ended", NO_TEXT);
        return true;
    case EVENT_PROCESS_EXIT:
        note_change(machine, thread, "exit", name);
        return true;
    case EVENT_THREAD_NAME:
        rename_thread(machine, record);
        return true;
    case EVENT_PREVIOUS_THREAD_NAME:
        return true;
    default:
        return read_preamble(machine, record);
    }
}

/* Disk I/O. The issue and the completion are points on different threads that share a buffer's id,
 * and their code is a set of bits. */
#include "import/kdebug/machine.h"

#include <inttypes.h>

enum {
    IO_DONE = 0x01,
    IO_READ = 0x02,
    IO_ASYNC = 0x04,
    IO_METADATA = 0x08,
    IO_PAGING = 0x10,
    IO_TIER = 0xF00,
};

struct transfer {
    int64_t start_ns;
    struct record issue;
    owner_id owner;
    int32_t cpu;
    event_id id;
};

static const char *name_of(uint32_t bits)
{
    if (bits & IO_PAGING)
        return bits & IO_READ ? "Page In" : "Page Out";
    if (bits & IO_METADATA)
        return bits & IO_READ ? "Metadata Read" : "Metadata Write";
    return bits & IO_READ ? "Read" : "Write";
}

static void write_transfer(struct machine *machine, struct transfer *transfer,
                           const struct record *done)
{
    const uint64_t *args = transfer->issue.args;
    const uint32_t bits = debugid_code(transfer->issue.debugid);
    struct interval row = {.start_ns = transfer->start_ns,
                           .duration_ns = machine->now_ns - transfer->start_ns,
                           .is_open = !done,
                           .name = constant_name(machine, name_of(bits)),
                           .owner = transfer->owner,
                           .cpu = transfer->cpu,
                           .id = transfer->id};
    buffer_printf(&machine->detail, "%s at block %" PRIu64, format_bytes((double)args[3]).text,
                  args[2]);
    add_field(machine, "bytes", (int64_t)args[3]);
    add_field(machine, "device", (int64_t)args[1]);
    add_field(machine, "block", (int64_t)args[2]);
    add_field(machine, "async", (bits & IO_ASYNC) != 0);
    add_field(machine, "tier", (bits & IO_TIER) >> 8);
    if (done)
        add_field(machine, "errno", (int32_t)done->args[3]);
    if (done && (int32_t)done->args[3]) {
        add_errno(&machine->detail, (int32_t)done->args[3]);
        row.tint = TINT_ORANGE;
    }
    transfer->id = write_described(machine, &machine->kinds.disk, &row);
}

static void end_transfer(struct machine *machine, struct transfer *transfer,
                         const struct record *done)
{
    write_transfer(machine, transfer, done);
    open_spans_remove(&machine->transfers, transfer);
}

void disk_step(struct machine *machine, const struct record *record)
{
    const uint64_t buffer_id = record->args[0];
    const bool is_done = debugid_code(record->debugid) & IO_DONE;
    struct transfer *earlier =
        open_spans_find(&machine->transfers, ONLY_KEY(buffer_id), NULL, NULL, NULL);
    if (earlier)
        end_transfer(machine, earlier, is_done ? record : NULL);
    else if (is_done)
        warn_of_lone_end(machine, debugid_event(record->debugid));
    if (is_done)
        return;

    if (machine->transfers.count == MAX_OPEN_SPANS) {
        warn_of_too_many_open(machine, debugid_event(record->debugid), MAX_OPEN_SPANS);
        end_transfer(machine, open_spans_first(&machine->transfers), NULL);
    }
    struct transfer *transfer =
        open_spans_add(&machine->transfers, ONLY_KEY(buffer_id), sizeof *transfer);
    *transfer =
        (struct transfer){machine->now_ns, *record, machine->thread->owner, machine->cpu->number};
}

void disk_show(struct machine *machine)
{
    for (void *open = open_spans_first(&machine->transfers); open; open = open_spans_next(open))
        write_transfer(machine, open, NULL);
}

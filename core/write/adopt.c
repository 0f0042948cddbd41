#include "core/write/adopt.h"

#include "core/write/internal.h"

void writer_adopt_thread(struct writer *writer, owner_id thread, int64_t pid)
{
    const owner_id process = writer_process(writer, pid);
    struct owner *owner = &writer->owners.items[thread];
    owner->pid = pid;
    owner->process = process;
    if (owner->thread_lane) {
        const lane_id parent = lanes_of_owner(writer, thread, LANE_LOAD);
        writer->homes.items[owner->thread_lane].parent = parent;
    }
}

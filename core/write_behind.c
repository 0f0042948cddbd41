#include "core/write_behind.h"

#include "core/base/thread.h"
#include "core/base/units.h"

#include <time.h>
#include <unistd.h>

#define TICK_NS (10 * NS_PER_MS)
#define TICKS_PER_SYNC 25

static void *keep_syncing(void *context)
{
    struct write_behind *behind = context;
    for (int64_t ticks = 1; !behind->is_done; ticks++) {
        nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
        if (ticks % TICKS_PER_SYNC == 0 && fsync(behind->descriptor) != 0)
            return behind;
    }
    return NULL;
}

void write_behind_begin(struct write_behind *behind, int descriptor)
{
    behind->descriptor = dup(descriptor);
    behind->has_thread =
        behind->descriptor >= 0 && thread_start(&behind->thread, keep_syncing, behind);
    if (!behind->has_thread && behind->descriptor >= 0)
        close(behind->descriptor);
}

bool write_behind_end(struct write_behind *behind)
{
    void *failure = NULL;
    behind->is_done = true;
    if (behind->has_thread) {
        pthread_join(behind->thread, &failure);
        close(behind->descriptor);
    }
    return !failure;
}

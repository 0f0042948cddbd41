#include "core/base/write_behind.h"

#include "core/base/thread.h"
#include "core/base/units.h"

#include <time.h>
#include <unistd.h>

#define SYNC_PERIOD_NS (250 * NS_PER_MS)

/* False once the thread is to end. A change of the date only moves one sync. */
static bool await_next_sync(struct write_behind *behind)
{
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    due.tv_nsec += SYNC_PERIOD_NS;
    due.tv_sec += due.tv_nsec / NS_PER_S;
    due.tv_nsec %= NS_PER_S;

    pthread_mutex_lock(&behind->lock);
    while (!behind->is_done && pthread_cond_timedwait(&behind->ended, &behind->lock, &due) == 0)
        continue;
    const bool is_done = behind->is_done;
    pthread_mutex_unlock(&behind->lock);
    return !is_done;
}

static void *keep_syncing(void *context)
{
    struct write_behind *behind = context;
    while (await_next_sync(behind))
        if (fsync(behind->descriptor) != 0)
            return behind;
    return NULL;
}

static void release(struct write_behind *behind)
{
    close(behind->descriptor);
    pthread_cond_destroy(&behind->ended);
    pthread_mutex_destroy(&behind->lock);
}

void write_behind_begin(struct write_behind *behind, int descriptor)
{
    behind->descriptor = dup(descriptor);
    if (behind->descriptor < 0)
        return;
    pthread_mutex_init(&behind->lock, NULL);
    pthread_cond_init(&behind->ended, NULL);
    behind->has_thread = thread_start(&behind->thread, keep_syncing, behind);
    if (!behind->has_thread)
        release(behind);
}

bool write_behind_end(struct write_behind *behind)
{
    if (!behind->has_thread)
        return true;
    pthread_mutex_lock(&behind->lock);
    behind->is_done = true;
    pthread_cond_signal(&behind->ended);
    pthread_mutex_unlock(&behind->lock);

    void *failure = NULL;
    pthread_join(behind->thread, &failure);
    release(behind);
    return !failure;
}

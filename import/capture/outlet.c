#include "import/capture/outlet.h"

#include "core/base/alloc.h"
#include "core/base/arith.h"
#include "core/base/progress.h"
#include "core/base/thread.h"
#include "core/base/units.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define WRITE_BYTES 65536 /* few enough that a slow reader is seen to make progress */
#define DRAIN_STEP_MS 2
#define PATIENCE_NS NS_PER_S

struct outlet {
    struct pollfd sink;
    char *ring;
    size_t capacity;
    pthread_t thread;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t has_work;
    size_t first, length; /* of what is queued, which the thread reads without the lock */
    int failure;
    bool is_closing;
};

/* The thread can be cancelled here alone, where it holds no lock and may be stuck for good. It
 * keeps nothing on its stack, which AddressSanitizer would then find in disorder. */
static ssize_t write_some(struct pollfd *sink, const char *bytes, size_t length)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    const ssize_t count = write(sink->fd, bytes, length);
    const int code = count < 0 ? errno : 0;
    if (code == EAGAIN) /* whoever shares the descriptor has made it non-blocking */
        poll(sink, 1, -1);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return !code ? count : code == EAGAIN || code == EINTR ? 0 : -code;
}

static void *run(void *context)
{
    struct outlet *outlet = context;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_mutex_lock(&outlet->lock);
    while (!outlet->is_closing && !outlet->failure) {
        if (!outlet->length) {
            outlet->first = 0; /* so that a quick reader keeps most of the ring untouched */
            pthread_cond_wait(&outlet->has_work, &outlet->lock);
            continue;
        }
        const size_t first = outlet->first, length = MIN(outlet->length, outlet->capacity - first);
        pthread_mutex_unlock(&outlet->lock);
        const ssize_t count =
            write_some(&outlet->sink, outlet->ring + first, MIN(length, WRITE_BYTES));
        pthread_mutex_lock(&outlet->lock);
        if (count < 0) {
            outlet->failure = (int)-count;
        } else {
            outlet->first = (first + (size_t)count) % outlet->capacity;
            outlet->length -= (size_t)count;
        }
    }
    pthread_mutex_unlock(&outlet->lock);
    return NULL;
}

static void discard(struct outlet *outlet)
{
    pthread_cond_destroy(&outlet->has_work);
    pthread_mutex_destroy(&outlet->lock);
    free(outlet->ring);
    free(outlet);
}

struct outlet *outlet_new(int descriptor, size_t capacity_bytes, struct error *error)
{
    struct outlet *outlet = xcalloc(1, sizeof *outlet);
    outlet->sink = (struct pollfd){descriptor, POLLOUT, 0};
    outlet->capacity = capacity_bytes;
    outlet->ring = malloc(capacity_bytes); /* xcalloc() would exit, and not name --buffer */
    pthread_mutex_init(&outlet->lock, NULL);
    pthread_cond_init(&outlet->has_work, NULL);
    if (outlet->ring && thread_start(&outlet->thread, run, outlet))
        return outlet;
    discard(outlet);
    error_set(error, "there is no room for a queue of %s; try a smaller --buffer",
              format_bytes((double)capacity_bytes).text);
    return NULL;
}

bool outlet_offer(struct outlet *outlet, struct text bytes)
{
    pthread_mutex_lock(&outlet->lock);
    const bool fits = bytes.length <= outlet->capacity - outlet->length;
    if (fits && bytes.length) {
        const size_t end = (outlet->first + outlet->length) % outlet->capacity;
        const size_t before_wrap = MIN(bytes.length, outlet->capacity - end);
        memcpy(outlet->ring + end, bytes.data, before_wrap);
        memcpy(outlet->ring, bytes.data + before_wrap, bytes.length - before_wrap);
        outlet->length += bytes.length;
        pthread_cond_signal(&outlet->has_work);
    }
    pthread_mutex_unlock(&outlet->lock);
    return fits;
}

size_t outlet_queued_bytes(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    const size_t length = outlet->length;
    pthread_mutex_unlock(&outlet->lock);
    return length;
}

int outlet_failure(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    const int failure = outlet->failure;
    pthread_mutex_unlock(&outlet->lock);
    return failure;
}

void outlet_drain(struct outlet *outlet, bool (*should_stop)(void))
{
    size_t left = outlet_queued_bytes(outlet);
    int64_t moved_ns = monotonic_ns();
    while (left && !outlet_failure(outlet) &&
           !(should_stop() && monotonic_ns() - moved_ns > PATIENCE_NS)) {
        poll(NULL, 0, DRAIN_STEP_MS);
        const size_t before = left;
        left = outlet_queued_bytes(outlet);
        if (left < before)
            moved_ns = monotonic_ns();
    }
}

void outlet_free(struct outlet *outlet)
{
    if (!outlet)
        return;
    pthread_mutex_lock(&outlet->lock);
    const bool may_be_stuck = outlet->length && !outlet->failure;
    outlet->is_closing = true;
    pthread_cond_signal(&outlet->has_work);
    pthread_mutex_unlock(&outlet->lock);
    if (may_be_stuck)
        pthread_cancel(outlet->thread);
    pthread_join(outlet->thread, NULL);
    discard(outlet);
}

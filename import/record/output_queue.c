#include "import/record/output_queue.h"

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

struct output_queue {
    struct pollfd sink;
    char *ring;
    size_t capacity;
    pthread_t thread;

    /* The thread's own. The rest of `lead` is written, and then that many of the queued bytes. */
    struct queue_stage stage;
    struct buffer lead;
    size_t lead_written, prepared;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t has_work;
    size_t first, length; /* of what is queued, which the thread reads without the lock */
    int failure;
    bool is_closing, is_hurried;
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

/* Returns how many of the queued bytes it has written, or a negated errno. */
static ssize_t write_next(struct output_queue *queue, const char *queued, size_t length)
{
    const struct queue_stage *stage = &queue->stage;
    if (!queue->prepared) {
        buffer_truncate(&queue->lead, 0);
        queue->lead_written = 0;
        queue->prepared =
            stage->prepare
                ? stage->prepare(stage->context, queue, (struct text){queued, length}, &queue->lead)
                : length;
        return 0; /* the queue may have been closed meanwhile */
    }
    if (queue->lead_written < queue->lead.length) {
        const ssize_t count = write_some(&queue->sink, queue->lead.data + queue->lead_written,
                                         queue->lead.length - queue->lead_written);
        queue->lead_written += (size_t)MAX(count, 0);
        return MIN(count, 0);
    }
    const ssize_t count = write_some(&queue->sink, queued, MIN(queue->prepared, WRITE_BYTES));
    queue->prepared -= (size_t)MAX(count, 0);
    return count;
}

static void *run(void *context)
{
    struct output_queue *queue = context;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_closing && !queue->failure) {
        if (!queue->length) {
            queue->first = 0; /* so that a quick reader keeps most of the ring untouched */
            pthread_cond_wait(&queue->has_work, &queue->lock);
            continue;
        }
        const size_t first = queue->first, length = MIN(queue->length, queue->capacity - first);
        pthread_mutex_unlock(&queue->lock);
        const ssize_t count = write_next(queue, queue->ring + first, length);
        pthread_mutex_lock(&queue->lock);
        if (count < 0) {
            queue->failure = (int)-count;
        } else {
            queue->first = (first + (size_t)count) % queue->capacity;
            queue->length -= (size_t)count;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void discard(struct output_queue *queue)
{
    pthread_cond_destroy(&queue->has_work);
    pthread_mutex_destroy(&queue->lock);
    buffer_clear(&queue->lead);
    free(queue->ring);
    free(queue);
}

struct output_queue *output_queue_new(int descriptor, size_t capacity_bytes,
                                      struct queue_stage stage, struct error *error)
{
    struct output_queue *queue = xcalloc(1, sizeof *queue);
    queue->sink = (struct pollfd){descriptor, POLLOUT, 0};
    queue->stage = stage;
    queue->capacity = capacity_bytes;
    queue->ring = malloc(capacity_bytes); /* xcalloc() would exit, and not name --buffer */
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    if (queue->ring && thread_start(&queue->thread, run, queue))
        return queue;
    discard(queue);
    error_set(error, "there is no room for a queue of %s; try a smaller --buffer",
              format_bytes((double)capacity_bytes).text);
    return NULL;
}

bool output_queue_offer(struct output_queue *queue, struct text bytes)
{
    pthread_mutex_lock(&queue->lock);
    const bool fits = bytes.length <= queue->capacity - queue->length;
    if (fits && bytes.length) {
        const size_t end = (queue->first + queue->length) % queue->capacity;
        const size_t before_wrap = MIN(bytes.length, queue->capacity - end);
        memcpy(queue->ring + end, bytes.data, before_wrap);
        memcpy(queue->ring, bytes.data + before_wrap, bytes.length - before_wrap);
        queue->length += bytes.length;
        pthread_cond_signal(&queue->has_work);
    }
    pthread_mutex_unlock(&queue->lock);
    return fits;
}

size_t output_queue_bytes(struct output_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const size_t length = queue->length;
    pthread_mutex_unlock(&queue->lock);
    return length;
}

bool output_queue_is_pressed(struct output_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool is_pressed =
        queue->length > queue->capacity / 2 || queue->is_hurried || queue->is_closing;
    pthread_mutex_unlock(&queue->lock);
    return is_pressed;
}

static void hurry(struct output_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_hurried = true;
    pthread_mutex_unlock(&queue->lock);
}

int output_queue_failure(struct output_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const int failure = queue->failure;
    pthread_mutex_unlock(&queue->lock);
    return failure;
}

void output_queue_drain(struct output_queue *queue, bool (*should_stop)(void))
{
    size_t left = output_queue_bytes(queue);
    int64_t moved_ns = monotonic_ns();
    while (left && !output_queue_failure(queue) &&
           !(should_stop() && monotonic_ns() - moved_ns > PATIENCE_NS)) {
        poll(NULL, 0, DRAIN_STEP_MS);
        const size_t before = left;
        left = output_queue_bytes(queue);
        if (left < before)
            moved_ns = monotonic_ns();
        else if (should_stop() && monotonic_ns() - moved_ns > PATIENCE_NS / 2)
            hurry(queue);
    }
}

void output_queue_free(struct output_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    const bool may_be_stuck = queue->length && !queue->failure;
    queue->is_closing = true;
    pthread_cond_signal(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    if (may_be_stuck)
        pthread_cancel(queue->thread);
    pthread_join(queue->thread, NULL);
    discard(queue);
}

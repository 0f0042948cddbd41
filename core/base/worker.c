#include "core/base/worker.h"

static void *work(void *context)
{
    struct worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    while (!worker->is_closing) {
        if (worker->done_count == worker->submitted_count) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        const size_t slot = worker->done_count % worker->slot_count;
        pthread_mutex_unlock(&worker->lock);
        worker->run(worker->context, slot);
        pthread_mutex_lock(&worker->lock);
        worker->done_count++;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

void worker_init(struct worker *worker, size_t slot_count, job_runner *run, void *context)
{
    *worker = (struct worker){.run = run, .context = context, .slot_count = slot_count};
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
}

void worker_start(struct worker *worker)
{
    if (!worker->has_thread)
        worker->has_thread = thread_start(&worker->thread, work, worker);
}

static void wait_for_at_most(struct worker *worker, size_t undone_count)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->submitted_count - worker->done_count > undone_count)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

size_t worker_claim(struct worker *worker)
{
    wait_for_at_most(worker, worker->slot_count - 1);
    return worker->submitted_count % worker->slot_count;
}

void worker_submit(struct worker *worker)
{
    if (!worker->has_thread) {
        worker->run(worker->context, worker->submitted_count % worker->slot_count);
        worker->done_count++;
    }
    pthread_mutex_lock(&worker->lock);
    worker->submitted_count++;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

/* Only the caller changes `submitted_count`, so it reads that without the lock. */
static void submit_free_slots(struct worker *worker)
{
    while (worker->submitted_count < worker->taken_count + worker->slot_count)
        worker_submit(worker);
}

size_t worker_take(struct worker *worker)
{
    submit_free_slots(worker);
    worker->taken_count++;
    return worker_claim(worker);
}

bool worker_check_in(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->has_checked_in = true;
    const bool goes_on = !worker->is_closing;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    return goes_on;
}

static bool has_free_slot(const struct worker *worker)
{
    return worker->submitted_count - worker->done_count < worker->slot_count;
}

bool worker_await(struct worker *worker)
{
    submit_free_slots(worker);
    pthread_mutex_lock(&worker->lock);
    while (!has_free_slot(worker) && !worker->has_checked_in)
        pthread_cond_wait(&worker->changed, &worker->lock);
    worker->has_checked_in = false;
    const bool is_free = has_free_slot(worker);
    pthread_mutex_unlock(&worker->lock);
    return is_free;
}

void worker_wait(struct worker *worker)
{
    wait_for_at_most(worker, 0);
}

void worker_clear(struct worker *worker)
{
    if (!worker->run)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->is_closing = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    if (worker->has_thread)
        pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    *worker = (struct worker){0};
}

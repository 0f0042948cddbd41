#include "core/write/bulk.h"

#include "core/base/thread.h"
#include "core/write/batch.h"

#include <assert.h>
#include <stdatomic.h>

/* Some milliseconds of work. With less, the system runs the worker in the gaps of its waker's core,
 * and never moves it to the idle one. */
#define VALUES_PER_BATCH (1 << 17)
#define TEXT_BYTES_PER_BATCH (1 << 20)
#define QUEUE_LENGTH 16

struct bulk_table {
    struct bulk *bulk;
    struct bulk_table *next;
    char *target;
    bool replaces;
    uint32_t row_count;
    struct batch filling;
    struct inserter inserter; /* the worker's, once the first row is added */
};

/* Rows for a table, or else a task. */
struct bulk_job {
    struct bulk_table *table;
    struct batch batch;
    void (*task)(void *context);
    void *context;
};

struct bulk {
    struct db *db;
    struct bulk_table *tables;
    bool has_worker;
    pthread_t worker;
    atomic_bool has_failed;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct bulk_job queue[QUEUE_LENGTH];
    size_t queued_count, written_count; /* since the start; the queue lies between them */
    bool is_closing;
};

static void do_job(struct bulk *bulk, struct bulk_job *job)
{
    if (job->table)
        inserter_write(&job->table->inserter, bulk->db, &job->batch);
    else
        job->task(job->context);
    bulk->has_failed = !db_ok(bulk->db);
}

static void *work(void *context)
{
    struct bulk *bulk = context;
    pthread_mutex_lock(&bulk->lock);
    while (!bulk->is_closing) {
        if (bulk->written_count == bulk->queued_count) {
            pthread_cond_wait(&bulk->changed, &bulk->lock);
            continue;
        }
        struct bulk_job *job = &bulk->queue[bulk->written_count % QUEUE_LENGTH];
        pthread_mutex_unlock(&bulk->lock);
        do_job(bulk, job);
        pthread_mutex_lock(&bulk->lock);
        bulk->written_count++;
        pthread_cond_broadcast(&bulk->changed);
    }
    pthread_mutex_unlock(&bulk->lock);
    return NULL;
}

struct bulk *bulk_new(struct db *db)
{
    struct bulk *bulk = xcalloc(1, sizeof *bulk);
    bulk->db = db;
    pthread_mutex_init(&bulk->lock, NULL);
    pthread_cond_init(&bulk->changed, NULL);
    bulk->has_worker = thread_start(&bulk->worker, work, bulk);
    return bulk;
}

struct bulk_table *bulk_table(struct bulk *bulk, const char *target)
{
    struct bulk_table *table = xcalloc(1, sizeof *table);
    *table = (struct bulk_table){.bulk = bulk, .next = bulk->tables, .target = xstrdup(target)};
    bulk->tables = table;
    return table;
}

struct bulk_table *bulk_shared_table(struct bulk *bulk, const char *target)
{
    for (struct bulk_table *table = bulk->tables; table; table = table->next)
        if (strcmp(table->target, target) == 0)
            return table;
    return bulk_table(bulk, target);
}

struct bulk_table *bulk_replacing_table(struct bulk *bulk, const char *target)
{
    struct bulk_table *table = bulk_shared_table(bulk, target);
    table->replaces = true;
    return table;
}

static void wait_for_queue(struct bulk *bulk, size_t most)
{
    while (bulk->queued_count - bulk->written_count > most)
        pthread_cond_wait(&bulk->changed, &bulk->lock);
}

/* With no table, it is a task. A filled batch is swapped for an emptied one, so that their memory
 * goes round. */
static void enqueue(struct bulk *bulk, struct bulk_table *table, void (*task)(void *),
                    void *context)
{
    pthread_mutex_lock(&bulk->lock);
    wait_for_queue(bulk, QUEUE_LENGTH - 1);
    struct bulk_job *slot = &bulk->queue[bulk->queued_count++ % QUEUE_LENGTH];
    const struct batch emptied = slot->batch;
    *slot = (struct bulk_job){table, table ? table->filling : emptied, task, context};
    if (table)
        table->filling = emptied;
    if (!bulk->has_worker) {
        do_job(bulk, slot);
        bulk->written_count++;
    }
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
}

static void submit(struct bulk_table *table)
{
    enqueue(table->bulk, table, NULL, NULL);
}

static void submit_all(struct bulk *bulk)
{
    for (struct bulk_table *table = bulk->tables; table; table = table->next)
        if (table->filling.count)
            submit(table);
}

uint32_t bulk_add(struct bulk_table *table, const struct value *row, size_t count)
{
    if (!table->inserter.target)
        table->inserter = (struct inserter){table->target, count, table->replaces};
    assert(count == table->inserter.column_count);
    batch_add(&table->filling, row, count);
    if (table->filling.count >= VALUES_PER_BATCH ||
        table->filling.text.length >= TEXT_BYTES_PER_BATCH)
        submit(table);
    return ++table->row_count;
}

bool bulk_has_failed(const struct bulk *bulk)
{
    return bulk->has_failed;
}

void bulk_run(struct bulk *bulk, void (*task)(void *context), void *context)
{
    submit_all(bulk);
    enqueue(bulk, NULL, task, context);
}

void bulk_sync(struct bulk *bulk)
{
    submit_all(bulk);
    pthread_mutex_lock(&bulk->lock);
    wait_for_queue(bulk, 0);
    pthread_mutex_unlock(&bulk->lock);
}

void bulk_free(struct bulk *bulk)
{
    if (!bulk)
        return;
    pthread_mutex_lock(&bulk->lock);
    bulk->is_closing = true;
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
    if (bulk->has_worker)
        pthread_join(bulk->worker, NULL);

    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        batch_clear(&bulk->queue[i].batch);
    for (struct bulk_table *table = bulk->tables, *next; table; table = next) {
        next = table->next;
        batch_clear(&table->filling);
        inserter_clear(&table->inserter);
        free(table->target);
        free(table);
    }
    pthread_cond_destroy(&bulk->changed);
    pthread_mutex_destroy(&bulk->lock);
    free(bulk);
}

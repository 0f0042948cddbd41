#include "core/write/bulk.h"

#include "core/base/worker.h"
#include "core/write/batch.h"
#include "core/write/btree.h"

#include <assert.h>
#include <stdatomic.h>

#define VALUES_PER_BATCH (1 << 17)
#define TEXT_BYTES_PER_BATCH (1 << 20)
#define QUEUE_LENGTH 8

struct bulk_table {
    struct bulk *bulk;
    struct bulk_table *next;
    char *target;
    bool replaces;
    bool is_large; /* until the seal, its batches have only `text`, with records for the tree */
    uint32_t row_count;
    size_t column_count; /* the inserter's is in a line of the cache that the worker writes */
    struct batch filling;

    /* The worker's, once the first row is added. */
    WORKER_GAP;
    struct btree tree; /* while it has a table */
    struct inserter inserter;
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
    bool is_sealed;
    atomic_bool has_failed;
    struct worker worker;
    struct bulk_job queue[QUEUE_LENGTH];
};

static void do_job(void *context, size_t slot)
{
    struct bulk *bulk = context;
    struct bulk_job *job = &bulk->queue[slot];
    struct bulk_table *table = job->table;
    if (!table)
        job->task(job->context);
    else if (table->tree.table)
        btree_append(&table->tree, bulk->db, buffer_text(&job->batch.text));
    else
        inserter_write(&table->inserter, bulk->db, &job->batch);
    batch_empty(&job->batch);
    bulk->has_failed = !db_ok(bulk->db);
}

struct bulk *bulk_new(struct db *db)
{
    struct bulk *bulk = xcalloc(1, sizeof *bulk);
    bulk->db = db;
    bulk->is_sealed = !text_of(sqlite3_db_filename(db->handle, "main")).length; /* in memory */
    worker_init(&bulk->worker, QUEUE_LENGTH, do_job, bulk);
    worker_start(&bulk->worker);
    return bulk;
}

struct bulk_table *bulk_table(struct bulk *bulk, const char *target)
{
    struct bulk_table *table = xcalloc(1, sizeof *table);
    *table = (struct bulk_table){.bulk = bulk, .next = bulk->tables, .target = xstrdup(target)};
    bulk->tables = table;
    return table;
}

struct bulk_table *bulk_large_table(struct bulk *bulk, const char *name)
{
    struct bulk_table *table = bulk_table(bulk, name);
    table->is_large = true;
    table->tree.table = bulk->is_sealed ? NULL : table->target;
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

/* With no table, it is a task. A filled batch is swapped for an emptied one, so that their memory
 * goes round. */
static void enqueue(struct bulk *bulk, struct bulk_table *table, void (*task)(void *),
                    void *context)
{
    struct bulk_job *slot = &bulk->queue[worker_claim(&bulk->worker)];
    const struct batch emptied = slot->batch;
    *slot = (struct bulk_job){table, table ? table->filling : emptied, task, context};
    if (table)
        table->filling = emptied;
    worker_submit(&bulk->worker);
}

static void submit(struct bulk_table *table)
{
    enqueue(table->bulk, table, NULL, NULL);
}

static void submit_all(struct bulk *bulk)
{
    for (struct bulk_table *table = bulk->tables; table; table = table->next)
        if (table->filling.count || table->filling.text.length)
            submit(table);
}

uint32_t bulk_add(struct bulk_table *table, const struct value *row, size_t count)
{
    if (!table->column_count) {
        table->column_count = count;
        table->inserter = (struct inserter){table->target, count, table->replaces};
    }
    assert(count == table->column_count);
    if (table->is_large && !table->bulk->is_sealed)
        btree_encode(&table->filling.text, row, count);
    else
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

static void finish_trees(void *tables)
{
    for (struct bulk_table *table = tables; table; table = table->next)
        btree_finish(&table->tree, table->bulk->db);
}

void bulk_seal(struct bulk *bulk)
{
    if (!bulk->is_sealed)
        bulk_run(bulk, finish_trees, bulk->tables);
    bulk->is_sealed = true;
}

void bulk_sync(struct bulk *bulk)
{
    submit_all(bulk);
    worker_wait(&bulk->worker);
}

void bulk_free(struct bulk *bulk)
{
    if (!bulk)
        return;
    worker_clear(&bulk->worker);
    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        batch_clear(&bulk->queue[i].batch);
    for (struct bulk_table *table = bulk->tables, *next; table; table = next) {
        next = table->next;
        batch_clear(&table->filling);
        btree_clear(&table->tree);
        inserter_clear(&table->inserter);
        free(table->target);
        free(table);
    }
    free(bulk);
}

#include "core/write/bulk.h"

#include "core/base/arith.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#define ROWS_PER_STATEMENT 64
#define MAX_PARAMETERS 32766 /* SQLite's default limit */

/* Some milliseconds of work. With less, the system runs the worker in the gaps of its waker's core,
 * and never moves it to the idle one. */
#define VALUES_PER_BATCH (1 << 17)
#define TEXT_BYTES_PER_BATCH (1 << 20)
#define QUEUE_LENGTH 8

/* Values are packed, since each crosses from one core's cache to the other's. A word is a number's
 * bits or a text's length, and the texts lie end to end in `text`. */
struct batch {
    struct bulk_table *table;
    uint8_t *types;
    int64_t *words;
    size_t count, capacity;
    struct buffer text;
};

struct insert {
    sqlite3_stmt *statement;
    struct value *bound; /* what each parameter holds now */
};

struct bulk_table {
    struct bulk *bulk;
    struct bulk_table *next;
    char *target;
    size_t column_count;
    size_t rows_per_statement;
    size_t values_per_batch;
    uint32_t row_count;
    struct batch filling;
    struct insert many_rows, one_row; /* the worker's */
};

struct bulk {
    struct db *db;
    struct bulk_table *tables;
    bool has_worker;
    pthread_t worker;
    atomic_bool has_failed;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct batch queue[QUEUE_LENGTH];
    size_t queued_count, written_count; /* since the start; the queue lies between them */
    bool is_closing;
};

static bool prepare_insert(const struct bulk_table *table, size_t rows, struct insert *insert)
{
    struct buffer sql = {0};
    /* OR FAIL spares SQLite the journal that it would keep to undo half a statement. */
    buffer_printf(&sql, "INSERT OR FAIL INTO %s VALUES ", table->target);
    for (size_t row = 0; row < rows; row++) {
        buffer_add_string(&sql, row ? ",(?" : "(?");
        for (size_t column = 1; column < table->column_count; column++)
            buffer_add_string(&sql, ",?");
        buffer_add_char(&sql, ')');
    }
    struct db *db = table->bulk->db;
    insert->bound = xcalloc(rows * table->column_count, sizeof *insert->bound);
    db_check(db, sqlite3_prepare_v2(db->handle, sql.data, -1, &insert->statement, NULL));
    buffer_clear(&sql);
    return db_ok(db);
}

/* Binds the values from `first` on. A parameter keeps its value, so repeats are skipped. */
static void bind_values(const struct insert *insert, const struct batch *batch, size_t first,
                        size_t count, const char **text)
{
    for (size_t i = 0; i < count; i++) {
        const enum value_type type = batch->types[first + i];
        const int64_t word = batch->words[first + i];
        struct value *bound = &insert->bound[i];
        if (type == VALUE_TEXT || type == VALUE_BLOB) {
            *bound = (struct value){type, .text = {*text, (size_t)word}};
            *text += word;
        } else if (type == bound->type && word == bound->integer) {
            continue;
        } else {
            bound->type = type;
            bound->integer = word;
        }
        if (type == VALUE_INTEGER)
            sqlite3_bind_int64(insert->statement, (int)i + 1, word);
        else
            db_bind_value(insert->statement, (int)i + 1, bound);
    }
}

static void write_batch(struct batch *batch)
{
    struct bulk_table *table = batch->table;
    struct db *db = table->bulk->db;
    const char *text = buffer_string(&batch->text);
    for (size_t done = 0; done < batch->count && db_ok(db);) {
        const size_t rows_left = (batch->count - done) / table->column_count;
        const size_t rows = rows_left >= table->rows_per_statement ? table->rows_per_statement : 1;
        struct insert *insert = rows > 1 ? &table->many_rows : &table->one_row;
        if (!insert->statement && !prepare_insert(table, rows, insert))
            break;
        bind_values(insert, batch, done, rows * table->column_count, &text);
        done += rows * table->column_count;
        db_step(db, insert->statement);
        sqlite3_reset(insert->statement);
    }
    table->bulk->has_failed = !db_ok(db);
    batch->count = 0;
    buffer_truncate(&batch->text, 0);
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
        struct batch *batch = &bulk->queue[bulk->written_count % QUEUE_LENGTH];
        pthread_mutex_unlock(&bulk->lock);
        write_batch(batch);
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

    /* The worker inherits this mask, which leaves signals to the thread that handles them. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bulk->has_worker = pthread_create(&bulk->worker, NULL, work, bulk) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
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

static void wait_for_backlog(struct bulk *bulk, size_t most)
{
    while (bulk->queued_count - bulk->written_count > most)
        pthread_cond_wait(&bulk->changed, &bulk->lock);
}

/* Swaps the filled batch for an emptied one, so that their memory goes round. */
static void submit(struct bulk_table *table)
{
    struct bulk *bulk = table->bulk;
    table->filling.table = table;
    if (!bulk->has_worker) {
        write_batch(&table->filling);
        return;
    }
    pthread_mutex_lock(&bulk->lock);
    wait_for_backlog(bulk, QUEUE_LENGTH - 1);
    struct batch *slot = &bulk->queue[bulk->queued_count++ % QUEUE_LENGTH];
    const struct batch emptied = *slot;
    *slot = table->filling;
    table->filling = emptied;
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
}

uint32_t bulk_add(struct bulk_table *table, const struct value *row, size_t count)
{
    if (!table->column_count) {
        table->column_count = count;
        table->rows_per_statement = CLAMP(MAX_PARAMETERS / count, 1, ROWS_PER_STATEMENT);
        const size_t values_per_statement = count * table->rows_per_statement;
        table->values_per_batch = VALUES_PER_BATCH - VALUES_PER_BATCH % values_per_statement;
    }
    assert(count == table->column_count);

    struct batch *batch = &table->filling;
    if (batch->count + count > batch->capacity) {
        batch->words =
            array_grow(batch->words, &batch->capacity, batch->count + count, sizeof *batch->words);
        batch->types = xrealloc(batch->types, batch->capacity, sizeof *batch->types);
    }
    uint8_t *types = batch->types + batch->count;
    int64_t *words = batch->words + batch->count;
    for (size_t i = 0; i < count; i++) {
        types[i] = (uint8_t)row[i].type;
        words[i] = row[i].integer;
        if (row[i].type >= VALUE_TEXT) {

            words[i] = (int64_t)row[i].text.length;
            buffer_add(&batch->text, row[i].text);
        }
    }
    batch->count += count;
    if (batch->count == table->values_per_batch || batch->text.length >= TEXT_BYTES_PER_BATCH)
        submit(table);
    return ++table->row_count;
}

bool bulk_has_failed(const struct bulk *bulk)
{
    return bulk->has_failed;
}

void bulk_sync(struct bulk *bulk)
{
    for (struct bulk_table *table = bulk->tables; table; table = table->next)
        if (table->filling.count)
            submit(table);
    pthread_mutex_lock(&bulk->lock);
    wait_for_backlog(bulk, 0);
    pthread_mutex_unlock(&bulk->lock);
}

static void clear_batch(struct batch *batch)
{
    free(batch->types);
    free(batch->words);
    buffer_clear(&batch->text);
}

static void clear_insert(struct insert *insert)
{
    sqlite3_finalize(insert->statement);
    free(insert->bound);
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
        clear_batch(&bulk->queue[i]);
    for (struct bulk_table *table = bulk->tables, *next; table; table = next) {
        next = table->next;
        clear_batch(&table->filling);
        clear_insert(&table->many_rows);
        clear_insert(&table->one_row);
        free(table->target);
        free(table);
    }
    pthread_cond_destroy(&bulk->changed);
    pthread_mutex_destroy(&bulk->lock);
    free(bulk);
}

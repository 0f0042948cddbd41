#include "core/write/batch.h"

#include "core/base/units.h"

void batch_add(struct batch *batch, const struct value *row, size_t count)
{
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
        if (row[i].type == VALUE_TEXT || row[i].type == VALUE_BLOB) {
            words[i] = (int64_t)map_key((uint32_t)batch->text.length, (uint32_t)row[i].text.length);
            buffer_add(&batch->text, row[i].text);
        }
    }
    batch->count += count;
}

void batch_empty(struct batch *batch)
{
    batch->count = 0;
    buffer_truncate(&batch->text, 0);
}

void batch_clear(struct batch *batch)
{
    free(batch->types);
    free(batch->words);
    buffer_clear(&batch->text);
}

struct batch_table {
    sqlite3_vtab base;
    const struct inserter *inserter;
};

struct batch_cursor {
    sqlite3_vtab_cursor base;
    struct batch batch; /* a borrowed copy, to spare each value two pointers */
    size_t column_count;
    size_t row_start;
};

static int connect_table(sqlite3 *handle, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count, (void)arguments, (void)message;
    const struct inserter *inserter = context;
    struct buffer sql = {0};
    for (size_t i = 0; i < inserter->column_count; i++)
        buffer_printf(&sql, "%sc%zu", i ? ", " : "CREATE TABLE x (", i);
    buffer_add_char(&sql, ')');
    const int code = sqlite3_declare_vtab(handle, sql.data);
    buffer_clear(&sql);
    if (code == SQLITE_OK) {
        struct batch_table *table = xcalloc(1, sizeof *table);
        table->inserter = inserter;
        *out = &table->base;
    }
    return code;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    const struct inserter *inserter = ((struct batch_table *)table)->inserter;
    struct batch_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->batch = *inserter->batch;
    cursor->column_count = inserter->column_count;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int rewind_cursor(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int count,
                         sqlite3_value **arguments)
{
    (void)plan, (void)plan_text, (void)count, (void)arguments;
    ((struct batch_cursor *)cursor)->row_start = 0;
    return SQLITE_OK;
}

static int advance_cursor(sqlite3_vtab_cursor *base)
{
    struct batch_cursor *cursor = (struct batch_cursor *)base;
    cursor->row_start += cursor->column_count;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    return cursor->row_start >= cursor->batch.count;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    const size_t position = cursor->row_start + (size_t)column;
    const struct value value = {cursor->batch.types[position],
                                .integer = cursor->batch.words[position]};
    if (value.type == VALUE_INTEGER) {
        sqlite3_result_int64(result, value.integer);
    } else if (value.type == VALUE_REAL) {
        sqlite3_result_double(result, value.real);
    } else if (value.type != VALUE_NULL) {
        const struct text bytes = batch_bytes(&cursor->batch, value.integer);
        if (value.type == VALUE_TEXT)
            sqlite3_result_text(result, bytes.data, (int)bytes.length, SQLITE_STATIC);
        else
            sqlite3_result_blob(result, bytes.data, (int)bytes.length, SQLITE_STATIC);
    }
    return SQLITE_OK;
}

/* With no xCreate, the module is a table of its own name, and leaves nothing in the schema. */
static const sqlite3_module batch_module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan_scan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = rewind_cursor,
    .xNext = advance_cursor,
    .xEof = is_at_end,
    .xColumn = give_column,
};

static void prepare(struct inserter *inserter, struct db *db)
{
    const struct label name = label_printf("ls_batch_%p", (void *)inserter);
    /* OR FAIL spares SQLite the journal that it would keep to undo half a statement. */
    char *sql = string_printf("INSERT OR %s INTO %s SELECT * FROM \"%s\"",
                              inserter->replaces ? "REPLACE" : "FAIL", inserter->target, name.text);
    if (db_check(db, sqlite3_create_module(db->handle, name.text, &batch_module, inserter)))
        db_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &inserter->statement, NULL));
    free(sql);
}

void inserter_write(struct inserter *inserter, struct db *db, const struct batch *batch)
{
    if (!inserter->statement && db_ok(db))
        prepare(inserter, db);
    inserter->batch = batch;
    if (db_ok(db))
        db_step(db, inserter->statement);
    sqlite3_reset(inserter->statement);
}

void inserter_clear(struct inserter *inserter)
{
    sqlite3_finalize(inserter->statement);
    inserter->statement = NULL;
}

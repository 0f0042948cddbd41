#include "core/base/db.h"

#include "core/base/lease.h"
#include "core/base/units.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define PAGE_BYTES 16384
#define PAGES_PER_STEP 256
#define WATCH_TIMEOUT_MS 1000
#define SHARED_TIMEOUT_MS 5000
#define MAX_VALUE_BYTES (128 << 20)

/* In a file's header: the byte that says which journal it has, and its value for a log. */
#define JOURNAL_OFFSET 19
#define JOURNAL_IS_LOG 2

struct db_statement {
    sqlite3_stmt *prepared;
};

/* Memory statistics put every allocation of every connection behind one lock. */
static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static bool has_companion(const char *path, const char *suffix)
{
    char *name = string_printf("%s%s", path, suffix);
    const bool exists = access(name, F_OK) == 0;
    free(name);
    return exists;
}

/* Even to read a database that has a log, SQLite makes two files beside it, unless they are there
 * because another program has it open. */
static bool would_make_files(const char *path, FILE *file)
{
    if (has_companion(path, "-wal"))
        return !has_companion(path, "-shm");
    return fseek(file, JOURNAL_OFFSET, SEEK_SET) == 0 && fgetc(file) == JOURNAL_IS_LOG;
}

/* Always a URI, since some builds of SQLite would take a name such as "file:a.db" for one. */
static char *uri_for(const struct db *db, const char *path, enum db_mode mode)
{
    const bool is_in_memory = mode == DB_WRITE && strcmp(path, ":memory:") == 0;
    char *resolved = is_in_memory ? NULL : realpath(path, NULL);
    struct buffer uri = {0};
    buffer_add_string(&uri, "file:");
    for (const char *c = resolved ? resolved : path; *c; c++)
        buffer_printf(&uri, "%%%02X", (uint8_t)*c);
    if (db->lease && resolved && would_make_files(resolved, db->lease))
        buffer_add_string(&uri, "?immutable=1");
    free(resolved);
    return uri.data;
}

/* What the schema or a query may not do, whoever wrote them. */
static void restrain(sqlite3 *handle)
{
    const char *harmless_modules[] = {"json_each", "json_tree", "dbstat", NULL};
    sqlite3_drop_modules(handle, harmless_modules);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
}

bool db_open(struct db *db, const char *path, enum db_mode mode)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_sqlite);

    *db = (struct db){.lease = mode == DB_READ ? lease_take(path) : NULL};
    const bool only_reads = mode == DB_READ || mode == DB_WATCH;
    const int flags = (only_reads ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                      SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
    char *uri = mode == DB_SCRATCH ? xstrdup("") : uri_for(db, path, mode);
    db_check(db, sqlite3_open_v2(uri, &db->handle, flags, NULL));
    free(uri);
    if (!db_ok(db))
        return false;
    restrain(db->handle);
    if (mode == DB_WATCH)
        sqlite3_busy_timeout(db->handle, WATCH_TIMEOUT_MS);
    if (mode == DB_SHARED) {
        sqlite3_busy_timeout(db->handle, SHARED_TIMEOUT_MS);
    } else if (only_reads) {
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
        /* One long transaction spares each query its locking. */
        db_script(db, "PRAGMA cache_size = -32000; PRAGMA cell_size_check = ON; BEGIN");
    } else {
        /* It may be a copy of a file that came from anyone. */
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        db_script(db, label_printf("PRAGMA page_size = %d", PAGE_BYTES).text);
        db_script(db, "PRAGMA auto_vacuum = NONE");
        /* This fails, and the log stays, while the database is being watched. */
        sqlite3_exec(db->handle, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
        db_script(db, "PRAGMA cache_size = -8000; PRAGMA synchronous = OFF; BEGIN");
    }
    return db_ok(db);
}

void db_close(struct db *db)
{
    ARRAY_EACH (struct db_statement, statement, &db->statements)
        sqlite3_finalize(statement->prepared);
    ARRAY_CLEAR(&db->statements);
    map_clear(&db->by_sql);
    sqlite3_close(db->handle);
    db->handle = NULL;
    if (db->lease)
        fclose(db->lease);
    db->lease = NULL;
}

bool db_check(struct db *db, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    return FAIL(&db->error, "%s", sqlite3_errmsg(db->handle));
}

void db_script(struct db *db, const char *sql)
{
    if (db_ok(db))
        db_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

int64_t db_number(struct db *db, const char *sql)
{
    sqlite3_stmt *row = DB_ROWS(db, sql);
    const int64_t number = db_step(db, row) ? db_int(row, 0) : 0;
    sqlite3_reset(row);
    return number;
}

int64_t db_size_bytes(struct db *db)
{
    return db_number(db, "PRAGMA page_count") * db_number(db, "PRAGMA page_size");
}

void db_reset(struct db *db)
{
    ARRAY_EACH (struct db_statement, statement, &db->statements)
        sqlite3_reset(statement->prepared);
}

void db_commit(struct db *db)
{
    db_reset(db);
    db_script(db, "COMMIT");
}

/* A failed write can end the transaction, and each later statement would then commit by itself. */
static int forbids_commit(void *db)
{
    return !db_ok(db);
}

/* Some builds of SQLite overwrite what is deleted, which would send it all through the log. */
void db_share(struct db *db)
{
    db_commit(db);
    sqlite3_commit_hook(db->handle, forbids_commit, db);
    db_script(db, "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;"
                  "PRAGMA secure_delete = OFF; PRAGMA cache_size = -32000; BEGIN");
}

int64_t db_empty_log(struct db *db)
{
    int page_count = 0;
    if (db_ok(db))
        db_check(db, sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_PASSIVE,
                                               &page_count, NULL));
    return page_count * db_number(db, "PRAGMA page_size");
}

bool db_copy(struct db *db, const char *path, const struct progress *progress, struct error *error)
{
    struct db copy;
    db_open(&copy, path, DB_WRITE);
    db_script(&copy, "ROLLBACK"); /* a backup brings its own transaction */
    sqlite3_backup *backup =
        db_ok(&copy) ? sqlite3_backup_init(copy.handle, "main", db->handle, "main") : NULL;
    int code = backup ? SQLITE_OK : SQLITE_CANTOPEN;
    while (code == SQLITE_OK && (code = sqlite3_backup_step(backup, PAGES_PER_STEP)) == SQLITE_OK) {
        const double left =
            (double)sqlite3_backup_remaining(backup) / sqlite3_backup_pagecount(backup);
        if (!progress_report(progress, "Saving", 1 - left))
            code = SQLITE_INTERRUPT;
    }
    sqlite3_backup_finish(backup);
    if (code != SQLITE_DONE)
        error_set(&copy.error, "%s", sqlite3_errstr(code));
    /* The header came too, and may ask for a log, which would need a folder that can be written. */
    db_script(&copy, "PRAGMA schema_version; PRAGMA journal_mode = DELETE");
    db_close(&copy);
    return db_ok(&copy) || FAIL(error, "cannot make a copy: %s", copy.error.message);
}

static sqlite3_stmt *cached_statement(struct db *db, const char *sql)
{
    const uint32_t position = map_get(&db->by_sql, (uintptr_t)sql);
    if (position)
        return db->statements.items[position - 1].prepared;
    sqlite3_stmt *prepared = NULL;
    if (!db_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &prepared, NULL)))
        return NULL;
    ARRAY_PUSH(&db->statements, (struct db_statement){prepared});
    map_put(&db->by_sql, (uintptr_t)sql, (uint32_t)db->statements.count);
    return prepared;
}

static void db_bind_value(sqlite3_stmt *statement, int position, const struct value *value)
{
    switch (value->type) {
    case VALUE_NULL:
        sqlite3_bind_null(statement, position);
        break;
    case VALUE_INTEGER:
        sqlite3_bind_int64(statement, position, value->integer);
        break;
    case VALUE_REAL:
        sqlite3_bind_double(statement, position, value->real);
        break;
    case VALUE_TEXT:
        sqlite3_bind_text64(statement, position, value->text.data, value->text.length,
                            SQLITE_STATIC, SQLITE_UTF8);
        break;
    case VALUE_BLOB:
        sqlite3_bind_blob64(statement, position, value->text.data, value->text.length,
                            SQLITE_STATIC);
        break;
    }
}

sqlite3_stmt *db_bind(struct db *db, const char *sql, const struct value *arguments, size_t count)
{
    sqlite3_stmt *statement = cached_statement(db, sql);
    if (!statement)
        return NULL;
    sqlite3_reset(statement);
    for (size_t i = 0; i < count; i++)
        db_bind_value(statement, (int)i + 1, &arguments[i]);
    return statement;
}

bool db_step(struct db *db, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    const int code = sqlite3_step(statement);
    return db_check(db, code) && code == SQLITE_ROW;
}

struct text db_text(sqlite3_stmt *row, int column)
{
    const char *data = (const char *)sqlite3_column_text(row, column);
    return (struct text){data, (size_t)sqlite3_column_bytes(row, column)};
}

struct text db_blob(sqlite3_stmt *row, int column)
{
    const char *data = sqlite3_column_blob(row, column);
    return (struct text){data, (size_t)sqlite3_column_bytes(row, column)};
}

int64_t db_int_or(sqlite3_stmt *row, int column, int64_t if_null)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? if_null : db_int(row, column);
}

struct value db_value(sqlite3_stmt *row, int column)
{
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        return int_value(db_int(row, column));
    case SQLITE_FLOAT:
        return real_value(sqlite3_column_double(row, column));
    case SQLITE_TEXT:
        return text_value(db_text(row, column));
    case SQLITE_BLOB:
        return blob_value(db_blob(row, column));
    default:
        return NULL_VALUE;
    }
}

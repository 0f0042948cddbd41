/* A SQLite connection with cached statements and a sticky failure.
 *
 * The first failure is kept in `error`, and a failed query gives no rows. So callers write plain
 * loops, and check once when their job is done. */
#ifndef CORE_BASE_DB_H
#define CORE_BASE_DB_H

#include "core/base/hash.h"
#include "core/base/progress.h"
#include "core/base/value.h"

#include <sqlite3.h>
#include <stdio.h>

#define SQLITE_MAGIC "SQLite format 3"
#define SQLITE_HEADER_BYTES 100

enum db_mode {
    DB_READ,    /* a file that may come from anyone */
    DB_WATCH,   /* a private file that another connection has shared, and is still writing */
    DB_WRITE,   /* a private file that is thrown away on failure, so it has no journal */
    DB_SHARED,  /* a lasting file that other processes write too; the caller begins transactions */
    DB_SCRATCH, /* no file of its own: memory, overflowing to a temporary file */
};

struct db {
    sqlite3 *handle;
    FILE *lease; /* for DB_READ; see lease.h */
    struct error error;
    struct map by_sql; /* address of the SQL -> position in `statements`, from 1 */
    ARRAY(struct db_statement) statements;
};

/* Call db_close() whether or not this succeeds. For DB_WRITE, the path ":memory:" names no file. */
bool db_open(struct db *db, const char *path, enum db_mode mode);
void db_close(struct db *db);

static inline bool db_ok(const struct db *db)
{
    return !error_is_set(&db->error);
}

/* Notes a result code that is a failure. Returns whether it was a success. */
bool db_check(struct db *db, int code);

void db_script(struct db *db, const char *sql);

/* The first column of the first row, or 0. `sql` must be a constant. */
int64_t db_number(struct db *db, const char *sql);

/* A database never shrinks, so its size includes pages that it no longer uses. */
int64_t db_size_bytes(struct db *db);

/* Both end every run of a statement. */
void db_reset(struct db *db);
void db_commit(struct db *db);

/* From here on a DB_WRITE has a log, so that a DB_WATCH sees whole commits and never blocks it.
 * After a failure it sees no more of them. `*db` must stay where it is. */
void db_share(struct db *db);

/* Between transactions of a shared database: empties the log as far as readers allow. Returns how
 * long it was. */
int64_t db_empty_log(struct db *db);

/* Copies what the connection sees to an empty file, which gets no log. */
bool db_copy(struct db *db, const char *path, const struct progress *progress, struct error *error);

/* Binds a statement that the connection owns. `sql` is known by its address, so it must be a
 * constant; running the same one again ends the earlier run. Text arguments are borrowed until the
 * last step. */
sqlite3_stmt *db_bind(struct db *db, const char *sql, const struct value *arguments, size_t count);

/* Whether there is another row. */
bool db_step(struct db *db, sqlite3_stmt *statement);

#define DB_QUERY(db, sql, ...) db_bind(db, sql, VALUES(__VA_ARGS__))
#define DB_ROWS(db, sql) db_bind(db, sql, NULL, 0)
#define DB_RUN(db, sql, ...) ((void)db_step(db, DB_QUERY(db, sql, __VA_ARGS__)))

/* Columns of the current row. Text is valid until the next step. */
struct value db_value(sqlite3_stmt *row, int column);
struct text db_text(sqlite3_stmt *row, int column);
struct text db_blob(sqlite3_stmt *row, int column);
int64_t db_int_or(sqlite3_stmt *row, int column, int64_t if_null);

static inline int64_t db_int(sqlite3_stmt *row, int column)
{
    return sqlite3_column_int64(row, column);
}

static inline uint32_t db_id(sqlite3_stmt *row, int column)
{
    return (uint32_t)sqlite3_column_int64(row, column);
}

#endif

#include "core/store/schema.h"

#include "core/store/format.h"
#include "data/embedded.h"

#define ADVICE "; import the trace again"

static bool check_object(struct db *db, struct text name, struct text sql, bool is_required,
                         struct error *error)
{
    sqlite3_stmt *row = DB_QUERY(db, "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE",
                                 text_value(name));
    bool is_there = false;
    while (db_step(db, row)) {
        if (!text_equal(db_text(row, 0), sql))
            return FAIL(error, "%.*s is not as lanescope made it" ADVICE, TEXT_ARGS(name));
        is_there = true;
    }
    if (!db_ok(db))
        return FAIL(error, "the database is damaged (%s)" ADVICE, db->error.message);
    return is_there || !is_required ||
           FAIL(error, "the database lacks %.*s" ADVICE, TEXT_ARGS(name));
}

static bool check_objects(struct db *db, struct db *model, struct error *error)
{
    format_create(model);
    const int64_t required_count = db_number(model, "SELECT max(rowid) FROM sqlite_master");
    db_script(model, embedded_dyld_sql);
    db_script(model, embedded_fields_sql);
    sqlite3_stmt *row = DB_ROWS(model, "SELECT name, sql, rowid FROM sqlite_master");
    while (db_step(model, row))
        if (!check_object(db, db_text(row, 0), db_text(row, 1), db_int(row, 2) <= required_count,
                          error))
            return false;
    return db_ok(model) || FAIL(error, "%s", model->error.message);
}

/* A table or a view would hide the table-valued function of its name, which our views call. */
static bool check_functions(struct db *db, struct error *error)
{
    sqlite3_stmt *row = DB_ROWS(db, "SELECT name FROM sqlite_master"
                                    " WHERE name COLLATE NOCASE IN ('json_each', 'json_tree')");
    return !db_step(db, row) ||
           FAIL(error, "its %.*s hides SQLite's own" ADVICE, TEXT_ARGS(db_text(row, 0)));
}

bool schema_check(struct db *db, struct error *error)
{
    struct db model;
    db_open(&model, NULL, DB_SCRATCH);
    const bool is_ours = check_objects(db, &model, error) && check_functions(db, error);
    db_close(&model);
    return is_ours;
}

#include "core/store/schema.h"

#include "core/store/format.h"

#define ADVICE "; import the trace again"

/* "table", "view", "index" or "virtual"; or no text. Valid until the next call. */
static struct text type_of(struct db *db, struct text name)
{
    sqlite3_stmt *row = DB_QUERY(db,
                                 "SELECT iif(type = 'table' AND NOT rootpage, 'virtual', type)"
                                 " FROM sqlite_master WHERE name = ? COLLATE NOCASE"
                                 " AND type <> 'trigger'",
                                 text_value(name));
    return db_step(db, row) ? db_text(row, 0) : NO_TEXT;
}

/* A table may have more than ours, in any order. */
static bool has_our_columns(struct db *db, struct db *model, struct text name, bool is_index)
{
    const char *sql = is_index ? "SELECT name || seqno FROM pragma_index_info(?)"
                               : "SELECT name || pk || hidden FROM pragma_table_xinfo(?)";
    struct interner found = {0};
    for (sqlite3_stmt *row = DB_QUERY(db, sql, text_value(name)); db_step(db, row);)
        interner_add(&found, db_text(row, 0), NULL);
    bool has_all = true;
    for (sqlite3_stmt *row = DB_QUERY(model, sql, text_value(name)); db_step(model, row);)
        has_all &= interner_find(&found, db_text(row, 0)) != 0;
    interner_clear(&found);
    return has_all;
}

/* SQLite looks among temporary objects first. */
static void hide_stored_view(struct db *db, struct text sql)
{
    char *own = string_printf("CREATE TEMP%.*s", TEXT_ARGS(text_skip(sql, strlen("CREATE"))));
    db_script(db, own);
    free(own);
}

static bool secure_objects(struct db *db, struct db *model, struct error *error)
{
    sqlite3_stmt *row =
        DB_ROWS(model, "SELECT name, type, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'");
    while (db_step(model, row) && db_ok(db)) {
        const struct text name = db_text(row, 0), type = db_text(row, 1);
        const struct text found = type_of(db, name);
        if (text_is(type, "view") && !text_is(found, "table"))
            hide_stored_view(db, db_text(row, 2));
        if (text_is(type, "view"))
            continue;
        if (!found.data && db_ok(db))
            return FAIL(error, "the database lacks %.*s" ADVICE, TEXT_ARGS(name));
        if (!(found.data && text_equal(found, type) &&
              has_our_columns(db, model, name, text_is(type, "index"))) &&
            db_ok(db))
            return FAIL(error, "%.*s is not as lanescope made it" ADVICE, TEXT_ARGS(name));
    }
    if (!db_ok(db))
        return FAIL(error, "the database is damaged (%s)" ADVICE, db->error.message);
    return db_ok(model) || FAIL(error, "%s", model->error.message);
}

/* A table or a view would hide the table-valued function of its name, which we call. */
static bool check_functions(struct db *db, struct error *error)
{
    sqlite3_stmt *row = DB_ROWS(db, "SELECT name FROM sqlite_master WHERE name COLLATE NOCASE IN"
                                    " ('json_each', 'json_tree', 'pragma_index_info',"
                                    " 'pragma_table_xinfo')");
    return !db_step(db, row) ||
           FAIL(error, "its %.*s hides SQLite's own" ADVICE, TEXT_ARGS(db_text(row, 0)));
}

bool schema_secure(struct db *db, struct error *error)
{
    if (!check_functions(db, error))
        return false;
    /* The usual case. Building the model would take longer than the rest of opening. */
    if (format_is_as_created(db))
        return true;
    struct db model;
    db_open(&model, NULL, DB_SCRATCH);
    format_create(&model);
    const bool is_ours = secure_objects(db, &model, error);
    db_close(&model);
    return is_ours;
}

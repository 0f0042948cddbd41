#include "core/store/format.h"

#include "core/base/bytes.h"
#include "core/base/units.h"
#include "data/embedded.h"

#include <inttypes.h>

#define VERSION_OFFSET 60
#define APPLICATION_ID_OFFSET 68
#define STEPS_PER_REPORT 100000

static const char *const table_scripts[] = {embedded_schema_sql, embedded_allocations_sql,
                                            embedded_summary_sql};

/* By the version that each starts from. */
static const char *const migrations[FORMAT_VERSION] = {[1] = embedded_migrate_1_sql};

bool format_recognizes(struct text head)
{
    if (!text_starts_with(head, SQLITE_MAGIC))
        return false;
    struct bytes id = bytes_at(head, APPLICATION_ID_OFFSET);
    return bytes_be(&id, 4) == FORMAT_APPLICATION_ID;
}

bool format_is_earlier(struct text head)
{
    if (!format_recognizes(head))
        return false;
    struct bytes version = bytes_at(head, VERSION_OFFSET);
    return bytes_be(&version, 4) < FORMAT_VERSION;
}

static void complete(struct db *db)
{
    db_script(db, embedded_views_sql);
    db_script(db, label_printf("PRAGMA user_version = %d", FORMAT_VERSION).text);
}

void format_create(struct db *db)
{
    db_script(db, label_printf("PRAGMA application_id = %d", FORMAT_APPLICATION_ID).text);
    for (size_t i = 0; i < COUNT_OF(table_scripts); i++)
        db_script(db, table_scripts[i]);
    complete(db);
}

/* SQLite stores a statement as it was worded, less IF NOT EXISTS. */
static bool has_statements(const struct interner *stored, const char *script)
{
    static const char condition[] = "IF NOT EXISTS ";
    struct buffer statement = {0};
    bool has_all = true;
    for (const char *c = script; has_all && (c = strstr(c, "CREATE "));) {
        buffer_truncate(&statement, 0);
        for (; *c && !(c[0] == ';' && c[1] == '\n'); c++) {
            if (*c == 'I' && strncmp(c, condition, strlen(condition)) == 0)
                c += strlen(condition);
            buffer_add_char(&statement, *c);
        }
        has_all = interner_find(stored, buffer_text(&statement)) != 0;
    }
    buffer_clear(&statement);
    return has_all;
}

bool format_is_as_created(struct db *db)
{
    struct interner stored = {0};
    sqlite3_stmt *row = DB_ROWS(db, "SELECT sql FROM sqlite_master WHERE sql NOT NULL");
    while (db_step(db, row))
        interner_add(&stored, db_text(row, 0), NULL);
    bool has_all = has_statements(&stored, embedded_views_sql);
    for (size_t i = 0; i < COUNT_OF(table_scripts); i++)
        has_all = has_all && has_statements(&stored, table_scripts[i]);
    interner_clear(&stored);
    return has_all;
}

bool format_check_version(struct db *db, struct error *error)
{
    const int64_t application = db_number(db, "PRAGMA application_id");
    const int64_t version = db_number(db, "PRAGMA user_version");
    if (!db_ok(db))
        return FAIL(error, "%s; import the trace again", db->error.message);
    if (application != FORMAT_APPLICATION_ID)
        return FAIL(error, "this SQLite database was not saved by lanescope");
    if (version < 1)
        return FAIL(error, "the database is damaged (it has no version); import the trace again");
    if (version > FORMAT_VERSION)
        return FAIL(error,
                    "this database has format version %" PRId64 ", and this release reads "
                    "version %d; use a newer lanescope",
                    version, FORMAT_VERSION);
    return true;
}

static int is_cancelled(void *progress)
{
    return !progress_report(progress, "Upgrading the database", FRACTION_UNKNOWN);
}

bool format_migrate(const char *path, const struct progress *progress, struct error *error)
{
    struct db db;
    struct progress watched = *progress;
    if (db_open(&db, path, DB_WRITE))
        sqlite3_progress_handler(db.handle, STEPS_PER_REPORT, is_cancelled, &watched);
    db_script(&db, "PRAGMA cell_size_check = ON");
    const int64_t found =
        format_check_version(&db, error) ? db_number(&db, "PRAGMA user_version") : FORMAT_VERSION;
    for (int64_t version = found; version < FORMAT_VERSION; version++)
        db_script(&db, migrations[version]);
    if (found < FORMAT_VERSION)
        complete(&db);
    db_commit(&db);
    if (sqlite3_errcode(db.handle) == SQLITE_INTERRUPT)
        error_set(error, "cancelled");
    if (!db_ok(&db))
        error_set(error, "cannot upgrade the database (%s); import the trace again",
                  db.error.message);
    db_close(&db);
    return !error_is_set(error);
}

/* Image and symbol make one key, which sorts faster than two. */
void format_rank_functions(struct db *db)
{
    db_script(db, "DELETE FROM ls_hot_function");
    const bool has_inlined = db_number(db, "SELECT 1 FROM ls_frame WHERE is_inlined LIMIT 1");
    for (int hides_inlined = 0; hides_inlined <= has_inlined; hides_inlined++)
        DB_RUN(db,
               "INSERT INTO ls_hot_function"
               " SELECT min(f.id), total(weight) / (SELECT total(weight) FROM ls_frame_weight), ?1"
               " FROM ls_frame_weight JOIN ls_frame host ON host.id = frame JOIN ls_frame f"
               " ON f.id = iif(?1 OR host.inlined ISNULL, host.id, CAST(host.inlined AS INTEGER))"
               " GROUP BY ifnull((ifnull(f.image, 0) << 32) + f.symbol, -f.id)"
               " ORDER BY 2 DESC, 1 LIMIT 8",
               has_inlined ? int_value(hides_inlined) : NULL_VALUE);
}

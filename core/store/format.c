#include "core/store/format.h"

#include "core/base/bytes.h"
#include "core/index/track.h"
#include "core/store/schema.h"
#include "data/embedded.h"

#include <inttypes.h>

#define APPLICATION_ID_OFFSET 68

bool format_recognizes(struct text head)
{
    struct bytes id = bytes_at(head, APPLICATION_ID_OFFSET);
    return text_starts_with(head, SQLITE_MAGIC) && bytes_be(&id, 4) == FORMAT_APPLICATION_ID;
}

void format_create(struct db *db)
{
    db_script(db, label_printf("PRAGMA application_id = %d", FORMAT_APPLICATION_ID).text);
    db_script(db, label_printf("PRAGMA user_version = %d", FORMAT_VERSION).text);
    db_script(db, embedded_schema_sql);
    db_script(db, embedded_allocations_sql);
    track_create_tables(db);
}

bool format_check(struct db *db, struct error *error)
{
    const int64_t application = db_number(db, "PRAGMA application_id");
    const int64_t version = db_number(db, "PRAGMA user_version");
    if (!db_ok(db))
        return FAIL(error, "%s; import the trace again", db->error.message);
    if (application != FORMAT_APPLICATION_ID)
        return FAIL(error, "this SQLite database was not saved by lanescope");
    if (version < 1)
        return FAIL(error, "the database is damaged (it has no version); import the trace again");
    if (version != FORMAT_VERSION)
        return FAIL(error,
                    "this database has format version %" PRId64 ", and this release reads "
                    "version %d; use a newer lanescope",
                    version, FORMAT_VERSION);
    return schema_check(db, error);
}

void format_rank_functions(struct db *db)
{
    db_script(db, "DELETE FROM ls_hot_function;"
                  "INSERT INTO ls_hot_function"
                  " SELECT min(f.id), total(weight) / (SELECT total(weight) FROM ls_frame_weight)"
                  " FROM ls_frame_weight JOIN ls_frame f ON f.id = frame"
                  " GROUP BY f.image, f.symbol, iif(f.symbol IS NULL, f.id, 0)"
                  " ORDER BY 2 DESC, 1 LIMIT 8");
}

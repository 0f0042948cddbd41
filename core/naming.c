#include "core/naming.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/format.h"

struct unnamed_frame {
    int64_t id;
    uint64_t image_offset;
};

struct unnamed_frames {
    struct unnamed_frame *items; /* by rising offset */
    size_t count, capacity;
};

struct naming {
    struct db db;
    struct progress progress;
    double fraction;
    bool is_cancelled;
    struct interner uuids;
    ARRAY(struct unnamed_frames) unnamed; /* by the UUID's number, less one */
    struct interner names;
    ARRAY(int64_t) id_of_name; /* by the name's number, less one */
};

static void read_images(struct naming *naming)
{
    struct db *db = &naming->db;
    for (sqlite3_stmt *row = DB_ROWS(db, "SELECT uuid FROM ls_image WHERE uuid NOTNULL");
         db_step(db, row);) {
        const uint32_t number = interner_add(&naming->uuids, db_text(row, 0), NULL);
        ARRAY_RESIZE(&naming->unnamed, MAX(naming->unnamed.count, number));
    }
    sqlite3_stmt *row =
        DB_ROWS(db, "SELECT i.uuid, f.id, f.image_offset FROM ls_frame f"
                    " JOIN ls_image i ON i.id = f.image"
                    " WHERE f.symbol ISNULL AND f.image_offset >= 0 AND i.uuid NOTNULL ORDER BY 3");
    while (db_step(db, row)) {
        const uint32_t number = interner_find(&naming->uuids, db_text(row, 0));
        if (number)
            ARRAY_PUSH(&naming->unnamed.items[number - 1],
                       (struct unnamed_frame){db_int(row, 1), (uint64_t)db_int(row, 2)});
    }
}

/* Queries group frames by the id of their name, so a name that is there must keep its id. */
static void read_names(struct naming *naming)
{
    sqlite3_stmt *row = DB_ROWS(
        &naming->db, "SELECT text, id FROM ls_string WHERE id IN"
                     " (SELECT symbol FROM ls_frame UNION SELECT raw_symbol FROM ls_frame)");
    while (db_step(&naming->db, row)) {
        bool is_new;
        interner_add(&naming->names, db_text(row, 0), &is_new);
        if (is_new)
            ARRAY_PUSH(&naming->id_of_name, db_int(row, 1));
    }
}

static bool check_state(const struct naming *naming, struct error *error)
{
    if (naming->is_cancelled)
        return FAIL(error, "cancelled");
    return db_ok(&naming->db) ||
           FAIL(error, "cannot add names to the database: %s", naming->db.error.message);
}

struct naming *naming_begin(const char *path, const struct progress *progress, struct error *error)
{
    struct naming *naming = xcalloc(1, sizeof *naming);
    naming->progress = *progress;
    /* The original may come from anyone, and we make no triggers. */
    if (db_open(&naming->db, path, DB_WRITE))
        sqlite3_db_config(naming->db.handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    db_script(&naming->db, "PRAGMA cell_size_check = ON;"
                           "DELETE FROM warnings WHERE name GLOB 'symbols-*'");
    read_images(naming);
    read_names(naming);
    if (check_state(naming, error))
        return naming;
    naming_free(naming);
    return NULL;
}

static bool goes_on(struct naming *naming)
{
    if (!progress_report(&naming->progress, "Naming frames", naming->fraction))
        naming->is_cancelled = true;
    return !naming->is_cancelled && db_ok(&naming->db);
}

bool naming_progress(struct naming *naming, double fraction, struct error *error)
{
    naming->fraction = fraction;
    return goes_on(naming) || check_state(naming, error);
}

static struct unnamed_frames *unnamed_of(const struct naming *naming, const uint8_t *uuid)
{
    const uint32_t number = interner_find(&naming->uuids, text_of(format_uuid(uuid).text));
    return number ? &naming->unnamed.items[number - 1] : NULL;
}

bool naming_has_image(const struct naming *naming, const uint8_t *uuid)
{
    return unnamed_of(naming, uuid) != NULL;
}

size_t naming_count_unnamed(const struct naming *naming, const uint8_t *uuid)
{
    const struct unnamed_frames *frames = unnamed_of(naming, uuid);
    return frames ? frames->count : 0;
}

static struct value name_id(struct naming *naming, struct text name)
{
    struct buffer clean = {0};
    utf8_add_clean(&clean, (struct text){name.data, MIN(name.length, MAX_TEXT_BYTES)});
    bool is_new;
    const uint32_t number = interner_add(&naming->names, buffer_text(&clean), &is_new);
    if (is_new) {
        DB_RUN(&naming->db, "INSERT INTO ls_string (text) VALUES (?)",
               text_value(buffer_text(&clean)));
        ARRAY_PUSH(&naming->id_of_name, sqlite3_last_insert_rowid(naming->db.handle));
    }
    buffer_clear(&clean);
    return int_value(naming->id_of_name.items[number - 1]);
}

size_t naming_apply(struct naming *naming, const uint8_t *uuid, symbol_finder *find, void *context)
{
    struct unnamed_frames *frames = unnamed_of(naming, uuid);
    if (!frames)
        return 0;
    size_t left = 0;
    ARRAY_EACH (const struct unnamed_frame, frame, frames) {
        struct frame_name name;
        if (!goes_on(naming) || !find(context, frame->image_offset, &name)) {
            frames->items[left++] = *frame;
            continue;
        }
        const struct value raw_symbol = name_id(naming, name.raw_symbol);
        const struct value symbol = name_id(naming, name.symbol);
        DB_RUN(&naming->db, "UPDATE ls_frame SET raw_symbol = ?, symbol = ? WHERE id = ?",
               raw_symbol, symbol, int_value(frame->id));
    }
    const size_t named = frames->count - left;
    frames->count = left;
    return named;
}

void naming_report(struct naming *naming, enum severity severity, const char *name, size_t count,
                   const char *format, ...)
{
    struct buffer detail = {0}, clean = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&detail, format, arguments);
    va_end(arguments);
    utf8_add_clean(&clean, buffer_text(&detail));
    DB_RUN(&naming->db, "INSERT INTO warnings VALUES (?,?,?,?)", string_value(name),
           int_value((int64_t)count), text_value(buffer_text(&clean)),
           string_value(severity == SEVERITY_NOTE ? "note" : "warning"));
    buffer_clear(&clean);
    buffer_clear(&detail);
}

bool naming_finish(struct naming *naming, struct error *error)
{
    format_rank_functions(&naming->db);
    db_script(&naming->db, "COMMIT");
    return check_state(naming, error);
}

void naming_free(struct naming *naming)
{
    if (!naming)
        return;
    db_close(&naming->db);
    ARRAY_EACH (struct unnamed_frames, frames, &naming->unnamed)
        ARRAY_CLEAR(frames);
    ARRAY_CLEAR(&naming->unnamed);
    interner_clear(&naming->uuids);
    interner_clear(&naming->names);
    ARRAY_CLEAR(&naming->id_of_name);
    free(naming);
}

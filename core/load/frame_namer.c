#include "core/load/frame_namer.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/store/format.h"

struct unnamed_frame {
    int64_t id;
    uint64_t image_offset;
};

struct unnamed_frames {
    struct unnamed_frame *items; /* by rising offset */
    size_t count, capacity;
};

struct frame_namer {
    struct db db;
    struct progress progress;
    double fraction;
    bool is_cancelled;
    struct interner uuids;
    ARRAY(struct unnamed_frames) unnamed; /* by the UUID's number, less one */
    struct interner names;
    ARRAY(int64_t) id_of_name; /* by the name's number, less one */
};

static void read_images(struct frame_namer *namer)
{
    struct db *db = &namer->db;
    for (sqlite3_stmt *row = DB_ROWS(db, "SELECT uuid FROM ls_image WHERE uuid NOTNULL");
         db_step(db, row);) {
        const uint32_t number = interner_add(&namer->uuids, db_text(row, 0), NULL);
        ARRAY_RESIZE(&namer->unnamed, MAX(namer->unnamed.count, number));
    }
    sqlite3_stmt *row =
        DB_ROWS(db, "SELECT i.uuid, f.id, f.image_offset FROM ls_frame f"
                    " JOIN ls_image i ON i.id = f.image"
                    " WHERE f.symbol ISNULL AND f.image_offset >= 0 AND i.uuid NOTNULL ORDER BY 3");
    while (db_step(db, row)) {
        const uint32_t number = interner_find(&namer->uuids, db_text(row, 0));
        if (number)
            ARRAY_PUSH(&namer->unnamed.items[number - 1],
                       (struct unnamed_frame){db_int(row, 1), (uint64_t)db_int(row, 2)});
    }
}

/* Queries group frames by the id of their name, so a name that is there must keep its id. */
static void read_names(struct frame_namer *namer)
{
    sqlite3_stmt *row =
        DB_ROWS(&namer->db, "SELECT text, id FROM ls_string WHERE id IN"
                            " (SELECT symbol FROM ls_frame UNION SELECT raw_symbol FROM ls_frame)");
    while (db_step(&namer->db, row)) {
        bool is_new;
        interner_add(&namer->names, db_text(row, 0), &is_new);
        if (is_new)
            ARRAY_PUSH(&namer->id_of_name, db_int(row, 1));
    }
}

static bool check_state(const struct frame_namer *namer, struct error *error)
{
    if (namer->is_cancelled)
        return FAIL(error, "cancelled");
    return db_ok(&namer->db) ||
           FAIL(error, "cannot add names to the database: %s", namer->db.error.message);
}

struct frame_namer *frame_namer_begin(const char *path, const struct progress *progress,
                                      struct error *error)
{
    struct frame_namer *namer = xcalloc(1, sizeof *namer);
    namer->progress = *progress;
    db_open(&namer->db, path, DB_WRITE);
    db_script(&namer->db, "PRAGMA cell_size_check = ON;"
                          "DELETE FROM warnings WHERE name GLOB 'symbols-*'");
    read_images(namer);
    read_names(namer);
    if (check_state(namer, error))
        return namer;
    frame_namer_free(namer);
    return NULL;
}

static bool goes_on(struct frame_namer *namer)
{
    if (!progress_report(&namer->progress, "Naming frames", namer->fraction))
        namer->is_cancelled = true;
    return !namer->is_cancelled && db_ok(&namer->db);
}

bool frame_namer_progress(struct frame_namer *namer, double fraction, struct error *error)
{
    namer->fraction = fraction;
    return goes_on(namer) || check_state(namer, error);
}

static struct unnamed_frames *unnamed_of(const struct frame_namer *namer, const uint8_t *uuid)
{
    const uint32_t number = interner_find(&namer->uuids, text_of(format_uuid(uuid).text));
    return number ? &namer->unnamed.items[number - 1] : NULL;
}

bool frame_namer_has_image(const struct frame_namer *namer, const uint8_t *uuid)
{
    return unnamed_of(namer, uuid) != NULL;
}

size_t frame_namer_count_unnamed(const struct frame_namer *namer, const uint8_t *uuid)
{
    const struct unnamed_frames *frames = unnamed_of(namer, uuid);
    return frames ? frames->count : 0;
}

static struct value name_id(struct frame_namer *namer, struct text name)
{
    struct buffer clean = {0};
    utf8_add_clean(&clean, (struct text){name.data, MIN(name.length, MAX_TEXT_BYTES)});
    bool is_new;
    const uint32_t number = interner_add(&namer->names, buffer_text(&clean), &is_new);
    if (is_new) {
        DB_RUN(&namer->db, "INSERT INTO ls_string (text) VALUES (?)",
               text_value(buffer_text(&clean)));
        ARRAY_PUSH(&namer->id_of_name, sqlite3_last_insert_rowid(namer->db.handle));
    }
    buffer_clear(&clean);
    return int_value(namer->id_of_name.items[number - 1]);
}

size_t frame_namer_apply(struct frame_namer *namer, const uint8_t *uuid, symbol_finder *find,
                         void *context)
{
    struct unnamed_frames *frames = unnamed_of(namer, uuid);
    if (!frames)
        return 0;
    size_t left = 0;
    ARRAY_EACH (const struct unnamed_frame, frame, frames) {
        struct frame_name name;
        if (!goes_on(namer) || !find(context, frame->image_offset, &name)) {
            frames->items[left++] = *frame;
            continue;
        }
        const struct value raw_symbol = name_id(namer, name.raw_symbol);
        const struct value symbol = name_id(namer, name.symbol);
        DB_RUN(&namer->db, "UPDATE ls_frame SET raw_symbol = ?, symbol = ? WHERE id = ?",
               raw_symbol, symbol, int_value(frame->id));
    }
    const size_t named = frames->count - left;
    frames->count = left;
    return named;
}

void frame_namer_report(struct frame_namer *namer, enum severity severity, const char *name,
                        size_t count, const char *format, ...)
{
    struct buffer detail = {0}, clean = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&detail, format, arguments);
    va_end(arguments);
    utf8_add_clean(&clean, buffer_text(&detail));
    DB_RUN(&namer->db, "INSERT INTO warnings (name, count, detail, severity) VALUES (?,?,?,?)",
           string_value(name), int_value((int64_t)count), text_value(buffer_text(&clean)),
           string_value(severity == SEVERITY_NOTE ? "note" : "warning"));
    buffer_clear(&clean);
    buffer_clear(&detail);
}

bool frame_namer_finish(struct frame_namer *namer, struct error *error)
{
    format_rank_functions(&namer->db);
    db_script(&namer->db, "COMMIT");
    return check_state(namer, error);
}

void frame_namer_free(struct frame_namer *namer)
{
    if (!namer)
        return;
    db_close(&namer->db);
    ARRAY_EACH (struct unnamed_frames, frames, &namer->unnamed)
        ARRAY_CLEAR(frames);
    ARRAY_CLEAR(&namer->unnamed);
    interner_clear(&namer->uuids);
    interner_clear(&namer->names);
    ARRAY_CLEAR(&namer->id_of_name);
    free(namer);
}

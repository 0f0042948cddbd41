#include "core/load/frame_namer.h"

#include "core/base/arith.h"
#include "core/base/utf8.h"
#include "core/load/same_function.h"
#include "core/store/format.h"

struct frame_namer {
    struct db db;
    struct progress progress;
    bool is_cancelled, has_read_frames, has_changed;

    struct stored_images images;
    struct interner uuids;
    struct map image_of_uuid, image_of_id; /* positions in `images`, from 1 */

    struct interner names;
    ARRAY(int64_t) id_of_name; /* by the name's number, less one; 0 until it is stored */
    struct map name_of_id;     /* of those that were there */
    struct buffer scratch;
};

/* ---- Names ---- */

static name_number add_name(struct frame_namer *namer, struct text text)
{
    const name_number name = interner_add(&namer->names, text, NULL);
    ARRAY_RESIZE(&namer->id_of_name, namer->names.ends.count);
    return name;
}

name_number frame_namer_name(struct frame_namer *namer, struct text text)
{
    if (!text.length)
        return 0;
    buffer_truncate(&namer->scratch, 0);
    utf8_add_clean(&namer->scratch, (struct text){text.data, MIN(text.length, MAX_TEXT_BYTES)});
    return add_name(namer, buffer_text(&namer->scratch));
}

struct text frame_namer_text(const struct frame_namer *namer, name_number name)
{
    return interner_key(&namer->names, name);
}

static struct value store_name(struct frame_namer *namer, name_number name)
{
    if (!name)
        return NULL_VALUE;
    int64_t *id = &namer->id_of_name.items[name - 1];
    if (!*id) {
        DB_RUN(&namer->db, "INSERT INTO ls_string (text) VALUES (?)",
               text_value(frame_namer_text(namer, name)));
        *id = sqlite3_last_insert_rowid(namer->db.handle);
    }
    return int_value(*id);
}

/* ---- Reading ---- */

static void read_images(struct frame_namer *namer)
{
    struct db *db = &namer->db;
    for (sqlite3_stmt *row = DB_ROWS(db, "SELECT id, name, uuid FROM ls_image");
         db_step(db, row);) {
        struct stored_image image = {0};
        image.has_uuid = parse_uuid(db_text(row, 2), image.uuid);
        const uint32_t uuid =
            image.has_uuid ? interner_add(&namer->uuids, KEY_OF(image.uuid), NULL) : 0;
        uint32_t position = uuid ? map_get(&namer->image_of_uuid, uuid) : 0;
        if (!position) {
            image.name = text_copy(db_text(row, 1));
            ARRAY_PUSH(&namer->images, image);
            position = (uint32_t)namer->images.count;
            map_put(&namer->image_of_uuid, uuid, position);
        }
        map_put(&namer->image_of_id, (uint64_t)db_int(row, 0), position);
    }
}

/* Queries group frames by the ids of their names, so a name that is there must keep its id. */
static void read_names(struct frame_namer *namer)
{
    sqlite3_stmt *row = DB_ROWS(
        &namer->db, "SELECT text, id FROM ls_string WHERE id IN (SELECT symbol FROM ls_frame"
                    " UNION SELECT raw_symbol FROM ls_frame UNION SELECT file FROM ls_frame)");
    while (db_step(&namer->db, row)) {
        const name_number name = add_name(namer, db_text(row, 0));
        namer->id_of_name.items[name - 1] = db_int(row, 1);
        map_put(&namer->name_of_id, (uint64_t)db_int(row, 1), name);
    }
}

#define CALL_COLUMNS "raw_symbol, symbol, file, line"

static struct named_call read_call(const struct frame_namer *namer, sqlite3_stmt *row)
{
    const struct map *names = &namer->name_of_id;
    return (struct named_call){map_get(names, (uint64_t)db_int(row, 0)),
                               map_get(names, (uint64_t)db_int(row, 1)),
                               map_get(names, (uint64_t)db_int(row, 2)), db_id(row, 3)};
}

void frame_namer_read_frames(struct frame_namer *namer)
{
    if (namer->has_read_frames)
        return;
    namer->has_read_frames = true;
    read_names(namer);
    sqlite3_stmt *row =
        DB_ROWS(&namer->db, "SELECT " CALL_COLUMNS ", id, image, inlined NOTNULL, image_offset,"
                            " pc_kind, address, function_address, file_offset"
                            " FROM ls_frame WHERE image NOTNULL AND is_inlined IS NOT 1");
    while (db_step(&namer->db, row)) {
        const uint32_t position = map_get(&namer->image_of_id, (uint64_t)db_int(row, 5));
        const struct stored_frame frame = {
            .call = read_call(namer, row),
            .id = db_int(row, 4),
            .image_id = db_int(row, 5),
            .has_inlined = db_int(row, 6),
            .has_offset = db_int_or(row, 7, -1) >= 0,
            .image_offset = (uint64_t)db_int(row, 7),
            .pc_kind = (enum pc_kind)MIN(db_id(row, 8), PC_VAGUE),
            .address = (uint64_t)db_int(row, 9),
            .function_address = (uint64_t)db_int(row, 10),
            .file_offset = (uint64_t)db_int(row, 11),
        };
        if (position)
            ARRAY_PUSH(&namer->images.items[position - 1].frames, frame);
    }
}

const struct stored_images *frame_namer_images(const struct frame_namer *namer)
{
    return &namer->images;
}

bool frame_namer_has_image(const struct frame_namer *namer, const uint8_t *uuid)
{
    return interner_find(&namer->uuids, (struct text){(const char *)uuid, UUID_BYTES});
}

/* ---- Adding ---- */

/* Recordings often have only the last part of a path. */
static bool is_same_file(const struct frame_namer *namer, name_number a, name_number b)
{
    return text_equal(text_basename(frame_namer_text(namer, a)),
                      text_basename(frame_namer_text(namer, b)));
}

/* Whether what was recorded of a place could be said of the found one. */
static bool agrees(const struct frame_namer *namer, struct named_call recorded,
                   struct named_call found)
{
    return (!recorded.line || recorded.line == found.line) &&
           (!recorded.file || is_same_file(namer, recorded.file, found.file));
}

static struct named_call completed(const struct frame_namer *namer, struct named_call recorded,
                                   struct named_call found)
{
    if (!recorded.symbol) {
        recorded.raw_symbol = found.raw_symbol;
        recorded.symbol = found.symbol;
    }
    if (is_same_file(namer, recorded.file, found.file)) /* so that it has one spelling */
        recorded.file = found.file;
    if (agrees(namer, recorded, found)) {
        recorded.file = found.file;
        recorded.line = found.line;
    }
    return recorded;
}

/* `inlined` is a new list, even an empty one, or no text to leave it. Returns whether there was
 * anything to write. */
static bool update_row(struct frame_namer *namer, int64_t id, struct named_call old,
                       struct named_call call, struct text inlined)
{
    if (text_equal(KEY_OF(old), KEY_OF(call)) && !inlined.data)
        return false;
    const struct value raw_symbol = store_name(namer, call.raw_symbol);
    const struct value symbol = store_name(namer, call.symbol);
    const struct value file = store_name(namer, call.file);
    DB_RUN(&namer->db,
           "UPDATE ls_frame SET raw_symbol = ?, symbol = ?, file = ?, line = ?,"
           " inlined = iif(?, nullif(?, ''), inlined) WHERE id = ?",
           raw_symbol, symbol, file, id_value(call.line), int_value(inlined.data != NULL),
           text_value(inlined), int_value(id));
    return namer->has_changed = true;
}

static int64_t insert_inlined(struct frame_namer *namer, const struct stored_frame *host,
                              struct named_call call)
{
    const struct value raw_symbol = store_name(namer, call.raw_symbol);
    const struct value symbol = store_name(namer, call.symbol);
    const struct value file = store_name(namer, call.file);
    DB_RUN(&namer->db,
           "INSERT INTO ls_frame (" CALL_COLUMNS ", image, image_offset, address, is_inlined)"
           " VALUES (?, ?, ?, ?, ?, ?, ?, 1)",
           raw_symbol, symbol, file, id_value(call.line), int_value(host->image_id),
           host->has_offset ? int_value((int64_t)host->image_offset) : NULL_VALUE,
           int_or_null((int64_t)host->address, 0));
    return sqlite3_last_insert_rowid(namer->db.handle);
}

/* Stores all of a chain but its first. Returns their list, which lasts until a name is added. */
static struct text insert_chain(struct frame_namer *namer, const struct stored_frame *host,
                                const struct named_call *chain, size_t count)
{
    struct buffer *list = &namer->scratch;
    buffer_truncate(list, 0);
    for (size_t i = count - 1; i > 0; i--) {
        buffer_add_int(list, insert_inlined(namer, host, chain[i]));
        buffer_add_string(list, i > 1 ? "," : "");
    }
    return count > 1 ? buffer_text(list) : TEXT("");
}

/* A recording that knows of no inlining may give the real function the line of the instruction.
 * That line then goes with the instruction, to the innermost function. */
static bool add_chain(struct frame_namer *namer, struct stored_frame *frame,
                      const struct named_call *chain, size_t count)
{
    const struct named_call old = frame->call;
    if (!agrees(namer, old, chain[0]) && count > 1 && agrees(namer, old, chain[count - 1]))
        frame->call = (struct named_call){old.raw_symbol, old.symbol};
    frame->has_inlined = count > 1 && agrees(namer, frame->call, chain[0]);
    frame->call = completed(namer, frame->call, chain[0]);
    return update_row(namer, frame->id, old, frame->call,
                      frame->has_inlined ? insert_chain(namer, frame, chain, count) : NO_TEXT);
}

/* A frame and what is inlined in it, outermost first. */
struct stored_chain {
    struct named_call calls[MAX_INLINE_DEPTH + 1];
    int64_t ids[MAX_INLINE_DEPTH + 1];
    size_t count;
};

static void read_chain(struct frame_namer *namer, const struct stored_frame *frame,
                       struct stored_chain *chain)
{
    chain->calls[0] = frame->call;
    chain->ids[0] = frame->id;
    chain->count = 1;
    if (!frame->has_inlined)
        return;
    sqlite3_stmt *row =
        DB_QUERY(&namer->db,
                 "SELECT " CALL_COLUMNS ", f.id FROM json_each((SELECT '[' || inlined || ']'"
                 " FROM ls_frame WHERE id = ? AND json_valid('[' || inlined || ']'))) step"
                 " CROSS JOIN ls_frame f ON f.id = step.value ORDER BY step.key DESC LIMIT ?",
                 int_value(frame->id), int_value(MAX_INLINE_DEPTH));
    for (; db_step(&namer->db, row); chain->count++) {
        chain->calls[chain->count] = read_call(namer, row);
        chain->ids[chain->count] = db_int(row, 4);
    }
}

/* Whether the stored chain begins with the functions of the other. */
static bool begins_with(const struct frame_namer *namer, const struct stored_chain *stored,
                        const struct named_call *chain, size_t count)
{
    bool is_same = count <= stored->count;
    for (size_t i = 1; is_same && i < count; i++)
        is_same = is_same_function(frame_namer_text(namer, stored->calls[i].symbol),
                                   frame_namer_text(namer, chain[i].symbol));
    return is_same;
}

/* The recording's own chain gets files and lines, if it is of the same functions. */
static bool complete_chain(struct frame_namer *namer, struct stored_frame *frame,
                           const struct named_call *chain, size_t count)
{
    struct stored_chain stored;
    read_chain(namer, frame, &stored);
    const bool is_same = stored.count == count && begins_with(namer, &stored, chain, count);
    bool has_changed = false;
    frame->call = completed(namer, frame->call, chain[0]);
    for (size_t i = 0; i < (is_same ? count : 1); i++)
        has_changed |= update_row(namer, stored.ids[i], stored.calls[i],
                                  completed(namer, stored.calls[i], chain[i]), NO_TEXT);
    return has_changed;
}

bool frame_namer_add(struct frame_namer *namer, struct stored_frame *frame,
                     const struct named_call *chain, size_t count)
{
    count = MIN(count, MAX_INLINE_DEPTH + 1);
    return (frame->has_inlined ? complete_chain : add_chain)(namer, frame, chain, count);
}

bool frame_namer_replace(struct frame_namer *namer, struct stored_frame *frame,
                         const struct named_call *chain, size_t count)
{
    count = MIN(count, MAX_INLINE_DEPTH + 1);
    struct stored_chain stored;
    read_chain(namer, frame, &stored);
    /* The recorder may have had names that are not in this file, as when dwz has moved them. */
    const bool knows_more = frame->pc_kind == PC_EXACT && stored.count > count &&
                            begins_with(namer, &stored, chain, count);
    if (knows_more || !chain[count - 1].file)
        return frame_namer_add(namer, frame, chain, count);

    const bool is_same = stored.count == count &&
                         memcmp(stored.calls + 1, chain + 1, (count - 1) * sizeof *chain) == 0;
    const struct named_call names = {frame->call.raw_symbol, frame->call.symbol};
    frame->call = completed(namer, names, chain[0]);
    frame->has_inlined = count > 1;
    return update_row(namer, frame->id, stored.calls[0], frame->call,
                      is_same ? NO_TEXT : insert_chain(namer, frame, chain, count));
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

/* ---- Its life ---- */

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
    db_script(&namer->db, "PRAGMA cell_size_check = ON; PRAGMA cache_size = -64000;"
                          "DELETE FROM warnings WHERE name GLOB 'symbols-*'"
                          " AND name != '" WARNING_SYMBOLS_UNPROVEN "'");
    read_images(namer);
    if (check_state(namer, error))
        return namer;
    frame_namer_free(namer);
    return NULL;
}

static bool goes_on(void *context, const char *stage, double fraction)
{
    struct frame_namer *namer = context;
    namer->is_cancelled =
        namer->is_cancelled || !progress_report(&namer->progress, stage, fraction);
    return !namer->is_cancelled && db_ok(&namer->db);
}

struct progress frame_namer_progress(struct frame_namer *namer)
{
    return (struct progress){goes_on, namer};
}

bool frame_namer_finish(struct frame_namer *namer, struct error *error)
{
    if (namer->has_changed)
        format_rank_functions(&namer->db);
    db_script(&namer->db, "COMMIT");
    return check_state(namer, error);
}

void frame_namer_free(struct frame_namer *namer)
{
    if (!namer)
        return;
    db_close(&namer->db);
    ARRAY_EACH (struct stored_image, image, &namer->images) {
        free(image->name);
        ARRAY_CLEAR(&image->frames);
    }
    ARRAY_CLEAR(&namer->images);
    interner_clear(&namer->uuids);
    map_clear(&namer->image_of_uuid);
    map_clear(&namer->image_of_id);
    interner_clear(&namer->names);
    ARRAY_CLEAR(&namer->id_of_name);
    map_clear(&namer->name_of_id);
    buffer_clear(&namer->scratch);
    free(namer);
}

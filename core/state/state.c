#include "core/state/state.h"

#include "core/base/private_folder.h"
#include "core/base/spelt.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_VERSION 1
#define MAX_VISITS 1000

/* A recording has an alias for each key that it was ever seen with. A bookmark that is removed
 * keeps its row, so that it stays hidden in a database that was saved with it. */
static const char schema[] =
    "CREATE TABLE alias (key INTEGER PRIMARY KEY, recording INTEGER NOT NULL);"
    "CREATE TABLE bookmark (recording INTEGER NOT NULL, name TEXT NOT NULL,"
    " start_ns INTEGER NOT NULL, duration_ns INTEGER NOT NULL, is_removed INTEGER NOT NULL,"
    " UNIQUE (recording, name, start_ns, duration_ns));"
    "CREATE TABLE visit (recording INTEGER NOT NULL UNIQUE, keys TEXT NOT NULL);"
    "PRAGMA user_version = " SPELT(STATE_VERSION);

static char *folder_path(void)
{
    return private_folder_path("XDG_STATE_HOME", ".local/state");
}

static char *store_path(const char *folder)
{
    return string_printf("%s/state.db", folder);
}

/* Returns whether it has its tables. */
static bool open_store(struct state_store *store, const char *beginning)
{
    struct db *db = &store->db;
    db_open(db, store->path, DB_SHARED);
    db_script(db, beginning);
    const int64_t version = db_ok(db) ? db_number(db, "PRAGMA user_version") : 0;
    if (version > STATE_VERSION)
        error_set(&db->error, "a later release of lanescope wrote it");
    return version == STATE_VERSION;
}

static void choose_keys(struct state_store *store, struct fingerprint fingerprint)
{
    uint64_t of_start = fingerprint.of_part ? fingerprint.of_part : fingerprint.of_events;
    for (size_t i = 0; i < START_KEY_COUNT; i++) {
        const uint64_t key = fingerprint.of_start[i];
        if (key && db_step(&store->db, DB_QUERY(&store->db, "SELECT 1 FROM alias WHERE key = ?",
                                                int_value((int64_t)key))))
            of_start = key;
        db_reset(&store->db);
    }
    store->keys[0] = (int64_t)fingerprint.of_events;
    store->keys[1] = (int64_t)fingerprint.of_files;
    store->keys[2] = (int64_t)of_start;
}

bool state_begin_reading(struct state_store *store, struct fingerprint fingerprint)
{
    char *folder = folder_path();
    *store = (struct state_store){.path = folder ? store_path(folder) : NULL};
    /* Nothing of ours can be in a folder that is itself out of reach, as another user's home is. */
    const bool is_there =
        folder && access(folder, F_OK) == 0 && (access(store->path, F_OK) == 0 || errno == EACCES);
    free(folder);
    if (!is_there || !open_store(store, "BEGIN"))
        return false;
    choose_keys(store, fingerprint);
    return true;
}

/* sudo keeps HOME on macOS, and what root made there would be closed to its owner. */
static bool is_borrowed_home(const char *folder)
{
    const char *home = getenv("HOME");
    struct stat status;
    return geteuid() == 0 && home && text_starts_with(text_of(folder), home) &&
           stat(home, &status) == 0 && status.st_uid != 0;
}

/* SQLite would make a file that everyone can read. Its journals take the file's mode. */
static bool make_file(struct state_store *store)
{
    struct error *error = &store->db.error;
    char *folder = folder_path();
    if (!folder)
        return FAIL(error, "neither XDG_STATE_HOME nor HOME is set");
    if (is_borrowed_home(folder))
        error_set(error, "%s is in another user's home, where root makes nothing", folder);
    else if (private_folder_make(folder, error))
        store->path = store_path(folder);
    free(folder);
    const int descriptor = store->path ? open(store->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (descriptor < 0)
        return FAIL(error, "%s", strerror(errno));
    close(descriptor);
    return true;
}

/* If the keys were known apart, all that was filed under any is one recording's. */
static void join_aliases(struct state_store *store, struct fingerprint fingerprint)
{
    static const char *const steps[] = {
        "UPDATE OR REPLACE bookmark SET recording = ?4 WHERE recording <> ?4 AND " OF_RECORDING,
        "UPDATE OR REPLACE visit SET recording = ?4 WHERE recording <> ?4 AND " OF_RECORDING,
        "UPDATE alias SET recording = ?4 WHERE recording <> ?4 AND " OF_RECORDING,
        "INSERT OR IGNORE INTO alias VALUES (?1, ?4), (?2, ?4), (?3, ?4)",
    };
    struct db *db = &store->db;
    choose_keys(store, fingerprint);
    sqlite3_stmt *row =
        DB_QUERY(db, "SELECT ifnull(min(recording), ?1) FROM alias WHERE key IN (?1, ?2, ?3)",
                 RECORDING_KEYS(*store));
    store->recording = db_step(db, row) ? db_int(row, 0) : 0;
    db_reset(db);
    for (size_t i = 0; i < COUNT_OF(steps) && db_ok(db); i++)
        DB_RUN(db, steps[i], RECORDING_KEYS(*store), int_value(store->recording));
}

bool state_begin_writing(struct state_store *store, struct fingerprint fingerprint)
{
    *store = (struct state_store){0};
    if (make_file(store) && !open_store(store, "BEGIN IMMEDIATE"))
        db_script(&store->db, schema);
    if (db_ok(&store->db))
        join_aliases(store, fingerprint);
    return db_ok(&store->db);
}

bool state_end(struct state_store *store, struct error *error)
{
    if (store->db.handle)
        db_commit(&store->db);
    db_close(&store->db);
    if (!db_ok(&store->db) && store->path)
        error_prefix(&store->db.error, store->path);
    free(store->path);
    return db_ok(&store->db) || FAIL(error, "%s", store->db.error.message);
}

char *state_last_visit(struct fingerprint fingerprint)
{
    struct state_store store;
    char *keys = NULL;
    if (state_begin_reading(&store, fingerprint)) {
        sqlite3_stmt *row =
            DB_QUERY(&store.db, "SELECT keys FROM visit WHERE " OF_RECORDING " ORDER BY rowid DESC",
                     RECORDING_KEYS(store));
        keys = db_step(&store.db, row) ? text_copy(db_text(row, 0)) : NULL;
    }
    state_end(&store, &(struct error){0});
    return keys;
}

bool state_keep_visit(struct fingerprint fingerprint, const char *keys, struct error *error)
{
    struct state_store store;
    struct db *db = &store.db;
    if (state_begin_writing(&store, fingerprint)) {
        DB_RUN(db, "REPLACE INTO visit VALUES (?, ?)", int_value(store.recording),
               string_value(keys));
        DB_RUN(db,
               "DELETE FROM visit WHERE rowid NOT IN"
               " (SELECT rowid FROM visit ORDER BY rowid DESC LIMIT ?)",
               int_value(MAX_VISITS));
        db_script(db, "DELETE FROM alias WHERE recording NOT IN"
                      " (SELECT recording FROM visit UNION SELECT recording FROM bookmark)");
    }
    return state_end(&store, error);
}

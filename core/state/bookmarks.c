#include "core/state/bookmarks.h"

#include "core/base/arith.h"
#include "core/state/state.h"

#define MAX_OWN_BOOKMARKS 1000

static void forget_list(struct bookmarks *bookmarks)
{
    ARRAY_EACH (struct bookmark, bookmark, &bookmarks->all) {
        free(bookmark->name);
        free(bookmark->given_name);
    }
    ARRAY_CLEAR(&bookmarks->all);
}

static void forget_changes(struct bookmarks *bookmarks)
{
    ARRAY_EACH (struct bookmark_change, change, &bookmarks->unkept)
        free(change->name);
    ARRAY_CLEAR(&bookmarks->unkept);
}

void bookmarks_clear(struct bookmarks *bookmarks)
{
    forget_list(bookmarks);
    forget_changes(bookmarks);
    *bookmarks = (struct bookmarks){0};
}

void bookmarks_add(struct bookmarks *bookmarks, const char *name, struct range range)
{
    ARRAY_PUSH(&bookmarks->unkept, (struct bookmark_change){xstrdup(name), range, false});
}

/* The store has it by the name that it was given, and a saved database by the one that it shows. */
void bookmarks_remove(struct bookmarks *bookmarks, const struct bookmark *bookmark)
{
    if (strcmp(bookmark->name, bookmark->given_name) != 0)
        ARRAY_PUSH(&bookmarks->unkept,
                   (struct bookmark_change){xstrdup(bookmark->name), bookmark->range, true});
    ARRAY_PUSH(&bookmarks->unkept,
               (struct bookmark_change){xstrdup(bookmark->given_name), bookmark->range, true});
}

void bookmarks_shift(struct bookmarks *bookmarks, int64_t shift_ns)
{
    ARRAY_EACH (struct bookmark_change, change, &bookmarks->unkept)
        change->range = (struct range){MAX(change->range.start_ns + shift_ns, 0),
                                       MAX(change->range.end_ns + shift_ns, 0)};
}

const struct bookmark *bookmarks_find(const struct bookmarks *bookmarks, struct text name)
{
    ARRAY_EACH (const struct bookmark, bookmark, &bookmarks->all)
        if (text_is(name, bookmark->name))
            return bookmark;
    return NULL;
}

char *bookmarks_free_name(const struct bookmarks *bookmarks, const char *name, struct range range)
{
    char *candidate = xstrdup(name);
    for (int number = 2;; number++) {
        const struct bookmark *holder = bookmarks_find(bookmarks, text_of(candidate));
        if (!holder || ranges_are_equal(holder->range, range))
            return candidate;
        free(candidate);
        candidate = string_printf("%s-%d", name, number);
    }
}

/* ---- Syncing ---- */

static bool keep_changes(struct bookmarks *bookmarks, struct error *error)
{
    struct state_store store;
    if (state_begin_writing(&store, bookmarks->fingerprint))
        ARRAY_EACH (const struct bookmark_change, change, &bookmarks->unkept)
            DB_RUN(&store.db, "REPLACE INTO bookmark VALUES (?, ?, ?, ?, ?)",
                   int_value(store.recording), string_value(change->name),
                   int_value(change->range.start_ns), int_value(range_length(change->range)),
                   int_value(change->is_removal));
    if (!state_end(&store, error))
        return false;
    forget_changes(bookmarks);
    return true;
}

/* The last word on each bookmark, in the order in which they were first heard of. */
struct bookmark_history {
    struct interner keys; /* a range and then a name */
    ARRAY(struct bookmark_change) entries;
};

static void history_note(struct bookmark_history *history, struct text name, struct range range,
                         bool is_removal)
{
    struct buffer key = {0};
    buffer_add(&key, KEY_OF(range));
    buffer_add(&key, name);
    const uint32_t number = interner_add(&history->keys, buffer_text(&key), NULL);
    if (number > history->entries.count)
        ARRAY_PUSH(&history->entries, (struct bookmark_change){text_copy(name), range});
    history->entries.items[number - 1].is_removal = is_removal;
    buffer_clear(&key);
}

/* A saved database may come from anyone, so its times may be anything. */
static void history_read(struct bookmark_history *history, struct db *db, sqlite3_stmt *row)
{
    while (db_step(db, row)) {
        const struct text name = text_of(db_text(row, 0).data);
        const int64_t start_ns = CLAMP(db_int(row, 1), 0, TIME_LIMIT_NS);
        const int64_t duration_ns = CLAMP(db_int(row, 2), 0, TIME_LIMIT_NS - start_ns);
        history_note(history, name.length ? name : TEXT("unnamed"),
                     (struct range){start_ns, start_ns + duration_ns}, db_int(row, 3));
    }
}

static bool history_read_store(struct bookmark_history *history, struct fingerprint fingerprint,
                               struct error *error)
{
    struct state_store store;
    if (state_begin_reading(&store, fingerprint))
        history_read(history, &store.db,
                     DB_QUERY(&store.db,
                              "SELECT name, start_ns, duration_ns, is_removed FROM bookmark"
                              " WHERE " OF_RECORDING " ORDER BY rowid",
                              RECORDING_KEYS(store)));
    return state_end(&store, error);
}

static int compare_bookmarks(const void *left, const void *right)
{
    const struct bookmark *a = left, *b = right;
    if (a->range.start_ns != b->range.start_ns)
        return COMPARE(a->range.start_ns, b->range.start_ns);
    return a->range.end_ns != b->range.end_ns ? COMPARE(b->range.end_ns, a->range.end_ns)
                                              : strcmp(a->name, b->name);
}

/* Takes the history. Of two bookmarks that were given one name, the earlier keeps it. */
static void list_entries(struct bookmarks *bookmarks, struct bookmark_history *history)
{
    forget_list(bookmarks);
    ARRAY_EACH (struct bookmark_change, entry, &history->entries) {
        char *name = bookmarks_free_name(bookmarks, entry->name, entry->range);
        const struct bookmark *twin = bookmarks_find(bookmarks, text_of(name));
        if (entry->is_removal || (twin && strcmp(name, entry->name) == 0)) {
            free(name);
            free(entry->name);
        } else if (twin) {
            free(name);
            free(twin->given_name);
            bookmarks->all.items[twin - bookmarks->all.items].given_name = entry->name;
        } else {
            ARRAY_PUSH(&bookmarks->all, (struct bookmark){name, entry->range, entry->name});
        }
    }
    ARRAY_SORT(&bookmarks->all, compare_bookmarks);
    ARRAY_CLEAR(&history->entries);
    interner_clear(&history->keys);
}

bool bookmarks_sync(struct bookmarks *bookmarks, struct trace *trace, struct error *error)
{
    const bool is_known = bookmarks->fingerprint.of_events;
    bool is_synced = !is_known || !bookmarks->unkept.count || keep_changes(bookmarks, error);
    struct bookmark_history history = {0};
    sqlite3_stmt *own =
        DB_QUERY(&trace->db, "SELECT name, start_ns, duration_ns, 0 FROM main.ls_bookmark LIMIT ?",
                 int_value(MAX_OWN_BOOKMARKS + 1));
    history_read(&history, &trace->db, own);
    if (history.entries.count > MAX_OWN_BOOKMARKS)
        is_synced =
            FAIL(error, "the database holds over %d, and the rest are left out", MAX_OWN_BOOKMARKS);
    is_synced &= history_read_store(&history, bookmarks->fingerprint, error);
    ARRAY_EACH (const struct bookmark_change, change, &bookmarks->unkept)
        history_note(&history, text_of(change->name), change->range, change->is_removal);
    list_entries(bookmarks, &history);
    return is_synced;
}

/* ---- In a database ---- */

static void fill_table(const struct bookmarks *bookmarks, struct db *db)
{
    db_script(db, "DELETE FROM ls_bookmark");
    ARRAY_EACH (const struct bookmark, bookmark, &bookmarks->all)
        DB_RUN(db, "INSERT INTO ls_bookmark (name, start_ns, duration_ns) VALUES (?, ?, ?)",
               string_value(bookmark->name), int_value(bookmark->range.start_ns),
               int_value(range_length(bookmark->range)));
}

bool bookmarks_save(const struct bookmarks *bookmarks, const char *path, struct error *error)
{
    struct db db;
    if (db_open(&db, path, DB_WRITE))
        fill_table(bookmarks, &db);
    db_commit(&db);
    db_close(&db);
    return db_ok(&db) || FAIL(error, "cannot write the bookmarks: %s", db.error.message);
}

/* Only a temporary view looks among temporary tables. A table of that name is the user's. */
void bookmarks_show_to_sql(const struct bookmarks *bookmarks, struct trace *trace)
{
    db_script(&trace->db, "CREATE TEMP TABLE IF NOT EXISTS ls_bookmark"
                          " (name TEXT, start_ns INTEGER, duration_ns INTEGER)");
    if (db_number(&trace->db, "SELECT type = 'view' FROM sqlite_master WHERE name = 'bookmarks'"))
        db_script(&trace->db,
                  "CREATE TEMP VIEW IF NOT EXISTS bookmarks AS SELECT * FROM temp.ls_bookmark");
    fill_table(bookmarks, &trace->db);
}

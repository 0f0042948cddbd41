#include "core/index/tail.h"

#include "core/base/arith.h"

#define BLOB_OF(array) \
    blob_value((struct text){(const char *)(array)->items, (array)->count * sizeof *(array)->items})

static int compare_chunks(const void *first, const void *second)
{
    const struct tail_chunk *a = first, *b = second;
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->row, b->row);
}

const struct tail_chunk *tail_find(const struct tail *tail, lane_id lane, int row)
{
    if (!tail || !tail->chunks.count)
        return NULL;
    const struct tail_chunk key = {lane, row};
    return bsearch(&key, tail->chunks.items, tail->chunks.count, sizeof key, compare_chunks);
}

static void empty(struct tail *tail)
{
    tail->chunks.count = tail->lanes.count = 0;
    buffer_truncate(&tail->marks, 0);
}

void tail_store(struct tail *tail, struct db *db)
{
    db_script(db, "CREATE TABLE IF NOT EXISTS ls_tail (round, chunks, lanes, marks)");
    DB_RUN(db, "REPLACE INTO ls_tail (rowid, round, chunks, lanes, marks) VALUES (1,?,?,?,?)",
           int_value(tail->round), BLOB_OF(&tail->chunks), BLOB_OF(&tail->lanes),
           blob_value(buffer_text(&tail->marks)));
    empty(tail);
}

void tail_load(struct tail *tail, struct db *db)
{
    empty(tail);
    if (!db_number(db, "SELECT 1 FROM sqlite_master WHERE name = 'ls_tail'"))
        return;
    sqlite3_stmt *row = DB_ROWS(db, "SELECT round, chunks, lanes, marks FROM ls_tail");
    if (!db_step(db, row))
        return;
    const struct text chunks = db_blob(row, 1), lanes = db_blob(row, 2);
    tail->round = db_int(row, 0);
    ARRAY_RESIZE(&tail->chunks, chunks.length / sizeof *tail->chunks.items);
    ARRAY_RESIZE(&tail->lanes, lanes.length / sizeof *tail->lanes.items);
    if (chunks.length)
        memcpy(tail->chunks.items, chunks.data, chunks.length);
    if (lanes.length)
        memcpy(tail->lanes.items, lanes.data, lanes.length);
    buffer_add(&tail->marks, db_blob(row, 3));
    sqlite3_reset(row);
}

void tail_drop(struct db *db)
{
    db_reset(db);
    db_script(db, "DROP TABLE IF EXISTS ls_tail");
}

void tail_clear(struct tail *tail)
{
    ARRAY_CLEAR(&tail->chunks);
    buffer_clear(&tail->marks);
    ARRAY_CLEAR(&tail->lanes);
}

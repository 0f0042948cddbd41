/* Rows on their way into a table, and the statement that puts them there.
 *
 * SQLite reads a batch as a virtual table. That takes about a fifth less time for each row than
 * binding 64 rows to one INSERT. */
#ifndef CORE_WRITE_BATCH_H
#define CORE_WRITE_BATCH_H

#include "core/base/db.h"

/* Values are packed, since each crosses from one core's cache to the other's. A word is a number's
 * bits, or the offset and length of some bytes in `text`. A zeroed batch is empty. */
struct batch {
    uint8_t *types;
    int64_t *words;
    size_t count, capacity;
    struct buffer text;
};

void batch_add(struct batch *batch, const struct value *row, size_t count);

static inline struct text batch_bytes(const struct batch *batch, int64_t word)
{
    return (struct text){batch->text.data + (word >> 32), (uint32_t)word};
}

void batch_empty(struct batch *batch); /* but keeps its memory */
void batch_clear(struct batch *batch);

/* Start with `target`, such as "ls_node (caller, frame)", and `column_count` set. It must not move
 * once it has been used. */
struct inserter {
    const char *target;
    size_t column_count;
    bool replaces;
    sqlite3_stmt *statement;
    const struct batch *batch; /* the one being read */
};

/* A failure is kept in the connection. */
void inserter_write(struct inserter *inserter, struct db *db, const struct batch *batch);
void inserter_clear(struct inserter *inserter);

#endif

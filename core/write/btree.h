/* Fills an empty table by writing its b-tree into the file, as sqlite.org/fileformat.html lays it
 * out. Rows that come in the order of their ids need no search and no balancing, so this takes a
 * tenth of the time of an INSERT, which would be the slowest part of a large import.
 *
 * Pages are added between two of SQLite's transactions, as another connection might add them. The
 * database must be a DB_WRITE that is a file and is not shared. The table must have no index. Its
 * first column is its INTEGER PRIMARY KEY, and no value is converted to its column's type. */
#ifndef CORE_WRITE_BTREE_H
#define CORE_WRITE_BTREE_H

#include "core/base/db.h"

/* Start with `table` set. A failure is kept in the connection. */
struct btree {
    const char *table;
    uint32_t row_count;
    uint8_t *leaf; /* the last, which is not yet in the file */
    size_t leaf_cell_count, leaf_content_start;
    ARRAY(struct btree_child) children; /* the leaves before it */
};

/* Adds a row to `records`, as the file holds it. It has all columns, with NULL for the id. That is
 * a third of the size of its values, so it is the form in which to pass it to another thread. */
void btree_encode(struct buffer *records, const struct value *row, size_t count);

void btree_append(struct btree *tree, struct db *db, struct text records);

/* Until this, the table looks empty. Afterwards it is like any other, and the tree is cleared. */
void btree_finish(struct btree *tree, struct db *db);

void btree_clear(struct btree *tree);

#endif

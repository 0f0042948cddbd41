/* Appends rows to tables, in batches, on a thread of its own.
 *
 * From the first bulk_add() until bulk_sync() returns, that thread owns the connection. */
#ifndef CORE_WRITE_BULK_H
#define CORE_WRITE_BULK_H

#include "core/base/db.h"

struct bulk;
struct bulk_table;

struct bulk *bulk_new(struct db *db);

/* `target` is SQL, such as "ls_node (caller, frame)". The bulk owns the result. */
struct bulk_table *bulk_table(struct bulk *bulk, const char *target);

/* For a table that is still empty and can grow large; btree.h says what else it must be. Its rows
 * have all columns, with NEXT_ID first. SQL sees none of them before bulk_seal(). */
struct bulk_table *bulk_large_table(struct bulk *bulk, const char *name);

/* Lets SQL see the large tables, in order with the rows and tasks. Later rows are inserted as in
 * any table, and may have ids of their own. */
void bulk_seal(struct bulk *bulk);

/* As bulk_table(), but a target that has a table gets that one. */
struct bulk_table *bulk_shared_table(struct bulk *bulk, const char *target);

/* The same again, but a row replaces the one that has its key. */
struct bulk_table *bulk_replacing_table(struct bulk *bulk, const char *target);

/* Copies the row, and returns its rowid. All rows of a table must have the same `count`. */
uint32_t bulk_add(struct bulk_table *table, const struct value *row, size_t count);

#define NEXT_ID NULL_VALUE

#define BULK_ADD(table, ...) bulk_add(table, VALUES(__VA_ARGS__))

/* Whether a write has failed. The reason is in the connection after bulk_sync(). */
bool bulk_has_failed(const struct bulk *bulk);

/* Has the thread call `task` once the rows so far are written, and before any later ones. */
void bulk_run(struct bulk *bulk, void (*task)(void *context), void *context);

/* Waits until every row is written. */
void bulk_sync(struct bulk *bulk);

/* Discards the rows that are not yet written. */
void bulk_free(struct bulk *bulk);

#endif

/* What marks a SQLite file as one of ours. */
#ifndef CORE_STORE_FORMAT_H
#define CORE_STORE_FORMAT_H

#include "core/base/db.h"
#include "core/base/spelt.h"

#define FORMAT_APPLICATION_ID 0x4C6E5363 /* "LnSc" */

/* Once this is released, a change to the tables of data/ or to the blobs of core/index/ needs a new
 * version here, and a migration from the old one. */
#define FORMAT_VERSION 2

/* Until a stream's event ends, its row lies this far past its id. There the rows that each preview
 * writes again are all together. It is 2^32, so that db_id() of such a row is the event's id. A
 * database that was saved meanwhile keeps them there. */
#define OPEN_ROW_OFFSET 4294967296
#define OPEN_OR_ENDED " WHERE id IN (?1, ?1 + " SPELT(OPEN_ROW_OFFSET) ")"

/* Whether a file that begins so is a database of ours, of any version. */
bool format_recognizes(struct text head);

/* Whether such a file is of an earlier version, and so must go through format_migrate(). */
bool format_is_earlier(struct text head);

/* Creates the tables in an empty database. */
void format_create(struct db *db);

/* Whether it has all that format_create() makes, word for word. It may have more. */
bool format_is_as_created(struct db *db);

/* Checks that the database is ours, and of no later version. */
bool format_check_version(struct db *db, struct error *error);

/* Brings a private copy up to this version, step by step. */
bool format_migrate(const char *path, const struct progress *progress, struct error *error);

/* Fills ls_hot_function. Run it again whenever frames get new names. */
void format_rank_functions(struct db *db);

#endif

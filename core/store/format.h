/* What marks a SQLite file as one of ours. */
#ifndef CORE_STORE_FORMAT_H
#define CORE_STORE_FORMAT_H

#include "core/base/db.h"

#define FORMAT_APPLICATION_ID 0x4C6E5363 /* "LnSc" */

/* Once released, a change to a statement of data/, even to a comment within one, or to the blobs of
 * core/index/ needs a new version here, and a migration from the old one. */
#define FORMAT_VERSION 1

/* Whether a file that begins so is a database of ours, of any version. */
bool format_recognizes(struct text head);

/* Creates the tables in an empty database. */
void format_create(struct db *db);

/* Checks that this release can read the database, before any of its SQL is run. */
bool format_check(struct db *db, struct error *error);

/* Fills ls_hot_function. Run it again whenever frames get new names. */
void format_rank_functions(struct db *db);

#endif

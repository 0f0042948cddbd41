/* Makes a database that may come from anyone safe to read.
 *
 * A schema is code: under one of our names, a view, a virtual table or a generated column could
 * make any query endless. So each of our tables must be a plain one with our columns, however its
 * statement is worded. Unless all is word for word as we write it, stored views are hidden behind
 * our own. Whatever else a user has added runs only if a query of theirs names it. */
#ifndef CORE_STORE_SCHEMA_H
#define CORE_STORE_SCHEMA_H

#include "core/base/db.h"

bool schema_secure(struct db *db, struct error *error);

#endif

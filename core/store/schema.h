/* Whether a database's schema is ours.
 *
 * A schema is code: under one of our names, a view, a virtual table or a generated column could
 * make any query endless. So each of our objects must be there, word for word. Others may be too,
 * from a package or from someone's sqlite3, since only a query that names them runs them. */
#ifndef CORE_STORE_SCHEMA_H
#define CORE_STORE_SCHEMA_H

#include "core/base/db.h"

bool schema_check(struct db *db, struct error *error);

#endif

/* For whoever needs a recording's signposts before mapping_finish(). */
#ifndef IMPORT_TABLES_FLUSH_H
#define IMPORT_TABLES_FLUSH_H

#include "import/tables/mapping.h"

/* Pairs and writes the signposts that wait. Call it after the last table. */
void mapping_write_signposts(struct mapping *mapping);

#endif

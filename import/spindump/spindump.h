#ifndef IMPORT_SPINDUMP_SPINDUMP_H
#define IMPORT_SPINDUMP_SPINDUMP_H

#include "import/common/importer.h"

/* They differ only in that the first has a clock. */
extern const struct importer spindump_timeline_importer;
extern const struct importer spindump_tree_importer;

#endif

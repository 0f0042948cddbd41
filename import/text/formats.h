#ifndef IMPORT_TEXT_FORMATS_H
#define IMPORT_TEXT_FORMATS_H

#include "import/importer.h"

extern const struct importer perf_importer;
extern const struct importer sample_importer;
extern const struct importer deep_copy_importer;
extern const struct importer dtrace_importer;
extern const struct importer folded_importer;

#endif

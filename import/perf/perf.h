#ifndef IMPORT_PERF_PERF_H
#define IMPORT_PERF_PERF_H

#include "import/common/importer.h"

extern const struct importer perf_importer;

#endif

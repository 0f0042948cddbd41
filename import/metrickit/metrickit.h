#ifndef IMPORT_METRICKIT_METRICKIT_H
#define IMPORT_METRICKIT_METRICKIT_H

#include "import/common/importer.h"

extern const struct importer metrickit_importer;

#endif

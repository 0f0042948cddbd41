#ifndef IMPORT_CHROME_IMPORTER_H
#define IMPORT_CHROME_IMPORTER_H

#include "import/common/importer.h"

extern const struct importer chrome_importer;

#endif

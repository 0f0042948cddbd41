#ifndef IMPORT_ARCHIVE_ARCHIVE_H
#define IMPORT_ARCHIVE_ARCHIVE_H

#include "import/importer.h"

extern const struct importer archive_importer;

#endif

#ifndef IMPORT_SAMPLY_SAMPLY_H
#define IMPORT_SAMPLY_SAMPLY_H

#include "import/common/importer.h"

extern const struct importer samply_importer;

#endif
